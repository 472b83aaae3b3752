tools += {'nir-report': files('main.c')}
