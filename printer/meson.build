lib_sources += files('constant.c', 'deref.c', 'dot.c', 'instr.c', 'shader.c', 'usage.c')
