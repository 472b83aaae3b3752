# The modules are copied into this folder of the build, which zipapp packs into one program.
op_tables_modules = []
foreach module : files('__main__.py', 'mesa_tree.py', 'update.py', '../../ir/ops/op_tables.py')
  op_tables_modules += configure_file(
    input: module,
    output: '@PLAINNAME@',
    configuration: {'VERSION': meson.project_version()},
  )
endforeach
scripts += {'nir-op-tables': [meson.current_build_dir(), op_tables_modules]}
