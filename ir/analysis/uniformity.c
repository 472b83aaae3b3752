/* The rules for one instruction: those of Mesa 26.2 when no driver option is set. */
#include "ir/analysis/divergence.h"
#include "ir/query.h"

enum {
    /* Where a variable has one address for all lanes. */
    COMMON_MODES = NT_MODE_uniform | NT_MODE_ubo | NT_MODE_push_const | NT_MODE_ssbo |
                   NT_MODE_shared | NT_MODE_task_payload | NT_MODE_global | NT_MODE_constant,
};

static bool is_idempotent(int32_t op) {
    switch (op) {
    case NT_ALU_imin:
    case NT_ALU_umin:
    case NT_ALU_fmin:
    case NT_ALU_imax:
    case NT_ALU_umax:
    case NT_ALU_fmax:
    case NT_ALU_iand:
    case NT_ALU_ior: return true;
    default: return false;
    }
}

static bool special_diverges(const nt_shader *shader, const nt_instr *instr, uint32_t srcs) {
    switch (instr->op) {
    case NT_INTR_reduce:
        return nt_index_value(instr, NT_IDX_cluster_size) &&
               (srcs || !is_idempotent(nt_index_value(instr, NT_IDX_reduction_op)));
    case NT_INTR_inclusive_scan:
        return srcs || !is_idempotent(nt_index_value(instr, NT_IDX_reduction_op));
    case NT_INTR_shuffle: return srcs == 3;
    case NT_INTR_decl_reg: return nt_index_value(instr, NT_IDX_divergent);
    case NT_INTR_load_output:
    case NT_INTR_load_per_vertex_output:
    case NT_INTR_load_per_primitive_output:
        return srcs || (shader->info.stage != NT_STAGE_TASK && shader->info.stage != NT_STAGE_MESH);
    case NT_INTR_load_per_view_output: return srcs || shader->info.stage == NT_STAGE_TESS_CTRL;
    default: return true;
    }
}

static bool intrinsic_diverges(const nt_shader *shader, const nt_instr *instr, uint32_t srcs) {
    const nt_op_info *info = nt_info(instr);
    int32_t access = nt_index_value(instr, NT_IDX_access);
    if (access & (NT_ACCESS_skip_helpers | NT_ACCESS_smem_amd))
        return access & NT_ACCESS_skip_helpers;
    switch (info->uniformity) {
    case NT_UNIFORM_ALWAYS: return false;
    case NT_UNIFORM_SOURCES:
        return srcs & (info->uniform_srcs |
                       (access & NT_ACCESS_non_uniform ? info->uniform_marked_srcs : 0));
    case NT_UNIFORM_SPECIAL: return special_diverges(shader, instr, srcs);
    default: return true;
    }
}

/* Without its `non-uniform` mark, the shader promises that all lanes pick the same resource. */
static bool tex_operand_counts(const nt_tex *tex, nt_tex_src kind) {
    switch (kind) {
    case NT_TEX_SRC_texture_deref:
    case NT_TEX_SRC_texture_handle:
    case NT_TEX_SRC_texture_offset:
    case NT_TEX_SRC_texture_heap_offset: return tex->texture_non_uniform;
    case NT_TEX_SRC_sampler_deref:
    case NT_TEX_SRC_sampler_handle:
    case NT_TEX_SRC_sampler_offset:
    case NT_TEX_SRC_sampler_heap_offset: return tex->sampler_non_uniform;
    default: return true;
    }
}

static bool tex_diverges(const nt_instr *instr, uint32_t srcs) {
    for (; srcs; srcs &= srcs - 1) {
        if (tex_operand_counts(nt_as_tex(instr), instr->srcs[__builtin_ctz(srcs)].tex_src))
            return true;
    }
    return nt_as_tex(instr)->skip_helpers;
}

static bool deref_diverges(const nt_instr *instr) {
    const nt_deref *deref = nt_as_deref(instr);
    if (instr->op != NT_OP_deref_var && nt_is_deref(nt_src(instr, 0)))
        return false;
    if (instr->op == NT_OP_deref_var && deref->modes == NT_MODE_system)
        return nt_op_infos[nt_system_value_intrinsic(deref->var->location)].uniformity !=
               NT_UNIFORM_ALWAYS;
    return deref->modes & ~(uint32_t)COMMON_MODES;
}

bool nt_result_diverges(const nt_shader *shader, const nt_instr *instr, uint32_t divergent_srcs) {
    switch (instr->kind) {
    case NT_KIND_INTRINSIC: return intrinsic_diverges(shader, instr, divergent_srcs);
    case NT_KIND_TEX: return tex_diverges(instr, divergent_srcs);
    case NT_KIND_DEREF: return divergent_srcs || deref_diverges(instr);
    default: return divergent_srcs;
    }
}
