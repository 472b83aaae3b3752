/* Small edits that several ways into and out of SSA have in common. */
#include "passes/ssa/registers.h"

void nt_read_operand_from(nt_use *use, nt_instr *reg) {
    const nt_instr *value = use->def;
    nt_builder b = nt_builder_before(nt_use_site(use));
    nt_instr *load = nt_read_reg(&b, reg);
    nt_set_use(use, load);
    if (nt_is_phi(use->user))
        return;
    nt_foreach_operand(other, use->user) {
        if (other->def == value)
            nt_set_use(other, load);
    }
}

nt_instr *nt_copy_value_to_use(nt_use *use) {
    nt_instr *site = nt_use_site(use), *copy = nt_instr_copy(site->block->fn, use->def);
    for (unsigned i = 0; i < copy->num_srcs; i++)
        nt_set_src(copy, i, nt_src(use->def, i));
    nt_insert_before(site, copy);
    nt_set_use(use, copy);
    return copy;
}

nt_instr *nt_new_phi_for(nt_block *block, unsigned bit_size, unsigned num_components) {
    const nt_cfg_node *node = &nt_cfg(block->fn)->nodes[block->index];
    nt_instr *phi = nt_instr_new(block->fn, NT_OP_phi, node->num_preds, bit_size, num_components);
    for (uint32_t i = 0; i < node->num_preds; i++)
        phi->srcs[i].edge = node->preds[i]->last;
    return phi;
}

nt_status nt_lower_blocks(nt_pass_ctx *ctx, nt_function *fn, int64_t only,
                          void (*lower)(nt_pass_ctx *, nt_builder *decls, nt_block *)) {
    const nt_graph *graph = nt_cfg(fn);
    if (only != INT64_MAX && (only < 0 || only >= graph->num_blocks))
        return nt_refuse(ctx, fn, "it has no block of that number");
    nt_builder decls = nt_builder_for_decls(fn);
    nt_foreach_block(block, fn) {
        if (only == INT64_MAX || only == block->index)
            lower(ctx, &decls, block);
    }
    return NT_OK;
}
