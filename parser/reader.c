/* Cuts an input into shaders. In a source file every line belongs to one. In a log a shader starts
 * at a line that nt_find_start knows, and the text before that on the line is the prefix of all its
 * lines; it ends, after a function, at the first line that declares no other. */
#include <stdio.h>
#include <stdlib.h>

#include "parser/directives.h"
#include "parser/framing.h"
#include "parser/lines.h"
#include "parser/remarks.h"
#include "parser/skipped.h"

/* Without this, a lone `shader:` line would swallow the rest of a log. */
enum { MAX_HEADER_LINES = 2000 };
/* So many lines of another program's may stand between two functions of one dump. */
enum { MAX_STRAY_LINES = 4 };

typedef struct {
    nt_chunk chunk;
    uint64_t next_line; /* the line of the file that the chunk's text has reached */
    uint64_t lines;     /* how many of them are NIR */
    unsigned depth;
    nt_line_shape last;
    bool has_stage, has_declaration, has_function, has_body, indented;
    size_t margin;     /* the blanks before its first line */
    bool indents_body; /* its first instruction or block stands to the right of that */
    unsigned strays;   /* lines skipped since the last that was taken */
    uint64_t writer;   /* the ids in the first line's prefix */
    bool had_other_writer;
} shader_text;

struct nt_reader {
    nt_lines lines;
    nt_span memory;
    const char *file;
    nt_diags *diags;
    nt_input_kind kind; /* NT_INPUT_AUTO until the first line that is not a comment */
    bool forced, in_test, finished;
    uint64_t count;
    nt_span line;
    bool line_is_unread; /* it ended the shader before, and is to be looked at again */
    nt_buf prefix, last_noise, first_noise, foreign;
    uint64_t first_noise_line, foreign_line;
    nt_skipped skipped;
    nt_directives directives;
    bool has_run_line;       /* in any kind of comment */
    uint64_t last_looked_at; /* for directives */
    nt_remarks remarks;      /* for the next shader */
    bool announced;          /* they name it, so the shader before is over */
    bool unfinished;         /* some shader has not been printed to its end */
};

typedef enum { TAKEN, ENDS_SHADER, NOT_A_SHADER } line_fate;

nt_reader *nt_reader_new(const char *file, nt_read_fn read, void *stream,
                         const nt_parse_options *options, nt_diags *diags) {
    nt_reader *r = nt_realloc(NULL, sizeof *r);
    *r = (nt_reader){.lines = {read, stream}, .file = file, .diags = diags};
    if (options) {
        r->kind = options->input;
        r->forced = options->input != NT_INPUT_AUTO;
        r->has_run_line = r->in_test = options->has_run_line;
        r->lines.number = options->first_line ? options->first_line - 1 : 0;
    }
    return r;
}

nt_reader *nt_reader_from_text(const char *file, nt_span text, const nt_parse_options *options,
                               nt_diags *diags) {
    nt_reader *r = nt_reader_new(file, nt_read_memory, NULL, options, diags);
    r->memory = text;
    r->lines.stream = &r->memory;
    return r;
}

void nt_reader_free(nt_reader *r) {
    if (!r)
        return;
    nt_lines_free(&r->lines);
    nt_skipped_free(&r->skipped);
    nt_arena_free(&r->directives.arena);
    nt_buf *buffers[] = {&r->prefix, &r->last_noise, &r->first_noise, &r->foreign};
    for (size_t i = 0; i < NT_COUNT(buffers); i++)
        nt_buf_free(buffers[i]);
    free(r);
}

static void keep(nt_buf *buf, nt_span text) {
    buf->length = 0;
    nt_buf_add(buf, text.text, text.length);
}

static void report(nt_reader *r, nt_severity severity, nt_span line, uint64_t number,
                   const char *code, const char *message) {
    nt_source source = {r->file, line, number};
    nt_report(r->diags, severity, (nt_loc){&source, number ? 0 : NT_NO_OFFSET}, code, "%s",
              message);
}

static void refuse(nt_reader *r, const char *what, int limit) {
    char message[80];
    snprintf(message, sizeof message, "a %s may have at most %d MiB", what, limit >> 20);
    report(r, NT_ERROR, nt_span_of(""), r->lines.number + 1, "limit", message);
}

/* Adds the part of the current line from `code` on, blanking what is before it. */
static void append(nt_reader *r, shader_text *s, nt_span code) {
    nt_buf *text = &s->chunk.text;
    if (!s->next_line)
        s->next_line = s->chunk.first_line = r->lines.number;
    size_t missed = r->lines.number - s->next_line, blanked = (size_t)(code.text - r->line.text);
    char *at = nt_buf_reserve(text, missed + blanked + code.length + 1);
    if (missed + blanked) {
        memset(at, '\n', missed);
        memset(at + missed, ' ', blanked);
    }
    memcpy(at + missed + blanked, code.text, code.length);
    text->length += missed + blanked + code.length + 1;
    text->data[text->length - 1] = '\n';
    s->next_line = r->lines.number + 1;
}

static line_fate take(nt_reader *r, shader_text *s, nt_span code, nt_line_shape shape) {
    if (shape == NT_SHAPE_BLANK)
        return TAKEN;
    append(r, s, code);
    if (shape == NT_SHAPE_COMMENT)
        return TAKEN;
    s->lines++;
    s->strays = 0;
    s->last = shape;
    s->has_stage |= shape == NT_SHAPE_STAGE;
    s->has_function |= shape == NT_SHAPE_DECL_FUNCTION || shape == NT_SHAPE_IMPL;
    s->has_declaration |= s->has_function || shape == NT_SHAPE_DECL_VAR;
    if (shape == NT_SHAPE_IMPL)
        s->depth = 1;
    else if (shape == NT_SHAPE_OPEN && s->depth)
        s->depth++;
    else if (shape == NT_SHAPE_CLOSE && s->depth)
        s->has_body |= --s->depth == 0;
    return TAKEN;
}

static line_fate read_source_line(nt_reader *r, shader_text *s, nt_span code, nt_line_shape shape) {
    if (shape == NT_SHAPE_STAGE && (s->has_stage || s->has_declaration))
        return ENDS_SHADER;
    bool between_functions = s->has_body && !s->depth;
    if (between_functions && shape == NT_SHAPE_OTHER && !r->forced && !r->in_test &&
        !nt_looks_like_code(code)) {
        r->kind = NT_INPUT_LOG;
        return ENDS_SHADER;
    }
    return take(r, s, r->line, shape);
}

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
    keep(&r->last_noise, line);
    nt_skipped_add(&r->skipped, line, r->lines.number, !r->count);
    if (!r->first_noise_line && nt_shape_of(nt_span_trim(line)) > NT_SHAPE_COMMENT) {
        keep(&r->first_noise, line);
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

static line_fate begin_in_log(nt_reader *r, shader_text *s) {
    const char *start = nt_find_start(r->line);
    if (!start) {
        note_noise(r, r->line);
        return TAKEN;
    }
    nt_span prefix = nt_span_trim(nt_span_between(r->line.text, start));
    /* Only now is the prefix of the line above known, unless it is that of the last shader. */
    nt_span above = nt_buf_span(&r->last_noise), known = above;
    nt_take_prefix(&known, nt_buf_span(&r->prefix));
    if (nt_take_prefix(&above, prefix) && above.text != known.text)
        nt_remarks_add(&r->remarks, above);
    keep(&r->prefix, prefix);
    memcpy(s->chunk.pass, r->remarks.pass, sizeof s->chunk.pass);
    s->chunk.context = r->remarks.context;
    forget_noise(r);
    s->chunk.in_log = true;
    s->margin = (size_t)(start - (prefix.length ? nt_span_end(prefix) : r->line.text));
    s->writer = nt_prefix_ids(prefix);
    nt_span code = nt_span_between(start, nt_span_end(r->line));
    return take(r, s, code, nt_shape_of(nt_span_trim(code)));
}

/* A mail program wraps long lines, and the rest of one starts right after the quote marks. */
static bool continues_wrapped_line(const nt_reader *r, shader_text *s, nt_span code,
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

static void join_wrapped(shader_text *s, nt_span code) {
    nt_buf *text = &s->chunk.text;
    text->length--;
    while (text->length && nt_is_blank(text->data[text->length - 1]))
        text->length--;
    nt_buf_printf(text, " %.*s\n", NT_SPAN_ARGS(nt_span_trim(code)));
}

static bool is_nir(nt_span code, nt_line_shape shape) {
    return shape != NT_SHAPE_OTHER || nt_looks_like_header(code) || nt_looks_like_code(code);
}

static line_fate skip_foreign(nt_reader *r, shader_text *s) {
    const char *start = nt_find_start(r->line);
    if (start && nt_span_starts(nt_span_between(start, nt_span_end(r->line)), "shader:"))
        return ENDS_SHADER;
    if (!r->foreign_line && nt_span_trim(r->line).length) {
        keep(&r->foreign, r->line);
        r->foreign_line = r->lines.number;
    }
    note_noise(r, r->line);
    r->remarks.context.after_loss |= nt_is_loss_notice(r->line);
    s->strays += nt_span_trim(r->line).length != 0;
    return TAKEN;
}

/* Whether a line with the shader's own prefix is none of the shader's. */
static bool is_stray(const nt_reader *r, const shader_text *s, nt_span code, nt_line_shape shape) {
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
static void resume(nt_reader *r, shader_text *s) {
    if (!r->announced || s->strays > 1)
        report(r, NT_WARNING, nt_buf_span(&r->foreign), r->foreign_line, "foreign-line",
               "skipped inside a shader: this line is not part of it");
    if (r->remarks.context.after_loss)
        s->chunk.context.damage = NT_DAMAGE_LOST_LINES;
    /* Another thread may have named its pass here, and will print the dump after this one. */
    nt_remarks named = r->announced ? r->remarks : (nt_remarks){0};
    forget_noise(r);
    memcpy(r->remarks.pass, named.pass, sizeof named.pass);
}

/* Numbers in a prefix may also count lines or seconds, but only an id changes and changes back. */
static void watch_writer(const nt_reader *r, shader_text *s, nt_span code) {
    bool same = nt_prefix_ids(nt_span_between(r->line.text, code.text)) == s->writer;
    if (same && s->had_other_writer)
        s->chunk.context.damage = NT_DAMAGE_TWO_WRITERS;
    s->had_other_writer |= !same;
}

static bool ends_in_log(const shader_text *s, nt_span code, nt_line_shape shape) {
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

static line_fate read_log_line(nt_reader *r, shader_text *s) {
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
        return NOT_A_SHADER;
    if (continues_wrapped_line(r, s, code, shape)) {
        join_wrapped(s, code);
        return TAKEN;
    }
    if (is_stray(r, s, code, shape))
        return skip_foreign(r, s);
    if ((r->announced && s->strays && !s->depth && s->has_body) || ends_in_log(s, trimmed, shape))
        return s->has_stage || s->has_body || s->depth ? ENDS_SHADER : NOT_A_SHADER;
    if (shape == NT_SHAPE_BLANK || (shape == NT_SHAPE_COMMENT && s->strays && !s->depth))
        return TAKEN;
    if (r->foreign_line)
        resume(r, s);
    if (r->prefix.length)
        watch_writer(r, s, code);
    if (s->last == NT_SHAPE_IMPL)
        s->indents_body = indent_of(code) > s->margin;
    return take(r, s, code, shape);
}

static void look_for_directives(nt_reader *r, nt_span code) {
    if (r->last_looked_at == r->lines.number)
        return;
    r->last_looked_at = r->lines.number;
    if (nt_learn_run_line(&r->directives, code)) {
        r->has_run_line = true;
    } else if (r->in_test) {
        nt_source source = {.name = r->file, .text = r->line, .first_line = r->lines.number};
        nt_check_directives(&r->directives, &source, false, NT_WARNING, r->diags);
    }
}

static line_fate read_line(nt_reader *r, shader_text *s) {
    nt_span code = nt_span_trim(r->line);
    nt_line_shape shape = nt_shape_of(code);
    if (shape == NT_SHAPE_COMMENT && !r->in_test)
        r->in_test = nt_span_starts(nt_span_trim(nt_span_after(code, 2)), "RUN:");
    if (r->in_test || !s->depth)
        look_for_directives(r, code);
    if (r->kind == NT_INPUT_AUTO && shape > NT_SHAPE_COMMENT) {
        bool declares = (shape >= NT_SHAPE_STAGE && shape <= NT_SHAPE_IMPL) ||
                        nt_span_starts(code, "nir_release:");
        r->kind = declares || (r->in_test && nt_resembles_nir(code)) ? NT_INPUT_NIR : NT_INPUT_LOG;
        if (r->kind == NT_INPUT_LOG && s->next_line)
            return NOT_A_SHADER;
    }
    if (r->kind != NT_INPUT_LOG)
        return read_source_line(r, s, code, shape);
    return s->lines ? read_log_line(r, s) : begin_in_log(r, s);
}

static void report_no_shader(nt_reader *r) {
    const char *message =
        r->skipped.too_long ? "no shader found: these instructions have no 'impl NAME {' around "
                              "them, and are too many to be a fragment"
        : r->first_noise_line
            ? "no shader found: no line is 'shader: MESA_SHADER_...' or 'impl NAME {'"
            : "no shader found: the input is empty";
    report(r, NT_ERROR, nt_buf_span(&r->first_noise), r->first_noise_line, "no-shader", message);
}

/* What was taken for the start of a shader has turned out not to be one. */
static void skip_gathered(nt_reader *r, shader_text *s) {
    nt_span rest = nt_buf_span(&s->chunk.text);
    if (s->lines)
        nt_skipped_add(&r->skipped, nt_span_cut(&rest, '\n'), s->chunk.first_line, false);
}

/* False if the input failed or is past a limit. */
static bool gather(nt_reader *r, shader_text *s) {
    for (;;) {
        nt_line_result result = r->line_is_unread ? NT_LINE : nt_lines_next(&r->lines, &r->line);
        if (result == NT_LINE_TOO_LONG)
            refuse(r, "line", NT_MAX_LINE_BYTES);
        if (result != NT_LINE)
            return r->finished = true, result == NT_LINES_ENDED;
        line_fate fate = read_line(r, s);
        r->line_is_unread = fate != TAKEN;
        if (fate == ENDS_SHADER)
            return true;
        if (fate == NOT_A_SHADER) {
            skip_gathered(r, s);
            nt_buf_free(&s->chunk.text);
            *s = (shader_text){0};
        }
        if (s->chunk.text.length > NT_MAX_SHADER_BYTES) {
            refuse(r, "shader", NT_MAX_SHADER_BYTES);
            return r->finished = true, false;
        }
    }
}

/* A dump that starts inside another shares its lines with the rest of that one. Mesa's validator is
 * the exception: it aborts, so nothing follows its report. */
static void note_interruption(nt_reader *r, shader_text *s) {
    bool interrupted = s->chunk.in_log && s->has_stage && (s->depth || !s->has_body);
    if (s->chunk.context.rejected)
        s->chunk.context.damage = NT_UNDAMAGED;
    r->unfinished = interrupted || s->chunk.context.damage == NT_DAMAGE_TWO_WRITERS;
    if (interrupted)
        r->remarks.context.damage = NT_DAMAGE_TWO_WRITERS;
}

/* The log ends within the first lines of a report of Mesa's validator. */
static bool take_bare_report(nt_reader *r, shader_text *s) {
    if (!r->remarks.context.rejected || !r->count)
        return false;
    s->chunk =
        (nt_chunk){.first_line = r->lines.number, .in_log = true, .context = r->remarks.context};
    memcpy(s->chunk.pass, r->remarks.pass, sizeof s->chunk.pass);
    forget_noise(r);
    return true;
}

bool nt_reader_next(nt_reader *r, nt_chunk *chunk) {
    if (r->finished && !r->remarks.context.rejected)
        return false;
    shader_text s = {0};
    bool sound = r->finished || gather(r, &s);
    bool found = s.chunk.in_log ? s.has_stage || s.has_body || s.depth : s.lines != 0;
    s.chunk.has_function = s.has_function;
    if (sound && !found) {
        skip_gathered(r, &s);
        nt_buf_free(&s.chunk.text);
        found = !r->count && nt_skipped_take_fragment(&r->skipped, &s.chunk);
    }
    if (r->has_run_line)
        nt_skipped_report(&r->skipped, r->file, r->diags);
    if (!sound || !found) {
        if (sound && !r->count)
            report_no_shader(r);
        nt_buf_free(&s.chunk.text);
        if (!sound || !take_bare_report(r, &s))
            return false;
    }
    note_interruption(r, &s);
    *chunk = s.chunk;
    chunk->file = r->file;
    chunk->ordinal = ++r->count;
    chunk->in_test = r->in_test;
    chunk->cut_off = s.depth;
    return true;
}
