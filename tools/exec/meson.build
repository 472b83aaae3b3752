tools += {'nir-run': files('run.c'), 'nir-check': files('check.c')}
