/* The fields of instructions, by name. An intrinsic carries its own list, its indices. Those of
 * textures and derefs are members of a struct, which a table describes. */
#include <stdio.h>

#include "api/request.h"
#include "parser/indices.h"
#include "printer/internal.h"

typedef enum { NUMBER, BOOLEAN, WORD, WORDS, TYPE, NAME, OFFSETS } field_form;

typedef struct {
    char name[24];
    field_form form;
    size_t offset, size; /* in what follows the nt_instr */
    nt_names names;      /* of WORD and WORDS */
    uint32_t most;       /* of a NUMBER; 0 for any */
    nt_op only;          /* the one operation that has it, or 0 */
} field;

#define IN(T, member) .offset = offsetof(T, member), .size = sizeof((T *)NULL)->member

static const field tex_fields[] = {
    {.name = "dest_type", .form = WORD, IN(nt_tex, dest_type), .names = NT_NAMES_alu_type},
    {.name = "sampler_dim", .form = WORD, IN(nt_tex, dim), .names = NT_NAMES_sampler_dim},
    {.name = "component", .form = NUMBER, IN(nt_tex, gather_component), .most = 3},
    {.name = "texture_index", .form = NUMBER, IN(nt_tex, texture_index)},
    {.name = "sampler_index", .form = NUMBER, IN(nt_tex, sampler_index)},
    {.name = "texture_non_uniform", .form = BOOLEAN, IN(nt_tex, texture_non_uniform)},
    {.name = "sampler_non_uniform", .form = BOOLEAN, IN(nt_tex, sampler_non_uniform)},
    {.name = "implicit_lod", .form = BOOLEAN, IN(nt_tex, implicit_lod)},
    {.name = "is_sparse", .form = BOOLEAN, IN(nt_tex, sparse)},
    {.name = "skip_helpers", .form = BOOLEAN, IN(nt_tex, skip_helpers)},
    {.name = "backend_flags", .form = NUMBER, IN(nt_tex, backend_flags)},
    {.name = "tg4_offsets", .form = OFFSETS},
};

static const field deref_fields[] = {
    {.name = "type", .form = TYPE},
    {.name = "modes", .form = WORDS, IN(nt_deref, modes), .names = NT_NAMES_mode},
    {.name = "member", .form = NAME, .only = NT_OP_deref_struct},
    {.name = "ptr_stride", .form = NUMBER, IN(nt_deref, ptr_stride), .only = NT_OP_deref_cast},
    {.name = "align_mul", .form = NUMBER, IN(nt_deref, align_mul), .only = NT_OP_deref_cast},
    {.name = "align_offset", .form = NUMBER, IN(nt_deref, align_offset), .only = NT_OP_deref_cast},
};

static const field *field_at(const nt_instr *instr, unsigned index) {
    if (instr->kind == NT_KIND_TEX)
        return index < NT_COUNT(tex_fields) ? &tex_fields[index] : NULL;
    for (size_t i = 0; nt_is_deref(instr) && i < NT_COUNT(deref_fields); i++) {
        if ((!deref_fields[i].only || deref_fields[i].only == instr->op) && index-- == 0)
            return &deref_fields[i];
    }
    return NULL;
}

static const field *find_field(const nt_instr *instr, const char *name) {
    const field *f;
    for (unsigned i = 0; (f = field_at(instr, i)) && strcmp(f->name, name) != 0; i++)
        ;
    return f;
}

static uint32_t load(const nt_instr *instr, const field *f) {
    const void *at = (const char *)(instr + 1) + f->offset;
    return f->size == 1 ? *(const uint8_t *)at : *(const uint32_t *)at;
}

static void store(nt_instr *instr, const field *f, uint32_t value) {
    void *at = (char *)(instr + 1) + f->offset;
    if (f->size == 1)
        *(uint8_t *)at = (uint8_t)value;
    else
        *(uint32_t *)at = value;
}

/* False if the text did not give the field. */
static bool put_field(nt_buf *out, const nt_instr *instr, const field *f) {
    switch (f->form) {
    case NUMBER: nt_put_unsigned(out, load(instr, f)); break;
    case BOOLEAN: nt_buf_puts(out, load(instr, f) ? "true" : "false"); break;
    case WORD: nt_put_optional(out, "", nt_spelling(f->names, load(instr, f)), ""); break;
    case WORDS: nt_put_words(out, f->names, load(instr, f), '|'); break;
    case TYPE: nt_buf_puts(out, nt_as_deref(instr)->type->name); break;
    case NAME: nt_buf_puts(out, nt_as_deref(instr)->member); break;
    case OFFSETS:
        for (unsigned i = 0; i < 4 && nt_as_tex(instr)->has_offsets; i++) {
            const int8_t *pair = nt_as_tex(instr)->offsets[i];
            nt_buf_printf(out, "%s(%d, %d)", i ? ", " : "", pair[0], pair[1]);
        }
        break;
    }
    return f->form != WORD || out->length;
}

static bool set_offsets(const nt_request *r, nt_tex *tex, const char *text) {
    nt_tex edited = *tex;
    edited.has_offsets = false;
    if (*text && !nt_read_gather_offsets(nt_span_of(text), &edited))
        return nt_deny(r, "'%s' is not four pairs such as (0, -1)", text);
    *tex = edited;
    return true;
}

static bool set_field(const nt_request *r, nt_instr *instr, const field *f, const char *text) {
    uint32_t value = 0;
    bool sound = false;
    switch (f->form) {
    case NUMBER: sound = nt_need_number(r, text, f->most ? f->most : UINT32_MAX, &value); break;
    case BOOLEAN: sound = nt_need_number(r, text, 1, &value); break;
    case WORDS: sound = nt_need_bits(r, f->names, text, &value); break;
    case WORD: {
        const nt_word *word = nt_need_word(r, f->names, nt_span_of(text), f->name);
        value = (sound = word) ? word->value : 0;
        break;
    }
    case TYPE: {
        const nt_type *type = nt_need_type(r, text);
        nt_as_deref(instr)->type = type ? type : nt_as_deref(instr)->type;
        return type;
    }
    case NAME:
        if ((sound = nt_need_name(r, text, "the member")))
            nt_as_deref(instr)->member = nt_intern(r->shader, nt_span_of(text));
        return sound;
    case OFFSETS: return set_offsets(r, nt_as_tex(instr), text);
    }
    if (sound)
        store(instr, f, value);
    return sound;
}

/* ---- Indices */

static unsigned num_indices(const nt_instr *instr) {
    /* An unknown opcode is held as an intrinsic, whose indices are not Mesa's. */
    bool has_indices = instr->kind == NT_KIND_INTRINSIC && nt_info(instr)->kind == instr->kind;
    return has_indices ? nt_as_intrinsic(instr)->num_indices : 0;
}

static nt_span index_name(const nt_index *index) {
    if (index->key == NT_IDX_unknown && index->text)
        return (nt_span){index->text, strcspn(index->text, "=(<")};
    return nt_span_of(nt_index_infos[index->key].name);
}

static nt_index *find_index(const nt_instr *instr, const char *name) {
    for (unsigned i = 0; i < num_indices(instr) && *name; i++) {
        nt_index *index = &nt_as_intrinsic(instr)->indices[i];
        if (nt_span_is(index_name(index), name) || !strcmp(nt_index_infos[index->key].key, name) ||
            (index->key == NT_IDX_io_semantics && !strcmp(name, "location")))
            return index;
    }
    return NULL;
}

/* What follows `key=`, or all of an index that is not printed so. */
static void put_index_value(nt_buf *out, const nt_instr *instr, const nt_index *index) {
    nt_buf whole = {0};
    nt_put_index(&whole, instr, index);
    nt_span text = nt_buf_span(&whole);
    size_t key_length = strcspn(text.text, "=(<");
    if (text.text[key_length] == '=')
        text = nt_span_after(text, key_length + 1);
    nt_buf_add(out, text.text, text.length);
    nt_buf_free(&whole);
}

static bool set_index(const nt_request *r, nt_instr *instr, nt_index *index, const char *name,
                      const char *value) {
    nt_buf text = {0};
    nt_buf_puts(&text, value);
    if (index->key == NT_IDX_io_semantics && !strcmp(name, "location") && index->text) {
        const char *slots = strstr(index->text, " slots=");
        nt_buf_puts(&text, slots ? slots : "");
    }
    bool read = nt_read_index_value(r->shader, nt_buf_span(&text), index);
    nt_buf_free(&text);
    return read ||
           nt_deny(r, "'%s' is not a value of '%s' for '@%s'", value, name, nt_info(instr)->name);
}

/* ---- Both kinds */

const char *nt_instr_get_field_name(const nt_instr *instr, unsigned index) {
    if (index >= num_indices(instr)) {
        const field *f = field_at(instr, index);
        return f ? f->name : NULL;
    }
    nt_shader *shader = NT_REQUEST(instr).shader;
    return shader ? nt_intern(shader, index_name(&nt_as_intrinsic(instr)->indices[index])) : NULL;
}

const char *nt_instr_get_field(const nt_instr *instr, const char *name) {
    const nt_index *index = find_index(instr, name);
    const field *f = find_field(instr, name);
    nt_buf text = {0};
    if (!instr->block || (!index && !(f && put_field(&text, instr, f))))
        return NULL;
    if (index)
        put_index_value(&text, instr, index);
    if (index && index->key == NT_IDX_io_semantics && !strcmp(name, "location"))
        text.length = strcspn(nt_buf_text(&text), " ");
    return nt_intern_buf(instr->block->fn->shader, &text);
}

bool nt_instr_field_has(const nt_instr *instr, const char *name, const char *word) {
    const char *text = nt_instr_get_field(instr, name);
    while (text && *(text += strspn(text, "|, "))) {
        nt_span next = {text, strcspn(text, "|, ")};
        if (nt_span_is(next, word))
            return true;
        text += next.length;
    }
    return false;
}

static bool deny_field(const nt_request *r, const char *name) {
    nt_buf names = {0};
    const char *next;
    for (unsigned i = 0; (next = nt_instr_get_field_name(r->at, i)); i++)
        nt_buf_printf(&names, "%s%s", i ? ", " : "; it has ", next);
    nt_deny(r, "a '%s' has no field '%s'%s", nt_info(r->at)->name, name, nt_buf_text(&names));
    nt_buf_free(&names);
    return false;
}

bool nt_instr_set_field(nt_instr *instr, const char *name, const char *value) {
    nt_request r = NT_REQUEST(instr);
    if (!nt_need_live(&r, instr, "the instruction"))
        return false;
    nt_index *index = find_index(instr, name);
    const field *f = find_field(instr, name);
    bool done = index ? set_index(&r, instr, index, name, value)
                : f   ? set_field(&r, instr, f, value)
                      : deny_field(&r, name);
    if (done)
        nt_touch(instr->block->fn);
    return done;
}

static bool is_plain_index(const nt_index *index) {
    nt_index_form form = nt_index_infos[index->key].form;
    return index->key != NT_IDX_unknown &&
           (form == NT_FORM_INT || form == NT_FORM_BOOL || form == NT_FORM_MASK);
}

static bool is_plain_field(const field *f) {
    return f->form == NUMBER || f->form == BOOLEAN;
}

bool nt_instr_get_index(const nt_instr *instr, const char *name, int32_t *value) {
    const nt_index *index = find_index(instr, name);
    const field *f = find_field(instr, name);
    if (index ? !is_plain_index(index) : !f || !is_plain_field(f))
        return false;
    *value = index ? index->value : (int32_t)load(instr, f);
    return true;
}

bool nt_instr_set_index(nt_instr *intrinsic, const char *name, int32_t value) {
    nt_request r = NT_REQUEST(intrinsic);
    if (!nt_need_live(&r, intrinsic, "the instruction"))
        return false;
    const nt_index *index = find_index(intrinsic, name);
    const field *f = find_field(intrinsic, name);
    if (!index && !f)
        return deny_field(&r, name);
    if (index ? !is_plain_index(index) : !is_plain_field(f))
        return nt_deny(&r, "'%s' is not a plain number: use nt_instr_set_field", name);
    if (index) {
        nt_set_index(intrinsic, (nt_index_key)index->key, value);
        return true;
    }
    char digits[16];
    snprintf(digits, sizeof digits, "%u", (uint32_t)value);
    if (!set_field(&r, intrinsic, f, digits))
        return false;
    nt_touch(intrinsic->block->fn);
    return true;
}
