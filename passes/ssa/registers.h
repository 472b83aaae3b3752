/* What the passes of this folder share when they move values into registers. */
#pragma once

#include "ir/analysis/loops.h"
#include "passes/pass.h"
#include "passes/ssa/ssa.h"

/* Where declarations go: the top of the function. */
static inline nt_builder nt_builder_for_decls(nt_function *fn) {
    return nt_builder_before(nt_after_phis(nt_first_block(&fn->body)));
}

static inline bool nt_reg_is_divergent(const nt_instr *reg) {
    return reg->flags & NT_DIVERGENT;
}

/* A plain register, with the index and the mark that say whether it is divergent. */
static inline nt_instr *nt_declare_reg(nt_builder *decls, unsigned bit_size,
                                       unsigned num_components, bool divergent) {
    nt_instr *reg = nt_build_decl_reg(decls, bit_size, num_components, 0, divergent);
    reg->flags = divergent ? NT_DIVERGENT : 0;
    return reg;
}

/* For passes that know nothing of divergence, which must therefore assume it. */
static inline nt_instr *nt_declare_reg_for(nt_builder *decls, const nt_instr *value) {
    return nt_declare_reg(decls, value->bit_size, value->num_components, true);
}

/* A load that has the register's mark. */
static inline nt_instr *nt_read_reg(nt_builder *b, nt_instr *reg) {
    nt_instr *load = nt_build_load_reg(b, reg);
    load->flags = reg->flags & NT_DIVERGENT;
    return load;
}

/* Makes this operand, and any other of the same instruction that has its value, read the register
 * just before. An operand of a phi reads it at the end of its predecessor. */
void nt_read_operand_from(nt_use *use, nt_instr *reg);
/* Puts a copy of the operand's value where it is read, makes the operand use that, and returns
 * it. */
nt_instr *nt_copy_value_to_use(nt_use *use);
/* Makes the uses of `value` after the loop pass through a new phi, if there are any. */
void nt_close_value(nt_instr *value, const nt_loop_info *loop);

/* By block index, the first instruction that is not a phi; found once, for a block may have
 * thousands of phis. Start with a zeroed array. */
static inline nt_instr *nt_remember_after_phis(nt_instr **known, const nt_block *block) {
    if (!known[block->index])
        known[block->index] = nt_after_phis(block);
    return known[block->index];
}

/* A phi, not yet inserted, with an edge for each predecessor of `block` and no values. */
nt_instr *nt_new_phi_for(nt_block *block, unsigned bit_size, unsigned num_components);

/* The option `block=N` of phis-to-regs and defs-to-regs: calls `lower` on that block, or on all. */
#define NT_BLOCK_OPTION(T)                                                                         \
    NT_INT_OR_ALL(T, block, "block", INT64_MAX, "The number of the one block to work on")
nt_status nt_lower_blocks(nt_pass_ctx *ctx, nt_function *fn, int64_t only,
                          void (*lower)(nt_pass_ctx *, nt_builder *decls, nt_block *));
