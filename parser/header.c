/* Header lines. The keys are in ir/ops/header-keys.tsv. */
#include "parser/state.h"

static const char *suggest_declaration(nt_span word) {
    nt_suggestion suggestion = {word};
    nt_suggest(&suggestion, "decl_var");
    nt_suggest(&suggestion, "decl_function");
    nt_suggest(&suggestion, "impl");
    return suggestion.best;
}

static void reject_line(nt_parser *p, nt_span text) {
    nt_span word = nt_span_word(&text);
    bool names_stage = !p->past_header && nt_span_starts(text, "MESA_SHADER_");
    const char *suggestion = names_stage ? "shader:" : suggest_declaration(word);
    if (suggestion)
        nt_parse_unknown(p, word, "syntax", "word", suggestion);
    else
        nt_parse_error(p, word.text, "syntax",
                       "expected 'decl_var', 'decl_function' or 'impl', found '%.*s'",
                       (int)NT_MIN(word.length, 80), word.text);
}

/* Lines without a key: a stage that Mesa has no fields for, struct bodies, a driver's own text. */
static void add_keyless(nt_parser *p, nt_span text) {
    bool opens = nt_span_starts(text, "struct ") && nt_span_ends(text, "{");
    bool member = p->in_struct && !nt_span_is(text, "}");
    if (!opens && !p->in_struct && !nt_span_starts(text, "Unhandled stage ")) {
        nt_span rest = text;
        if (!nt_parse_is_dump(p) || suggest_declaration(nt_span_word(&rest))) {
            reject_line(p, text);
            return;
        }
        nt_parse_carry(p, text, "unknown-header", "header line", NULL);
    }
    nt_buf line = {0};
    nt_buf_printf(&line, "%s%.*s", member ? "   " : "", NT_SPAN_ARGS(text));
    nt_header_add(p->shader, nt_buf_span(&line), NULL, p->line.offset);
    nt_buf_free(&line);
    p->in_struct = opens || member;
}

void nt_parse_header_line(nt_parser *p, nt_span text) {
    if (p->past_header) {
        reject_line(p, text);
        return;
    }
    nt_span value = text, key = nt_span_cut(&value, ':');
    if (p->in_struct || key.length == text.length || !key.length) {
        add_keyless(p, text);
        return;
    }
    bool free_text = !p->in_test && (nt_span_is(key, "name") || nt_span_is(key, "label"));
    value = free_text ? nt_span_trim(value) : nt_parse_strip(p, value);
    if (nt_span_is(key, "shader")) {
        p->has_stage = true;
        if (!nt_lookup(NT_NAMES_stage, value))
            nt_parse_carry(p, value, "unknown-header", "stage",
                           nt_suggest_word(NT_NAMES_stage, value));
    }
    const nt_word *known = nt_lookup(NT_NAMES_header_key, key);
    if (known)
        nt_parse_saw_key(p, known);
    else
        nt_parse_carry(p, key, "unknown-header", "header line",
                       nt_suggest_word(NT_NAMES_header_key, key));
    nt_header_add(p->shader, key, nt_arena_text(&p->shader->pool->arena, value), p->line.offset);
}
