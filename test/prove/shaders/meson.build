test_targets += executable(
  'prove-alone',
  'prove_alone.c',
  link_with: [common, triage],
  dependencies: internal_dep,
)
