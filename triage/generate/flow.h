/* What the files that write control flow share. */
#pragma once

#include "triage/generate/generator.h"

enum { NT_GEN_MAX_DEPTH = 6, NT_GEN_MAX_LOOP_DEPTH = 3 };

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

/* An if that is being written. */
typedef struct nt_gen_branch {
    nt_if *nif;
    nt_gen_slots slots;
    uint32_t num_values;
    nt_gen_edges edges;
} nt_gen_branch;

nt_gen_branch nt_gen_begin_if(nt_generator *g, nt_instr *condition);
void nt_gen_begin_else(nt_generator *g, nt_gen_branch *arms);
void nt_gen_end_if(nt_generator *g, nt_gen_branch *arms, bool draw_wide);
/* A phi after an if that has just ended, and whose arms both fall through. */
nt_instr *nt_gen_join(nt_generator *g, const nt_gen_branch *arms, nt_instr *if_true,
                      nt_instr *if_false);
nt_gen_value nt_gen_condition(nt_generator *g);
void nt_gen_jump_if(nt_generator *g, nt_instr *condition, bool holds, nt_op op);
void nt_gen_any_if(nt_generator *g, uint32_t size);
/* The shapes that are flattened into selections, or merged into one if. */
void nt_gen_small_if(nt_generator *g);
/* A value that exists only where a condition holds: a load within bounds, or a quotient. On the
 * other path the phi may take an undef, which a selection then hides. */
void nt_gen_guarded(nt_generator *g);

/* ---- loops.c */

/* Starts the header, with phis for most slots. */
void nt_gen_begin_loop(nt_generator *g, nt_gen_loop *state);
/* A phi in the header, which the cursor must not have left. */
nt_instr *nt_gen_loop_phi(nt_generator *g, nt_instr *first);
/* Gives that phi its value for the next trip, once all the back edges are known. */
void nt_gen_close_phi(nt_generator *g, nt_instr *phi, nt_instr *next);
void nt_gen_end_loop(nt_generator *g);
/* Rotates the slots of one shape. Round a loop, that makes a cycle of phis. */
void nt_gen_rotate(nt_generator *g);
void nt_gen_any_loop(nt_generator *g, uint32_t size);

/* ---- statements.c */

nt_gen_value nt_gen_any_slot(nt_generator *g);
void nt_gen_write_result(nt_generator *g);
void nt_gen_assign(nt_generator *g);
/* Offers a value as an operand, and observes it now or later in the same list of statements. */
void nt_gen_keep(nt_generator *g, nt_gen_value value);
/* Observes it later, and does not offer it. */
void nt_gen_defer(nt_generator *g, nt_gen_value value);
/* Statements that observe such a value: here, or in an arm of a new if. */
void nt_gen_use_pending(nt_generator *g);
void nt_gen_use_pending_in_if(nt_generator *g);
void nt_gen_statements(nt_generator *g, uint32_t size);
