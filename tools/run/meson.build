tools += {'nir-run': files('main.c')}
