#include "triage/generate/traits.h"

#include "ir/query.h"
#include "ir/reshape.h"
#include "utils/span.h"

/* By bit. */
static const char trait_names[][20] = {
    "calls",       "return",          "halt",         "continue-construct", "free-continue",
    "registers",   "copies",          "vector-index", "memory-derefs",      "wide-vectors",
    "float-flags", "wide-booleans",   "io-variables", "lowered-io",         "initializers",
    "goto",        "compute",         "fragment",     "other-stage",        "whole-copies",
    "vector-io",   "sized-ballots",   "vector-alu",   "lowered-memory",     "merged-varyings",
    "memcpy",      "new-comparisons",
};

bool nt_traits_parse(nt_span names, nt_traits *traits) {
    *traits = 0;
    while (names.length && !nt_span_is(names, "-")) {
        nt_span name = nt_span_cut(&names, ',');
        unsigned bit = 0;
        while (bit < NT_COUNT(trait_names) && !nt_span_is(name, trait_names[bit]))
            bit++;
        nt_traits named = bit < NT_COUNT(trait_names) ? 1U << bit
                          : nt_span_is(name, "early") ? NT_EARLY_TRAITS
                          : nt_span_is(name, "late")  ? NT_LATE_TRAITS
                                                      : 0;
        if (!named)
            return false;
        *traits |= named;
    }
    return true;
}

void nt_traits_print(nt_traits traits, nt_buf *out) {
    for (; traits; traits &= traits - 1)
        nt_buf_printf(out, "%s%s", trait_names[__builtin_ctz(traits)],
                      traits & (traits - 1) ? "," : "");
}

nt_traits nt_traits_lacking_in(nt_releases releases) {
    return (releases & NT_FEATURE_continue_constructs ? NT_TRAIT_FREE_CONTINUE : 0) |
           (nt_all_have(releases, NT_FEATURE_fp_math_ctrl) ? 0 : NT_TRAIT_FLOAT_FLAGS);
}

static bool is_vector(const nt_instr *deref) {
    return nt_is_deref(deref) && nt_as_deref(deref)->type->cls == NT_CLASS_VECTOR;
}

static nt_traits of_deref(const nt_instr *instr) {
    uint32_t modes = nt_as_deref(instr)->modes;
    uint32_t private = NT_MODE_function_temp | NT_MODE_shader_temp | NT_MODE_uniform |
                       NT_MODE_image | NT_MODE_system;
    nt_traits traits = modes & (NT_MODE_shader_in | NT_MODE_shader_out) ? NT_TRAIT_IO_VARIABLES
                       : modes & ~private                               ? NT_TRAIT_MEMORY_DEREFS
                                                                        : 0;
    if (instr->op == NT_OP_deref_array && is_vector(nt_src(instr, 0)))
        traits |= NT_TRAIT_VECTOR_INDEX;
    return traits;
}

static bool is_new_comparison(nt_op op) {
    return op == NT_ALU_ford || op == NT_ALU_funord || op == NT_ALU_fneo || op == NT_ALU_fequ ||
           op == NT_ALU_fltu || op == NT_ALU_fgeu || op == NT_ALU_bitz || op == NT_ALU_bitnz;
}

static nt_traits of_instr(const nt_instr *instr) {
    const nt_cf *block = &instr->block->cf;
    switch (instr->op) {
    case NT_JUMP_return: return NT_TRAIT_RETURN;
    case NT_JUMP_halt: return NT_TRAIT_HALT;
    case NT_JUMP_continue:
        return nt_enclosing_loop(block)->continue_list.first ? 0 : NT_TRAIT_FREE_CONTINUE;
    case NT_JUMP_break: return nt_in_continue_construct(block) ? NT_TRAIT_FREE_CONTINUE : 0;
    case NT_INTR_store_ssbo:
    case NT_INTR_ssbo_atomic:
    case NT_INTR_ssbo_atomic_swap:
    case NT_INTR_store_global:
    case NT_INTR_global_atomic:
    case NT_INTR_global_atomic_swap:
    case NT_INTR_store_shared:
    case NT_INTR_shared_atomic:
    case NT_INTR_shared_atomic_swap:
    case NT_INTR_image_store:
    case NT_INTR_image_atomic: return NT_TRAIT_LOWERED_MEMORY;
    case NT_INTR_memcpy_deref: return NT_TRAIT_MEMCPY;
    case NT_INTR_decl_reg: return NT_TRAIT_REGISTERS;
    case NT_INTR_copy_deref:
        return NT_TRAIT_COPIES | (is_vector(nt_src(instr, 0)) ? 0 : NT_TRAIT_WHOLE_COPIES);
    default: break;
    }
    if (nt_is_deref(instr))
        return of_deref(instr);
    nt_traits traits = instr->num_components > 4 ? NT_TRAIT_WIDE_VECTORS : 0;
    if (nt_is_alu(instr) && instr->num_components > 1 && !nt_is_vec_or_mov(instr))
        traits |= NT_TRAIT_VECTOR_ALU;
    if (is_new_comparison(instr->op))
        traits |= NT_TRAIT_NEW_COMPARISONS;
    unsigned flags = instr->flags & NT_FP_FLAGS;
    if (nt_is_alu(instr) && flags && flags != nt_info(instr)->fp_flags)
        traits |= NT_TRAIT_FLOAT_FLAGS;
    if (instr->kind == NT_KIND_INTRINSIC && nt_find_index(instr, NT_IDX_io_semantics))
        traits |= NT_TRAIT_LOWERED_IO | (nt_intrinsic_width(instr) > 1 ? NT_TRAIT_VECTOR_IO : 0);
    return traits;
}

static nt_traits of_variables(const nt_var *first) {
    for (const nt_var *var = first; var; var = var->next) {
        if (var->init && var->mode != NT_MODE_uniform && var->mode != NT_MODE_constant)
            return NT_TRAIT_INITIALIZERS;
    }
    return 0;
}

nt_traits nt_traits_of(const nt_shader *shader) {
    nt_traits traits = shader->info.stage == NT_STAGE_COMPUTE    ? NT_TRAIT_COMPUTE
                       : shader->info.stage == NT_STAGE_FRAGMENT ? NT_TRAIT_FRAGMENT
                                                                 : NT_TRAIT_OTHER_STAGE;
    traits |= of_variables(shader->vars);
    if (shader->functions != shader->last_function)
        traits |= NT_TRAIT_CALLS;
    nt_foreach_body(fn, shader) {
        traits |= of_variables(fn->vars) | (fn->unstructured ? NT_TRAIT_GOTO : 0);
        nt_foreach_block(block, fn) {
            const nt_cf *owner = nt_parent(&block->cf);
            if (owner && owner->kind == NT_CF_LOOP && nt_as_loop(owner)->continue_list.first)
                traits |= NT_TRAIT_CONTINUE_CONSTRUCT;
            nt_foreach_instr_and_jump(instr, block)
                traits |= of_instr(instr);
        }
    }
    return traits;
}
