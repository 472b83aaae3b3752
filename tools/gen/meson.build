tools += {'nir-gen': files('main.c')}
