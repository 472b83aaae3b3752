/* `decl_var` lines. The words before the type come from closed sets and are taken from the left;
 * the name can hold anything, so it is what remains once the rest has been taken from the right. */
#include "parser/hand_written.h"

const nt_type *nt_parse_type(nt_parser *p, nt_span name) {
    if (name.length <= NT_MAX_NAME)
        return nt_type_named(p->shader, name);
    nt_parse_error(p, name.text, "limit", "a type's name may have at most %d bytes", NT_MAX_NAME);
    return NULL;
}

/* Takes the first word if it is one of `names`, and is not all that is left. */
static const nt_word *take_word(nt_span *text, nt_names names) {
    nt_span rest = *text;
    const nt_word *word = nt_lookup(names, nt_span_word(&rest));
    if (!word || !rest.length)
        return NULL;
    *text = rest;
    return word;
}

/* A type's name has blanks only inside brackets. */
static nt_span take_type_name(nt_span *text) {
    size_t length = 0;
    for (int depth = 0; length < text->length && (depth > 0 || !nt_is_blank(text->text[length]));
         length++) {
        char c = text->text[length];
        depth += (c == '<' || c == '(') - (c == '>' || c == ')');
    }
    nt_span name = {text->text, length};
    *text = nt_span_trim(nt_span_after(*text, length));
    return name;
}

/* Before 26.2 a struct without a name prints as nothing, which shows only as a second space: in
 * `none  s (…)` the word is the variable's name. */
static bool lacks_type(nt_span text) {
    if (!nt_is_blank(text.text[-1]) || !nt_is_blank(text.text[-2]) || nt_is_blank(text.text[-3]))
        return false;
    const char *after = nt_span_end(nt_span_word(&text));
    return after[0] == '\n' || (after[1] == '(' && text.text == after + 1);
}

static bool is_image(const nt_type *type) {
    return nt_type_without_arrays(type)->cls == NT_CLASS_IMAGE;
}

/* `none` is both an access and a format: a format is the word that an image type follows. */
static bool take_format(nt_parser *p, nt_span *text, nt_var *var) {
    nt_span rest = *text, format = nt_span_word(&rest), after = rest;
    if (!nt_lookup(NT_NAMES_format, format))
        return false;
    take_word(&after, NT_NAMES_precision);
    nt_span type = take_type_name(&after);
    if (type.length > NT_MAX_NAME || !is_image(nt_type_named(p->shader, type)))
        return false;
    var->format = nt_intern(p->shader, format);
    *text = rest;
    return true;
}

static bool take_none(nt_span *text) {
    nt_span rest = *text;
    bool found = nt_span_is(nt_span_word(&rest), "none");
    *text = found ? rest : *text;
    return found;
}

static void take_attributes(nt_parser *p, nt_span *text, nt_var *var) {
    const nt_word *word;
    while ((word = take_word(text, NT_NAMES_var_qualifier)))
        var->qualifiers |= word->value;
    word = take_word(text, NT_NAMES_mode);
    var->mode = word ? word->value : p->fn ? NT_MODE_function_temp : NT_MODE_shader_temp;
    if ((word = take_word(text, NT_NAMES_interp_mode)))
        var->interp = (uint8_t)word->value;
    while (!take_format(p, text, var)) {
        if ((word = take_word(text, NT_NAMES_access)))
            var->access |= word->value;
        else if (!take_none(text))
            break;
    }
    if ((word = take_word(text, NT_NAMES_precision)))
        var->precision = (uint8_t)word->value;
}

static void take_init(nt_parser *p, nt_span *text, nt_var *var) {
    const char *end = nt_span_end(*text);
    for (const char *at = text->text; (at = memchr(at, '=', (size_t)(end - at))); at++) {
        nt_span init = nt_span_trim(nt_span_between(at + 1, end));
        if (nt_span_starts(init, "{") || nt_span_starts(init, "&") || nt_span_is(init, "null")) {
            var->init = nt_intern(p->shader, init);
            *text = nt_span_trim(nt_span_between(text->text, at));
            return;
        }
    }
}

bool nt_read_var_place(nt_span place, nt_var *var) {
    nt_span components = nt_span_cut(&place, ','), location = nt_span_cut(&components, '.');
    int64_t driver_location = 0, binding = 0;
    bool complete = nt_span_to_int(nt_span_cut(&place, ','), &driver_location) &&
                    nt_span_to_int(nt_span_trim(place), &binding);
    int32_t number = nt_location_number(location);
    if (!complete && number == NT_NO_LOCATION && var->mode != NT_MODE_system)
        return false;
    var->location = number;
    var->component =
        components.length ? (uint32_t)NT_MAX(nt_component_of(components.text[0]), 0) : 0;
    var->driver_location = (uint32_t)driver_location;
    var->binding = (uint32_t)binding;
    return true;
}

static void take_place(nt_parser *p, nt_span *text, nt_var *var) {
    nt_span rest = *text;
    bool compact = nt_span_ends(rest, "compact");
    if (compact)
        rest = nt_span_trim((nt_span){rest.text, rest.length - strlen("compact")});
    const char *open = nt_span_ends(rest, ")") ? memrchr(rest.text, '(', rest.length) : NULL;
    if (!open || !nt_is_blank(open[-1]))
        return;
    nt_span place = nt_span_between(open + 1, nt_span_end(rest) - 1);
    if (!nt_read_var_place(place, var))
        return;
    var->place = nt_intern(p->shader, place);
    var->compact = compact;
    *text = nt_span_trim(nt_span_between(text->text, open));
}

static uint64_t var_key(const nt_function *fn, nt_span name) {
    return nt_hash_combine(nt_hash_bytes(name.text, name.length), fn ? fn->id + 1 : 0);
}

static nt_var *add_var(nt_parser *p, nt_function *fn, nt_span name, nt_var *model) {
    void **slot = nt_map_slot(&p->scratch, &p->vars, var_key(fn, name));
    if (*slot) {
        nt_parse_error(p, name.text, "duplicate-variable", "'%.*s' is declared twice",
                       NT_SPAN_ARGS(name));
        nt_note(p->diags, nt_shader_loc(p->shader, ((nt_var *)*slot)->offset),
                "first declared here");
        return NULL;
    }
    model->name = nt_intern(p->shader, name);
    model->offset = p->line.offset;
    if (!model->format && is_image(model->type))
        model->format = "none";
    return *slot = nt_var_append(p->shader, fn, model);
}

void nt_parse_decl_var(nt_parser *p, nt_span text) {
    nt_parse_end_header(p);
    nt_var var = {.location = NT_NO_LOCATION};
    nt_span line = nt_parse_rest(p, line_start(p));
    text = nt_parse_strip(p, text);
    take_attributes(p, &text, &var);
    nt_span type = nt_parse_is_dump(p) && lacks_type(text) ? (nt_span){text.text, 0}
                                                           : take_type_name(&text),
            rest = text;
    /* A misspelt mode or qualifier would otherwise pass for the name of a struct. */
    if (nt_lookup(NT_NAMES_interp_mode, nt_span_word(&rest)) || nt_span_starts(type, "INTERP_")) {
        nt_names names = nt_span_starts(type, "INTERP_") ? NT_NAMES_interp_mode : NT_NAMES_mode;
        nt_parse_unknown(p, type, "variable-mode", "mode", nt_suggest_word(names, type));
    }
    if (!type.length && !text.length)
        nt_parse_error(p, type.text, "syntax", "expected a type and a name");
    if (!(var.type = nt_parse_type(p, type)))
        return;
    take_init(p, &text, &var);
    if (var.mode & NT_PLACED_MODES)
        take_place(p, &text, &var);
    if (!nt_span_find(line, " INTERP_MODE_") && nt_is_hand_written(p->shader))
        nt_parse_check_var_name(p, var.type, text);
    add_var(p, p->fn, text, &var);
}

static const char *suggest_var(const nt_parser *p, nt_span name) {
    nt_suggestion suggestion = {name};
    nt_foreach_var(var, p->fn)
        nt_suggest(&suggestion, var->name);
    nt_foreach_var(var, p->shader)
        nt_suggest(&suggestion, var->name);
    return suggestion.best;
}

nt_var *nt_parse_find_var(nt_parser *p, nt_span name, uint32_t modes, uint8_t precision,
                          const nt_type *type) {
    nt_var *var = nt_map_get(&p->vars, var_key(p->fn, name));
    if (var || (var = nt_map_get(&p->vars, var_key(NULL, name))))
        return var;
    /* Mesa 26.2 leaves out some inputs and outputs; a lone `impl` comes without any globals. */
    bool in_or_out = modes == NT_MODE_shader_in || modes == NT_MODE_shader_out;
    bool lone = !p->has_stage && !p->in_test;
    bool guessable =
        nt_is_pow2(modes) && (p->is_fragment || (lone && modes != NT_MODE_function_temp));
    if (!type || !(in_or_out || guessable)) {
        nt_parse_unknown(p, name, "unknown-variable", "variable", suggest_var(p, name));
        return NULL;
    }
    if (lone && !p->is_fragment) {
        nt_warning(
            p->diags, nt_shader_loc(p->shader, offset_of(p, name.text)), "undeclared-variable",
            "'%.*s' is not declared: its mode and type are taken from here", NT_SPAN_ARGS(name));
    }
    return add_var(p, NULL, name,
                   &(nt_var){.type = type,
                             .mode = modes,
                             .precision = precision,
                             .location = NT_NO_LOCATION,
                             .undeclared = true});
}
