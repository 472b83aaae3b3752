foreach name, fixed : {'faulty': '0', 'fixed': '1'}
  test_targets += shared_module(
    name,
    'faulty.c',
    name_prefix: '',
    c_args: '-DFIXED=' + fixed,
    dependencies: internal_dep.partial_dependency(includes: true, compile_args: true, sources: true),
  )
endforeach
