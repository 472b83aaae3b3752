/* What a stage passes to the next one and takes from the one before: all that a linker may change.
 */
#pragma once

#include "ir/ir.h"

enum { NT_VARYING_WORDS = 8 };

/* The inputs or the outputs that a shader really uses. */
typedef struct nt_varying_set {
    uint64_t components[NT_VARYING_WORDS]; /* four bits for each slot; of an array, maybe none */
    uint64_t variables; /* a hash of those that are reached by derefs, with their places; or 0 */
    bool lowered;       /* some are reached by load_input, store_output and their like */
} nt_varying_set;

typedef enum nt_direction { NT_INPUTS, NT_OUTPUTS } nt_direction;

typedef struct nt_varyings {
    nt_varying_set sets[2]; /* by nt_direction */
    bool names_stage[2];    /* the header has prev_stage, next_stage */
} nt_varyings;

/* Where a stage stands in a graphics pipeline, from 1; 0 for the others. */
unsigned nt_stage_rank(unsigned stage);
void nt_find_varyings(const nt_shader *shader, nt_varyings *varyings);

static inline bool nt_has_varyings(const nt_varying_set *set) {
    return set->lowered || set->variables;
}

/* False if one has variables and the other is lowered, because those cannot be compared. */
bool nt_varyings_differ(const nt_varying_set *before, const nt_varying_set *after);
/* Whether a varying has kept its name and got another slot. */
bool nt_varyings_moved(const nt_shader *before, const nt_shader *after);
/* The components that `a` has and `b` lacks. */
nt_varying_set nt_varyings_minus(const nt_varying_set *a, const nt_varying_set *b);
bool nt_varyings_are_empty(const nt_varying_set *set);
/* Adds the outputs that fixed-function hardware reads after this stage, whatever the next stage
 * does. */
void nt_add_fixed_function_varyings(nt_varying_set *set, unsigned stage, unsigned next_stage);
