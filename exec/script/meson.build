lib_sources += files('trial.c')
