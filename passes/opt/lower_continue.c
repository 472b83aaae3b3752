/* Moves each loop's continue construct to the end of its body:
 *     loop { if %0 { continue } A }       becomes       loop { if %0 { } else { A } B }
 *     continue { B }
 * Mesa 26.2 allows `continue` only with such a construct, so those jumps go too. The lanes of a
 * subgroup still meet again before B. A loop that has no construct is left as it is. */
#include "ir/reshape.h"
#include "passes/opt/jumps.h"
#include "passes/pass.h"

typedef struct {
    nt_pass_ctx *ctx;
    nt_instr_list regs;
    bool needs_repair;
    nt_status status;
} lowerer;

static void lower_loop(lowerer *l, nt_loop *loop) {
    const nt_instr *at = nt_block_before(&loop->cf)->last;
    unsigned continues = nt_count_jumps(&loop->body, NT_JUMP_continue);
    if (continues && !nt_has_room_to_lower(&loop->body, continues)) {
        l->status = nt_refuse(l->ctx, at->block->fn,
                              "without its continues a loop could be nested too deeply");
        return;
    }
    if (!nt_should_rewrite(l->ctx, at, "lowered"))
        return;
    nt_block *target = nt_first_block(&loop->continue_list);
    if (continues) {
        nt_phis_to_regs(l->ctx->scratch, target, &l->regs);
        nt_lower_jumps(l->ctx->scratch, &loop->body, NT_JUMP_continue, &l->regs);
        l->needs_repair = true;
    }
    nt_block *last = nt_last_block(&loop->body);
    if (nt_block_jumps(last)) {
        nt_drop_list(&loop->continue_list);
        return;
    }
    nt_resolve_phis(target, last->last);
    nt_append_list(&loop->body, &loop->continue_list);
}

static void visit(lowerer *l, const nt_cf_list *list) {
    nt_foreach_construct(node, list) {
        visit(l, nt_first_list(node));
        visit(l, nt_second_list(node));
        if (node->kind == NT_CF_LOOP && nt_as_loop(node)->continue_list.first)
            lower_loop(l, nt_as_loop(node));
    }
}

static nt_status run(nt_pass_ctx *ctx, nt_function *fn) {
    lowerer l = {ctx};
    visit(&l, &fn->body);
    if (l.needs_repair)
        nt_restore_ssa(ctx->scratch, fn, &l.regs);
    return l.status;
}

const nt_pass nt_pass_lower_continue = {
    .name = "lower-continue",
    .summary = "Move continue constructs to the end of the loop body",
    .alias = "nir_lower_continue_constructs",
    .needs_structure = true,
    .run_function = run,
};
