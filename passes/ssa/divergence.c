/* Marks each value, block and loop `con` or `div`. */
#include "ir/analysis/divergence.h"

#include "passes/pass.h"

static void count_marks(nt_pass_ctx *ctx, const nt_function *fn) {
    int64_t counts[2] = {0};
    nt_foreach_block(block, fn) {
        nt_foreach_instr(instr, block)
            counts[!!(instr->flags & NT_DIVERGENT)] += nt_has_def(instr);
    }
    nt_count(ctx, "convergent", counts[0]);
    nt_count(ctx, "divergent", counts[1]);
}

static nt_status run(nt_pass_ctx *ctx, nt_function *fn) {
    nt_mark_divergence(ctx->scratch, fn);
    if (ctx->watched)
        count_marks(ctx, fn);
    return NT_OK;
}

const nt_pass nt_pass_divergence = {
    .name = "divergence",
    .summary = "Mark what may differ between the lanes of a subgroup",
    .alias = "nir_divergence_analysis",
    .needs_structure = true,
    .keeps_marks = true,
    .run_function = run,
};
