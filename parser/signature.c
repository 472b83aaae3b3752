/* Chooses the row of an intrinsic. That goes by what the line holds before it goes by the release,
 * so that the releases between and after those in the tables are read too. */
#include "parser/state.h"

static bool has_result(const nt_parser *p) {
    return p->line.result.text.length || p->line.result_reg.decl;
}

const nt_op_info *nt_parse_keep_row(nt_parser *p, const nt_op_info *row) {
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
    return nt_parse_keep_row(p, &row);
}

bool nt_parse_fits_operands(const nt_parser *p, const nt_op_info *row) {
    return row->num_srcs == p->operands.count && row->has_dest == has_result(p);
}

/* Only the widths that the row fixes: those are what changes between releases. */
bool nt_parse_fits_widths(const nt_parser *p, const nt_op_info *row) {
    for (unsigned i = 0; i < NT_MIN(row->num_srcs, p->operands.count); i++) {
        const nt_instr *value = p->operands.items[i].def;
        if (row->src_components[i] > 0 && !is_stand_in(value) &&
            value->num_components != row->src_components[i])
            return false;
    }
    return !row->dest_components || !p->line.bit_size ||
           p->line.num_components == row->dest_components;
}

const nt_index *nt_stray_index(const nt_op_info *row, const nt_index *given, unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        if (given[i].key == NT_IDX_unknown ||
            !memchr(row->indices, (int)given[i].key, row->num_indices))
            return &given[i];
    }
    return NULL;
}

/* Mesa prints every index, in the row's order, but for a preamble's usual class. */
static bool prints_just(const nt_op_info *row, const nt_index *given, unsigned count) {
    unsigned matched = 0;
    for (unsigned i = 0; i < row->num_indices; i++) {
        if (matched < count && given[matched].key == row->indices[i])
            matched++;
        else if (row->indices[i] != NT_IDX_preamble_class)
            return false;
    }
    return matched == count;
}

/* The number of operands counts most, then their widths, then the indices. */
static int fit_of(const nt_parser *p, const nt_op_info *row, const nt_index *given,
                  unsigned count) {
    return 8 * nt_parse_fits_operands(p, row) + 4 * nt_parse_fits_widths(p, row) +
           2 * !nt_stray_index(row, given, count) +
           (nt_parse_is_dump(p) && prints_just(row, given, count));
}

static bool widths_clash(int a, int b) {
    return a > 0 && b > 0 && a != b;
}

/* Whether one line can fit both rows. */
static bool look_alike(const nt_op_info *a, const nt_op_info *b) {
    bool alike = a->num_srcs == b->num_srcs && a->has_dest == b->has_dest &&
                 !widths_clash(a->dest_components, b->dest_components) &&
                 a->num_indices == b->num_indices &&
                 !memcmp(a->indices, b->indices, a->num_indices);
    for (unsigned i = 0; alike && i < a->num_srcs; i++)
        alike = !widths_clash(a->src_components[i], b->src_components[i]);
    return alike;
}

/* The newest of the shader's releases' rows that look like `like`. An instruction may be moved or
 * removed only if all of them allow it. */
static const nt_op_info *row_for_releases(nt_parser *p, const nt_op_info *like) {
    const nt_op_info *newest = NULL;
    unsigned allowed = NT_CAN_ELIMINATE | NT_CAN_REORDER, forbidden = 0;
    nt_foreach_op_row(row, like->op) {
        if (!(row->releases & p->shader->releases) || !look_alike(row, like))
            continue;
        newest = newest ? newest : row;
        forbidden |= allowed & ~row->flags;
    }
    if (!newest || !(newest->flags & forbidden))
        return newest ? newest : like;
    nt_op_info cautious;
    memcpy(&cautious, newest, sizeof cautious);
    cautious.flags &= (uint16_t)~forbidden;
    return nt_parse_keep_row(p, &cautious);
}

const nt_op_info *nt_parse_choose_row(nt_parser *p, nt_op op, const nt_index *given,
                                      unsigned count) {
    const nt_op_info *best = &nt_op_infos[op];
    if (!best->older) {
        nt_parse_saw_operation(p, best, best->releases);
        return best;
    }
    nt_releases fitting = 0;
    int best_fit = -1;
    nt_foreach_op_row(row, op) {
        int fit = fit_of(p, row, given, count);
        if (fit < best_fit)
            continue;
        if (fit > best_fit ||
            (!(best->releases & p->shader->releases) && row->releases & p->shader->releases))
            best = row;
        fitting = fit > best_fit ? row->releases : fitting | row->releases;
        best_fit = fit;
    }
    nt_parse_saw_operation(p, best, fitting);
    if (nt_all_have(p->shader->releases, best->releases))
        return best;
    p->release.rows_chosen = true;
    return row_for_releases(p, best);
}

void nt_parse_choose_rows_again(nt_parser *p) {
    nt_foreach_body(fn, p->shader) {
        nt_foreach_block(block, fn) {
            nt_foreach_instr(instr, block) {
                if (instr->kind != NT_KIND_INTRINSIC || !nt_op_infos[instr->op].older)
                    continue;
                /* A row that -ops gave, or that pins an unknown index, is not one to choose. */
                nt_intrinsic *intrinsic = nt_as_intrinsic(instr);
                if (intrinsic->info->releases != NT_ALL_RELEASES)
                    intrinsic->info = row_for_releases(p, intrinsic->info);
            }
        }
    }
}

const nt_op_info *nt_parse_taught_row(nt_parser *p, nt_span name, nt_kind kind) {
    const nt_op_info *best = NULL;
    int best_fit = -1;
    if (!p->options->extra_ops)
        return NULL;
    nt_foreach_item(row, &p->options->extra_ops->rows) {
        if (row->kind != kind || row->name_length != name.length || !nt_span_is(name, row->name))
            continue;
        int fit = 4 * nt_parse_fits_operands(p, row) +
                  2 * (kind == NT_KIND_INTRINSIC && nt_parse_fits_widths(p, row)) +
                  !!(row->releases & p->shader->releases);
        if (fit > best_fit) {
            best = row;
            best_fit = fit;
        }
    }
    if (!best)
        return NULL;
    nt_op_info kept;
    memcpy(&kept, best, sizeof kept);
    kept.releases = NT_ALL_RELEASES;
    return nt_parse_keep_row(p, &kept);
}

const nt_op_info *nt_parse_foreign_row(nt_parser *p, nt_span name, nt_kind kind) {
    const nt_op_info *row = nt_parse_taught_row(p, name, kind);
    if (row) {
        p->release.has_unknown = true;
        return row;
    }
    bool alu = kind == NT_KIND_ALU;
    const char *suggestion =
        nt_parse_carries(p) ? NULL : nt_suggest_word(alu ? NT_NAMES_alu : NT_NAMES_intrinsic, name);
    if (!nt_parse_carry(p, name, alu ? "unknown-opcode" : "unknown-intrinsic",
                        alu ? "opcode" : "intrinsic", suggestion))
        return NULL;
    return nt_parse_opaque_row(p, name, kind);
}
