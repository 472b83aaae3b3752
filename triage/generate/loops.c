/* Random loops. Each counts its trips, so it ends. */
#include "triage/generate/flow.h"

enum { MAX_TRIPS = 4 };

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
    nt_gen_jump_if(g, test, !inverted, NT_JUMP_break);
}

static void step_and_test(nt_generator *g, counter *count) {
    advance(g, count);
    test_counter(g, count, nt_gen_one_in(g, 3) ? count->phi : count->next);
}

void nt_gen_rotate(nt_generator *g) {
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

nt_instr *nt_gen_loop_phi(nt_generator *g, nt_instr *first) {
    nt_instr *phi = nt_gen_new_phi(g, first);
    nt_phi_add(g->b.fn, phi, g->loop->entry, first);
    return phi;
}

void nt_gen_close_phi(nt_generator *g, nt_instr *phi, nt_instr *next) {
    nt_foreach_item(edge, &g->loop->continues)
        nt_phi_add(g->b.fn, phi, edge->jump, next);
}

/* A slot that gets no phi here starts each trip with the value that it had before the loop. */
void nt_gen_begin_loop(nt_generator *g, nt_gen_loop *state) {
    *state = (nt_gen_loop){.outer = g->loop, .entry = g->b.before, .num_values = g->values.count};
    state->loop = nt_append_loop(g->b.fn, nt_gen_here(g)->cf.list);
    nt_gen_start_block(g, &state->loop->body);
    g->loop = state;
    g->depth++;
    g->loop_depth++;
    for (unsigned slot = 0; slot < g->num_slots; slot++) {
        nt_gen_value *value = &g->slots.at[slot];
        /* An aimed shader has few slots, and sums up what its loops do in the first. */
        if (nt_gen_one_in(g, 3) && (slot || !g->aim))
            continue;
        state->phis.at[slot] = (nt_gen_value){nt_gen_loop_phi(g, value->def), value->is_float};
        *value = state->phis.at[slot];
    }
}

void nt_gen_end_loop(nt_generator *g) {
    nt_gen_loop *state = g->loop;
    for (unsigned slot = 0; slot < g->num_slots; slot++) {
        if (state->phis.at[slot].def)
            nt_gen_add_operands(g, state->phis.at[slot].def, &state->continues, slot);
    }
    g->loop_depth--;
    g->depth--;
    g->loop = state->outer;
    g->values.count = state->num_values;
    nt_gen_start_block(g, state->loop->cf.list);
    nt_gen_merge(g, &state->breaks, false);
}

static void continue_construct(nt_generator *g, nt_loop *loop, counter *count, bool tested) {
    nt_gen_start_block(g, &loop->continue_list);
    nt_gen_merge(g, &g->loop->continues, false);
    g->loop->continues.count = 0;
    g->loop->may_continue = false;
    bool was_in_continue = g->in_continue;
    g->in_continue = true;
    nt_gen_statements(g, nt_gen_below(g, 6));
    g->in_continue = was_in_continue;
    if (tested)
        advance(g, count);
    else
        step_and_test(g, count);
    nt_gen_add_edge(g, &g->loop->continues);
}

static void loop_body(nt_generator *g, nt_loop *loop, counter *count, uint32_t size) {
    uint32_t num_values = g->values.count;
    nt_gen_slots at_header = g->slots;
    bool has_construct = nt_gen_one_in(g, 3) && !nt_gen_avoids(g, NT_TRAIT_CONTINUE_CONSTRUCT);
    bool strict = nt_gen_avoids(g, NT_TRAIT_FREE_CONTINUE);
    bool test_first = !nt_gen_one_in(g, 3) || (has_construct && strict);
    if (test_first) {
        if (nt_gen_one_in(g, 3))
            nt_gen_assign(g);
        test_counter(g, count, count->phi);
    }
    /* A `continue` must skip neither the step nor the test. */
    bool step_first = test_first && !has_construct && nt_gen_one_in(g, 2);
    if (step_first)
        advance(g, count);
    g->loop->may_continue = has_construct || (step_first && !strict);
    nt_gen_statements(g, size);
    nt_gen_assign(g);
    if (nt_gen_one_in(g, 2))
        nt_gen_rotate(g);
    if (!has_construct && !test_first)
        step_and_test(g, count);
    else if (!has_construct && !step_first)
        advance(g, count);
    if (nt_gen_one_in(g, 16))
        nt_gen_jump(g, NT_JUMP_break);
    nt_gen_fall_into(g, &g->loop->continues);
    g->values.count = num_values;
    g->slots = at_header;
    if (has_construct)
        continue_construct(g, loop, count, test_first);
}

void nt_gen_any_loop(nt_generator *g, uint32_t size) {
    counter count;
    nt_instr *first = plan_counter(g, &count);
    nt_gen_loop state;
    nt_gen_begin_loop(g, &state);
    count.phi = nt_gen_loop_phi(g, first);
    state.index = nt_is_const(count.end) ? NULL : count.phi;
    nt_push(&g->arena, &g->values, (nt_gen_value){count.phi});
    loop_body(g, state.loop, &count, size);
    nt_gen_close_phi(g, count.phi, count.next);
    nt_gen_end_loop(g);
    if (nt_gen_one_in(g, 3))
        nt_gen_offer(g, (nt_gen_value){count.phi});
}
