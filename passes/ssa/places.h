/* The parts of a function's own variables that its derefs name: a tree for each variable, with a
 * place for each member and constant index that occurs. Scalars and vectors are the leaves. */
#pragma once

#include "passes/pass.h"
#include "passes/ssa/ssa.h"

typedef struct nt_place {
    struct nt_place *parent, *root;
    nt_var *var;
    const nt_type *type;
    uint32_t id;           /* dense */
    uint64_t first_scalar; /* within the variable; meaningless under a struct */
    bool out_of_bounds;
    bool escapes;       /* of a root: the variable may be reached in ways that we cannot follow */
    const char *pinned; /* why it must stay in memory, with all its parts; or NULL */
} nt_place;

typedef struct nt_places {
    /* By the id of a deref: the smallest place that holds all it may name, or NULL. */
    nt_place **of;
    uint32_t count;
    nt_instr_list copies; /* every copy_deref, in source order */
} nt_places;

/* `is_private` tells by id which variables no other function can reach. Copies pin nothing. */
nt_places nt_find_places(nt_arena *arena, nt_function *fn, const bool *is_private);
/* Why the place must stay in memory, or NULL. */
const char *nt_why_pinned(const nt_place *place);

/* Whether the deref picks one component of a vector. Its place is then the vector's. */
static inline bool nt_is_component_deref(const nt_instr *deref) {
    return deref->op == NT_OP_deref_array &&
           nt_as_deref(nt_src(deref, 0))->type->cls == NT_CLASS_VECTOR;
}

/* Turns the copies that touch a place which is not pinned into loads and stores of the leaves, as
 * far as it can. That outdates `places`. */
void nt_split_copies(nt_pass_ctx *ctx, nt_function *fn, const nt_places *places);
