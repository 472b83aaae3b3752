tools += {'nir-reduce': files('main.c', 'pair.c')}
