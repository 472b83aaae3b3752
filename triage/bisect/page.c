/* The web page of a bisect: page.html, with the steps and their diffs put in as JSON. The page
 * shows all of that as text, so the only escaping needed is what keeps it inside its element. */
#include "printer/diff.h"
#include "triage/bisect/page_html.h"
#include "triage/bisect/report.h"
#include "utils/json.h"

/* Past these, good steps lose their diffs, and then their rows. A bad step keeps both. */
enum { MAX_DIFF_BYTES = 24 << 20, MAX_PAGE_BYTES = 32 << 20 };

/* A row is [kind, before, after]; `after` is left out where it is the same text. */
static void add_diff(nt_buf *out, const char *key, const nt_transition *step) {
    if (!step->before && !step->after)
        return;
    nt_diff diff = nt_diff_shaders(step->before ? step->before : step->after,
                                   step->after ? step->after : step->before);
    nt_json_begin_array(out, key);
    nt_foreach_item(row, &diff.rows) {
        nt_span before = row->before.number ? row->before.text : nt_span_of("");
        nt_span after = row->after.number ? row->after.text : nt_span_of("");
        nt_json_begin_array(out, NULL);
        nt_json_int(out, NULL, row->kind);
        nt_json_span(out, NULL, before);
        if (before.length != after.length || memcmp(before.text, after.text, after.length) != 0)
            nt_json_span(out, NULL, after);
        nt_json_end_array(out);
    }
    nt_json_end_array(out);
    nt_diff_free(&diff);
}

static void add_title(nt_buf *out, const nt_shader *shader) {
    const char *stage = nt_header_get(shader, "shader"), *name = nt_header_get(shader, "name");
    nt_json_span(out, "stage", nt_span_of(stage ? stage : ""));
    nt_json_span(out, "name", nt_span_of(name ? name : ""));
}

void nt_page_add_step(nt_bisect_report *report, const nt_transition *step,
                      const nt_transition *change, nt_span details) {
    nt_buf *out = &report->page_steps;
    bool is_first_bad = nt_is_failure(step->outcome) && report->num_bad == 1;
    if (out->length > MAX_PAGE_BYTES && !is_first_bad)
        return;
    nt_json_new_line(out);
    nt_json_begin_object(out, NULL);
    nt_json_span(out, "pass", nt_span_of(step->pass));
    nt_json_span(out, "verdict", nt_span_of(nt_outcome_name(step->outcome)));
    if (details.length)
        nt_json_span(out, "details", details);
    if (step->after && !step->before)
        add_title(out, step->after);
    size_t start = out->length;
    if (is_first_bad ||
        (step->outcome != NT_OUTCOME_UNCHANGED && report->page_diff_bytes < MAX_DIFF_BYTES))
        add_diff(out, "diff", step);
    if (change)
        add_diff(out, "change", change);
    report->page_diff_bytes += out->length - start;
    nt_json_uint(out, "number", step->number);
    nt_json_uint(out, "line", step->line);
    nt_json_uint(out, "shader", step->history);
    nt_json_end_object(out);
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
    nt_json_begin_object(&head, NULL);
    nt_json_span(&head, "file", nt_span_of(report->file));
    nt_json_span(&head, "summary", nt_buf_span(&summary));
    nt_json_begin_array(&head, "steps");

    nt_buf_add(out, page, gap - page);
    add_inside_script(out, nt_buf_span(&head));
    add_inside_script(out, nt_buf_span(&report->page_steps));
    nt_buf_printf(out, "]}%s", gap + strlen(marker));
    nt_buf_free(&head);
    nt_buf_free(&summary);
}
