/* Aims at the other stages. A fragment shader has derivatives and samples whose results are used
 * under divergence, and discards between them. A vertex or geometry shader has many accesses to the
 * components of few slots. */
#include "triage/generate/aims/aims.h"

/* A result that rounding or filtering decides is stored, and steers nothing. */
static void defer_inexact(nt_generator *g, nt_instr *def) {
    nt_gen_defer(g, (nt_gen_value){def, true});
    if (!nt_gen_one_in(g, 3))
        nt_gen_use_pending_in_if(g);
}

static void derivative(nt_generator *g) {
    if (!nt_gen_all_are_here(g))
        return;
    nt_gen_shape shape = {.type = NT_GEN_FLOAT, .width = 1 + nt_gen_one_in(g, 4)};
    defer_inexact(
        g, nt_gen_write_typed(
               g, &shape, "@{ddx|ddy|ddx|ddy|ddx|ddx_fine|ddy_coarse}({a|a|u|fmul(a,K)|fneg(a)})"));
}

static void add_source(nt_generator *g, nt_instr *tex, unsigned i, nt_tex_src kind,
                       nt_gen_shape shape, const char *text) {
    tex->srcs[i].tex_src = kind;
    nt_set_src(tex, i, nt_gen_write_typed(g, &shape, text));
}

static void sample(nt_generator *g) {
    static const nt_op ops[] = {NT_TEX_tex, NT_TEX_tex, NT_TEX_tex, NT_TEX_tex,
                                NT_TEX_txb, NT_TEX_txl, NT_TEX_txd, NT_TEX_txf};
    nt_op op = nt_gen_pick(g, ops);
    if ((op == NT_TEX_tex || op == NT_TEX_txb) &&
        !(nt_gen_is_fragment(g) && nt_gen_all_are_here(g)))
        op = NT_TEX_txl;
    bool fetches = op == NT_TEX_txf, has_offset = nt_gen_one_in(g, 4);
    bool has_projector = !fetches && !has_offset && nt_gen_one_in(g, 6);
    unsigned count = (op == NT_TEX_tex ? 1 : op == NT_TEX_txd ? 3 : 2) + has_offset + has_projector;
    nt_instr *tex = nt_instr_new(g->b.fn, op, count, 32, 4);
    unsigned unit = nt_gen_below(g, 2);
    *nt_as_tex(tex) = (nt_tex){.dest_type = NT_TYPE_float32,
                               .dim = NT_DIM_2D,
                               .texture_index = unit,
                               .sampler_index = fetches ? 0 : unit};
    nt_gen_shape scalar = {.type = {!fetches, 32}, .width = 1},
                 pair = {.type = scalar.type, .width = 2};
    add_source(g, tex, 0, NT_TEX_SRC_coord, pair,
               fetches ? "iand(a,7)" : "{fsat(a)|fsat(a)|fsat(u)|f2f32:16(fsat(a))}");
    if (op == NT_TEX_txd) {
        add_source(g, tex, 1, NT_TEX_SRC_ddx, pair, "{fsat(a)|0}");
        add_source(g, tex, 2, NT_TEX_SRC_ddy, pair, "{fsat(a)|0}");
    } else if (op != NT_TEX_tex) {
        add_source(g, tex, 1, op == NT_TEX_txb ? NT_TEX_SRC_bias : NT_TEX_SRC_lod, scalar,
                   fetches ? "{0|1}" : "{0|1|fsat(a)}");
    }
    if (has_offset)
        add_source(g, tex, count - 1, NT_TEX_SRC_offset,
                   (nt_gen_shape){.type = NT_GEN_INT, .width = 2}, "{0|1|-2}");
    if (has_projector)
        add_source(g, tex, count - 1, NT_TEX_SRC_projector, scalar, "{2|fadd(fsat(a),1)}");
    if (nt_gen_one_in(g, 2)) {
        defer_inexact(g, nt_build(&g->b, tex));
        return;
    }
    nt_gen_shape user = {.type = NT_GEN_FLOAT, .width = 1 + nt_gen_below(g, 4)};
    user.letters['x' - 'A'] = nt_gen_swizzled(g, nt_build(&g->b, tex), user.width);
    defer_inexact(g, nt_gen_write(g, &user, "{x|x|x|f2f16(x)|fmul(x,2)}").def);
}

/* A demoted invocation goes on as a helper, so derivatives stay defined. */
static void discard(nt_generator *g) {
    if (g->num_exits > 1 || g->in_continue)
        return;
    g->num_exits++;
    nt_header_set(g->shader, "uses_discard", "true");
    bool demotes = nt_gen_one_in(g, 2);
    nt_instr *condition =
        nt_gen_write_int(g, "{ieq(iand({a|a|u},3),1)|iand:1(p,q)|@load_front_face:1}", NULL);
    if (nt_gen_one_in(g, 2)) {
        nt_build_intrinsic(&g->b, demotes ? NT_INTR_demote_if : NT_INTR_terminate_if, &condition, 0,
                           0);
    } else {
        nt_gen_branch arms = nt_gen_begin_if(g, condition);
        nt_build_intrinsic(&g->b, demotes ? NT_INTR_demote : NT_INTR_terminate, NULL, 0, 0);
        nt_gen_begin_else(g, &arms);
        nt_gen_end_if(g, &arms, false);
    }
    g->partial |= !demotes;
}

/* It counts the invocations that get here, in any order, and so shows a discard that moved. */
static void count_invocations(nt_generator *g) {
    nt_instr *srcs[3] = {nt_gen_number(g, NT_GEN_TOTAL)};
    srcs[1] = nt_gen_number(g, 0);
    srcs[2] = nt_gen_write_int(g, "{1|a}", NULL);
    nt_set_index(nt_build_intrinsic(&g->b, NT_INTR_ssbo_atomic, srcs, 32, 1), NT_IDX_atomic_op,
                 NT_ATOMIC_iadd);
}

static void fragment_value(nt_generator *g) {
    nt_gen_shape shape = {.type = NT_GEN_FLOAT, .width = 1};
    nt_gen_defer(g, nt_gen_write(g, &shape,
                                 "{bcsel(@load_front_face:1,{a,fneg(a)|fneg(a),a|1,-1})|b2f32(@is_"
                                 "helper_invocation:1)}"));
}

static void copy_input(nt_generator *g) {
    bool is_float = nt_gen_one_in(g, 3);
    nt_gen_keep(g,
                (nt_gen_value){nt_gen_read_varying(g, is_float, 1 + nt_gen_below(g, 2)), is_float});
}

static void write_constant(nt_generator *g) {
    nt_gen_observe(g, (nt_gen_value){nt_gen_constant(g, NT_GEN_INT, 1 + nt_gen_below(g, 3))});
}

/* Later the quads may have parted, and then neither can be taken. But a store of their results
 * keeps any discard from moving up, so some shaders have one first. */
static void begin_fragment(nt_generator *g) {
    if (nt_gen_one_in(g, 6)) {
        nt_gen_assign(g);
        discard(g);
        return;
    }
    for (unsigned n = 1 + nt_gen_below(g, 2); n; n--) {
        sample(g);
        derivative(g);
    }
}

const nt_gen_aim nt_aim_fragment = {
    .statements = (const nt_gen_statement[]){{derivative, 14},
                                             {sample, 14},
                                             {discard, 5},
                                             {count_invocations, 2},
                                             {fragment_value, 2},
                                             {copy_input, 5},
                                             {nt_gen_assign, 4},
                                             {nt_gen_use_pending, 2},
                                             {0}},
    .begin = begin_fragment,
    .nesting = 14,
    .size = 60,
    .stage = NT_STAGE_FRAGMENT,
};

static void emit_vertex(nt_generator *g) {
    if (g->shader->info.stage == NT_STAGE_GEOMETRY)
        nt_build_intrinsic(&g->b, NT_INTR_emit_vertex, NULL, 0, 0);
}

const nt_gen_aim nt_aim_vertex = {
    .statements = (const nt_gen_statement[]){{copy_input, 16},
                                             {write_constant, 10},
                                             {emit_vertex, 4},
                                             {nt_gen_assign, 4},
                                             {sample, 2},
                                             {nt_gen_use_pending, 8},
                                             {0}},
    .end = emit_vertex,
    .nesting = 8,
    .size = 50,
    .stage = NT_STAGE_VERTEX,
};
