tools += {'nir-bisect': files('log.c', 'main.c', 'pipeline.c', 'replay.c')}
