core_sources += files('arena.c', 'buf.c', 'diag.c', 'floats.c', 'map.c', 'suggest.c', 'vec.c')
core_sources += files('span.c')
