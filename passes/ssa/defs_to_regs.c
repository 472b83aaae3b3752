/* Gives a register to each value that leaves its block, and to constants and undefs, so that blocks
 * can be rearranged with no thought for dominance. Derefs stay values. */
#include "passes/ssa/registers.h"

typedef struct {
    int64_t block;
} options;

static bool is_read_elsewhere(const nt_instr *value) {
    /* What an `if` or a phi reads must be a value, and a load in that block is as good as any. */
    bool is_load = value->op == NT_INTR_load_reg;
    nt_foreach_use(use, value) {
        const nt_instr *site = nt_use_site(use);
        if (site->block != value->block || (site->kind == NT_KIND_JUMP && !is_load))
            return true;
    }
    return false;
}

static bool is_only_stored(const nt_instr *value) {
    const nt_use *use = value->uses;
    return use && !use->next && use->user == value->next && use->user->op == NT_INTR_store_reg;
}

/* False of everything that the pass leaves behind, so a second run changes nothing. */
static bool needs_reg(const nt_instr *value) {
    if (nt_is_deref(value) || value->op == NT_INTR_decl_reg)
        return false;
    if (nt_is_const(value))
        return !is_only_stored(value);
    return nt_is_undef(value) || is_read_elsewhere(value);
}

/* The store goes right after `after`, and is returned. */
static nt_instr *lower(nt_builder *decls, nt_instr *value, nt_instr *after) {
    decls->offset = value->offset;
    nt_instr *reg = nt_declare_reg_for(decls, value);
    while (value->uses)
        nt_read_operand_from(value->uses, reg);

    if (nt_is_undef(value)) {
        decls->before = decls->before == value ? value->next : decls->before;
        nt_remove(value);
        return NULL;
    }
    nt_builder b = nt_builder_before(after->next);
    b.offset = value->offset;
    return nt_build_store_reg(&b, value, reg);
}

static void lower_block(nt_pass_ctx *ctx, nt_builder *decls, nt_block *block) {
    nt_instr *last_phi = nt_after_phis(block)->prev;
    nt_foreach_instr(value, block) {
        if (!needs_reg(value) || !nt_should_rewrite(ctx, value, "lowered"))
            continue;
        if (nt_is_phi(value))
            last_phi = lower(decls, value, last_phi);
        else
            lower(decls, value, value);
    }
}

static nt_status run(nt_pass_ctx *ctx, nt_function *fn) {
    const options *opts = nt_pass_options(ctx);
    return nt_lower_blocks(ctx, fn, opts->block, lower_block);
}

const nt_pass nt_pass_defs_to_regs = {
    .name = "defs-to-regs",
    .summary = "Give a register to each value that leaves its block",
    .alias = "nir_lower_ssa_defs_to_regs_block",
    .options = NT_OPTIONS(options, NT_BLOCK_OPTION(options)),
    .run_function = run,
};
