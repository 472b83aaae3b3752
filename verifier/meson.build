lib_sources += files(
  'alu.c',
  'control_flow.c',
  'deref.c',
  'intrinsic.c',
  'io.c',
  'links.c',
  'memory.c',
  'ssa.c',
  'tex.c',
  'variables.c',
  'verifier.c',
)
