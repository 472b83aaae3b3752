/* See request.h. */
#include "api/request.h"

#include <stdio.h>

nt_request nt_request_at(const char *call, const nt_instr *at) {
    /* A removed instruction still names the one that followed it, and so leads to a live one. */
    const nt_instr *live = at;
    while (live && !live->block)
        live = live->next;
    return (nt_request){.call = call, .shader = live ? live->block->fn->shader : NULL, .at = at};
}

/* A pass that makes a mistake makes it for every instruction. Once is enough. */
static bool is_news(nt_refusals *refusals, const char *call) {
    for (unsigned i = 0; i < refusals->count; i++) {
        if (strcmp(refusals->calls[i], call) == 0)
            return false;
    }
    if (refusals->count == NT_COUNT(refusals->calls))
        return false;
    refusals->calls[refusals->count++] = call;
    return true;
}

bool nt_deny(const nt_request *r, const char *format, ...) {
    nt_refusals *refusals = r->shader ? r->shader->pool->refusals : NULL;
    /* A value that is still used is what a refused replacement leaves behind. */
    if (!refusals || (r->is_probe && refusals->pass && refusals->count) ||
        !is_news(refusals, r->call))
        return false;
    nt_buf why = {0};
    if (refusals->pass)
        nt_buf_printf(&why, "%s: ", refusals->pass);
    nt_buf_printf(&why, "%s is refused: ", r->call);
    va_list args;
    va_start(args, format);
    nt_buf_vprintf(&why, format, args);
    va_end(args);
    bool fatal = !refusals->pass || (refusals->strict && !r->is_probe);
    nt_report(refusals->diags, fatal ? NT_ERROR : NT_WARNING,
              nt_shader_loc(r->shader, r->at ? r->at->offset : NT_NO_OFFSET), "refused-request",
              "%s", nt_buf_text(&why));
    nt_buf_free(&why);
    return false;
}

bool nt_need_live(const nt_request *r, const nt_instr *instr, const char *what) {
    if (instr)
        return instr->block || nt_deny(r, "%s has been removed", what);
    /* After a refusal, a NULL is most likely its result, handed on. */
    const nt_refusals *refusals = r->shader ? r->shader->pool->refusals : NULL;
    return refusals && !refusals->count && nt_deny(r, "%s is NULL", what);
}

bool nt_need_place(const nt_request *r) {
    return nt_need_live(r, r->at, "the place") &&
           (!nt_is_phi(r->at) || nt_deny(r, "only phis may stand before a phi"));
}

static bool need_same_function(const nt_request *r, const nt_instr *instr, const char *what) {
    return nt_need_live(r, instr, what) &&
           (instr->block->fn == r->at->block->fn || nt_deny(r, "%s is of another function", what));
}

bool nt_need_value(const nt_request *r, const nt_instr *value, const char *what) {
    return need_same_function(r, value, what) &&
           (nt_has_def(value) ||
            nt_deny(r, "%s is a '%s', which has no result", what, nt_info(value)->name));
}

bool nt_need_values(const nt_request *r, nt_instr *const *values, unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        const nt_instr *value = values[i];
        if (value && value->block && nt_has_def(value) && value->block->fn == r->at->block->fn)
            continue;
        char what[32];
        snprintf(what, sizeof what, "operand %u", i);
        return nt_need_value(r, value, what);
    }
    return true;
}

bool nt_need_movable(const nt_request *r, const nt_instr *instr) {
    return nt_need_place(r) && need_same_function(r, instr, "the instruction") &&
           ((!nt_is_phi(instr) && instr->kind != NT_KIND_JUMP) ||
            nt_deny(r, "a phi or a jump belongs to its block"));
}

bool nt_need_size(const nt_request *r, unsigned bit_size, unsigned num_components) {
    if (!nt_is_pow2(bit_size) || !nt_type_size(bit_size))
        return nt_deny(r, "a value has 1, 8, 16, 32 or 64 bits, not %u", bit_size);
    return (num_components >= 1 && num_components <= 5) || num_components == 8 ||
           num_components == 16 ||
           nt_deny(r, "a value has 1, 2, 3, 4, 5, 8 or 16 components, not %u", num_components);
}

bool nt_need_name(const nt_request *r, const char *name, const char *what) {
    return (*name && strlen(name) <= NT_MAX_NAME && !strpbrk(name, "\r\n")) ||
           nt_deny(r, "%s must be one line of 1 to %d bytes", what, NT_MAX_NAME);
}

const nt_word *nt_need_word(const nt_request *r, nt_names names, nt_span text, const char *what) {
    const nt_word *word = nt_lookup(names, text);
    const char *near = word ? NULL : nt_suggest_word(names, text);
    if (near)
        nt_deny(r, "unknown %s '%.*s'; did you mean '%s'?", what, NT_SPAN_ARGS(text), near);
    else if (!word)
        nt_deny(r, "unknown %s '%.*s'", what, NT_SPAN_ARGS(text));
    return word;
}

const nt_type *nt_need_type(const nt_request *r, const char *name) {
    return nt_need_name(r, name, "a type") ? nt_type_named(r->shader, nt_span_of(name)) : NULL;
}

bool nt_need_bits(const nt_request *r, nt_names names, const char *text, uint32_t *bits) {
    uint32_t found = 0;
    while (*(text += strspn(text, "| "))) {
        nt_span spelling = {text, strcspn(text, "| ")};
        text += spelling.length;
        if (nt_span_is(spelling, "none"))
            continue;
        const nt_word *word = nt_need_word(r, names, spelling, "word");
        if (!word)
            return false;
        found |= word->value;
    }
    *bits = found;
    return true;
}

bool nt_need_number(const nt_request *r, const char *text, uint32_t most, uint32_t *number) {
    int64_t value = strcmp(text, "true") == 0;
    bool is_word = most == 1 && (value || strcmp(text, "false") == 0);
    if (!is_word && (!nt_span_to_int(nt_span_of(text), &value) || (uint64_t)value > most))
        return nt_deny(r, "'%s' is not a number from 0 to %u", text, most);
    *number = (uint32_t)value;
    return true;
}

const char *nt_intern_buf(const nt_shader *shader, nt_buf *text) {
    nt_pool *pool = shader->pool;
    const char *kept = nt_strings_add(&pool->arena, &pool->strings, nt_buf_span(text));
    nt_buf_free(text);
    return kept;
}
