core_sources += files('cfg.c', 'dominance.c')
