lib_sources += files('draw.c', 'number.c', 'track.c', 'track_float.c', 'world.c')
