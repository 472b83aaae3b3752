ssa_passes = [
  'defs_to_regs',
  'divergence',
  'from_ssa',
  'lcssa',
  'phis_to_regs',
  'regs_to_ssa',
]
foreach name : ssa_passes
  lib_sources += files(name + '.c')
endforeach
lib_sources += files('congruence.c', 'construct.c', 'parallel_copy.c', 'registers.c', 'repair.c')
pass_names += ssa_passes
