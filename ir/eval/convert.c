/* Conversions to and from floats on one component, and the small formats that travel in integer
 * operands: bfloat16, e5m2, e4m3fn, packed halves and normalised integers. */
#include "ir/eval/operands.h"

#include <math.h>

/* ---- Integers */

/* Rounding a 64-bit integer to double first would round a binary32 twice. */
static uint64_t from_integer(const nt_operands *in, uint64_t magnitude, bool negative) {
    double value = in->dest_size == 32 ? (double)(float)magnitude : (double)magnitude;
    return nt_eval_result(in, negative ? -value : value);
}

static double lowest_integer(const nt_operands *in, bool is_signed) {
    return is_signed ? -(double)(UINT64_C(1) << (in->dest_size - 1)) : 0;
}

/* The highest plus one: a power of two, so a double holds it. */
static double integer_limit(const nt_operands *in, bool is_signed) {
    return (double)(UINT64_C(1) << (in->dest_size - 1)) * (is_signed ? 1 : 2);
}

static uint64_t to_integer(nt_operands *in, double value, bool is_signed) {
    in->poison = !(value >= lowest_integer(in, is_signed) && value < integer_limit(in, is_signed));
    return in->poison ? 0 : is_signed ? (uint64_t)(int64_t)value : (uint64_t)value;
}

static uint64_t to_clamped_integer(const nt_operands *in, double value, bool is_signed) {
    if (isnan(value))
        return 0;
    return (int64_t)fmin(fmax(value, lowest_integer(in, is_signed)),
                         integer_limit(in, is_signed) - 1);
}

uint64_t nt_eval_to_norm(nt_operands *in, double value, unsigned bits, bool is_signed) {
    in->unspecified |= isnan(value);
    double lowest = is_signed ? -1 : 0;
    float clamped = (float)(value > 1 ? 1 : value > lowest ? value : lowest);
    return (int64_t)rintf(clamped * (float)nt_bit_mask(bits - is_signed)) & nt_bit_mask(bits);
}

uint64_t nt_eval_from_norm(uint64_t value, unsigned bits, bool is_signed) {
    int64_t whole = is_signed ? nt_sign_extend(value, bits) : (int64_t)(value & nt_bit_mask(bits));
    return nt_float_bits(fmaxf((float)whole / (float)nt_bit_mask(bits - is_signed), -1), 32);
}

/* ---- Small floats */

double nt_eval_bfloat_value(uint64_t bits) {
    return nt_float_value(bits << 16, 32);
}

double nt_eval_e5m2_value(uint64_t bits) {
    return nt_float_value(bits << 8, 16);
}

double nt_eval_e4m3_value(uint64_t bits) {
    /* Placed in a binary16, whose bias is 8 higher, denormals line up too. */
    return (bits & 0x7f) == 0x7f
               ? NAN
               : nt_float_value((bits & 0x80) << 8 | (bits & 0x7f) << 7, 16) * 256;
}

double nt_eval_packed_half(const nt_operands *in, uint64_t bits) {
    bits &= 0xffff;
    return nt_float_value(nt_eval_flushes(in->call, 16) ? nt_eval_flush(bits, 16) : bits, 16);
}

typedef struct {
    int fraction_bits, lowest_exponent;
    unsigned largest, infinity, nan, sign;
} small_format;

static const small_format bfloat = {7, -126, 0x7f7f, 0x7f80, 0x7fc0, 0x8000};
static const small_format e5m2 = {2, -14, 0x7b, 0x7c, 0x7e, 0x80};
static const small_format e4m3 = {3, -6, 0x7e, 0x7f, 0x7f, 0x80};

static uint64_t to_small(double value, const small_format *to, bool saturate) {
    unsigned sign = signbit(value) ? to->sign : 0;
    if (isnan(value))
        return sign | to->nan;
    double magnitude = fmin(fabs(value), 0x1p200);
    int exponent =
        magnitude == 0 ? to->lowest_exponent : NT_MAX(ilogb(magnitude), to->lowest_exponent);
    unsigned bits = ((unsigned)(exponent - to->lowest_exponent) << to->fraction_bits) +
                    (unsigned)rint(ldexp(magnitude, to->fraction_bits - exponent));
    return sign | (bits <= to->largest ? bits : saturate ? to->largest : to->infinity);
}

uint64_t nt_eval_bfloat_bits(double value) {
    return to_small(value, &bfloat, false);
}

static uint64_t bfloat_fused(double a, double b, double c) {
    return nt_eval_bfloat_bits(fmaf((float)a, (float)b, (float)c));
}

static uint64_t widen_flushed(uint64_t half) {
    return nt_float_bits(nt_float_value(nt_eval_flush(half & 0xffff, 16), 16), 32);
}

static uint64_t quantize(double value, unsigned size) {
    uint64_t half = nt_float_bits(fabs(value) < 0x1p-14 ? copysign(0, value) : value, 16);
    return nt_float_bits(nt_float_value(half, 16), size);
}

static uint64_t from_small(nt_operands *in) {
    uint64_t a = in->a, b = in->b, c = in->c;
    switch (in->family) {
    case NT_ALU_bf2f: return a << 16;
    case NT_ALU_e5m22f: return nt_float_bits(nt_eval_e5m2_value(a), 32);
    case NT_ALU_e4m3fn2f: return nt_float_bits(nt_eval_e4m3_value(a), 32);
    case NT_ALU_bfmul: return bfloat_fused(nt_eval_bfloat_value(a), nt_eval_bfloat_value(b), -0.0);
    case NT_ALU_bfmul_mixed_intel:
        return bfloat_fused(nt_eval_bfloat_value(a), nt_float_value(b, 32), -0.0);
    case NT_ALU_bffma:
        return bfloat_fused(nt_eval_bfloat_value(a), nt_eval_bfloat_value(b),
                            nt_eval_bfloat_value(c));
    case NT_ALU_bffma_mixed_intel:
        return bfloat_fused(nt_float_value(a, 32), nt_eval_bfloat_value(b),
                            nt_eval_bfloat_value(c));
    case NT_ALU_unpack_half_2x16_split_x: return nt_float_bits(nt_eval_packed_half(in, a), 32);
    case NT_ALU_unpack_half_2x16_split_y:
        return nt_float_bits(nt_eval_packed_half(in, a >> 16), 32);
    case NT_ALU_unpack_half_2x16_split_x_flush_to_zero: return widen_flushed(a);
    case NT_ALU_unpack_half_2x16_split_y_flush_to_zero: return widen_flushed(a >> 16);
    default:
        assert(!"an opcode of the table has no meaning");
        return nt_eval_poison_if(in, true, 0);
    }
}

static uint64_t from_float(nt_operands *in, double a) {
    unsigned size = in->dest_size;
    switch (in->family) {
    case NT_ALU_f2b1: return nt_eval_truth(a != 0);
    case NT_ALU_f2i32: return to_integer(in, a, true);
    case NT_ALU_f2u32: return to_integer(in, a, false);
    case NT_ALU_f2i32_rtne: return to_integer(in, rint(a), true);
    case NT_ALU_f2u32_rtne: return to_integer(in, rint(a), false);
    case NT_ALU_f2i32_sat: return to_clamped_integer(in, a, true);
    case NT_ALU_f2u32_sat: return to_clamped_integer(in, a, false);

    case NT_ALU_f2f32: return nt_eval_round(a, size, nt_eval_rounding(in->call, size));
    case NT_ALU_f2f16_rtne: return nt_eval_round(a, 16, NT_ROUND_EVEN);
    case NT_ALU_f2f16_rtz: return nt_eval_round(a, 16, NT_ROUND_ZERO);
    case NT_ALU_f2f16_ru: return nt_eval_round(a, 16, NT_ROUND_UP);
    case NT_ALU_f2f16_rd: return nt_eval_round(a, 16, NT_ROUND_DOWN);
    case NT_ALU_fquantize2f16: return quantize(a, size);

    case NT_ALU_f2bf: return nt_eval_bfloat_bits(a);
    case NT_ALU_f2e5m2: return to_small(a, &e5m2, false);
    case NT_ALU_f2e5m2_sat: return to_small(a, &e5m2, true);
    case NT_ALU_f2e4m3fn: return to_small(a, &e4m3, false);
    case NT_ALU_f2e4m3fn_sat: return to_small(a, &e4m3, true);
    case NT_ALU_f2e4m3fn_satfn: return to_small(a, &e4m3, !isinf(a));
    default: return from_small(in);
    }
}

uint64_t nt_eval_convert(nt_operands *in) {
    if (in->call->info->src_types[0] & NT_TYPE_float)
        return from_float(in, nt_float_value(in->a, in->size));
    int64_t sa = nt_sign_extend(in->a, in->size);
    switch (in->family) {
    case NT_ALU_b2f32: return nt_float_bits(in->a != 0, in->dest_size);
    case NT_ALU_u2f32: return from_integer(in, in->a, false);
    case NT_ALU_i2f32: return from_integer(in, sa < 0 ? -(uint64_t)sa : (uint64_t)sa, sa < 0);
    default: return from_small(in);
    }
}
