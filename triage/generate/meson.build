triage_sources += files(
  'cases.c',
  'edges.c',
  'effects.c',
  'expressions.c',
  'ifs.c',
  'loops.c',
  'shader.c',
  'statements.c',
)
