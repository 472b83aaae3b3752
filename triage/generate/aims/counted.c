/* Aims at loop analysis and unrolling: counters of every type, step, comparison and bound.
 *
 * The step and the exit are written first, at random, and then run for every value of the one input
 * that they may depend on. An exit that is not always reached soon is given up for another. So a
 * counter may wrap or move away from its bound, and the loop still ends. */
#include "triage/generate/aims/aims.h"
#include "utils/floats.h"

/* Drivers unroll up to 32 trips, so that is passed now and then. */
enum { MAX_TRIPS = 40, MAX_TRIES = 8, NUM_INPUTS = 16 };

typedef struct counter {
    nt_gen_shape shape; /* z is the input at the counter's type */
    nt_instr *input;    /* below NUM_INPUTS */
    nt_instr *first, *phi, *next;
} counter;

static counter plan_counter(nt_generator *g) {
    bool is_float = nt_gen_one_in(g, 7);
    counter c = {.shape = nt_gen_any_shape(g, is_float)};
    c.shape.width = nt_gen_one_in(g, 12) ? 2 : 1;
    bool has_index = nt_gen_is_compute(g) && g->aim->lanes <= NUM_INPUTS && nt_gen_one_in(g, 3);
    c.input =
        nt_gen_write_int(g,
                         has_index ? "{@load_local_invocation_index|@load_subgroup_invocation}"
                                   : "iand({a|u},{3|7|15})",
                         NULL);
    nt_gen_bind(&c.shape, 'x', c.input);
    nt_gen_bind(
        &c.shape, 'z',
        nt_gen_write_typed(g, &c.shape,
                           is_float ? "i2f32:32(iadd(x,-4))" : "{x|x|x|iadd(x,-8)|iadd(x,-2)}"));
    c.first = nt_gen_write_typed(g, &c.shape,
                                 is_float ? "{0|0|1|-2|0.1|1024|z}"
                                          : "{0|0|0|1|1|-1|-4|3|7|K|P|iadd(P,-3)|z|z|z}");
    return c;
}

static void write_step(nt_generator *g, counter *c) {
    nt_gen_bind(&c->shape, 'x', c->phi);
    c->next = nt_gen_write_typed(
        g, &c->shape,
        c->shape.type.is_float
            ? "{fadd(x,{1|1|-1|0.5|0.1|0.3|-0.25|3})|fadd(x,{1|0.1})|fmul(x,{2|0.5})}"
        : nt_gen_one_in(g, 4)
            ? "{imul(x,{2|3|-1|-2})|{ishl|ushr|ishr}({x,1|x,2|x,N|L,x})|isub({x,1|L,x})|iadd(x,z)}"
            : "iadd({x,1|x,1|1,x|x,-1|x,-1|x,2|x,3|x,-2|x,-5|x,L|x,P})");
}

static void advance(const counter *c, nt_gen_sample_point *at) {
    uint64_t next[2] = {0};
    for (unsigned i = 0; i < c->shape.width; i++)
        next[i] = nt_gen_evaluate(c->next, i, at);
    memcpy(at->values[0], next, sizeof next);
}

static nt_gen_sample_point start(const counter *c, uint64_t input) {
    nt_gen_sample_point at = {.defs = {c->phi, c->input}, .values = {{0}, {input}}};
    for (unsigned i = 0; i < c->shape.width; i++)
        at.values[0][i] = nt_gen_evaluate(c->first, i, &at);
    return at;
}

static bool always_ends(const counter *c, const nt_instr *test, bool leaves_if) {
    for (uint64_t input = 0; input < NUM_INPUTS; input++) {
        nt_gen_sample_point at = start(c, input);
        unsigned trips = 0;
        for (; trips < MAX_TRIPS && nt_gen_evaluate(test, 0, &at) != leaves_if; trips++)
            advance(c, &at);
        if (trips == MAX_TRIPS)
            return false;
    }
    return true;
}

/* At or next to a value that the counter takes. */
static nt_instr *bound_near(nt_generator *g, const counter *c, unsigned component) {
    nt_gen_sample_point at = start(c, nt_gen_below(g, 4));
    for (unsigned trips = nt_gen_below(g, nt_gen_one_in(g, 10) ? 36 : 7); trips; trips--)
        advance(c, &at);
    uint64_t bound =
        at.values[0][component] + (nt_gen_one_in(g, 3) ? nt_gen_below(g, 3) - UINT64_C(1) : 0);
    return nt_build_const(&g->b, &bound, c->shape.type.bits, 1);
}

static nt_instr *write_comparison(nt_generator *g, const counter *c, bool tests_next) {
    nt_gen_shape shape = c->shape;
    unsigned component = nt_gen_below(g, shape.width);
    bool is_float = shape.type.is_float;
    shape.width = 1;
    shape.letters['x' - 'A'] = (nt_alu_src){tests_next ? c->next : c->phi, nt_splat(component)};
    nt_gen_bind(&shape, 'y', bound_near(g, c, component));
    /* Mesa gives up on a counter of which neither end is known. */
    if (nt_is_const(c->first) ? nt_gen_one_in(g, 2) : nt_gen_one_in(g, 8))
        nt_gen_bind(
            &shape, 'y',
            nt_gen_write_typed(
                g, &shape,
                is_float ? "{z|{fmin|fmax}(z,y)}"
                         : "{z|z|z|{imin|umin|imax|umax}({z,y|y,z})|{imin|umin}(z,y)|iadd(y,z)}"));
    if (!is_float && nt_gen_one_in(g, 12))
        nt_gen_bind(&shape, 'x',
                    nt_gen_write_typed(g, &shape, "{iadd(x,{1|-1|2})|ineg(x)|iand(x,7)}"));
    return nt_gen_write(g, &shape,
                        is_float ? "{flt|fge|flt|fge|feq|fneu}({x,y|y,x})"
                                 : "{ilt|ige|ult|uge|ieq|ine}({x,y|x,y|y,x})")
        .def;
}

static nt_instr *write_test(nt_generator *g, const counter *c, bool tests_next) {
    nt_gen_shape both = {.type = NT_GEN_BOOL, .width = 1};
    nt_gen_bind(&both, 'x', write_comparison(g, c, tests_next));
    if (!nt_gen_one_in(g, 4))
        return nt_gen_write(g, &both, "{x|x|x|inot(x)}").def;
    /* Mesa leaves one side of a compound exit alone, whatever that is. */
    nt_gen_bind(&both, 'y',
                nt_gen_one_in(g, 2) ? write_comparison(g, c, tests_next)
                                    : nt_gen_write_int(g, "{ult|ieq}(x,{1|2})", c->input));
    return nt_gen_write(g, &both,
                        "{{ior|iand}({x,y|y,x})|inot({ior|iand}(x,y))|ieq({ior|iand}(x,y),0)}")
        .def;
}

/* What the loop does is summed up in the first slot, so that one trip too few shows. */
static void accumulate(nt_generator *g, const counter *c) {
    nt_gen_shape shape = {.type = NT_GEN_INT, .width = 1};
    nt_gen_bind(&shape, 'x', g->slots.at[0].def);
    nt_gen_bind(&shape, 'y', c->phi);
    g->slots.at[0].def = nt_gen_write_typed(
        g, &shape,
        c->shape.type.is_float ? "iadd(x,1)" : "{iadd(x,1)|iadd(imul(x,3),y)|iadd(x,iadd(y,1))}");
}

static void write_exit(nt_generator *g, const counter *c, nt_instr *test, bool leaves_if) {
    nt_gen_branch arms = nt_gen_begin_if(g, test);
    for (unsigned arm = 0; arm < 2; arm++) {
        if (nt_gen_one_in(g, 6))
            accumulate(g, c);
        if (leaves_if == !arm)
            nt_gen_jump(g, NT_JUMP_break);
        if (!arm)
            nt_gen_begin_else(g, &arms);
    }
    nt_gen_end_if(g, &arms, false);
}

/* False if no exit was found that is always reached. */
static bool try_exit(nt_generator *g, counter *c) {
    for (unsigned tries = 0; tries < MAX_TRIES; tries++) {
        if (tries % 2 == 0)
            write_step(g, c);
        bool leaves_if = nt_gen_one_in(g, 2);
        nt_instr *test = write_test(g, c, nt_gen_one_in(g, 2));
        /* A loop that never starts a second trip is wanted less often than chance makes it. */
        nt_gen_sample_point at = start(c, 3);
        if (nt_gen_evaluate(test, 0, &at) == leaves_if && !nt_gen_one_in(g, 8))
            leaves_if = !leaves_if;
        if (always_ends(c, test, leaves_if)) {
            write_exit(g, c, test, leaves_if);
            return true;
        }
    }
    return false;
}

/* Code that runs on the first trip only, as a `for` loop from SPIR-V has. */
static void first_trip_only(nt_generator *g, nt_instr *flag, const counter *c) {
    if (nt_gen_one_in(g, 2) && c->phi->bit_size == 32 && c->shape.width == 1 &&
        !c->shape.type.is_float) {
        nt_instr *sum = g->slots.at[0].def;
        bool swaps = nt_gen_one_in(g, 2);
        g->slots.at[0].def =
            nt_build3(&g->b, NT_ALU_bcsel, flag, swaps ? sum : c->phi, swaps ? c->phi : sum);
        return;
    }
    nt_gen_branch arms = nt_gen_begin_if(g, flag);
    nt_gen_statements(g, nt_gen_below(g, 3));
    nt_gen_begin_else(g, &arms);
    accumulate(g, c);
    nt_gen_end_if(g, &arms, false);
}

/* An array that the counter indexes makes Mesa guess the trips from its length. */
static void index_array(nt_generator *g, const counter *c) {
    nt_var *array = g->aim_state;
    if (!array || c->shape.type.is_float || c->phi->bit_size != 32 || c->shape.width > 1)
        return;
    nt_gen_branch arms =
        nt_gen_begin_if(g, nt_gen_with_int(g, NT_ALU_ult, c->phi, array->type->length));
    nt_instr *element = nt_build_deref_array(&g->b, nt_build_deref_var(&g->b, array), c->phi);
    nt_instr *sum = g->slots.at[0].def;
    g->slots.at[0].def = nt_build2(&g->b, NT_ALU_iadd, sum, nt_build_load_deref(&g->b, element));
    if (nt_gen_one_in(g, 3))
        nt_build_store_deref(&g->b, element, sum);
    nt_gen_begin_else(g, &arms);
    nt_gen_end_if(g, &arms, false);
}

static void some_work(nt_generator *g, const counter *c) {
    if (nt_gen_one_in(g, 8))
        nt_gen_jump_if(g, nt_gen_likely_condition(g), nt_gen_one_in(g, 2), NT_JUMP_break);
    if (nt_gen_one_in(g, 2))
        accumulate(g, c);
    if (nt_gen_one_in(g, 4))
        nt_gen_statements(g, 1 + nt_gen_below(g, 12));
}

void nt_gen_counted_loop(nt_generator *g) {
    /* Nested ones multiply their trips. */
    if (g->loop_depth > 1 || g->depth >= NT_GEN_MAX_DEPTH)
        return;
    counter counters[2] = {plan_counter(g)};
    unsigned count = nt_gen_one_in(g, 4) ? 2 : 1;
    if (count == 2)
        counters[1] = plan_counter(g);
    bool starts_true = nt_gen_one_in(g, 2), has_flag = nt_gen_one_in(g, 6);
    nt_instr *at_first = nt_build_int(&g->b, starts_true, 1),
             *later = nt_build_int(&g->b, !starts_true, 1);
    nt_gen_loop loop;
    nt_gen_begin_loop(g, &loop);
    loop.loop->hint = nt_gen_one_in(g, 16) ? NT_HINT_UNROLL : NT_HINT_NONE;
    for (unsigned i = 0; i < count; i++)
        counters[i].phi = nt_gen_loop_phi(g, counters[i].first);
    nt_instr *flag = has_flag ? nt_gen_loop_phi(g, at_first) : NULL;
    if (flag)
        first_trip_only(g, flag, counters);
    bool ends = false;
    for (unsigned i = 0; i < count; i++) {
        some_work(g, &counters[i]);
        ends |= try_exit(g, &counters[i]);
    }
    accumulate(g, counters);
    index_array(g, counters);
    some_work(g, counters);
    for (unsigned i = 0; i < count; i++) {
        if (!counters[i].next->uses && nt_is_alu(counters[i].next))
            nt_move_before(g->b.before, counters[i].next);
    }
    if (!ends || nt_gen_one_in(g, 24))
        nt_gen_jump(g, NT_JUMP_break);
    nt_gen_fall_into(g, &loop.continues);
    for (unsigned i = 0; i < count; i++)
        nt_gen_close_phi(g, counters[i].phi, counters[i].next);
    if (flag)
        nt_gen_close_phi(g, flag, later);
    nt_gen_end_loop(g);
    if (nt_gen_one_in(g, 2))
        nt_gen_observe(g, (nt_gen_value){counters[0].phi, counters[0].shape.type.is_float});
}

/* A loop is written at the top, and mostly other things inside it. */
static void loop_or_assignment(nt_generator *g) {
    if (!g->loop_depth || nt_gen_one_in(g, 6))
        nt_gen_counted_loop(g);
    else
        nt_gen_assign(g);
}

static void declare_array(nt_generator *g) {
    if (!nt_gen_one_in(g, 4))
        return;
    unsigned length = 2 + nt_gen_below(g, 3);
    const nt_type *type =
        nt_array_type(g->shader, nt_vector_type(g->shader, NT_TYPE_uint32, 1), length);
    nt_var *array = g->aim_state =
        nt_var_new(g->shader, g->b.fn, "array", type, NT_MODE_function_temp);
    for (unsigned i = 0; i < length; i++) {
        nt_instr *whole = nt_build_deref_var(&g->b, array);
        nt_instr *element = nt_build_deref_array(&g->b, whole, nt_gen_number(g, i));
        nt_build_store_deref(&g->b, element, nt_gen_number(g, 16 << i));
    }
    g->sizes = 32;
}

const nt_gen_aim nt_aim_loops = {
    .statements =
        (const nt_gen_statement[]){
            {loop_or_assignment, 16}, {nt_gen_rotate, 2}, {nt_gen_access_buffer, 2}, {0}},
    .begin = declare_array,
    .nesting = 8,
    .lanes = 16,
    .size = 40,
    .stage = NT_STAGE_COMPUTE,
};
