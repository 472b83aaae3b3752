lib_sources += files(
  'classes.c',
  'describe.c',
  'explain.c',
  'moments.c',
  'record.c',
  'start.c',
  'walk.c',
)
