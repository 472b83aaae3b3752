#include "utils/diag.h"

#include <inttypes.h>

enum { CONTEXT = 160 }; /* bytes of the line shown on each side of the caret */

uint64_t nt_loc_line(nt_loc loc) {
    if (!loc.source || loc.offset > loc.source->text.length)
        return 0;
    uint64_t line = loc.source->first_line;
    const char *at = loc.source->text.text, *end = at + loc.offset;
    for (; (at = memchr(at, '\n', (size_t)(end - at))); at++)
        line++;
    return line;
}

static void locate(nt_arena *arena, nt_diag *diag, nt_loc loc) {
    if (!loc.source)
        return;
    diag->file = nt_arena_text(arena, nt_span_of(loc.source->name));
    diag->line = nt_loc_line(loc);
    if (!diag->line)
        return;
    nt_span text = loc.source->text;
    const char *newline = memrchr(text.text, '\n', loc.offset);
    size_t start = newline ? (size_t)(newline + 1 - text.text) : 0, end = loc.offset;
    diag->column = (uint32_t)(loc.offset - start + 1);
    diag->caret = NT_MIN(diag->column - 1, CONTEXT);
    while (end < text.length && end - loc.offset < CONTEXT && !strchr("\r\n", text.text[end]))
        end++;
    start = loc.offset - diag->caret;
    char *line = nt_arena_text(arena, (nt_span){text.text + start, end - start});
    /* Control characters would move the caret, or drive the user's terminal. */
    for (size_t i = 0; i < end - start; i++) {
        if ((unsigned char)line[i] < ' ')
            line[i] = ' ';
    }
    diag->line_text = line;
}

void nt_vreport(nt_diags *diags, nt_severity severity, nt_loc loc, const char *code,
                const char *format, va_list args) {
    if (severity != NT_NOTE)
        diags->dropping = severity == NT_ERROR && ++diags->errors > NT_MAX_ERRORS;
    if (diags->dropping)
        return;
    nt_buf message = {0};
    nt_buf_vprintf(&message, format, args);
    nt_diag diag = {severity, code, nt_arena_text(&diags->arena, nt_buf_span(&message))};
    nt_buf_free(&message);
    locate(&diags->arena, &diag, loc);
    nt_push(&diags->arena, &diags->list, diag);
}

void nt_report(nt_diags *diags, nt_severity severity, nt_loc loc, const char *code,
               const char *format, ...) {
    va_list args;
    va_start(args, format);
    nt_vreport(diags, severity, loc, code, format, args);
    va_end(args);
}

void nt_diag_render(const nt_diag *diag, bool colour, nt_buf *out) {
    static const char words[][8] = {"note", "remark", "warning", "error"};
    static const char tints[][8] = {"\033[1;36m", "\033[1;34m", "\033[1;35m", "\033[1;31m"};
    const char *tint = colour ? tints[diag->severity] : "", *plain = colour ? "\033[0m" : "";
    if (diag->line)
        nt_buf_printf(out, "%s:%" PRIu64 ":%u: ", diag->file, diag->line, diag->column);
    else if (diag->file)
        nt_buf_printf(out, "%s: ", diag->file);
    nt_buf_printf(out, "%s%s:%s %s", tint, words[diag->severity], plain, diag->message);
    if (diag->code)
        nt_buf_printf(out, " [%s]", diag->code);
    nt_buf_putc(out, '\n');
    if (diag->line_text)
        nt_buf_printf(out, "%s\n%*s%s^%s\n", diag->line_text, (int)diag->caret, "", tint, plain);
}

void nt_diags_clear(nt_diags *diags) {
    nt_arena_free(&diags->arena);
    *diags = (nt_diags){0};
}
