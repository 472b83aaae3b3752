lib_sources += files(
  'failures.c',
  'inputs.c',
  'probes.c',
  'report.c',
  'run.c',
  'runner.c',
  'scenario.c',
  'values.c',
  'words.c',
)
