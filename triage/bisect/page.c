/* The web page of a bisect: page.html, with the steps and their diffs put in as JSON. The page
 * shows all of that as text, so the only escaping needed is what keeps it inside its element. */
#include <inttypes.h>

#include "printer/diff.h"
#include "triage/bisect/page_html.h"
#include "triage/bisect/report.h"

/* Past these, good steps lose their diffs, and then their rows. A bad step keeps both. */
enum { MAX_DIFF_BYTES = 24 << 20, MAX_PAGE_BYTES = 32 << 20 };

static void add_text(nt_buf *out, const char *key, nt_span text) {
    nt_buf_printf(out, "\"%s\":", key);
    nt_buf_json(out, text);
    nt_buf_putc(out, ',');
}

/* A row is [kind, before, after]; `after` is left out where it is the same text. */
static void add_diff(nt_buf *out, const char *key, const nt_transition *step) {
    if (!step->before && !step->after)
        return;
    nt_diff diff = nt_diff_shaders(step->before ? step->before : step->after,
                                   step->after ? step->after : step->before);
    nt_buf_printf(out, "\"%s\":[", key);
    nt_foreach_item(row, &diff.rows) {
        nt_span before = row->before.number ? row->before.text : nt_span_of("");
        nt_span after = row->after.number ? row->after.text : nt_span_of("");
        nt_buf_printf(out, "%s[%d,", row == diff.rows.items ? "" : ",", row->kind);
        nt_buf_json(out, before);
        if (before.length != after.length || memcmp(before.text, after.text, after.length) != 0) {
            nt_buf_putc(out, ',');
            nt_buf_json(out, after);
        }
        nt_buf_putc(out, ']');
    }
    nt_buf_puts(out, "],");
    nt_diff_free(&diff);
}

static void add_title(nt_buf *out, const nt_shader *shader) {
    const char *stage = nt_header_get(shader, "shader"), *name = nt_header_get(shader, "name");
    add_text(out, "stage", nt_span_of(stage ? stage : ""));
    add_text(out, "name", nt_span_of(name ? name : ""));
}

void nt_page_add_step(nt_bisect_report *report, const nt_transition *step,
                      const nt_transition *change, nt_span details) {
    nt_buf *out = &report->page_steps;
    bool is_first_bad = nt_is_failure(step->outcome) && report->num_bad == 1;
    if (out->length > MAX_PAGE_BYTES && !is_first_bad)
        return;
    nt_buf_puts(out, out->length ? ",\n{" : "{");
    add_text(out, "pass", nt_span_of(step->pass));
    add_text(out, "verdict", nt_span_of(nt_outcome_name(step->outcome)));
    if (details.length)
        add_text(out, "details", details);
    if (step->after && !step->before)
        add_title(out, step->after);
    size_t start = out->length;
    if (is_first_bad ||
        (step->outcome != NT_OUTCOME_UNCHANGED && report->page_diff_bytes < MAX_DIFF_BYTES))
        add_diff(out, "diff", step);
    if (change)
        add_diff(out, "change", change);
    report->page_diff_bytes += out->length - start;
    nt_buf_printf(out, "\"number\":%" PRIu64 ",\"line\":%" PRIu64 ",\"shader\":%" PRIu64 "}",
                  step->number, step->line, step->history);
}

/* In JSON a `<` stands only in strings, where it may be spelt as an escape. */
static void add_inside_script(nt_buf *out, nt_span json) {
    for (size_t i = 0; i < json.length; i++) {
        if (json.text[i] == '<')
            nt_buf_puts(out, "\\u003c");
        else
            nt_buf_putc(out, json.text[i]);
    }
}

void nt_page_write(nt_bisect_report *report, nt_buf *out) {
    static const char marker[] = "@REPORT@";
    const char *page = (const char *)page_html, *gap = strstr(page, marker);
    nt_buf head = {0}, summary = {0};
    nt_bisect_report_last_line(report, &summary);
    nt_buf_putc(&head, '{');
    add_text(&head, "file", nt_span_of(report->file));
    add_text(&head, "summary", nt_buf_span(&summary));
    nt_buf_puts(&head, "\"steps\":[\n");

    nt_buf_add(out, page, gap - page);
    add_inside_script(out, nt_buf_span(&head));
    add_inside_script(out, nt_buf_span(&report->page_steps));
    nt_buf_printf(out, "]}%s", gap + strlen(marker));
    nt_buf_free(&head);
    nt_buf_free(&summary);
}
