prove_sources += files(
  'floats.c',
  'formula.c',
  'integers.c',
  'operations.c',
  'vectors.c',
)
