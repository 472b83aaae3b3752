/* A way to make a shader simpler. It walks its sites in a fixed order, asks nt_take at each, and
 * edits those that it is given. It need not keep the shader valid: the verifier sorts that out. */
#pragma once

#include "ir/builder.h"

typedef struct nt_cut {
    nt_shader *shader;
    nt_arena *scratch;
    unsigned variant;    /* which operand, arm or constant */
    uint32_t first, end; /* the sites to edit */
    uint32_t num_sites;  /* met so far */
} nt_cut;

static inline bool nt_take(nt_cut *cut) {
    uint32_t site = cut->num_sites++;
    return site >= cut->first && site < cut->end;
}

/* ---- structure.c */

void nt_cut_functions(nt_cut *cut);
/* Makes another function the entry point. */
void nt_cut_entrypoint(nt_cut *cut);
void nt_cut_header(nt_cut *cut);
void nt_cut_variables(nt_cut *cut);
/* These three are called for each function that has a body. */
void nt_cut_constructs(nt_cut *cut, nt_function *fn);
/* Puts the then arm or the loop's body (0), or the else arm (1), in place of the construct. */
void nt_cut_unwrap(nt_cut *cut, nt_function *fn);
void nt_cut_jumps(nt_cut *cut, nt_function *fn);

/* ---- instrs.c. Each is called for every instruction but the terminators. */

void nt_cut_effect(nt_cut *cut, nt_instr *instr);
void nt_cut_unused(nt_cut *cut, nt_instr *instr);
void nt_cut_to_constant(nt_cut *cut, nt_instr *instr);
void nt_cut_to_operand(nt_cut *cut, nt_instr *instr);
/* To the nearest earlier value of its shape (0), the first (1), or an equal constant (2). */
void nt_cut_to_earlier(nt_cut *cut, nt_instr *instr);
/* To a value that is the same in all invocations (0), or that is not (1). */
void nt_cut_to_input(nt_cut *cut, nt_instr *instr);
/* Makes a store write an operand of its value. */
void nt_cut_stored_value(nt_cut *cut, nt_instr *store);
/* Makes one operand zero. */
void nt_cut_operand(nt_cut *cut, nt_instr *instr);
void nt_cut_components(nt_cut *cut, nt_instr *instr);
void nt_cut_flags(nt_cut *cut, nt_instr *instr);

/* ---- invalid.c */

/* The verifier's errors. */
typedef struct nt_faults {
    uint64_t kind; /* a hash of one error's code and wording; 0 for a valid shader */
    unsigned of_kind, others;
} nt_faults;

/* With no `wanted` kind, it is that of the first error. */
nt_faults nt_find_faults(nt_shader *shader, uint64_t wanted);

/* ---- repair.c */

/* A constant at the top of the function, in the shape of `like`. */
nt_instr *nt_top_constant(nt_function *fn, const nt_instr *like, uint64_t value);
/* By id, the instructions that have an operand which its value does not dominate. */
bool *nt_find_broken_users(nt_function *fn, nt_arena *scratch);
/* Turns the undefs that edits made (from `first_new_id` on), and operands that their value no
 * longer dominates, into zeros. `spared` is NULL, or the users that were broken before the edits.
 */
void nt_zero_broken_uses(nt_function *fn, uint32_t first_new_id, const bool *spared);
/* Removes all that no effect or branch depends on, cycles of phis included. */
void nt_remove_dead(nt_function *fn, nt_arena *scratch);
