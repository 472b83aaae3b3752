lib_sources += files(
  'cells.c',
  'encode.c',
  'flow.c',
  'memory.c',
  'operations.c',
  'refine.c',
  'shader.c',
  'symbol.c',
  'term.c',
)
