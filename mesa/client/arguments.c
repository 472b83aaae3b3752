/* The values of a pass's arguments and of the compiler's options. They are checked here, where a
 * mistake can be shown once and with a suggestion, and turned into numbers by the adapter. */
#include <stdlib.h>

#include "mesa/client/wire.h"

static bool is_one_of(const char *words, nt_span word) {
    for (nt_span rest = nt_span_of(words); rest.length;) {
        if (nt_spans_equal(nt_span_cut(&rest, '|'), word))
            return true;
    }
    return false;
}

static bool is_real(nt_span word) {
    char *end;
    strtod(word.text, &end);
    /* An exported gtest has the text as it is, and C++ knows no `inf`. */
    return word.length && end == nt_span_end(word) && !strchr("nNfFyY)", end[-1]);
}

static bool is_good_word(const nt_mesa_argument *argument, nt_span word) {
    int64_t number;
    switch (argument->kind) {
    case NT_MESA_FLAG: return is_one_of("0|1|false|true", word);
    case NT_MESA_REAL: return is_real(word);
    case NT_MESA_CALLBACK: return is_one_of(argument->words, word) || nt_span_is(word, "NULL");
    default: return is_one_of(argument->words, word) || nt_span_to_int(word, &number);
    }
}

static void complain(const nt_mesa_argument *argument, nt_span word, nt_buf *out) {
    static const char wanted[][20] = {[NT_MESA_FLAG] = "0 or 1",
                                      [NT_MESA_NUMBER] = "a whole number",
                                      [NT_MESA_REAL] = "a number"};
    if (argument->kind < NT_MESA_ENUM) {
        nt_buf_printf(out, "'%s' takes %s, not '%.*s'", argument->name, wanted[argument->kind],
                      NT_SPAN_ARGS(word));
        return;
    }
    nt_arena arena = {0};
    nt_suggestion suggestion = {word};
    for (nt_span rest = nt_span_of(argument->words); rest.length;)
        nt_suggest(&suggestion, nt_arena_text(&arena, nt_span_cut(&rest, '|')));
    nt_buf_printf(out, "'%s' has no %s '%.*s' in this Mesa", argument->name,
                  *argument->type ? "enumerator" : "callback", NT_SPAN_ARGS(word));
    if (suggestion.best)
        nt_buf_printf(out, "; did you mean '%s'?", suggestion.best);
    nt_arena_free(&arena);
}

/* Appends the value without the words that are wrong, and says in `fault` why the first is. */
static void check_value(const nt_mesa_argument *argument, nt_span text, nt_buf *out,
                        nt_buf *fault) {
    bool has_bits = argument->kind == NT_MESA_NUMBER || argument->kind == NT_MESA_ENUM;
    do {
        nt_span item = nt_span_cut(&text, argument->is_list ? ',' : '\0');
        const char *separator = "";
        do {
            nt_span word = nt_span_cut(&item, has_bits ? '|' : '\0');
            if (is_good_word(argument, word)) {
                nt_buf_printf(out, "%s%.*s", separator, NT_SPAN_ARGS(word));
                separator = "|";
            } else if (!fault->length) {
                complain(argument, word, fault);
            }
        } while (item.length);
        nt_buf_printf(out, "%s%s", *separator ? "" : "0", text.length ? "," : "");
    } while (text.length);
}

/* ---- Steps */

static const char *text_of(const nt_step *step, uint32_t i) {
    const nt_mesa_value *value = (const nt_mesa_value *)step->options + i;
    if (step->pass->options.rows[i].kind == NT_OPTION_FLAG)
        return value->flag ? "true" : NULL;
    return value->text;
}

static void put_arguments(nt_buf *out, const nt_step *step, nt_buf *fault) {
    const nt_mesa_arguments *arguments = nt_mesa_arguments_of(step->pass);
    for (uint32_t i = 0; i < arguments->count; i++) {
        const nt_mesa_argument *argument = &arguments->items[i];
        const char *text = text_of(step, i);
        if (text) {
            nt_put_text(out, argument->name);
            check_value(argument, nt_span_of(text), out, fault);
            nt_put_text(out, "");
        } else if (argument->is_required && !fault->length) {
            nt_buf_printf(fault,
                          "there is no stand-in for the callback '%s'; add one with -mesa-extend, "
                          "or give %s=NULL",
                          argument->name, argument->name);
        }
    }
}

void nt_put_call(nt_buf *out, const nt_step *step) {
    nt_buf fault = {0};
    nt_put_text(out, "pass");
    nt_put_text(out, step->pass->name);
    put_arguments(out, step, &fault);
    nt_put_text(out, "");
    nt_buf_free(&fault);
}

bool nt_check_mesa_step(const nt_step *step, nt_diags *diags) {
    nt_buf scratch = {0}, fault = {0};
    put_arguments(&scratch, step, &fault);
    bool is_good = !fault.length;
    if (!is_good)
        nt_error(diags, NT_NOWHERE, "mesa-argument", "%s: %s", step->pass->name,
                 nt_buf_text(&fault));
    nt_buf_free(&scratch);
    nt_buf_free(&fault);
    return is_good;
}

static bool check_steps(const nt_step *step, nt_diags *diags) {
    for (; step; step = step->next) {
        if (nt_is_mesa_pass(step->pass) ? !nt_check_mesa_step(step, diags)
                                        : !check_steps(step->body, diags))
            return false;
    }
    return true;
}

bool nt_mesa_check_pipeline(const nt_pipeline *pipeline, nt_diags *diags) {
    return check_steps(pipeline->first, diags);
}

/* ---- The compiler's options */

static const nt_mesa_argument *find_field(const nt_mesa *mesa, nt_span name) {
    nt_foreach_item(field, &mesa->option_fields) {
        if (nt_span_is(name, field->name))
            return field;
    }
    return NULL;
}

bool nt_mesa_has_option(const nt_mesa *mesa, const char *field) {
    return find_field(mesa, nt_span_of(field));
}

nt_texts nt_mesa_list_options(const nt_mesa *mesa, nt_arena *arena) {
    nt_texts list = {0};
    nt_span rest = {mesa->options.data, mesa->options.length};
    for (const char *field; (field = nt_take_word(&rest));) {
        nt_take_word(&rest);
        char *line = nt_arena_text(arena, nt_span_between(field, rest.text - 1));
        line[strlen(field)] = '=';
        nt_push(arena, &list, line);
    }
    return list;
}

void nt_mesa_clear_options(nt_mesa *mesa) {
    mesa->options.length = 0;
}

static void complain_of_field(const nt_mesa *mesa, nt_span name, nt_buf *fault) {
    nt_suggestion suggestion = {name};
    nt_foreach_item(field, &mesa->option_fields)
        nt_suggest(&suggestion, field->name);
    nt_buf_printf(fault, "nir_shader_compiler_options has no field '%.*s' in Mesa %s",
                  NT_SPAN_ARGS(name), mesa->version);
    if (suggestion.best)
        nt_buf_printf(fault, "; did you mean '%s'?", suggestion.best);
}

/* Returns whether a fault is one of spelling, and not just a sign of another release. */
static bool add_option(nt_mesa *mesa, nt_span line, nt_buf *fault) {
    nt_span value = line, name = nt_span_cut(&value, '=');
    const nt_mesa_argument *field = find_field(mesa, name);
    if (!nt_span_trim(value).length) {
        nt_buf_puts(fault, "expected FIELD=VALUE");
        return true;
    }
    if (!field) {
        complain_of_field(mesa, name, fault);
        return false;
    }
    nt_put_span(&mesa->options, name);
    check_value(field, value, &mesa->options, fault);
    nt_put_text(&mesa->options, "");
    return field->kind != NT_MESA_ENUM;
}

bool nt_mesa_add_options(nt_mesa *mesa, const nt_source *lines, bool lenient, nt_diags *diags) {
    unsigned errors = diags->errors;
    nt_buf fault = {0};
    for (nt_span rest = nt_span_without_bom(lines->text); rest.length; fault.length = 0) {
        nt_span with_comment = nt_span_cut(&rest, '\n'), line = nt_span_cut(&with_comment, '#');
        bool is_error = line.length && (add_option(mesa, line, &fault) || !lenient);
        nt_loc loc = {lines, (uint32_t)(line.text - lines->text.text)};
        if (fault.length)
            nt_report(diags, is_error ? NT_ERROR : NT_WARNING, loc, "mesa-option", "%s",
                      nt_buf_text(&fault));
    }
    nt_buf_free(&fault);
    return diags->errors == errors;
}
