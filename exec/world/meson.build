lib_sources += files(
  'address.c',
  'draw.c',
  'float_error.c',
  'number.c',
  'track.c',
  'track_float.c',
  'world.c',
)
