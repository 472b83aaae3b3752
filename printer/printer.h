/* Writes Mesa 26.2's text format. */
#pragma once

#include "ir/ir.h"

/* These append to `out`. They take invalid IR too, as long as its links are whole. */
void nt_print_shader(nt_shader *shader, nt_buf *out);
/* One inserted instruction, without padding or a newline, for messages. */
void nt_print_instr(const nt_instr *instr, nt_buf *out);
