lib_sources += files(
  'address.c',
  'environment.c',
  'float_error.c',
  'generate.c',
  'pages.c',
  'quick_alu.c',
  'track.c',
  'track_float.c',
  'value.c',
)
