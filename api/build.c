/* New values: constants, ALU instructions, intrinsics and textures. */
#include "api/request.h"

static nt_instr *emit_constant(const nt_request *r, nt_instr *before, const uint64_t *bits,
                               unsigned bit_size, unsigned num_components) {
    if (!nt_need_place(r) || !nt_need_size(r, bit_size, num_components))
        return NULL;
    return nt_build_const(NT_AT(before), bits, bit_size, num_components);
}

nt_instr *nt_emit_constant(nt_instr *before, const uint64_t *bits, unsigned bit_size,
                           unsigned num_components) {
    nt_request r = NT_REQUEST(before);
    return emit_constant(&r, before, bits, bit_size, num_components);
}

nt_instr *nt_emit_int(nt_instr *before, int64_t value, unsigned bit_size) {
    nt_request r = NT_REQUEST(before);
    return emit_constant(&r, before, &(uint64_t){(uint64_t)value}, bit_size, 1);
}

nt_instr *nt_emit_float(nt_instr *before, double value, unsigned bit_size) {
    nt_request r = NT_REQUEST(before);
    bool sound = nt_need_place(&r) && nt_need_size(&r, bit_size, 1) &&
                 (bit_size >= 16 || nt_deny(&r, "a float has 16, 32 or 64 bits"));
    return sound ? nt_build_float(NT_AT(before), value, bit_size) : NULL;
}

nt_instr *nt_emit_undef(nt_instr *before, unsigned bit_size, unsigned num_components) {
    nt_request r = NT_REQUEST(before);
    if (!nt_need_place(&r) || !nt_need_size(&r, bit_size, num_components))
        return NULL;
    return nt_build_undef(NT_AT(before), bit_size, num_components);
}

/* The operation's row, if these operands suit it. */
static const nt_op_info *find_op(const nt_request *r, nt_names names, const char *op,
                                 nt_instr *const *operands, unsigned count) {
    const char *what = names == NT_NAMES_alu ? "opcode" : "intrinsic";
    const nt_word *word = nt_need_place(r) ? nt_need_word(r, names, nt_span_of(op), what) : NULL;
    if (!word)
        return NULL;
    const nt_op_info *info = nt_op_row((nt_op)word->value, r->shader->releases);
    bool fits =
        info->num_srcs == count || nt_deny(r, "'%s' takes %u operand%s, not %u", op, info->num_srcs,
                                           nt_plural(info->num_srcs), count);
    return fits && nt_need_values(r, operands, count) ? info : NULL;
}

nt_instr *nt_emit_alu(nt_instr *before, const char *op, nt_instr *const *operands,
                      unsigned num_operands) {
    nt_request r = NT_REQUEST(before);
    const nt_op_info *info = find_op(&r, NT_NAMES_alu, op, operands, num_operands);
    if (!info)
        return NULL;
    nt_alu_src srcs[NT_MAX_SRCS];
    unsigned width = 1;
    for (unsigned i = 0; i < num_operands; i++) {
        unsigned components = operands[i]->num_components;
        srcs[i] = (nt_alu_src){operands[i], components == 1 ? nt_splat(0) : NT_IDENTITY};
        width = info->src_components[i] ? width : NT_MAX(width, components);
    }
    return nt_build_alu(NT_AT(before), (nt_op)info->op, srcs, width);
}

nt_instr *nt_emit_swizzle(nt_instr *before, nt_instr *value, const unsigned *channels,
                          unsigned num_components) {
    nt_request r = NT_REQUEST(before);
    if (!nt_need_place(&r) || !nt_need_value(&r, value, "the value") ||
        !nt_need_size(&r, value->bit_size, num_components))
        return NULL;
    nt_alu_src src = {value};
    for (unsigned i = 0; i < num_components; i++) {
        if (channels[i] >= value->num_components) {
            nt_deny(&r, "%s has no component %u", nt_name(value).text, channels[i]);
            return NULL;
        }
        src.swizzle = nt_swizzle_with(src.swizzle, i, channels[i]);
    }
    return nt_build_alu(NT_AT(before), NT_ALU_mov, &src, num_components);
}

nt_instr *nt_emit_intrinsic(nt_instr *before, const char *op, nt_instr *const *operands,
                            unsigned num_operands, unsigned bit_size, unsigned num_components) {
    nt_request r = NT_REQUEST(before);
    const nt_op_info *info = find_op(&r, NT_NAMES_intrinsic, op, operands, num_operands);
    if (!info)
        return NULL;
    bool sized = info->has_dest ? nt_need_size(&r, bit_size, num_components)
                                : (!bit_size && !num_components) ||
                                      nt_deny(&r, "'%s' has no result: give 0 for both sizes", op);
    if (!sized)
        return NULL;
    return nt_build_intrinsic(NT_AT(before), (nt_op)info->op, operands, bit_size, num_components);
}

static bool need_roles(const nt_request *r, const char *const *roles, unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        if (!nt_need_word(r, NT_NAMES_tex_src, nt_span_of(roles[i]), "texture source"))
            return false;
    }
    return true;
}

nt_instr *nt_emit_tex(nt_instr *before, const char *op, nt_instr *const *operands,
                      const char *const *roles, unsigned num_operands, const char *dest_type,
                      unsigned num_components) {
    nt_request r = NT_REQUEST(before);
    if (!nt_need_place(&r) || !nt_need_values(&r, operands, num_operands) ||
        !need_roles(&r, roles, num_operands))
        return NULL;
    const nt_word *word = nt_need_word(&r, NT_NAMES_tex, nt_span_of(op), "texture operation");
    const nt_word *type = nt_need_word(&r, NT_NAMES_alu_type, nt_span_of(dest_type), "type");
    if (!word || !type || !nt_need_size(&r, nt_type_size(type->value), num_components))
        return NULL;
    nt_instr *tex = nt_instr_new(before->block->fn, word->value, num_operands,
                                 nt_type_size(type->value), num_components);
    *nt_as_tex(tex) = (nt_tex){.dest_type = (uint8_t)type->value, .dim = NT_DIM_UNKNOWN};
    for (unsigned i = 0; i < num_operands; i++) {
        tex->srcs[i].tex_src = nt_lookup(NT_NAMES_tex_src, nt_span_of(roles[i]))->value;
        nt_set_src(tex, i, operands[i]);
    }
    return nt_build(NT_AT(before), tex);
}

nt_instr *nt_emit_copy(nt_instr *before, const nt_instr *model) {
    nt_request r = NT_REQUEST(before);
    if (!nt_need_movable(&r, model))
        return NULL;
    nt_instr *copy = nt_instr_copy(before->block->fn, model);
    for (unsigned i = 0; i < model->num_srcs; i++)
        nt_set_src(copy, i, nt_src(model, i));
    return nt_build(NT_AT(before), copy);
}
