lib_sources += files('inputs.c', 'probes.c', 'runner.c', 'scenario.c', 'values.c', 'words.c')
