/* The variables of the aim of that name, which share one type, and derefs of their parts. */
#pragma once

#include "triage/generate/aims/aims.h"

enum { NT_GEN_MAX_VARS = 3, NT_GEN_MAX_MEMBERS = 3, NT_GEN_MAX_LENGTH = 4 };

typedef struct nt_gen_layout {
    const nt_type *type;
    unsigned count; /* of members or elements; 0 for a vector */
    const struct nt_gen_layout *parts[NT_GEN_MAX_MEMBERS];
} nt_gen_layout;

/* The `aim_state`. */
typedef struct nt_gen_variables {
    const nt_gen_layout *root;
    nt_var *vars[NT_GEN_MAX_VARS];
    unsigned num_vars, num_structs;
    nt_gen_type scalar;
    nt_instr *own; /* which element of a shared variable is this invocation's */
    nt_instr *indices[NT_GEN_MAX_LENGTH + 1][2]; /* by length */
} nt_gen_variables;

typedef struct nt_gen_place {
    nt_instr *deref;
    const nt_gen_layout *shape;
} nt_gen_place;

static inline bool nt_gen_is_array(const nt_gen_layout *s) {
    return s->type->cls == NT_CLASS_ARRAY;
}

const nt_gen_layout *nt_gen_any_layout(nt_generator *g, nt_gen_variables *st, unsigned leaves,
                                       unsigned depth);
nt_gen_place nt_gen_whole(nt_generator *g, unsigned i);
/* A member, or with `op` a wildcard. */
nt_gen_place nt_gen_step_into(nt_generator *g, nt_gen_place from, nt_op op, unsigned i);
nt_gen_place nt_gen_part_of(nt_generator *g, nt_gen_place from, unsigned i);
nt_gen_place nt_gen_any_variable(nt_generator *g);
nt_gen_place nt_gen_leaf_of(nt_generator *g, nt_gen_place at);
nt_gen_place nt_gen_any_leaf(nt_generator *g);
nt_gen_place nt_gen_any_place(nt_generator *g);
/* Some place of that type; `like` itself if none turns up. */
nt_gen_place nt_gen_place_like(nt_generator *g, nt_gen_place like);
nt_instr *nt_gen_vector_or_component(nt_generator *g, nt_instr *deref);
