/* Reads tables of operations at run time. A row means here what generate.py makes of it in the
 * built-in tables; test/unit/op_tables_test.c holds the two readers to that.
 *
 * Columns are found by their headings, so a table needs only those that it has something to say
 * in. A file may hold several tables: a line that starts with `name` or `index` begins one. */
#include "ir/ops/ops.h"
#include "ir/ops/table.h"
#include "utils/span.h"

enum { MOVE_FLAGS = NT_CAN_ELIMINATE | NT_CAN_REORDER };

/* ---- Rows */

static uint8_t type_in(const nt_table *t, nt_span text) {
    const nt_word *found = nt_lookup(NT_NAMES_alu_type, text);
    if (!found && text.length)
        nt_table_expected(t, text, "a type");
    return found ? (uint8_t)found->value : 0;
}

static const nt_named_value op_flags[] = {
    {"can_eliminate", NT_CAN_ELIMINATE},
    {"can_reorder", NT_CAN_REORDER},
    {"subgroup", NT_SUBGROUP},
    {"quadgroup", NT_QUADGROUP},
    {"commutative", NT_COMMUTATIVE},
    {"associative", NT_ASSOCIATIVE},
    {"inexact_associative", NT_INEXACT_ASSOCIATIVE},
    {"selection", NT_SELECTION},
    {"derivative", NT_DERIVATIVE | NT_QUADGROUP}, /* a taught opcode is held as an intrinsic */
    {""},
};

static const nt_named_value fp_flags[] = {
    {"sz", NT_PRESERVE_SZ},
    {"inf", NT_PRESERVE_INF},
    {"nan", NT_PRESERVE_NAN},
    {"exact", NT_EXACT},
    {""},
};

static const nt_named_value uniformities[] = {
    {"never", NT_UNIFORM_NEVER},
    {"always", NT_UNIFORM_ALWAYS},
    {"sources", NT_UNIFORM_SOURCES},
    {"special", NT_UNIFORM_SPECIAL},
    {""},
};

/* A width that is left out may be any. */
static void read_sources(const nt_table *t, nt_op_info *row, nt_span count, nt_span widths) {
    row->num_srcs = (uint8_t)nt_table_number(t, count, 0, NT_MAX_SRCS);
    for (unsigned i = 0; i < row->num_srcs; i++)
        row->src_components[i] =
            (int8_t)(widths.length
                         ? nt_table_number(t, nt_span_cut(&widths, ','), -1, NT_MAX_COMPONENTS)
                         : -1);
}

static void read_bit_sizes(const nt_table *t, nt_op_info *row, nt_span sizes) {
    while (sizes.length && !nt_span_is(sizes, "any"))
        row->bit_sizes |= (uint8_t)nt_table_number(t, nt_span_cut(&sizes, ','), 0, 64);
}

/* The columns with a release in their heading are those of nirtext's first release. */
static nt_span renamed_cell(const nt_table *t, const char *heading, const char *old_heading) {
    return nt_table_cell(t, nt_table_find_cell(t, heading) ? heading : old_heading);
}

static void read_alu(const nt_table *t, nt_op_info *row) {
    row->kind = NT_KIND_ALU;
    row->has_dest = true;
    row->flags |=
        MOVE_FLAGS | nt_table_bits(t, op_flags, nt_table_cell(t, "properties"), "property");
    row->flags |= nt_table_number(t, nt_table_cell(t, "is_conversion"), 0, 1) ? NT_CONVERSION : 0;
    row->uniformity = NT_UNIFORM_SOURCES;
    row->fp_flags = nt_table_find_cell(t, "fp_flags") || nt_table_find_cell(t, "fp_flags_26")
                        ? (uint8_t)nt_table_bits(t, fp_flags,
                                                 renamed_cell(t, "fp_flags", "fp_flags_26"), "flag")
                        : NT_FP_FLAGS;
    row->dest_components =
        (uint8_t)nt_table_number(t, nt_table_cell(t, "output_size"), 0, NT_MAX_COMPONENTS);
    row->dest_type = type_in(t, nt_table_cell(t, "output_type"));
    read_bit_sizes(t, row, nt_table_cell(t, "bit_sizes"));
    read_sources(t, row, nt_table_cell(t, "num_inputs"), nt_table_cell(t, "input_sizes"));
    nt_span types = nt_table_cell(t, "input_types");
    for (unsigned i = 0; i < row->num_srcs && types.length; i++)
        row->src_types[i] = type_in(t, nt_span_cut(&types, ','));
}

/* One of `uniformities`, or `src:0?,1`; see nt_uniformity. */
static void read_uniformity(const nt_table *t, nt_op_info *row, nt_span text) {
    if (!nt_span_take(&text, "src:")) {
        row->uniformity =
            text.length ? (uint8_t)nt_table_word(t, uniformities, text, "uniformity") : 0;
        return;
    }
    row->uniformity = NT_UNIFORM_SOURCES;
    row->uniform_srcs = 0;
    while (text.length) {
        nt_span source = nt_span_cut(&text, ',');
        bool marked = nt_span_ends(source, "?");
        source.length -= marked;
        *(marked ? &row->uniform_marked_srcs : &row->uniform_srcs) |=
            (uint16_t)(1U << nt_table_number(t, source, 0, NT_MAX_SRCS - 1));
    }
}

static uint8_t index_in(const nt_table *t, const nt_extra_ops *ops, nt_span name) {
    const nt_word *index = nt_lookup(NT_NAMES_index, name);
    if (index)
        return (uint8_t)index->value;
    nt_foreach_item(taught, &ops->indices) {
        if (nt_span_is(name, taught->name))
            return NT_IDX_unknown;
    }
    nt_table_unknown(t, name, "index", nt_suggest_word(NT_NAMES_index, name));
    return NT_IDX_unknown;
}

static void read_intrinsic(const nt_table *t, const nt_extra_ops *ops, nt_op_info *row) {
    row->kind = NT_KIND_INTRINSIC;
    row->flags |= nt_table_bits(t, op_flags, nt_table_cell(t, "flags"), "flag");
    row->has_dest = nt_table_number(t, nt_table_cell(t, "has_dest"), 0, 1);
    row->dest_components =
        (uint8_t)nt_table_number(t, nt_table_cell(t, "dest_components"), 0, NT_MAX_COMPONENTS);
    read_sources(t, row, nt_table_cell(t, "num_srcs"), nt_table_cell(t, "src_components"));
    nt_span int_src = renamed_cell(t, "int_src", "int_src_26");
    if (int_src.length)
        row->int_src = (int8_t)nt_table_number(t, int_src, 0, NT_MAX_SRCS);
    read_uniformity(t, row, nt_table_cell(t, "uniform"));
    nt_span sizes = nt_table_cell(t, "dest_bit_sizes"), indices = nt_table_cell(t, "indices");
    if (nt_span_take(&sizes, "src"))
        row->dest_size_src = (int8_t)nt_table_number(t, sizes, 0, row->num_srcs - 1);
    else
        read_bit_sizes(t, row, sizes);
    while (indices.length && row->num_indices < NT_MAX_INDICES)
        row->indices[row->num_indices++] = index_in(t, ops, nt_span_cut(&indices, ','));
    if (indices.length)
        nt_table_unknown(t, indices, "index past the twelfth", NULL);
}

static nt_releases releases_in(const nt_table *t, nt_span list) {
    nt_releases all = 0;
    while (list.length) {
        nt_span item = nt_span_cut(&list, ',');
        nt_releases set = nt_read_releases(item) & NT_ALL_RELEASES;
        if (!set)
            nt_table_unknown(t, item, "release", NULL);
        all |= set;
    }
    return all ? all : NT_ALL_RELEASES;
}

/* ---- Rows for built-in names. A table made from a Mesa tree has a thousand that say nothing new.
 */

/* What the taught row leaves open counts as equal. */
static bool same_operands(const nt_op_info *taught, const nt_op_info *own) {
    bool same =
        taught->num_srcs == own->num_srcs && taught->has_dest == own->has_dest &&
        taught->dest_components == own->dest_components &&
        (!taught->dest_type || taught->dest_type == own->dest_type) &&
        (taught->kind == NT_KIND_ALU || !taught->bit_sizes || taught->bit_sizes == own->bit_sizes);
    for (unsigned i = 0; same && i < own->num_srcs; i++)
        same = (taught->src_components[i] < 0 ||
                taught->src_components[i] == own->src_components[i]) &&
               (!taught->src_types[i] || taught->src_types[i] == own->src_types[i]);
    return same;
}

/* False if a built-in row says the same. An intrinsic that differs only in its indices or flags is
 * still the operation that we know; with other operands, its meaning is unknown. */
static bool is_news(const nt_table *t, nt_op_info *row, nt_span name) {
    const nt_word *word =
        nt_lookup(row->kind == NT_KIND_ALU ? NT_NAMES_alu : NT_NAMES_intrinsic, name);
    if (!word)
        return true;
    const nt_op_info *like = NULL;
    nt_foreach_op_row(own, word->value) {
        if (!same_operands(row, own))
            continue;
        if (row->kind == NT_KIND_ALU)
            return false;
        bool same_flags =
            !nt_table_find_cell(t, "flags") || !((row->flags ^ own->flags) & MOVE_FLAGS);
        bool same_indices = !nt_table_find_cell(t, "indices") ||
                            (row->num_indices == own->num_indices &&
                             !memcmp(row->indices, own->indices, own->num_indices));
        if (same_flags && same_indices)
            return false;
        like = like ? like : own;
    }
    if (!like)
        return true;
    nt_op_info taught = *row;
    memcpy(row, like, sizeof *row);
    if (nt_table_find_cell(t, "flags"))
        row->flags = (like->flags & ~MOVE_FLAGS) | (taught.flags & MOVE_FLAGS);
    if (nt_table_find_cell(t, "indices")) {
        memcpy(row->indices, taught.indices, sizeof row->indices);
        row->num_indices = taught.num_indices;
    }
    row->releases = taught.releases;
    return true;
}

static void read_operation(const nt_table *t, nt_extra_ops *ops) {
    nt_op_info row;
    memset(&row, 0, sizeof row); /* Rows are compared by their bytes, the padding included. */
    nt_span name = t->cells[0], stem = name;
    if (!name.length || name.length >= sizeof row.name) {
        nt_table_expected(t, name, "a name of at most 62 letters in the column `name`");
        return;
    }
    memcpy(row.name, name.text, name.length);
    row.name_length = (uint8_t)name.length;
    row.op = NT_INTR_unknown;
    row.dest_size_src = row.int_src = -1;
    row.uniform_srcs = UINT16_MAX;
    row.releases = releases_in(t, nt_table_cell(t, "releases"));
    nt_span_take(&stem, "f");
    row.flags = (nt_table_cell(t, "vendor").length ? NT_VENDOR : 0) |
                (nt_span_starts(stem, "ddx") || nt_span_starts(stem, "ddy") ? NT_DERIVATIVE : 0);
    if (nt_table_cell(t, "num_inputs").length)
        read_alu(t, &row);
    else
        read_intrinsic(t, ops, &row);
    if (is_news(t, &row, name))
        nt_push(&ops->arena, &ops->rows, row);
}

/* A new index is kept as the text that it was printed as, whatever its form. */
static void read_index(const nt_table *t, nt_extra_ops *ops) {
    nt_span name = t->cells[0], key = nt_table_find_cell(t, "key") ? nt_table_cell(t, "key") : name;
    if (nt_lookup(NT_NAMES_index, name))
        return;
    nt_extra_index index = {nt_arena_text(&ops->arena, name), nt_arena_text(&ops->arena, key)};
    nt_push(&ops->arena, &ops->indices, index);
}

/* ---- Tables */

static void check_headings(const nt_table *t) {
    static const nt_named_value of_operations[] = {
        {"name"},
        {"releases"},
        {"vendor"},
        {"num_inputs"},
        {"output_size"},
        {"output_type"},
        {"input_sizes"},
        {"input_types"},
        {"properties"},
        {"is_conversion"},
        {"bit_sizes"},
        {"fp_flags"},
        {"fp_flags_26"},
        {"num_srcs"},
        {"src_components"},
        {"has_dest"},
        {"dest_components"},
        {"dest_bit_sizes"},
        {"indices"},
        {"flags"},
        {"uniform"},
        {"int_src"},
        {"int_src_26"},
        {"int_src_24"},
        {""},
    };
    static const nt_named_value of_indices[] = {{"index"}, {"key"}, {"form"}, {""}};
    const nt_named_value *known = nt_span_is(t->headings[0], "name") ? of_operations : of_indices;
    for (unsigned i = 0; i < NT_MAX_COLUMNS; i++) {
        if (t->headings[i].length)
            nt_table_word(t, known, t->headings[i], "heading");
    }
}

nt_status nt_extra_ops_load(nt_extra_ops *ops, const nt_source *table, bool strict,
                            nt_diags *diags) {
    nt_table reader = nt_table_open(table, strict, diags), *t = &reader;
    unsigned errors = diags->errors;
    while (nt_table_next_line(t)) {
        if (nt_span_is(t->cells[0], "name") || nt_span_is(t->cells[0], "index")) {
            memcpy(t->headings, t->cells, sizeof t->headings);
            check_headings(t);
            continue;
        }
        if (!t->headings[0].length) {
            nt_table_expected(t, t->cells[0],
                              "a line of tab-separated headings that starts with `name`");
            break;
        }
        nt_table_check_length(t);
        if (nt_span_is(t->headings[0], "index"))
            read_index(t, ops);
        else
            read_operation(t, ops);
    }
    return diags->errors == errors ? NT_OK : NT_BAD_INPUT;
}
