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
    'language/conditions.c',
    'language/infer.c',
    'language/mesa.c',
    'language/numbers.c',
    'language/parse.c',
    'language/terms.c',
    'language/widths.c',
    'predicates.c',
    'sizes.c',
  ),
  include_directories: root_include,
  pic: true,
)
