/* Constants that are written in place of an operand: `iadd %x, 1`. The lexer cannot tell their
 * size, so each waits in its operand until the line's action knows. They all go to the top of the
 * function, each value once, so that a test of cse or licm is about the lines that it shows. */
#include "parser/hand_written.h"
#include "utils/floats.h"

static bool is_boolean(nt_span text) {
    return nt_span_is(text, "true") || nt_span_is(text, "false");
}

bool nt_is_decimal(nt_span text) {
    nt_span_take(&text, "-");
    return text.length && strspn(text.text, "0123456789") == text.length;
}

static uint64_t read_literal(nt_parser *p, nt_span text, unsigned base, unsigned bit_size) {
    int64_t integer;
    bool is_integer = nt_span_to_int(text, &integer);
    if (base == NT_TYPE_float && bit_size >= 16 && is_integer && nt_is_decimal(text)) {
        double magnitude = (double)(text.text[0] == '-' ? -(uint64_t)integer : (uint64_t)integer);
        return nt_float_bits(text.text[0] == '-' ? -magnitude : magnitude, bit_size);
    }
    if (base && base != NT_TYPE_float && !is_integer && !is_boolean(text) && !nt_is_decimal(text))
        nt_parse_error(p, text.text, "constant-type", "this operand is an integer, not a float");
    return nt_parse_scalar(p, text, bit_size);
}

void nt_parse_put_first(nt_parser *p, nt_instr *instr) {
    nt_parse_builder(p); /* opens the first block */
    nt_instr *last = p->last_hoisted;
    bool is_current = last && last->block->fn == p->fn;
    nt_insert_before(is_current ? last->next : nt_first_block(&p->fn->body)->first, instr);
    p->last_hoisted = instr;
}

void nt_parse_literal(nt_parser *p, operand *source, unsigned type, unsigned num_components) {
    if (!source->is_literal || !is_stand_in(source->def))
        return;
    nt_span text = {p->text + source->offset, strcspn(p->text + source->offset, " \t\n,()[]{}/")};
    unsigned bit_size = nt_type_size(type) ? nt_type_size(type) : is_boolean(text) ? 1 : 32;
    uint64_t bits = read_literal(p, text, nt_type_base(type), bit_size);
    uint64_t key =
        nt_hash_combine(nt_hash_combine(bits, p->fn->id), bit_size << 8 | num_components);
    nt_instr **known = (nt_instr **)nt_map_slot(&p->scratch, &p->literals, key);
    if (!*known) {
        *known = nt_instr_new(p->fn, NT_OP_load_const, 0, bit_size, num_components);
        for (unsigned i = 0; i < num_components; i++)
            nt_const_values(*known)[i] = bits;
        (*known)->offset = source->offset;
        nt_parse_put_first(p, nt_parse_extra(p, *known, false));
    }
    source->def = *known;
    if (!nt_type_base(type))
        nt_parse_note_integer(p, source->def, 0, text);
}

/* Moves and selects are typed as integers, but take any bits. */
static bool takes_any_bits(const nt_op_info *info, unsigned i) {
    return nt_is_vec_or_mov(&(nt_instr){.op = info->op}) || ((info->flags & NT_SELECTION) && i > 0);
}

void nt_parse_alu_literals(nt_parser *p, const nt_op_info *info) {
    unsigned shared = nt_type_size(info->dest_type) ? 0 : p->line.bit_size;
    for (unsigned i = 0; i < info->num_srcs && !shared; i++) {
        const nt_instr *def = p->operands.items[i].def;
        shared = nt_type_size(info->src_types[i]) || is_stand_in(def) ? 0 : def->bit_size;
    }
    for (unsigned i = 0; i < info->num_srcs; i++) {
        unsigned type = info->src_types[i];
        unsigned base = takes_any_bits(info, i) ? 0 : nt_type_base(type);
        nt_parse_literal(p, &p->operands.items[i],
                         base | (nt_type_size(type) ? nt_type_size(type) : shared), 1);
    }
}

void nt_parse_intrinsic_literals(nt_parser *p, const nt_op_info *row) {
    const nt_instr *first = row->num_srcs ? p->operands.items[0].def : NULL;
    const nt_type *target = first && nt_is_deref(first) ? nt_as_deref(first)->type : NULL;
    bool is_atomic = memchr(row->indices, NT_IDX_atomic_op, row->num_indices);
    unsigned data = row->num_srcs - (strstr(row->name, "_swap") ? 2 : 1);
    for (unsigned i = 0; i < row->num_srcs; i++) {
        unsigned type = 0, width = (unsigned)NT_MAX(row->src_components[i], 1);
        if (row->op == NT_INTR_store_deref && target && target->cls == NT_CLASS_VECTOR) {
            type = target->scalar;
            width = target->components;
        } else if ((int)i == row->dest_size_src || (is_atomic && i >= data)) {
            type = p->line.bit_size;
        }
        if (!row->src_components[i] && row->has_dest && !row->dest_components)
            width = NT_MAX(p->line.num_components, 1);
        nt_parse_literal(p, &p->operands.items[i], type, width);
    }
}
