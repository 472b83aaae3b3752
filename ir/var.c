/* The lists of variables, and their initialisers. */
#include <stdlib.h>

#include "ir/ir.h"
#include "utils/floats.h"

/* Hashes stand for names here: a collision only costs a needless suffix. */
static bool claim_name(nt_shader *shader, nt_span name) {
    void **slot =
        nt_map_slot(&shader->arena, &shader->var_names, nt_hash_bytes(name.text, name.length));
    bool was_free = !*slot;
    *slot = shader;
    return was_free;
}

static const char *unique_name(nt_shader *shader, const char *name) {
    if (claim_name(shader, nt_span_of(name)))
        return nt_intern(shader, nt_span_of(name));
    nt_buf text = {0};
    for (uint32_t n = shader->num_var_ids; !text.length || !claim_name(shader, nt_buf_span(&text));
         n++) {
        text.length = 0;
        nt_buf_printf(&text, "%s#%u", name, n);
    }
    name = nt_intern(shader, nt_buf_span(&text));
    nt_buf_free(&text);
    return name;
}

nt_var *nt_var_append(nt_shader *shader, nt_function *fn, const nt_var *model) {
    nt_var *var = nt_new(&shader->arena, nt_var);
    nt_var ***tail = fn ? &fn->vars_tail : &shader->vars_tail;
    *var = *model;
    var->next = NULL;
    var->fn = fn;
    var->id = shader->num_var_ids++;
    claim_name(shader, nt_span_of(var->name));
    **tail = var;
    *tail = &var->next;
    shader->epoch++;
    return var;
}

nt_var *nt_var_copy(nt_shader *shader, nt_function *fn, const nt_var *var) {
    nt_var model = *var;
    model.name = unique_name(shader, var->name);
    return nt_var_append(shader, fn, &model);
}

nt_var *nt_var_new(nt_shader *shader, nt_function *fn, const char *name, const nt_type *type,
                   nt_mode mode) {
    nt_var model = {.name = name,
                    .type = type,
                    .mode = mode,
                    .offset = NT_NO_OFFSET,
                    .location = NT_NO_LOCATION};
    return nt_var_copy(shader, fn, &model);
}

void nt_vars_remove(nt_shader *shader, nt_function *fn, const bool *dead) {
    nt_var **link = fn ? &fn->vars : &shader->vars;
    while (*link) {
        if (dead[(*link)->id]) {
            *link = (*link)->next;
            shader->epoch++;
        } else {
            link = &(*link)->next;
        }
    }
    *(fn ? &fn->vars_tail : &shader->vars_tail) = link;
}

typedef struct {
    const char *at;
    uint64_t *scalars;
    bool incomplete;
} init_reader;

static bool take(init_reader *reader, const char *word) {
    reader->at += strspn(reader->at, " \t");
    if (strncmp(reader->at, word, strlen(word)) != 0)
        return false;
    reader->at += strlen(word);
    return true;
}

static bool read_scalar(init_reader *reader, unsigned type, uint64_t *bits) {
    if ((*bits = take(reader, "true")) || take(reader, "false"))
        return nt_type_base(type) == NT_TYPE_bool;
    char *end;
    if (nt_type_base(type) == NT_TYPE_float)
        *bits = nt_float_bits(strtod(reader->at, &end), nt_type_size(type));
    else
        *bits = strtoull(reader->at, &end, 0) & nt_bit_mask(nt_type_size(type));
    bool read = end != reader->at;
    reader->at = end;
    return read;
}

static bool read_braces(init_reader *reader, const nt_type *type) {
    if (!take(reader, "{"))
        return false;
    bool array = type->cls == NT_CLASS_ARRAY;
    uint64_t count = array ? type->length : nt_type_scalars(type);
    for (uint64_t i = 0, bits; i < count; i++) {
        /* Mesa prints nothing of the small floats, and one component of a 64-bit integer vector. */
        bool may_stop =
            i == 0 ? nt_type_base(type->scalar) == NT_TYPE_uint && nt_type_size(type->scalar) <= 16
                   : i == 1 && (type->scalar == NT_TYPE_int64 || type->scalar == NT_TYPE_uint64);
        if (may_stop && take(reader, "}"))
            return reader->incomplete = true;
        if (i && !take(reader, ","))
            return false;
        if (array ? !read_braces(reader, type->element) : !read_scalar(reader, type->scalar, &bits))
            return false;
        if (!array && reader->scalars)
            *reader->scalars++ = bits;
    }
    return take(reader, "}");
}

nt_init_result nt_var_read_init(const nt_var *var, uint64_t *scalars) {
    uint64_t count = nt_type_scalars(var->type);
    if (!var->init || !count || var->init[0] == '&')
        return NT_INIT_OPAQUE;
    if (strcmp(var->init, "null") == 0) {
        if (scalars)
            memset(scalars, 0, count * sizeof *scalars);
        return NT_INIT_OK;
    }
    init_reader reader = {var->init, scalars};
    if (!read_braces(&reader, var->type) || *reader.at)
        return NT_INIT_MISSHAPEN;
    return reader.incomplete ? NT_INIT_OPAQUE : NT_INIT_OK;
}
