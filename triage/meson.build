lib_sources += files(
  'generate/effects.c',
  'generate/flow.c',
  'generate/shader.c',
  'generate/values.c',
)
