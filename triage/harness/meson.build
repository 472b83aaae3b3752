lib_sources += files(
  'checked_step.c',
  'failure.c',
  'pipeline_search.c',
  'reproducer.c',
  'step.c',
)
