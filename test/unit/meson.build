# The name `edit` builds edit_test.c, a cmocka program.
unit_tests = [
  'aspects',
  'congruence',
  'dominance',
  'edit',
  'eval',
  'licm',
  'op_tables',
  'numbering',
  'packing',
  'schedules',
  'text',
  'verifier',
]
# These see the public headers alone, and the shared library.
api_tests = ['api_analysis', 'api_build', 'api_fields', 'api_passes', 'api_run', 'api_text', 'api_walk']

# Property tests take their shaders from the generator.
unit_dep = declare_dependency(link_with: triage, dependencies: internal_dep)
cmocka = dependency('cmocka', required: false, disabler: true)
foreach name : unit_tests + api_tests
  library = name in api_tests ? [nirtext_dep, dependency('threads')] : unit_dep
  test(
    name,
    executable(name + '_test', name + '_test.c', dependencies: [library, cmocka]),
    env: {'CMOCKA_MESSAGE_OUTPUT': 'TAP', 'NT_SOURCE_ROOT': meson.project_source_root()},
    protocol: 'tap',
    suite: 'unit',
    timeout: 300,
  )
endforeach
