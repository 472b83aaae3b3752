/* Finds the shaders in a log. One starts at a line that nt_find_start knows, and the text before
 * that on the line is the prefix of all its lines. It ends, after a function, at the first line
 * that declares no other. Other programs and threads may write into its middle. */
#include "parser/reader.h"

/* Without this, a lone `shader:` line would swallow the rest of a log. */
enum { MAX_HEADER_LINES = 2000 };
/* So many lines of another program's may stand between two functions of one dump. */
enum { MAX_STRAY_LINES = 4 };

static void note_noise(nt_reader *r, nt_span line) {
    nt_span bare = line;
    nt_take_prefix(&bare, nt_buf_span(&r->prefix));
    if (!nt_span_trim(bare).length)
        return;
    r->announced |= nt_remarks_add(&r->remarks, bare);
    r->remarks.context.after_loss |= r->count && nt_is_loss_notice(bare);
    /* Instructions outside any dump are the rest of one that another interrupted. */
    if (r->unfinished && nt_looks_like_code(nt_span_trim(bare)))
        r->remarks.context.damage = NT_DAMAGE_TWO_WRITERS;
    nt_reader_keep(&r->last_noise, line);
    nt_skipped_add(&r->skipped, line, r->lines.number, !r->count);
    if (!r->first_noise_line && nt_shape_of(nt_span_trim(line)) > NT_SHAPE_COMMENT) {
        nt_reader_keep(&r->first_noise, line);
        r->first_noise_line = r->lines.number;
    }
}

static void forget_noise(nt_reader *r) {
    r->remarks = (nt_remarks){0};
    r->announced = false;
    r->last_noise.length = r->foreign_line = 0;
}

static size_t indent_of(nt_span code) {
    return (size_t)(nt_span_trim(code).text - code.text);
}

nt_line_fate nt_begin_in_log(nt_reader *r, nt_shader_text *s) {
    const char *start = nt_find_start(r->line);
    if (!start) {
        note_noise(r, r->line);
        return NT_FATE_TAKEN;
    }
    nt_span prefix = nt_span_trim(nt_span_between(r->line.text, start));
    /* Only now is the prefix of the line above known, unless it is that of the last shader. */
    nt_span above = nt_buf_span(&r->last_noise), known = above;
    nt_take_prefix(&known, nt_buf_span(&r->prefix));
    if (nt_take_prefix(&above, prefix) && above.text != known.text)
        nt_remarks_add(&r->remarks, above);
    nt_reader_keep(&r->prefix, prefix);
    memcpy(s->chunk.pass, r->remarks.pass, sizeof s->chunk.pass);
    s->chunk.context = r->remarks.context;
    forget_noise(r);
    s->chunk.in_log = true;
    s->margin = (size_t)(start - (prefix.length ? nt_span_end(prefix) : r->line.text));
    s->writer = nt_prefix_ids(prefix);
    nt_span code = nt_span_between(start, nt_span_end(r->line));
    return nt_reader_take(r, s, code, nt_shape_of(nt_span_trim(code)));
}

/* A mail program wraps long lines, and the rest of one starts right after the quote marks. */
static bool continues_wrapped_line(const nt_reader *r, nt_shader_text *s, nt_span code,
                                   nt_line_shape shape) {
    if (!r->prefix.length || r->prefix.data[r->prefix.length - 1] != '>' || shape == NT_SHAPE_BLANK)
        return false;
    bool indented =
        nt_span_starts(code, "  ") || nt_span_starts(code, " \t") || nt_span_starts(code, "\t");
    bool wrapped = s->depth ? s->indented && !indented && shape != NT_SHAPE_CLOSE
                            : shape == NT_SHAPE_OTHER && s->last != NT_SHAPE_CLOSE &&
                                  (s->has_declaration || !memchr(code.text, ':', code.length));
    s->indented = wrapped ? s->indented : indented;
    return wrapped;
}

static void join_wrapped(nt_shader_text *s, nt_span code) {
    nt_buf *text = &s->chunk.text;
    text->length--;
    while (text->length && nt_is_blank(text->data[text->length - 1]))
        text->length--;
    nt_buf_printf(text, " %.*s\n", NT_SPAN_ARGS(nt_span_trim(code)));
}

static bool is_nir(nt_span code, nt_line_shape shape) {
    return shape != NT_SHAPE_OTHER || nt_looks_like_header(code) || nt_looks_like_code(code);
}

static nt_line_fate skip_foreign(nt_reader *r, nt_shader_text *s) {
    const char *start = nt_find_start(r->line);
    if (start && nt_span_starts(nt_span_between(start, nt_span_end(r->line)), "shader:"))
        return NT_FATE_ENDS_SHADER;
    if (!r->foreign_line && nt_span_trim(r->line).length) {
        nt_reader_keep(&r->foreign, r->line);
        r->foreign_line = r->lines.number;
    }
    note_noise(r, r->line);
    r->remarks.context.after_loss |= nt_is_loss_notice(r->line);
    s->strays += nt_span_trim(r->line).length != 0;
    return NT_FATE_TAKEN;
}

/* Whether a line with the shader's own prefix is none of the shader's. */
static bool is_stray(const nt_reader *r, const nt_shader_text *s, nt_span code,
                     nt_line_shape shape) {
    nt_span trimmed = nt_span_trim(code);
    if (!s->has_stage || (shape != NT_SHAPE_OTHER && shape != NT_SHAPE_OPEN))
        return false;
    if (s->depth) {
        bool indented = !s->indents_body || indent_of(code) > s->margin;
        return nt_is_stray_in_body(trimmed, indented);
    }
    /* Prose may go on to quote a lone function, but a log of passes holds only whole shaders. */
    if (s->has_body && s->last == NT_SHAPE_CLOSE)
        return *s->chunk.pass && !r->announced && s->strays < MAX_STRAY_LINES;
    return s->strays < MAX_HEADER_LINES && nt_is_stray_above_code(trimmed, s->has_declaration);
}

/* The shader goes on, so the lines that were skipped stood inside it. */
static void resume(nt_reader *r, nt_shader_text *s) {
    if (!r->announced || s->strays > 1)
        nt_reader_report(r, NT_WARNING, nt_buf_span(&r->foreign), r->foreign_line, "foreign-line",
                         "skipped inside a shader: this line is not part of it");
    if (r->remarks.context.after_loss)
        s->chunk.context.damage = NT_DAMAGE_LOST_LINES;
    /* Another thread may have named its pass here, and will print the dump after this one. */
    nt_remarks named = r->announced ? r->remarks : (nt_remarks){0};
    forget_noise(r);
    memcpy(r->remarks.pass, named.pass, sizeof named.pass);
}

/* Numbers in a prefix may also count lines or seconds, but only an id changes and changes back. */
static void watch_writer(const nt_reader *r, nt_shader_text *s, nt_span code) {
    bool same = nt_prefix_ids(nt_span_between(r->line.text, code.text)) == s->writer;
    if (same && s->had_other_writer)
        s->chunk.context.damage = NT_DAMAGE_TWO_WRITERS;
    s->had_other_writer |= !same;
}

static bool ends_in_log(const nt_shader_text *s, nt_span code, nt_line_shape shape) {
    if (shape <= NT_SHAPE_COMMENT)
        return false;
    if (shape == NT_SHAPE_STAGE ||
        (nt_span_find(code, "MESA_SHADER_") && !nt_looks_like_header(code) && nt_find_start(code)))
        return true;
    if (s->depth)
        return false;
    if (!s->has_function)
        return !s->has_declaration ? s->lines > MAX_HEADER_LINES
                                   : !s->has_stage && shape == NT_SHAPE_OTHER;
    return shape != NT_SHAPE_DECL_FUNCTION &&
           (shape != NT_SHAPE_IMPL || s->last != NT_SHAPE_DECL_FUNCTION);
}

nt_line_fate nt_read_log_line(nt_reader *r, nt_shader_text *s) {
    nt_span code = r->line;
    if (r->prefix.length && !nt_take_prefix(&code, nt_buf_span(&r->prefix))) {
        /* What stood before the first line may have been no prefix, but a banner with no newline.
         */
        nt_span whole = nt_span_trim(code);
        if (s->lines > 1 || !whole.length || !is_nir(whole, nt_shape_of(whole)))
            return skip_foreign(r, s);
        r->prefix.length = 0;
    }
    nt_span trimmed = nt_span_trim(code);
    nt_line_shape shape = nt_shape_of(trimmed);
    /* Other languages have `impl NAME {` too. */
    if (s->lines == 1 && s->last == NT_SHAPE_IMPL &&
        (shape == NT_SHAPE_CLOSE || !is_nir(trimmed, shape)))
        return NT_FATE_NOT_A_SHADER;
    if (continues_wrapped_line(r, s, code, shape)) {
        join_wrapped(s, code);
        return NT_FATE_TAKEN;
    }
    if (is_stray(r, s, code, shape))
        return skip_foreign(r, s);
    if ((r->announced && s->strays && !s->depth && s->has_body) || ends_in_log(s, trimmed, shape))
        return s->has_stage || s->has_body || s->depth ? NT_FATE_ENDS_SHADER : NT_FATE_NOT_A_SHADER;
    if (shape == NT_SHAPE_BLANK || (shape == NT_SHAPE_COMMENT && s->strays && !s->depth))
        return NT_FATE_TAKEN;
    if (r->foreign_line)
        resume(r, s);
    if (r->prefix.length)
        watch_writer(r, s, code);
    if (s->last == NT_SHAPE_IMPL)
        s->indents_body = indent_of(code) > s->margin;
    return nt_reader_take(r, s, code, shape);
}

/* A dump that starts inside another shares its lines with the rest of that one. Mesa's validator is
 * the exception: it aborts, so nothing follows its report. */
void nt_note_interruption(nt_reader *r, nt_shader_text *s) {
    bool interrupted = s->chunk.in_log && s->has_stage && (s->depth || !s->has_body);
    if (s->chunk.context.rejected)
        s->chunk.context.damage = NT_UNDAMAGED;
    r->unfinished = interrupted || s->chunk.context.damage == NT_DAMAGE_TWO_WRITERS;
    if (interrupted)
        r->remarks.context.damage = NT_DAMAGE_TWO_WRITERS;
}

/* The log ends within the first lines of a report of Mesa's validator. */
bool nt_take_bare_report(nt_reader *r, nt_shader_text *s) {
    if (!r->remarks.context.rejected || !r->count)
        return false;
    s->chunk =
        (nt_chunk){.first_line = r->lines.number, .in_log = true, .context = r->remarks.context};
    memcpy(s->chunk.pass, r->remarks.pass, sizeof s->chunk.pass);
    forget_noise(r);
    return true;
}
