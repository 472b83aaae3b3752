ssa_passes = [
  'defs_to_regs',
  'divergence',
  'from_ssa',
  'lcssa',
  'phis_to_regs',
  'regs_to_ssa',
  'vars_to_ssa',
]
foreach name : ssa_passes
  lib_sources += files(name + '.c')
endforeach
lib_sources += files(
  'congruence.c',
  'construct.c',
  'parallel_copy.c',
  'places.c',
  'print_analyses.c',
  'registers.c',
  'repair.c',
  'split_copies.c',
)
pass_names += ssa_passes + ['print_dominance', 'print_liveness', 'print_loops']
