# The adapter is not built here: it is installed as source, and nir-mesa compiles it against the
# user's Mesa. The client is nirtext's side of it.
subdir('client')

mesa_data = get_option('datadir') / 'nirtext' / 'mesa'
foreach folder : ['adapter', 'nirtext_mesa', 'options']
  install_subdir(folder, install_dir: mesa_data, exclude_directories: '__pycache__')
endforeach

# Every command with -mesa starts nir-mesa, so it names the interpreter itself, and not a version
# manager's script that leads there.
mesa_launcher = files('nir-mesa.py')
mesa_paths = run_command(
  python,
  '-c',
  'import os, sys; print(sys.executable, os.path.relpath(*sys.argv[1:]), sep="\\n")',
  get_option('prefix') / mesa_data,
  get_option('prefix') / get_option('bindir'),
  check: true,
).stdout().split('\n')
mesa_launcher_values = {'PYTHON': mesa_paths[0], 'VERSION': meson.project_version()}
mesa_launcher_in_build = mesa_launcher_values + {'DATA': meson.current_source_dir()}
configure_file(
  input: mesa_launcher,
  output: 'nir-mesa',
  configuration: mesa_launcher_values + {'DATA': mesa_paths[1]},
  install_dir: get_option('bindir'),
  install_mode: 'rwxr-xr-x',
)
