/* Turns registers back into values and phis. Arrays stay, as in Mesa. */
#include "passes/ssa/registers.h"

static nt_status run(nt_pass_ctx *ctx, nt_function *fn) {
    nt_instr_list regs = {0};
    nt_foreach_instr(reg, nt_first_block(&fn->body)) {
        if (reg->op != NT_INTR_decl_reg)
            continue;
        if (!nt_reg_is_plain(reg))
            nt_missed(ctx, reg, "not promoted: an array, or used as more than a register");
        else if (nt_should_rewrite(ctx, reg, "promoted"))
            nt_push(ctx->scratch, &regs, reg);
    }
    nt_regs_to_ssa(ctx->scratch, fn, &regs);
    return NT_OK;
}

const nt_pass nt_pass_regs_to_ssa = {
    .name = "regs-to-ssa",
    .summary = "Replace registers by values and phis",
    .alias = "nir_lower_reg_intrinsics_to_ssa",
    .run_function = run,
};
