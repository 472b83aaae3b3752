/* Cuts an input into shaders. In a source file every line belongs to one. For a log, see
 * log_reader.c. */
#include <stdio.h>
#include <stdlib.h>

#include "parser/reader.h"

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

void nt_reader_keep(nt_buf *buf, nt_span text) {
    buf->length = 0;
    nt_buf_add(buf, text.text, text.length);
}

void nt_reader_report(nt_reader *r, nt_severity severity, nt_span line, uint64_t number,
                      const char *code, const char *message) {
    nt_source source = {r->file, line, number};
    nt_report(r->diags, severity, (nt_loc){&source, number ? 0 : NT_NO_OFFSET}, code, "%s",
              message);
}

static void refuse(nt_reader *r, const char *what, int limit) {
    char message[80];
    snprintf(message, sizeof message, "a %s may have at most %d MiB", what, limit >> 20);
    nt_reader_report(r, NT_ERROR, nt_span_of(""), r->lines.number + 1, "limit", message);
}

/* Adds the part of the current line from `code` on, blanking what is before it. */
static void append(nt_reader *r, nt_shader_text *s, nt_span code) {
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

nt_line_fate nt_reader_take(nt_reader *r, nt_shader_text *s, nt_span code, nt_line_shape shape) {
    if (shape == NT_SHAPE_BLANK)
        return NT_FATE_TAKEN;
    append(r, s, code);
    if (shape == NT_SHAPE_COMMENT)
        return NT_FATE_TAKEN;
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
    return NT_FATE_TAKEN;
}

static nt_line_fate read_source_line(nt_reader *r, nt_shader_text *s, nt_span code,
                                     nt_line_shape shape) {
    if (shape == NT_SHAPE_STAGE && (s->has_stage || s->has_declaration))
        return NT_FATE_ENDS_SHADER;
    bool between_functions = s->has_body && !s->depth;
    if (between_functions && shape == NT_SHAPE_OTHER && !r->forced && !r->in_test &&
        !nt_looks_like_code(code)) {
        r->kind = NT_INPUT_LOG;
        return NT_FATE_ENDS_SHADER;
    }
    return nt_reader_take(r, s, r->line, shape);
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

static nt_line_fate read_line(nt_reader *r, nt_shader_text *s) {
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
            return NT_FATE_NOT_A_SHADER;
    }
    if (r->kind != NT_INPUT_LOG)
        return read_source_line(r, s, code, shape);
    return s->lines ? nt_read_log_line(r, s) : nt_begin_in_log(r, s);
}

static void report_no_shader(nt_reader *r) {
    const char *message =
        r->skipped.too_long ? "no shader found: these instructions have no 'impl NAME {' around "
                              "them, and are too many to be a fragment"
        : r->first_noise_line
            ? "no shader found: no line is 'shader: MESA_SHADER_...' or 'impl NAME {'"
            : "no shader found: the input is empty";
    nt_reader_report(r, NT_ERROR, nt_buf_span(&r->first_noise), r->first_noise_line, "no-shader",
                     message);
}

/* What was taken for the start of a shader has turned out not to be one. */
static void skip_gathered(nt_reader *r, nt_shader_text *s) {
    nt_span rest = nt_buf_span(&s->chunk.text);
    if (s->lines)
        nt_skipped_add(&r->skipped, nt_span_cut(&rest, '\n'), s->chunk.first_line, false);
}

/* False if the input failed or is past a limit. */
static bool gather(nt_reader *r, nt_shader_text *s) {
    for (;;) {
        nt_line_result result = r->line_is_unread ? NT_LINE : nt_lines_next(&r->lines, &r->line);
        if (result == NT_LINE_TOO_LONG)
            refuse(r, "line", NT_MAX_LINE_BYTES);
        if (result != NT_LINE)
            return r->finished = true, result == NT_LINES_ENDED;
        nt_line_fate fate = read_line(r, s);
        r->line_is_unread = fate != NT_FATE_TAKEN;
        if (fate == NT_FATE_ENDS_SHADER)
            return true;
        if (fate == NT_FATE_NOT_A_SHADER) {
            skip_gathered(r, s);
            nt_buf_free(&s->chunk.text);
            *s = (nt_shader_text){0};
        }
        if (s->chunk.text.length > NT_MAX_SHADER_BYTES) {
            refuse(r, "shader", NT_MAX_SHADER_BYTES);
            return r->finished = true, false;
        }
    }
}

bool nt_reader_next(nt_reader *r, nt_chunk *chunk) {
    if (r->finished && !r->remarks.context.rejected)
        return false;
    nt_shader_text s = {0};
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
        if (!sound || !nt_take_bare_report(r, &s))
            return false;
    }
    nt_note_interruption(r, &s);
    *chunk = s.chunk;
    chunk->file = r->file;
    chunk->ordinal = ++r->count;
    chunk->in_test = r->in_test;
    chunk->cut_off = s.depth;
    return true;
}
