#include "triage/generate/aims/places.h"

#include <stdio.h>

enum { MAX_TYPE_DEPTH = 3 };

const nt_gen_layout *nt_gen_any_layout(nt_generator *g, nt_gen_variables *st, unsigned leaves,
                                       unsigned depth) {
    nt_gen_layout *s = nt_new(&g->arena, nt_gen_layout);
    if (leaves < 2 || depth == MAX_TYPE_DEPTH || nt_gen_one_in(g, depth ? 2 : 8)) {
        unsigned scalar = (st->scalar.is_float ? NT_TYPE_float : NT_TYPE_uint) | st->scalar.bits;
        s->type =
            nt_vector_type(g->shader, scalar, nt_gen_one_in(g, 2) ? 1 : 2 + nt_gen_below(g, 3));
    } else if (!nt_gen_one_in(g, 3)) {
        s->count = 2 + nt_gen_below(g, NT_MIN(leaves, NT_GEN_MAX_LENGTH) - 1);
        s->parts[0] = nt_gen_any_layout(g, st, leaves / s->count, depth + 1);
        s->type = nt_array_type(g->shader, s->parts[0]->type, s->count);
    } else {
        char name[16];
        snprintf(name, sizeof name, "S%u", st->num_structs++);
        s->type = nt_type_named(g->shader, nt_span_of(name));
        s->count = 2 + nt_gen_below(g, NT_MIN(leaves, NT_GEN_MAX_MEMBERS) - 1);
        for (unsigned i = 0; i < s->count; i++)
            s->parts[i] = i && nt_gen_one_in(g, 2)
                              ? s->parts[0]
                              : nt_gen_any_layout(g, st, leaves / s->count, depth + 1);
    }
    return s;
}

nt_gen_place nt_gen_whole(nt_generator *g, unsigned i) {
    nt_gen_variables *st = g->aim_state;
    nt_instr *deref = nt_build_deref_var(&g->b, st->vars[i]);
    if (st->vars[i]->mode == NT_MODE_shared)
        deref = nt_build_deref_array(&g->b, deref, st->own);
    return (nt_gen_place){deref, st->root};
}

nt_gen_place nt_gen_step_into(nt_generator *g, nt_gen_place from, nt_op op, unsigned i) {
    const nt_gen_layout *part = from.shape->parts[i];
    nt_instr *deref = nt_instr_new(g->b.fn, op, 1, 32, 1);
    *nt_as_deref(deref) = (nt_deref){.type = part->type, .modes = nt_as_deref(from.deref)->modes};
    if (op == NT_OP_deref_struct)
        nt_as_deref(deref)->member = nt_intern(g->shader, (nt_span){&"abc"[i], 1});
    nt_set_src(deref, 0, from.deref);
    return (nt_gen_place){nt_build(&g->b, deref), part};
}

nt_gen_place nt_gen_part_of(nt_generator *g, nt_gen_place from, unsigned i) {
    if (!nt_gen_is_array(from.shape))
        return nt_gen_step_into(g, from, NT_OP_deref_struct, i);
    return (nt_gen_place){nt_build_deref_array(&g->b, from.deref, nt_gen_number(g, i)),
                          from.shape->parts[0]};
}

static nt_instr *any_index(nt_generator *g, unsigned length) {
    nt_gen_variables *st = g->aim_state;
    if (g->loop && g->loop->index && length == NT_GEN_MAX_LENGTH && nt_gen_one_in(g, 2))
        return g->loop->index;
    /* Some passes give up on a variable that has any indirect access, so some shaders have none. */
    if (g->omitted >> 32 & 1 || !nt_gen_one_in(g, 3))
        return nt_gen_number(g, nt_gen_below(g, length));
    return nt_gen_pick(g, st->indices[length]);
}

static nt_gen_place any_part(nt_generator *g, nt_gen_place from) {
    if (!nt_gen_is_array(from.shape))
        return nt_gen_part_of(g, from, nt_gen_below(g, from.shape->count));
    return (nt_gen_place){nt_build_deref_array(&g->b, from.deref, any_index(g, from.shape->count)),
                          from.shape->parts[0]};
}

nt_gen_place nt_gen_any_variable(nt_generator *g) {
    return nt_gen_whole(g, nt_gen_below(g, ((nt_gen_variables *)g->aim_state)->num_vars));
}

nt_gen_place nt_gen_leaf_of(nt_generator *g, nt_gen_place at) {
    while (at.shape->count)
        at = any_part(g, at);
    return at;
}

nt_gen_place nt_gen_any_leaf(nt_generator *g) {
    return nt_gen_leaf_of(g, nt_gen_any_variable(g));
}

nt_gen_place nt_gen_any_place(nt_generator *g) {
    nt_gen_place at = nt_gen_any_variable(g);
    while (at.shape->count && nt_gen_one_in(g, 2))
        at = any_part(g, at);
    return at;
}

nt_gen_place nt_gen_place_like(nt_generator *g, nt_gen_place like) {
    for (unsigned tries = 0; tries < 8; tries++) {
        nt_gen_place at = nt_gen_any_variable(g);
        while (at.shape->type != like.shape->type && at.shape->count)
            at = any_part(g, at);
        if (at.shape->type == like.shape->type)
            return at;
    }
    return like;
}

nt_instr *nt_gen_vector_or_component(nt_generator *g, nt_instr *deref) {
    const nt_deref *leaf = nt_as_deref(deref);
    if (leaf->type->components > 1 && !nt_gen_avoids(g, NT_TRAIT_VECTOR_INDEX) &&
        nt_gen_one_in(g, 4))
        return nt_build_deref_array(&g->b, deref, any_index(g, leaf->type->components));
    return deref;
}
