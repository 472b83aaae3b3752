lib_sources += files(
  'bisect_log.c',
  'fuzz.c',
  'generate/effects.c',
  'generate/flow.c',
  'generate/shader.c',
  'generate/values.c',
  'lineage.c',
  'page.c',
  'reduce/mend.c',
  'reduce/search.c',
  'reduce/structure.c',
  'reduce/values.c',
  'report.c',
  'transition.c',
  'trial.c',
)
lib_sources += custom_target(
  input: ['embed.py', 'page.html'],
  output: 'page_html.h',
  command: [python, '@INPUT0@', 'page_html', '@INPUT1@', '@OUTPUT@'],
)
