/* Gives each phi a register of its own, which is loaded where the phi stood. The stores read
 * values, not registers, so their order does not matter and there is no swap problem. */
#include "passes/ssa/registers.h"

typedef struct {
    int64_t block;
    bool writes_in_preds;
} options;

/* Whether the stores may go to the block's predecessors instead: it runs whenever one of them has.
 */
static bool can_climb(const nt_graph *graph, const nt_block *block, const nt_instr *value) {
    if (block == value->block)
        return false;
    nt_foreach_pred(pred, graph, block) {
        if (pred->index >= block->index || graph->nodes[pred->index].succs[1])
            return false;
    }
    return graph->nodes[block->index].num_preds;
}

static void store_at_end(nt_block *block, nt_instr *value, nt_instr *reg) {
    nt_builder b = nt_builder_at_end(block);
    nt_build_store_reg(&b, value, reg);
}

static void store_early(nt_arena *scratch, const nt_use *use, nt_instr *reg) {
    const nt_graph *graph = nt_cfg(reg->block->fn);
    NT_VEC(nt_block *) pending = {0};
    for (nt_block *block = use->edge->block; block;
         block = pending.count ? nt_pop(&pending) : NULL) {
        if (!can_climb(graph, block, use->def)) {
            store_at_end(block, use->def, reg);
            continue;
        }
        nt_foreach_pred(pred, graph, block)
            nt_push(scratch, &pending, pred);
    }
}

/* `*last` is the block's last phi, or the last load made for one; the new load follows it, ahead of
 * any store in a block that is its own predecessor. Stores climb if given an arena to do it in. */
static nt_instr *lower_phi(nt_builder *decls, nt_instr *phi, nt_instr **last, nt_arena *climb) {
    decls->offset = phi->offset;
    nt_instr *reg = nt_declare_reg_for(decls, phi);
    nt_builder b = nt_builder_before((*last)->next);
    b.offset = phi->offset;
    *last = nt_build_load_reg(&b, reg);
    nt_replace_uses(phi, *last);
    nt_foreach_operand(use, phi) {
        if (climb)
            store_early(climb, use, reg);
        else
            store_at_end(use->edge->block, use->def, reg);
    }
    nt_remove(phi);
    return reg;
}

void nt_phis_to_regs(nt_arena *scratch, nt_block *block, nt_instr_list *regs) {
    nt_builder decls = nt_builder_for_decls(block->fn);
    nt_instr *last = nt_after_phis(block)->prev;
    nt_foreach_phi(phi, block)
        nt_push(scratch, regs, lower_phi(&decls, phi, &last, NULL));
}

static void lower_block(nt_pass_ctx *ctx, nt_builder *decls, nt_block *block) {
    const options *opts = nt_pass_options(ctx);
    nt_instr *last = nt_after_phis(block)->prev;
    nt_foreach_phi(phi, block) {
        if (nt_should_rewrite(ctx, phi, "lowered"))
            lower_phi(decls, phi, &last, opts->writes_in_preds ? NULL : ctx->scratch);
    }
}

static nt_status run(nt_pass_ctx *ctx, nt_function *fn) {
    const options *opts = nt_pass_options(ctx);
    return nt_lower_blocks(ctx, fn, opts->block, lower_block);
}

const nt_pass nt_pass_phis_to_regs = {
    .name = "phis-to-regs",
    .summary = "Give each phi a register of its own",
    .alias = "nir_lower_phis_to_regs_block",
    .options = NT_OPTIONS(options, NT_BLOCK_OPTION(options),
                          NT_FLAG(options, writes_in_preds, "writes-in-preds", false,
                                  "Store in the phi's own predecessors, not in those above them")),
    .run_function = run,
};
