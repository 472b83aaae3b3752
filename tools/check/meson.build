tools += {'nir-check': files('main.c')}
