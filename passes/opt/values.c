/* See values.h. */
#include "passes/opt/values.h"

#include "ir/eval/eval.h"

bool nt_can_fold(const nt_shader *shader, nt_op op) {
    if (shader->info.float_controls == shader->info.possible_float_controls)
        return true;
    const nt_op_info *info = &nt_op_infos[op];
    bool has_floats = nt_type_base(info->dest_type) == NT_TYPE_float;
    for (unsigned i = 0; i < info->num_srcs; i++)
        has_floats |= nt_type_base(info->src_types[i]) == NT_TYPE_float;
    return !has_floats;
}

void nt_fold_alu(const nt_shader *shader, const nt_instr *alu, const uint64_t *const *values,
                 uint64_t *result) {
    nt_constant swizzled[NT_MAX_SRCS];
    const uint64_t *srcs[NT_MAX_SRCS];
    for (unsigned i = 0; i < alu->num_srcs; i++) {
        for (unsigned c = 0, channels = nt_alu_channels(alu, i); c < channels; c++)
            swizzled[i][c] = values[i][nt_swizzle_at(alu->srcs[i].swizzle, c)];
        srcs[i] = swizzled[i];
    }
    nt_alu_call call = {
        .info = nt_op_row(alu->op, shader->releases),
        .float_controls = shader->info.float_controls,
        .bit_size = nt_alu_bit_size(alu),
        .num_components = alu->num_components,
        .release = nt_newest_release(shader->releases),
    };
    nt_eval_alu(&call, srcs, result);
}

bool nt_may_read_deref(const nt_use *use, const nt_instr *deref) {
    uint32_t modes = nt_as_deref(deref)->modes;
    switch (use->user->kind) {
    case NT_KIND_JUMP: return false;
    case NT_KIND_PHI: return !(modes & (NT_MODE_shader_in | NT_MODE_shader_out | NT_MODE_uniform));
    case NT_KIND_DEREF: return use != use->user->srcs || modes & nt_as_deref(use->user)->modes;
    default: return true;
    }
}
