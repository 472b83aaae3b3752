/* Runs the grammar over one shader's text, and words the errors that any line can have. */
#include "parser/grammar.h"

void nt_parse_error(nt_parser *p, const char *at, const char *code, const char *format, ...) {
    if (p->line.failed)
        return;
    p->line.failed = true;
    /* What is wrong with the last line of a text that is cut off is just that. */
    if (at >= p->last_line && at < p->end && strcmp(code, "truncated") != 0) {
        p->cut_short = true;
        return;
    }
    va_list args;
    va_start(args, format);
    nt_vreport(p->diags, NT_ERROR, nt_shader_loc(p->shader, offset_of(p, at)), code, format, args);
    va_end(args);
    p->gave_up |= ++p->errors >= NT_MAX_ERRORS;
}

static int shown(nt_span name) {
    return (int)NT_MIN(name.length, 80);
}

void nt_parse_unknown(nt_parser *p, nt_span name, const char *code, const char *what,
                      const char *suggestion) {
    if (suggestion)
        nt_parse_error(p, name.text, code, "unknown %s '%.*s'; did you mean '%s'?", what,
                       shown(name), name.text, suggestion);
    else
        nt_parse_error(p, name.text, code, "unknown %s '%.*s'", what, shown(name), name.text);
}

void nt_parse_not_among(nt_parser *p, nt_span name, const char *code, const char *what,
                        const char *suggestion, const char *known) {
    if (suggestion)
        nt_parse_error(p, name.text, code, "unknown %s '%.*s'; did you mean '%s'? (%s)", what,
                       shown(name), name.text, suggestion, known);
    else
        nt_parse_error(p, name.text, code, "unknown %s '%.*s'; %s", what, shown(name), name.text,
                       known);
}

bool nt_parse_is_dump(const nt_parser *p) {
    return p->has_stage && !p->in_test;
}

bool nt_parse_carries(const nt_parser *p) {
    return nt_parse_is_dump(p) && !p->options->strict;
}

bool nt_parse_carry(nt_parser *p, nt_span name, const char *code, const char *what,
                    const char *suggestion) {
    if (!nt_parse_carries(p)) {
        nt_parse_unknown(p, name, code, what, suggestion);
        return false;
    }
    p->release.has_unknown = true;
    void **warned = nt_map_slot(&p->scratch, &p->warned, nt_hash_bytes(name.text, name.length));
    if (!*warned && p->warned.count <= NT_MAX_ERRORS) {
        nt_warning(p->diags, nt_shader_loc(p->shader, offset_of(p, name.text)), code,
                   "unknown %s '%.*s' is kept as it is", what, shown(name), name.text);
    }
    *warned = p;
    return true;
}

nt_span nt_parse_rest(const nt_parser *p, const char *at) {
    return nt_span_between(at, memchr(at, '\n', (size_t)(p->end - at)));
}

/* Where `marker` stands at the start or after a blank; else the end. */
static const char *find_marker(nt_span text, const char *marker) {
    const char *end = nt_span_end(text);
    for (const char *at = text.text; (at = memchr(at, marker[0], (size_t)(end - at))); at++) {
        if ((at == text.text || nt_is_blank(at[-1])) &&
            nt_span_starts(nt_span_between(at, end), marker))
            return at;
    }
    return end;
}

nt_span nt_parse_strip(nt_parser *p, nt_span text) {
    if (memchr(text.text, ':', text.length)) {
        text = nt_span_between(text.text, find_marker(text, "error: "));
        const char *flags = find_marker(text, "(pass_flags: ");
        if (flags != nt_span_end(text))
            p->line.suffix = nt_span_trim(nt_span_between(flags, nt_span_end(text)));
        text = nt_span_between(text.text, flags);
    }
    return nt_span_trim(nt_span_between(text.text, find_marker(text, "//")));
}

static const char *suggest_keyword(nt_span word) {
    static const char keywords[][12] = {"block",  "if",   "else", "loop", "break",    "continue",
                                        "return", "halt", "goto", "call", "decl_var", "preamble"};
    nt_suggestion suggestion = {word};
    for (size_t i = 0; i < NT_COUNT(keywords); i++)
        nt_suggest(&suggestion, keywords[i]);
    return suggestion.distance ? suggestion.best : NULL;
}

static void report_line_start(nt_parser *p, nt_span word) {
    const char *keyword = suggest_keyword(word);
    if (nt_lookup(NT_NAMES_intrinsic, word))
        nt_parse_error(p, word.text, "syntax", "an intrinsic is written '@%.*s'",
                       NT_SPAN_ARGS(word));
    else if (nt_lookup(NT_NAMES_alu, word))
        nt_parse_error(p, word.text, "syntax", "'%.*s' needs a result, as in '32 %%1 = %.*s'",
                       NT_SPAN_ARGS(word), NT_SPAN_ARGS(word));
    else if (keyword)
        nt_parse_unknown(p, word, "syntax", "word", keyword);
    else
        nt_parse_error(p, word.text, "syntax",
                       "expected an instruction, a block or '}', found '%.*s'", shown(word),
                       word.text);
}

/* The name just before `at`, if the line's first operation is that name. */
static nt_span word_before(const nt_parser *p, const char *at) {
    nt_span head = nt_span_between(line_start(p), at);
    nt_span_cut(&head, '=');
    return nt_span_trim(head);
}

void nt_parse_syntax_error(nt_parser *p, const char *at, const char *expected) {
    nt_span rest = at < p->end ? nt_parse_rest(p, at) : nt_span_of(""), word = nt_span_word(&rest);
    nt_span operation = word_before(p, at);
    if (at == line_start(p))
        report_line_start(p, word);
    else if (!nt_lookup(NT_NAMES_alu, operation) && nt_lookup(NT_NAMES_intrinsic, operation))
        report_line_start(p, operation);
    else if (!word.length)
        nt_parse_error(p, at, "syntax", "the line ends too soon%s%s",
                       *expected ? ": expected " : "", expected);
    else if (*expected)
        nt_parse_error(p, at, "syntax", "expected %s, found '%.*s'", expected, shown(word),
                       word.text);
    else
        nt_parse_error(p, at, "syntax", "unexpected '%.*s'", shown(word), word.text);
}

/* Keeps the braces of a line that did not parse, so that those after it still pair up. */
void nt_parse_recover(nt_parser *p) {
    nt_span line =
        p->split_line ? nt_span_between(line_start(p), p->cursor) : nt_parse_rest(p, line_start(p));
    bool opens =
        nt_span_ends(nt_parse_strip(p, line), "{") || nt_span_ends(nt_span_trim(line), " {");
    if (!p->fn || opens == nt_span_starts(line, "}"))
        return;
    if (!opens)
        nt_parse_close(p);
    else if (nt_span_find(line, "%") || nt_span_starts(line, "if"))
        nt_parse_if(p, nt_parse_stand_in(p), NT_HINT_NONE);
    else
        nt_parse_loop(p, NT_HINT_NONE);
}

static const char *end_of_text(const nt_parser *p) {
    const char *at = p->end;
    while (at > p->text && (at[-1] == '\n' || nt_is_blank(at[-1])))
        at--;
    return at;
}

static void read_shader(nt_parser *p) {
    const char *nul = memchr(p->text, '\0', (size_t)(p->end - p->text));
    if (nul) {
        nt_parse_error(p, nul, "syntax", "a NUL byte: this is not text");
        return;
    }
    const char *newline = memrchr(p->text, '\n', offset_of(p, end_of_text(p)));
    p->last_line = !p->chunk->cut_off ? p->end : newline ? newline + 1 : p->text;
    if (nt_yyparse(p) != 0 && p->errors)
        return;
    p->line.failed = false;
    if (p->is_fragment && p->fn && p->depth) {
        nt_parse_error(p, p->text + p->list->owner->offset, "truncated",
                       "this is not closed by a '}'");
        return;
    }
    if (p->is_fragment && p->fn)
        nt_parse_end_body(p);
    if (p->fn || p->cut_short) {
        nt_parse_error(p, end_of_text(p), "truncated", "the input ends inside 'impl %s'",
                       p->fn ? p->fn->name : "");
        return;
    }
    nt_parse_end_header(p);
    nt_parse_end_functions(p);
    if (!p->errors)
        nt_parse_end_release(p);
    if (!p->in_test && !p->errors && !nt_entrypoint(p->shader))
        nt_parse_error(p, end_of_text(p), "truncated", "the shader ends before its first 'impl'");
}

nt_shader *nt_parse_chunk(nt_chunk *chunk, const nt_parse_options *options, nt_diags *diags) {
    static const nt_parse_options defaults;
    nt_shader *shader = nt_shader_new();
    nt_pool *pool = shader->pool;
    pool->text = chunk->text;
    chunk->text = (nt_buf){0};
    nt_span text = nt_buf_span(&pool->text);
    pool->source = (nt_source){nt_intern(shader, nt_span_of(chunk->file)), text, chunk->first_line};
    nt_parser p = {.text = text.text,
                   .end = nt_span_end(text),
                   .last_line = nt_span_end(text),
                   .cursor = text.text,
                   .options = options ? options : &defaults,
                   .chunk = chunk,
                   .diags = diags,
                   .shader = shader};
    pool->extra_ops = p.options->extra_ops;
    p.in_test = chunk->in_test || p.options->has_run_line;
    read_shader(&p);
    nt_arena_free(&p.scratch);
    nt_buf_free(&p.values.dense);
    nt_buf_free(&p.labels.dense);
    if (!p.errors)
        return shader;
    nt_shader_free(shader);
    return NULL;
}

nt_shader *nt_parse(const char *file, nt_span text, const nt_parse_options *options,
                    nt_diags *diags) {
    nt_reader *reader = nt_reader_from_text(file, text, options, diags);
    nt_chunk chunk, second;
    nt_shader *shader =
        nt_reader_next(reader, &chunk) ? nt_parse_chunk(&chunk, options, diags) : NULL;
    if (shader && nt_reader_next(reader, &second)) {
        nt_source source = {file, nt_buf_span(&second.text), second.first_line};
        nt_error(diags, ((nt_loc){&source, 0}), "several-shaders",
                 "a second shader starts here, but only one is expected");
        nt_buf_free(&second.text);
        nt_shader_free(shader);
        shader = NULL;
    }
    nt_reader_free(reader);
    return shader;
}
