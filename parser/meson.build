grammar = custom_target(
  'grammar',
  input: 'grammar.y',
  output: ['grammar.c', 'grammar.h'],
  command: [bison, '-Wall', '-Werror', '--defines=@OUTPUT1@', '-o', '@OUTPUT0@', '@INPUT@'],
)
lexer = custom_target(
  'lexer',
  input: 'lexer.re',
  output: 'lexer.c',
  command: [re2c, '-W', '-Werror', '--no-generation-date', '-o', '@OUTPUT@', '@INPUT@'],
)
lib_sources += [grammar, lexer] + files(
  'alu.c',
  'constant.c',
  'deref.c',
  'flow.c',
  'framing.c',
  'functions.c',
  'header.c',
  'indices.c',
  'intrinsic.c',
  'lines.c',
  'parse.c',
  'reader.c',
  'registers.c',
  'release.c',
  'signature.c',
  'remarks.c',
  'texture.c',
  'values.c',
  'variables.c',
)
