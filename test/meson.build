# What lit tests need besides the tools. A folder adds its plugins and helper programs to
# `test_targets`; a test finds them under %build.
test_targets = []

subdir('unit')
subdir('eval')
subdir('fuzz')

lit = find_program(meson.project_source_root() / 'tools/lit/nir-lit')
test(
  'lit',
  lit,
  args: ['-sv', '--param', 'build=' + meson.project_build_root(), meson.current_source_dir()],
  depends: programs + test_targets,
  timeout: 900,
  verbose: true,
)
