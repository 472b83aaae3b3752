lib_sources += files('inputs.c', 'probes.c', 'runner.c', 'trial.c', 'values.c', 'words.c')
