/* Graphviz pictures. Each call appends one `digraph`, with a cluster for each function body. */
#pragma once

#include "ir/ir.h"

/* The control-flow graph, with the instructions in the blocks. */
void nt_print_dot_cfg(nt_shader *shader, nt_buf *out);
/* The dominator tree. Unreachable blocks stand apart. */
void nt_print_dot_dom(nt_shader *shader, nt_buf *out);
