# Takes the installed nirtext, or else the one that subprojects/nirtext.wrap names.
project('optimise', 'c')

nirtext = dependency('nirtext', fallback: 'nirtext')
executable('optimise', 'optimise.c', dependencies: nirtext)

test('swap', find_program('opt-run'), args: ['-pass=from-ssa', '-check', files('../swap.nir')])
