lib_sources += files('kinds.c', 'models.c', 'movable.c', 'opt_preamble.c', 'packing.c', 'rebuild.c')
pass_names += ['opt_preamble']
