lib_sources += files(
  'build.c',
  'context.c',
  'pipeline.c',
  'run.c',
  'shader.c',
  'user_pass.c',
  'walk.c',
)

public_headers = []
foreach name : ['build', 'context', 'nirtext', 'passes', 'run', 'shader', 'types', 'walk']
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
