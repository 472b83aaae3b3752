/* Random statements and whole functions. Callees call only earlier functions. */
#include "triage/generate/flow.h"

nt_gen_value nt_gen_any_slot(nt_generator *g) {
    return g->slots.at[nt_gen_below(g, g->num_slots)];
}

void nt_gen_write_result(nt_generator *g) {
    if (g->result)
        nt_build_store_deref(&g->b, g->result, nt_gen_expr(g, NT_GEN_INT, 1, 1));
}

void nt_gen_assign(nt_generator *g) {
    nt_gen_value *slot = &g->slots.at[nt_gen_below(g, g->num_slots)];
    *slot =
        nt_gen_compute(g, nt_gen_type_of(*slot), slot->def->num_components, nt_gen_one_in(g, 5));
}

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
    nt_gen_observe(g, nt_gen_any_slot(g));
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

static const nt_gen_statement general[] = {
    {nt_gen_assign, 16},         {observe_slot, 2},
    {observe_expr, 3},           {observe_loose, 2},
    {nt_gen_rotate, 3},          {nt_gen_small_if, 4},
    {nt_gen_guarded, 2},         {call, 6},
    {nt_gen_access_buffer, 3},   {nt_gen_access_local, 8},
    {nt_gen_access_register, 4}, {nt_gen_access_shared, 1},
    {nt_gen_cross_lanes, 2},     {nt_gen_sample, 1},
    {nt_gen_discard, 3},         {0},
};

/* The first kind is never left out. */
static void simple_statement(nt_generator *g) {
    enum { MAX_WEIGHT = 16 };
    const nt_gen_statement *kinds = g->aim ? g->aim->statements : general;
    unsigned count = 0;
    while (kinds[count].write)
        count++;
    for (;;) {
        unsigned kind = nt_gen_below(g, count);
        if (nt_gen_below(g, MAX_WEIGHT) < kinds[kind].weight && !(kind && g->omitted >> kind & 1) &&
            !(kinds[kind].write == nt_gen_small_if && g->depth >= NT_GEN_MAX_DEPTH)) {
            kinds[kind].write(g);
            return;
        }
    }
}

void nt_gen_defer(nt_generator *g, nt_gen_value value) {
    nt_push(&g->arena, &g->pending, value);
}

void nt_gen_keep(nt_generator *g, nt_gen_value value) {
    nt_push(&g->arena, &g->values, value);
    if (nt_gen_one_in(g, 3))
        nt_gen_observe(g, value);
    else
        nt_gen_defer(g, value);
}

/* An entry is emptied, not removed, because the enclosing lists hold on to positions. */
static void observe_pending(nt_generator *g, nt_gen_value *value) {
    if (value->def)
        nt_gen_observe(g, *value);
    value->def = NULL;
}

void nt_gen_use_pending(nt_generator *g) {
    if (g->pending.count)
        observe_pending(g, &g->pending.items[nt_gen_below(g, g->pending.count)]);
}

void nt_gen_use_pending_in_if(nt_generator *g) {
    if (!g->pending.count || !nt_last(&g->pending).def)
        return;
    /* A new input is sure to divide the lanes. */
    nt_instr *bit = nt_gen_with_int(
        g, NT_ALU_iand,
        nt_gen_one_in(g, 2)
            ? g->lane
            : nt_build_swizzle(&g->b, (nt_alu_src){nt_gen_input(g, NT_GEN_INT, 1)}, 1),
        1);
    nt_gen_branch arms = nt_gen_begin_if(g, nt_gen_with_int(g, NT_ALU_ine, bit, 0));
    observe_pending(g, &nt_last(&g->pending));
    nt_gen_begin_else(g, &arms);
    nt_gen_end_if(g, &arms, false);
}

void nt_gen_statements(nt_generator *g, uint32_t size) {
    uint32_t end = g->b.fn->num_ids + size, num_pending = g->pending.count;
    unsigned if_odds = g->aim ? g->aim->nesting : 4, loop_odds = g->aim ? 2 * if_odds : 4;
    /* A statement writes nothing where it would not be legal, and all that a shader has may be so.
     */
    for (uint32_t turns = 0; g->b.fn->num_ids < end && turns < 4 * size; turns++) {
        uint32_t room = NT_MIN(end - g->b.fn->num_ids, nt_gen_one_in(g, 8) ? 600U : 60U);
        bool may_nest = g->depth < NT_GEN_MAX_DEPTH && room > 5;
        if (may_nest && g->loop_depth < NT_GEN_MAX_LOOP_DEPTH && room > 12 &&
            nt_gen_one_in(g, loop_odds))
            nt_gen_any_loop(g, room / 3 + nt_gen_below(g, room / 2));
        else if (may_nest && nt_gen_one_in(g, if_odds))
            nt_gen_any_if(g, room);
        else
            simple_statement(g);
    }
    while (g->pending.count > num_pending)
        observe_pending(g, &nt_pop(&g->pending));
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
    nt_gen_slots at_first = g->slots;
    if (g->aim && g->aim->begin)
        g->aim->begin(g);
    uint32_t fixed = fn->num_ids + 4 * g->num_slots;
    nt_gen_statements(g, size > fixed + size / 2 ? size - fixed : size / 2);
    if (g->aim && g->aim->end)
        g->aim->end(g);
    nt_gen_write_result(g);
    for (unsigned slot = 0; slot < (g->result ? 1 : g->num_slots); slot++) {
        if (!g->aim || g->slots.at[slot].def != at_first.at[slot].def)
            nt_gen_observe(g, g->slots.at[slot]);
    }
}
