lib_sources += files('accesses.c', 'apply.c', 'const_file.c', 'instance.c', 'preamble.c')
lib_sources += custom_target(
  'models',
  input: [
    'generate.py',
    'accesses.tsv',
    'agx.nir',
    'amd.nir',
    'common.nir',
    'counters.nir',
    'intel.nir',
    'interpolation.nir',
    'ir3.nir',
    'nv.nir',
    'pixel.nir',
    'ssbo-address.nir',
    'v3d.nir',
    'workgroups.nir',
  ],
  output: 'models_gen.c',
  command: [python, '@INPUT0@', '@OUTPUT@', '@INPUT@'],
)
