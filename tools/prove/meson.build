tools += {'nir-prove': files('main.c', 'solver.c') + prove_sources}
