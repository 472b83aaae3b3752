# What lit tests need besides the tools. A folder adds its plugins and helper programs to
# `test_targets`; a test finds them under %build.
test_targets = []

subdir('unit')
subdir('eval')
subdir('rules')
subdir('fuzz')
subdir('triage')
subdir('tools')
subdir('prove/shaders')

lit = find_program(meson.project_source_root() / 'tools/lit/nir-lit')
test(
  'lit',
  lit,
  args: ['-sv', '--param', 'build=' + meson.project_build_root(), meson.current_source_dir()],
  depends: programs + test_targets,
  timeout: 900,
  verbose: true,
)

# Minutes of solving, so it runs only when asked for: meson test --suite=proofs
test(
  'proofs',
  python,
  args: [files('prove/Inputs/prove_all.py'), meson.project_build_root() / 'nir-prove'],
  suite: 'proofs',
  timeout: 3600,
  verbose: true,
)
add_test_setup('quick', exclude_suites: 'proofs', is_default: true)
