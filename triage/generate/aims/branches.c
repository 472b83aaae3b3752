/* Aims at the passes that reason about conditions and phis: what is known inside an arm, ifs that
 * can be merged or flattened, phis that are booleans or conversions in disguise, and exits. */
#include "triage/generate/aims/aims.h"

static nt_instr *compound_condition(nt_generator *g, nt_gen_shape *logic) {
    *logic = (nt_gen_shape){.type = NT_GEN_BOOL, .width = 1};
    return nt_gen_write(g, logic,
                        "{p|p|inot(p)|{iand|ior}({p|inot(p)},q)|inot({iand|ior}(p,{q|inot(q)}))}")
        .def;
}

static void maybe_leave(nt_generator *g) {
    if (g->loop && !g->in_continue && nt_gen_one_in(g, 5))
        nt_gen_jump(g, g->loop->may_continue && nt_gen_one_in(g, 2) ? NT_JUMP_continue
                                                                    : NT_JUMP_break);
}

/* The parts of a condition are used again in its arms, and after them. */
static void reuse_condition(nt_generator *g) {
    static const char users[] = "{p|q|inot(p)|{iand|ior|ixor}(p,q)|b2i32(q)|bcsel:32({p|q},a,K)|x}";
    nt_gen_shape logic;
    nt_instr *condition = compound_condition(g, &logic);
    nt_gen_bind(&logic, 'x',
                nt_gen_write(g, &logic, "{{iand|ior}(p,q)|bcsel:32(q,a,b)|inot(q)}").def);
    nt_gen_branch arms = nt_gen_begin_if(g, condition);
    for (unsigned arm = 0; arm < 2; arm++) {
        /* What an arm binds does not reach the other. */
        nt_gen_shape inside = logic;
        if (!nt_gen_one_in(g, 3))
            nt_gen_observe_shape(g, &inside, users);
        if (!arm) {
            maybe_leave(g);
            nt_gen_begin_else(g, &arms);
        }
    }
    nt_gen_end_if(g, &arms, false);
    if (nt_gen_one_in(g, 2))
        nt_gen_observe_shape(g, &logic, users);
}

/* In one arm a value is known to equal a constant, or to be uniform. */
static void known_value(nt_generator *g) {
    nt_gen_shape shape = {.type = NT_GEN_INT, .width = 1 + nt_gen_below(g, 2)};
    nt_instr *whole = nt_gen_write_typed(g, &shape, "iand(a,3)");
    shape.width = 1;
    shape.letters['x' - 'A'] = nt_gen_swizzled(g, whole, 1);
    nt_gen_bind(
        &shape, 'y',
        nt_gen_write(g, &shape, "{ieq|ine}(x,{1|2|@read_first_invocation(x)|@reduce.umin(x)})")
            .def);
    shape.type = NT_GEN_BOOL;
    nt_gen_branch arms =
        nt_gen_begin_if(g, nt_gen_write(g, &shape, "{y|y|iand(y,p)|inot(y)|ior(y,p)}").def);
    for (unsigned arm = 0; arm < 2; arm++) {
        nt_gen_shape inside = {.type = NT_GEN_INT, .width = 1 + nt_gen_below(g, 2)};
        inside.letters['x' - 'A'] = nt_gen_swizzled(g, whole, inside.width);
        g->slots.at[0].def = nt_build_swizzle(
            &g->b, (nt_alu_src){nt_gen_write_typed(g, &inside, "{x|iadd(x,a)|@reduce.iadd(x)}")},
            1);
        if (!arm)
            nt_gen_begin_else(g, &arms);
    }
    nt_gen_end_if(g, &arms, false);
}

static void same_condition_twice(nt_generator *g) {
    if (g->depth >= NT_GEN_MAX_DEPTH)
        return;
    nt_gen_shape logic;
    nt_instr *condition = compound_condition(g, &logic);
    for (unsigned i = 0; i < 2; i++) {
        nt_gen_branch arms = nt_gen_begin_if(g, condition);
        nt_gen_statements(g, nt_gen_below(g, 3));
        if (nt_gen_one_in(g, 2))
            nt_gen_assign(g);
        maybe_leave(g);
        nt_gen_begin_else(g, &arms);
        if (nt_gen_one_in(g, 2))
            nt_gen_assign(g);
        nt_gen_end_if(g, &arms, false);
    }
}

typedef struct phi_kind {
    bool is_float;
    const char *source, *user;
} phi_kind;

static void special_phi(nt_generator *g) {
    static const phi_kind kinds[] = {
        {.source = "{0|1|b2i32(p)|{iand|ior|imin|umax}(b2i32(p),{1|ineg(b2i32(q))})}",
         .user = "{x|ine(x,0)}"},
        {.source = "{0|-1|ineg(b2i32(p))|inot(ineg(b2i32(p)))|iand(ineg(b2i32(p)),{1|-1|K})|inot("
                   "b2i32(p))}",
         .user = "x"},
        {.is_float = true,
         .source = "{0|1|-0|b2f32(p)|{fmul|fmax|fmin}(b2f32(p),b2f32(q))}",
         .user = "{x|fneu(x,0)}"},
        {.source = "{i2i32:16(a)|i2i32:16(a)|u2u32:16(a)|i2i32:8(a)|K|-32768|32768}", .user = "x"},
        {.source = "{a|K|iadd(a,b)}", .user = "{i2i16|u2u16|i2f16|u2f16|i2i16}(x)"},
        {.is_float = true,
         .source = "{f2f32:16(a)|f2f32:16(a)|{i2f32|u2f32}:16(a)|K}",
         .user = "x"},
        {.is_float = true, .source = "{a|K|fadd(a,b)}", .user = "{f2f16|f2f16_rtz|f2f16_rtne}(x)"},
        {.source = "{u|iadd(y,1)|y|K}", .user = "x"},
    };
    phi_kind kind = nt_gen_pick(g, kinds);
    nt_gen_shape outside = {.type = {kind.is_float, 32}, .width = nt_gen_one_in(g, 5) ? 2 : 1};
    nt_gen_bind(&outside, 'y', g->slots.at[0].def);
    nt_instr *sources[2];
    nt_gen_branch arms = nt_gen_begin_if(g, nt_gen_likely_condition(g));
    for (unsigned arm = 0; arm < 2; arm++) {
        nt_gen_shape inside = outside;
        sources[arm] = nt_gen_write_typed(g, &inside, kind.source);
        if (!arm)
            nt_gen_begin_else(g, &arms);
    }
    nt_gen_end_if(g, &arms, false);
    nt_instr *phi = nt_gen_join(g, &arms, sources[0], sources[1]);
    if (!kind.is_float)
        nt_gen_offer(g, (nt_gen_value){phi});
    for (unsigned n = 1 + nt_gen_one_in(g, 3); n; n--) {
        outside.letters['x' - 'A'] = nt_gen_swizzled(g, phi, outside.width);
        nt_gen_defer(g, nt_gen_write(g, &outside, kind.user));
    }
}

/* A phi of true and false, which is the condition or its opposite. */
static void boolean_phi(nt_generator *g) {
    nt_gen_shape logic;
    nt_gen_branch arms = nt_gen_begin_if(g, compound_condition(g, &logic));
    nt_instr *if_true = nt_gen_write(g, &logic, "{0|1|p}").def;
    nt_gen_begin_else(g, &arms);
    nt_instr *if_false = nt_gen_write(g, &logic, "{0|1}").def;
    nt_gen_end_if(g, &arms, false);
    nt_gen_keep(g, (nt_gen_value){nt_gen_join(g, &arms, if_true, if_false)});
}

/* Exits in a row can be merged, and so can arms that leave in the same way. */
static void exits(nt_generator *g) {
    if (!g->loop || g->in_continue) {
        if (g->loop_depth < NT_GEN_MAX_LOOP_DEPTH && g->depth < NT_GEN_MAX_DEPTH)
            nt_gen_any_loop(g, 1 + nt_gen_below(g, 20));
        return;
    }
    bool holds = nt_gen_one_in(g, 2);
    for (unsigned n = 1 + nt_gen_below(g, 2); n; n--)
        nt_gen_jump_if(g, nt_gen_likely_condition(g), holds, NT_JUMP_break);
}

static void constant_condition(nt_generator *g) {
    if (g->depth >= NT_GEN_MAX_DEPTH)
        return;
    nt_gen_branch arms = nt_gen_begin_if(g, nt_build_int(&g->b, nt_gen_below(g, 2), 1));
    nt_gen_statements(g, 1 + nt_gen_below(g, 8));
    maybe_leave(g);
    nt_gen_begin_else(g, &arms);
    nt_gen_end_if(g, &arms, false);
}

const nt_gen_aim nt_aim_branches = {
    .statements = (const nt_gen_statement[]){{nt_gen_assign, 10},
                                             {reuse_condition, 6},
                                             {known_value, 3},
                                             {same_condition_twice, 5},
                                             {special_phi, 8},
                                             {boolean_phi, 3},
                                             {exits, 8},
                                             {nt_gen_small_if, 5},
                                             {constant_condition, 2},
                                             {nt_gen_access_buffer, 4},
                                             {nt_gen_use_pending, 3},
                                             {nt_gen_rotate, 2},
                                             {0}},
    .nesting = 4,
    .lanes = 16,
    .size = 70,
    .stage = NT_STAGE_COMPUTE,
};
