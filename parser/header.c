/* Header lines, and which release they show. */
#include "parser/state.h"

/* The keys of 26.2, then those that only 24.0 or 22.3 have, then our own. Each ends in a NUL. */
static const char keys[] =
    "shader\0source_blake3\0name\0label\0internal\0workgroup_size\0prev_stage\0next_stage\0"
    "num_textures\0num_ubos\0num_abos\0num_ssbos\0num_images\0inputs_read\0dual_slot_inputs\0"
    "outputs_written\0outputs_read\0perspective_varyings\0linear_varyings\0system_values_read\0"
    "per_primitive_inputs\0per_primitive_outputs\0per_view_outputs\0inputs_read_16bit\0"
    "outputs_written_16bit\0outputs_read_16bit\0inputs_read_indirectly_16bit\0"
    "outputs_read_indirectly_16bit\0outputs_written_indirectly_16bit\0patch_inputs_read\0"
    "patch_outputs_written\0patch_outputs_read\0inputs_read_indirectly\0outputs_read_indirectly\0"
    "outputs_written_indirectly\0patch_inputs_read_indirectly\0patch_outputs_read_indirectly\0"
    "patch_outputs_written_indirectly\0textures_used\0textures_used_by_txf\0samplers_used\0"
    "images_used\0image_buffers\0msaa_images\0float_controls_execution_mode\0shared_size\0"
    "task_payload_size\0ray queries\0api_subgroup_size\0max_subgroup_size\0min_subgroup_size\0"
    "api_subgroup_size_draw_uniform\0uses_wide_subgroup_intrinsics\0xfb_stride\0"
    "inlinable_uniform_dw_offsets\0num_inlinable_uniforms\0clip_distance_array_size\0"
    "cull_distance_array_size\0uses_texture_gather\0uses_resource_info_query\0bit_sizes_float\0"
    "bit_sizes_int\0first_ubo_is_default_ubo\0separate_shader\0known_interpolation_qualifiers\0"
    "has_transform_feedback_varyings\0flrp_lowered\0io_lowered\0writes_memory\0derivative_group\0"
    "double_inputs\0blit_sgprs_amd\0window_space_position\0needs_edge_flag\0primitive_mode\0"
    "tcs_vertices_out\0spacing\0ccw\0point_mode\0tcs_same_invocation_inputs_read\0"
    "tcs_cross_invocation_inputs_read\0tcs_cross_invocation_outputs_read\0output_primitive\0"
    "input_primitive\0vertices_out\0invocations\0vertices_in\0uses_end_primitive\0"
    "active_stream_mask\0uses_discard\0uses_fbfetch_output\0color_is_dual_source\0"
    "require_full_quads\0needs_coarse_quad_helper_invocations\0"
    "needs_full_quad_helper_invocations\0uses_sample_qualifier\0uses_sample_shading\0"
    "early_fragment_tests\0inner_coverage\0post_depth_coverage\0pixel_center_integer\0"
    "origin_upper_left\0pixel_interlock_ordered\0pixel_interlock_unordered\0"
    "sample_interlock_ordered\0sample_interlock_unordered\0untyped_color_outputs\0depth_layout\0"
    "advanced_blend_modes\0workgroup_size_hint\0user_data_components_amd\0ptr_size\0"
    "ms_cross_invocation_output_access\0max_vertices_out\0max_primitives_out\0primitive_type\0"
    "nv\0inputs\0outputs\0uniforms\0scratch\0constants\0printfs\0source_sha1\0workgroup-size\0"
    "shared-size\0stage\0outputs_accessed_indirectly_16bit\0outputs_accessed_indirectly\0"
    "patch_outputs_accessed_indirectly\0subgroup_size\0uses_fddx_fddy\0divergence_analysis_run\0"
    "uses_demote\0needs_quad_helper_invocations\0color0_interp\0color0_sample\0color0_centroid\0"
    "color1_interp\0color1_sample\0color1_centroid\0task_payload-size\0ubos\0shared\0"
    "vertices in\0vertices out\0input primitive\0output primitive\0max primitives out\0"
    "max vertices out\0nir_release\0";

bool nt_is_header_key(nt_span key) {
    for (const char *at = keys;
         (at = memmem(at, (size_t)(keys + sizeof keys - at), key.text, key.length)); at++) {
        if (!key.length || ((at == keys || !at[-1]) && !at[key.length]))
            return key.length;
    }
    return false;
}

static const char *suggest_key(nt_span key) {
    nt_suggestion suggestion = {key};
    for (const char *known = keys; *known; known += strlen(known) + 1)
        nt_suggest(&suggestion, known);
    return suggestion.best;
}

static const char *suggest_declaration(nt_span word) {
    nt_suggestion suggestion = {word};
    nt_suggest(&suggestion, "decl_var");
    nt_suggest(&suggestion, "decl_function");
    nt_suggest(&suggestion, "impl");
    return suggestion.best;
}

static void reject_line(nt_parser *p, nt_span text) {
    nt_span word = nt_span_word(&text);
    const char *suggestion = suggest_declaration(word);
    if (suggestion)
        nt_parse_unknown(p, word, "syntax", "word", suggestion);
    else
        nt_parse_error(p, word.text, "syntax",
                       "expected 'decl_var', 'decl_function' or 'impl', found '%.*s'",
                       (int)NT_MIN(word.length, 80), word.text);
}

/* Lines without a key: a stage that Mesa has no fields for, struct bodies, a driver's own text. */
static void add_keyless(nt_parser *p, nt_span text) {
    bool opens = nt_span_starts(text, "struct ") && nt_span_ends(text, "{");
    bool member = p->in_struct && !nt_span_is(text, "}");
    if (!opens && !p->in_struct && !nt_span_starts(text, "Unhandled stage ")) {
        nt_span rest = text;
        if (!nt_parse_is_dump(p) || suggest_declaration(nt_span_word(&rest))) {
            reject_line(p, text);
            return;
        }
        nt_parse_carry(p, text, "unknown-header", "header line", NULL);
    }
    nt_buf line = {0};
    nt_buf_printf(&line, "%s%.*s", member ? "   " : "", NT_SPAN_ARGS(text));
    nt_header_add(p->shader, nt_buf_span(&line), NULL, p->line.offset);
    nt_buf_free(&line);
    p->in_struct = opens || member;
}

void nt_parse_header_line(nt_parser *p, nt_span text) {
    if (p->past_header) {
        reject_line(p, text);
        return;
    }
    nt_span value = text, key = nt_span_cut(&value, ':');
    if (p->in_struct || key.length == text.length || !key.length) {
        add_keyless(p, text);
        return;
    }
    bool free_text = !p->in_test && (nt_span_is(key, "name") || nt_span_is(key, "label"));
    value = free_text ? nt_span_trim(value) : nt_parse_strip(p, value);
    if (nt_span_is(key, "shader")) {
        p->has_stage = true;
        if (!nt_lookup(NT_NAMES_stage, value))
            nt_parse_carry(p, value, "unknown-header", "stage",
                           nt_suggest_word(NT_NAMES_stage, value));
    } else if (!nt_is_header_key(key)) {
        nt_parse_carry(p, key, "unknown-header", "header line", suggest_key(key));
    }
    nt_header_add(p->shader, key, nt_arena_text(&p->shader->pool->arena, value), p->line.offset);
}

/* By the lines that each release always prints. */
static nt_releases releases_shown(const nt_shader *shader) {
    const char *stated = nt_header_get(shader, "nir_release");
    if (stated && nt_read_releases(nt_span_of(stated)))
        return nt_read_releases(nt_span_of(stated));
    if (!nt_header_get(shader, "source_sha1"))
        return nt_header_get(shader, "max_subgroup_size") ? nt_release_bit(NT_RELEASE_26_2)
               : nt_header_get(shader, "subgroup_size")   ? NT_FEATURE_preserve_controls_first
               : nt_header_get(shader, "source_blake3")   ? nt_read_releases(nt_span_of("25.0.."))
                                                          : NT_DEFAULT_RELEASES;
    return nt_release_bit(nt_header_get(shader, "stage") ? NT_RELEASE_24_0 : NT_RELEASE_22_3);
}

bool nt_parse_other_release(nt_parser *p) {
    p->other_release = true;
    if (p->shader->releases != nt_release_bit(NT_RELEASE_26_2) || !nt_parse_is_dump(p) ||
        nt_header_get(p->shader, "nir_release"))
        return false;
    nt_set_releases(p->shader, nt_read_releases(nt_span_of("25.3")));
    return true;
}

void nt_parse_end_header(nt_parser *p) {
    if (p->past_header)
        return;
    p->past_header = true;
    nt_shader *shader = p->shader;
    nt_set_releases(shader, releases_shown(shader));
    if (p->other_release)
        nt_parse_other_release(p);
    if (nt_has(shader, NT_FEATURE_exact_preserves_all))
        nt_state_releases(shader, shader->releases);
}
