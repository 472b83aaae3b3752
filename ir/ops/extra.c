/* Reads a table of operations at run time. Columns are found by their headings, so a table needs
 * only `name` and those that it has something to say in. */
#include "ir/ops/ops.h"
#include "utils/span.h"

enum { MAX_COLUMNS = 32 };

typedef struct {
    const nt_source *table;
    nt_diags *diags;
    nt_span headings[MAX_COLUMNS], cells[MAX_COLUMNS];
} loader;

static nt_span cell(const loader *l, const char *heading) {
    for (unsigned i = 0; i < MAX_COLUMNS && l->headings[i].text; i++) {
        if (nt_span_is(l->headings[i], heading) && !nt_span_is(l->cells[i], "-"))
            return l->cells[i];
    }
    return (nt_span){"", 0};
}

static void complain(const loader *l, nt_span at, const char *expected) {
    nt_loc loc = {l->table, (uint32_t)(at.text - l->table->text.text)};
    nt_error(l->diags, loc, "ops-table", "expected %s, found '%.*s'", expected, NT_SPAN_ARGS(at));
}

static int number(const loader *l, nt_span text, int least, int most) {
    int64_t value = 0;
    if (text.length && (!nt_span_to_int(text, &value) || value < least || value > most)) {
        complain(l, text, "a small number");
        return 0;
    }
    return (int)value;
}

static uint8_t word(const loader *l, nt_names names, nt_span text, const char *what) {
    const nt_word *found = nt_lookup(names, text);
    if (!found && text.length)
        complain(l, text, what);
    return found ? (uint8_t)found->value : 0;
}

static uint16_t read_flags(nt_span list) {
    static const struct {
        char name[16];
        uint16_t flag;
    } known[] = {
        {"can_eliminate", NT_CAN_ELIMINATE},
        {"can_reorder", NT_CAN_REORDER},
        {"subgroup", NT_SUBGROUP},
        {"quadgroup", NT_QUADGROUP},
        {"derivative", NT_DERIVATIVE | NT_QUADGROUP},
    };
    uint16_t flags = 0;
    while (list.length) {
        nt_span name = nt_span_cut(&list, ',');
        for (size_t i = 0; i < NT_COUNT(known); i++)
            flags |= nt_span_is(name, known[i].name) ? known[i].flag : 0;
    }
    return flags;
}

static void read_sources(const loader *l, nt_op_info *row, nt_span count, nt_span widths) {
    row->num_srcs = (uint8_t)number(l, count, 0, NT_MAX_SRCS);
    for (unsigned i = 0; i < row->num_srcs; i++)
        row->src_components[i] =
            (int8_t)(widths.length ? number(l, nt_span_cut(&widths, ','), -1, NT_MAX_COMPONENTS)
                                   : -1);
}

static void read_alu(const loader *l, nt_op_info *row) {
    row->kind = NT_KIND_ALU;
    row->has_dest = true;
    row->flags = NT_CAN_ELIMINATE | NT_CAN_REORDER | read_flags(cell(l, "properties"));
    row->uniformity = NT_UNIFORM_SOURCES;
    row->fp_flags = NT_FP_FLAGS;
    row->dest_components = (uint8_t)number(l, cell(l, "output_size"), 0, NT_MAX_COMPONENTS);
    row->dest_type = word(l, NT_NAMES_alu_type, cell(l, "output_type"), "a type");
    read_sources(l, row, cell(l, "num_inputs"), (nt_span){0});
    nt_span types = cell(l, "input_types");
    for (unsigned i = 0; i < row->num_srcs && types.length; i++)
        row->src_types[i] = word(l, NT_NAMES_alu_type, nt_span_cut(&types, ','), "a type");
}

static void read_intrinsic(const loader *l, nt_op_info *row) {
    row->kind = NT_KIND_INTRINSIC;
    row->flags = read_flags(cell(l, "flags"));
    row->has_dest = number(l, cell(l, "has_dest"), 0, 1);
    row->dest_components = (uint8_t)number(l, cell(l, "dest_components"), 0, NT_MAX_COMPONENTS);
    read_sources(l, row, cell(l, "num_srcs"), cell(l, "src_components"));
    if (cell(l, "int_src_26").length)
        row->int_src = (int8_t)number(l, cell(l, "int_src_26"), 0, NT_MAX_SRCS);
    nt_span uniform = cell(l, "uniform"), sizes = cell(l, "dest_bit_sizes"),
            indices = cell(l, "indices");
    row->uniformity = nt_span_is(uniform, "always") ? NT_UNIFORM_ALWAYS
                      : nt_span_is(uniform, "sources") || nt_span_starts(uniform, "src:")
                          ? NT_UNIFORM_SOURCES
                          : NT_UNIFORM_NEVER;
    if (nt_span_starts(sizes, "src"))
        row->dest_size_src = (int8_t)number(l, nt_span_after(sizes, 3), 0, row->num_srcs - 1);
    while (sizes.length && row->dest_size_src < 0 && !nt_span_is(sizes, "any"))
        row->bit_sizes |= (uint8_t)number(l, nt_span_cut(&sizes, ','), 1, 64);
    while (indices.length && row->num_indices < NT_MAX_INDICES) {
        const nt_word *index = nt_lookup(NT_NAMES_index, nt_span_cut(&indices, ','));
        row->indices[row->num_indices++] = index ? (uint8_t)index->value : NT_IDX_unknown;
    }
}

static void read_row(const loader *l, nt_extra_ops *ops) {
    nt_op_info row = {.op = NT_INTR_unknown,
                      .dest_size_src = -1,
                      .int_src = -1,
                      .uniform_srcs = UINT16_MAX,
                      .releases = NT_ALL_RELEASES};
    nt_span name = cell(l, "name");
    if (!name.length || name.length >= sizeof row.name) {
        complain(l, l->cells[0], "a name of at most 62 letters in the column `name`");
        return;
    }
    memcpy(row.name, name.text, name.length);
    row.name_length = (uint8_t)name.length;
    if (cell(l, "num_inputs").length)
        read_alu(l, &row);
    else
        read_intrinsic(l, &row);
    nt_push(&ops->arena, &ops->rows, row);
}

nt_status nt_extra_ops_load(nt_extra_ops *ops, const nt_source *table, nt_diags *diags) {
    loader l = {table, diags};
    unsigned errors = diags->errors;
    for (nt_span rest = nt_span_without_bom(table->text); rest.length;) {
        nt_span line = nt_span_cut(&rest, '\n');
        if (!line.length || line.text[0] == '#')
            continue;
        bool is_heading = !l.headings[0].text;
        for (unsigned i = 0; i < MAX_COLUMNS; i++)
            (is_heading ? l.headings : l.cells)[i] = nt_span_cut(&line, '\t');
        if (!is_heading)
            read_row(&l, ops);
        else if (!nt_span_is(l.headings[0], "name"))
            complain(&l, l.headings[0], "a line of tab-separated headings that starts with `name`");
    }
    return diags->errors == errors ? NT_OK : NT_BAD_INPUT;
}
