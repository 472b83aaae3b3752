lib_sources += files(
  'build.c',
  'context.c',
  'pipeline.c',
  'shader.c',
  'user_pass.c',
  'walk.c',
)

configure_file(
  input: 'version.h.in',
  output: 'version.h',
  configuration: {'VERSION': meson.project_version()},
)
