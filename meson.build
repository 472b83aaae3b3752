project(
  'nirtext',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0.0',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=release', 'b_ndebug=if-release'],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  # Folding and interpreting must round after every step.
  '-ffp-contract=off',
  # Or square roots, floors and conversions do not vectorise.
  '-fno-math-errno',
  '-fno-trapping-math',
  '-fno-semantic-interposition',
  '-Wshadow',
  '-Wmissing-prototypes',
  '-Wno-missing-field-initializers',
  language: 'c',
)

python = find_program('python3')
re2c = find_program('re2c')
bison = find_program('bison')
libm = cc.find_library('m')
cc.has_header('xxhash.h', required: true)
root_include = include_directories('.', 'include')

# The core is built first and apart, for the rule compiler runs on it during the build.
core_sources = []
subdir('utils')
subdir('ir')
core = static_library(
  'nt-core',
  core_sources,
  include_directories: root_include,
  dependencies: libm,
  pic: true,
)

lib_sources = []
subdir('parser')
subdir('printer')
subdir('verifier')
subdir('rules')
subdir('passes')
subdir('exec')
subdir('check')
subdir('prove')
subdir('triage')
subdir('mesa')
subdir('api')
lib = static_library(
  'nirtext',
  lib_sources,
  ops_header,
  link_whole: [core, rule_compiler],
  include_directories: root_include,
  dependencies: libm,
  pic: true,
  install: true,
)
internal_dep = declare_dependency(
  link_with: lib,
  sources: ops_header,
  include_directories: root_include,
  dependencies: libm,
)

shared_lib = shared_library(
  'nirtext',
  link_whole: lib,
  link_args: '-Wl,--version-script=' + exports.full_path(),
  link_depends: exports,
  include_directories: root_include,
  dependencies: libm,
  version: meson.project_version(),
  soversion: 0,
  install: true,
)

triage = static_library('nt-triage', triage_sources, dependencies: internal_dep)

subdir('tools')

# Declared here, so that they are built at the top of the build folder.
programs = []
compiled_tools = {}
foreach name, sources : tools
  tool = executable(
    name,
    sources,
    link_with: triage,
    dependencies: internal_dep,
    # Plugins call the library that is inside the tool, and `common` replaces its weak symbols.
    link_whole: [common, lib],
    export_dynamic: true,
    install: true,
  )
  programs += tool
  compiled_tools += {name: tool}
endforeach
foreach name, script : scripts
  programs += custom_target(
    output: name,
    command: [python, '-m', 'zipapp', script[0], '-p', '/usr/bin/env python3', '-o', '@OUTPUT@'],
    depend_files: script[1],
    install: true,
    install_dir: get_option('bindir'),
    install_mode: 'rwxr-xr-x',
  )
endforeach

lit_launcher = configure_file(
  input: 'tools/lit/nir-lit',
  output: 'nir-lit',
  command: ['cp', '-p', '@INPUT@', '@OUTPUT@'],
  install_dir: get_option('bindir'),
  install_mode: 'rwxr-xr-x',
)
configure_file(
  input: 'tools/lit/nirtext_lit.py',
  output: 'nirtext_lit.py',
  command: ['cp', '-p', '@INPUT@', '@OUTPUT@'],
  install_dir: get_option('datadir') / 'nirtext',
)
configure_file(input: mesa_launcher, output: 'nir-mesa', configuration: mesa_launcher_in_build)
alias_target('programs', programs, shared_lib)

subdir('packaging')
if get_option('tests') and not meson.is_subproject()
  subdir('test')
endif
