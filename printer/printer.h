/* Writes Mesa 26.2's text format. Invalid IR is printed too, as long as its links are whole. */
#pragma once

#include "ir/ir.h"

/* Appends to `out`. */
void nt_print_shader(nt_shader *shader, nt_buf *out);
/* The same, but that a phi's operands keep their order, on which a faulty pass may depend. */
void nt_print_reproducer(nt_shader *shader, nt_buf *out);
/* Appends one inserted instruction, without padding or a newline, for messages. It computes no
 * analysis, so a pass may call it at any time; blocks have the numbers of the last nt_cfg. */
void nt_print_instr(const nt_instr *instr, nt_buf *out);

/* Takes the next piece of text; false stops further calls. */
typedef bool (*nt_write_fn)(void *stream, const char *bytes, size_t length);

/* Hands the text over some 64 KB at a time, in whole lines. False if `write` failed. */
bool nt_print_shader_to(nt_shader *shader, nt_write_fn write, void *stream);
