/* Random statements and control flow. Every loop counts its trips, and callees call only earlier
 * functions, so every shader ends. */
#include "triage/generate/generator.h"

enum { MAX_DEPTH = 6, MAX_LOOP_DEPTH = 3, MAX_EXITS = 3, MAX_TRIPS = 4 };

static void statements(nt_generator *g, uint32_t size);

static nt_block *here(const nt_generator *g) {
    return g->b.before->block;
}

static void start_block(nt_generator *g, nt_cf_list *list) {
    g->b.before = nt_append_block(g->b.fn, list)->last;
}

static void add_edge(nt_generator *g, nt_gen_edges *edges) {
    nt_push(&g->arena, edges, (nt_gen_edge){g->b.before, g->slots});
}

static void fall_into(nt_generator *g, nt_gen_edges *edges) {
    if (!nt_block_jumps(here(g)))
        add_edge(g, edges);
}

static void jump(nt_generator *g, nt_op op) {
    if (op == NT_JUMP_break || op == NT_JUMP_continue)
        add_edge(g, op == NT_JUMP_break ? &g->loop->breaks : &g->loop->continues);
    g->b.before->op = op;
}

static void add_operands(nt_generator *g, nt_instr *phi, const nt_gen_edges *edges, unsigned slot) {
    unsigned first = nt_gen_below(g, edges->count);
    for (unsigned i = 0; i < edges->count; i++) {
        const nt_gen_edge *edge = &edges->items[(first + i) % edges->count];
        nt_phi_add(g->b.fn, phi, edge->jump, edge->slots.at[slot].def);
    }
}

static nt_instr *new_phi(nt_generator *g, const nt_instr *like) {
    return nt_build_phi(here(g), 2, like->bit_size, like->num_components);
}

/* Sets the slots at the start of a block that `edges` lead to. Without an edge the block is
 * unreachable, and they stay as they are. */
static void merge(nt_generator *g, const nt_gen_edges *edges, bool draw_wide) {
    for (unsigned slot = 0; edges->count && slot < g->num_slots; slot++) {
        nt_gen_value value = edges->items[0].slots.at[slot];
        bool differs = false;
        nt_foreach_item(edge, edges) {
            differs |= edge->slots.at[slot].def != value.def;
            value.draw_wide &= edge->slots.at[slot].draw_wide;
        }
        if (differs || nt_gen_one_in(g, 24)) {
            value.def = new_phi(g, value.def);
            value.draw_wide &= draw_wide;
            add_operands(g, value.def, edges, slot);
        }
        g->slots.at[slot] = value;
    }
}

/* ---- Ifs */

typedef struct branch {
    nt_if *nif;
    nt_gen_slots slots;
    uint32_t num_values;
    nt_gen_edges edges;
} branch;

static branch begin_if(nt_generator *g, nt_instr *condition) {
    nt_set_condition(g->b.before, condition);
    branch arms = {nt_append_if(g->b.fn, here(g)->cf.list), g->slots, g->values.count};
    start_block(g, &arms.nif->then_list);
    g->depth++;
    return arms;
}

static void leave_arm(nt_generator *g, branch *arms, nt_cf_list *next) {
    fall_into(g, &arms->edges);
    g->slots = arms->slots;
    g->values.count = arms->num_values;
    start_block(g, next);
}

static void begin_else(nt_generator *g, branch *arms) {
    leave_arm(g, arms, &arms->nif->else_list);
}

static void end_if(nt_generator *g, branch *arms, bool draw_wide) {
    leave_arm(g, arms, arms->nif->cf.list);
    g->depth--;
    merge(g, &arms->edges, draw_wide);
}

static void jump_if(nt_generator *g, nt_instr *condition, bool holds, nt_op op) {
    branch arms = begin_if(g, condition);
    if (holds)
        jump(g, op);
    begin_else(g, &arms);
    if (!holds)
        jump(g, op);
    end_if(g, &arms, false);
}

static nt_gen_value any_slot(nt_generator *g) {
    return g->slots.at[nt_gen_below(g, g->num_slots)];
}

static void write_result(nt_generator *g) {
    if (g->result)
        nt_build_store_deref(&g->b, g->result, nt_gen_expr(g, NT_GEN_INT, 1, 1));
}

static void leave_function(nt_generator *g) {
    g->num_exits++;
    g->partial = true;
    nt_gen_observe(g, any_slot(g));
    write_result(g);
    jump(g, nt_gen_one_in(g, 4) ? NT_JUMP_halt : NT_JUMP_return);
}

static void maybe_jump(nt_generator *g) {
    if (g->loop && nt_gen_one_in(g, 4))
        jump(g, g->loop->may_continue && nt_gen_one_in(g, 2) ? NT_JUMP_continue : NT_JUMP_break);
    else if (!g->in_continue && g->num_exits < MAX_EXITS && nt_gen_one_in(g, 24))
        leave_function(g);
}

static void any_if(nt_generator *g, uint32_t size) {
    nt_gen_value condition = nt_gen_compute(g, NT_GEN_BOOL, 1, nt_gen_one_in(g, 3));
    branch arms = begin_if(g, condition.def);
    if (nt_gen_one_in(g, 12))
        arms.nif->hint = nt_gen_one_in(g, 2) ? NT_HINT_FLATTEN : NT_HINT_DONT_FLATTEN;
    bool has_else = !nt_gen_one_in(g, 3);
    statements(g, nt_gen_below(g, size / (1 + has_else) + 2));
    maybe_jump(g);
    /* The code after an if whose arms both jump is dead, so that is kept rare. */
    bool may_jump = arms.edges.count || !nt_block_jumps(here(g)) || nt_gen_one_in(g, 4);
    begin_else(g, &arms);
    if (has_else)
        statements(g, nt_gen_below(g, size / 2 + 2));
    if (may_jump && (has_else || nt_gen_one_in(g, 3)))
        maybe_jump(g);
    end_if(g, &arms, condition.draw_wide);
}

static void assign(nt_generator *g) {
    nt_gen_value *slot = &g->slots.at[nt_gen_below(g, g->num_slots)];
    *slot =
        nt_gen_compute(g, nt_gen_type_of(*slot), slot->def->num_components, nt_gen_one_in(g, 5));
}

/* The shapes that are flattened into selections, or merged into one if. */
static void small_if(nt_generator *g) {
    nt_gen_value condition = nt_gen_compute(g, NT_GEN_BOOL, 1, nt_gen_one_in(g, 3));
    branch arms = begin_if(g, condition.def);
    bool nested = g->depth < MAX_DEPTH && nt_gen_one_in(g, 3);
    if (nested && nt_gen_one_in(g, 2))
        assign(g);
    if (nested)
        any_if(g, 4);
    else
        assign(g);
    begin_else(g, &arms);
    if (!nested && nt_gen_one_in(g, 2))
        assign(g);
    end_if(g, &arms, condition.draw_wide);
}

/* A value that exists only where a condition holds: a load within bounds, or a quotient. On the
 * other path the phi may take an undef, which a selection then hides. */
static void guarded(nt_generator *g) {
    nt_instr *other = nt_gen_expr(g, NT_GEN_INT, 1, 0), *guard;
    bool divides = nt_gen_one_in(g, 4);
    nt_instr *operand =
        divides ? nt_gen_expr(g, NT_GEN_INT, 1, 0) : nt_gen_unchecked_address(g, &guard);
    if (divides)
        guard = nt_gen_with_int(g, NT_ALU_ine, operand, 0);
    nt_instr *fallback = nt_gen_one_in(g, 3) ? nt_build_undef(&g->b, 32, 1) : other;
    branch arms = begin_if(g, guard);
    nt_instr *value =
        divides ? nt_build2(&g->b, NT_ALU_udiv, other, operand) : nt_gen_guarded_load(g, operand);
    begin_else(g, &arms);
    end_if(g, &arms, false);
    nt_instr *phi = new_phi(g, value);
    nt_phi_add(g->b.fn, phi, arms.edges.items[0].jump, value);
    nt_phi_add(g->b.fn, phi, arms.edges.items[1].jump, fallback);
    nt_gen_offer(g, (nt_gen_value){fallback == other
                                       ? phi
                                       : nt_build3(&g->b, NT_ALU_bcsel, guard, phi, other)});
}

/* ---- Loops */

typedef struct counter {
    nt_instr *phi, *next, *end;
    int step;
} counter;

/* Returns the first value. */
static nt_instr *plan_counter(nt_generator *g, counter *count) {
    static const int steps[] = {1, 1, 1, 1, 2, -1, -3};
    if (nt_gen_one_in(g, 2)) {
        nt_instr *any = nt_gen_compute(g, NT_GEN_INT, 1, nt_gen_one_in(g, 2)).def;
        *count = (counter){.end = nt_gen_with_int(g, NT_ALU_iand, any, MAX_TRIPS - 1), .step = 1};
        return nt_build_int(&g->b, 0, 32);
    }
    int first = nt_gen_one_in(g, 2) ? 0 : (int)nt_gen_below(g, 9) - 4;
    *count = (counter){.step = nt_gen_pick(g, steps)};
    count->end = nt_build_int(&g->b, first + count->step * (int)nt_gen_below(g, MAX_TRIPS + 1), 32);
    return nt_build_int(&g->b, first, 32);
}

static void advance(nt_generator *g, counter *count) {
    count->next = nt_gen_with_int(g, NT_ALU_iadd, count->phi, count->step);
}

/* Only the value before the step is sure to meet the end exactly. */
static void test_counter(nt_generator *g, const counter *count, nt_instr *value) {
    bool by_equality = value == count->phi && nt_gen_one_in(g, 3);
    bool inverted = nt_gen_one_in(g, 2);
    nt_op op =
        by_equality ? (inverted ? NT_ALU_ine : NT_ALU_ieq) : (inverted ? NT_ALU_ilt : NT_ALU_ige);
    nt_instr *test = count->step > 0 ? nt_build2(&g->b, op, value, count->end)
                                     : nt_build2(&g->b, op, count->end, value);
    jump_if(g, test, !inverted, NT_JUMP_break);
}

static void step_and_test(nt_generator *g, counter *count) {
    advance(g, count);
    test_counter(g, count, nt_gen_one_in(g, 3) ? count->phi : count->next);
}

/* Rotates the slots of one shape. Round a loop, that makes a cycle of phis. */
static void rotate(nt_generator *g) {
    nt_gen_value *first = &g->slots.at[nt_gen_below(g, g->num_slots)];
    for (nt_gen_value *slot = g->slots.at; slot < g->slots.at + g->num_slots; slot++) {
        if (slot->is_float == first->is_float && slot->def->bit_size == first->def->bit_size &&
            slot->def->num_components == first->def->num_components && !nt_gen_one_in(g, 3)) {
            nt_gen_value moved = *slot;
            *slot = *first;
            if (!nt_gen_one_in(g, 6))
                *first = moved;
        }
    }
}

/* A slot that gets no phi here starts each trip with the value that it had before the loop. */
static nt_gen_slots open_header(nt_generator *g, nt_instr *entry) {
    nt_gen_slots phis = {0};
    for (unsigned slot = 0; slot < g->num_slots; slot++) {
        nt_gen_value *value = &g->slots.at[slot];
        if (nt_gen_one_in(g, 3))
            continue;
        phis.at[slot] = (nt_gen_value){new_phi(g, value->def), value->is_float};
        nt_phi_add(g->b.fn, phis.at[slot].def, entry, value->def);
        *value = phis.at[slot];
    }
    return phis;
}

static void close_header(nt_generator *g, const nt_gen_slots *phis, const counter *count) {
    const nt_gen_edges *back = &g->loop->continues;
    for (unsigned slot = 0; slot < g->num_slots; slot++) {
        if (phis->at[slot].def)
            add_operands(g, phis->at[slot].def, back, slot);
    }
    nt_foreach_item(edge, back)
        nt_phi_add(g->b.fn, count->phi, edge->jump, count->next);
}

static void continue_construct(nt_generator *g, nt_loop *loop, counter *count, bool tested) {
    start_block(g, &loop->continue_list);
    merge(g, &g->loop->continues, false);
    g->loop->continues.count = 0;
    g->loop->may_continue = false;
    bool was_in_continue = g->in_continue;
    g->in_continue = true;
    statements(g, nt_gen_below(g, 6));
    g->in_continue = was_in_continue;
    if (tested)
        advance(g, count);
    else
        step_and_test(g, count);
    add_edge(g, &g->loop->continues);
}

static void loop_body(nt_generator *g, nt_loop *loop, counter *count, uint32_t size) {
    uint32_t num_values = g->values.count;
    nt_gen_slots at_header = g->slots;
    bool has_construct = nt_gen_one_in(g, 3), test_first = !nt_gen_one_in(g, 3);
    if (test_first) {
        if (nt_gen_one_in(g, 3))
            assign(g);
        test_counter(g, count, count->phi);
    }
    /* A `continue` must skip neither the step nor the test. */
    bool step_first = test_first && !has_construct && nt_gen_one_in(g, 2);
    if (step_first)
        advance(g, count);
    g->loop->may_continue = has_construct || step_first;
    statements(g, size);
    assign(g);
    if (nt_gen_one_in(g, 2))
        rotate(g);
    if (!has_construct && !test_first)
        step_and_test(g, count);
    else if (!has_construct && !step_first)
        advance(g, count);
    if (nt_gen_one_in(g, 16))
        jump(g, NT_JUMP_break);
    fall_into(g, &g->loop->continues);
    g->values.count = num_values;
    g->slots = at_header;
    if (has_construct)
        continue_construct(g, loop, count, test_first);
}

static void any_loop(nt_generator *g, uint32_t size) {
    counter count;
    nt_instr *first = plan_counter(g, &count), *entry = g->b.before;
    nt_loop *loop = nt_append_loop(g->b.fn, here(g)->cf.list);
    nt_gen_loop exits = {0}, *outer = g->loop;
    uint32_t num_values = g->values.count;
    start_block(g, &loop->body);
    count.phi = new_phi(g, first);
    nt_phi_add(g->b.fn, count.phi, entry, first);
    nt_push(&g->arena, &g->values, (nt_gen_value){count.phi});
    nt_gen_slots phis = open_header(g, entry);

    g->loop = &exits;
    g->depth++;
    g->loop_depth++;
    loop_body(g, loop, &count, size);
    close_header(g, &phis, &count);
    g->loop_depth--;
    g->depth--;
    g->loop = outer;

    g->values.count = num_values;
    start_block(g, loop->cf.list);
    merge(g, &exits.breaks, false);
    if (nt_gen_one_in(g, 3))
        nt_gen_offer(g, (nt_gen_value){count.phi});
}

/* ---- Statements */

static void call(nt_generator *g) {
    if (!g->callees.count || g->loop_depth > 1 || g->in_continue)
        return;
    nt_var *var = nt_var_new(g->shader, g->b.fn, "result",
                             nt_vector_type(g->shader, NT_TYPE_uint32, 1), NT_MODE_function_temp);
    nt_function *callee = g->callees.items[nt_gen_below(g, g->callees.count)];
    nt_instr *instr = nt_instr_new(g->b.fn, NT_OP_call, callee->num_params, 0, 0);
    nt_as_call(instr)->callee = callee;
    nt_set_src(instr, 0, nt_build_deref_var(&g->b, var));
    for (unsigned i = 1; i < callee->num_params; i++)
        nt_set_src(instr, i, nt_gen_expr(g, NT_GEN_INT, 1, 0));
    nt_build(&g->b, instr);
    g->partial = true;
    nt_gen_offer(g, (nt_gen_value){nt_build_load_deref(&g->b, nt_src(instr, 0))});
}

static void observe_slot(nt_generator *g) {
    nt_gen_observe(g, any_slot(g));
}

static void observe_expr(nt_generator *g) {
    nt_gen_type type = nt_gen_any_type(g);
    unsigned width = nt_gen_any_width(g);
    nt_gen_observe(g, nt_gen_compute(g, type, width, nt_gen_one_in(g, 4)));
}

static void observe_loose(nt_generator *g) {
    g->loose = true;
    nt_instr *def = nt_gen_expr(g, NT_GEN_FLOAT, 1 + nt_gen_one_in(g, 4), 3);
    g->loose = false;
    nt_gen_observe(g, (nt_gen_value){def, true});
}

static const struct {
    void (*write)(nt_generator *g);
    unsigned weight;
} simple[] = {
    {assign, 16},
    {observe_slot, 2},
    {observe_expr, 3},
    {observe_loose, 2},
    {rotate, 3},
    {small_if, 4},
    {guarded, 2},
    {call, 6},
    {nt_gen_access_buffer, 3},
    {nt_gen_access_local, 8},
    {nt_gen_access_register, 4},
    {nt_gen_access_shared, 1},
    {nt_gen_cross_lanes, 2},
    {nt_gen_sample, 1},
    {nt_gen_discard, 3},
};

/* The first kind is never left out. */
static void simple_statement(nt_generator *g) {
    for (;;) {
        unsigned kind = nt_gen_below(g, NT_COUNT(simple));
        if (nt_gen_below(g, simple[0].weight) < simple[kind].weight &&
            !(kind && g->omitted >> kind & 1) &&
            !(simple[kind].write == small_if && g->depth >= MAX_DEPTH)) {
            simple[kind].write(g);
            return;
        }
    }
}

static void statements(nt_generator *g, uint32_t size) {
    uint32_t end = g->b.fn->num_ids + size;
    while (g->b.fn->num_ids < end) {
        uint32_t room = NT_MIN(end - g->b.fn->num_ids, nt_gen_one_in(g, 8) ? 600U : 60U);
        bool may_nest = g->depth < MAX_DEPTH && room > 5;
        if (may_nest && g->loop_depth < MAX_LOOP_DEPTH && room > 12 && nt_gen_one_in(g, 4))
            any_loop(g, room / 3 + nt_gen_below(g, room / 2));
        else if (may_nest && nt_gen_one_in(g, 4))
            any_if(g, room);
        else
            simple_statement(g);
    }
}

static void read_params(nt_generator *g) {
    for (unsigned i = 0; i < g->b.fn->num_params; i++) {
        nt_instr *param = nt_build_intrinsic(&g->b, NT_INTR_load_param, NULL, 32, 1);
        nt_set_index(param, NT_IDX_param_idx, i);
        if (i)
            nt_push(&g->arena, &g->values, (nt_gen_value){param});
        else
            g->result = nt_build_deref_cast(
                &g->b, param, nt_vector_type(g->shader, NT_TYPE_uint32, 1), NT_MODE_function_temp);
    }
}

/* Neighbours often have one shape, so that they can trade places. */
static void fill_slots(nt_generator *g) {
    nt_gen_type type = NT_GEN_INT;
    unsigned width = 1;
    for (unsigned slot = 0; slot < g->num_slots; slot++) {
        if (slot && nt_gen_one_in(g, 2)) {
            type = nt_gen_any_type(g);
            width = nt_gen_any_width(g);
        }
        g->draw_wide = nt_gen_one_in(g, 3);
        nt_instr *def = type.bits > 1 && width <= 4 ? nt_gen_input(g, type, width) : NULL;
        if (!def || def->num_components != width)
            def = nt_gen_expr(g, type, width, 0);
        g->slots.at[slot] = (nt_gen_value){def, type.is_float, g->draw_wide};
        g->draw_wide = false;
    }
}

void nt_gen_function(nt_generator *g, nt_function *fn, uint32_t size) {
    nt_function_add_body(fn);
    g->b = nt_builder_at_end(nt_first_block(&fn->body));
    g->b.fp_flags = NT_FP_FLAGS;
    g->values.count = g->num_exits = 0;
    g->slots = (nt_gen_slots){0};
    g->result = NULL;
    g->partial = false;
    nt_gen_prologue(g);
    read_params(g);
    fill_slots(g);
    uint32_t fixed = fn->num_ids + 4 * g->num_slots;
    statements(g, size > fixed + size / 2 ? size - fixed : size / 2);
    write_result(g);
    for (unsigned slot = 0; slot < (g->result ? 1 : g->num_slots); slot++)
        nt_gen_observe(g, g->slots.at[slot]);
}
