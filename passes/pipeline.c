/* Reads and prints pipelines.
 *
 *     list   = [step {"," step}]
 *     step   = name ["<" option {";" option} ">"] ["(" list ")"]
 *     option = name ["=" value]
 *
 * Only `fixpoint` takes a list. A value runs to the next `;` or unmatched `>`, or is put in double
 * quotes, inside which a quote is written twice. */
#include <stdlib.h>

#include "passes/manager.h"
#include "utils/span.h"

enum { MAX_DEPTH = 32, MAX_STEPS = 10000 };

typedef struct setting {
    nt_span name, value;
} setting;
typedef NT_VEC(setting) settings;

typedef struct reader {
    const nt_registry *registry;
    nt_pipeline *pipeline;
    nt_diags *diags;
    nt_source source;
    const char *at;
    unsigned depth;
} reader;

NT_PRINTF(3, 4) static bool fail(reader *r, const char *at, const char *format, ...) {
    va_list args;
    va_start(args, format);
    nt_loc loc = {&r->source, (uint32_t)(at - r->source.text.text)};
    nt_vreport(r->diags, NT_ERROR, loc, "pipeline", format, args);
    va_end(args);
    return false;
}

static bool fail_unknown(reader *r, const char *what, const nt_suggestion *suggestion) {
    nt_span typed = suggestion->typed;
    if (!suggestion->best)
        return fail(r, typed.text, "unknown %s '%.*s'", what, NT_SPAN_ARGS(typed));
    return fail(r, typed.text, "unknown %s '%.*s'; did you mean '%s'?", what, NT_SPAN_ARGS(typed),
                suggestion->best);
}

static char peek(reader *r) {
    r->at += strspn(r->at, " \t\r\n");
    return *r->at;
}

static bool accept(reader *r, char c) {
    return peek(r) == c && r->at++;
}

static bool read_name(reader *r, const char *what, nt_span *name) {
    peek(r);
    *name = (nt_span){r->at, strspn(r->at, NT_PASS_NAME_LETTERS)};
    r->at += name->length;
    return name->length || fail(r, r->at, "expected the name of %s", what);
}

static bool read_quoted(reader *r, nt_span *value) {
    const char *opening = r->at - 1;
    char *text = nt_arena_raw(&r->pipeline->arena, strlen(r->at) + 1);
    for (*value = (nt_span){text, 0}; *r->at; text[value->length++] = *r->at++) {
        if (*r->at == '"' && *++r->at != '"')
            return true;
    }
    return fail(r, opening, "this quote is never closed");
}

static bool read_value(reader *r, nt_span *value) {
    if (accept(r, '"'))
        return read_quoted(r, value);
    const char *start = r->at;
    for (int open = 0; *r->at && (open || !strchr(";>", *r->at)); r->at++)
        open += (*r->at == '<') - (*r->at == '>');
    *value = (nt_span){start, (size_t)(r->at - start)};
    while (value->length && start[value->length - 1] == ' ')
        value->length--;
    return true;
}

static bool read_settings(reader *r, settings *out) {
    if (!accept(r, '<'))
        return true;
    while (!accept(r, '>')) {
        setting s = {0};
        if (!read_name(r, "an option", &s.name) || (accept(r, '=') && !read_value(r, &s.value)))
            return false;
        if (!accept(r, ';') && *r->at != '>')
            return fail(r, r->at, "expected ';' or '>'");
        nt_push(&r->pipeline->arena, out, s);
    }
    return true;
}

/* The step after `step` among those inside `within`, parents first. */
static nt_step *walk(const nt_step *step, const nt_step *within) {
    if (step->body)
        return step->body;
    while (step != within && !step->next)
        step = step->parent;
    return step == within ? NULL : step->next;
}

/* A named pipeline hands a setting to every step inside it that has the option. */
static bool apply(reader *r, nt_step *owner, setting s) {
    nt_step *open = NULL; /* the last with a list that takes any bare name */
    nt_arena *arena = &r->pipeline->arena;
    nt_suggestion suggestion = {s.name};
    nt_span any_name = nt_span_of("*");
    bool taken = false, negated;
    for (nt_step *step = owner; step; step = owner->pass->pipeline ? walk(step, owner) : NULL) {
        const nt_option *row = nt_options_find(&step->pass->options, s.name, &negated);
        const char *fault = row ? nt_option_set(row, step->options, negated, s.value, arena) : NULL;
        if (fault)
            return fail(r, s.name.text, "%s", fault);
        if (!row)
            nt_options_suggest(&step->pass->options, arena, &suggestion);
        taken |= row != NULL;
        open = nt_options_find(&step->pass->options, any_name, &negated) ? step : open;
    }
    if (!taken && open && !s.value.text) {
        const nt_option *list = nt_options_find(&open->pass->options, any_name, &negated);
        taken = !nt_option_set(list, open->options, false, s.name, arena);
    }
    return taken || fail_unknown(r, "option", &suggestion);
}

static const nt_pass *read_pass(reader *r) {
    nt_suggestion suggestion = {0};
    if (!read_name(r, "a pass", &suggestion.typed))
        return NULL;
    const nt_pass *pass = nt_registry_find(r->registry, suggestion.typed);
    if (pass)
        return pass;
    for (unsigned i = 0; (pass = nt_registry_at(r->registry, i)); i++) {
        nt_suggest(&suggestion, pass->name);
        if (pass->alias && nt_registry_find(r->registry, nt_span_of(pass->alias)))
            nt_suggest(&suggestion, pass->alias);
    }
    /* Mesa has hundreds of passes with names much like our aliases, though none within one letter
     * of them. To offer nir_opt_licm for nir_opt_loop would only mislead. */
    if (nt_span_find(suggestion.typed, "nir_") && (!suggestion.best || suggestion.distance > 1))
        fail(r, suggestion.typed.text,
             "nirtext does not implement Mesa's '%.*s'; with -mesa=DIR, Mesa's own pass is run",
             NT_SPAN_ARGS(suggestion.typed));
    else
        fail_unknown(r, "pass", &suggestion);
    return NULL;
}

static bool read_list(reader *r, nt_step *parent, nt_step **first);

static bool read_text(reader r, const char *name, const char *text, nt_step *parent,
                      nt_step **first) {
    r.source = (nt_source){name, nt_span_of(text), 1};
    r.at = text;
    return read_list(&r, parent, first) && (!peek(&r) || fail(&r, r.at, "expected ','"));
}

static bool read_body(reader *r, nt_step *step) {
    if (step->pass->pipeline)
        return read_text(*r, step->pass->name, step->pass->pipeline, step, &step->body);
    if (step->pass != &nt_pass_fixpoint)
        return true;
    if (!accept(r, '('))
        return fail(r, r->at, "expected '(' and the passes to repeat");
    return read_list(r, step, &step->body) &&
           (accept(r, ')') || fail(r, r->at, "expected ',' or ')'"));
}

static bool read_step(reader *r, nt_step *step) {
    settings given = {0};
    if (!(step->pass = read_pass(r)) || !read_settings(r, &given))
        return false;
    step->options = nt_arena_zeroed(&r->pipeline->arena, step->pass->options.size);
    nt_options_init(&step->pass->options, step->options);
    if (!read_body(r, step))
        return false;
    nt_foreach_item(s, &given) {
        if (!apply(r, step, *s))
            return false;
    }
    return true;
}

static bool read_list(reader *r, nt_step *parent, nt_step **first) {
    if (!peek(r) || *r->at == ')')
        return true;
    if (++r->depth > MAX_DEPTH)
        return fail(r, r->at, "pipelines nest at most %d deep", MAX_DEPTH);
    do {
        if (r->pipeline->num_steps == MAX_STEPS)
            return fail(r, r->at, "a pipeline has at most %d steps", MAX_STEPS);
        nt_step *step = *first = nt_new(&r->pipeline->arena, nt_step);
        *step = (nt_step){.parent = parent, .index = r->pipeline->num_steps++};
        if (!read_step(r, step))
            return false;
        first = &step->next;
    } while (accept(r, ','));
    r->depth--;
    return true;
}

static bool prepare(nt_pipeline *pipeline, nt_diags *diags) {
    for (nt_step *step = pipeline->first; step; step = walk(step, NULL)) {
        if (step->pass->prepare &&
            step->pass->prepare(step->options, &pipeline->arena, diags, &step->prepared) != NT_OK)
            return false;
    }
    return true;
}

nt_pipeline *nt_pipeline_parse(const nt_registry *registry, const char *text, nt_diags *diags) {
    nt_pipeline *pipeline = nt_realloc(NULL, sizeof *pipeline);
    *pipeline = (nt_pipeline){0};
    reader r = {registry, pipeline, diags};
    if (read_text(r, "<pipeline>", text, NULL, &pipeline->first) && prepare(pipeline, diags))
        return pipeline;
    nt_pipeline_free(pipeline);
    return NULL;
}

void nt_pipeline_free(nt_pipeline *pipeline) {
    if (pipeline)
        nt_arena_free(&pipeline->arena);
    free(pipeline);
}

static void print_options(const nt_step *step, bool defaults, nt_buf *out) {
    char separator = '<';
    nt_foreach_option(row, &step->pass->options) {
        bool is_text = row->kind == NT_OPTION_TEXT || row->kind == NT_OPTION_LIST;
        if ((is_text || !defaults) && nt_option_is_default(row, step->options))
            continue;
        nt_buf_putc(out, separator);
        nt_option_print(row, step->options, out);
        separator = ';';
    }
    if (separator != '<')
        nt_buf_putc(out, '>');
}

static void print_steps(const nt_step *first, const nt_step *end, bool defaults, nt_buf *out) {
    for (const nt_step *step = first; step != end; step = step->next) {
        if (step != first)
            nt_buf_putc(out, ',');
        if (step->pass->pipeline && step->body) {
            print_steps(step->body, NULL, defaults, out);
            continue;
        }
        nt_buf_puts(out, step->pass->name);
        print_options(step, defaults, out);
        if (step->pass == &nt_pass_fixpoint) {
            nt_buf_putc(out, '(');
            print_steps(step->body, NULL, defaults, out);
            nt_buf_putc(out, ')');
        }
    }
}

void nt_pipeline_print(const nt_pipeline *pipeline, nt_buf *out) {
    print_steps(pipeline->first, NULL, true, out);
}

void nt_step_print(const nt_step *step, nt_buf *out) {
    print_steps(step, step->next, false, out);
}
