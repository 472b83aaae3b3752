core_sources += files(
  'bits.c',
  'convert.c',
  'eval.c',
  'family.c',
  'float.c',
  'integer.c',
  'rounding.c',
  'vector.c',
  'vendor.c',
)
