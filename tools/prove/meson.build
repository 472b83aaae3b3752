tools += {'nir-prove': files('main.c') + prove_sources}
