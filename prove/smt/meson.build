prove_sources += files(
  'floats.c',
  'formula.c',
  'integers.c',
  'model.c',
  'operations.c',
  'vectors.c',
)
