core_sources += files('cfg.c', 'dominance.c')
core_sources += files('range.c', 'range_transfer.c')
core_sources += files('divergence.c', 'frontier.c', 'liveness.c', 'loops.c', 'uniformity.c')
