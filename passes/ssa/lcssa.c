/* Loop-closed SSA: a value leaves a loop only through a phi in the block after it.
 *     loop { %1 = ...; break } use %1        loop { %1 = ...; break } %2 = phi %1; use %2
 * A deref may not pass through a phi, so it is copied to its use. Code is visited backwards, which
 * brings the operands of such a copy up after it. */
#include "passes/ssa/registers.h"

typedef struct {
    bool skip_invariants, skip_bool_invariants;
} options;

/* A use that cannot be reached says nothing about dominance, so a phi for it might be invalid. */
static bool escapes(const nt_use *use, const nt_loop_info *loop) {
    const nt_block *block = nt_use_site(use)->block;
    return !nt_loop_holds(loop, block) && nt_is_reachable(nt_dominance(block->fn), block);
}

static bool has_escaping_use(const nt_instr *value, const nt_loop_info *loop) {
    nt_foreach_use(use, value) {
        if (escapes(use, loop))
            return true;
    }
    return false;
}

nt_instr *nt_close_value(nt_instr *value, const nt_loop_info *loop) {
    if (!has_escaping_use(value, loop))
        return NULL;
    nt_block *exit = nt_block_after(&loop->loop->cf);
    nt_instr *phi = nt_new_phi_for(exit, value->bit_size, value->num_components);
    phi->offset = value->offset;
    nt_foreach_use(use, value) {
        if (escapes(use, loop))
            nt_set_use(use, phi);
    }
    nt_foreach_operand(use, phi)
        nt_set_use(use, value);
    nt_insert_before(exit->first, phi);
    return phi;
}

/* Returns what stands for the value after the loop, if that is one value. */
static nt_instr *close_or_copy(nt_instr *value, const nt_loop_info *loop) {
    if (!nt_is_deref(value))
        return nt_close_value(value, loop);
    nt_foreach_use(use, value) {
        if (escapes(use, loop))
            nt_copy_value_to_use(use);
    }
    return NULL;
}

void nt_loop_to_lcssa(nt_arena *scratch, nt_loop *loop) {
    (void)scratch;
    const nt_block *header = nt_first_block(&loop->body);
    const nt_graph *graph = nt_cfg(header->fn);
    const nt_loop_info *info = nt_loops(header->fn)->innermost[header->index];
    for (uint32_t i = info->last; i >= info->first; i--) {
        nt_foreach_instr_reverse(value, graph->nodes[i].block)
            close_or_copy(value, info);
    }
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
                (instr->bit_size != 1 || opts->skip_bool_invariants)) {
                while (loop && loop->depth > varies[instr->id])
                    loop = loop->parent;
            }
            for (nt_instr *value = instr; value && loop && has_escaping_use(value, loop) &&
                                          nt_should_rewrite(ctx, value, "closed");
                 loop = loop->parent)
                value = close_or_copy(value, loop);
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
