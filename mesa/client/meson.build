triage_sources += files(
  'arguments.c',
  'catalog.c',
  'checked_gtest.c',
  'convert.c',
  'export.c',
  'export_instr.c',
  'export_types.c',
  'guess.c',
  'replay.c',
  'request.c',
  'restore.c',
  'step.c',
)
