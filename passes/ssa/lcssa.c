/* Loop-closed SSA: a value leaves a loop only through a phi in the block after it.
 *     loop { %1 = ...; break } use %1        loop { %1 = ...; break } %2 = phi %1; use %2
 * A deref may not pass through a phi, so it is copied to its use. Code is visited backwards, which
 * brings the operands of such a copy up after it. */
#include "passes/ssa/registers.h"

typedef struct {
    bool skip_invariants, skip_bool_invariants;
} options;

/* How many loops the use has left, from `loop` outward. A use that cannot be reached says nothing
 * about dominance, so a phi for it might be invalid. */
static uint32_t loops_left(const nt_use *use, const nt_loop_info *loop) {
    const nt_block *block = nt_use_site(use)->block;
    if (nt_loop_holds(loop, block) || !nt_is_reachable(nt_dominance(block->fn), block))
        return 0;
    const nt_loop_info *common = nt_loop_holding(loop, block);
    return loop->depth - (common ? common->depth : 0);
}

static uint32_t most_loops_left(const nt_instr *value, const nt_loop_info *loop) {
    uint32_t most = 0;
    nt_foreach_use(use, value) {
        uint32_t left = loops_left(use, loop);
        most = NT_MAX(most, left);
    }
    return most;
}

/* Gives the value a phi after each of `count` loops, and moves each use only once. */
static void close_loops(nt_instr *value, const nt_loop_info *loop, uint32_t count) {
    nt_instr *forms[count + 1]; /* by the number of loops left */
    forms[0] = value;
    const nt_loop_info *left = loop;
    for (uint32_t i = 1; i <= count; i++, left = left->parent) {
        nt_block *exit = nt_block_after(&left->loop->cf);
        forms[i] = nt_new_phi_for(exit, value->bit_size, value->num_components);
        forms[i]->offset = value->offset;
        nt_insert_before(exit->first, forms[i]);
    }
    nt_foreach_use(use, value) {
        uint32_t i = loops_left(use, loop);
        if (i)
            nt_set_use(use, forms[NT_MIN(i, count)]);
    }
    for (uint32_t i = 1; i <= count; i++) {
        nt_foreach_operand(use, forms[i])
            nt_set_use(use, forms[i - 1]);
    }
}

void nt_close_value(nt_instr *value, const nt_loop_info *loop) {
    if (most_loops_left(value, loop))
        close_loops(value, loop, 1);
}

static void copy_to_escaping_uses(const nt_instr *deref, const nt_loop_info *loop) {
    nt_foreach_use(use, deref) {
        if (loops_left(use, loop))
            nt_copy_value_to_use(use);
    }
}

void nt_loop_to_lcssa(nt_arena *scratch, nt_loop *loop) {
    (void)scratch;
    const nt_block *header = nt_first_block(&loop->body);
    const nt_graph *graph = nt_cfg(header->fn);
    const nt_loop_info *info = nt_loops(header->fn)->innermost[header->index];
    for (uint32_t i = info->last; i >= info->first; i--) {
        nt_foreach_instr_reverse(value, graph->nodes[i].block) {
            if (nt_is_deref(value))
                copy_to_escaping_uses(value, info);
            else
                nt_close_value(value, info);
        }
    }
}

static void close_or_copy(nt_pass_ctx *ctx, nt_instr *value, const nt_loop_info *loop) {
    uint32_t wanted = most_loops_left(value, loop), count = 0;
    if (nt_is_deref(value)) {
        if (wanted && nt_should_rewrite(ctx, value, "closed"))
            copy_to_escaping_uses(value, loop);
        return;
    }
    while (count < wanted && nt_should_rewrite(ctx, value, "closed"))
        count++;
    if (count)
        close_loops(value, loop, count);
}

static nt_status run(nt_pass_ctx *ctx, nt_function *fn) {
    const options *opts = nt_pass_options(ctx);
    const nt_loop_nest *nest = nt_loops(fn);
    if (!nest->num_loops)
        return NT_OK;
    const uint32_t *varies = opts->skip_invariants ? nt_variation_depths(ctx->scratch, fn) : NULL;
    uint32_t num_ids = fn->num_ids;
    nt_foreach_block_reverse(block, fn) {
        if (!nest->innermost[block->index])
            continue;
        nt_foreach_instr_reverse(instr, block) {
            const nt_loop_info *loop = nest->innermost[block->index];
            if (varies && instr->id < num_ids &&
                (instr->bit_size != 1 || opts->skip_bool_invariants))
                loop = nt_loop_within_depth(loop, varies[instr->id]);
            if (loop)
                close_or_copy(ctx, instr, loop);
        }
    }
    return NT_OK;
}

const nt_pass nt_pass_lcssa = {
    .name = "lcssa",
    .summary = "Pass each value that leaves a loop through a phi",
    .alias = "nir_convert_to_lcssa",
    .options = NT_OPTIONS(options,
                          NT_FLAG(options, skip_invariants, "skip-invariants", false,
                                  "Leave out values that are the same on every trip, but booleans"),
                          NT_FLAG(options, skip_bool_invariants, "skip-bool-invariants", false,
                                  "With skip-invariants, leave out such booleans too")),
    .needs_structure = true,
    .run_function = run,
};
