lib_sources += files(
  'dialect.c',
  'floats.c',
  'formula.c',
  'integers.c',
  'model.c',
  'operations.c',
  'vectors.c',
)
