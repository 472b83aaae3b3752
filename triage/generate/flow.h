/* What the files that write control flow share. */
#pragma once

#include "triage/generate/generator.h"

enum { NT_GEN_MAX_DEPTH = 6 };

static inline nt_block *nt_gen_here(const nt_generator *g) {
    return g->b.before->block;
}

/* ---- edges.c */

void nt_gen_start_block(nt_generator *g, nt_cf_list *list);
void nt_gen_add_edge(nt_generator *g, nt_gen_edges *edges);
void nt_gen_fall_into(nt_generator *g, nt_gen_edges *edges);
void nt_gen_jump(nt_generator *g, nt_op op);
void nt_gen_add_operands(nt_generator *g, nt_instr *phi, const nt_gen_edges *edges, unsigned slot);
nt_instr *nt_gen_new_phi(nt_generator *g, const nt_instr *like);
/* Sets the slots at the start of a block that `edges` lead to. Without an edge the block is
 * unreachable, and they stay as they are. */
void nt_gen_merge(nt_generator *g, const nt_gen_edges *edges, bool draw_wide);

/* ---- ifs.c */

void nt_gen_jump_if(nt_generator *g, nt_instr *condition, bool holds, nt_op op);
void nt_gen_any_if(nt_generator *g, uint32_t size);
/* The shapes that are flattened into selections, or merged into one if. */
void nt_gen_small_if(nt_generator *g);
/* A value that exists only where a condition holds: a load within bounds, or a quotient. On the
 * other path the phi may take an undef, which a selection then hides. */
void nt_gen_guarded(nt_generator *g);

/* ---- loops.c */

/* Rotates the slots of one shape. Round a loop, that makes a cycle of phis. */
void nt_gen_rotate(nt_generator *g);
void nt_gen_any_loop(nt_generator *g, uint32_t size);

/* ---- statements.c */

nt_gen_value nt_gen_any_slot(nt_generator *g);
void nt_gen_write_result(nt_generator *g);
void nt_gen_assign(nt_generator *g);
void nt_gen_statements(nt_generator *g, uint32_t size);
