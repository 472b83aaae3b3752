triage_sources += files(
  'check.c',
  'expect.c',
  'job.c',
  'timing.c',
  'watch.c',
)
