/* Logic, shifts, bit fields and the joining of words, on one component. */
#include "ir/eval/operands.h"

uint64_t nt_eval_rotate_left(uint64_t value, uint64_t count, unsigned size) {
    return value << (count & (size - 1)) | value >> (-count & (size - 1));
}

static int highest_one(uint64_t value) {
    return value ? 63 - __builtin_clzll(value) : -1;
}

static int from_top(int position, unsigned size) {
    return position < 0 ? -1 : (int)size - 1 - position;
}

static uint64_t reversed(uint64_t value, unsigned size) {
    uint64_t result = 0;
    for (unsigned i = 0; i < size; i++)
        result = result << 1 | (value >> i & 1);
    return result;
}

static uint64_t interleaved(uint64_t even, uint64_t odd) {
    uint64_t result = 0;
    for (unsigned i = 0; i < 16; i++)
        result |= (even >> i & 1) << 2 * i | (odd >> i & 1) << (2 * i + 1);
    return result;
}

static uint64_t blend(uint64_t mask, uint64_t inside, uint64_t outside) {
    return (mask & inside) | (~mask & outside);
}

/* 0 < bits, and offset + bits <= 64. */
static uint64_t field(uint64_t value, unsigned offset, unsigned bits, bool is_signed) {
    value = value >> offset & nt_bit_mask(bits);
    return is_signed ? (uint64_t)nt_sign_extend(value, bits) : value;
}

static bool field_fits(nt_operands *in, int64_t offset, int64_t bits) {
    in->poison = offset < 0 || bits < 0 || offset + bits > in->size;
    return !in->poison;
}

static uint64_t extract_field(nt_operands *in, bool is_signed) {
    int32_t offset = (int32_t)in->b, bits = (int32_t)in->c;
    return bits && field_fits(in, offset, bits) ? field(in->a, offset, bits, is_signed) : 0;
}

static uint64_t insert_field(nt_operands *in) {
    int32_t offset = (int32_t)in->c, bits = (int32_t)in->d;
    if (!bits)
        return in->a;
    if (!field_fits(in, offset, bits))
        return 0;
    return blend(nt_bit_mask(bits) << offset, in->b << offset, in->a);
}

static uint64_t extract_wrapping(const nt_operands *in, bool is_signed) {
    unsigned offset = in->b % 32, bits = in->c % 32;
    return bits ? field(in->a, offset, NT_MIN(bits, 32 - offset), is_signed) : 0;
}

/* A word narrower than the piece holds its low part, as piece 0. */
static bool piece_fits(nt_operands *in, unsigned bits) {
    in->poison = in->b >= (in->size + bits - 1) / bits;
    return !in->poison;
}

static uint64_t extract_piece(nt_operands *in, unsigned bits, bool is_signed) {
    return piece_fits(in, bits) ? field(in->a, in->b * bits, bits, is_signed) : 0;
}

static uint64_t insert_piece(nt_operands *in, unsigned bits) {
    return piece_fits(in, bits) ? (in->a & nt_bit_mask(bits)) << in->b * bits : 0;
}

uint64_t nt_eval_bits(nt_operands *in) {
    unsigned size = in->size, count = in->b & (size - 1);
    uint64_t a = in->a, b = in->b, c = in->c;
    int64_t sa = nt_sign_extend(a, size);
    switch (in->family) {
    case NT_ALU_inot: return ~a;
    case NT_ALU_iand: return a & b;
    case NT_ALU_ior: return a | b;
    case NT_ALU_ixor: return a ^ b;
    case NT_ALU_bitfield_select: return blend(a, b, c);
    case NT_ALU_bitz: return nt_eval_truth(!(a >> count & 1));
    case NT_ALU_bitnz: return nt_eval_truth(a >> count & 1);

    case NT_ALU_ishl: return a << count;
    case NT_ALU_ishr: return sa >> count;
    case NT_ALU_ushr: return a >> count;
    case NT_ALU_urol: return nt_eval_rotate_left(a, b, size);
    case NT_ALU_uror: return nt_eval_rotate_left(a, -b, size);
    case NT_ALU_shfr: return (a << 32 | b) >> c % 32;

    case NT_ALU_bit_count: return __builtin_popcountll(a);
    case NT_ALU_bitfield_reverse: return reversed(a, size);
    case NT_ALU_interleave: return interleaved(a, b);
    case NT_ALU_find_lsb: return highest_one(a & -a);
    case NT_ALU_ufind_msb: return highest_one(a);
    case NT_ALU_ifind_msb: return highest_one(sa < 0 ? ~sa : sa);
    case NT_ALU_ufind_msb_rev: return from_top(highest_one(a), size);
    case NT_ALU_ifind_msb_rev: return from_top(highest_one(sa < 0 ? ~sa : sa), size);
    case NT_ALU_uclz: return 31 - highest_one(a);

    case NT_ALU_ubitfield_extract: return extract_field(in, false);
    case NT_ALU_ibitfield_extract: return extract_field(in, true);
    case NT_ALU_bitfield_insert: return insert_field(in);
    case NT_ALU_ubfe: return extract_wrapping(in, false);
    case NT_ALU_ibfe: return extract_wrapping(in, true);
    case NT_ALU_bfm: return nt_bit_mask(a % 32) << b % 32;
    case NT_ALU_bfi: return blend(a, b * (a & -a), c);
    case NT_ALU_extract_u8: return extract_piece(in, 8, false);
    case NT_ALU_extract_i8: return extract_piece(in, 8, true);
    case NT_ALU_extract_u16: return extract_piece(in, 16, false);
    case NT_ALU_extract_i16: return extract_piece(in, 16, true);
    case NT_ALU_insert_u8: return insert_piece(in, 8);
    case NT_ALU_insert_u16: return insert_piece(in, 16);

    case NT_ALU_pack_32_2x16_split: return a | b << size;
    case NT_ALU_pack_32_4x8_split: return a | b << 8 | c << 16 | in->d << 24;
    case NT_ALU_unpack_32_2x16_split_y: return a >> size / 2;
    default: return nt_eval_vendor(in);
    }
}
