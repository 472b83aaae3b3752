opt_passes = [
  'const_fold',
  'copy_prop',
  'cse',
  'dce',
  'dead_cf',
  'licm',
  'peephole_select',
  'remove_phis',
]
foreach name : opt_passes
  lib_sources += files(name + '.c')
endforeach
lib_sources += files('reshape.c', 'select_cost.c', 'values.c')
pass_names += opt_passes
