rule_lexer = custom_target(
  'rule-lexer',
  input: 'language/lexer.re',
  output: 'rule_lexer.c',
  command: [re2c, '-W', '--no-generation-date', '@INPUT@', '-o', '@OUTPUT@'],
)
rule_grammar = custom_target(
  'rule-grammar',
  input: 'language/grammar.y',
  output: ['rule_grammar.c', 'rule_grammar.h'],
  command: [bison, '-Wall', '@INPUT@', '--output=@OUTPUT0@', '--defines=@OUTPUT1@'],
)

# The rule compiler. It runs during the build for the built-in sets, and in the library for others.
rule_compiler = static_library(
  'nt-rule-compiler',
  ops_header,
  rule_lexer,
  rule_grammar,
  files(
    'automaton.c',
    'condition.c',
    'identity.c',
    'language/conditions.c',
    'language/directives.c',
    'language/infer.c',
    'language/marks.c',
    'language/mesa.c',
    'language/numbers.c',
    'language/parse.c',
    'language/swaps.c',
    'language/terms.c',
    'language/widths.c',
    'load.c',
    'predicates.c',
    'screen.c',
    'sizes.c',
    'value_tests.c',
  ),
  include_directories: root_include,
  pic: true,
)
compile_rules = executable(
  'compile-rules',
  'compile_main.c',
  ops_header,
  link_with: [rule_compiler, core],
  include_directories: root_include,
  dependencies: libm,
)

# The program that runs Mesa's scripts, as a C string for the tools.
expand_script = custom_target(
  input: 'expand_script.py',
  output: 'expand_script.c',
  command: [
    python,
    '-c', 'import json, sys; print("const char nt_expand_script[] = %s;" % json.dumps(sys.stdin.read()))',
  ],
  feed: true,
  capture: true,
)

# Where several rules match, the first wins, so the order of the files matters.
rule_sets = {
  'main': files(
    'sets/integer.rules',
    'sets/bitwise.rules',
    'sets/shifts.rules',
    'sets/comparisons.rules',
    'sets/booleans.rules',
    'sets/select.rules',
    'sets/float.rules',
    'sets/conversions.rules',
    'sets/packing.rules',
    'sets/vectors.rules',
    'sets/lowerings.rules',
  ),
  'late': files('sets/late.rules'),
}
foreach name, inputs : rule_sets
  lib_sources += custom_target(
    input: inputs,
    output: name + '_rules.c',
    command: [compile_rules, '@OUTPUT@', name, '@INPUT@'],
  )
endforeach
