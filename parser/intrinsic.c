/* Intrinsics. signature.c chooses their rows. */
#include "parser/hand_written.h"

/* Whether a signature that is in no table may be that of a release that we do not list. Drivers
 * change their own at any time. */
static bool may_have_changed(const nt_parser *p, const nt_op_info *row) {
    if (!nt_parse_carries(p))
        return false;
    if (row->flags & NT_VENDOR)
        return true;
    bool listed = !(p->shader->releases & (NT_RELEASES_ASSUMED | NT_RELEASES_UNLISTED)) &&
                  !p->release.has_unknown;
    return !listed && !nt_parse_fits_operands(p, row);
}

/* The row to use when the operands fit none. Wrong widths alone are left to the verifier. */
static const nt_op_info *misfit_row(nt_parser *p, const nt_op_info *row, nt_span name) {
    if (may_have_changed(p, row) &&
        nt_parse_carry(p, name, "unknown-intrinsic", "form of the intrinsic", NULL))
        return nt_parse_opaque_row(p, name, NT_KIND_INTRINSIC);
    if (nt_parse_fits_operands(p, row))
        return row;
    if (nt_parse_expect_result(p, row->name, row->has_dest)) {
        nt_parse_error(p, name.text, "intrinsic-operand-count", "'@%s' takes %u operand%s, not %u",
                       row->name, row->num_srcs, nt_plural(row->num_srcs), p->operands.count);
    }
    return NULL;
}

static bool fits(const nt_parser *p, const nt_op_info *row) {
    return nt_parse_fits_operands(p, row) && nt_parse_fits_widths(p, row);
}

/* What -ops says of a built-in intrinsic goes first, if the line fits it. */
static const nt_op_info *overriding_row(nt_parser *p, nt_span name, const nt_index *given,
                                        unsigned count) {
    const nt_op_info *row =
        has_taught_rows(p) ? nt_parse_taught_row(p, name, NT_KIND_INTRINSIC) : NULL;
    if (!row || !fits(p, row))
        return NULL;
    for (unsigned i = 0; i < count && row->op != NT_INTR_unknown; i++) {
        if (!memchr(row->indices, (int)given[i].key, row->num_indices))
            return NULL;
    }
    p->release.has_unknown = true;
    return row;
}

/* What an index that the row lacks does is anybody's guess, so the instruction is pinned. */
static const nt_op_info *pinned_row(nt_parser *p, const nt_op_info *row, const nt_index *stray) {
    if (!nt_parse_carries(p)) {
        nt_buf known = {0};
        nt_list_indices(row, &known);
        nt_parse_error(p, line_start(p), "intrinsic-index", "'@%s' has no index '%s'; %s",
                       row->name, nt_index_infos[stray->key].name, nt_buf_text(&known));
        nt_buf_free(&known);
    }
    if (stray->key != NT_IDX_unknown)
        return row;
    nt_op_info pinned;
    memcpy(&pinned, row, sizeof pinned);
    pinned.flags &= (uint16_t) ~(NT_CAN_ELIMINATE | NT_CAN_REORDER);
    pinned.releases = NT_ALL_RELEASES;
    return nt_parse_keep_row(p, &pinned);
}

/* Puts the given indices in the row's order, and defaults where none is given. */
static void arrange_indices(nt_parser *p, nt_instr *instr, const nt_index *given, unsigned count) {
    nt_intrinsic *intrinsic = nt_as_intrinsic(instr);
    for (unsigned i = 0; i < intrinsic->num_indices; i++)
        intrinsic->indices[i].key = intrinsic->info->indices[i];
    uint32_t seen = 0;
    for (unsigned i = 0; i < count; i++) {
        nt_index *index = nt_find_index(instr, given[i].key);
        if (seen >> (index - intrinsic->indices) & 1)
            nt_parse_error(p, line_start(p), "intrinsic-index", "the index '%s' is given twice",
                           nt_index_infos[index->key].name);
        seen |= 1U << (index - intrinsic->indices);
        *index = given[i];
    }
    for (unsigned i = 0; i < intrinsic->num_indices; i++) {
        if (!(seen >> i & 1))
            nt_reset_index(instr, &intrinsic->indices[i]);
    }
}

static bool names_a_variable(nt_op op) {
    switch (op) {
    case NT_INTR_load_uniform:
    case NT_INTR_load_input:
    case NT_INTR_load_per_primitive_input:
    case NT_INTR_load_interpolated_input:
    case NT_INTR_load_per_vertex_input:
    case NT_INTR_load_output:
    case NT_INTR_store_output:
    case NT_INTR_store_per_vertex_output:
    case NT_INTR_store_per_view_output: return true;
    default: return false;
    }
}

/* Outside a dump, the comment is a name only if it could be nothing else: one word, not `CHECK:`.
 */
static void keep_variable(nt_parser *p, nt_instr *instr) {
    if (!p->line.comment.text)
        return;
    if (!names_a_variable(instr->op)) {
        nt_parse_check_plain_comment(p);
        return;
    }
    nt_span name = nt_parse_strip(p, p->line.comment), rest = name;
    bool one_word = nt_span_word(&rest).length == name.length && !nt_span_ends(name, ":");
    if (one_word || nt_parse_is_dump(p))
        nt_edit_notes(p->fn, instr)->variable = nt_intern(p->shader, name);
}

void nt_parse_intrinsic(nt_parser *p, nt_span name, nt_span indices) {
    const nt_word *word = nt_lookup(NT_NAMES_intrinsic, name);
    const nt_op_info *row =
        word ? &nt_op_infos[word->value] : nt_parse_foreign_row(p, name, NT_KIND_INTRINSIC);
    if (!row)
        return;
    if (name.text[-1] != '@' && nt_has_bare_indices(indices)) {
        nt_parse_error(p, indices.text, "old-release",
                       "these indices are bare numbers, as Mesa 21 and older print them; without "
                       "a comment that names each, their meaning is not known");
        return;
    }
    nt_index given[NT_MAX_INDICES];
    unsigned count = nt_parse_indices(p, indices, row, given);
    const nt_op_info *taught = word ? overriding_row(p, name, given, count) : row;
    row = taught ? taught : nt_parse_choose_row(p, row->op, given, count);
    if (!fits(p, row) && (row = misfit_row(p, row, name)))
        count = nt_parse_indices(p, indices, row, given);
    if (!row)
        return;
    if (p->line.has_literal)
        nt_parse_intrinsic_literals(p, row);
    if (!p->line.bit_size && row->has_dest)
        nt_parse_size_intrinsic(p, row);
    if (!nt_parse_expect_result(p, row->name, row->has_dest))
        return;
    const nt_index *stray = nt_stray_index(row, given, count);
    if (stray && row != taught && row->op != NT_INTR_unknown)
        row = pinned_row(p, row, stray);
    nt_instr *instr = nt_intrinsic_new(p->fn, row, row->num_srcs, stray ? count : row->num_indices,
                                       p->line.bit_size, p->line.num_components);
    nt_parse_link(p, instr);
    if (stray)
        memcpy(nt_as_intrinsic(instr)->indices, given, count * sizeof *given);
    else
        arrange_indices(p, instr, given, count);
    keep_variable(p, instr);
    nt_parse_emit(p, instr);
}
