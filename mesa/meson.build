# The adapter is not built here: it is installed as source, and nir-mesa compiles it against the
# user's Mesa. The client is nirtext's side of it.
subdir('client')

mesa_data = get_option('datadir') / 'nirtext' / 'mesa'
foreach folder : ['adapter', 'nirtext_mesa', 'options']
  install_subdir(folder, install_dir: mesa_data, exclude_directories: '__pycache__')
endforeach

mesa_launcher = files('nir-mesa.py')
mesa_sources = meson.current_source_dir()
mesa_data_from_bindir = run_command(
  python,
  '-c',
  'import os, sys; print(os.path.relpath(*sys.argv[1:]))',
  get_option('prefix') / mesa_data,
  get_option('prefix') / get_option('bindir'),
  check: true,
).stdout().strip()
configure_file(
  input: mesa_launcher,
  output: 'nir-mesa',
  configuration: {'DATA': mesa_data_from_bindir},
  install_dir: get_option('bindir'),
  install_mode: 'rwxr-xr-x',
)
