test_targets += executable('naive-match', 'naive_match.c', dependencies: internal_dep)
