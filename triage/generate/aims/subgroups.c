/* Aims at divergence: subgroup operations of uniform and divergent values, whose results are used
 * where other lanes are active, and atomics that a subgroup can do as one. */
#include "triage/generate/aims/aims.h"

static nt_gen_shape data_shape(nt_generator *g) {
    nt_gen_shape shape = nt_gen_sometimes_wide(g, false);
    if (nt_gen_one_in(g, 8))
        shape.type = NT_GEN_BOOL;
    /* A slot is uniform or not by the paths that lead here, which is the hard case. */
    nt_gen_bind(&shape, 'y', g->slots.at[0].def);
    nt_gen_bind(
        &shape, 'x',
        nt_gen_write_typed(g, &shape,
                           shape.type.bits == 1
                               ? "p"
                               : "{a|a|u|K|y|y|bcsel(p,{u|K},{v|L})|b2i32(p)|ineg(b2i32(p))}"));
    return shape;
}

static void keep_shape(nt_generator *g, nt_gen_shape *shape, const char *text) {
    nt_gen_keep(g, nt_gen_write(g, shape, text));
    if (nt_gen_one_in(g, 3))
        nt_gen_use_pending_in_if(g);
}

static void vote(nt_generator *g) {
    static const char *const kinds[] = {
        "@{vote_any|vote_all}:1(p)",

        "@{ballot_bit_count_reduce|ballot_bit_count_inclusive|ballot_bit_count_exclusive}(@ballot:"
        "32x4(p))",
        "{@elect:1|@first_invocation|@{ballot_find_lsb|ballot_find_msb}(@ballot:32x4(ieq(0,0)))|@"
        "ballot_bitfield_extract:1(@ballot:32x4(p),iand(a,7))}",
        "{@vote_ieq:1(x)|@read_first_invocation(x)}",
        "iand(@load_subgroup_{eq|lt|le|gt|ge}_mask:32x4,255)",
    };
    nt_gen_shape shape = data_shape(g);
    unsigned kind = nt_gen_below(g, NT_COUNT(kinds));
    if (kind != 3)
        shape = (nt_gen_shape){.type = NT_GEN_INT, .width = 1};
    keep_shape(g, &shape, kinds[kind]);
}

static void ballot(nt_generator *g) {
    nt_instr *condition = nt_gen_write_int(g, "{p|p|ieq(0,0)}", NULL);
    nt_gen_defer(g, (nt_gen_value){nt_build_intrinsic(&g->b, NT_INTR_ballot, &condition, 32, 4)});
    if (!nt_gen_one_in(g, 4))
        nt_gen_use_pending_in_if(g);
}

static void reduction(nt_generator *g) {
    nt_gen_shape shape = data_shape(g);
    if (shape.type.bits > 1 && nt_gen_one_in(g, 5)) {
        keep_shape(g, &shape, "{iadd|ior|umax|imin|ixor|imul}(@exclusive_scan.$(x),x)");
        return;
    }
    nt_instr *result =
        nt_gen_write(g, &shape,
                     shape.type.bits == 1
                         ? "@{reduce|inclusive_scan|exclusive_scan}.{iand|ior|ixor}(x)"
                         : "@{reduce|reduce|inclusive_scan|exclusive_scan}.{iadd|iadd|imul|imin|"
                           "umin|imax|umax|iand|ior|ixor}(x)")
            .def;
    if (result->op == NT_INTR_reduce && nt_gen_one_in(g, 3))
        nt_set_index(result, NT_IDX_cluster_size, 1 << nt_gen_below(g, 4));
    nt_gen_keep(g, (nt_gen_value){result});
}

static void float_reduction(nt_generator *g) {
    nt_gen_shape shape = nt_gen_any_shape(g, true);
    nt_gen_bind(
        &shape, 'x',
        nt_gen_write_typed(g, &shape, "{a|u|bcsel(p,{u|K},{v|L})|b2f32(p)|fneg(b2f32(p))}"));
    nt_gen_defer(
        g, nt_gen_write(
               g, &shape,
               "{@{reduce|inclusive_scan|exclusive_scan}.{fadd|fmin|fmax}(x)|@vote_feq:1(x)}"));
}

/* Another lane can be read only where it is sure to be active. */
static void shuffle(nt_generator *g) {
    static const char *const kinds[] = {
        "{@shuffle(x,{iand(b,7)|3})|@shuffle_xor(x,{1|2|5|7})|@read_invocation(x,{0|5|iand(e,0)})|@"
        "rotate(x,{1|3|7})}",
        "{@quad_broadcast(x,{0|1|2|3})|@quad_swap_{horizontal|vertical|diagonal}(x)}",
        "bcsel(q,@shuffle(x,iand(b,7)),@shuffle(x,iand(c,7)))",
        "{bcsel(ult:32(@load_subgroup_invocation,2),x,@shuffle_up(x,2))|bcsel(ult:32(@load_"
        "subgroup_invocation,7),@shuffle_down(x,1),x)}",
    };
    if (!nt_gen_all_are_here(g))
        return;
    nt_gen_shape shape = data_shape(g);
    if (nt_gen_one_in(g, 5)) {
        shape = (nt_gen_shape){.type = NT_GEN_BOOL, .width = 1};
        keep_shape(g, &shape,
                   "{{iand|ior}($(@quad_broadcast(p,0),@quad_broadcast(p,1)),$(@quad_broadcast(p,2)"
                   ",@quad_broadcast(p,3)))|"
                   "{iand|ior}($($(@quad_swap_horizontal(p),@quad_swap_vertical(p)),@quad_swap_"
                   "diagonal(p)),@quad_broadcast(p,0))|@quad_vote_{any|all}:1(p)}");
        return;
    }
    keep_shape(g, &shape, nt_gen_pick(g, kinds));
}

/* All lanes go to one word, or to one of two, that no other instruction touches. */
static void common_atomic(nt_generator *g) {
    static const nt_atomic_op kinds[] = {NT_ATOMIC_iadd, NT_ATOMIC_iadd, NT_ATOMIC_imin,
                                         NT_ATOMIC_umax, NT_ATOMIC_iand, NT_ATOMIC_ior,
                                         NT_ATOMIC_ixor, NT_ATOMIC_xchg};
    if (g->loop)
        return;
    bool is_divergent = nt_gen_one_in(g, 8);
    nt_instr *srcs[3] = {nt_gen_write_int(g, is_divergent ? "iadd(x,iand(a,1))" : "x",
                                          nt_gen_number(g, NT_GEN_FREE_BINDING))};
    srcs[1] = nt_gen_write_int(g, "{x|x|x|iadd(x,iand({u|a},4))}",
                               nt_gen_number(g, 8 * (int64_t)g->num_stores++));
    srcs[2] = nt_gen_write_int(g, "{a|u|K|x}", g->slots.at[0].def);
    nt_gen_branch arms;
    bool is_elected = nt_gen_one_in(g, 5);
    if (is_elected)
        arms = nt_gen_begin_if(
            g,
            nt_gen_write_int(
                g,
                "{@elect:1|{ieq|ine}({@load_subgroup_invocation|@load_local_invocation_index},0)}",
                NULL));
    nt_instr *old = nt_build_intrinsic(&g->b, NT_INTR_ssbo_atomic, srcs, 32, 1);
    nt_set_index(old, NT_IDX_atomic_op, nt_gen_pick(g, kinds));
    nt_set_index(old, NT_IDX_access, is_divergent ? NT_ACCESS_non_uniform : 0);
    if (nt_gen_one_in(g, 2))
        nt_gen_observe(g, (nt_gen_value){old});
    if (is_elected) {
        nt_gen_begin_else(g, &arms);
        nt_gen_end_if(g, &arms, false);
    }
}

static void assign_uniform(nt_generator *g) {
    g->slots.at[0].def =
        nt_gen_write_int(g, "{u|K|iadd(x,1)|iadd(x,u)|@read_first_invocation(x)|@reduce.umax(x)}",
                         g->slots.at[0].def);
}

static void begin(nt_generator *g) {
    /* The interpreter's subgroups have 8 lanes, which a pass may or may not be told. */
    static const char *const keys[] = {"api_subgroup_size", "max_subgroup_size",
                                       "min_subgroup_size"};
    bool tells = nt_gen_one_in(g, 2) && nt_has(g->shader, NT_FEATURE_subgroup_size_range);
    for (unsigned i = 0; tells && i < NT_COUNT(keys); i++)
        nt_header_set(g->shader, keys[i], "8");
    assign_uniform(g);
}

const nt_gen_aim nt_aim_subgroups = {
    .statements = (const nt_gen_statement[]){{ballot, 8},
                                             {vote, 10},
                                             {reduction, 12},
                                             {float_reduction, 2},
                                             {shuffle, 8},
                                             {common_atomic, 4},
                                             {assign_uniform, 10},
                                             {nt_gen_use_pending, 3},
                                             {nt_gen_use_pending_in_if, 4},
                                             {0}},
    .begin = begin,
    .nesting = 4,
    .lanes = 8,
    .size = 60,
    .stage = NT_STAGE_COMPUTE,
};
