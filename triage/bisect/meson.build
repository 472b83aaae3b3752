triage_sources += files(
  'history.c',
  'log_step.c',
  'page.c',
  'report.c',
)
triage_sources += custom_target(
  input: ['embed.py', 'page.html'],
  output: 'page_html.h',
  command: [python, '@INPUT0@', 'page_html', '@INPUT1@', '@OUTPUT@'],
)
