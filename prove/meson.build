prove_sources = []
subdir('smt')
prove_sources += files(
  'assume.c',
  'describe.c',
  'facts.c',
  'instance.c',
  'machine.c',
  'query.c',
  'rule.c',
  'samples.c',
  'search.c',
  'test_rule.c',
)
