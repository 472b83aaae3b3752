/* Evaluates what has only constant operands, in source order, so that whole trees fold in one run.
 * Where an opcode's result is undefined it gets the evaluator's value. Kills, subgroup
 * operations and textures get simpler where one constant operand is enough for that. */
#include <math.h>

#include "passes/opt/values.h"
#include "utils/floats.h"

/* Removes an instruction that has no users, and the constants that only it used. */
static void remove_with_consts(nt_instr *instr) {
    nt_foreach_operand(use, instr) {
        nt_instr *operand = use->def;
        nt_set_use(use, NULL);
        if (!operand->uses && nt_is_const(operand))
            nt_remove(operand);
    }
    nt_remove(instr);
}

static void replace_by_const(nt_instr *instr, const uint64_t *values) {
    nt_builder b = nt_builder_before(instr);
    nt_replace_uses(instr, nt_build_const(&b, values, instr->bit_size, instr->num_components));
    remove_with_consts(instr);
}

/* ---- ALU instructions */

/* `chosen` stands for the operand that is not a constant, if there is one. */
static void evaluate(const nt_instr *alu, const uint64_t *chosen, uint64_t *result) {
    const uint64_t *values[NT_MAX_SRCS];
    for (unsigned i = 0; i < alu->num_srcs; i++)
        values[i] = nt_is_const(nt_src(alu, i)) ? nt_const_values(nt_src(alu, i)) : chosen;
    nt_fold_alu(alu->block->fn->shader, alu, values, result);
}

static bool is_lone_choice_of_consts(const nt_instr *value) {
    return value->op == NT_ALU_bcsel && value->num_components == 1 && !value->uses->next &&
           nt_is_const(nt_src(value, 1)) && nt_is_const(nt_src(value, 2));
}

/* op(bcsel(c, 1, 2), 3) becomes bcsel(c, op(1, 3), op(2, 3)). */
static void fold_choice(nt_instr *alu, nt_instr *select) {
    nt_builder b = nt_builder_before(alu);
    nt_alu_src srcs[3] = {{nt_src(select, 0), nt_splat(nt_swizzle_at(select->srcs[0].swizzle, 0))}};
    for (unsigned i = 1; i < 3; i++) {
        unsigned component = nt_swizzle_at(select->srcs[i].swizzle, 0);
        nt_constant result;
        evaluate(alu, nt_const_values(nt_src(select, i)) + component, result);
        srcs[i] = (nt_alu_src){nt_build_const(&b, result, alu->bit_size, alu->num_components),
                               NT_IDENTITY};
    }
    nt_replace_uses(alu, nt_build_alu(&b, NT_ALU_bcsel, srcs, alu->num_components));
    remove_with_consts(alu);
    remove_with_consts(select);
}

static void fold_alu(nt_pass_ctx *ctx, nt_instr *alu) {
    nt_instr *select = NULL;
    nt_foreach_operand(use, alu) {
        if (nt_is_const(use->def))
            continue;
        if (select || !is_lone_choice_of_consts(use->def) || nt_is_vec_or_mov(alu))
            return;
        select = use->def;
    }
    if (!nt_can_fold(alu->block->fn->shader, alu->op) ||
        !nt_should_rewrite(ctx, alu, select ? "through-select" : "alu"))
        return;
    if (select) {
        fold_choice(alu, select);
        return;
    }
    nt_constant result;
    evaluate(alu, NULL, result);
    replace_by_const(alu, result);
}

/* ---- Intrinsics */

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

/* ---- Textures */

static void remove_operand(nt_instr *tex, nt_use *use) {
    for (; use + 1 != tex->srcs + tex->num_srcs; use++) {
        nt_set_use(use, use[1].def);
        use->tex_src = use[1].tex_src;
    }
    nt_set_use(use, NULL);
    tex->num_srcs--;
}

static bool is_zero(const nt_instr *constant) {
    uint64_t bits = 0;
    for (unsigned i = 0; i < constant->num_components; i++)
        bits |= nt_const_values(constant)[i];
    return !bits;
}

/* Whether the instruction can do without this constant operand. */
static bool is_needless(const nt_use *use) {
    switch (use->tex_src) {
    case NT_TEX_SRC_bias: return use->user->op == NT_TEX_txb && is_zero(use->def);
    case NT_TEX_SRC_offset: return is_zero(use->def);
    case NT_TEX_SRC_texture_offset:
    case NT_TEX_SRC_sampler_offset: return true;
    default: return false;
    }
}

static void fold_texture(nt_pass_ctx *ctx, nt_instr *tex) {
    for (uint32_t i = tex->num_srcs; i--;) {
        nt_use *use = &tex->srcs[i];
        if (!nt_is_const(use->def) || !is_needless(use) || !nt_should_rewrite(ctx, tex, "texture"))
            continue;
        if (use->tex_src == NT_TEX_SRC_bias)
            tex->op = NT_TEX_tex;
        else if (use->tex_src == NT_TEX_SRC_texture_offset)
            nt_as_tex(tex)->texture_index += nt_const_values(use->def)[0];
        else if (use->tex_src == NT_TEX_SRC_sampler_offset)
            nt_as_tex(tex)->sampler_index += nt_const_values(use->def)[0];
        remove_operand(tex, use);
    }
}

/* ---- The pass */

static nt_status run(nt_pass_ctx *ctx, nt_function *fn) {
    nt_foreach_block(block, fn) {
        nt_foreach_instr(instr, block) {
            if (nt_is_alu(instr)) {
                fold_alu(ctx, instr);
            } else if (instr->kind == NT_KIND_INTRINSIC && instr->num_srcs &&
                       nt_is_const(nt_src(instr, 0))) {
                fold_intrinsic(ctx, instr);
            } else if (instr->kind == NT_KIND_TEX) {
                fold_texture(ctx, instr);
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
