/* A way to make two shaders simpler at once. Any cut to just one would make them differ, so each of
 * these does the same to both, at places that the checker's explanation shows to correspond. */
#pragma once

#include "check/check.h"
#include "triage/reduce/cut.h"

typedef struct nt_pair_cut {
    nt_cut cut; /* its `shader` is not used */
    nt_shader *shaders[2];
    const nt_explanation *explanation; /* of the pair that these are clones of */
    const nt_instr_ref *anchors;       /* by side, what must stay */
    bool refused;                      /* the cut would make a difference of its own */
} nt_pair_cut;

/* What made a component, before moves and vectors passed it on. */
const nt_instr *nt_source_of_moves(const nt_instr *instr, unsigned component);

/* Stores one of the wrong values as soon as it is made, in place of all other effects: at one
 * address (0), or at one for each invocation (1). With 2 added, the effects above it stay. Site 0
 * is the first wrong value. */
void nt_pair_cut_to_wrong_value(nt_pair_cut *pair);
/* Drops effects: all of one kind (0), or the Nth of its kind (1). */
void nt_pair_cut_effects(nt_pair_cut *pair);
/* Replaces a value that both compute by an input (0), or by what it was on the failing input (1).
 */
void nt_pair_cut_values(nt_pair_cut *pair);
/* Deletes the Nth if or loop of both (0), or unwraps it as nt_cut_unwrap does (1, 2). */
void nt_pair_cut_constructs(nt_pair_cut *pair);
/* Runs one of our passes on both. */
void nt_pair_cut_by_pass(nt_pair_cut *pair);
void nt_pair_cut_variables(nt_pair_cut *pair);
void nt_pair_cut_functions(nt_pair_cut *pair);
