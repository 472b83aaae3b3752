core_sources += files('cfg.c', 'dominance.c')
core_sources += files('range.c', 'range_transfer.c')
