/* Writes a shader as text, from a grammar, and parses it. That suits the passes which look at
 * declarations and at the indices of many different intrinsics: each takes a line in NIR's short
 * form, and a dozen through the builder.
 *
 * A line `[name]` starts a text, and several texts may have one name. The shader is the one that is
 * named after the aim. Lines that start with `//` are comments. Inside a text:
 *
 *     <a|b|c>              one of those; a `|` or a `>` in parentheses does not count
 *     $name                one of the texts of that name
 *     $name*               several, the more the larger the shader is to be
 *     $name(A=x;B=y)       one, in which and below which $A is x and $B is y
 *     $$A                  one of the texts whose name is the value of A
 *     #                    a number of this text's own, to tell its values from others */
#include "triage/generate/templates.h"

#include <ctype.h>

#include "parser/parser.h"
#include "triage/generate/template_texts.h"
#include "utils/options.h"
#include "utils/span.h"

enum { DEFAULT_SIZE = 70, INSTRS_PER_STATEMENT = 8, MAX_STATEMENTS = 250 };

typedef struct named_text {
    nt_span name, text;
} named_text;

typedef struct writer {
    nt_rng rng;
    nt_arena arena;
    NT_VEC(named_text) texts;
    NT_VEC(named_text) bound; /* the innermost last */
    unsigned num_repeats, num_expanded;
} writer;

static void read_texts(writer *w, nt_span rest) {
    while (rest.length) {
        nt_span line = nt_span_line(&rest);
        if (nt_span_take(&line, "[")) {
            nt_push(&w->arena, &w->texts,
                    (named_text){nt_span_cut(&line, ']'), (nt_span){rest.text, 0}});
        } else if (line.length && !nt_span_starts(line, "//")) {
            nt_span *text = &nt_last(&w->texts).text;
            *text = nt_span_between(text->text, nt_span_end(line));
        }
    }
}

/* Removes and returns what stands before the first of `ends` that is in no brackets. The end stays.
 * The `>` of a struct's `->` is no bracket. */
static nt_span take_until(nt_span *text, const char *ends) {
    size_t length = 0;
    for (int depth = 0; length < text->length; length++) {
        char c = text->text[length];
        if (c == '>' && length && text->text[length - 1] == '-')
            continue;
        if (!depth && strchr(ends, c))
            break;
        depth += (c == '<' || c == '(') - (c == '>' || c == ')');
    }
    nt_span part = {text->text, length};
    *text = nt_span_after(*text, length);
    return part;
}

static nt_span take_choice(writer *w, nt_span *text) {
    nt_span chosen = take_until(text, "|>");
    for (unsigned count = 2; nt_span_take(text, "|"); count++) {
        nt_span next = take_until(text, "|>");
        chosen = nt_rng_below(&w->rng, count) ? chosen : next;
    }
    nt_span_take(text, ">");
    return chosen;
}

/* A name is all in capitals or has none, so that other letters can follow it. */
static nt_span take_name(nt_span *text) {
    bool is_bound = isupper((unsigned char)text->text[0]);
    size_t length = strspn(text->text, is_bound ? "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                                : "abcdefghijklmnopqrstuvwxyz_0123456789");
    *text = nt_span_after(*text, length);
    return (nt_span){text->text - length, length};
}

static nt_span value_of(const writer *w, nt_span name) {
    uint32_t i = w->bound.count;
    while (i && !nt_spans_equal(w->bound.items[i - 1].name, name))
        i--;
    assert(i);
    return w->bound.items[i - 1].text;
}

static nt_span any_text(writer *w, nt_span name) {
    nt_span chosen = {0};
    unsigned count = 0;
    nt_foreach_item(candidate, &w->texts) {
        if (nt_spans_equal(candidate->name, name) && !nt_rng_below(&w->rng, ++count))
            chosen = candidate->text;
    }
    assert(count);
    return chosen;
}

static void expand(writer *w, nt_span text, unsigned number, nt_buf *out);

static void bind_arguments(writer *w, nt_span *text, unsigned number) {
    do {
        nt_span name = take_until(text, "=");
        nt_span_take(text, "=");
        nt_buf value = {0};
        expand(w, take_until(text, ";)"), number, &value);
        nt_span copy = nt_span_of(nt_arena_text(&w->arena, nt_buf_span(&value)));
        nt_push(&w->arena, &w->bound, (named_text){name, copy});
        nt_buf_free(&value);
    } while (nt_span_take(text, ";"));
    nt_span_take(text, ")");
}

/* `text` starts after the `$`. */
static void expand_reference(writer *w, nt_span *text, unsigned number, nt_buf *out) {
    bool is_indirect = nt_span_take(text, "$");
    nt_span name = take_name(text);
    if (isupper((unsigned char)name.text[0])) {
        name = value_of(w, name);
        if (!is_indirect) {
            nt_buf_add(out, name.text, name.length);
            return;
        }
    }
    uint32_t num_bound = w->bound.count;
    if (nt_span_take(text, "("))
        bind_arguments(w, text, number);
    for (unsigned n = nt_span_take(text, "*") ? w->num_repeats : 1; n; n--) {
        nt_span chosen = any_text(w, name);
        expand(w, chosen, ++w->num_expanded, out);
        nt_buf_puts(out, n > 1 ? "\n" : "");
    }
    w->bound.count = num_bound;
}

static void expand(writer *w, nt_span text, unsigned number, nt_buf *out) {
    while (text.length) {
        if (nt_span_take(&text, "<")) {
            expand(w, take_choice(w, &text), number, out);
        } else if (nt_span_take(&text, "$")) {
            expand_reference(w, &text, number, out);
        } else if (nt_span_take(&text, "#")) {
            nt_buf_printf(out, "%u", number);
        } else {
            nt_buf_putc(out, text.text[0]);
            text = nt_span_after(text, 1);
        }
    }
}

nt_shader *nt_generate_from_templates(const nt_gen_request *request) {
    writer w = {.rng = {nt_mix(request->seed)}};
    uint32_t size = request->size ?: DEFAULT_SIZE / 2 + nt_rng_below(&w.rng, DEFAULT_SIZE);
    w.num_repeats = NT_MIN(1 + size / INSTRS_PER_STATEMENT, MAX_STATEMENTS);
    read_texts(&w, nt_span_of((const char *)template_texts));
    nt_buf text = {0};
    expand(&w, any_text(&w, nt_choice_word(NT_AIM_NAMES, request->aim)), 0, &text);
    nt_diags diags = {0};
    nt_parse_options options = {
        .input = NT_INPUT_NIR,
        .releases = request->releases ? request->releases | NT_RELEASES_ASSUMED : 0};
    nt_shader *shader = nt_parse("<template>", nt_buf_span(&text), &options, &diags);
    assert(shader);
    nt_renumber(shader);
    nt_diags_clear(&diags);
    nt_buf_free(&text);
    nt_arena_free(&w.arena);
    return shader;
}
