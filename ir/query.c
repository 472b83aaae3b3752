#include "ir/query.h"

#include <ctype.h>

static bool has_reorder_flags(const nt_op_info *info) {
    const unsigned both = NT_CAN_ELIMINATE | NT_CAN_REORDER;
    return (info->flags & (both | NT_SUBGROUP | NT_QUADGROUP)) == both;
}

static bool can_reorder_load(const nt_instr *pointer) {
    if (!nt_is_deref(pointer))
        return false;
    uint32_t modes = nt_as_deref(pointer)->modes;
    if (modes != NT_MODE_system)
        return !(modes &
                 ~(uint32_t)(NT_MODE_shader_in | NT_MODE_uniform | NT_MODE_ubo | NT_MODE_constant));
    const nt_var *var = nt_deref_var(pointer);
    nt_op op = var ? nt_system_value_intrinsic(var->location) : NT_INTR_unknown;
    /* Those without an intrinsic of their own, such as the instance index, never change. */
    return var && (op == NT_INTR_unknown || has_reorder_flags(&nt_op_infos[op]));
}

bool nt_can_reorder(const nt_instr *intrinsic) {
    const nt_op_info *info = nt_info(intrinsic);
    int32_t access = nt_index_value(intrinsic, NT_IDX_access);
    if ((info->flags & (NT_SUBGROUP | NT_QUADGROUP)) || !(info->flags & NT_CAN_ELIMINATE) ||
        (access & NT_ACCESS_volatile))
        return false;
    if (access & NT_ACCESS_reorderable)
        return true;
    return intrinsic->op == NT_INTR_load_deref ? can_reorder_load(nt_src(intrinsic, 0))
                                               : has_reorder_flags(info);
}

bool nt_tex_has_implicit_derivative(const nt_instr *tex) {
    return tex->op == NT_TEX_tex || tex->op == NT_TEX_txb || tex->op == NT_TEX_lod ||
           tex->op == NT_TEX_tex_pre_dispatchable || nt_as_tex(tex)->implicit_lod;
}

nt_use *nt_tex_operand(const nt_instr *tex, nt_tex_src kind) {
    nt_foreach_operand(use, tex) {
        if (use->tex_src == kind)
            return use;
    }
    return NULL;
}

/* The float controls come in threes: for 16, 32 and 64 bits. */
static bool has_control(uint32_t controls, uint32_t at_16, unsigned bit_size) {
    return bit_size >= 16 && (controls & at_16 * (bit_size / 16));
}

bool nt_flushes_denorms(const nt_shader *shader, unsigned bit_size) {
    return has_control(shader->info.possible_float_controls, NT_FLOAT_CONTROLS_denorm_flush16,
                       bit_size);
}

bool nt_rounds_to_zero(const nt_shader *shader, unsigned bit_size) {
    return has_control(shader->info.possible_float_controls, NT_FLOAT_CONTROLS_round_zero16,
                       bit_size);
}

static unsigned preserved_at(uint32_t controls, unsigned type, unsigned bit_size) {
    if (nt_type_base(type) != NT_TYPE_float)
        return 0;
    bool zero = has_control(controls, NT_FLOAT_CONTROLS_signed_zero_preserve16, bit_size);
    bool inf = has_control(controls, NT_FLOAT_CONTROLS_inf_preserve16, bit_size);
    bool nan = has_control(controls, NT_FLOAT_CONTROLS_nan_preserve16, bit_size);
    return zero * NT_PRESERVE_SZ | inf * NT_PRESERVE_INF | nan * NT_PRESERVE_NAN;
}

static unsigned preserved_by_header(uint32_t controls, const nt_instr *alu) {
    if (controls < NT_FLOAT_CONTROLS_signed_zero_preserve16)
        return 0;
    const nt_op_info *info = nt_info(alu);
    unsigned flags = preserved_at(controls, info->dest_type, alu->bit_size);
    for (unsigned i = 0; i < alu->num_srcs; i++)
        flags |= preserved_at(controls, info->src_types[i], nt_src(alu, i)->bit_size);
    return flags;
}

unsigned nt_fp_flags(const nt_shader *shader, const nt_instr *alu) {
    unsigned flags = alu->flags & NT_FP_FLAGS;
    /* In 25.x the preserve bits are not printed, and those of an exact instruction may be set. */
    if ((flags & NT_EXACT) && !nt_has(shader, NT_FEATURE_fp_math_ctrl))
        return NT_FP_FLAGS;
    return flags | preserved_by_header(shader->info.possible_float_controls, alu);
}

unsigned nt_promised_fp_flags(const nt_shader *shader, const nt_instr *alu) {
    unsigned flags =
        alu->flags & (nt_may_have(shader, NT_FEATURE_fp_math_ctrl) ? NT_FP_FLAGS : NT_EXACT);
    if ((flags & NT_EXACT) && nt_has(shader, NT_FEATURE_exact_preserves_all))
        return NT_FP_FLAGS;
    return flags | preserved_by_header(shader->info.float_controls, alu);
}

unsigned nt_alu_bit_size(const nt_instr *alu) {
    const nt_op_info *info = &nt_op_infos[alu->op];
    if (!nt_type_size(info->dest_type))
        return alu->bit_size;
    for (unsigned i = 0; i < alu->num_srcs; i++) {
        if (!nt_type_size(info->src_types[i]))
            return nt_src(alu, i)->bit_size;
    }
    return 0;
}

unsigned nt_intrinsic_width(const nt_instr *intrinsic) {
    const nt_op_info *info = nt_info(intrinsic);
    if (nt_has_def(intrinsic) && !info->dest_components)
        return intrinsic->num_components;
    for (unsigned i = 0; i < NT_MIN(info->num_srcs, intrinsic->num_srcs); i++) {
        if (!info->src_components[i] && nt_src(intrinsic, i))
            return nt_src(intrinsic, i)->num_components;
    }
    return 0;
}

nt_var *nt_deref_var(const nt_instr *deref) {
    /* Unverified text can tie derefs in a ring; a slower pointer behind the first finds it. */
    const nt_instr *behind = deref;
    for (unsigned steps = 0; deref && nt_is_deref(deref) && deref->op != NT_OP_deref_cast;
         steps++) {
        if (deref->op == NT_OP_deref_var)
            return nt_as_deref(deref)->var;
        deref = nt_src(deref, 0);
        behind = steps & 1 ? nt_src(behind, 0) : behind;
        if (deref == behind)
            break;
    }
    return NULL;
}

nt_op nt_system_value_intrinsic(int32_t system_value) {
    const char *spelling = nt_spelling(NT_NAMES_system_value, (uint32_t)system_value);
    if (!spelling)
        return NT_INTR_unknown;
    if (system_value == NT_SYSTEM_VALUE_VERTICES_IN)
        return NT_INTR_load_patch_vertices_in;
    char name[80] = "load_";
    size_t length = strlen(name);
    for (const char *c = spelling + strlen("SYSTEM_VALUE_"); *c; c++)
        name[length++] = (char)tolower(*c);
    const nt_word *word = nt_lookup(NT_NAMES_intrinsic, (nt_span){name, length});
    return word ? word->value : NT_INTR_unknown;
}
