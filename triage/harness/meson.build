lib_sources += files(
  'checked_step.c',
  'failure.c',
  'model_script.c',
  'pipeline_search.c',
  'proof.c',
  'reproducer.c',
  'step.c',
)
