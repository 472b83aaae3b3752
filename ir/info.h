/* What a shader's header says, with one name for each fact whichever release spelled it. The names
 * are those of Mesa's shader_info. A field that the header does not give is 0, unless its comment
 * says otherwise. Change a field through nt_header_set, which keeps the text in step. */
#pragma once

#include "ir/ops/releases.h"

enum { NT_STAGE_UNKNOWN = 0xff };

typedef struct nt_shader_info {
    uint8_t stage;                       /* nt_stage, or NT_STAGE_UNKNOWN */
    const char *name, *label;            /* or NULL */
    const char *source_hash;             /* BLAKE3 or SHA-1, as printed; or NULL */
    const char *prev_stage, *next_stage; /* as printed: a name, or in 24.0 a number; or NULL */
    bool internal, io_lowered;

    uint32_t workgroup_size[3]; /* 1, 1, 1 unless given */
    bool has_workgroup_size;    /* the header gives one, and it is not variable */
    uint32_t derivative_group;  /* nt_derivative_group */
    /* The size that the shader sees as gl_SubgroupSize, and the bounds on the real one. A size that
     * a release before 26.1 requires is given as all three. */
    uint32_t api_subgroup_size, min_subgroup_size, max_subgroup_size;
    uint32_t shared_size, scratch_size, task_payload_size, constant_data_size; /* in bytes */

    /* The nt_float_controls bits that hold under every release that the shader may be of, and those
     * that hold under any. They differ only for a release between two that lay the bits out
     * differently; nt_float_controls_in gives each one's reading. */
    uint32_t float_controls, possible_float_controls;
    uint32_t printed_float_controls;

    struct {
        uint32_t primitive_mode; /* 1 triangles, 2 quads, 3 isolines */
        uint32_t tcs_vertices_out, spacing;
        bool ccw, point_mode;
    } tess;
    struct {
        const char *input_primitive, *output_primitive; /* "TRIANGLES"; or NULL */
        uint32_t vertices_in, vertices_out, invocations, active_stream_mask;
    } gs;
    struct {
        bool uses_discard, uses_fbfetch_output, color_is_dual_source, require_full_quads;
        bool uses_sample_qualifier, uses_sample_shading, early_fragment_tests;
        bool pixel_center_integer, origin_upper_left;
        uint32_t depth_layout;
    } fs;
    struct {
        uint32_t max_vertices_out, max_primitives_out;
    } mesh;
} nt_shader_info;

#define NT_EMPTY_SHADER_INFO                                                                       \
    ((nt_shader_info){.stage = NT_STAGE_UNKNOWN, .workgroup_size = {1, 1, 1}})

/* Takes in one header line, whose value must outlive `info`. NULL stands for a line's removal. */
void nt_info_read_line(nt_shader_info *info, const char *key, const char *value);
/* Brings the float controls up to date with the printed number and the releases. */
void nt_info_read_float_controls(nt_shader_info *info, nt_releases releases);
/* The releases in which the printed number is one that a shader can have. */
nt_releases nt_float_controls_fit(const nt_shader_info *info);
/* The nt_float_controls bits that the header's number stands for in one release. */
uint32_t nt_float_controls_in(const nt_shader_info *info, nt_release release);
