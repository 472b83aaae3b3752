/* See format.h. */
#include "parser/format.h"

#include "parser/framing.h"
#include "parser/lines.h"

enum { INDENT = 4, COMMENT_GAP = 2 };

typedef struct {
    const char *code; /* laid out, without its indentation */
    nt_span comment;  /* from its `//` */
    unsigned depth;
    bool aligned; /* the comment follows code, or goes on with one that does */
} laid_line;

typedef struct {
    nt_arena arena;
    NT_VEC(laid_line) paragraph; /* the lines since the last blank one */
    unsigned depth;
    size_t comment_column; /* where the line above had an aligned comment, or 0 */
    nt_buf code;
} formatter;

/* A hint is code: `if %c // flatten {`. */
static const char *find_comment(nt_span line) {
    const char *comment = nt_span_find(line, "//");
    if (!comment)
        return nt_span_end(line);
    nt_span code = nt_span_trim(nt_span_between(line.text, comment));
    nt_span rest = nt_span_between(comment + 2, nt_span_end(line));
    const char *brace = memchr(rest.text, '{', rest.length);
    if (!brace || nt_shape_of(code) != NT_SHAPE_OPEN || memchr(code.text, '{', code.length))
        return comment;
    nt_span words = nt_span_trim(nt_span_between(rest.text, brace));
    if (!nt_span_ends(words, "flatten") && !nt_span_ends(words, "unroll") &&
        !nt_span_ends(words, "taken"))
        return comment;
    comment = nt_span_find(nt_span_between(brace, nt_span_end(line)), "//");
    return comment ? comment : nt_span_end(line);
}

/* Names may hold any run of blanks and commas, so a line that can have one is left as it is. */
static bool has_free_text(nt_span code) {
    nt_span rest = code, first = nt_span_word(&rest),
            result = nt_span_cut(&(nt_span){code.text, code.length}, '=');
    return nt_span_is(first, "call") || nt_span_starts(first, "cmat_call") ||
           nt_span_starts(first, "decl_") || nt_span_is(first, "preamble") ||
           nt_span_find(code, "/*") || nt_span_find(code, "error: ") ||
           (result.length < code.length && memchr(result.text, '.', result.length) &&
            !memchr(result.text, '(', result.length));
}

/* Indices that we do not know are kept as text, blanks included. */
static const char *find_verbatim(nt_span code) {
    const char *deref = nt_span_find(code, " deref_"), *end = nt_span_end(code);
    deref = deref ? deref : nt_span_find(code, "=deref_");
    if (deref && memchr(deref, '&', (size_t)(end - deref)))
        return memchr(deref, '&', (size_t)(end - deref));
    for (const char *open = code.text; (open = memchr(open, '(', (size_t)(end - open))); open++) {
        nt_span group = nt_span_cut(&(nt_span){open + 1, (size_t)(end - open - 1)}, ')');
        if (memchr(code.text, '@', (size_t)(open - code.text)) &&
            (memchr(group.text, '=', group.length) || memchr(group.text, ':', group.length) ||
             memchr(group.text, '<', group.length)))
            return open;
    }
    return end;
}

static void respace(nt_span code, nt_buf *out) {
    const char *verbatim = find_verbatim(code);
    bool blank = false;
    for (const char *at = code.text; at < verbatim; at++) {
        if (nt_is_blank(*at)) {
            blank = true;
            continue;
        }
        /* `backend_flags=0x1` is one word, so only the result's `=` gets blanks. */
        bool is_result = *at == '=' && !memchr(code.text, '=', (size_t)(at - code.text)) &&
                         !memchr(code.text, '(', (size_t)(at - code.text));
        char last = out->length ? out->data[out->length - 1] : '(';
        if (last != '(' && !strchr(",)", *at) && (blank || is_result || strchr("{}", *at)))
            nt_buf_putc(out, ' ');
        nt_buf_putc(out, *at);
        blank = is_result || strchr(",{}", *at);
    }
    if (verbatim < nt_span_end(code) && (blank || *verbatim == '('))
        nt_buf_putc(out, ' ');
    nt_buf_add(out, verbatim, (size_t)(nt_span_end(code) - verbatim));
}

static size_t width_of(const laid_line *line) {
    return (size_t)line->depth * INDENT + strlen(line->code);
}

/* The comments that follow code start in one column. */
static void flush(formatter *f, nt_buf *out) {
    size_t column = 0;
    nt_foreach_item(line, &f->paragraph)
        column =
            line->aligned && *line->code ? NT_MAX(column, width_of(line) + COMMENT_GAP) : column;
    nt_foreach_item(line, &f->paragraph) {
        int indent = (int)line->depth * INDENT;
        if (!*line->code && line->aligned)
            indent = (int)column;
        int padding = *line->code && line->aligned ? (int)(column - width_of(line)) : 0;
        nt_buf_printf(out, "%*s%s%*s%.*s\n", indent, "", line->code, padding, "",
                      NT_SPAN_ARGS(line->comment));
    }
    f->paragraph.count = 0;
}

static void add_line(formatter *f, nt_span text) {
    nt_span line = nt_span_trim(text);
    const char *comment = find_comment(line);
    nt_span code = nt_span_trim(nt_span_between(line.text, comment));
    nt_line_shape shape = nt_shape_of(code);
    if (nt_span_starts(line, "// -----"))
        f->depth = 0;
    f->code.length = 0;
    bool is_statement =
        f->depth ? !has_free_text(code) : nt_looks_like_statement(code) && !has_free_text(code);
    if (is_statement)
        respace(code, &f->code);
    else
        nt_buf_add(&f->code, code.text, code.length);
    /* In a header, `//` may be part of a name. */
    size_t column = (size_t)(comment - text.text);
    laid_line laid = {.code = nt_arena_text(&f->arena, nt_buf_span(&f->code)),
                      .comment = nt_span_between(comment, nt_span_end(line)),
                      .depth = f->depth - (f->depth && nt_span_starts(code, "}"))};
    if (code.length && laid.comment.length && !nt_is_blank(comment[-1]) && !is_statement)
        laid = (laid_line){
            .code = nt_arena_text(&f->arena, line), .comment = {"", 0}, .depth = laid.depth};
    laid.aligned = laid.comment.length && (code.length || (column && column == f->comment_column));
    f->comment_column = laid.aligned ? column : 0;
    nt_push(&f->arena, &f->paragraph, laid);
    f->depth = shape == NT_SHAPE_IMPL    ? 1
               : shape == NT_SHAPE_OPEN  ? NT_MIN(f->depth + 1, NT_MAX_NESTING + 1)
               : shape == NT_SHAPE_CLOSE ? laid.depth
                                         : f->depth;
}

static void lay_out(nt_span text, nt_buf *out) {
    formatter f = {0};
    while (text.length) {
        const char *start = text.text;
        nt_span line = nt_span_cut(&text, '\n');
        if (line.length) {
            add_line(&f, nt_span_between(start, nt_span_end(line)));
            continue;
        }
        flush(&f, out);
        f.comment_column = 0;
        nt_buf_putc(out, '\n');
    }
    flush(&f, out);
    nt_buf_free(&f.code);
    nt_arena_free(&f.arena);
}

/* ---- What may be formatted */

static void check_part(const char *file, nt_span text, const nt_parse_options *options,
                       nt_diags *diags) {
    nt_reader *reader = nt_reader_from_text(file, text, options, diags);
    for (nt_chunk chunk; !diags->errors && nt_reader_next(reader, &chunk);) {
        nt_source source = {file, nt_buf_span(&chunk.text), chunk.first_line};
        if (chunk.in_log) {
            nt_error(diags, ((nt_loc){&source, 0}), "format",
                     "this shader has other text around it, so the file is a log; -format takes "
                     "only NIR");
            nt_buf_free(&chunk.text);
        } else {
            nt_shader_free(nt_parse_chunk(&chunk, options, diags));
        }
    }
    nt_reader_free(reader);
}

static bool check_text(const char *file, nt_span text, const nt_parse_options *options,
                       nt_diags *diags) {
    nt_parse_options part = *options;
    part.first_line = 1;
    part.has_run_line = nt_span_find(text, "// RUN:");
    const char *start = text.text;
    bool has_code = false;
    for (uint64_t number = 1; text.length; number++) {
        nt_span line = nt_span_cut(&text, '\n');
        bool splits = nt_span_starts(line, "// -----");
        has_code |= nt_shape_of(line) > NT_SHAPE_COMMENT;
        if (!splits && text.length)
            continue;
        nt_span piece = nt_span_between(start, text.text);
        if (has_code && !nt_span_find(piece, "expected-error"))
            check_part(file, piece, &part, diags);
        has_code = false;
        start = text.text;
        part.first_line = number + 1;
    }
    return !diags->errors;
}

bool nt_format_text(const nt_source *source, const nt_parse_options *options, nt_buf *out,
                    nt_diags *diags) {
    nt_span unread = source->text;
    nt_lines lines = {nt_read_memory, &unread};
    nt_buf text = {0};
    nt_line_result result;
    for (nt_span line; (result = nt_lines_next(&lines, &line)) == NT_LINE;) {
        nt_buf_add(&text, line.text, line.length);
        nt_buf_putc(&text, '\n');
    }
    nt_loc whole = {source, NT_NO_OFFSET};
    if (result != NT_LINES_ENDED)
        nt_error(diags, whole, "limit", "a line may have at most %d MiB", NT_MAX_LINE_BYTES >> 20);
    else if (memchr(nt_buf_text(&text), '\0', text.length))
        nt_error(diags, whole, "syntax", "a NUL byte: this is not text");
    bool sound = !diags->errors && check_text(source->name, nt_buf_span(&text), options, diags);
    if (sound)
        lay_out(nt_buf_span(&text), out);
    nt_lines_free(&lines);
    nt_buf_free(&text);
    return sound;
}
