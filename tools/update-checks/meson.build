# The modules are copied into this folder of the build, which zipapp packs into one program.
update_checks_modules = []
foreach module : ['__main__.py', 'naming.py', 'patterns.py', 'rewrite.py', 'runs.py']
  update_checks_modules += configure_file(
    input: module,
    output: module,
    configuration: {'VERSION': meson.project_version()},
  )
endforeach
scripts += {'nir-update-checks': [meson.current_build_dir(), update_checks_modules]}
