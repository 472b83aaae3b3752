/* Evaluates what has only constant operands, in source order, so that whole trees fold in one run.
 * Where an opcode's result is undefined it gets the evaluator's value. */
#include <math.h>

#include "passes/opt/values.h"
#include "utils/floats.h"

static bool operands_are_const(const nt_instr *instr) {
    nt_foreach_operand(use, instr) {
        if (!nt_is_const(use->def))
            return false;
    }
    return true;
}

static void replace_by_const(nt_instr *instr, const uint64_t *values) {
    nt_builder b = nt_builder_before(instr);
    nt_replace(instr, nt_build_const(&b, values, instr->bit_size, instr->num_components));
}

static void fold_alu(nt_pass_ctx *ctx, const nt_shader *shader, nt_instr *alu) {
    if (!nt_should_rewrite(ctx, alu, "alu"))
        return;
    const uint64_t *values[NT_MAX_SRCS];
    for (unsigned i = 0; i < alu->num_srcs; i++)
        values[i] = nt_const_values(nt_src(alu, i));
    nt_constant result;
    nt_fold_alu(shader, alu, values, result);
    replace_by_const(alu, result);
}

static void fold_kill(nt_pass_ctx *ctx, nt_instr *kill, nt_op unconditional) {
    if (!nt_should_rewrite(ctx, kill, "kill"))
        return;
    nt_builder b = nt_builder_before(kill);
    if (nt_const_values(nt_src(kill, 0))[0])
        nt_build_intrinsic(&b, unconditional, NULL, 0, 0);
    nt_remove(kill);
}

/* A constant does not change from lane to lane, but infinity less infinity is no number. */
static void fold_derivative(nt_pass_ctx *ctx, nt_instr *instr) {
    const nt_instr *value = nt_src(instr, 0);
    for (unsigned i = 0; i < value->num_components; i++) {
        if (!isfinite(nt_float_value(nt_const_values(value)[i], value->bit_size)))
            return;
    }
    if (nt_should_rewrite(ctx, instr, "derivative"))
        replace_by_const(instr, (nt_constant){0});
}

/* The first operand is a constant, and so the same in all lanes. */
static void fold_intrinsic(nt_pass_ctx *ctx, nt_instr *instr) {
    switch (instr->op) {
    case NT_INTR_terminate_if: fold_kill(ctx, instr, NT_INTR_terminate); break;
    case NT_INTR_demote_if: fold_kill(ctx, instr, NT_INTR_demote); break;
    case NT_INTR_discard_if: fold_kill(ctx, instr, NT_INTR_discard); break;
    case NT_INTR_vote_any:
    case NT_INTR_vote_all:
    case NT_INTR_read_invocation:
    case NT_INTR_read_first_invocation:
    case NT_INTR_shuffle:
    case NT_INTR_shuffle_xor:
    case NT_INTR_shuffle_up:
    case NT_INTR_shuffle_down:
    case NT_INTR_quad_broadcast:
    case NT_INTR_quad_swap_horizontal:
    case NT_INTR_quad_swap_vertical:
    case NT_INTR_quad_swap_diagonal:
        if (instr->bit_size == nt_src(instr, 0)->bit_size &&
            nt_should_rewrite(ctx, instr, "subgroup"))
            nt_replace(instr, nt_src(instr, 0));
        break;
    case NT_INTR_vote_ieq:
        if (nt_should_rewrite(ctx, instr, "subgroup"))
            replace_by_const(instr, &(uint64_t){UINT64_MAX});
        break;
    default:
        if (nt_info(instr)->flags & NT_DERIVATIVE && instr->bit_size >= 16)
            fold_derivative(ctx, instr);
    }
}

static nt_status run(nt_pass_ctx *ctx, nt_function *fn) {
    nt_foreach_block(block, fn) {
        nt_foreach_instr(instr, block) {
            if (nt_is_alu(instr)) {
                if (operands_are_const(instr))
                    fold_alu(ctx, fn->shader, instr);
            } else if (instr->kind == NT_KIND_INTRINSIC && instr->num_srcs &&
                       nt_is_const(nt_src(instr, 0))) {
                fold_intrinsic(ctx, instr);
            }
        }
    }
    return NT_OK;
}

const nt_pass nt_pass_const_fold = {
    .name = "const-fold",
    .summary = "Evaluate instructions whose operands are constants",
    .alias = "nir_opt_constant_folding",
    .run_function = run,
};
