tools += {'nir-report': files('counts.c', 'main.c', 'summary.c')}
