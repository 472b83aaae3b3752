triage_sources += files(
  'instrs.c',
  'repair.c',
  'search.c',
  'structure.c',
)
