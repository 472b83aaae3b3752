triage_sources += files(
  'arguments.c',
  'catalog.c',
  'convert.c',
  'export.c',
  'export_instr.c',
  'export_types.c',
  'request.c',
  'restore.c',
  'step.c',
)
