/* The registers of Mesa 22.3, which were operands, become the intrinsics of later releases. The
 * text does not say whether one is divergent, so all are taken to be. */
#include "parser/state.h"

static void **register_slot(nt_parser *p, nt_span name) {
    return nt_map_slot(&p->scratch, &p->registers,
                       nt_hash_combine(nt_hash_bytes(name.text, name.length), p->fn->id));
}

void nt_parse_decl_reg(nt_parser *p, nt_span name, uint64_t length) {
    void **slot = register_slot(p, name);
    if (*slot)
        nt_parse_error(p, name.text, "duplicate-register", "%.*s is declared twice",
                       NT_SPAN_ARGS(name));
    if (length > NT_MAX_NUMBER)
        nt_parse_error(p, name.text, "limit", "a register may have at most %d elements",
                       NT_MAX_NUMBER);
    bool before_first_block = !p->fn->body.first || p->awaits_label;
    nt_builder b = nt_parse_builder(p);
    p->awaits_label = before_first_block;
    *slot = nt_parse_extra(
        p, nt_build_decl_reg(&b, p->line.bit_size, p->line.num_components, (unsigned)length, true),
        true);
}

reg_ref nt_parse_register(nt_parser *p, nt_span name, const int64_t *base, nt_instr *indirect) {
    nt_instr *decl = *register_slot(p, name);
    if (!decl) {
        nt_parse_error(p, name.text, "undefined-register", "%.*s is not declared in '%s'",
                       NT_SPAN_ARGS(name), p->fn->name);
        return (reg_ref){0};
    }
    int32_t length = nt_index_value(decl, NT_IDX_num_array_elems);
    if (base && (*base < 0 || *base >= length)) {
        nt_parse_error(p, name.text, "register-index",
                       length ? "%.*s has only %d elements" : "%.*s is not an array",
                       NT_SPAN_ARGS(name), length);
    } else if (indirect && indirect->op == NT_INTR_load_reg_indirect) {
        nt_parse_error(p, name.text, "register-index",
                       "a register's index may not itself be indexed by a value");
    }
    return (reg_ref){decl, base ? (uint32_t)*base : 0, indirect};
}

void nt_parse_result_register(nt_parser *p, reg_ref reg, nt_span write_mask) {
    if (!reg.decl)
        return;
    p->line.result_reg = reg;
    p->line.write_mask = write_mask;
    p->line.bit_size = (uint8_t)nt_index_value(reg.decl, NT_IDX_bit_size);
    p->line.num_components = (uint8_t)nt_index_value(reg.decl, NT_IDX_num_components);
    for (size_t i = 0; i < write_mask.length; i++) {
        if ((unsigned)nt_component_of(write_mask.text[i]) >= p->line.num_components)
            nt_parse_error(p, write_mask.text + i, "register-write-mask",
                           "the register has no component '%c'", write_mask.text[i]);
    }
}

unsigned nt_parse_write_mask(const nt_parser *p) {
    nt_span letters = p->line.write_mask;
    unsigned mask = letters.length ? 0 : (unsigned)nt_bit_mask(p->line.num_components);
    for (size_t i = 0; i < letters.length; i++)
        mask |= 1U << (nt_component_of(letters.text[i]) & 15);
    return mask;
}

nt_instr *nt_parse_load_register(nt_parser *p, reg_ref reg) {
    if (!reg.decl)
        return nt_parse_stand_in(p);
    nt_builder b = nt_parse_builder(p);
    nt_instr *load = nt_build_intrinsic(
        &b, reg.indirect ? NT_INTR_load_reg_indirect : NT_INTR_load_reg,
        (nt_instr *[]){reg.decl, reg.indirect}, (unsigned)nt_index_value(reg.decl, NT_IDX_bit_size),
        (unsigned)nt_index_value(reg.decl, NT_IDX_num_components));
    nt_set_index(load, NT_IDX_base, (int32_t)reg.base);
    return nt_parse_extra(p, load, true);
}

void nt_parse_store_register(nt_parser *p, nt_instr *value) {
    reg_ref reg = p->line.result_reg;
    nt_builder b = nt_parse_builder(p);
    nt_parse_extra(p, value, true);
    if (value->num_components != p->line.num_components) {
        nt_alu_src resized = {value, NT_IDENTITY & nt_bit_mask(4 * value->num_components)};
        value = nt_parse_extra(p, nt_build_swizzle(&b, resized, p->line.num_components), true);
    }
    nt_instr *store =
        nt_build_intrinsic(&b, reg.indirect ? NT_INTR_store_reg_indirect : NT_INTR_store_reg,
                           (nt_instr *[]){value, reg.decl, reg.indirect}, 0, 0);
    nt_set_index(store, NT_IDX_base, (int32_t)reg.base);
    nt_set_index(store, NT_IDX_write_mask, (int32_t)nt_parse_write_mask(p));
}
