/* See skipped.h. */
#include "parser/skipped.h"

#include "parser/framing.h"

/* More than anybody pastes. It bounds what a log with no shader in it makes us hold. */
enum { MAX_FRAGMENT_BYTES = 4 << 20 };

bool nt_resembles_nir(nt_span line) {
    static const char starts[][16] = {"shader:", "impl", "decl_var", "decl_function"};
    if (nt_shape_of(line) == NT_SHAPE_COMMENT)
        return false;
    nt_span rest = line;
    nt_suggestion near = {nt_span_word(&rest)};
    for (size_t i = 0; i < NT_COUNT(starts); i++)
        nt_suggest(&near, starts[i]);
    /* Drivers start lines of their own with "shader", and mention stages in them. */
    bool names_stage = nt_span_starts(rest, "MESA_") && !memchr(rest.text, ' ', rest.length);
    return names_stage || (near.best && (near.best != starts[0] || nt_span_find(line, "MESA_"))) ||
           nt_looks_like_header(line) || nt_looks_like_statement(line);
}

/* Mail and Markdown quote with `>`, and a C comment starts its lines with `*`. */
static nt_span unquoted(nt_span line) {
    while (line.length && (nt_is_blank(line.text[0]) || line.text[0] == '>' || line.text[0] == '*'))
        line = nt_span_after(line, 1);
    return nt_span_trim(line);
}

/* People point at a line: `<-- this one is wrong`. */
static nt_span without_arrow(nt_span line) {
    const char *arrow = nt_span_find(line, " <-");
    arrow = arrow ? arrow : nt_span_find(line, " <=");
    return arrow ? nt_span_trim(nt_span_between(line.text, arrow)) : line;
}

static void add_to_fragment(nt_skipped *s, nt_span line, uint64_t number) {
    nt_span code = without_arrow(unquoted(line));
    bool is_statement = nt_looks_like_statement(code);
    if (!is_statement && !s->first_line)
        return;
    if (!s->first_line)
        s->next_line = s->first_line = number;
    if (s->fragment.length + line.length + (number - s->next_line) > MAX_FRAGMENT_BYTES) {
        s->too_long |= is_statement;
        return;
    }
    for (; s->next_line < number; s->next_line++)
        nt_buf_putc(&s->fragment, '\n');
    if (!nt_span_is(code, "...") && !nt_span_starts(code, "```"))
        nt_buf_printf(&s->fragment, "%*s%.*s", (int)(code.text - line.text), "",
                      NT_SPAN_ARGS(code));
    nt_buf_putc(&s->fragment, '\n');
    s->next_line++;
    s->has_instruction |= nt_looks_like_code(code);
    s->fragment_length = is_statement ? s->fragment.length : s->fragment_length;
}

void nt_skipped_add(nt_skipped *s, nt_span line, uint64_t number, bool no_shader_yet) {
    if (no_shader_yet)
        add_to_fragment(s, line, number);
    if (!s->slip_line && nt_resembles_nir(nt_span_trim(line))) {
        s->slip.length = 0;
        nt_buf_add(&s->slip, line.text, line.length);
        s->slip_line = number;
    }
}

bool nt_skipped_take_fragment(nt_skipped *s, nt_chunk *chunk) {
    if (!s->has_instruction || s->too_long)
        return false;
    s->fragment.length = s->fragment_length;
    *chunk = (nt_chunk){.text = s->fragment, .first_line = s->first_line};
    s->fragment = (nt_buf){0};
    s->has_instruction = false;
    s->slip_line = s->slip_line < s->first_line ? s->slip_line : 0;
    return true;
}

void nt_skipped_report(nt_skipped *s, const char *file, nt_diags *diags) {
    if (!s->slip_line)
        return;
    nt_source source = {.name = file, .text = nt_buf_span(&s->slip), .first_line = s->slip_line};
    nt_warning(diags, ((nt_loc){&source, 0}), "skipped-line",
               "this looks like NIR, but is skipped: the test has other text too, and so is read "
               "as a log");
    s->slip_line = 0;
}

void nt_skipped_free(nt_skipped *s) {
    nt_buf_free(&s->fragment);
    nt_buf_free(&s->slip);
}
