lib_sources += files(
  'access.c',
  'alu.c',
  'bridge.c',
  'effects.c',
  'kernels.c',
  'machine.c',
  'memory.c',
  'pointer.c',
  'subgroup.c',
  'sysval.c',
  'texture.c',
  'watch.c',
)
