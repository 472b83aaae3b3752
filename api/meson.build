lib_sources += files(
  'analysis.c',
  'build.c',
  'build_deref.c',
  'build_flow.c',
  'context.c',
  'edit.c',
  'fields.c',
  'flags.c',
  'pass_options.c',
  'pipeline.c',
  'request.c',
  'run.c',
  'shader.c',
  'user_pass.c',
  'var_fields.c',
  'walk.c',
)

public_headers = []
header_names = ['analysis', 'build', 'context', 'fields', 'nirtext', 'passes', 'run', 'shader']
foreach name : header_names + ['types', 'walk']
  public_headers += files('../include/nirtext' / name + '.h')
endforeach
exports = custom_target(
  input: ['exports.py', public_headers],
  output: 'exports.map',
  command: [python, '@INPUT@', '@OUTPUT@'],
)

configure_file(
  input: 'version.h.in',
  output: 'version.h',
  configuration: {'VERSION': meson.project_version()},
)
