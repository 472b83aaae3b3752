prove_sources = []
subdir('smt')
subdir('shader')
prove_sources += files(
  'assume.c',
  'closeness.c',
  'describe.c',
  'docket.c',
  'facts.c',
  'instances.c',
  'machine.c',
  'meaning.c',
  'query.c',
  'reading.c',
  'rule.c',
  'samples.c',
  'search.c',
  'solve.c',
  'test_rule.c',
)
