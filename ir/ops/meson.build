ops_generated = custom_target(
  'ops',
  input: 'generate.py',
  output: ['ops_gen.h', 'ops_gen.c'],
  depend_files: files(
    'alu-ops.tsv',
    'enums.tsv',
    'features.tsv',
    'header-keys.tsv',
    'indices.tsv',
    'intrinsics.tsv',
    'op_tables.py',
    'releases.tsv',
    'tex-ops.tsv',
    'tex-srcs.tsv',
  ),
  command: [python, '-B', '@INPUT@', meson.current_source_dir(), '@OUTPUT0@', '@OUTPUT1@'],
)
ops_header = ops_generated[0]
core_sources += [ops_generated, files('extra.c', 'lookup.c', 'releases.c', 'table.c')]
