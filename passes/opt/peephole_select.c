/* Replaces a small if by the instructions of both arms and a select for each phi:
 *     if %0 { %2 = fadd %1, %1 }                    %2 = fadd %1, %1
 *     %3 = phi then: %2, else: %1      becomes      %3 = bcsel %0, %2, %1
 * It also merges `if a { cheap; if b { X } }` into `cheap; if a && b { X }`.
 *
 * Inner ifs go first, so a nest collapses in one run. The pass reads the tree alone, and looks into
 * an arm only up to the first instruction that must stay; select_cost.c says which those are. */
#include "ir/reshape.h"
#include "passes/opt/select_cost.h"
#include "passes/opt/values.h"

/* An if takes any value that is not zero as true, but bcsel and iand need one bit. */
static nt_instr *as_bool(nt_builder *b, nt_instr *condition) {
    if (condition->bit_size == 1)
        return condition;
    return nt_build2(b, NT_ALU_ine, condition, nt_build_int(b, 0, condition->bit_size));
}

static void guard_kill(nt_instr *kill, nt_instr *condition, bool in_else) {
    nt_builder b = nt_builder_before(kill);
    if (in_else)
        condition = nt_build1(&b, NT_ALU_inot, condition);
    if (kill->num_srcs)
        condition = nt_build2(&b, NT_ALU_iand, as_bool(&b, nt_src(kill, 0)), condition);
    nt_build_intrinsic(&b, nt_conditional_kill(kill->op), &condition, 0, 0);
    nt_remove(kill);
}

/* Prepares an arm to run always. Each terminate and demote comes to depend on the arm being taken.
 * Hardware without branches must bear any load, which the text then says. */
static void unguard(nt_block *arm, const nt_select_cost *cost, nt_instr *condition, bool in_else) {
    nt_foreach_instr(instr, arm) {
        if (nt_conditional_kill(instr->op) != NT_INTR_unknown)
            guard_kill(instr, condition, in_else);
        else if (cost->has_guarded_loads && instr->kind == NT_KIND_INTRINSIC &&
                 !nt_is_speculatable(instr))
            nt_set_index(instr, NT_IDX_access,
                         nt_find_index(instr, NT_IDX_access)->value | NT_ACCESS_speculatable);
    }
}

static void select_phis(nt_builder *b, nt_if *nif, nt_instr *condition) {
    const nt_instr *then_edge = nt_last_block(&nif->then_list)->last;
    nt_foreach_phi(phi, nt_block_after(&nif->cf)) {
        unsigned then_at = phi->srcs[0].edge != then_edge;
        nt_instr *select = nt_instr_new(b->fn, NT_ALU_bcsel, 3, phi->bit_size, phi->num_components);
        nt_set_src(select, 0, condition);
        select->srcs[0].swizzle = nt_splat(0);
        nt_set_src(select, 1, nt_src(phi, then_at));
        nt_set_src(select, 2, nt_src(phi, !then_at));
        b->offset = phi->offset;
        nt_replace(phi, nt_build(b, select));
    }
}

static bool is_one_block(const nt_cf_list *list) {
    return list->first == list->last && !nt_block_jumps(nt_first_block(list));
}

static bool is_empty(const nt_cf_list *list) {
    return is_one_block(list) && nt_block_is_empty(nt_first_block(list));
}

static void explain(nt_pass_ctx *ctx, const nt_if *nif, const char *outcome,
                    const nt_select_cost *cost) {
    const nt_instr *culprit = cost->culprit;
    nt_missed(ctx, nt_if_condition(nif)->user, "%s: %s%s%s %s%s", outcome, nt_info(culprit)->name,
              nt_has_def(culprit) ? " " : "", nt_has_def(culprit) ? nt_name(culprit).text : "",
              cost->why, nif->hint == NT_HINT_DONT_FLATTEN ? " (dont_flatten)" : "");
}

/* ---- Flattening */

static void flatten(nt_if *nif, const nt_select_cost *cost) {
    nt_builder b = nt_builder_at_end(nt_block_before(&nif->cf));
    nt_instr *condition = as_bool(&b, nt_if_condition(nif)->def);
    if (cost->has_kills || cost->has_guarded_loads) {
        unguard(nt_first_block(&nif->then_list), cost, condition, false);
        unguard(nt_first_block(&nif->else_list), cost, condition, true);
    }
    b.before = nt_after_phis(nt_block_after(&nif->cf));
    select_phis(&b, nif, condition);
    nt_run_both_arms(nif);
}

/* What the arms will be once they are flattened. They are not both empty. */
static nt_select_run run_of(const nt_if *nif, int64_t counted) {
    const nt_block *first = nt_first_block(&nif->then_list),
                   *last = nt_first_block(&nif->else_list);
    return (nt_select_run){(nt_block_is_empty(first) ? last : first)->first,
                           (nt_block_is_empty(last) ? first : last)->last->prev, counted,
                           nif->hint};
}

/* `largest` is the run in the arms that counts most, and becomes the arms if they go. */
static void try_flatten(nt_pass_ctx *ctx, nt_if *nif, nt_select_run *largest) {
    const nt_instr *branch = nt_if_condition(nif)->user;
    if (!is_one_block(&nif->then_list) || !is_one_block(&nif->else_list)) {
        nt_missed(ctx, branch, "not flattened: an arm holds a jump, an if or a loop");
        return;
    }
    const nt_block *join = nt_block_after(&nif->cf);
    const nt_select_run *known = largest->hint == nif->hint ? largest : NULL;
    nt_select_cost cost = nt_select_cost_of(nif, nt_pass_options(ctx));
    if (!nt_select_add_arm(&cost, nt_first_block(&nif->then_list), join, known) ||
        !nt_select_add_arm(&cost, nt_first_block(&nif->else_list), join, known)) {
        explain(ctx, nif, "not flattened", &cost);
    } else if (nt_should_rewrite(ctx, branch, "flattened")) {
        if (!cost.has_kills && cost.counted)
            *largest = run_of(nif, cost.counted);
        flatten(nif, &cost);
    }
}

/* ---- Merging */

/* The if of which `inner` is all but a leading block, when neither has an else; or NULL. */
static nt_if *mergeable_parent(const nt_if *inner) {
    const nt_cf_list *list = inner->cf.list;
    if (inner->cf.next != list->last || inner->cf.prev != list->first || !list->owner ||
        list->owner->kind != NT_CF_IF)
        return NULL;
    nt_if *outer = nt_as_if(list->owner);
    const nt_block *last = nt_last_block(list);
    bool fits = is_empty(&outer->else_list) && is_empty(&inner->else_list) &&
                !is_empty(&inner->then_list) && nt_after_phis(last) == last->last &&
                !nt_block_jumps(last) && !nt_block_jumps(nt_block_before(&outer->cf));
    return fits ? outer : NULL;
}

static nt_use *else_operand(const nt_instr *phi, const nt_if *nif) {
    return nt_phi_operand(phi, nt_first_block(&nif->else_list)->last);
}

/* Whether both ways of skipping the inner then arm give the same values. */
static bool phis_agree(const nt_if *outer, const nt_if *inner) {
    nt_foreach_phi(phi, nt_block_after(&inner->cf)) {
        nt_foreach_use(use, phi) {
            if (!nt_is_phi(use->user) || use->user->block != nt_block_after(&outer->cf) ||
                else_operand(use->user, outer)->def != else_operand(phi, inner)->def)
                return false;
        }
    }
    return true;
}

/* Leaves `outer` empty, after `inner`. */
static void merge(nt_if *outer, nt_if *inner, const nt_select_cost *cost) {
    nt_builder b = nt_builder_at_end(nt_block_before(&outer->cf));
    nt_instr *condition = as_bool(&b, nt_if_condition(outer)->def);
    unguard(nt_block_before(&inner->cf), cost, condition, false);
    b = nt_builder_at_end(nt_block_before(&inner->cf));
    nt_use *both = nt_if_condition(inner);
    nt_set_use(both, nt_build2(&b, NT_ALU_iand, as_bool(&b, both->def), condition));
    nt_foreach_phi(phi, nt_block_after(&outer->cf)) {
        nt_instr *value = nt_phi_operand(phi, nt_last_block(&outer->then_list)->last)->def;
        if (value->block == nt_block_after(&inner->cf))
            nt_set_use(else_operand(phi, outer), value);
    }
    nt_cf_list *code =
        nt_extract(nt_block_before(&inner->cf)->first, nt_block_after(&inner->cf)->last);
    nt_insert_code(nt_if_condition(outer)->user, code);
}

static bool try_merge(nt_pass_ctx *ctx, nt_if *outer, nt_if *inner) {
    const nt_instr *branch = nt_if_condition(outer)->user;
    if (outer->hint == NT_HINT_DONT_FLATTEN || !phis_agree(outer, inner)) {
        nt_missed(ctx, branch, "not merged with the if inside: %s",
                  outer->hint == NT_HINT_DONT_FLATTEN ? "it is marked dont_flatten"
                                                      : "their else arms give different values");
        return false;
    }
    nt_select_cost cost = nt_select_cost_of(outer, nt_pass_options(ctx));
    if (!nt_select_add_arm(&cost, nt_block_before(&inner->cf), NULL, NULL)) {
        explain(ctx, outer, "not merged with the if inside", &cost);
        return false;
    }
    if (!nt_should_rewrite(ctx, branch, "merged"))
        return false;
    merge(outer, inner, &cost);
    return true;
}

/* ---- The walk */

static void visit_if(nt_pass_ctx *ctx, nt_if *nif, nt_select_run *largest) {
    const nt_block *before = nt_block_before(&nif->cf);
    if (nt_block_jumps(before)) {
        nt_missed(ctx, before->last, "not flattened: it follows a jump");
        return;
    }
    nt_if *outer = mergeable_parent(nif);
    if (!outer || !try_merge(ctx, outer, nif))
        try_flatten(ctx, nif, largest);
}

static void visit_list(nt_pass_ctx *ctx, const nt_cf_list *list, nt_select_run *largest) {
    for (nt_cf *node = list->first->next, *next; node; node = next) {
        next = node->next->next;
        const nt_cf_list *first = nt_first_list(node), *second = nt_second_list(node);
        nt_select_run inside = {0};
        if (first->first != first->last)
            visit_list(ctx, first, &inside);
        if (second->first != second->last)
            visit_list(ctx, second, &inside);
        if (node->kind == NT_CF_IF)
            visit_if(ctx, nt_as_if(node), &inside);
        if (inside.counted > largest->counted)
            *largest = inside;
    }
}

static nt_status run(nt_pass_ctx *ctx, nt_function *fn) {
    visit_list(ctx, &fn->body, &(nt_select_run){0});
    return NT_OK;
}

const nt_pass nt_pass_peephole_select = {
    .name = "peephole-select",
    .summary = "Replace small ifs by selects, and merge nested ifs",
    .alias = "nir_opt_peephole_select",
    .options = NT_OPTIONS(
        nt_select_options,
        NT_INT_OR_ALL(nt_select_options, limit, "limit", 8,
                      "The most counted ALU instructions in both arms together"),
        NT_FLAG(nt_select_options, indirect_load_ok, "indirect-load-ok", false,
                "Allow loads with a variable index, though the if may be their bounds check"),
        NT_FLAG(nt_select_options, expensive_alu_ok, "expensive-alu-ok", false,
                "Allow divisions and transcendental functions"),
        NT_FLAG(nt_select_options, discard_ok, "discard-ok", false,
                "Turn terminate and demote into their conditional forms")),
    .needs_structure = true,
    .run_function = run,
};
