/* The range of an operation's result, from those of its operands.
 *
 * Rounding is monotonic and 0, 1 and the least normal number are exact in every format, so a bound
 * on the exact result by one of those, or by an operand, holds for the rounded one too. Flushing is
 * allowed for on the way in and on the way out, whatever the shader's mode. */
#include "ir/analysis/range.h"
#include "utils/floats.h"

/* The classes of one sign, as a set of magnitudes. A lower bit is a larger magnitude. */
enum { INF = 1, LARGE = 2, ONE = 4, FRACTION = 8, DENORMAL = 16, ZERO = 32, ALL = 63 };
enum { NAN_BIT = NT_FLOAT_NAN, RAGGED = NT_FLOAT_NOT_INTEGRAL };

nt_range nt_range_of_value(uint64_t bits, unsigned bit_size) {
    bits &= nt_bit_mask(bit_size);
    if (bit_size < 16)
        return (nt_range){bits, NT_FLOAT_ANY};
    unsigned places = nt_fraction_bits(bit_size);
    uint64_t size = bits & nt_bit_mask(bit_size - 1), exponent = size >> places;
    uint64_t bias = nt_bit_mask(bit_size - 2 - places), infinity = (2 * bias + 1) << places;
    if (size > infinity)
        return (nt_range){bits, NAN_BIT};
    unsigned class = size == infinity         ? INF
                     : size > bias << places  ? LARGE
                     : size == bias << places ? ONE
                     : exponent               ? FRACTION
                     : size                   ? DENORMAL
                                              : ZERO;
    bool ragged = exponent < bias ? size != 0
                                  : exponent - bias < places &&
                                        (size & nt_bit_mask(places - (unsigned)(exponent - bias)));
    return (nt_range){bits,
                      (uint16_t)((size == bits ? class << 6 : class) | (ragged ? RAGGED : 0))};
}

/* ---- Magnitudes */

static unsigned largest(unsigned set) {
    return set & -set;
}

static unsigned smallest(unsigned set) {
    return 1U << (31 - __builtin_clz(set));
}

static unsigned span(unsigned least, unsigned most) {
    return (2 * least - 1) & -most;
}

static unsigned product(unsigned a, unsigned b) {
    if (!a || !b)
        return 0;
    unsigned most =
        NT_MAX(largest(a) >= ONE ? largest(b) : INF, largest(b) >= ONE ? largest(a) : INF);
    unsigned least =
        NT_MIN(smallest(a) <= ONE ? smallest(b) : ZERO, smallest(b) <= ONE ? smallest(a) : ZERO);
    return span(least, most);
}

static unsigned sum(unsigned a, unsigned b) {
    if (!a || !b || a == ZERO || b == ZERO)
        return !a || !b ? 0 : a == ZERO ? b : a;
    /* Adding at most 1 to a finite number cannot overflow. */
    bool finite = !((a | b) & INF) && !(a & b & LARGE);
    return span(NT_MIN(smallest(a), smallest(b)), finite ? LARGE : INF);
}

/* Of a - b, where a is the larger. */
static unsigned excess(unsigned a, unsigned b) {
    if (!a || !b || largest(a) > smallest(b) ||
        (largest(a) == smallest(b) && largest(a) & (ONE | ZERO)))
        return 0;
    return b == ZERO ? a : span(DENORMAL, largest(a));
}

/* ---- Sets of classes */

static unsigned plus(unsigned x) {
    return x >> 6 & ALL;
}

static unsigned minus(unsigned x) {
    return x & ALL;
}

static unsigned signed_as(unsigned positive, unsigned negative) {
    return positive << 6 | negative;
}

static unsigned flushed(unsigned x) {
    return x | (x & NT_FLOAT_DENORMAL) << 1;
}

static unsigned negated(unsigned x) {
    return signed_as(minus(x), plus(x)) | (x & (NAN_BIT | RAGGED));
}

static unsigned absolute(unsigned x) {
    return signed_as(plus(x) | minus(x), 0) | (x & (NAN_BIT | RAGGED));
}

static unsigned multiplied(unsigned x, unsigned y, bool same) {
    if (same)
        x = y = absolute(x);
    bool invalid = !same && (((x & NT_FLOAT_INF) && (y & NT_FLOAT_ZERO)) ||
                             ((y & NT_FLOAT_INF) && (x & NT_FLOAT_ZERO)));
    return flushed(signed_as(product(plus(x), plus(y)) | product(minus(x), minus(y)),
                             product(plus(x), minus(y)) | product(minus(x), plus(y)))) |
           ((x | y) & (NAN_BIT | RAGGED)) | (invalid ? NAN_BIT : 0);
}

static unsigned added(unsigned x, unsigned y) {
    unsigned opposed = (plus(x) & minus(y)) | (minus(x) & plus(y));
    return flushed(signed_as(sum(plus(x), plus(y)) | excess(plus(x), minus(y)) |
                                 excess(plus(y), minus(x)) | (opposed ? ZERO : 0),
                             sum(minus(x), minus(y)) | excess(minus(x), plus(y)) |
                                 excess(minus(y), plus(x)))) |
           ((x | y) & (NAN_BIT | RAGGED)) | (opposed & INF ? NAN_BIT : 0);
}

static unsigned dotted(unsigned x, unsigned y, bool same) {
    unsigned total = multiplied(x, y, same), before = 0;
    while (total != before) {
        before = total;
        total |= added(total, total);
    }
    return total;
}

/* The classes that are less than all of x. */
static unsigned below(unsigned x) {
    if (x & NAN_BIT || !(x & (NT_FLOAT_PLUS | NT_FLOAT_MINUS)))
        return 0;
    return minus(x) ? largest(minus(x)) - 1 : signed_as(ALL & -(2 * smallest(plus(x))), ALL);
}

static unsigned maximum(unsigned x, unsigned y) {
    return ((x | y) & ~(below(x) | below(y) | NAN_BIT)) | (x & y & NAN_BIT);
}

static unsigned minimum(unsigned x, unsigned y) {
    return negated(maximum(negated(x), negated(y)));
}

/* Maps each magnitude through a table, keeping the sign. */
static unsigned mapped(unsigned x, const uint8_t to[6]) {
    unsigned result = x & NAN_BIT;
    for (unsigned i = 0; i < 6; i++)
        result |= signed_as(plus(x) >> i & 1 ? to[i] : 0, x >> i & 1 ? to[i] : 0);
    return result;
}

#define MAPPED(x, ...) mapped(x, (const uint8_t[6]){__VA_ARGS__})

/* What the functions that give NaN for a negative number see of x. */
static unsigned root_domain(unsigned x) {
    unsigned negative = NT_FLOAT_MINUS & ~NT_FLOAT_NEG_ZERO;
    return (x & ~negative) | (x & negative ? NAN_BIT : 0);
}

static unsigned reciprocal(unsigned x) {
    enum { SMALL = ONE | FRACTION | DENORMAL };
    return MAPPED(x, ZERO, SMALL, ONE, LARGE | ONE, INF | LARGE, INF) | RAGGED;
}

static unsigned from_integer(const nt_range_operands *in, bool is_signed) {
    bool negative = is_signed && in->srcs[0].ones >> (in->src_size - 1);
    unsigned sizes = (in->dest_size == 16 ? INF : 0) | (in->srcs[0].ones > 1 ? LARGE : 0) | ONE;
    return signed_as(sizes | ZERO, negative ? sizes : 0);
}

static unsigned resized(unsigned x, const nt_range_operands *in) {
    if (in->dest_size >= in->src_size)
        return MAPPED(x, INF, LARGE, ONE, FRACTION, FRACTION | DENORMAL, ZERO) | (x & RAGGED);
    return MAPPED(x, INF, INF | LARGE | ONE, ONE, span(ZERO, ONE), DENORMAL | ZERO, ZERO) |
           (x & RAGGED);
}

enum { UNKNOWN = 1 << 15 };

static unsigned float_transfer(nt_op op, const nt_range_operands *in) {
    unsigned x = flushed(in->srcs[0].floats), y = flushed(in->srcs[1].floats);
    unsigned invalid = x & (NT_FLOAT_INF | NAN_BIT) ? NAN_BIT : 0, unit = span(ZERO, ONE);
    switch (op) {
    case NT_ALU_fcanonicalize: return x;
    case NT_ALU_fneg: return negated(x);
    case NT_ALU_fabs: return absolute(x);
    case NT_ALU_fadd: return added(x, y);
    case NT_ALU_fsub: return added(x, negated(y));
    case NT_ALU_fmul: return multiplied(x, y, in->same);
    case NT_ALU_ffma:
    case NT_ALU_ffma_weak:
    case NT_ALU_fmad: return added(multiplied(x, y, in->same), flushed(in->srcs[2].floats));
    case NT_ALU_fdot2:
    case NT_ALU_fdot3:
    case NT_ALU_fdot4: return dotted(x, y, in->same);
    case NT_ALU_fmax: return maximum(x, y);
    case NT_ALU_fmin: return minimum(x, y);
    case NT_ALU_fsat: return minimum(maximum(x, NT_FLOAT_POS_ZERO), NT_FLOAT_POS_ONE);
    case NT_ALU_fsign:
        return (MAPPED(x, ONE, ONE, ONE, ONE, ONE, ZERO) & ~NAN_BIT) |
               (x & NAN_BIT ? NT_FLOAT_POS_ZERO : 0);
    case NT_ALU_ffloor:
    case NT_ALU_fceil:
    case NT_ALU_ftrunc:
    case NT_ALU_fround_even: return MAPPED(x, INF, LARGE | ONE, ONE, ONE | ZERO, ONE | ZERO, ZERO);
    case NT_ALU_ffract: return signed_as(unit, 0) | (x & RAGGED) | invalid;
    case NT_ALU_fsqrt:
        return MAPPED(root_domain(x), INF, LARGE | ONE, ONE, ONE | FRACTION, FRACTION, ZERO) |
               RAGGED;
    case NT_ALU_frsq: return reciprocal(root_domain(x)) | NT_FLOAT_POS_LARGE;
    case NT_ALU_frcp: return reciprocal(x);
    case NT_ALU_fexp2: return NT_FLOAT_PLUS | RAGGED | (x & NAN_BIT);
    case NT_ALU_fsin:
    case NT_ALU_fcos: return signed_as(unit, unit) | RAGGED | invalid;
    case NT_ALU_b2f16:
    case NT_ALU_b2f32:
    case NT_ALU_b2f64:
    case NT_ALU_slt:
    case NT_ALU_sge:
    case NT_ALU_seq:
    case NT_ALU_sne: return signed_as(ONE | ZERO, 0);
    case NT_ALU_i2f16:
    case NT_ALU_i2f32:
    case NT_ALU_i2f64: return from_integer(in, true);
    case NT_ALU_u2f16:
    case NT_ALU_u2f32:
    case NT_ALU_u2f64: return from_integer(in, false);
    case NT_ALU_f2f16:
    case NT_ALU_f2f32:
    case NT_ALU_f2f64: return resized(x, in);
    default: return UNKNOWN;
    }
}

/* ---- Bits */

/* All the bits of the numbers up to `most`. */
static uint64_t up_to(uint64_t most) {
    return most ? UINT64_MAX >> __builtin_clzll(most) : 0;
}

static uint64_t from_lowest(uint64_t ones) {
    return ones | -ones;
}

static uint64_t sum_bits(uint64_t x, uint64_t y) {
    uint64_t most;
    if (!(x & y))
        return x | y;
    return (__builtin_add_overflow(x, y, &most) ? UINT64_MAX : up_to(most)) & from_lowest(x | y);
}

static uint64_t product_bits(uint64_t x, uint64_t y) {
    uint64_t most;
    return (__builtin_mul_overflow(x, y, &most) ? UINT64_MAX : up_to(most)) &
           from_lowest((x & -x) * (y & -y));
}

static bool bits_transfer(nt_op op, const nt_range_operands *in, uint64_t *ones) {
    uint64_t x = in->srcs[0].ones, y = in->srcs[1].ones;
    unsigned shift = (unsigned)in->second & (in->src_size - 1U);
    bool negative = x >> (in->src_size - 1);
    uint64_t shifted_right = in->second_known ? x >> shift : up_to(x);
    switch (op) {
    case NT_ALU_iand: *ones = x & y; break;
    case NT_ALU_ior:
    case NT_ALU_ixor:
    case NT_ALU_umax:
    case NT_ALU_imin:
    case NT_ALU_imax: *ones = x | y; break;
    case NT_ALU_umin: *ones = (x | y) & up_to(NT_MIN(x, y)); break;
    case NT_ALU_iadd: *ones = sum_bits(x, y); break;
    case NT_ALU_imul: *ones = product_bits(x, y); break;
    case NT_ALU_udiv: *ones = up_to(x); break;
    case NT_ALU_umod: *ones = up_to(NT_MIN(x, y)); break;
    case NT_ALU_ishl: *ones = in->second_known ? x << shift : from_lowest(x); break;
    case NT_ALU_ushr: *ones = shifted_right; break;
    case NT_ALU_ishr: *ones = negative ? UINT64_MAX : shifted_right; break;
    case NT_ALU_extract_u8: *ones = 0xff; break;
    case NT_ALU_extract_u16: *ones = 0xffff; break;
    case NT_ALU_bit_count: *ones = 0x7f; break;
    case NT_ALU_ubfe: *ones = nt_bit_mask((unsigned)in->srcs[2].ones & 31); break;
    case NT_ALU_b2i8:
    case NT_ALU_b2i16:
    case NT_ALU_b2i32:
    case NT_ALU_b2i64: *ones = 1; break;
    case NT_ALU_u2u8:
    case NT_ALU_u2u16:
    case NT_ALU_u2u32:
    case NT_ALU_u2u64: *ones = x; break;
    default: return false;
    }
    return true;
}

nt_range nt_range_transfer(nt_op op, const nt_range_operands *operands) {
    if (op == NT_ALU_bcsel || op == NT_ALU_b32csel)
        return nt_range_union(operands->srcs[1], operands->srcs[2]);
    nt_range range = nt_range_any(operands->dest_size);
    uint64_t ones;
    if (nt_type_base(nt_op_infos[op].dest_type) == NT_TYPE_float) {
        unsigned floats = flushed(float_transfer(op, operands));
        if (!(floats & RAGGED))
            floats &= ~(NT_FLOAT_FRACTION | NT_FLOAT_DENORMAL);
        range.floats = floats & UNKNOWN ? NT_FLOAT_ANY : (uint16_t)floats;
    } else if (bits_transfer(op, operands, &ones)) {
        range.ones &= ones;
    }
    return range;
}

bool nt_range_understands(nt_op op) {
    /* Ranges that hold nothing are the quickest to transfer. */
    static const nt_range_operands empty = {.src_size = 32, .dest_size = 32};
    uint64_t ones;
    if (nt_type_base(nt_op_infos[op].dest_type) == NT_TYPE_float)
        return float_transfer(op, &empty) != UNKNOWN;
    return op == NT_ALU_bcsel || op == NT_ALU_b32csel || bits_transfer(op, &empty, &ones);
}
