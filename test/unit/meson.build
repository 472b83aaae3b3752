# The name `edit` builds edit_test.c, a cmocka program.
unit_tests = [
  'dominance',
  'edit',
  'licm',
  'text',
  'verifier',
]

cmocka = dependency('cmocka', required: false, disabler: true)
foreach name : unit_tests
  test(
    name,
    executable(name + '_test', name + '_test.c', dependencies: [internal_dep, cmocka]),
    env: {'CMOCKA_MESSAGE_OUTPUT': 'TAP'},
    protocol: 'tap',
    suite: 'unit',
    timeout: 300,
  )
endforeach
