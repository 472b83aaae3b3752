/* See table.h. */
#include "ir/ops/table.h"

#include "utils/span.h"
#include "utils/suggest.h"

static nt_loc loc_of(const nt_table *t, nt_span at) {
    return (nt_loc){t->source, (uint32_t)(at.text - t->source->text.text)};
}

void nt_table_expected(const nt_table *t, nt_span at, const char *expected) {
    nt_error(t->diags, loc_of(t, at), "ops-table", "expected %s, found '%.*s'", expected,
             NT_SPAN_ARGS(at));
}

void nt_table_unknown(const nt_table *t, nt_span at, const char *what, const char *suggestion) {
    nt_report(t->diags, t->strict ? NT_ERROR : NT_WARNING, loc_of(t, at), "ops-table",
              "unknown %s '%.*s'%s%s%s", what, (int)NT_MIN(at.length, 80), at.text,
              suggestion ? "; did you mean '" : "", suggestion ? suggestion : "",
              suggestion ? "'?" : "");
}

const nt_span *nt_table_find_cell(const nt_table *t, const char *heading) {
    for (unsigned i = 0; i < NT_MAX_COLUMNS; i++) {
        if (nt_span_is(t->headings[i], heading))
            return &t->cells[i];
    }
    return NULL;
}

nt_span nt_table_cell(const nt_table *t, const char *heading) {
    const nt_span *found = nt_table_find_cell(t, heading);
    return found && !nt_span_is(*found, "-") ? *found : (nt_span){"", 0};
}

int nt_table_number(const nt_table *t, nt_span text, int least, int most) {
    int64_t value = 0;
    if (text.length && (!nt_span_to_int(text, &value) || value < least || value > most)) {
        nt_table_expected(t, text, "a small number");
        return 0;
    }
    return (int)value;
}

unsigned nt_table_word(const nt_table *t, const nt_named_value *known, nt_span name,
                       const char *what) {
    nt_suggestion suggestion = {name};
    for (; known->name[0]; known++) {
        if (nt_span_is(name, known->name))
            return known->value;
        nt_suggest(&suggestion, known->name);
    }
    nt_table_unknown(t, name, what, suggestion.best);
    return 0;
}

uint16_t nt_table_bits(const nt_table *t, const nt_named_value *known, nt_span list,
                       const char *what) {
    unsigned bits = 0;
    while (list.length)
        bits |= nt_table_word(t, known, nt_span_cut(&list, ','), what);
    return (uint16_t)bits;
}

nt_table nt_table_open(const nt_source *source, bool strict, nt_diags *diags) {
    return (nt_table){.source = source,
                      .diags = diags,
                      .strict = strict,
                      .rest = nt_span_without_bom(source->text)};
}

bool nt_table_next_line(nt_table *t) {
    while (t->rest.length) {
        nt_span line = nt_span_cut(&t->rest, '\n');
        if (!line.length || line.text[0] == '#')
            continue;
        for (unsigned i = 0; i < NT_MAX_COLUMNS; i++)
            t->cells[i] = nt_span_cut(&line, '\t');
        return true;
    }
    return false;
}

void nt_table_check_length(const nt_table *t) {
    for (unsigned i = 0; i < NT_MAX_COLUMNS; i++) {
        if (t->cells[i].length && !t->headings[i].length)
            nt_table_unknown(t, t->cells[i], "cell under no heading", NULL);
    }
}
