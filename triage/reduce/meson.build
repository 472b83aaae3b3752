triage_sources += files(
  'instrs.c',
  'invalid.c',
  'pair.c',
  'pair_cuts.c',
  'pair_values.c',
  'repair.c',
  'search.c',
  'structure.c',
)
