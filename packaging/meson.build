# What is installed besides the tools and the libraries, and what a parent project sees.
datadir = get_option('datadir')

install_headers(public_headers, subdir: 'nirtext')
# The loader knows /usr. From any other prefix, programs find the library without LD_LIBRARY_PATH.
rpath = get_option('prefix') == '/usr' ? [] : ['-Wl,-rpath,${libdir}']
import('pkgconfig').generate(
  shared_lib,
  libraries: rpath,
  description: 'Reads, verifies, edits, optimises, runs and compares the text of Mesa NIR',
  libraries_private: libm,
)

nirtext_dep = declare_dependency(
  link_with: get_option('default_library') == 'static' ? lib : shared_lib,
  include_directories: include_directories('../include'),
  dependencies: libm,
)
meson.override_dependency('nirtext', nirtext_dep)
meson.override_find_program('nir-lit', lit_launcher)

# Each compiled tool writes its own man page and completion, from its table of flags.
foreach name, tool : compiled_tools
  meson.override_find_program(name, tool)
  custom_target(
    output: name + '.1',
    command: [tool, '--help=man'],
    capture: true,
    install: true,
    install_dir: get_option('mandir') / 'man1',
  )
  custom_target(
    name + '-completion',
    output: name,
    command: [tool, '--help=bash'],
    capture: true,
    install: true,
    install_dir: datadir / 'bash-completion/completions',
  )
endforeach
install_man('nir-lit.1', 'nir-mesa.1', 'nir-op-tables.1', 'nir-update-checks.1')

install_subdir('editors/vim', install_dir: datadir / 'vim/vimfiles', strip_directory: true)
install_subdir('editors/textmate', install_dir: datadir / 'nirtext')
install_data('../README.md', install_dir: datadir / 'doc/nirtext')
install_subdir('../docs', install_dir: datadir / 'doc/nirtext')
install_subdir('../examples', install_dir: datadir / 'doc/nirtext', exclude_directories: 'Output')
