core_sources += files(
  'arena.c',
  'buf.c',
  'diag.c',
  'floats.c',
  'json.c',
  'map.c',
  'options.c',
  'span.c',
  'suggest.c',
  'vec.c',
)
