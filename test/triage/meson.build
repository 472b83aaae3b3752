test_targets += shared_module(
  'planted',
  'planted/algebraic.c',
  'planted/force.c',
  'planted/from_ssa.c',
  'planted/licm.c',
  'planted/plugin.c',
  'planted/preamble.c',
  'planted/select.c',
  name_prefix: '',
  dependencies: internal_dep.partial_dependency(includes: true, compile_args: true, sources: true),
)
test_targets += shared_module(
  'sink',
  'Inputs/sink.c',
  name_prefix: '',
  dependencies: internal_dep.partial_dependency(includes: true, compile_args: true, sources: true),
)
