/* Random ifs, and the jumps that end their arms. */
#include "triage/generate/aims/aims.h"

enum { MAX_EXITS = 3 };

nt_gen_branch nt_gen_begin_if(nt_generator *g, nt_instr *condition) {
    nt_set_condition(g->b.before, condition);
    nt_gen_branch arms = {.nif = nt_append_if(g->b.fn, nt_gen_here(g)->cf.list),
                          .slots = g->slots,
                          .num_values = g->values.count};
    nt_gen_start_block(g, &arms.nif->then_list);
    g->depth++;
    return arms;
}

static void leave_arm(nt_generator *g, nt_gen_branch *arms, nt_cf_list *next) {
    nt_gen_fall_into(g, &arms->edges);
    g->slots = arms->slots;
    g->values.count = arms->num_values;
    nt_gen_start_block(g, next);
}

void nt_gen_begin_else(nt_generator *g, nt_gen_branch *arms) {
    leave_arm(g, arms, &arms->nif->else_list);
}

void nt_gen_end_if(nt_generator *g, nt_gen_branch *arms, bool draw_wide) {
    leave_arm(g, arms, arms->nif->cf.list);
    g->depth--;
    nt_gen_merge(g, &arms->edges, draw_wide);
}

nt_instr *nt_gen_join(nt_generator *g, const nt_gen_branch *arms, nt_instr *if_true,
                      nt_instr *if_false) {
    nt_instr *phi = nt_gen_new_phi(g, if_true);
    nt_phi_add(g->b.fn, phi, arms->edges.items[0].jump, if_true);
    nt_phi_add(g->b.fn, phi, arms->edges.items[1].jump, if_false);
    return phi;
}

void nt_gen_jump_if(nt_generator *g, nt_instr *condition, bool holds, nt_op op) {
    nt_gen_branch arms = nt_gen_begin_if(g, condition);
    if (holds)
        nt_gen_jump(g, op);
    nt_gen_begin_else(g, &arms);
    if (!holds)
        nt_gen_jump(g, op);
    nt_gen_end_if(g, &arms, false);
}

static void leave_function(nt_generator *g) {
    nt_op jump = nt_gen_one_in(g, 4) ? NT_JUMP_halt : NT_JUMP_return;
    if (nt_gen_avoids(g, jump == NT_JUMP_halt ? NT_TRAIT_HALT : NT_TRAIT_RETURN))
        return;
    g->num_exits++;
    g->partial = true;
    nt_gen_observe(g, nt_gen_any_slot(g));
    nt_gen_write_result(g);
    nt_gen_jump(g, jump);
}

static void maybe_jump(nt_generator *g) {
    if (g->in_continue && nt_gen_avoids(g, NT_TRAIT_FREE_CONTINUE))
        return;
    if (g->loop && nt_gen_one_in(g, 4))
        nt_gen_jump(g, g->loop->may_continue && nt_gen_one_in(g, 2) ? NT_JUMP_continue
                                                                    : NT_JUMP_break);
    else if (!g->in_continue && g->num_exits < MAX_EXITS && nt_gen_one_in(g, 24))
        leave_function(g);
}

nt_gen_value nt_gen_condition(nt_generator *g) {
    return g->aim ? (nt_gen_value){nt_gen_likely_condition(g)}
                  : nt_gen_compute(g, NT_GEN_BOOL, 1, nt_gen_one_in(g, 3));
}

void nt_gen_any_if(nt_generator *g, uint32_t size) {
    nt_gen_value condition = nt_gen_condition(g);
    nt_gen_branch arms = nt_gen_begin_if(g, condition.def);
    if (nt_gen_one_in(g, 12))
        arms.nif->hint = nt_gen_one_in(g, 2) ? NT_HINT_FLATTEN : NT_HINT_DONT_FLATTEN;
    bool has_else = !nt_gen_one_in(g, 3);
    nt_gen_statements(g, nt_gen_below(g, size / (1 + has_else) + 2));
    maybe_jump(g);
    /* The code after an if whose arms both jump is dead, so that is kept rare. */
    bool may_jump = arms.edges.count || !nt_block_jumps(nt_gen_here(g)) || nt_gen_one_in(g, 4);
    nt_gen_begin_else(g, &arms);
    if (has_else)
        nt_gen_statements(g, nt_gen_below(g, size / 2 + 2));
    if (may_jump && (has_else || nt_gen_one_in(g, 3)))
        maybe_jump(g);
    nt_gen_end_if(g, &arms, condition.draw_wide);
}

void nt_gen_small_if(nt_generator *g) {
    nt_gen_value condition = nt_gen_condition(g);
    nt_gen_branch arms = nt_gen_begin_if(g, condition.def);
    bool nested = g->depth < NT_GEN_MAX_DEPTH && nt_gen_one_in(g, 3);
    if (nested && nt_gen_one_in(g, 2))
        nt_gen_assign(g);
    if (nested)
        nt_gen_any_if(g, 4);
    else
        nt_gen_assign(g);
    nt_gen_begin_else(g, &arms);
    if (!nested && nt_gen_one_in(g, 2))
        nt_gen_assign(g);
    nt_gen_end_if(g, &arms, condition.draw_wide);
}

void nt_gen_guarded(nt_generator *g) {
    nt_instr *other = nt_gen_expr(g, NT_GEN_INT, 1, 0), *guard;
    bool divides = nt_gen_one_in(g, 4);
    nt_instr *operand =
        divides ? nt_gen_expr(g, NT_GEN_INT, 1, 0) : nt_gen_unchecked_address(g, &guard);
    if (divides)
        guard = nt_gen_with_int(g, NT_ALU_ine, operand, 0);
    nt_instr *fallback = nt_gen_one_in(g, 3) ? nt_build_undef(&g->b, 32, 1) : other;
    nt_gen_branch arms = nt_gen_begin_if(g, guard);
    nt_instr *value =
        divides ? nt_build2(&g->b, NT_ALU_udiv, other, operand) : nt_gen_guarded_load(g, operand);
    nt_gen_begin_else(g, &arms);
    nt_gen_end_if(g, &arms, false);
    nt_instr *phi = nt_gen_join(g, &arms, value, fallback);
    nt_gen_offer(g, (nt_gen_value){fallback == other
                                       ? phi
                                       : nt_build3(&g->b, NT_ALU_bcsel, guard, phi, other)});
}
