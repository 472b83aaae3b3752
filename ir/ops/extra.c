/* Reads tables of operations at run time. A row means here what generate.py makes of it in the
 * built-in tables; test/unit/op_tables_test.c holds the two readers to that.
 *
 * Columns are found by their headings, so a table needs only those that it has something to say
 * in. A file may hold several tables: a line that starts with `name` or `index` begins one. */
#include "ir/ops/ops.h"
#include "utils/span.h"

enum { MAX_COLUMNS = 32, MOVE_FLAGS = NT_CAN_ELIMINATE | NT_CAN_REORDER };

typedef struct {
    nt_extra_ops *ops;
    const nt_source *table;
    nt_diags *diags;
    bool strict;
    nt_span headings[MAX_COLUMNS], cells[MAX_COLUMNS];
} loader;

/* ---- Cells */

static nt_loc loc_of(const loader *l, nt_span at) {
    return (nt_loc){l->table, (uint32_t)(at.text - l->table->text.text)};
}

static void complain(const loader *l, nt_span at, const char *expected) {
    nt_error(l->diags, loc_of(l, at), "ops-table", "expected %s, found '%.*s'", expected,
             NT_SPAN_ARGS(at));
}

/* Not an error by default, because the table may be for a later nirtext. */
static void report_unknown(const loader *l, nt_span at, const char *what, const char *suggestion) {
    nt_report(l->diags, l->strict ? NT_ERROR : NT_WARNING, loc_of(l, at), "ops-table",
              "unknown %s '%.*s'%s%s%s", what, (int)NT_MIN(at.length, 80), at.text,
              suggestion ? "; did you mean '" : "", suggestion ? suggestion : "",
              suggestion ? "'?" : "");
}

static const nt_span *find_cell(const loader *l, const char *heading) {
    for (unsigned i = 0; i < MAX_COLUMNS; i++) {
        if (nt_span_is(l->headings[i], heading))
            return &l->cells[i];
    }
    return NULL;
}

/* Empty for `-`, and where there is no such column. */
static nt_span cell(const loader *l, const char *heading) {
    const nt_span *found = find_cell(l, heading);
    return found && !nt_span_is(*found, "-") ? *found : (nt_span){"", 0};
}

static int number(const loader *l, nt_span text, int least, int most) {
    int64_t value = 0;
    if (text.length && (!nt_span_to_int(text, &value) || value < least || value > most)) {
        complain(l, text, "a small number");
        return 0;
    }
    return (int)value;
}

static uint8_t type_in(const loader *l, nt_span text) {
    const nt_word *found = nt_lookup(NT_NAMES_alu_type, text);
    if (!found && text.length)
        complain(l, text, "a type");
    return found ? (uint8_t)found->value : 0;
}

typedef struct {
    char name[24]; /* empty at the end of a list */
    uint16_t value;
} named_value;

static unsigned value_of(const loader *l, const named_value *known, nt_span name,
                         const char *what) {
    nt_suggestion suggestion = {name};
    for (; known->name[0]; known++) {
        if (nt_span_is(name, known->name))
            return known->value;
        nt_suggest(&suggestion, known->name);
    }
    report_unknown(l, name, what, suggestion.best);
    return 0;
}

static uint16_t bits_in(const loader *l, const named_value *known, nt_span list, const char *what) {
    unsigned bits = 0;
    while (list.length)
        bits |= value_of(l, known, nt_span_cut(&list, ','), what);
    return (uint16_t)bits;
}

/* ---- Rows */

static const named_value op_flags[] = {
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

static const named_value fp_flags[] = {
    {"sz", NT_PRESERVE_SZ},
    {"inf", NT_PRESERVE_INF},
    {"nan", NT_PRESERVE_NAN},
    {"exact", NT_EXACT},
    {""},
};

static const named_value uniformities[] = {
    {"never", NT_UNIFORM_NEVER},
    {"always", NT_UNIFORM_ALWAYS},
    {"sources", NT_UNIFORM_SOURCES},
    {"special", NT_UNIFORM_SPECIAL},
    {""},
};

/* A width that is left out may be any. */
static void read_sources(const loader *l, nt_op_info *row, nt_span count, nt_span widths) {
    row->num_srcs = (uint8_t)number(l, count, 0, NT_MAX_SRCS);
    for (unsigned i = 0; i < row->num_srcs; i++)
        row->src_components[i] =
            (int8_t)(widths.length ? number(l, nt_span_cut(&widths, ','), -1, NT_MAX_COMPONENTS)
                                   : -1);
}

static void read_bit_sizes(const loader *l, nt_op_info *row, nt_span sizes) {
    while (sizes.length && !nt_span_is(sizes, "any"))
        row->bit_sizes |= (uint8_t)number(l, nt_span_cut(&sizes, ','), 0, 64);
}

/* The columns with a release in their heading are those of nirtext's first release. */
static nt_span renamed_cell(const loader *l, const char *heading, const char *old_heading) {
    return cell(l, find_cell(l, heading) ? heading : old_heading);
}

static void read_alu(const loader *l, nt_op_info *row) {
    row->kind = NT_KIND_ALU;
    row->has_dest = true;
    row->flags |= MOVE_FLAGS | bits_in(l, op_flags, cell(l, "properties"), "property");
    row->flags |= number(l, cell(l, "is_conversion"), 0, 1) ? NT_CONVERSION : 0;
    row->uniformity = NT_UNIFORM_SOURCES;
    row->fp_flags =
        find_cell(l, "fp_flags") || find_cell(l, "fp_flags_26")
            ? (uint8_t)bits_in(l, fp_flags, renamed_cell(l, "fp_flags", "fp_flags_26"), "flag")
            : NT_FP_FLAGS;
    row->dest_components = (uint8_t)number(l, cell(l, "output_size"), 0, NT_MAX_COMPONENTS);
    row->dest_type = type_in(l, cell(l, "output_type"));
    read_bit_sizes(l, row, cell(l, "bit_sizes"));
    read_sources(l, row, cell(l, "num_inputs"), cell(l, "input_sizes"));
    nt_span types = cell(l, "input_types");
    for (unsigned i = 0; i < row->num_srcs && types.length; i++)
        row->src_types[i] = type_in(l, nt_span_cut(&types, ','));
}

/* One of `uniformities`, or `src:0?,1`; see nt_uniformity. */
static void read_uniformity(const loader *l, nt_op_info *row, nt_span text) {
    if (!nt_span_take(&text, "src:")) {
        row->uniformity = text.length ? (uint8_t)value_of(l, uniformities, text, "uniformity") : 0;
        return;
    }
    row->uniformity = NT_UNIFORM_SOURCES;
    row->uniform_srcs = 0;
    while (text.length) {
        nt_span source = nt_span_cut(&text, ',');
        bool marked = nt_span_ends(source, "?");
        source.length -= marked;
        *(marked ? &row->uniform_marked_srcs : &row->uniform_srcs) |=
            (uint16_t)(1U << number(l, source, 0, NT_MAX_SRCS - 1));
    }
}

static uint8_t index_in(const loader *l, nt_span name) {
    const nt_word *index = nt_lookup(NT_NAMES_index, name);
    if (index)
        return (uint8_t)index->value;
    nt_foreach_item(taught, &l->ops->indices) {
        if (nt_span_is(name, taught->name))
            return NT_IDX_unknown;
    }
    report_unknown(l, name, "index", nt_suggest_word(NT_NAMES_index, name));
    return NT_IDX_unknown;
}

static void read_intrinsic(const loader *l, nt_op_info *row) {
    row->kind = NT_KIND_INTRINSIC;
    row->flags |= bits_in(l, op_flags, cell(l, "flags"), "flag");
    row->has_dest = number(l, cell(l, "has_dest"), 0, 1);
    row->dest_components = (uint8_t)number(l, cell(l, "dest_components"), 0, NT_MAX_COMPONENTS);
    read_sources(l, row, cell(l, "num_srcs"), cell(l, "src_components"));
    nt_span int_src = renamed_cell(l, "int_src", "int_src_26");
    if (int_src.length)
        row->int_src = (int8_t)number(l, int_src, 0, NT_MAX_SRCS);
    read_uniformity(l, row, cell(l, "uniform"));
    nt_span sizes = cell(l, "dest_bit_sizes"), indices = cell(l, "indices");
    if (nt_span_take(&sizes, "src"))
        row->dest_size_src = (int8_t)number(l, sizes, 0, row->num_srcs - 1);
    else
        read_bit_sizes(l, row, sizes);
    while (indices.length && row->num_indices < NT_MAX_INDICES)
        row->indices[row->num_indices++] = index_in(l, nt_span_cut(&indices, ','));
    if (indices.length)
        report_unknown(l, indices, "index past the twelfth", NULL);
}

static nt_releases releases_in(const loader *l, nt_span list) {
    nt_releases all = 0;
    while (list.length) {
        nt_span item = nt_span_cut(&list, ',');
        nt_releases set = nt_read_releases(item) & NT_ALL_RELEASES;
        if (!set)
            report_unknown(l, item, "release", NULL);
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
static bool is_news(const loader *l, nt_op_info *row, nt_span name) {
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
        bool same_flags = !find_cell(l, "flags") || !((row->flags ^ own->flags) & MOVE_FLAGS);
        bool same_indices =
            !find_cell(l, "indices") || (row->num_indices == own->num_indices &&
                                         !memcmp(row->indices, own->indices, own->num_indices));
        if (same_flags && same_indices)
            return false;
        like = like ? like : own;
    }
    if (!like)
        return true;
    nt_op_info taught = *row;
    memcpy(row, like, sizeof *row);
    if (find_cell(l, "flags"))
        row->flags = (like->flags & ~MOVE_FLAGS) | (taught.flags & MOVE_FLAGS);
    if (find_cell(l, "indices")) {
        memcpy(row->indices, taught.indices, sizeof row->indices);
        row->num_indices = taught.num_indices;
    }
    row->releases = taught.releases;
    return true;
}

static void read_operation(const loader *l) {
    nt_op_info row;
    memset(&row, 0, sizeof row); /* Rows are compared by their bytes, the padding included. */
    nt_span name = l->cells[0], stem = name;
    if (!name.length || name.length >= sizeof row.name) {
        complain(l, name, "a name of at most 62 letters in the column `name`");
        return;
    }
    memcpy(row.name, name.text, name.length);
    row.name_length = (uint8_t)name.length;
    row.op = NT_INTR_unknown;
    row.dest_size_src = row.int_src = -1;
    row.uniform_srcs = UINT16_MAX;
    row.releases = releases_in(l, cell(l, "releases"));
    nt_span_take(&stem, "f");
    row.flags = (cell(l, "vendor").length ? NT_VENDOR : 0) |
                (nt_span_starts(stem, "ddx") || nt_span_starts(stem, "ddy") ? NT_DERIVATIVE : 0);
    if (cell(l, "num_inputs").length)
        read_alu(l, &row);
    else
        read_intrinsic(l, &row);
    if (is_news(l, &row, name))
        nt_push(&l->ops->arena, &l->ops->rows, row);
}

/* A new index is kept as the text that it was printed as, whatever its form. */
static void read_index(const loader *l) {
    nt_span name = l->cells[0], key = find_cell(l, "key") ? cell(l, "key") : name;
    if (nt_lookup(NT_NAMES_index, name))
        return;
    nt_extra_index index = {nt_arena_text(&l->ops->arena, name),
                            nt_arena_text(&l->ops->arena, key)};
    nt_push(&l->ops->arena, &l->ops->indices, index);
}

/* ---- Lines */

static void read_headings(loader *l) {
    static const named_value of_operations[] = {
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
    static const named_value of_indices[] = {{"index"}, {"key"}, {"form"}, {""}};
    memcpy(l->headings, l->cells, sizeof l->headings);
    const named_value *known = nt_span_is(l->cells[0], "name") ? of_operations : of_indices;
    for (unsigned i = 0; i < MAX_COLUMNS; i++) {
        if (l->headings[i].length)
            value_of(l, known, l->headings[i], "heading");
    }
}

static void check_length(const loader *l) {
    for (unsigned i = 0; i < MAX_COLUMNS; i++) {
        if (l->cells[i].length && !l->headings[i].length)
            report_unknown(l, l->cells[i], "cell under no heading", NULL);
    }
}

nt_status nt_extra_ops_load(nt_extra_ops *ops, const nt_source *table, bool strict,
                            nt_diags *diags) {
    loader l = {.ops = ops, .table = table, .diags = diags, .strict = strict};
    unsigned errors = diags->errors;
    for (nt_span rest = nt_span_without_bom(table->text); rest.length;) {
        nt_span line = nt_span_cut(&rest, '\n');
        if (!line.length || line.text[0] == '#')
            continue;
        for (unsigned i = 0; i < MAX_COLUMNS; i++)
            l.cells[i] = nt_span_cut(&line, '\t');
        if (nt_span_is(l.cells[0], "name") || nt_span_is(l.cells[0], "index")) {
            read_headings(&l);
            continue;
        }
        if (!l.headings[0].length) {
            complain(&l, l.cells[0], "a line of tab-separated headings that starts with `name`");
            break;
        }
        check_length(&l);
        if (nt_span_is(l.headings[0], "index"))
            read_index(&l);
        else
            read_operation(&l);
    }
    return diags->errors == errors ? NT_OK : NT_BAD_INPUT;
}
