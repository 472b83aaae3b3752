/* Phis become registers, one block at a time. */
#include "passes/ssa/registers.h"
#include "test/triage/planted/planted.h"

typedef enum fault { IN_SEQUENCE, READ_AT_USE, ALWAYS_32_BITS } fault;

static void store_operands(nt_instr *phi, nt_instr *reg, fault planted) {
    nt_foreach_operand(use, phi) {
        nt_builder b = nt_builder_before(use->edge);
        nt_instr *value = use->def;
        if (planted == IN_SEQUENCE && value->op == NT_INTR_load_reg && value->block == phi->block)
            value = nt_read_reg(&b, nt_src(value, 0));
        nt_build_store_reg(&b, value, reg);
    }
}

static void lower_phi(nt_instr *phi, fault planted) {
    nt_builder decls = nt_builder_for_decls(phi->block->fn), b = nt_builder_after(phi);
    nt_instr *reg = nt_declare_reg_for(&decls, phi);
    store_operands(phi, reg, planted);
    while (planted == READ_AT_USE && phi->uses)
        nt_read_operand_from(phi->uses, reg);
    nt_replace(phi, nt_read_reg(&b, reg));
    if (planted == ALWAYS_32_BITS)
        nt_set_index(reg, NT_IDX_bit_size, 32);
}

static nt_status lower(nt_pass_ctx *ctx, nt_function *fn, fault planted) {
    nt_foreach_block(block, fn) {
        if (!nt_is_phi(block->first) || !nt_should_rewrite(ctx, block->first, "phis lowered"))
            continue;
        nt_foreach_phi(phi, block)
            lower_phi(phi, planted);
    }
    return NT_OK;
}

nt_status plant_swap(nt_pass_ctx *ctx, nt_function *fn) {
    return lower(ctx, fn, IN_SEQUENCE);
}

nt_status plant_lost_copy(nt_pass_ctx *ctx, nt_function *fn) {
    return lower(ctx, fn, READ_AT_USE);
}

nt_status plant_register_size(nt_pass_ctx *ctx, nt_function *fn) {
    return lower(ctx, fn, ALWAYS_32_BITS);
}

nt_status plant_store_between_phis(nt_pass_ctx *ctx, nt_function *fn) {
    nt_builder decls = nt_builder_for_decls(fn);
    nt_foreach_block(block, fn) {
        nt_foreach_phi(phi, block) {
            nt_builder b = nt_builder_before(phi->next);
            if (nt_should_rewrite(ctx, phi, "phi stored"))
                nt_build_store_reg(&b, phi, nt_declare_reg_for(&decls, phi));
        }
    }
    return NT_OK;
}
