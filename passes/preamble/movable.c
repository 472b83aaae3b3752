/* Which values are the same for a whole draw, and may be computed before it. One walk in
 * source order meets operands first, and knows what guards each instruction. */
#include "passes/opt/values.h"
#include "passes/preamble/plan.h"

typedef struct walker {
    nt_pass_ctx *ctx;
    const nt_preamble_options *options;
    const nt_dom *dom;
    bool *movable;
    /* By block index, the last block of the innermost arm of a draw-wide `if` around it. */
    uint32_t *arm_ends;
} walker;

typedef struct scope {
    const char *guard; /* why the preamble cannot tell whether this code runs, or NULL */
    uint32_t arm_end;
} scope;

/* A value can outlive its arm when the other arm jumps. The preamble has no such jump. */
static bool is_available(const walker *w, const nt_use *use) {
    return w->movable[use->def->id] &&
           nt_use_site(use)->block->index <= w->arm_ends[use->def->block->index];
}

static bool are_operands_available(const walker *w, const nt_instr *instr) {
    nt_foreach_operand(use, instr) {
        /* Arithmetic on a deref would put it in the store under another name. */
        if (!is_available(w, use) ||
            (nt_is_deref(use->def) && (nt_is_alu(instr) || nt_is_phi(instr))))
            return false;
    }
    return true;
}

static bool is_draw_wide_choice(const walker *w, const nt_instr *phi) {
    const nt_cf *before = phi->block->cf.prev;
    return before && before->kind == NT_CF_IF && phi->num_srcs == 2 &&
           is_available(w, nt_if_condition(nt_as_if(before)));
}

static bool can_move(const walker *w, const nt_instr *instr, const char *guard) {
    if (!nt_has_def(instr) || !are_operands_available(w, instr))
        return false;
    if (nt_is_phi(instr))
        return is_draw_wide_choice(w, instr);
    const char *why = nt_preamble_obstacle(w->options, instr);
    if (why && *why)
        nt_missed(w->ctx, instr, "not moved: %s", why);
    if (why || !guard || !nt_needs_guard(instr))
        return !why;
    nt_missed(w->ctx, instr, "not moved: may fault, and is %s", guard);
    return false;
}

/* These return whether the invocation may have ended. */

static bool walk_block(const walker *w, const nt_block *block, scope in) {
    w->arm_ends[block->index] = in.arm_end;
    if (!nt_is_reachable(w->dom, block))
        return false;
    bool ends = false;
    nt_foreach_instr(instr, block) {
        w->movable[instr->id] = can_move(w, instr, ends ? "after a possible end" : in.guard);
        ends |= nt_may_end(instr);
    }
    nt_op jump = block->last->op;
    return ends || jump == NT_JUMP_return || jump == NT_JUMP_halt || jump == NT_JUMP_abort;
}

static bool walk_list(const walker *w, const nt_cf_list *list, scope in);

static bool walk_arm(const walker *w, const nt_if *nif, const nt_cf_list *arm, scope in) {
    if (is_available(w, nt_if_condition(nif)))
        in.arm_end = nt_last_block(arm)->index;
    else
        in.guard = "under a condition that cannot move";
    return walk_list(w, arm, in);
}

static bool walk_list(const walker *w, const nt_cf_list *list, scope in) {
    bool ends = false;
    nt_foreach_cf(cf, list) {
        if (cf->kind == NT_CF_BLOCK) {
            ends |= walk_block(w, nt_as_block(cf), in);
        } else if (cf->kind == NT_CF_IF) {
            ends |= walk_arm(w, nt_as_if(cf), &nt_as_if(cf)->then_list, in);
            ends |= walk_arm(w, nt_as_if(cf), &nt_as_if(cf)->else_list, in);
        } else {
            scope inside = {"inside a loop", in.arm_end};
            ends |= walk_list(w, &nt_as_loop(cf)->body, inside);
            ends |= walk_list(w, &nt_as_loop(cf)->continue_list, inside);
        }
        if (ends)
            in.guard = "after a possible end";
    }
    return ends;
}

bool *nt_find_movable(nt_pass_ctx *ctx, nt_function *fn, const nt_preamble_options *options) {
    walker w = {.ctx = ctx,
                .options = options,
                .dom = nt_dominance(fn),
                .movable = nt_new_array(ctx->scratch, bool, fn->num_ids),
                .arm_ends = nt_new_array(ctx->scratch, uint32_t, nt_cfg(fn)->num_blocks)};
    walk_list(&w, &fn->body, (scope){NULL, UINT32_MAX});
    return w.movable;
}
