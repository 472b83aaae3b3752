/* The integer-typed opcodes that only one driver uses, on one component. */
#include "ir/eval/operands.h"

#include <math.h>

static uint64_t sign_of_byte(uint64_t byte) {
    return byte & 0x80 ? 0xff : 0;
}

static uint64_t permuted_amd(uint64_t bytes, uint64_t selector) {
    if (selector < 8)
        return nt_eval_piece(bytes, selector, 8);
    if (selector < 12)
        return sign_of_byte(nt_eval_piece(bytes, (selector - 8) * 2 + 1, 8));
    return selector == 12 ? 0 : 0xff;
}

static uint64_t permuted_nv(uint64_t bytes, uint64_t selector) {
    uint64_t byte = nt_eval_piece(bytes, selector & 7, 8);
    return selector & 8 ? sign_of_byte(byte) : byte;
}

static uint64_t result_byte(const nt_operands *in, unsigned i) {
    uint64_t x = nt_eval_piece(in->a, i, 8), y = nt_eval_piece(in->b, i, 8);
    switch (in->family) {
    case NT_ALU_byte_perm_amd: return permuted_amd(in->a << 32 | in->b, nt_eval_piece(in->c, i, 8));
    case NT_ALU_prmt_nv: return permuted_nv(in->c << 32 | in->b, nt_eval_piece(in->a, i, 4));
    case NT_ALU_pack_4x16_to_4x8_v3d: return nt_eval_piece(in->b << 32 | in->a, 2 * i, 8);
    case NT_ALU_usadd_4x8_vc4: return NT_MIN(x + y, 255);
    case NT_ALU_ussub_4x8_vc4: return x - NT_MIN(x, y);
    case NT_ALU_umin_4x8_vc4: return NT_MIN(x, y);
    case NT_ALU_umax_4x8_vc4: return NT_MAX(x, y);
    default: return x * y / 255;
    }
}

static uint64_t bytewise(const nt_operands *in) {
    uint64_t result = 0;
    for (unsigned i = 0; i < 4; i++)
        result |= result_byte(in, i) << 8 * i;
    return result;
}

static uint64_t mixed_product(const nt_operands *in) {
    bool old = !nt_release_has(in->call->release, NT_FEATURE_imadsh_low_times_high);
    return nt_eval_piece(in->a, old, 16) * nt_eval_piece(in->b, !old, 16);
}

static uint64_t shifted_agx(nt_operands *in, uint64_t value, uint64_t count) {
    return nt_eval_poison_if(in, count > 4, value << count % 64);
}

static uint64_t extracted_agx(nt_operands *in) {
    unsigned offset = in->c % 128;
    uint64_t value = offset < 64 ? (in->b << 32 | in->a) >> offset : 0;
    return nt_eval_poison_if(in, in->d > 32, in->d ? value & nt_bit_mask(in->d) : value);
}

static uint64_t chosen_agx(const nt_operands *in, bool want_less) {
    bool flush = nt_eval_flushes(in->call, 32);
    double a = nt_float_value(flush ? nt_eval_flush(in->a, 32) : in->a, 32);
    double b = nt_float_value(flush ? nt_eval_flush(in->b, 32) : in->b, 32);
    return (want_less ? a < b : a > b) || isnan(b) ? in->a : in->b;
}

static double half_of(uint64_t pair, unsigned i) {
    return nt_float_value(nt_eval_piece(pair, i, 16), 16);
}

/* A binary16 as a float without a sign and with fewer fraction bits. */
static uint64_t unsigned_float(nt_operands *in, uint64_t half, unsigned fraction_bits) {
    unsigned dropped = 10 - fraction_bits, infinity = 0x7c00 >> dropped;
    double value = nt_float_value(half, 16);
    in->unspecified |= isnan(value);
    if (isnan(value) || value == INFINITY)
        return infinity | (isnan(value) != 0);
    return value <= 0 ? 0 : NT_MIN((unsigned)rint(ldexp(half, -(int)dropped)), infinity - 1);
}

static uint64_t norm_pair(nt_operands *in, unsigned low_bits, unsigned high_bits, bool is_signed) {
    return nt_eval_to_norm(in, half_of(in->a, 0), low_bits, is_signed) |
           nt_eval_to_norm(in, half_of(in->a, 1), high_bits, is_signed) << 16;
}

static uint64_t packed_v3d(nt_operands *in) {
    uint64_t a = in->a, b = in->b;
    switch (in->family) {
    case NT_ALU_pack_uint_32_to_r10g10b10a2_v3d:
        return (a & 0x3ff) | (a >> 16 & 0x3ff) << 10 | (b & 0x3ff) << 20 | b >> 16 << 30;
    case NT_ALU_pack_32_to_r11g11b10_v3d:
        return unsigned_float(in, a & 0xffff, 6) | unsigned_float(in, a >> 16, 6) << 11 |
               unsigned_float(in, b & 0xffff, 5) << 22;
    case NT_ALU_pack_2x16_to_unorm_2x8_v3d: return norm_pair(in, 8, 8, false);
    case NT_ALU_pack_2x16_to_snorm_2x8_v3d: return norm_pair(in, 8, 8, true);
    case NT_ALU_pack_2x16_to_unorm_2x10_v3d: return norm_pair(in, 10, 10, false);
    case NT_ALU_pack_2x16_to_unorm_10_2_v3d: return norm_pair(in, 10, 2, false);
    case NT_ALU_f2unorm_16_v3d: return nt_eval_to_norm(in, nt_float_value(a, 32), 16, false);
    case NT_ALU_f2snorm_16_v3d: return nt_eval_to_norm(in, nt_float_value(a, 32), 16, true);
    case NT_ALU_unorm2f_16_v3d: return nt_eval_from_norm(a, 16, false);
    case NT_ALU_snorm2f_16_v3d: return nt_eval_from_norm(a, 16, true);
    default: return nt_eval_convert(in);
    }
}

// clang-format off
#define THEN_COMBINE(shift, value)                     \
    case NT_ALU_##shift##_and_pan: return (value) & c; \
    case NT_ALU_##shift##_or_pan: return (value) | c;  \
    case NT_ALU_##shift##_xor_pan: return (value) ^ c

uint64_t nt_eval_vendor(nt_operands *in) {
    unsigned size = in->size, count = in->b & (size - 1);
    uint64_t a = in->a, b = in->b, c = in->c;
    switch (in->family) {
    THEN_COMBINE(lshift, a << count);
    THEN_COMBINE(rshift, a >> count);
    THEN_COMBINE(arshift, nt_sign_extend(a, size) >> count);
    THEN_COMBINE(lrot, nt_eval_rotate_left(a, b, size));
    THEN_COMBINE(rrot, nt_eval_rotate_left(a, -b, size));
    // clang-format on
    case NT_ALU_andg_ir3: return (a & b) | c;
    case NT_ALU_shlg_ir3: return a << count | c;
    case NT_ALU_shrg_ir3: return a >> count | c;
    case NT_ALU_shlm_ir3: return a << count & c;
    case NT_ALU_shrm_ir3: return a >> count & c;
    case NT_ALU_imadsh_mix16: return (mixed_product(in) << 16) + c;
    case NT_ALU_lea_nv: return a + (b << (c & (size - 1)));
    case NT_ALU_alignbyte_amd: return (a << 32 | b) >> c % 4 * 8;

    case NT_ALU_imadshl_agx: return a * b + shifted_agx(in, c, in->d);
    case NT_ALU_imsubshl_agx: return a * b - shifted_agx(in, c, in->d);
    case NT_ALU_ilea_agx: return a + (nt_eval_poison_if(in, c > 63, (int32_t)b) << c % 64);
    case NT_ALU_ulea_agx: return a + (nt_eval_poison_if(in, c > 63, b) << c % 64);
    case NT_ALU_bounds_agx: return nt_sign_extend(b, size) <= nt_sign_extend(c, size) ? a : 0;
    case NT_ALU_extr_agx: return extracted_agx(in);
    case NT_ALU_fmin_agx: return chosen_agx(in, true);
    case NT_ALU_fmax_agx: return chosen_agx(in, false);

    case NT_ALU_byte_perm_amd:
    case NT_ALU_prmt_nv:
    case NT_ALU_pack_4x16_to_4x8_v3d:
    case NT_ALU_usadd_4x8_vc4:
    case NT_ALU_ussub_4x8_vc4:
    case NT_ALU_umin_4x8_vc4:
    case NT_ALU_umax_4x8_vc4:
    case NT_ALU_umul_unorm_4x8_vc4: return bytewise(in);
    default: return packed_v3d(in);
    }
}
