/* The declarations. test/unit/aspects_test.c fails if the tables of ir/ name one that is missing.
 */
#include "check/aspects.h"

/* An operation that is not modelled takes its indices as part of its name, whatever stands here. */
static const uint8_t index_roles[NT_NUM_INDEX_KEYS] = {
#define MODELLED(key) [NT_IDX_##key] = NT_MODELLED
#define NO_EFFECT(key) [NT_IDX_##key] = NT_NO_EFFECT
#define UNMODELLED(key) [NT_IDX_##key] = NT_UNMODELLED
    /* clang-format off */
    /* Addresses and memory. The bits of `access` and of the I/O semantics have roles of their own. */
    MODELLED(access), MODELLED(align_mul), MODELLED(align_offset), MODELLED(atomic_op),
    MODELLED(base), MODELLED(binding), MODELLED(component), MODELLED(desc_set),
    MODELLED(io_semantics), MODELLED(offset_shift), MODELLED(write_mask), MODELLED(preamble_class),
    MODELLED(offset0), MODELLED(offset1), MODELLED(st64), MODELLED(offset_shift_nv),
    MODELLED(image_dim), MODELLED(image_array), MODELLED(interp_mode), MODELLED(param_idx),
    MODELLED(execution_scope), MODELLED(memory_modes), MODELLED(memory_scope),
    MODELLED(memory_semantics),
    NO_EFFECT(range), NO_EFFECT(range_base), NO_EFFECT(driver_location), NO_EFFECT(desc_type),
    NO_EFFECT(resource_type),
    UNMODELLED(format), UNMODELLED(io_xfb), UNMODELLED(io_xfb2), UNMODELLED(src_access),
    UNMODELLED(dst_access), UNMODELLED(src_type), UNMODELLED(dest_type),
    /* Registers and subgroups */
    MODELLED(bit_size), MODELLED(num_components), MODELLED(num_array_elems), MODELLED(legacy_fabs),
    MODELLED(legacy_fneg), MODELLED(legacy_fsat), MODELLED(cluster_size), MODELLED(reduction_op),
    NO_EFFECT(divergent),
    /* Of other operations */
    UNMODELLED(alu_op), UNMODELLED(call_idx), UNMODELLED(cmat_desc), UNMODELLED(cmat_signed_mask),
    UNMODELLED(column), UNMODELLED(committed), UNMODELLED(dest_base_type),
    UNMODELLED(dst_cmat_desc), UNMODELLED(fmt_idx), UNMODELLED(fp_math_ctrl),
    UNMODELLED(matrix_layout), UNMODELLED(num_matrices), UNMODELLED(ray_query_value),
    UNMODELLED(repeat_count), UNMODELLED(rounding_mode), UNMODELLED(saturate),
    UNMODELLED(src_base_type), UNMODELLED(src_base_type2), UNMODELLED(src_cmat_desc),
    UNMODELLED(stack_size), UNMODELLED(stream_id), UNMODELLED(ucp_id), UNMODELLED(value_id),
    /* Of vendors' operations */
    NO_EFFECT(arg_num_lsb_zero), NO_EFFECT(arg_upper_bound_u32_amd),
    UNMODELLED(eot),
    UNMODELLED(dst_is_reg), UNMODELLED(enabled_channels), UNMODELLED(explicit_coord),
    UNMODELLED(fetch_inactive), UNMODELLED(flags), UNMODELLED(freep), UNMODELLED(is_swizzled),
    UNMODELLED(mutex_id_pco), UNMODELLED(mutex_op_pco), UNMODELLED(neg_hi_amd),
    UNMODELLED(neg_lo_amd), UNMODELLED(resource_access_intel), UNMODELLED(resource_block_intel),
    UNMODELLED(roundzero), UNMODELLED(scale), MODELLED(sign_extend), UNMODELLED(slc_amd),
    UNMODELLED(smp_flags_pco), UNMODELLED(src_is_reg), UNMODELLED(swizzle_mask),
    UNMODELLED(synchronous), UNMODELLED(systolic_depth), UNMODELLED(target),
    /* clang-format on */
};

nt_aspect_role nt_index_role(const nt_instr *intrinsic, nt_index_key key) {
    /* On r600 and virgl it picks the image or the counter. */
    if (key == NT_IDX_range_base && intrinsic &&
        (strstr(nt_info(intrinsic)->name, "image") || strstr(nt_info(intrinsic)->name, "counter")))
        return NT_UNMODELLED;
    return key < NT_NUM_INDEX_KEYS ? index_roles[key] : NT_UNDECLARED;
}

const nt_tex_field *nt_tex_fields(unsigned *count) {
#define FIELD(name, role)                                                                          \
    { #name, offsetof(nt_tex, name), sizeof((nt_tex){0}.name), role }
    static const nt_tex_field fields[] = {
        FIELD(dest_type, NT_MODELLED),
        FIELD(dim, NT_MODELLED),
        FIELD(gather_component, NT_MODELLED),
        FIELD(implicit_lod, NT_MODELLED),
        FIELD(has_offsets, NT_MODELLED),
        FIELD(sparse, NT_MODELLED),
        FIELD(skip_helpers, NT_UNMODELLED),
        FIELD(texture_non_uniform, NT_UNMODELLED),
        FIELD(sampler_non_uniform, NT_UNMODELLED),
        FIELD(offsets, NT_MODELLED),
        FIELD(texture_index, NT_MODELLED),
        FIELD(sampler_index, NT_MODELLED),
        FIELD(backend_flags, NT_UNMODELLED),
    };
    *count = NT_COUNT(fields);
    return fields;
}

/* Each name stands between two `|`. */
static const struct {
    uint8_t kind, role;
    const char *names;
} named[] = {
    {NT_ASPECT_QUALIFIER, NT_MODELLED, "|patch|per_view|per_vertex|fb_fetch_output|"},
    {NT_ASPECT_QUALIFIER, NT_NO_EFFECT, "|bindless|invariant|ray_query|"},
    {NT_ASPECT_QUALIFIER, NT_UNMODELLED, "|centroid|sample|per_primitive|"},

    {NT_ASPECT_ACCESS, NT_MODELLED, "|restrict|reorderable|speculatable|"},
    {NT_ASPECT_ACCESS, NT_NO_EFFECT,
     "|readonly|writeonly|non-temporal|in-bounds|keep-scalar|smem-amd|stream-cache-policy|"
     "in-bounds-agx|istream-pan|estream-pan|fused-eu-disable-intel|"},
    {NT_ASPECT_ACCESS, NT_UNMODELLED,
     "|coherent|volatile|atomic|non-uniform|include-helpers|skip-helpers|sparse|is-swizzled-amd|"
     "uses-format-amd|fmask-lowered-amd|cp-ge-coherent-amd|"},

    {NT_ASPECT_IO_FLAG, NT_MODELLED, "|dualsrc|fbfetch|high_dvec2|high_16bits|"},
    {NT_ASPECT_IO_FLAG, NT_NO_EFFECT, "|mediump|no_validate|no_signed_zero|"},
    {NT_ASPECT_IO_FLAG, NT_UNMODELLED,
     "|explicit_strict|coherent|perview|no_varying|no_sysval_output|gs_streams(...)|"},

    {NT_ASPECT_HEADER, NT_MODELLED,
     "|shader|workgroup_size|workgroup-size|subgroup_size|api_subgroup_size|min_subgroup_size|"
     "max_subgroup_size|derivative_group|float_controls_execution_mode|tcs_vertices_out|"
     "shared_size|shared-size|scratch|scratch_size|"},
    /* Names, and what nir_shader_gather_info and the drivers' passes note down about the code. */
    {NT_ASPECT_HEADER, NT_NO_EFFECT,
     "|nir_release|name|label|internal|source_sha1|source_blake3|stage|prev_stage|next_stage|"
     "inputs|outputs|uniforms|ubos|shared|constants|printfs|ray queries|ray_queries|"
     "task_payload_size|task_payload-size|num_textures|num_ubos|num_abos|num_ssbos|num_images|"
     "inputs_read|outputs_written|outputs_read|dual_slot_inputs|double_inputs|system_values_read|"
     "perspective_varyings|linear_varyings|per_primitive_inputs|per_primitive_outputs|"
     "per_view_outputs|inputs_read_16bit|outputs_written_16bit|outputs_read_16bit|"
     "inputs_read_indirectly_16bit|outputs_accessed_indirectly_16bit|"
     "outputs_read_indirectly_16bit|outputs_written_indirectly_16bit|patch_inputs_read|"
     "patch_outputs_written|patch_outputs_read|inputs_read_indirectly|outputs_read_indirectly|"
     "outputs_written_indirectly|outputs_accessed_indirectly|patch_inputs_read_indirectly|"
     "patch_outputs_read_indirectly|patch_outputs_written_indirectly|"
     "patch_outputs_accessed_indirectly|textures_used|textures_used_by_txf|samplers_used|"
     "images_used|image_buffers|msaa_images|api_subgroup_size_draw_uniform|"
     "uses_wide_subgroup_intrinsics|inlinable_uniform_dw_offsets|num_inlinable_uniforms|"
     "uses_texture_gather|uses_resource_info_query|uses_fddx_fddy|bit_sizes_float|bit_sizes_int|"
     "first_ubo_is_default_ubo|separate_shader|known_interpolation_qualifiers|"
     "has_transform_feedback_varyings|flrp_lowered|io_lowered|writes_memory|"
     "divergence_analysis_run|tcs_same_invocation_inputs_read|tcs_cross_invocation_inputs_read|"
     "tcs_cross_invocation_outputs_read|ms_cross_invocation_output_access|uses_end_primitive|"
     "active_stream_mask|uses_discard|uses_demote|uses_fbfetch_output|uses_sample_qualifier|"
     "color_is_dual_source|needs_quad_helper_invocations|needs_all_helper_invocations|"
     "needs_coarse_quad_helper_invocations|needs_full_quad_helper_invocations|needs_edge_flag|"
     "workgroup_size_hint|user_data_components_amd|blit_sgprs_amd|ptr_size|"},
    /* State of the fixed functions around the shader. */
    {NT_ASPECT_HEADER, NT_UNMODELLED,
     "|xfb_stride|clip_distance_array_size|cull_distance_array_size|window_space_position|"
     "primitive_mode|spacing|ccw|point_mode|input_primitive|output_primitive|vertices_in|"
     "vertices_out|invocations|input primitive|output primitive|vertices in|vertices out|"
     "require_full_quads|uses_sample_shading|early_fragment_tests|inner_coverage|"
     "post_depth_coverage|pixel_center_integer|origin_upper_left|pixel_interlock_ordered|"
     "pixel_interlock_unordered|sample_interlock_ordered|sample_interlock_unordered|"
     "color0_interp|color0_sample|color0_centroid|color1_interp|color1_sample|color1_centroid|"
     "untyped_color_outputs|depth_layout|advanced_blend_modes|max_vertices_out|"
     "max_primitives_out|max vertices out|max primitives out|primitive_type|nv|"},
};

nt_aspect_role nt_aspect_role_of(nt_aspect_kind kind, const char *name) {
    size_t length = strlen(name);
    for (unsigned i = 0; length && !strchr(name, '|') && i < NT_COUNT(named); i++) {
        for (const char *at = named[i].names; named[i].kind == kind && (at = strstr(at, name));
             at++) {
            if (at[-1] == '|' && at[length] == '|')
                return named[i].role;
        }
    }
    return NT_UNDECLARED;
}
