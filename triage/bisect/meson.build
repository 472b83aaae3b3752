triage_sources += files(
  'blame.c',
  'dump.c',
  'focus.c',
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
    depend_files: files('page.css', 'page_diff.js', 'page_graph.js', 'page_steps.js'),
    command: [python, '@INPUT0@', name, '@INPUT1@', '@OUTPUT@'],
  )
endforeach
