/* Names of values. A use that comes before its definition gets a stand-in, which the definition
 * replaces; whether such a use is legal is for the verifier to say. */
#include <stdio.h>

#include "parser/hand_written.h"

void nt_parse_size(nt_parser *p, const char *at, uint64_t bit_size, uint64_t num_components) {
    if (bit_size != 1 && (!nt_is_pow2(bit_size) || bit_size < 8 || bit_size > 64)) {
        nt_parse_error(p, at, "bit-size", "a value has 1, 8, 16, 32 or 64 bits");
        bit_size = 32;
    }
    if (!num_components || num_components > NT_MAX_COMPONENTS) {
        nt_parse_error(p, at, "num-components", "a value has 1, 2, 3, 4, 5, 8 or 16 components");
        num_components = 1;
    }
    p->line.bit_size = (uint8_t)bit_size;
    p->line.num_components = (uint8_t)num_components;
}

bool nt_parse_value_name(nt_parser *p, nt_span text, value_name *name) {
    const char *digit = text.text + (text.text[0] == '%' ? 1 : strlen("ssa_"));
    *name = (value_name){text, .is_symbol = !nt_is_digit(*digit)};
    for (; !name->is_symbol && digit < nt_span_end(text); digit++) {
        if (name->number > NT_MAX_NUMBER / 10) {
            nt_parse_error(p, text.text, "limit", "value numbers go up to %d", NT_MAX_NUMBER);
            return false;
        }
        name->number = name->number * 10 + (uint32_t)(*digit - '0');
    }
    return true;
}

uint64_t nt_symbol_key(nt_span name) {
    return nt_hash_bytes(name.text, name.length) | UINT64_C(1) << 63;
}

/* Numbers index an array as long as that array is smaller than the text. */
void **nt_parse_slot(nt_parser *p, name_table *table, uint64_t key) {
    if (key > offset_of(p, p->end) / 16)
        return nt_map_slot(&p->scratch, &table->sparse, key);
    nt_buf *dense = &table->dense;
    if (key >= dense->length / sizeof(void *)) {
        size_t more = (key + 64) * sizeof(void *) - dense->length;
        memset(nt_buf_reserve(dense, more), 0, more);
        dense->length += more;
    }
    return (void **)dense->data + key;
}

static nt_instr **slot_of(nt_parser *p, const value_name *name) {
    return (nt_instr **)nt_parse_slot(p, &p->values,
                                      name->is_symbol ? nt_symbol_key(name->text) : name->number);
}

static bool is_current(const nt_parser *p, const nt_instr *value) {
    return value && value->offset >= p->fn_offset;
}

nt_instr *nt_parse_stand_in(nt_parser *p) {
    nt_instr *value = p->spare_stand_ins.count ? nt_pop(&p->spare_stand_ins)
                                               : nt_instr_new(p->fn, NT_OP_undefined, 0, 32, 1);
    value->offset = p->line.offset;
    return value;
}

nt_instr *nt_parse_use(nt_parser *p, const value_name *name) {
    nt_instr **slot = slot_of(p, name);
    if (!is_current(p, *slot)) {
        *slot = nt_parse_stand_in(p);
        nt_push(&p->scratch, &p->forward, *name);
    }
    return *slot;
}

bool nt_parse_expect_result(nt_parser *p, const char *name, bool has_result) {
    bool given = p->line.result.text.length || p->line.result_reg.decl;
    if (given != has_result)
        nt_parse_error(p, line_start(p), "result",
                       has_result ? "'%s' needs a result, as in '32 %%1 = '" : "'%s' has no result",
                       name);
    else if (given && !p->line.bit_size)
        nt_parse_error(p, line_start(p), "result",
                       "the result of '%s' needs a size, as in '32 %%1' or '32x4 %%1'", name);
    return !p->line.failed;
}

void nt_parse_link(nt_parser *p, nt_instr *instr) {
    for (uint32_t i = 0; i < p->operands.count; i++) {
        if (p->operands.items[i].is_literal)
            nt_parse_literal(p, &p->operands.items[i], 0, 1);
        nt_set_src(instr, i, p->operands.items[i].def);
    }
}

nt_instr *nt_parse_extra(nt_parser *p, nt_instr *instr, bool divergent) {
    instr->flags |= divergent ? NT_DIVERGENT : 0;
    nt_push(&p->scratch, &p->unnumbered, instr);
    return instr;
}

void nt_parse_annotate(nt_parser *p, nt_instr *instr) {
    if (p->position.length)
        nt_edit_notes(p->fn, instr)->position = nt_intern(p->shader, p->position);
    if (p->line.suffix.length)
        nt_edit_notes(p->fn, instr)->suffix = nt_intern(p->shader, p->line.suffix);
    p->position.length = 0;
}

static inline void define(nt_parser *p, nt_instr *value) {
    value_name name = p->line.result;
    p->line.result.text.length = 0;
    nt_instr **slot = slot_of(p, &name);
    if (is_current(p, *slot) && !is_stand_in(*slot)) {
        if (p->line.failed)
            return;
        nt_parse_error(p, name.text.text, "duplicate-value", "%.*s is defined twice",
                       NT_SPAN_ARGS(name.text));
        nt_note(p->diags, nt_instr_loc(*slot), "first defined here");
        return;
    }
    if (is_current(p, *slot)) {
        nt_replace_uses(*slot, value);
        nt_push(&p->scratch, &p->spare_stand_ins, *slot);
    }
    *slot = value;
    value->number = name.number;
    if (name.is_symbol)
        nt_edit_notes(p->fn, value)->symbol = nt_intern(p->shader, nt_span_after(name.text, 1));
    else
        p->next_number = NT_MAX(p->next_number, name.number + 1);
    if (name.debug_name.text)
        nt_edit_notes(p->fn, value)->debug_name = nt_intern(p->shader, name.debug_name);
    if (p->line.mark)
        p->fn->divergence_info = NT_MAX(p->fn->divergence_info, NT_DIVERGENCE_VALUES);
    value->flags |= p->line.mark == MARK_DIV ? NT_DIVERGENT : 0;
}

void nt_parse_define(nt_parser *p, nt_instr *value) {
    define(p, value);
}

void nt_parse_emit(nt_parser *p, nt_instr *instr) {
    nt_parse_check_open(p);
    instr->offset = p->line.offset;
    nt_insert_before(p->block->last, instr);
    nt_parse_annotate(p, instr);
    if (p->line.result_reg.decl)
        nt_parse_store_register(p, instr);
    else if (p->line.result.text.length)
        define(p, instr);
}

void nt_parse_end_line(nt_parser *p) {
    if (p->line.result.text.length && p->fn) {
        p->line.result_reg.decl = NULL;
        nt_parse_emit(p, nt_instr_new(p->fn, NT_OP_undefined, 0, NT_MAX(p->line.bit_size, 1),
                                      NT_MAX(p->line.num_components, 1)));
    }
    p->line = (line_state){.offset = p->line.offset};
    p->operands.count = 0;
}

static const char *suggest_symbol(const nt_parser *p, nt_span typed) {
    nt_suggestion suggestion = {typed};
    nt_foreach_item(notes, &p->fn->notes) {
        if (*notes && (*notes)->symbol)
            nt_suggest(&suggestion, (*notes)->symbol);
    }
    return suggestion.best;
}

void nt_parse_drop_defined(nt_parser *p) {
    while (p->forward.count && !is_stand_in(*slot_of(p, &nt_last(&p->forward))))
        p->forward.count--;
}

void nt_parse_report_undefined(nt_parser *p) {
    nt_foreach_item(name, &p->forward) {
        if (p->gave_up || !is_stand_in(*slot_of(p, name)))
            continue;
        const char *near = name->is_symbol ? suggest_symbol(p, nt_span_after(name->text, 1)) : NULL;
        p->line.failed = false;
        nt_parse_error(p, name->text.text, "undefined-value", "%.*s is not defined in '%s'%s%s%s",
                       NT_SPAN_ARGS(name->text), p->fn->name, near ? "; did you mean %" : "",
                       near ? near : "", near ? "?" : "");
    }
}

void nt_parse_end_values(nt_parser *p) {
    nt_foreach_item(value, &p->unnumbered) {
        (*value)->number = p->next_number++;
        if (!p->is_fragment)
            continue;
        /* The other fragment of a pair may have a value of that number. */
        char symbol[16];
        snprintf(symbol, sizeof symbol, "_%u", (*value)->number);
        nt_edit_notes(p->fn, *value)->symbol = nt_intern(p->shader, nt_span_of(symbol));
    }
    p->fn->next_number = p->next_number;
    p->forward.count = p->spare_stand_ins.count = p->unnumbered.count = 0;
}
