/* Phis become registers, one block at a time. */
#include "planted.h"

typedef enum fault { IN_SEQUENCE, READ_AT_USE, ALWAYS_32_BITS } fault;

static nt_instr *after_phis(const nt_block *block) {
    nt_instr *instr = nt_block_get_first_instr(block);
    while (is_op(instr, "phi"))
        instr = nt_instr_get_next(instr);
    return instr;
}

static nt_instr *declare(nt_function *fn, const nt_instr *phi) {
    nt_instr *top = after_phis(nt_function_get_first_block(fn));
    nt_instr *reg = nt_emit_intrinsic(top, "decl_reg", NULL, 0, 32, 1);
    nt_instr_set_index(reg, "bit_size", (int32_t)nt_instr_get_bit_size(phi));
    nt_instr_set_index(reg, "num_components", (int32_t)nt_instr_get_num_components(phi));
    nt_instr_set_index(reg, "divergent", true);
    return reg;
}

static nt_instr *load(nt_instr *before, nt_instr *reg, const nt_instr *like) {
    return nt_emit_intrinsic(before, "load_reg", OPERANDS(reg), nt_instr_get_bit_size(like),
                             nt_instr_get_num_components(like));
}

static nt_instr *store(nt_instr *before, nt_instr *value, nt_instr *reg) {
    return nt_emit_intrinsic(before, "store_reg", OPERANDS(value, reg), 0, 0);
}

static void store_operands(nt_instr *phi, nt_instr *reg, fault planted) {
    for (unsigned i = 0; i < nt_instr_get_num_operands(phi); i++) {
        nt_instr *edge = nt_block_get_terminator(nt_instr_get_phi_source(phi, i));
        nt_instr *value = nt_instr_get_operand(phi, i);
        if (planted == IN_SEQUENCE && is_op(value, "load_reg") &&
            nt_instr_get_block(value) == nt_instr_get_block(phi))
            value = load(edge, nt_instr_get_operand(value, 0), value);
        store(edge, value, reg);
    }
}

static void lower_phi(nt_function *fn, nt_instr *phi, fault planted) {
    nt_instr *body = after_phis(nt_instr_get_block(phi)), *reg = declare(fn, phi);
    store_operands(phi, reg, planted);
    for (nt_use *use; planted == READ_AT_USE && (use = nt_instr_get_first_use(phi));) {
        nt_instr_set_operand(nt_use_get_user(use), nt_use_get_operand_index(use),
                             load(nt_use_get_place(use), reg, phi));
    }
    replace(phi, load(body, reg, phi));
    if (planted == ALWAYS_32_BITS)
        nt_instr_set_index(reg, "bit_size", 32);
}

static nt_result lower(nt_pass_ctx *pass, nt_function *fn, fault planted) {
    EACH_BLOCK(block, fn) {
        nt_instr *phi = nt_block_get_first_instr(block);
        if (!is_op(phi, "phi") || !nt_pass_should_rewrite(pass, phi, "phis lowered"))
            continue;
        for (; is_op(phi, "phi"); phi = nt_block_get_first_instr(block))
            lower_phi(fn, phi, planted);
    }
    return NT_RESULT_OK;
}

nt_result plant_swap(nt_pass_ctx *pass, nt_function *fn) {
    return lower(pass, fn, IN_SEQUENCE);
}

nt_result plant_lost_copy(nt_pass_ctx *pass, nt_function *fn) {
    return lower(pass, fn, READ_AT_USE);
}

nt_result plant_register_size(nt_pass_ctx *pass, nt_function *fn) {
    return lower(pass, fn, ALWAYS_32_BITS);
}

nt_result plant_store_between_phis(nt_pass_ctx *pass, nt_function *fn) {
    EACH_BLOCK(block, fn) {
        EACH_INSTR(phi, block) {
            if (is_op(phi, "phi") && nt_pass_should_rewrite(pass, phi, "phi stored"))
                force_after(phi, store(after_phis(block), phi, declare(fn, phi)));
        }
    }
    return NT_RESULT_OK;
}
