/* Reads the diagnostics that a test expects from its comments:
 *
 *     // expected-error {{text}}        on this line, with `text` in its "message [code]"
 *     // expected-warning@+2 {{text}}   two lines down; also @-1, @above, @below and @*
 *
 * A diagnostic about the file as a whole meets an expectation on any line. */
#include "triage/opt/expect.h"

#include "utils/span.h"

enum { ANY_LINE = -1 };

typedef struct expectation {
    nt_severity severity;
    int64_t line;
    const char *text;
    uint32_t offset;
    bool met;
} expectation;

static const char severities[][8] = {
    [NT_NOTE] = "note", [NT_REMARK] = "remark", [NT_WARNING] = "warning", [NT_ERROR] = "error"};

static bool take_severity(nt_span *rest, nt_severity *severity) {
    for (*severity = NT_NOTE; *severity <= NT_ERROR; ++*severity) {
        if (nt_span_take(rest, severities[*severity]))
            return true;
    }
    return false;
}

static bool move_line(nt_span where, int64_t *line) {
    int64_t distance = nt_span_is(where, "@below") - nt_span_is(where, "@above");
    if (nt_span_is(where, "@*")) {
        *line = ANY_LINE;
        return true;
    }
    if (where.length && !distance &&
        !((nt_span_starts(where, "@+") || nt_span_starts(where, "@-")) &&
          nt_span_to_int(nt_span_after(where, 1), &distance)))
        return false;
    return !__builtin_add_overflow(*line, distance, line) && *line > 0;
}

/* `rest` follows the severity, and is moved past the closing braces. */
static bool read_rest(nt_expectations *all, nt_span *rest, expectation *e) {
    const char *open = nt_span_find(*rest, "{{");
    const char *close = open ? nt_span_find(nt_span_between(open, nt_span_end(*rest)), "}}") : NULL;
    if (!close || !move_line(nt_span_trim(nt_span_between(rest->text, open)), &e->line))
        return false;
    e->text = nt_arena_text(&all->arena, nt_span_between(open + 2, close));
    *rest = nt_span_between(close + 2, nt_span_end(*rest));
    return true;
}

static void read_comment(nt_expectations *all, nt_span rest, int64_t line, nt_diags *diags) {
    for (const char *at; (at = nt_span_find(rest, "expected-"));) {
        expectation e = {.line = line, .offset = (uint32_t)(at - all->source->text.text)};
        rest = nt_span_between(at + strlen("expected-"), nt_span_end(rest));
        if (!take_severity(&rest, &e.severity))
            continue;
        if (read_rest(all, &rest, &e))
            nt_push(&all->arena, &all->list, e);
        else
            nt_error(diags, ((nt_loc){all->source, e.offset}), "bad-expectation",
                     "write this as expected-%s {{text}}, with @+N or @-N for another line",
                     severities[e.severity]);
    }
}

nt_expectations nt_read_expectations(const nt_source *source, nt_diags *diags) {
    nt_expectations all = {source};
    nt_span rest = source->text;
    for (int64_t number = 1; rest.length; number++) {
        nt_span line = nt_span_cut(&rest, '\n');
        const char *comment = nt_span_find(line, "//");
        if (comment)
            read_comment(&all, nt_span_between(comment, nt_span_end(line)), number, diags);
    }
    return all;
}

static bool is_met_by(const expectation *e, const nt_diag *diag, const char *text) {
    return !e->met && e->severity == diag->severity &&
           (!diag->line || e->line == ANY_LINE || (uint64_t)e->line == diag->line) &&
           strstr(text, e->text);
}

bool nt_meet_expectation(nt_expectations *expected, const nt_diag *diag) {
    nt_buf text = {0};
    nt_buf_puts(&text, diag->message);
    if (diag->code)
        nt_buf_printf(&text, " [%s]", diag->code);
    bool met = false;
    nt_foreach_item(e, &expected->list) {
        if (!met && is_met_by(e, diag, nt_buf_text(&text)))
            met = e->met = true;
    }
    nt_buf_free(&text);
    return met;
}

void nt_close_expectations(nt_expectations *expected, nt_diags *diags) {
    nt_foreach_item(e, &expected->list) {
        if (!e->met)
            nt_error(diags, ((nt_loc){expected->source, e->offset}), "missing-diagnostic",
                     "expected %s \"%s\" was not produced", severities[e->severity], e->text);
    }
    nt_arena_free(&expected->arena);
}
