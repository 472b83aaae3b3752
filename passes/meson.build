# Each folder adds its files to `lib_sources` and its passes to `pass_names`. The name `remove_phis`
# registers the descriptor `nt_pass_remove_phis`.
pass_names = []
subdir('ssa')
subdir('opt')
subdir('preamble')
subdir('rules')
