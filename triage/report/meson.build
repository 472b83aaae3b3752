triage_sources += files(
  'counts.c',
  'summary.c',
)
