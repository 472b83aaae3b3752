/* The fields of variables, by name. The location, the driver's location and the binding are kept
 * as the one text that stands between the parentheses, and are cut out of it. */
#include "api/request.h"
#include "parser/indices.h"
#include "printer/internal.h"

enum { LOCATION, DRIVER_LOCATION, BINDING, NUM_PARTS };

static int part_named(const char *name) {
    return !strcmp(name, "location")          ? LOCATION
           : !strcmp(name, "driver_location") ? DRIVER_LOCATION
           : !strcmp(name, "binding")         ? BINDING
                                              : -1;
}

/* Empty if the variable has no such part. */
static nt_span place_part(const nt_var *var, int part) {
    nt_span place = nt_span_of(var->place ? var->place : "");
    for (int i = 0; i < part; i++)
        nt_span_cut(&place, ',');
    return nt_span_cut(&place, ',');
}

bool nt_var_get_number(const nt_var *var, const char *name, int64_t *value) {
    int part = part_named(name);
    if (!strcmp(name, "compact"))
        *value = var->compact;
    else if (!strcmp(name, "component") && var->place)
        *value = var->component;
    else if (part == LOCATION && var->location != NT_NO_LOCATION)
        *value = var->location;
    else if (part > LOCATION && place_part(var, part).length)
        *value = part == BINDING ? var->binding : var->driver_location;
    else
        return false;
    return true;
}

static const char *spelt(const nt_shader *shader, nt_names names, uint32_t bits) {
    nt_buf text = {0};
    nt_put_words(&text, names, bits, '|');
    nt_put_if(&text, !bits, "none");
    return nt_intern_buf(shader, &text);
}

const char *nt_var_get_field(const nt_shader *shader, const nt_var *var, const char *name) {
    const struct {
        const char *name, *text;
    } ready[] = {
        {"name", var->name},
        {"type", var->type->name},
        {"mode", nt_var_get_mode(var)},
        {"interpolation", nt_spelling(NT_NAMES_interp_mode, var->interp)},
        {"precision", nt_spelling(NT_NAMES_precision, var->precision)},
        {"format", var->format},
        {"compact", var->compact ? "true" : "false"},
        {"initializer", var->init},
    };
    for (size_t i = 0; i < NT_COUNT(ready); i++) {
        if (!strcmp(name, ready[i].name))
            return ready[i].text;
    }
    if (!strcmp(name, "access"))
        return spelt(shader, NT_NAMES_access, var->access);
    if (!strcmp(name, "qualifiers"))
        return spelt(shader, NT_NAMES_var_qualifier, var->qualifiers);
    nt_buf text = {0};
    nt_span location = place_part(var, LOCATION);
    int64_t number;
    if (part_named(name) == LOCATION && location.length) {
        nt_span slot = nt_span_cut(&location, '.');
        nt_buf_add(&text, slot.text, slot.length);
    } else if (nt_var_get_number(var, name, &number)) {
        nt_put_signed(&text, number);
    } else {
        return NULL;
    }
    return nt_intern_buf(shader, &text);
}

static bool set_place(const nt_request *r, nt_var *var, int part, const char *value) {
    uint32_t number;
    nt_span components = nt_span_of(value);
    if (!(var->mode & NT_PLACED_MODES) || (var->mode == NT_MODE_system && part != LOCATION))
        return nt_deny(r, "the print of a %s variable has no such field", nt_var_get_mode(var));
    if (part != LOCATION && !nt_need_number(r, value, UINT32_MAX, &number))
        return false;
    if (part == LOCATION && (nt_location_number(nt_span_cut(&components, '.')) == NT_NO_LOCATION ||
                             strspn(components.text, "abcdefghijklmnopxyzw") < components.length))
        return nt_deny(r, "unknown location '%s'", value);
    nt_buf place = {0};
    for (int i = 0; i < (var->mode == NT_MODE_system ? 1 : NUM_PARTS); i++) {
        nt_span text = i == part ? nt_span_of(value) : place_part(var, i);
        nt_put_comma(&place, (size_t)i);
        nt_buf_printf(&place, "%.*s%s", NT_SPAN_ARGS(text), text.length ? "" : "0");
    }
    var->place = nt_intern_buf(r->shader, &place);
    return nt_read_var_place(nt_span_of(var->place), var);
}

static bool set_word(const nt_request *r, uint8_t *field, nt_names names, const char *value) {
    const nt_word *word = nt_need_word(r, names, nt_span_of(value), "word");
    *field = word ? (uint8_t)word->value : *field;
    return word;
}

static bool set_initializer(const nt_request *r, nt_var *var, const char *value) {
    nt_var edited = *var;
    edited.init = *value ? nt_intern(r->shader, nt_span_of(value)) : NULL;
    bool readable = !strpbrk(value, "\r\n") && (strchr("{&", *value) || !strcmp(value, "null"));
    if (!readable || nt_var_read_init(&edited, NULL) == NT_INIT_MISSHAPEN)
        return nt_deny(r, "'%s' cannot initialize a '%s'", value, var->type->name);
    var->init = edited.init;
    return true;
}

static bool set_var_field(const nt_request *r, nt_var *var, const char *name, const char *value) {
    uint32_t bits;
    if (part_named(name) >= 0)
        return set_place(r, var, part_named(name), value);
    if (!strcmp(name, "access"))
        return nt_need_bits(r, NT_NAMES_access, value, &var->access);
    if (!strcmp(name, "interpolation"))
        return set_word(r, &var->interp, NT_NAMES_interp_mode, value);
    if (!strcmp(name, "precision"))
        return set_word(r, &var->precision, NT_NAMES_precision, value);
    if (!strcmp(name, "initializer"))
        return set_initializer(r, var, value);
    if (!strcmp(name, "qualifiers")) {
        if (!nt_need_bits(r, NT_NAMES_var_qualifier, value, &bits))
            return false;
        var->qualifiers = (uint16_t)bits;
    } else if (!strcmp(name, "compact") && var->place) {
        if (!nt_need_number(r, value, 1, &bits))
            return false;
        var->compact = bits;
    } else if (!strcmp(name, "format") &&
               nt_type_without_arrays(var->type)->cls == NT_CLASS_IMAGE) {
        if (!nt_need_word(r, NT_NAMES_format, nt_span_of(value), "format"))
            return false;
        var->format = nt_intern(r->shader, nt_span_of(value));
    } else {
        return nt_deny(r, "'%s' has no field '%s' that can be set", var->name, name);
    }
    return true;
}

bool nt_var_set_field(nt_shader *shader, nt_var *var, const char *name, const char *value) {
    nt_request r = NT_REQUEST_IN(shader);
    bool done = var ? set_var_field(&r, var, name, value) : nt_need_live(&r, NULL, "the variable");
    shader->epoch += done;
    return done;
}
