/* Reads header lines into an nt_shader_info. */
#include "ir/info.h"

#include <stdlib.h>

#include "ir/ops/ops.h"

typedef enum { TEXT, FLAG, NUMBER } field_type;

typedef struct {
    char key[32];
    uint16_t offset;
    uint8_t type; /* field_type */
} field;

#define FIELD(text, member)                                                                          \
    {                                                                                                \
        .key = text, .offset = offsetof(nt_shader_info, member),                                   \
        .type = _Generic((nt_shader_info){0}.member, const char *: TEXT, bool: FLAG, uint32_t: NUMBER) \
    }

/* The keys with blanks or hyphens are those of 22.3 and 24.0. */
static const field fields[] = {
    FIELD("name", name),
    FIELD("label", label),
    FIELD("source_blake3", source_hash),
    FIELD("source_sha1", source_hash),
    FIELD("prev_stage", prev_stage),
    FIELD("next_stage", next_stage),
    FIELD("internal", internal),
    FIELD("io_lowered", io_lowered),
    FIELD("derivative_group", derivative_group),
    FIELD("api_subgroup_size", api_subgroup_size),
    FIELD("min_subgroup_size", min_subgroup_size),
    FIELD("max_subgroup_size", max_subgroup_size),
    FIELD("shared_size", shared_size),
    FIELD("shared-size", shared_size),
    FIELD("scratch", scratch_size),
    FIELD("scratch_size", scratch_size),
    FIELD("task_payload_size", task_payload_size),
    FIELD("task_payload-size", task_payload_size),
    FIELD("constants", constant_data_size),
    FIELD("float_controls_execution_mode", printed_float_controls),
    FIELD("primitive_mode", tess.primitive_mode),
    FIELD("tcs_vertices_out", tess.tcs_vertices_out),
    FIELD("spacing", tess.spacing),
    FIELD("ccw", tess.ccw),
    FIELD("point_mode", tess.point_mode),
    FIELD("input_primitive", gs.input_primitive),
    FIELD("input primitive", gs.input_primitive),
    FIELD("output_primitive", gs.output_primitive),
    FIELD("output primitive", gs.output_primitive),
    FIELD("vertices_in", gs.vertices_in),
    FIELD("vertices in", gs.vertices_in),
    FIELD("vertices_out", gs.vertices_out),
    FIELD("vertices out", gs.vertices_out),
    FIELD("invocations", gs.invocations),
    FIELD("active_stream_mask", gs.active_stream_mask),
    FIELD("uses_discard", fs.uses_discard),
    FIELD("uses_fbfetch_output", fs.uses_fbfetch_output),
    FIELD("color_is_dual_source", fs.color_is_dual_source),
    FIELD("require_full_quads", fs.require_full_quads),
    FIELD("uses_sample_qualifier", fs.uses_sample_qualifier),
    FIELD("uses_sample_shading", fs.uses_sample_shading),
    FIELD("early_fragment_tests", fs.early_fragment_tests),
    FIELD("pixel_center_integer", fs.pixel_center_integer),
    FIELD("origin_upper_left", fs.origin_upper_left),
    FIELD("depth_layout", fs.depth_layout),
    FIELD("max_vertices_out", mesh.max_vertices_out),
    FIELD("max vertices out", mesh.max_vertices_out),
    FIELD("max_primitives_out", mesh.max_primitives_out),
    FIELD("max primitives out", mesh.max_primitives_out),
};

static uint32_t number_in(const char *value) {
    return value ? (uint32_t)strtoul(value, NULL, 0) : 0;
}

static void read_field(nt_shader_info *info, const field *row, const char *value) {
    void *member = (char *)info + row->offset;
    if (row->type == TEXT)
        *(const char **)member = value;
    else if (row->type == FLAG)
        *(bool *)member = value && (strcmp(value, "true") == 0 || number_in(value));
    else
        *(uint32_t *)member = number_in(value);
}

static void read_workgroup_size(nt_shader_info *info, const char *value) {
    info->has_workgroup_size = value && !strstr(value, "variable");
    value = value ? value : "";
    for (unsigned i = 0; i < 3; i++) {
        char *end;
        uint32_t size = (uint32_t)strtoul(value, &end, 10);
        info->workgroup_size[i] = NT_MAX(size, 1);
        value = end + (*end == ',');
    }
}

/* Until 25.2 this is an enum, whose first four values name ways to leave the size to the driver.
 * Each of the others is the size that the shader requires. */
static void read_subgroup_size(nt_shader_info *info, const char *value) {
    uint32_t size = number_in(value) < 4 ? 0 : number_in(value);
    info->api_subgroup_size = info->min_subgroup_size = info->max_subgroup_size = size;
}

void nt_info_read_line(nt_shader_info *info, const char *key, const char *value) {
    for (const field *row = fields; row < fields + NT_COUNT(fields); row++) {
        if (row->key[0] == key[0] && strcmp(row->key, key) == 0) {
            read_field(info, row, value);
            return;
        }
    }
    if (strcmp(key, "shader") == 0) {
        const nt_word *stage = value ? nt_lookup(NT_NAMES_stage, nt_span_of(value)) : NULL;
        info->stage = stage ? (uint8_t)stage->value : NT_STAGE_UNKNOWN;
    } else if (strcmp(key, "workgroup_size") == 0 || strcmp(key, "workgroup-size") == 0) {
        read_workgroup_size(info, value);
    } else if (strcmp(key, "subgroup_size") == 0) {
        read_subgroup_size(info, value);
    }
}

/* The controls come in threes, for 16, 32 and 64 bits. A layout names the first of each three, in
 * the order of the printed bits. */
enum { GROUPS = 7 };

static const uint32_t denorms_first[GROUPS] = {
    NT_FLOAT_CONTROLS_denorm_preserve16,      NT_FLOAT_CONTROLS_denorm_flush16,
    NT_FLOAT_CONTROLS_signed_zero_preserve16, NT_FLOAT_CONTROLS_inf_preserve16,
    NT_FLOAT_CONTROLS_nan_preserve16,         NT_FLOAT_CONTROLS_round_even16,
    NT_FLOAT_CONTROLS_round_zero16,
};

static const uint32_t preserves_first[GROUPS] = {
    NT_FLOAT_CONTROLS_signed_zero_preserve16, NT_FLOAT_CONTROLS_inf_preserve16,
    NT_FLOAT_CONTROLS_nan_preserve16,         NT_FLOAT_CONTROLS_denorm_preserve16,
    NT_FLOAT_CONTROLS_denorm_flush16,         NT_FLOAT_CONTROLS_round_even16,
    NT_FLOAT_CONTROLS_round_zero16,
};

/* Since the preserve bits moved to the instructions. */
static const uint32_t without_preserves[GROUPS] = {
    NT_FLOAT_CONTROLS_denorm_preserve16,
    NT_FLOAT_CONTROLS_denorm_flush16,
    NT_FLOAT_CONTROLS_round_even16,
    NT_FLOAT_CONTROLS_round_zero16,
};

uint32_t nt_float_controls_in(const nt_shader_info *info, nt_release release) {
    const uint32_t *layout =
        nt_release_has(release, NT_FEATURE_denorm_controls_first)     ? denorms_first
        : nt_release_has(release, NT_FEATURE_preserve_controls_first) ? preserves_first
                                                                      : without_preserves;
    uint32_t controls = 0;
    for (unsigned group = 0; group < GROUPS; group++)
        controls |= (info->printed_float_controls >> 3 * group & 7) * layout[group];
    return controls;
}

static bool has_both(uint32_t controls, uint32_t one_at_16, uint32_t other_at_16) {
    return controls / one_at_16 & controls / other_at_16 & 7;
}

nt_releases nt_float_controls_fit(const nt_shader_info *info) {
    nt_releases fitting = 0;
    nt_foreach_release(release, NT_ALL_RELEASES) {
        uint32_t controls = nt_float_controls_in(info, release);
        if (__builtin_popcount(controls) == __builtin_popcount(info->printed_float_controls) &&
            !has_both(controls, NT_FLOAT_CONTROLS_denorm_preserve16,
                      NT_FLOAT_CONTROLS_denorm_flush16) &&
            !has_both(controls, NT_FLOAT_CONTROLS_round_even16, NT_FLOAT_CONTROLS_round_zero16))
            fitting |= nt_release_bit(release);
    }
    return fitting;
}

void nt_info_read_float_controls(nt_shader_info *info, nt_releases releases) {
    nt_releases fitting = info->printed_float_controls ? releases & nt_float_controls_fit(info) : 0;
    releases = fitting ? fitting : releases;
    info->float_controls = UINT32_MAX;
    info->possible_float_controls = 0;
    nt_foreach_release(release, releases) {
        uint32_t controls = nt_float_controls_in(info, release);
        info->float_controls &= controls;
        info->possible_float_controls |= controls;
    }
}
