common = static_library(
  'nt-common',
  files(
    'codec.c',
    'exec_pass.c',
    'flags.c',
    'help.c',
    'input.c',
    'jobs.c',
    'output.c',
    'plugin.c',
    'process.c',
    'progress.c',
    'shaders.c',
    'tool.c',
  ),
  dependencies: [
    internal_dep,
    dependency('threads'),
    dependency('dl'),
    # Loading these three would be a quarter of the time that a small test takes.
    dependency('zlib', static: true),
    dependency('liblzma', static: true),
    dependency('libzstd', static: true),
  ],
)
