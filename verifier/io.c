/* Lowered inputs and outputs: their slots, components, flags and transform feedback. */
#include <stdlib.h>

#include "verifier/internal.h"

typedef enum direction { OTHER, INPUT, OUTPUT } direction;

static direction direction_of(nt_op op) {
    switch (op) {
    case NT_INTR_load_input:
    case NT_INTR_load_per_primitive_input:
    case NT_INTR_load_per_vertex_input:
    case NT_INTR_load_input_vertex:
    case NT_INTR_load_interpolated_input: return INPUT;
    case NT_INTR_load_output:
    case NT_INTR_load_per_vertex_output:
    case NT_INTR_load_per_view_output:
    case NT_INTR_load_per_primitive_output:
    case NT_INTR_store_output:
    case NT_INTR_store_per_vertex_output:
    case NT_INTR_store_per_view_output:
    case NT_INTR_store_per_primitive_output: return OUTPUT;
    default: return OTHER;
    }
}

/* Adds the components of entries such as `component=3` and `components=0..1` to `*fed`. */
static void check_feedback(nt_verifier *v, const nt_instr *instr, nt_index_key key, uint64_t *fed) {
    const nt_index *index = nt_find_index(instr, key);
    const char *at = index && index->text ? index->text : "";
    while ((at = strstr(at, "component")) && (at = strchr(at, '='))) {
        char *end;
        unsigned long first = strtoul(at + 1, &end, 10);
        unsigned long last = strncmp(end, "..", 2) == 0 ? strtoul(end + 2, NULL, 10) : first;
        uint64_t components = nt_bit_mask(NT_MIN(last, 62) + 1) & ~nt_bit_mask(NT_MIN(first, 62));
        if (components & *fed) {
            nt_reject(v, instr, "xfb-overlap", "two transform-feedback entries hold component %d",
                      __builtin_ctzll(components & *fed));
            return;
        }
        *fed |= components;
    }
}

/* Which of the other slots the hardware reads depends on the next stage. */
static bool is_only_a_varying(unsigned slot) {
    return (slot >= NT_VARYING_SLOT_COL0 && slot <= NT_VARYING_SLOT_TEX7) ||
           slot == NT_VARYING_SLOT_BFC0 || slot == NT_VARYING_SLOT_BFC1 ||
           (slot >= NT_VARYING_SLOT_VAR0 && slot != NT_IO_UNKNOWN_LOCATION);
}

static void check_store(nt_verifier *v, const nt_instr *instr, int32_t io) {
    uint64_t fed = 0;
    check_feedback(v, instr, NT_IDX_io_xfb, &fed);
    check_feedback(v, instr, NT_IDX_io_xfb2, &fed);
    unsigned flags = nt_io_flags(io);
    /* A tessellation control shader can read its outputs back. */
    if (!fed && flags & NT_IO_no_varying && !(flags & NT_IO_no_validate) &&
        (flags & NT_IO_no_sysval_output || is_only_a_varying(nt_io_location(io))) &&
        v->shader->info.stage != NT_STAGE_TESS_CTRL)
        nt_reject(v, instr, "io-no-effect",
                  "the output is no varying, no system value and no transform feedback");

    const nt_instr *value = nt_src(instr, 0);
    unsigned type = nt_index_value(instr, NT_IDX_src_type);
    if (nt_enforces(v, NT_FEATURE_store_validation) &&
        instr->op != NT_INTR_store_per_primitive_output && nt_type_size(type) != value->bit_size) {
        nt_reject(v, instr, "io-type-size", "src_type must be a type of %u bits, like %s",
                  value->bit_size, nt_name(value).text);
        nt_point_at_def(v, value);
    }
    if (nt_enforces(v, NT_FEATURE_wide_varyings) && value->bit_size == 8 &&
        instr->op != NT_INTR_store_per_primitive_output &&
        nt_stage_outside(v, 1 << NT_STAGE_FRAGMENT))
        nt_reject(v, instr, "io-output-size",
                  "in Mesa 25, only a fragment shader's outputs may have 8 bits");
}

static void check_flags(nt_verifier *v, const nt_instr *instr, unsigned flags) {
    bool is_input = direction_of(instr->op) == INPUT;
    bool not_fragment = nt_stage_outside(v, 1 << NT_STAGE_FRAGMENT);
    if (is_input && flags & (NT_IO_no_varying | NT_IO_no_sysval_output))
        nt_reject(v, instr, "io-input-flag", "no_varying and no_sysval_output are for outputs");
    if (flags & (NT_IO_dualsrc | NT_IO_fbfetch | NT_IO_coherent) && (is_input || not_fragment))
        nt_reject(v, instr, "io-stage-flag",
                  "dualsrc, fbfetch and coherent are for the outputs of fragment shaders");
    if (flags & NT_IO_high_dvec2 && (!is_input || nt_stage_outside(v, 1 << NT_STAGE_VERTEX)))
        nt_reject(v, instr, "io-stage-flag", "high_dvec2 is for the inputs of vertex shaders");
    if (flags & NT_IO_explicit_strict && (instr->op != NT_INTR_load_input_vertex || not_fragment))
        nt_reject(v, instr, "io-stage-flag",
                  "explicit_strict is for @load_input_vertex in fragment shaders");
}

static void check_place(nt_verifier *v, const nt_instr *instr, int32_t io) {
    uint64_t first = (uint32_t)nt_index_value(instr, NT_IDX_component);
    if (first + nt_moved_value(instr)->num_components >
        (nt_io_flags(io) & NT_IO_high_16bits ? 8 : 4))
        nt_reject(v, instr, "io-components", "the access goes past the last component of its slot");
    /* Out of SSA form, a constant or a phi may have become a register. */
    const nt_instr *offset = nt_src(instr, instr->num_srcs - 1);
    if (nt_io_slots(io) == 1 && !nt_is_const(offset) && !nt_is_phi(offset) &&
        offset->op != NT_INTR_load_reg) {
        nt_reject(v, instr, "io-offset", "with slots=1 the offset must be a constant, not a `%s`",
                  nt_info(offset)->name);
        nt_point_at_def(v, offset);
    }
}

void nt_check_io(nt_verifier *v, const nt_instr *instr) {
    if (direction_of(instr->op) == OTHER)
        return;
    int32_t io = nt_index_value(instr, NT_IDX_io_semantics);
    /* Whether a primitive is culled is stored as a boolean. */
    if (instr->op != NT_INTR_store_per_primitive_output &&
        instr->op != NT_INTR_load_per_primitive_output)
        nt_check_whole_bytes(v, instr);
    if (!nt_has_def(instr))
        check_store(v, instr, io);
    if (nt_io_flags(io) & NT_IO_no_validate)
        return;
    if (nt_enforces(v, nt_has_def(instr) ? NT_FEATURE_io_validation : NT_FEATURE_store_validation))
        check_flags(v, instr, nt_io_flags(io));
    if (nt_enforces(v, NT_FEATURE_io_validation))
        check_place(v, instr, io);
}
