/* Carries unknown bits through integer opcodes.
 *
 * Logic, shifts and packing are followed bit by bit, so `undefined | 0xff` has a known low byte.
 * A sum or a product is known below its lowest unknown bit. Anything else is all or nothing. */
#include "exec/env/quick_alu.h"

static unsigned size_or(unsigned alu_type, unsigned bit_size) {
    return nt_type_size(alu_type) ? nt_type_size(alu_type) : bit_size;
}

nt_alu_form nt_alu_form_of(nt_op op, unsigned bit_size, nt_release release, uint32_t float_controls,
                           unsigned flags) {
    const nt_op_info *info = nt_op_row(op, nt_release_bit(release));
    nt_alu_form form = {
        .call = {info, float_controls, bit_size, 1, release},
        .flags = flags,
        .dest_bits = size_or(info->dest_type, bit_size),
        .outputs = NT_MAX(info->dest_components, 1),
    };
    assert(info->num_srcs <= NT_ALU_SRCS);
    for (unsigned i = 0; i < info->num_srcs; i++) {
        form.src_bits[i] = size_or(info->src_types[i], bit_size);
        form.channels[i] = NT_MAX(info->src_components[i], 1);
    }
    form.quick = nt_find_quick(&form);
    return form;
}

nt_undefined nt_alu_evaluate(const nt_alu_form *form, const nt_alu_sources *srcs, uint64_t *dest) {
    if (form->quick) {
        unsigned last = form->call.info->num_srcs - 1U;
        *dest =
            form->quick((uint32_t)srcs->at[0][0].bits, (uint32_t)srcs->at[last > 0][0].bits,
                        (uint32_t)srcs->at[last][0].bits, (uint32_t)nt_bit_mask(form->dest_bits));
        return (nt_undefined){0};
    }
    uint64_t bits[NT_ALU_SRCS][NT_MAX_COMPONENTS];
    const uint64_t *vregs[NT_ALU_SRCS];
    for (unsigned i = 0; i < form->call.info->num_srcs; i++) {
        vregs[i] = bits[i];
        for (unsigned c = 0; c < form->channels[i]; c++)
            bits[i][c] = srcs->at[i][c].bits;
    }
    return nt_eval_alu(&form->call, vregs, dest);
}

static nt_exec_value selected(nt_exec_value condition, nt_exec_value a, nt_exec_value b) {
    nt_exec_value chosen = condition.bits ? a : b;
    if (nt_error_to_bits(condition).unknown) {
        chosen = nt_error_to_bits(chosen);
        chosen.unknown =
            nt_error_to_bits(a).unknown | nt_error_to_bits(b).unknown | (a.bits ^ b.bits);
    }
    chosen.flags |= condition.flags & NT_SHADOW_UNDEFINED;
    return chosen;
}

/* How many leading operands have their bits merely moved about; the rest say where to. */
static unsigned moved_operands(nt_op op) {
    switch (op) {
    case NT_ALU_ishl:
    case NT_ALU_ishr:
    case NT_ALU_ushr:
    case NT_ALU_urol:
    case NT_ALU_uror:
    case NT_ALU_u2u8:
    case NT_ALU_u2u16:
    case NT_ALU_u2u32:
    case NT_ALU_u2u64:
    case NT_ALU_i2i8:
    case NT_ALU_i2i16:
    case NT_ALU_i2i32:
    case NT_ALU_i2i64:
    case NT_ALU_extract_u8:
    case NT_ALU_extract_i8:
    case NT_ALU_extract_u16:
    case NT_ALU_extract_i16:
    case NT_ALU_insert_u8:
    case NT_ALU_insert_u16:
    case NT_ALU_ubfe:
    case NT_ALU_ibfe:
    case NT_ALU_ubitfield_extract:
    case NT_ALU_ibitfield_extract:
    case NT_ALU_bitfield_reverse:
    case NT_ALU_pack_32_2x16:
    case NT_ALU_pack_32_4x8:
    case NT_ALU_pack_64_2x32:
    case NT_ALU_pack_64_4x16:
    case NT_ALU_unpack_32_2x16:
    case NT_ALU_unpack_32_4x8:
    case NT_ALU_unpack_64_2x32:
    case NT_ALU_unpack_64_4x16:
    case NT_ALU_unpack_32_2x16_split_x:
    case NT_ALU_unpack_32_2x16_split_y:
    case NT_ALU_unpack_64_2x32_split_x:
    case NT_ALU_unpack_64_2x32_split_y: return 1;
    case NT_ALU_bitfield_insert:
    case NT_ALU_pack_32_2x16_split:
    case NT_ALU_pack_64_2x32_split: return 2;
    case NT_ALU_pack_32_4x8_split: return 4;
    default: return 0;
    }
}

/* Runs the opcode on the masks themselves. False if it is not one that moves bits. */
static bool move_unknown_bits(const nt_alu_form *form, nt_alu_sources *srcs, nt_exec_value *dest) {
    unsigned moved = moved_operands(form->call.info->op);
    for (unsigned i = moved; i < form->call.info->num_srcs; i++) {
        if (!moved || srcs->at[i][0].unknown)
            return false;
    }
    for (unsigned i = 0; i < moved; i++) {
        for (unsigned c = 0; c < form->channels[i]; c++)
            srcs->at[i][c].bits = srcs->at[i][c].unknown;
    }
    uint64_t masks[NT_MAX_COMPONENTS];
    nt_alu_evaluate(form, srcs, masks);
    for (unsigned c = 0; c < form->outputs; c++)
        dest[c].unknown = masks[c];
    return true;
}

static uint64_t unknown_result(nt_op op, const nt_exec_value *a, const nt_exec_value *b,
                               uint64_t any) {
    switch (op) {
    case NT_ALU_inot:
    case NT_ALU_ixor: return any;
    case NT_ALU_iand: return any & (a->bits | a->unknown) & (b->bits | b->unknown);
    case NT_ALU_ior: return any & (~a->bits | a->unknown) & (~b->bits | b->unknown);
    case NT_ALU_ineg:
    case NT_ALU_iadd:
    case NT_ALU_isub:
    case NT_ALU_imul: return any | -any;
    case NT_ALU_b2i8:
    case NT_ALU_b2i16:
    case NT_ALU_b2i32:
    case NT_ALU_b2i64: return 1;
    case NT_ALU_ieq:
    case NT_ALU_ieq32:
    case NT_ALU_ine:
    case NT_ALU_ine32: return (a->bits ^ b->bits) & ~any ? 0 : UINT64_MAX;
    default: return UINT64_MAX;
    }
}

static void track_integer(const nt_alu_form *form, nt_alu_sources *srcs, nt_exec_value *dest) {
    uint64_t any = 0;
    for (unsigned i = 0; i < form->call.info->num_srcs; i++) {
        for (unsigned c = 0; c < form->channels[i]; c++) {
            srcs->at[i][c] = nt_error_to_bits(srcs->at[i][c]);
            any |= srcs->at[i][c].unknown;
        }
    }
    bool may_be_wider = srcs->at[0][0].flags & NT_SHADOW_MEDIUMP &&
                        nt_eval_family(form->call.info->op) == NT_ALU_u2u32;
    if (!any || (!may_be_wider && move_unknown_bits(form, srcs, dest)))
        return;
    uint64_t unknown = unknown_result(form->call.info->op, srcs->at[0], srcs->at[1], any);
    for (unsigned c = 0; c < form->outputs; c++)
        dest[c].unknown = unknown & nt_bit_mask(form->dest_bits);
}

/* Whether `op` on these overflows `size` bits. */
static bool wraps(nt_op op, uint64_t a, uint64_t b, unsigned size, bool is_signed) {
    if (op == NT_ALU_ishl) {
        unsigned count = b & (size - 1);
        uint64_t shifted = a << count & nt_bit_mask(size);
        return is_signed ? nt_sign_extend(shifted, size) >> count != nt_sign_extend(a, size)
                         : shifted >> count != a;
    }
    if (op == NT_ALU_ineg)
        return wraps(NT_ALU_isub, 0, a, size, is_signed);
    int64_t x = nt_sign_extend(a, size), y = nt_sign_extend(b, size), s = 0;
    uint64_t u = 0;
    bool over = false;
    if (op == NT_ALU_iadd)
        over = is_signed ? __builtin_add_overflow(x, y, &s) : __builtin_add_overflow(a, b, &u);
    else if (op == NT_ALU_isub)
        over = is_signed ? __builtin_sub_overflow(x, y, &s) : __builtin_sub_overflow(a, b, &u);
    else if (op == NT_ALU_imul)
        over = is_signed ? __builtin_mul_overflow(x, y, &s) : __builtin_mul_overflow(a, b, &u);
    return over || s != nt_sign_extend((uint64_t)s, size) || u > nt_bit_mask(size);
}

/* A promise that the instruction made to the optimiser, and that these operands break. */
static bool breaks_promise(const nt_alu_form *form, const nt_alu_sources *srcs) {
    nt_op op = form->call.info->op;
    uint64_t a = srcs->at[0][0].bits, b = form->call.info->num_srcs > 1 ? srcs->at[1][0].bits : 0;
    if (op == NT_ALU_i2imp)
        return nt_sign_extend(a, 16) != nt_sign_extend(a, 32) || a >> 16;
    return (form->flags & NT_NSW && wraps(op, a, b, form->dest_bits, true)) ||
           (form->flags & NT_NUW && wraps(op, a, b, form->dest_bits, false));
}

void nt_alu_track(const nt_alu_form *form, bool reference, nt_alu_sources *srcs,
                  nt_exec_value *dest) {
    const nt_op_info *info = form->call.info;
    if (nt_is_selection(info->op)) {
        dest[0] = selected(srcs->at[0][0], srcs->at[1][0], srcs->at[2][0]);
        return;
    }
    uint64_t bits[NT_MAX_COMPONENTS];
    nt_undefined undefined = nt_alu_evaluate(form, srcs, bits);
    uint64_t spoilt = undefined.poison | undefined.unspecified | breaks_promise(form, srcs);
    bool has_float = nt_type_base(info->dest_type) == NT_TYPE_float;
    unsigned origin = 0;
    for (unsigned i = 0; i < info->num_srcs; i++) {
        has_float |= nt_type_base(info->src_types[i]) == NT_TYPE_float;
        for (unsigned c = 0; c < form->channels[i]; c++)
            origin |= srcs->at[i][c].flags & NT_SHADOW_UNDEFINED;
    }
    for (unsigned c = 0; c < form->outputs; c++)
        dest[c] = nt_known(bits[c]);
    if (has_float)
        nt_alu_track_float(form, reference, srcs, dest);
    else
        track_integer(form, srcs, dest);
    for (unsigned c = 0; c < form->outputs; c++) {
        if (spoilt >> c & 1) {
            uint64_t unknown =
                reference ? nt_bit_mask(form->dest_bits) : nt_error_to_bits(dest[c]).unknown;
            dest[c] = (nt_exec_value){bits[c], unknown, .flags = NT_SHADOW_UNDEFINED};
            dest[c].flags |= info->op == NT_ALU_i2imp ? NT_SHADOW_MEDIUMP : 0;
        } else if (dest[c].unknown || !reference) {
            dest[c].flags |= origin;
        }
    }
}
