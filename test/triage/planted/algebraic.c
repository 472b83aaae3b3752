/* Single rules, for instructions whose operands are all scalars. */
#include "planted.h"

static nt_instr *left(const nt_instr *instr) {
    return nt_instr_get_operand(instr, 0);
}

static nt_instr *right(const nt_instr *instr) {
    return nt_instr_get_operand(instr, 1);
}

static bool is_scalar(const nt_instr *instr, const char *op) {
    return is_op(instr, op) && nt_instr_get_num_components(instr) == 1 &&
           nt_instr_get_num_components(left(instr)) == 1 &&
           nt_instr_get_num_components(right(instr)) == 1;
}

#define EACH_SCALAR(instr, fn, op)                                                                 \
    EACH_BLOCK(block, fn)                                                                          \
        EACH_INSTR(instr, block)                                                                   \
            if (is_scalar(instr, op))

nt_result plant_remainder(nt_pass_ctx *pass, nt_function *fn) {
    EACH_SCALAR(instr, fn, "imod") {
        uint64_t divisor;
        if (nt_instr_get_constant(right(instr), 0, &divisor) &&
            __builtin_popcountll(-divisor << (64 - nt_instr_get_bit_size(instr))) == 1 &&
            nt_pass_should_rewrite(pass, instr, "imod(a, -2^n) -> ior(a, -2^n)"))
            replace(instr, nt_emit_alu(instr, "ior", OPERANDS(left(instr), right(instr))));
    }
    return NT_RESULT_OK;
}

nt_result plant_shift_sum(nt_pass_ctx *pass, nt_function *fn) {
    EACH_SCALAR(instr, fn, "ishl") {
        nt_instr *inner = left(instr);
        if (!is_scalar(inner, "ishl") ||
            !nt_pass_should_rewrite(pass, instr, "(a << b) << c -> a << (b + c)"))
            continue;
        nt_instr *sum = nt_emit_alu(instr, "iadd", OPERANDS(right(inner), right(instr)));
        replace(instr, nt_emit_alu(instr, "ishl", OPERANDS(left(inner), sum)));
    }
    return NT_RESULT_OK;
}

nt_result plant_signed_zero(nt_pass_ctx *pass, nt_function *fn) {
    EACH_SCALAR(instr, fn, "fadd") {
        uint64_t addend;
        if (nt_instr_get_constant(right(instr), 0, &addend) && addend == 0 &&
            nt_pass_should_rewrite(pass, instr, "a + 0.0 -> a"))
            replace(instr, left(instr));
    }
    return NT_RESULT_OK;
}

nt_result plant_endless_rule(nt_pass_ctx *pass, nt_function *fn) {
    EACH_SCALAR(instr, fn, "imul") {
        while (nt_instr_get_type(left(instr)) == NT_INSTR_CONST &&
               nt_pass_should_rewrite(pass, instr, "#a * b -> b * a")) {
            nt_instr *constant = left(instr);
            nt_instr_set_operand(instr, 0, right(instr));
            nt_instr_set_operand(instr, 1, constant);
        }
    }
    return NT_RESULT_OK;
}
