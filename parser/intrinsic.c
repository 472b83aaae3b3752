/* Intrinsics. The signature is chosen by what the line holds, not by the release's number, so that
 * releases between and after those in the tables are read too. */
#include "parser/state.h"

static bool has_result(const nt_parser *p) {
    return p->line.result.text.length || p->line.result_reg.decl;
}

/* Rows live in the pool, each once. */
static const nt_op_info *keep_row(nt_parser *p, const nt_op_info *row) {
    void **slot = nt_map_slot(&p->scratch, &p->opaque_rows, nt_hash_bytes(row, sizeof *row));
    if (!*slot)
        *slot = memcpy(nt_new(&p->shader->pool->arena, nt_op_info), row, sizeof *row);
    return *slot;
}

const nt_op_info *nt_parse_opaque_row(nt_parser *p, nt_span name, nt_kind kind) {
    nt_op_info row;
    if (name.length >= sizeof row.name || p->operands.count > NT_MAX_SRCS) {
        nt_parse_error(p, line_start(p), "limit",
                       "an operation may have at most %d operands, and %zu letters in its name",
                       NT_MAX_SRCS, sizeof row.name - 1);
        return NULL;
    }
    memset(&row, 0, sizeof row);
    memset(row.src_components, -1, sizeof row.src_components);
    memcpy(row.name, name.text, row.name_length = (uint8_t)name.length);
    row.op = NT_INTR_unknown;
    row.flags = NT_OPAQUE;
    row.kind = (uint8_t)kind;
    row.num_srcs = (uint8_t)p->operands.count;
    row.has_dest = has_result(p);
    row.dest_size_src = row.int_src = -1;
    row.releases = NT_ALL_RELEASES;
    return keep_row(p, &row);
}

static const nt_op_info *taught_row(nt_parser *p, nt_span name, nt_kind kind) {
    if (!p->options->extra_ops)
        return NULL;
    nt_foreach_item(row, &p->options->extra_ops->rows) {
        if (row->kind == kind && nt_span_is(name, row->name))
            return keep_row(p, row);
    }
    return NULL;
}

const nt_op_info *nt_parse_foreign_row(nt_parser *p, nt_span name, nt_kind kind) {
    const nt_op_info *row = taught_row(p, name, kind);
    if (row)
        return row;
    bool alu = kind == NT_KIND_ALU;
    const char *suggestion =
        nt_parse_carries(p) ? NULL : nt_suggest_word(alu ? NT_NAMES_alu : NT_NAMES_intrinsic, name);
    if (!nt_parse_carry(p, name, alu ? "unknown-opcode" : "unknown-intrinsic",
                        alu ? "opcode" : "intrinsic", suggestion))
        return NULL;
    return nt_parse_opaque_row(p, name, kind);
}

static bool fits_operands(const nt_parser *p, const nt_op_info *row) {
    return row->num_srcs == p->operands.count && row->has_dest == has_result(p);
}

static const nt_index *stray_index(const nt_op_info *row, const nt_index *given, unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        if (given[i].key == NT_IDX_unknown ||
            !memchr(row->indices, (int)given[i].key, row->num_indices))
            return &given[i];
    }
    return NULL;
}

/* The best fit: operands count most, then indices, then the release. A short hand-written line has
 * no release, and gets the newest row that it fits. */
static const nt_op_info *choose_row(const nt_parser *p, const nt_op_info *row,
                                    const nt_index *given, unsigned count) {
    const nt_op_info *best = row;
    for (int best_score = -1; row; row = row->older ? &nt_op_infos[row->older] : NULL) {
        int score = 8 * fits_operands(p, row) + 4 * !stray_index(row, given, count) +
                    2 * (row->num_indices == count && nt_parse_is_dump(p)) +
                    !!(row->releases & p->shader->releases);
        if (score > best_score) {
            best = row;
            best_score = score;
        }
    }
    return best;
}

/* The row to use when the operands fit none: another release may have changed them. */
static const nt_op_info *misfit_row(nt_parser *p, const nt_op_info *row, nt_span name) {
    const nt_op_info *taught = taught_row(p, name, NT_KIND_INTRINSIC);
    if (taught && fits_operands(p, taught))
        return taught;
    if (nt_parse_carries(p) &&
        (p->shader->releases & (NT_RELEASES_ASSUMED | NT_RELEASES_UNLISTED) ||
         row->flags & NT_VENDOR) &&
        nt_parse_carry(p, name, "unknown-intrinsic", "form of the intrinsic", NULL))
        return nt_parse_opaque_row(p, name, NT_KIND_INTRINSIC);
    if (nt_parse_expect_result(p, row->name, row->has_dest)) {
        nt_parse_error(p, name.text, "intrinsic-operand-count", "'@%s' takes %u operand%s, not %u",
                       row->name, row->num_srcs, nt_plural(row->num_srcs), p->operands.count);
    }
    return NULL;
}

/* What an index that the row lacks does is anybody's guess, so the instruction is pinned. */
static const nt_op_info *pinned_row(nt_parser *p, const nt_op_info *row, const nt_index *stray) {
    if (!nt_parse_carries(p))
        nt_parse_error(p, line_start(p), "intrinsic-index", "'@%s' has no index '%s'", row->name,
                       nt_index_infos[stray->key].name);
    if (stray->key != NT_IDX_unknown)
        return row;
    nt_op_info pinned;
    memcpy(&pinned, row, sizeof pinned);
    pinned.flags &= (uint16_t) ~(NT_CAN_ELIMINATE | NT_CAN_REORDER);
    return keep_row(p, &pinned);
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
    if (!p->line.comment.text || !names_a_variable(instr->op))
        return;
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
    nt_index given[NT_MAX_INDICES];
    unsigned count = nt_parse_indices(p, indices, row, given);
    row = row->older ? choose_row(p, row, given, count) : row;
    if (!fits_operands(p, row) && (row = misfit_row(p, row, name)))
        count = nt_parse_indices(p, indices, row, given);
    if (!row || !nt_parse_expect_result(p, row->name, row->has_dest))
        return;
    const nt_index *stray = stray_index(row, given, count);
    if (stray && row->op != NT_INTR_unknown)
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
