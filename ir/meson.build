subdir('ops')
subdir('analysis')
subdir('eval')
core_sources += files(
  'builder.c',
  'cf.c',
  'cf_edit.c',
  'clone.c',
  'edit.c',
  'header.c',
  'info.c',
  'instr.c',
  'query.c',
  'reshape.c',
  'shader.c',
  'type.c',
  'var.c',
)
