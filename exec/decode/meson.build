lib_sources += files(
  'access.c',
  'alu.c',
  'derefs.c',
  'flow.c',
  'instrs.c',
  'layout.c',
  'offsets.c',
  'opaque.c',
  'textures.c',
  'variables.c',
  'vregs.c',
)
