/* Aims at the passes over variables: vectors, arrays and structs with partial, indirect and whole
 * copies that may alias. The variables of a shader share one type, so that most parts of one can be
 * copied to another, and indices repeat, so that a pass can prove some accesses equal. */
#include "triage/generate/aims/places.h"

enum { MAX_LEAVES = 6 };

/* Returns the value. */
static nt_instr *store_any(nt_generator *g, nt_instr *deref, const char *text, bool masked) {
    unsigned width = nt_as_deref(deref)->type->components;
    nt_gen_shape value = {.type = ((nt_gen_variables *)g->aim_state)->scalar, .width = width};
    nt_instr *store = nt_build_store_deref(&g->b, deref, nt_gen_write_typed(g, &value, text));
    if (masked)
        nt_set_index(store, NT_IDX_write_mask,
                     1 + (int32_t)nt_gen_below(g, (unsigned)nt_bit_mask(width)));
    return nt_src(store, 1);
}

static void store(nt_generator *g) {
    nt_instr *deref = nt_gen_vector_or_component(g, nt_gen_any_leaf(g).deref);
    store_any(g, deref, "{a|a|K}", nt_gen_one_in(g, 2));
}

static nt_gen_value load_from(nt_generator *g, nt_instr *deref) {
    return (nt_gen_value){nt_build_load_deref(&g->b, deref),
                          ((nt_gen_variables *)g->aim_state)->scalar.is_float};
}

static void load(nt_generator *g) {
    nt_gen_value value = load_from(g, nt_gen_vector_or_component(g, nt_gen_any_leaf(g).deref));
    if (nt_gen_one_in(g, 4))
        value.def = nt_build_swizzle(
            &g->b, (nt_alu_src){value.def, nt_splat(nt_gen_below(g, value.def->num_components))},
            1);
    nt_gen_keep(g, value);
}

static void copy_by_parts(nt_generator *g, nt_gen_place to, nt_gen_place from, bool disturbed);

static void copy_between(nt_generator *g, nt_gen_place to, nt_gen_place from) {
    if (nt_gen_avoids(g, NT_TRAIT_COPIES | (to.shape->count ? NT_TRAIT_WHOLE_COPIES : 0)))
        copy_by_parts(g, to, from, false);
    else
        nt_build_intrinsic(&g->b, NT_INTR_copy_deref, (nt_instr *[]){to.deref, from.deref}, 0, 0);
}

static void copy(nt_generator *g) {
    nt_gen_place to = nt_gen_any_place(g), from = nt_gen_place_like(g, to);
    bool is_wild = false;
    while (nt_gen_is_array(to.shape) && !nt_gen_avoids(g, NT_TRAIT_COPIES) && nt_gen_one_in(g, 2)) {
        is_wild = true;
        to = nt_gen_step_into(g, to, NT_OP_deref_array_wildcard, 0);
        from = nt_gen_step_into(g, from, NT_OP_deref_array_wildcard, 0);
        if (to.shape->count && nt_gen_one_in(g, 2)) {
            unsigned i = nt_gen_below(g, to.shape->count);
            unsigned j = nt_gen_is_array(to.shape) ? nt_gen_below(g, to.shape->count) : i;
            to = nt_gen_part_of(g, to, i);
            from = nt_gen_part_of(g, from, j);
        }
    }
    /* Only a copy can go through a wildcard. */
    if (!is_wild || !to.shape->count || !nt_gen_avoids(g, NT_TRAIT_WHOLE_COPIES))
        copy_between(g, to, from);
}

/* What nir_opt_find_array_copies joins, unless something comes between the parts. */
static void copy_by_parts(nt_generator *g, nt_gen_place to, nt_gen_place from, bool disturbed) {
    for (unsigned i = 0; i < to.shape->count; i++) {
        nt_gen_place source = nt_gen_part_of(g, from, i);
        copy_by_parts(g, nt_gen_part_of(g, to, i), source, disturbed);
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
    nt_gen_place to = nt_gen_one_in(g, 2) ? nt_gen_any_variable(g) : nt_gen_any_place(g);
    copy_by_parts(g, to, nt_gen_place_like(g, to), true);
}

typedef NT_VEC(nt_instr *) leaf_values;

static void load_leaves(nt_generator *g, nt_gen_place from, leaf_values *values) {
    for (unsigned i = 0; i < from.shape->count; i++)
        load_leaves(g, nt_gen_part_of(g, from, i), values);
    if (!from.shape->count)
        nt_push(&g->arena, values, load_from(g, from.deref).def);
}

static void store_leaves(nt_generator *g, nt_gen_place to, nt_instr *const **next) {
    for (unsigned i = 0; i < to.shape->count; i++)
        store_leaves(g, nt_gen_part_of(g, to, i), next);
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
    nt_gen_variables *st = g->aim_state;
    unsigned source = nt_gen_below(g, st->num_vars);
    bool is_whole = !nt_gen_one_in(g, 3);
    nt_gen_place from = is_whole ? nt_gen_whole(g, source) : nt_gen_any_place(g);
    leaf_values values = {0};
    load_leaves(g, from, &values);
    nt_instr *changed = (nt_gen_one_in(g, 4) ? nt_gen_any_leaf(g) : nt_gen_leaf_of(g, from)).deref;
    if (nt_gen_one_in(g, 2))
        store_in_branch(g, changed);
    else
        store_any(g, changed, "{a|K}", false);
    nt_gen_place to =
        is_whole ? nt_gen_whole(g, (source + 1) % st->num_vars) : nt_gen_place_like(g, from);
    store_leaves(g, to, &(nt_instr *const *){values.items});
    if (nt_gen_one_in(g, 2))
        nt_gen_observe(g, load_from(g, nt_gen_leaf_of(g, to).deref));
}

/* With what it once held; or all but its last component, with something new. */
static void overwrite(nt_generator *g, nt_instr *deref, nt_instr *old) {
    unsigned width = old->num_components;
    if (width == 1 || nt_gen_one_in(g, 3)) {
        nt_build_store_deref(&g->b, deref, old);
    } else {
        nt_instr *value = nt_gen_constant(g, ((nt_gen_variables *)g->aim_state)->scalar, width);
        nt_set_index(nt_build_store_deref(&g->b, deref, value), NT_IDX_write_mask,
                     (int32_t)nt_bit_mask(width - 1));
    }
    nt_gen_observe(g, load_from(g, deref));
}

/* One vector is written again and again: in pieces, which can be combined, and by copies. */
static void store_in_pieces(nt_generator *g) {
    nt_gen_place at = nt_gen_any_leaf(g);
    if (nt_gen_one_in(g, 3)) {
        nt_gen_place from = nt_gen_place_like(g, at);
        if (!nt_gen_one_in(g, 4))
            store_in_branch(g, from.deref);
        nt_instr *old = store_any(g, at.deref, "{a|K}", false);
        copy_between(g, at, from);
        if (nt_gen_one_in(g, 2))
            overwrite(g, at.deref, old);
    }
    for (unsigned n = 1 + nt_gen_below(g, 3); n; n--) {
        store_any(g, nt_gen_vector_or_component(g, at.deref), "{a|K}", true);
        if (nt_gen_one_in(g, 3))
            (nt_gen_one_in(g, 2) ? load : nt_gen_one_in(g, 2) ? copy : store)(g);
    }
    if (nt_gen_one_in(g, 2))
        nt_gen_observe(g, load_from(g, at.deref));
}

static void atomic(nt_generator *g) {
    nt_gen_variables *st = g->aim_state;
    nt_instr *deref = nt_gen_any_leaf(g).deref;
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
    nt_gen_variables *st = g->aim_state;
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

static void visit_leaves(nt_generator *g, nt_gen_place at, const char *fill) {
    for (unsigned i = 0; i < at.shape->count; i++)
        visit_leaves(g, nt_gen_part_of(g, at, i), fill);
    if (!at.shape->count && fill)
        store_any(g, at.deref, fill, false);
    else if (!at.shape->count && !nt_gen_one_in(g, 4))
        nt_gen_observe(g, load_from(g, at.deref));
}

static nt_var *declare(nt_generator *g, nt_gen_variables *st, bool is_shared) {
    const nt_type *type = st->root->type;
    if (is_shared)
        return nt_var_new(g->shader, NULL, "shared_var",
                          nt_array_type(g->shader, type, g->aim->lanes), NT_MODE_shared);
    return nt_gen_one_in(g, 4)
               ? nt_var_new(g->shader, NULL, "global_var", type, NT_MODE_shader_temp)
               : nt_var_new(g->shader, g->b.fn, "local", type, NT_MODE_function_temp);
}

static void begin(nt_generator *g) {
    nt_gen_variables *st = g->aim_state = nt_new(&g->arena, nt_gen_variables);
    st->scalar = nt_gen_one_in(g, 4) ? nt_gen_any_shape(g, nt_gen_one_in(g, 2)).type : NT_GEN_INT;
    /* The fewer places there are, the more often accesses meet. */
    st->root =
        nt_gen_any_layout(g, st, 2 + nt_gen_below(g, nt_gen_one_in(g, 2) ? 1 : MAX_LEAVES - 1), 0);
    for (unsigned length = 2; length <= NT_GEN_MAX_LENGTH; length++) {
        for (unsigned i = 0; i < 2; i++)
            st->indices[length][i] = nt_gen_write_int(g,
                                                      length == 2   ? "iand(a,1)"
                                                      : length == 3 ? "umod(a,3)"
                                                                    : "iand(a,3)",
                                                      NULL);
    }
    if (nt_gen_one_in(g, 4) && !nt_gen_avoids(g, NT_TRAIT_MEMORY_DEREFS))
        st->own = nt_gen_write_int(g, "@load_local_invocation_index", NULL);
    for (unsigned count = 1 + nt_gen_below(g, NT_GEN_MAX_VARS); st->num_vars < count;
         st->num_vars++) {
        unsigned i = st->num_vars;
        st->vars[i] = declare(g, st, st->own && (!i || nt_gen_one_in(g, 2)));
        if (i && nt_gen_one_in(g, 4)) {
            nt_gen_place from = nt_gen_whole(g, 0);
            copy_between(g, nt_gen_whole(g, i), from);
        } else {
            visit_leaves(g, nt_gen_whole(g, i), nt_gen_one_in(g, 2) ? "K" : "{a|K}");
        }
    }
}

static void end(nt_generator *g) {
    nt_gen_variables *st = g->aim_state;
    unsigned sure = nt_gen_below(g, st->num_vars);
    for (unsigned i = 0; i < st->num_vars; i++) {
        if (i == sure || nt_gen_one_in(g, 2))
            visit_leaves(g, nt_gen_whole(g, i), NULL);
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
