/* Aims at the passes over variables: vectors, arrays and structs with partial, indirect and whole
 * copies that may alias. The variables of a shader share one type, so that most parts of one can be
 * copied to another, and indices repeat, so that a pass can prove some accesses equal. */
#include <stdio.h>

#include "triage/generate/aims/aims.h"

enum { MAX_VARS = 3, MAX_LEAVES = 6, MAX_MEMBERS = 3, MAX_TYPE_DEPTH = 3, MAX_LENGTH = 4 };

typedef struct shape {
    const nt_type *type;
    unsigned count; /* of members or elements; 0 for a vector */
    const struct shape *parts[MAX_MEMBERS];
} shape;

typedef struct state {
    const shape *root;
    nt_var *vars[MAX_VARS];
    unsigned num_vars, num_structs;
    nt_gen_type scalar;
    nt_instr *own; /* which element of a shared variable is this invocation's */
    nt_instr *indices[MAX_LENGTH + 1][2]; /* by length */
} state;

typedef struct place {
    nt_instr *deref;
    const shape *shape;
} place;

static bool is_array(const shape *s) {
    return s->type->cls == NT_CLASS_ARRAY;
}

static const shape *any_shape(nt_generator *g, state *st, unsigned leaves, unsigned depth) {
    shape *s = nt_new(&g->arena, shape);
    if (leaves < 2 || depth == MAX_TYPE_DEPTH || nt_gen_one_in(g, depth ? 2 : 8)) {
        unsigned scalar = (st->scalar.is_float ? NT_TYPE_float : NT_TYPE_uint) | st->scalar.bits;
        s->type =
            nt_vector_type(g->shader, scalar, nt_gen_one_in(g, 2) ? 1 : 2 + nt_gen_below(g, 3));
    } else if (!nt_gen_one_in(g, 3)) {
        s->count = 2 + nt_gen_below(g, NT_MIN(leaves, MAX_LENGTH) - 1);
        s->parts[0] = any_shape(g, st, leaves / s->count, depth + 1);
        s->type = nt_array_type(g->shader, s->parts[0]->type, s->count);
    } else {
        char name[16];
        snprintf(name, sizeof name, "S%u", st->num_structs++);
        s->type = nt_type_named(g->shader, nt_span_of(name));
        s->count = 2 + nt_gen_below(g, NT_MIN(leaves, MAX_MEMBERS) - 1);
        for (unsigned i = 0; i < s->count; i++)
            s->parts[i] = i && nt_gen_one_in(g, 2) ? s->parts[0]
                                                   : any_shape(g, st, leaves / s->count, depth + 1);
    }
    return s;
}

static place whole(nt_generator *g, unsigned i) {
    state *st = g->aim_state;
    nt_instr *deref = nt_build_deref_var(&g->b, st->vars[i]);
    if (st->vars[i]->mode == NT_MODE_shared)
        deref = nt_build_deref_array(&g->b, deref, st->own);
    return (place){deref, st->root};
}

/* A member, or with `op` a wildcard. */
static place step(nt_generator *g, place from, nt_op op, unsigned i) {
    const shape *part = from.shape->parts[i];
    nt_instr *deref = nt_instr_new(g->b.fn, op, 1, 32, 1);
    *nt_as_deref(deref) = (nt_deref){.type = part->type, .modes = nt_as_deref(from.deref)->modes};
    if (op == NT_OP_deref_struct)
        nt_as_deref(deref)->member = nt_intern(g->shader, (nt_span){&"abc"[i], 1});
    nt_set_src(deref, 0, from.deref);
    return (place){nt_build(&g->b, deref), part};
}

static place part_of(nt_generator *g, place from, unsigned i) {
    if (!is_array(from.shape))
        return step(g, from, NT_OP_deref_struct, i);
    return (place){nt_build_deref_array(&g->b, from.deref, nt_gen_number(g, i)),
                   from.shape->parts[0]};
}

static nt_instr *any_index(nt_generator *g, unsigned length) {
    state *st = g->aim_state;
    if (g->loop && g->loop->index && length == MAX_LENGTH && nt_gen_one_in(g, 2))
        return g->loop->index;
    /* Some passes give up on a variable that has any indirect access, so some shaders have none. */
    if (g->omitted >> 32 & 1 || !nt_gen_one_in(g, 3))
        return nt_gen_number(g, nt_gen_below(g, length));
    return nt_gen_pick(g, st->indices[length]);
}

static place any_part(nt_generator *g, place from) {
    if (!is_array(from.shape))
        return part_of(g, from, nt_gen_below(g, from.shape->count));
    return (place){nt_build_deref_array(&g->b, from.deref, any_index(g, from.shape->count)),
                   from.shape->parts[0]};
}

static place any_variable(nt_generator *g) {
    return whole(g, nt_gen_below(g, ((state *)g->aim_state)->num_vars));
}

static place leaf_of(nt_generator *g, place at) {
    while (at.shape->count)
        at = any_part(g, at);
    return at;
}

static place any_leaf(nt_generator *g) {
    return leaf_of(g, any_variable(g));
}

static place any_place(nt_generator *g) {
    place at = any_variable(g);
    while (at.shape->count && nt_gen_one_in(g, 2))
        at = any_part(g, at);
    return at;
}

/* Some place of that type; `like` itself if none turns up. */
static place place_like(nt_generator *g, place like) {
    for (unsigned tries = 0; tries < 8; tries++) {
        place at = any_variable(g);
        while (at.shape->type != like.shape->type && at.shape->count)
            at = any_part(g, at);
        if (at.shape->type == like.shape->type)
            return at;
    }
    return like;
}

static nt_instr *vector_or_component(nt_generator *g, nt_instr *deref) {
    const nt_deref *leaf = nt_as_deref(deref);
    if (leaf->type->components > 1 && !nt_gen_avoids(g, NT_TRAIT_VECTOR_INDEX) &&
        nt_gen_one_in(g, 4))
        return nt_build_deref_array(&g->b, deref, any_index(g, leaf->type->components));
    return deref;
}

/* Returns the value. */
static nt_instr *store_any(nt_generator *g, nt_instr *deref, const char *text, bool masked) {
    unsigned width = nt_as_deref(deref)->type->components;
    nt_gen_shape value = {.type = ((state *)g->aim_state)->scalar, .width = width};
    nt_instr *store = nt_build_store_deref(&g->b, deref, nt_gen_write_typed(g, &value, text));
    if (masked)
        nt_set_index(store, NT_IDX_write_mask,
                     1 + (int32_t)nt_gen_below(g, (unsigned)nt_bit_mask(width)));
    return nt_src(store, 1);
}

static void store(nt_generator *g) {
    nt_instr *deref = vector_or_component(g, any_leaf(g).deref);
    store_any(g, deref, "{a|a|K}", nt_gen_one_in(g, 2));
}

static nt_gen_value load_from(nt_generator *g, nt_instr *deref) {
    return (nt_gen_value){nt_build_load_deref(&g->b, deref),
                          ((state *)g->aim_state)->scalar.is_float};
}

static void load(nt_generator *g) {
    nt_gen_value value = load_from(g, vector_or_component(g, any_leaf(g).deref));
    if (nt_gen_one_in(g, 4))
        value.def = nt_build_swizzle(
            &g->b, (nt_alu_src){value.def, nt_splat(nt_gen_below(g, value.def->num_components))},
            1);
    nt_gen_keep(g, value);
}

static void copy_by_parts(nt_generator *g, place to, place from, bool disturbed);

static void copy_between(nt_generator *g, place to, place from) {
    if (nt_gen_avoids(g, NT_TRAIT_COPIES | (to.shape->count ? NT_TRAIT_WHOLE_COPIES : 0)))
        copy_by_parts(g, to, from, false);
    else
        nt_build_intrinsic(&g->b, NT_INTR_copy_deref, (nt_instr *[]){to.deref, from.deref}, 0, 0);
}

static void copy(nt_generator *g) {
    place to = any_place(g), from = place_like(g, to);
    bool is_wild = false;
    while (is_array(to.shape) && !nt_gen_avoids(g, NT_TRAIT_COPIES) && nt_gen_one_in(g, 2)) {
        is_wild = true;
        to = step(g, to, NT_OP_deref_array_wildcard, 0);
        from = step(g, from, NT_OP_deref_array_wildcard, 0);
        if (to.shape->count && nt_gen_one_in(g, 2)) {
            unsigned i = nt_gen_below(g, to.shape->count);
            unsigned j = is_array(to.shape) ? nt_gen_below(g, to.shape->count) : i;
            to = part_of(g, to, i);
            from = part_of(g, from, j);
        }
    }
    /* Only a copy can go through a wildcard. */
    if (!is_wild || !to.shape->count || !nt_gen_avoids(g, NT_TRAIT_WHOLE_COPIES))
        copy_between(g, to, from);
}

/* What nir_opt_find_array_copies joins, unless something comes between the parts. */
static void copy_by_parts(nt_generator *g, place to, place from, bool disturbed) {
    for (unsigned i = 0; i < to.shape->count; i++) {
        place source = part_of(g, from, i);
        copy_by_parts(g, part_of(g, to, i), source, disturbed);
    }
    if (to.shape->count)
        return;
    nt_instr *value = load_from(g, from.deref).def;
    if (disturbed && nt_gen_one_in(g, 6))
        (nt_gen_one_in(g, 3) ? copy : store)(g);
    nt_build_store_deref(&g->b, to.deref, value);
    if (disturbed && nt_gen_one_in(g, 6))
        (nt_gen_one_in(g, 3) ? copy : store)(g);
}

static void copy_elements(nt_generator *g) {
    place to = nt_gen_one_in(g, 2) ? any_variable(g) : any_place(g);
    copy_by_parts(g, to, place_like(g, to), true);
}

typedef NT_VEC(nt_instr *) leaf_values;

static void load_leaves(nt_generator *g, place from, leaf_values *values) {
    for (unsigned i = 0; i < from.shape->count; i++)
        load_leaves(g, part_of(g, from, i), values);
    if (!from.shape->count)
        nt_push(&g->arena, values, load_from(g, from.deref).def);
}

static void store_leaves(nt_generator *g, place to, nt_instr *const **next) {
    for (unsigned i = 0; i < to.shape->count; i++)
        store_leaves(g, part_of(g, to, i), next);
    if (!to.shape->count)
        nt_build_store_deref(&g->b, to.deref, *(*next)++);
}

/* After this, no pass knows what the place holds. */
static void store_in_branch(nt_generator *g, nt_instr *deref) {
    nt_gen_branch arms = nt_gen_begin_if(g, nt_gen_likely_condition(g));
    store_any(g, deref, "{a|K}", false);
    nt_gen_begin_else(g, &arms);
    nt_gen_end_if(g, &arms, false);
}

/* A copy of what the source once held: a store or a branch comes between its loads and stores. */
static void copy_old_value(nt_generator *g) {
    state *st = g->aim_state;
    unsigned source = nt_gen_below(g, st->num_vars);
    bool is_whole = !nt_gen_one_in(g, 3);
    place from = is_whole ? whole(g, source) : any_place(g);
    leaf_values values = {0};
    load_leaves(g, from, &values);
    nt_instr *changed = (nt_gen_one_in(g, 4) ? any_leaf(g) : leaf_of(g, from)).deref;
    if (nt_gen_one_in(g, 2))
        store_in_branch(g, changed);
    else
        store_any(g, changed, "{a|K}", false);
    place to = is_whole ? whole(g, (source + 1) % st->num_vars) : place_like(g, from);
    store_leaves(g, to, &(nt_instr *const *){values.items});
    if (nt_gen_one_in(g, 2))
        nt_gen_observe(g, load_from(g, leaf_of(g, to).deref));
}

/* With what it once held; or all but its last component, with something new. */
static void overwrite(nt_generator *g, nt_instr *deref, nt_instr *old) {
    unsigned width = old->num_components;
    if (width == 1 || nt_gen_one_in(g, 3)) {
        nt_build_store_deref(&g->b, deref, old);
    } else {
        nt_instr *value = nt_gen_constant(g, ((state *)g->aim_state)->scalar, width);
        nt_set_index(nt_build_store_deref(&g->b, deref, value), NT_IDX_write_mask,
                     (int32_t)nt_bit_mask(width - 1));
    }
    nt_gen_observe(g, load_from(g, deref));
}

/* One vector is written again and again: in pieces, which can be combined, and by copies. */
static void store_in_pieces(nt_generator *g) {
    place at = any_leaf(g);
    if (nt_gen_one_in(g, 3)) {
        place from = place_like(g, at);
        if (!nt_gen_one_in(g, 4))
            store_in_branch(g, from.deref);
        nt_instr *old = store_any(g, at.deref, "{a|K}", false);
        copy_between(g, at, from);
        if (nt_gen_one_in(g, 2))
            overwrite(g, at.deref, old);
    }
    for (unsigned n = 1 + nt_gen_below(g, 3); n; n--) {
        store_any(g, vector_or_component(g, at.deref), "{a|K}", true);
        if (nt_gen_one_in(g, 3))
            (nt_gen_one_in(g, 2) ? load : nt_gen_one_in(g, 2) ? copy : store)(g);
    }
    if (nt_gen_one_in(g, 2))
        nt_gen_observe(g, load_from(g, at.deref));
}

static void atomic(nt_generator *g) {
    state *st = g->aim_state;
    nt_instr *deref = any_leaf(g).deref;
    const nt_deref *leaf = nt_as_deref(deref);
    if (leaf->modes != NT_MODE_shared || leaf->type->scalar != NT_TYPE_uint32 ||
        leaf->type->components > 1)
        return;
    nt_instr *srcs[] = {deref, nt_gen_expr(g, st->scalar, 1, 0)};
    nt_instr *old = nt_build_intrinsic(&g->b, NT_INTR_deref_atomic, srcs, 32, 1);
    nt_set_index(old, NT_IDX_atomic_op, NT_ATOMIC_iadd);
    nt_gen_keep(g, (nt_gen_value){old});
}

/* After a barrier, each invocation goes on with the shared elements of another. */
static void trade(nt_generator *g) {
    state *st = g->aim_state;
    if (!st->own || !nt_gen_all_are_here(g))
        return;
    if (nt_gen_one_in(g, 2)) {
        nt_gen_barrier(g, NT_MODE_shared);
    } else {
        /* A pass sums up what an if does by other code than it follows a block with. */
        nt_gen_branch arms = nt_gen_begin_if(g, nt_gen_write_int(g, "ult(u,v)", NULL));
        nt_gen_barrier(g, NT_MODE_shared);
        nt_gen_begin_else(g, &arms);
        nt_gen_barrier(g, NT_MODE_shared);
        nt_gen_end_if(g, &arms, true);
    }
    st->own = nt_gen_with_int(g, NT_ALU_ixor, st->own, nt_gen_below(g, 2));
}

static void visit_leaves(nt_generator *g, place at, const char *fill) {
    for (unsigned i = 0; i < at.shape->count; i++)
        visit_leaves(g, part_of(g, at, i), fill);
    if (!at.shape->count && fill)
        store_any(g, at.deref, fill, false);
    else if (!at.shape->count && !nt_gen_one_in(g, 4))
        nt_gen_observe(g, load_from(g, at.deref));
}

static nt_var *declare(nt_generator *g, state *st, bool is_shared) {
    const nt_type *type = st->root->type;
    if (is_shared)
        return nt_var_new(g->shader, NULL, "shared_var",
                          nt_array_type(g->shader, type, g->aim->lanes), NT_MODE_shared);
    return nt_gen_one_in(g, 4)
               ? nt_var_new(g->shader, NULL, "global_var", type, NT_MODE_shader_temp)
               : nt_var_new(g->shader, g->b.fn, "local", type, NT_MODE_function_temp);
}

static void begin(nt_generator *g) {
    state *st = g->aim_state = nt_new(&g->arena, state);
    st->scalar = nt_gen_one_in(g, 4) ? nt_gen_any_shape(g, nt_gen_one_in(g, 2)).type : NT_GEN_INT;
    /* The fewer places there are, the more often accesses meet. */
    st->root = any_shape(g, st, 2 + nt_gen_below(g, nt_gen_one_in(g, 2) ? 1 : MAX_LEAVES - 1), 0);
    for (unsigned length = 2; length <= MAX_LENGTH; length++) {
        for (unsigned i = 0; i < 2; i++)
            st->indices[length][i] = nt_gen_write_int(g,
                                                      length == 2   ? "iand(a,1)"
                                                      : length == 3 ? "umod(a,3)"
                                                                    : "iand(a,3)",
                                                      NULL);
    }
    if (nt_gen_one_in(g, 4) && !nt_gen_avoids(g, NT_TRAIT_MEMORY_DEREFS))
        st->own = nt_gen_write_int(g, "@load_local_invocation_index", NULL);
    for (unsigned count = 1 + nt_gen_below(g, MAX_VARS); st->num_vars < count; st->num_vars++) {
        unsigned i = st->num_vars;
        st->vars[i] = declare(g, st, st->own && (!i || nt_gen_one_in(g, 2)));
        if (i && nt_gen_one_in(g, 4)) {
            place from = whole(g, 0);
            copy_between(g, whole(g, i), from);
        } else {
            visit_leaves(g, whole(g, i), nt_gen_one_in(g, 2) ? "K" : "{a|K}");
        }
    }
}

static void end(nt_generator *g) {
    state *st = g->aim_state;
    unsigned sure = nt_gen_below(g, st->num_vars);
    for (unsigned i = 0; i < st->num_vars; i++) {
        if (i == sure || nt_gen_one_in(g, 2))
            visit_leaves(g, whole(g, i), NULL);
    }
}

const nt_gen_aim nt_aim_variables = {
    .statements = (const nt_gen_statement[]){{load, 12},
                                             {store, 14},
                                             {copy, 12},
                                             {copy_elements, 5},
                                             {copy_old_value, 4},
                                             {store_in_pieces, 8},
                                             {atomic, 4},
                                             {trade, 4},
                                             {nt_gen_use_pending, 2},
                                             {0}},
    .begin = begin,
    .end = end,
    .nesting = 8,
    .lanes = 8,
    .size = 130,
    .stage = NT_STAGE_COMPUTE,
};
