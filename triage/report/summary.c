/* The report, in the wording of shader-db's report.py, which Mesa's commit messages quote. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "triage/report/report.h"
#include "utils/json.h"
#include "utils/options.h"

typedef struct change {
    int64_t before, after;
    const nt_report_row *row;
} change;

typedef struct summary {
    change total, affected;
    unsigned helped, hurt;
} summary;

static nt_span name_of(measure m) {
    return nt_choice_word(MEASURE_NAMES, (int)m);
}

static summary sum_up(const nt_report_rows *rows, measure m) {
    summary s = {0};
    nt_foreach_item(row, rows) {
        int64_t before = row->before.of[m], after = row->after.of[m];
        s.total.before += before;
        s.total.after += after;
        s.affected.before += before != after ? before : 0;
        s.affected.after += before != after ? after : 0;
        s.helped += after < before;
        s.hurt += after > before;
    }
    return s;
}

static double percent(change c) {
    return c.before ? 100.0 * (double)(c.after - c.before) / (double)c.before : INFINITY;
}

static void write_change(change c, nt_buf *out) {
    nt_buf_printf(out, "%" PRId64 " -> %" PRId64, c.before, c.after);
    if (c.before)
        nt_buf_printf(out, " (%.2f%%)", percent(c));
    nt_buf_putc(out, '\n');
}

/* From the most helped to the most hurt, and otherwise as they were read. */
static int by_percent(const void *first, const void *second) {
    const change *a = first, *b = second;
    if (percent(*a) != percent(*b))
        return percent(*a) < percent(*b) ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

static void list_changes(const nt_report_rows *rows, measure m, nt_buf *out) {
    nt_arena arena = {0};
    NT_VEC(change) changes = {0};
    nt_foreach_item(row, rows) {
        if (row->before.of[m] != row->after.of[m])
            nt_push(&arena, &changes, (change){row->before.of[m], row->after.of[m], row});
    }
    if (changes.count)
        qsort(changes.items, changes.count, sizeof(change), by_percent);
    nt_foreach_item(c, &changes) {
        nt_buf_printf(out, "%.*s %s %s: ", NT_SPAN_ARGS(name_of(m)),
                      c->after < c->before ? "helped:" : "HURT:  ", c->row->name);
        write_change(*c, out);
    }
    nt_buf_puts(out, changes.count ? "\n" : "");
    nt_arena_free(&arena);
}

static void list_checks(const nt_report_rows *rows, nt_buf *out) {
    unsigned same = 0, unchanged = 0, inconclusive = 0;
    nt_foreach_item(row, rows) {
        same += strcmp(row->check, "same") == 0;
        unchanged += strcmp(row->check, "unchanged") == 0;
        inconclusive += strcmp(row->check, "inconclusive") == 0;
        if (row->reason)
            nt_buf_printf(out, "%s: %s: %s\n", row->name, row->check, row->reason);
    }
    nt_buf_printf(out, "behaviour: %u differ, %u same, %u inconclusive, %u as in the base\n",
                  rows->count - same - unchanged - inconclusive, same, inconclusive, unchanged);
}

void nt_write_report(const nt_report_rows *rows, measure listed, nt_buf *out) {
    list_changes(rows, listed, out);
    for (measure m = 0; m < NUM_MEASURES; m++) {
        summary s = sum_up(rows, m);
        if (m != listed && !s.helped && !s.hurt)
            continue;
        nt_buf_printf(out, "total %.*s in shared programs: ", NT_SPAN_ARGS(name_of(m)));
        write_change(s.total, out);
        nt_buf_printf(out, "%.*s in affected programs: ", NT_SPAN_ARGS(name_of(m)));
        write_change(s.affected, out);
        nt_buf_printf(out, "helped: %u\nHURT: %u\n\n", s.helped, s.hurt);
    }
    if (rows->count && rows->items->check)
        list_checks(rows, out);
    nt_buf_printf(out, "shaders: %u\n", rows->count);
}

static void write_json_counts(const char *key, const char *const *names, const counts *c,
                              nt_buf *out) {
    nt_json_begin_object(out, key);
    for (measure m = 0; m < NUM_MEASURES; m++)
        nt_json_int(out, names[m], c->of[m]);
    nt_json_end_object(out);
}

void nt_write_json_report(const nt_report_rows *rows, nt_buf *out) {
    nt_arena arena = {0};
    const char *names[NUM_MEASURES];
    nt_json_begin_object(out, "totals");
    for (measure m = 0; m < NUM_MEASURES; m++) {
        summary s = sum_up(rows, m);
        names[m] = nt_arena_text(&arena, name_of(m));
        nt_json_new_line(out);
        nt_json_begin_object(out, names[m]);
        nt_json_int(out, "before", s.total.before);
        nt_json_int(out, "after", s.total.after);
        nt_json_uint(out, "helped", s.helped);
        nt_json_uint(out, "hurt", s.hurt);
        nt_json_end_object(out);
    }
    nt_json_end_object(out);
    nt_json_new_line(out);
    nt_json_begin_array(out, "shaders");
    nt_foreach_item(row, rows) {
        nt_json_new_line(out);
        nt_json_begin_object(out, NULL);
        nt_json_text(out, "name", row->name);
        if (row->check)
            nt_json_text(out, "check", row->check);
        if (row->reason)
            nt_json_text(out, "reason", row->reason);
        write_json_counts("before", names, &row->before, out);
        write_json_counts("after", names, &row->after, out);
        nt_json_end_object(out);
    }
    nt_json_end_array(out);
    nt_arena_free(&arena);
}
