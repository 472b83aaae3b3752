/* Directed rounding, without asking the processor to change its mode, which would be slow and
 * visible to the rest of the process. The nearest float is at most one step from any directed
 * result, so a conversion rounds to nearest and then steps back if it went the wrong way. A sum or
 * a product is worked out in integers instead, since a double may not hold it. */
#include "ir/eval/operands.h"

#include <math.h>

typedef unsigned __int128 wide;

uint64_t nt_eval_round(double value, unsigned size, nt_rounding mode) {
    uint64_t bits = nt_float_bits(value, size);
    if (mode == NT_ROUND_EVEN)
        return bits;
    double nearest = fabs(nt_float_value(bits, size));
    bool outward = mode == (signbit(value) ? NT_ROUND_DOWN : NT_ROUND_UP);
    /* Floats of one sign are ordered like their bits, infinity included. */
    return outward ? bits + (nearest < fabs(value)) : bits - (nearest > fabs(value));
}

uint64_t nt_eval_result(const nt_operands *in, double value) {
    unsigned size = in->dest_size;
    return nt_eval_round(value, size, size == 16 ? nt_eval_rounding(in->call, 16) : NT_ROUND_EVEN);
}

/* ±digits * 2^exponent */
typedef struct {
    wide digits;
    int exponent;
    bool negative;
} exact;

static exact exact_of(double value) {
    int exponent;
    double fraction = frexp(fabs(value), &exponent);
    return (exact){(uint64_t)(fraction * 0x1p53), exponent - 53, signbit(value)};
}

static int length_of(wide digits) {
    uint64_t high = digits >> 64;
    return high ? 128 - __builtin_clzll(high) : 64 - __builtin_clzll((uint64_t)digits);
}

/* Leaves two bits of room for a carry, and at least twenty zeros below. */
static exact normalised(exact x) {
    int shift = 126 - length_of(x.digits);
    return (exact){x.digits << shift, x.exponent - shift, x.negative};
}

/* The digits that aligning shifts out leave a one in the last place, which is all that truncating
 * needs to know of them. */
static exact sum_of(exact x, exact y) {
    x = normalised(x);
    y = normalised(y);
    bool swap = x.exponent != y.exponent ? x.exponent < y.exponent : x.digits < y.digits;
    exact large = swap ? y : x, small = swap ? x : y;
    int shift = NT_MIN(large.exponent - small.exponent, 127);
    wide aligned = small.digits >> shift;
    aligned |= aligned << shift != small.digits;
    large.digits += large.negative == small.negative ? aligned : -aligned;
    return large;
}

static double truncated(exact x) {
    if (!x.digits)
        return 0.0;
    int drop = NT_MAX(0, NT_MAX(length_of(x.digits) - 53, -1074 - x.exponent));
    double magnitude = drop > 127 ? 0 : ldexp((uint64_t)(x.digits >> drop), x.exponent + drop);
    magnitude = isinf(magnitude) ? 0x1.fffffffffffffp1023 : magnitude;
    return x.negative ? -magnitude : magnitude;
}

static double fused_toward_zero(double a, double b, double c) {
    if (a == 0 || b == 0 || !isfinite(a) || !isfinite(b) || !isfinite(c))
        return fma(a, b, c); /* exact */
    exact x = exact_of(a), y = exact_of(b);
    exact product = {x.digits * y.digits, x.exponent + y.exponent, x.negative != y.negative};
    return truncated(c == 0 ? product : sum_of(product, exact_of(c)));
}

uint64_t nt_eval_fused(double a, double b, double c, unsigned size, nt_rounding mode) {
    /* Truncating twice is truncating once. */
    if (mode == NT_ROUND_ZERO)
        return nt_eval_round(fused_toward_zero(a, b, c), size, mode);
    /* For binary16 a double holds every sum that is near enough a tie to matter. */
    return nt_float_bits(size == 32 ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c), size);
}
