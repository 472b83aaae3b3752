subdir('bridge')
lib_sources += files(
  'check.c',
  'compare.c',
  'describe.c',
  'entry.c',
  'exact.c',
  'inputs.c',
  'interface.c',
  'shrink.c',
)
