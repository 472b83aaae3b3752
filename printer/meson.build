lib_sources += files(
  'align.c',
  'constant.c',
  'deref.c',
  'diff.c',
  'dot.c',
  'instr.c',
  'shader.c',
  'texture.c',
  'unified.c',
  'usage.c',
)
