lib_sources += files('address.c', 'draw.c', 'number.c', 'track.c', 'track_float.c', 'world.c')
