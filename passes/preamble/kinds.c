/* Which kinds of instruction give one result for a whole draw, if their operands do. */
#include "passes/opt/values.h"
#include "passes/preamble/plan.h"

enum {
    READ_ONLY_MODES = NT_MODE_uniform | NT_MODE_ubo | NT_MODE_push_const | NT_MODE_constant,
    /* Where an address means the same to the preamble as to every lane. */
    DRAW_WIDE_MODES = READ_ONLY_MODES | NT_MODE_image | NT_MODE_ssbo | NT_MODE_global,
};

static bool is_draw_state(nt_op op) {
    switch (op) {
    case NT_INTR_load_work_dim:
    case NT_INTR_load_num_workgroups:
    case NT_INTR_load_base_workgroup_id:
    case NT_INTR_load_ray_launch_size:
    case NT_INTR_load_is_indexed_draw:
    case NT_INTR_load_viewport_scale:
    case NT_INTR_load_viewport_x_scale:
    case NT_INTR_load_viewport_y_scale:
    case NT_INTR_load_viewport_z_scale:
    case NT_INTR_load_viewport_offset:
    case NT_INTR_load_viewport_x_offset:
    case NT_INTR_load_viewport_y_offset:
    case NT_INTR_load_viewport_z_offset:
    case NT_INTR_load_user_clip_plane:
    case NT_INTR_load_blend_const_color_r_float:
    case NT_INTR_load_blend_const_color_g_float:
    case NT_INTR_load_blend_const_color_b_float:
    case NT_INTR_load_blend_const_color_a_float:
    case NT_INTR_load_blend_const_color_rgba:
    case NT_INTR_load_blend_const_color_rgba8888_unorm:
    case NT_INTR_load_blend_const_color_aaaa8888_unorm:
    case NT_INTR_load_line_width:
    case NT_INTR_load_aa_line_width:
    case NT_INTR_load_fb_layers_v3d:
    case NT_INTR_load_fep_w_v3d:
    case NT_INTR_load_cull_any_enabled_amd:
    case NT_INTR_load_cull_back_face_enabled_amd:
    case NT_INTR_load_cull_front_face_enabled_amd:
    case NT_INTR_load_cull_ccw_amd:
    case NT_INTR_load_cull_small_lines_enabled_amd:
    case NT_INTR_load_cull_small_line_precision_amd:
    case NT_INTR_load_cull_small_triangles_enabled_amd:
    case NT_INTR_load_cull_small_triangle_precision_amd:
    case NT_INTR_load_cull_small_primitives_enabled_amd:
    case NT_INTR_load_cull_small_prim_precision_amd:
    case NT_INTR_load_sbt_base_amd:
    case NT_INTR_load_sample_positions_pan:
    case NT_INTR_load_tcs_num_patches_amd:
    case NT_INTR_load_clamp_vertex_color_amd:
    case NT_INTR_load_pipeline_stat_query_enabled_amd:
    case NT_INTR_load_prim_gen_query_enabled_amd:
    case NT_INTR_load_prim_xfb_query_enabled_amd:
    case NT_INTR_load_rasterization_samples_amd:
    case NT_INTR_load_samples_log2_agx:
    case NT_INTR_load_root_agx:
    case NT_INTR_load_descriptor_set_agx:
    case NT_INTR_load_vbo_base_agx: return true;
    default: return false;
    }
}

/* Their results follow from their operands and from memory that a draw does not write. */
static bool is_read_only(nt_op op) {
    switch (op) {
    case NT_INTR_load_push_constant:
    case NT_INTR_load_ubo:
    case NT_INTR_load_ubo_vec4:
    case NT_INTR_load_uniform:
    case NT_INTR_load_constant:
    case NT_INTR_load_constant_agx:
    case NT_INTR_load_const_ir3:
    case NT_INTR_load_global_constant:
    case NT_INTR_load_global_constant_bounded:
    case NT_INTR_load_global_constant_offset:
    case NT_INTR_load_kernel_input:
    case NT_INTR_load_push_data_intel:
    case NT_INTR_load_preamble:
    case NT_INTR_load_sample_pos_from_id:
    case NT_INTR_load_ssbo_address:
    case NT_INTR_get_ubo_size:
    case NT_INTR_get_ssbo_size:
    case NT_INTR_deref_buffer_array_length:
    case NT_INTR_image_size:
    case NT_INTR_image_deref_size:
    case NT_INTR_bindless_image_size:
    case NT_INTR_image_samples:
    case NT_INTR_image_deref_samples:
    case NT_INTR_bindless_image_samples:
    case NT_INTR_image_levels:
    case NT_INTR_image_deref_levels:
    case NT_INTR_bindless_image_levels:
    case NT_INTR_image_heap_levels:
    case NT_INTR_image_heap_samples:
    case NT_INTR_image_heap_size:
    case NT_INTR_vulkan_resource_index:
    case NT_INTR_vulkan_resource_reindex:
    case NT_INTR_load_vulkan_descriptor:
    case NT_INTR_bindless_resource_ir3:
    case NT_INTR_bindless_image_agx:
    case NT_INTR_bindless_sampler_agx:
    case NT_INTR_quad_swizzle_amd: /* every lane holds the same value, so any lane will do */
    case NT_INTR_masked_swizzle_amd:
    case NT_INTR_ballot_bitfield_extract:
    case NT_INTR_ballot_bit_count_reduce:
    case NT_INTR_ballot_find_lsb:
    case NT_INTR_ballot_find_msb: return true;
    default: return false;
    }
}

static bool is_memory_load(nt_op op) {
    switch (op) {
    case NT_INTR_load_deref:
    case NT_INTR_load_ssbo:
    case NT_INTR_load_ssbo_intel:
    case NT_INTR_load_ssbo_ir3:
    case NT_INTR_load_global:
    case NT_INTR_load_global_bounded:
    case NT_INTR_load_global_ir3:
    case NT_INTR_load_agx:
    case NT_INTR_load_buffer_amd:
    case NT_INTR_image_heap_load:
    case NT_INTR_image_load:
    case NT_INTR_image_deref_load:
    case NT_INTR_bindless_image_load:
    case NT_INTR_image_samples_identical:
    case NT_INTR_image_deref_samples_identical:
    case NT_INTR_bindless_image_samples_identical: return true;
    default: return false;
    }
}

static bool is_subpass(unsigned dim) {
    return dim == NT_DIM_Subpass || dim == NT_DIM_Subpass_MSAA;
}

/* All of them, where the instruction does not say. */
static uint32_t modes_read(const nt_instr *load) {
    switch (load->op) {
    case NT_INTR_load_deref: return nt_as_deref(nt_src(load, 0))->modes;
    case NT_INTR_load_buffer_amd: return (uint32_t)nt_index_value(load, NT_IDX_memory_modes);
    default: return UINT32_MAX;
    }
}

static const char *memory_obstacle(const nt_instr *load) {
    if (is_subpass(nt_index_value(load, NT_IDX_image_dim)))
        return "it reads the pixel's own attachment";
    bool is_constant = !(modes_read(load) & ~(uint32_t)READ_ONLY_MODES);
    return (is_constant && nt_can_eliminate(load)) || nt_can_reorder(load)
               ? NULL
               : "the memory may be written, for the load is not reorderable";
}

static const char *intrinsic_obstacle(const nt_preamble_options *options, const nt_instr *instr) {
    switch (instr->op) {
    case NT_INTR_load_draw_id:
    case NT_INTR_load_base_instance:
    case NT_INTR_load_base_vertex:
    case NT_INTR_load_first_vertex: return options->drawid_uniform ? NULL : "needs drawid-uniform";
    case NT_INTR_load_subgroup_size:
    case NT_INTR_load_num_subgroups:
        return options->subgroup_size_uniform ? NULL : "needs subgroup-size-uniform";
    case NT_INTR_load_workgroup_size:
        return options->workgroup_size ? NULL : "needs workgroup-size";
    default:
        if (is_memory_load(instr->op))
            return memory_obstacle(instr);
        return (is_draw_state(instr->op) || is_read_only(instr->op)) && nt_can_eliminate(instr)
                   ? NULL
                   : "";
    }
}

static unsigned dim_of(const nt_instr *tex) {
    const nt_use *texture = nt_tex_operand(tex, NT_TEX_SRC_texture_deref);
    if (nt_as_tex(tex)->dim != NT_DIM_UNKNOWN || !texture || !nt_is_deref(texture->def))
        return nt_as_tex(tex)->dim;
    return nt_as_deref(texture->def)->type->dim;
}

unsigned nt_gradient_width(const nt_instr *tex) {
    switch (dim_of(tex)) {
    case NT_DIM_1D: return 1;
    case NT_DIM_2D:
    case NT_DIM_Rect:
    case NT_DIM_External: return 2;
    case NT_DIM_3D:
    case NT_DIM_Cube: return 3;
    default: return 0;
    }
}

static const char *tex_obstacle(const nt_instr *tex) {
    if (is_subpass(dim_of(tex)) || tex->op == NT_TEX_txf_ms_fb)
        return "it reads the pixel's own attachment";
    if (tex->op != NT_TEX_tex)
        return nt_tex_has_implicit_derivative(tex) ? "it takes derivatives" : NULL;
    return nt_gradient_width(tex) && nt_tex_operand(tex, NT_TEX_SRC_coord)
               ? NULL
               : "the text does not tell how wide its gradients are";
}

const char *nt_preamble_obstacle(const nt_preamble_options *options, const nt_instr *instr) {
    switch (instr->kind) {
    case NT_KIND_CONST:
    case NT_KIND_UNDEF: return NULL;
    case NT_KIND_TEX: return tex_obstacle(instr);
    case NT_KIND_DEREF: return nt_as_deref(instr)->modes & ~(uint32_t)DRAW_WIDE_MODES ? "" : NULL;
    default:
        if (nt_info(instr)->flags & NT_DERIVATIVE)
            return "it takes derivatives";
        return nt_is_alu(instr) ? NULL : intrinsic_obstacle(options, instr);
    }
}

bool nt_needs_guard(const nt_instr *instr) {
    return instr->kind == NT_KIND_TEX ||
           (instr->kind == NT_KIND_INTRINSIC && !nt_is_speculatable(instr));
}
