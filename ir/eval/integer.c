/* Integer arithmetic, comparisons and selection on one component. Whatever could overflow is done
 * unsigned, where it wraps, or in 128 bits, where it cannot. */
#include "ir/eval/operands.h"

typedef __int128 wide;

static uint64_t clamp_signed(wide value, unsigned size) {
    wide highest = nt_bit_mask(size - 1);
    return NT_MAX(-highest - 1, NT_MIN(value, highest));
}

static uint64_t clamp_unsigned(wide value, unsigned size) {
    return NT_MAX(0, NT_MIN(value, (wide)nt_bit_mask(size)));
}

static uint64_t divide_unsigned(nt_operands *in) {
    in->unspecified = in->b == 0;
    return in->unspecified ? 0 : in->family == NT_ALU_udiv ? in->a / in->b : in->a % in->b;
}

static uint64_t divide_signed(nt_operands *in, int64_t a, int64_t b) {
    in->unspecified = b == 0 || (b == -1 && in->a == UINT64_C(1) << (in->size - 1));
    if (in->unspecified)
        return 0;
    if (in->family == NT_ALU_idiv)
        return a / b;
    int64_t rest = a % b;
    return in->family == NT_ALU_imod && rest && (rest < 0) != (b < 0) ? rest + b : rest;
}

static int64_t element(uint64_t packed, unsigned index, unsigned bits, bool is_signed) {
    uint64_t piece = nt_eval_piece(packed, index, bits);
    return is_signed ? nt_sign_extend(piece, bits) : (int64_t)piece;
}

static int64_t dot(const nt_operands *in, unsigned bits, bool a_signed, bool b_signed) {
    int64_t sum = 0;
    for (unsigned i = 0; i < 32 / bits; i++)
        sum += element(in->a, i, bits, a_signed) * element(in->b, i, bits, b_signed);
    return sum;
}

static uint64_t add_signed_sat(const nt_operands *in, int64_t product) {
    return clamp_signed(product + (int32_t)in->c, 32);
}

static uint64_t add_unsigned_sat(nt_operands *in, int64_t product) {
    return nt_eval_poison_if(in, product > UINT32_MAX, clamp_unsigned(product + in->c, 32));
}

uint64_t nt_eval_byte_distance(uint64_t a, uint64_t b, bool masked) {
    uint64_t sum = 0;
    for (unsigned i = 0; i < 4; i++) {
        uint64_t x = nt_eval_piece(a, i, 8), y = nt_eval_piece(b, i, 8);
        if (x || !masked)
            sum += NT_MAX(x, y) - NT_MIN(x, y);
    }
    return sum;
}

static uint64_t signed_24(uint64_t value) {
    return nt_sign_extend(value, 24);
}

uint64_t nt_eval_integer(nt_operands *in) {
    unsigned size = in->size;
    uint64_t a = in->a, b = in->b, c = in->c;
    int64_t sa = nt_sign_extend(a, size), sb = nt_sign_extend(b, size);
    switch (in->family) {
    case NT_ALU_mov:
    case NT_ALU_u2u32: return a;
    case NT_ALU_i2i32: return sa;
    case NT_ALU_b2i32: return a != 0;
    case NT_ALU_b2b1: return nt_eval_truth(a);
    case NT_ALU_bcsel: return a ? b : c;
    case NT_ALU_icsel_eqz: return a ? c : b;
    case NT_ALU_i32csel_gt: return sa > 0 ? b : c;
    case NT_ALU_i32csel_ge: return sa >= 0 ? b : c;

    case NT_ALU_ieq: return nt_eval_truth(a == b);
    case NT_ALU_ine: return nt_eval_truth(a != b);
    case NT_ALU_ilt: return nt_eval_truth(sa < sb);
    case NT_ALU_ige: return nt_eval_truth(sa >= sb);
    case NT_ALU_ult: return nt_eval_truth(a < b);
    case NT_ALU_uge: return nt_eval_truth(a >= b);
    case NT_ALU_imin: return NT_MIN(sa, sb);
    case NT_ALU_imax: return NT_MAX(sa, sb);
    case NT_ALU_umin: return NT_MIN(a, b);
    case NT_ALU_umax: return NT_MAX(a, b);

    case NT_ALU_ineg: return -a;
    case NT_ALU_iabs: return sa < 0 ? -a : a;
    case NT_ALU_isign: return (sa > 0) - (sa < 0);
    case NT_ALU_iadd: return a + b;
    case NT_ALU_isub: return a - b;
    case NT_ALU_iadd3: return a + b + c;
    case NT_ALU_iadd_sat: return clamp_signed((wide)sa + sb, size);
    case NT_ALU_isub_sat: return clamp_signed((wide)sa - sb, size);
    case NT_ALU_uadd_sat: return clamp_unsigned((wide)a + b, size);
    case NT_ALU_usub_sat: return clamp_unsigned((wide)a - b, size);
    case NT_ALU_uadd_carry: return ((wide)a + b) >> size;
    case NT_ALU_usub_borrow: return a < b;
    case NT_ALU_ihadd: return ((wide)sa + sb) >> 1;
    case NT_ALU_uhadd: return ((wide)a + b) >> 1;
    case NT_ALU_irhadd: return ((wide)sa + sb + 1) >> 1;
    case NT_ALU_urhadd: return ((wide)a + b + 1) >> 1;
    case NT_ALU_uabs_isub: return sa < sb ? b - a : a - b;
    case NT_ALU_uabs_usub: return a < b ? b - a : a - b;

    case NT_ALU_imul:
    case NT_ALU_umul_2x32_64: return a * b;
    case NT_ALU_imul_2x32_64: return sa * sb;
    case NT_ALU_imad: return a * b + c;
    case NT_ALU_amul:
        return nt_eval_poison_if(in, (wide)sa * sb != nt_sign_extend(a * b, size), a * b);
    case NT_ALU_imul_high: return (wide)sa * sb >> size;
    case NT_ALU_umul_high: return (unsigned __int128)a * b >> size;
    case NT_ALU_imul_32x16: return sa * nt_sign_extend(b, 16);
    case NT_ALU_umul_32x16: return a * (b & 0xffff);
    case NT_ALU_umul_16x16: return (a & 0xffff) * (b & 0xffff);
    /* An operand that the opcode lacks is 0. */
    case NT_ALU_imul24:
    case NT_ALU_imad24_ir3: return signed_24(a) * signed_24(b) + c;
    case NT_ALU_umul24:
    case NT_ALU_umad24: return (a & 0xffffff) * (b & 0xffffff) + c;
    case NT_ALU_imul24_relaxed:
        return nt_eval_poison_if(in, sa != (int64_t)signed_24(a) || sb != (int64_t)signed_24(b),
                                 a * b);
    case NT_ALU_umul24_relaxed:
    case NT_ALU_umad24_relaxed: return nt_eval_poison_if(in, (a | b) >> 24, a * b + c);

    case NT_ALU_udiv:
    case NT_ALU_umod: return divide_unsigned(in);
    case NT_ALU_idiv:
    case NT_ALU_irem:
    case NT_ALU_imod: return divide_signed(in, sa, sb);
    case NT_ALU_udiv_aligned_4: return nt_eval_poison_if(in, a % 4, a / 4);

    case NT_ALU_sdot_4x8_iadd: return dot(in, 8, true, true) + c;
    case NT_ALU_udot_4x8_uadd: return dot(in, 8, false, false) + c;
    case NT_ALU_sudot_4x8_iadd: return dot(in, 8, true, false) + c;
    case NT_ALU_sdot_2x16_iadd: return dot(in, 16, true, true) + c;
    case NT_ALU_udot_2x16_uadd: return dot(in, 16, false, false) + c;
    case NT_ALU_sdot_4x8_iadd_sat: return add_signed_sat(in, dot(in, 8, true, true));
    case NT_ALU_udot_4x8_uadd_sat: return add_unsigned_sat(in, dot(in, 8, false, false));
    case NT_ALU_sudot_4x8_iadd_sat: return add_signed_sat(in, dot(in, 8, true, false));
    case NT_ALU_sdot_2x16_iadd_sat: return add_signed_sat(in, dot(in, 16, true, true));
    case NT_ALU_udot_2x16_uadd_sat: return add_unsigned_sat(in, dot(in, 16, false, false));
    case NT_ALU_msad_4x8: return nt_eval_byte_distance(a, b, true) + c;
    default: return nt_eval_bits(in);
    }
}
