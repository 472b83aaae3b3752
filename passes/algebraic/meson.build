lib_sources += files('algebraic.c', 'engine.c', 'match.c', 'match_predicate.c', 'replace.c')
pass_names += ['algebraic', 'algebraic_late']
