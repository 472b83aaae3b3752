lib_sources += files(
  'pipeline_search.c',
  'step.c',
)
