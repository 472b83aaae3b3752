/* Reads whose value the driver knows when it compiles. Both shaders get the constant. */
#include "check/bridge/pair.h"
#include "utils/span.h"

static bool is_inlinable_uniform(const nt_pair *pair, nt_channel read) {
    const char *list = nt_header_get(pair->sides[NT_BEFORE].shader, "inlinable_uniform_dw_offsets");
    uint64_t buffer, offset;
    if (!list || read.def->op != NT_INTR_load_ubo || read.def->bit_size != 32 ||
        !nt_channel_is_const(nt_operand_channel(read.def, 0, 0), &buffer) || buffer ||
        !nt_channel_is_const(nt_operand_channel(read.def, 1, 0), &offset))
        return false;
    const char *count = nt_header_get(pair->sides[NT_BEFORE].shader, "num_inlinable_uniforms");
    int64_t left = 0;
    nt_span_to_int(nt_span_of(count ?: "0"), &left);
    for (nt_span rest = nt_span_of(list + strspn(list, "{ ")); rest.length && left-- > 0;) {
        nt_span item = nt_span_cut(&rest, ',');
        int64_t word;
        if (nt_span_to_int(nt_span_cut(&item, '}'), &word) &&
            (uint64_t)word == offset / 4 + read.index)
            return true;
    }
    return false;
}

/* Values that are part of a pipeline's state, and not of a draw or an invocation. */
static bool is_state(const nt_instr *sysval) {
    switch (sysval->op) {
    case NT_INTR_load_patch_vertices_in:
    case NT_INTR_load_view_index:
    case NT_INTR_load_front_face:
    case NT_INTR_load_sample_id:
    case NT_INTR_load_sample_pos:
    case NT_INTR_load_sample_pos_or_center:
    case NT_INTR_load_tcs_mem_attrib_stride: return true;
    default: return nt_info(sysval)->flags & NT_VENDOR;
    }
}

static bool is_fixed_read(const nt_pair *pair, const nt_renamed_read *read) {
    nt_channel before = read->sides[NT_BEFORE];
    if (!nt_is_const(read->sides[NT_AFTER].def))
        return false;
    /* Constant data is not printed. */
    if (before.def->op == NT_INTR_load_constant)
        return nt_is_const(nt_operand_channel(before.def, 0, 0).def);
    if (!pair->options->from_driver)
        return false;
    /* Quads and lines have no third coordinate. */
    if (before.def->op == NT_INTR_load_tess_coord)
        return before.index == 2 && nt_became_commoner(pair, NT_INTR_load_tess_coord_xy);
    if (nt_read_kind_of(before.def) == NT_READ_SYSVAL)
        return (pair->options->linked || nt_is_drivers_pass(pair)) && is_state(before.def) &&
               !pair->sides[NT_AFTER].counts[before.def->op];
    if (nt_read_kind_of(before.def) == NT_READ_INPUT)
        return pair->options->linked;
    return is_inlinable_uniform(pair, before);
}

bool nt_reads_were_fixed(nt_pair *pair) {
    return nt_any_read(pair, is_fixed_read);
}

static void fix_everywhere(nt_pair *pair, unsigned side, const nt_map *constants) {
    nt_foreach_live(instr, pair, side) {
        for (unsigned c = 0; c < instr->num_components && nt_read_kind_of(instr); c++) {
            nt_channel old = {instr, c};
            const nt_channel *fixed =
                nt_map_get(constants, nt_fingerprint_of(pair, side, old).exact);
            if (!fixed)
                continue;
            nt_builder b = nt_builder_before(instr);
            const uint64_t *value = &nt_const_values(fixed->def)[fixed->index];
            nt_replace_channel(pair, old,
                               (nt_channel){nt_build_const(&b, value, instr->bit_size, 1), 0});
        }
    }
}

/* A read has one value, so if it became two constants, the second is a fault. */
void nt_fix_reads(nt_pair *pair) {
    nt_map constants = {0};
    nt_foreach_item(read, &pair->reads) {
        uint64_t key = nt_fingerprint_of(pair, NT_BEFORE, read->sides[NT_BEFORE]).exact;
        if (is_fixed_read(pair, read) && !nt_map_get(&constants, key))
            *nt_map_slot(&pair->arena, &constants, key) = &read->sides[NT_AFTER];
    }
    fix_everywhere(pair, NT_BEFORE, &constants);
    fix_everywhere(pair, NT_AFTER, &constants);
}
