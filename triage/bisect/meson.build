triage_sources += files(
  'blame.c',
  'dump.c',
  'history.c',
  'known_passes.c',
  'linking.c',
  'log.c',
  'log_step.c',
  'page.c',
  'report.c',
  'selection.c',
  'sketch.c',
  'varyings.c',
)
foreach name, file : {'page_html': 'page.html', 'passes_tsv': 'passes.tsv'}
  triage_sources += custom_target(
    input: ['embed.py', file],
    output: name + '.h',
    command: [python, '@INPUT0@', name, '@INPUT1@', '@OUTPUT@'],
  )
endforeach
