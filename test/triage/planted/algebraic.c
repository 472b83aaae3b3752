/* Single rules, for instructions whose operands are all scalars. */
#include "test/triage/planted/planted.h"

static bool is_scalar(const nt_instr *instr, nt_op op) {
    return instr->op == op && instr->num_components == 1 && nt_src(instr, 0)->num_components == 1 &&
           nt_src(instr, 1)->num_components == 1;
}

static bool is_constant(const nt_instr *instr, unsigned i) {
    return nt_src(instr, i)->kind == NT_KIND_CONST;
}

static uint64_t right_constant(const nt_instr *instr) {
    return nt_const_values(nt_src(instr, 1))[0];
}

#define nt_foreach_scalar(instr, fn, op)                                                           \
    nt_foreach_block(block, fn)                                                                    \
        nt_foreach_instr(instr, block)                                                             \
            if (is_scalar(instr, op))

static void rewrite(nt_instr *instr, nt_op op, nt_instr *x, nt_instr *y) {
    nt_builder b = nt_builder_before(instr);
    nt_replace(instr, nt_build2(&b, op, x, y));
}

nt_status plant_remainder(nt_pass_ctx *ctx, nt_function *fn) {
    nt_foreach_scalar(instr, fn, NT_ALU_imod) {
        if (is_constant(instr, 1) &&
            __builtin_popcountll(-right_constant(instr) & nt_bit_mask(instr->bit_size)) == 1 &&
            nt_should_rewrite(ctx, instr, "imod(a, -2^n) -> ior(a, -2^n)"))
            rewrite(instr, NT_ALU_ior, nt_src(instr, 0), nt_src(instr, 1));
    }
    return NT_OK;
}

nt_status plant_shift_sum(nt_pass_ctx *ctx, nt_function *fn) {
    nt_foreach_scalar(instr, fn, NT_ALU_ishl) {
        nt_instr *inner = nt_src(instr, 0);
        nt_builder b = nt_builder_before(instr);
        if (is_scalar(inner, NT_ALU_ishl) &&
            nt_should_rewrite(ctx, instr, "(a << b) << c -> a << (b + c)"))
            rewrite(instr, NT_ALU_ishl, nt_src(inner, 0),
                    nt_build2(&b, NT_ALU_iadd, nt_src(inner, 1), nt_src(instr, 1)));
    }
    return NT_OK;
}

nt_status plant_signed_zero(nt_pass_ctx *ctx, nt_function *fn) {
    nt_foreach_scalar(instr, fn, NT_ALU_fadd) {
        if (is_constant(instr, 1) && right_constant(instr) == 0 &&
            nt_should_rewrite(ctx, instr, "a + 0.0 -> a"))
            nt_replace(instr, nt_src(instr, 0));
    }
    return NT_OK;
}

nt_status plant_endless_rule(nt_pass_ctx *ctx, nt_function *fn) {
    nt_foreach_scalar(instr, fn, NT_ALU_imul) {
        while (is_constant(instr, 0) && nt_should_rewrite(ctx, instr, "#a * b -> b * a")) {
            nt_instr *constant = nt_src(instr, 0);
            nt_set_src(instr, 0, nt_src(instr, 1));
            nt_set_src(instr, 1, constant);
        }
    }
    return NT_OK;
}
