test_targets += executable('alu-eval', 'alu_eval.c', dependencies: internal_dep)
