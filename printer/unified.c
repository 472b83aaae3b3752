/* A diff as text, in the manner of `diff -u`. */
#include "printer/diff.h"
#include "printer/internal.h"

typedef struct writer {
    const nt_diff_row *rows;
    nt_diff_style style;
    nt_buf *out;
    uint64_t lines_left;
    uint32_t changes_left_out;
} writer;

static void put_line(writer *w, char sign, nt_span text) {
    if (!w->lines_left)
        return;
    w->lines_left--;
    w->changes_left_out -= sign != ' ';
    bool coloured = w->style.colour && sign != ' ';
    nt_put_if(w->out, coloured, sign == '-' ? "\033[31m" : "\033[32m");
    nt_buf_putc(w->out, sign);
    nt_buf_add(w->out, text.text, text.length);
    nt_put_if(w->out, coloured, "\033[0m");
    nt_buf_putc(w->out, '\n');
}

/* Puts the rows from `first` on that are changes, removals first. Returns the row after them. */
static uint32_t put_changes(writer *w, uint32_t first, uint32_t end) {
    uint32_t after = first;
    for (; after < end && w->rows[after].kind != NT_DIFF_SAME; after++) {
        if (w->rows[after].before.number)
            put_line(w, '-', w->rows[after].before.text);
    }
    for (uint32_t i = first; i < after; i++) {
        if (w->rows[i].after.number)
            put_line(w, '+', w->rows[i].after.text);
    }
    return after;
}

static void put_range(writer *w, uint32_t first, uint32_t end, char sign) {
    uint32_t last = 0, count = 0;
    for (uint32_t i = end; i-- > first || (!last && i != UINT32_MAX);) {
        uint32_t number = sign == '-' ? w->rows[i].before.number : w->rows[i].after.number;
        count += number && i >= first;
        last = NT_MAX(last, number);
    }
    nt_buf_printf(w->out, " %c%u,%u", sign, count ? last - count + 1 : last, count);
}

static void put_hunk(writer *w, uint32_t first, uint32_t end, const nt_diff_row *change) {
    if (w->lines_left) {
        const nt_function *fn = change->after.number ? change->after.fn : change->before.fn;
        nt_buf_puts(w->out, w->style.colour ? "\033[36m@@" : "@@");
        put_range(w, first, end, '-');
        put_range(w, first, end, '+');
        nt_buf_puts(w->out, w->style.colour ? " @@\033[0m" : " @@");
        nt_put_optional(w->out, " ", fn ? fn->name : NULL, "");
        nt_buf_putc(w->out, '\n');
    }
    for (uint32_t i = first; i < end;) {
        if (w->rows[i].kind == NT_DIFF_SAME)
            put_line(w, ' ', w->rows[i++].after.text);
        else
            i = put_changes(w, i, end);
    }
}

static bool starts_hunk(const writer *w, uint32_t row) {
    return w->style.shown ? w->style.shown[row] : w->rows[row].kind != NT_DIFF_SAME;
}

void nt_diff_print(const nt_diff *diff, nt_diff_style style, nt_buf *out) {
    writer w = {.rows = diff->rows.items,
                .style = style,
                .out = out,
                .lines_left = style.max_lines ? style.max_lines : UINT64_MAX};
    uint64_t context = style.context;
    nt_foreach_item(row, &diff->rows) {
        if (row->kind != NT_DIFF_SAME)
            w.changes_left_out += (row->before.number != 0) + (row->after.number != 0);
    }
    for (uint32_t first = 0; first < diff->rows.count; first++) {
        if (!starts_hunk(&w, first))
            continue;
        /* Changes whose contexts touch share a hunk. */
        uint32_t last = first;
        for (uint32_t i = first; i < diff->rows.count && i - last <= 2 * context + 1; i++)
            last = starts_hunk(&w, i) ? i : last;
        put_hunk(&w, first - NT_MIN(first, context), NT_MIN(diff->rows.count, last + context + 1),
                 &w.rows[first]);
        first = last;
    }
    if (w.changes_left_out)
        nt_buf_printf(out, "... and %u more changed line%s\n", w.changes_left_out,
                      nt_plural(w.changes_left_out));
}
