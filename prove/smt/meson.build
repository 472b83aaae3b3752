lib_sources += files(
  'abstract.c',
  'dialect.c',
  'floats.c',
  'formula.c',
  'integers.c',
  'keys.c',
  'model.c',
  'operations.c',
  'packed.c',
  'reals.c',
  'vectors.c',
)
