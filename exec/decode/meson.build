lib_sources += files(
  'access.c',
  'alu.c',
  'derefs.c',
  'flow.c',
  'instrs.c',
  'layout.c',
  'opaque.c',
  'rows.c',
  'textures.c',
  'variables.c',
)
