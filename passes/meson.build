# Each folder adds its files to `lib_sources` and its passes to `pass_names`. The name `remove_phis`
# registers the descriptor `nt_pass_remove_phis`.
pass_names = ['fixpoint', 'opt_loop']
lib_sources += files('announce.c', 'manager.c', 'opt_loop.c', 'pipeline.c', 'registry.c')
subdir('ssa')
subdir('opt')
subdir('preamble')
subdir('algebraic')

configure_file(
  input: 'builtin.h.in',
  output: 'builtin.h',
  configuration: {'PASSES': 'X(' + ') X('.join(pass_names) + ')'},
)
