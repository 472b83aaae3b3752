tools += {'nir-reduce': files('main.c')}
