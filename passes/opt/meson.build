opt_passes = [
  'const_fold',
  'copy_prop',
  'cse',
  'dce',
  'dead_cf',
  'inline',
  'licm',
  'loop_unroll',
  'lower_continue',
  'peephole_select',
  'remove_phis',
  'scalarize',
]
foreach name : opt_passes
  lib_sources += files(name + '.c')
endforeach
lib_sources += files(
  'inline_call.c',
  'jumps.c',
  'select_cost.c',
  'trip_bound.c',
  'trip_count.c',
  'values.c',
)
pass_names += opt_passes
