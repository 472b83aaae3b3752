/* Bounds how far a legal compiler could move the result of a float opcode.
 *
 * The bound has two parts. What the operands' errors cause is worked out for sums and products,
 * and found for other opcodes by evaluating them at both ends of each operand's interval. What the
 * opcode adds by rounding is nothing if it is exact, correctly rounded and fed exact operands.
 * Where an interval holds a tie or a pole, or a NaN or an infinity meets an instruction that need
 * not preserve it, the result is unknown. */
#include <float.h>
#include <math.h>

#include "exec/world/number.h"
#include "utils/floats.h"

typedef enum shape {
    OTHER, /* continuous, and computed in steps that drivers choose */
    SUM,   /* these four are correctly rounded */
    PRODUCT,
    FUSED,
    CONVERT,
    DOT,
    BLEND,
    QUOTIENT, /* has a pole where its last operand is zero */
    REMAINDER,
    FRACTION,
    WAVE,
    PASS,   /* gives an operand, its negation or a constant */
    STAIRS, /* exact, but jumps */
    ZERO_TEST,
} shape;

typedef struct site {
    const nt_alu_form *form;
    nt_alu_sources *srcs;
    nt_op op;
    shape shape;
    unsigned num_srcs;
    double values[NT_ALU_SRCS][NT_MAX_COMPONENTS]; /* 0 for what is not a float */
    bool any_float, nan, infinite, zero, denormal, loose_sign;
    bool rounded; /* some operand is */
    bool simple;  /* no operand is rounded, or has many digits */
} site;

static shape shape_of(const nt_op_info *info) {
    switch (info->op) {
    case NT_ALU_fadd:
    case NT_ALU_fsub: return SUM;
    case NT_ALU_fmul:
    case NT_ALU_fmulz: return PRODUCT;
    case NT_ALU_ffma:
    case NT_ALU_ffma_weak:
    case NT_ALU_ffmaz:
    case NT_ALU_fmad:
    case NT_ALU_fmadz: return FUSED;
    case NT_ALU_fdot2:
    case NT_ALU_fdot3:
    case NT_ALU_fdot4:
    case NT_ALU_fdot5:
    case NT_ALU_fdot8:
    case NT_ALU_fdot16:
    case NT_ALU_fdot2_replicated:
    case NT_ALU_fdot3_replicated:
    case NT_ALU_fdot4_replicated: return DOT;
    case NT_ALU_flrp: return BLEND;
    case NT_ALU_fdiv:
    case NT_ALU_frcp:
    case NT_ALU_frsq:
    case NT_ALU_fsqrt:
    case NT_ALU_flog2: return QUOTIENT;
    case NT_ALU_fmod:
    case NT_ALU_frem: return REMAINDER;
    case NT_ALU_ffract: return FRACTION;
    case NT_ALU_fsin:
    case NT_ALU_fcos:
    case NT_ALU_fsin_normalized_2_pi:
    case NT_ALU_fcos_normalized_2_pi:
    case NT_ALU_fsin_amd:
    case NT_ALU_fcos_amd:
    case NT_ALU_fsin_mdg:
    case NT_ALU_fcos_mdg:
    case NT_ALU_fsin_agx: return WAVE;
    case NT_ALU_fneg:
    case NT_ALU_fabs:
    case NT_ALU_fmin:
    case NT_ALU_fmax:
    case NT_ALU_fsat:
    case NT_ALU_fsat_signed:
    case NT_ALU_fclamp_pos:
    case NT_ALU_fcanonicalize:
    case NT_ALU_b2f16:
    case NT_ALU_b2f32:
    case NT_ALU_b2f64: return PASS;
    case NT_ALU_ffloor:
    case NT_ALU_fceil:
    case NT_ALU_ftrunc:
    case NT_ALU_fround_even:
    case NT_ALU_fsign:
    case NT_ALU_frexp_sig:
    case NT_ALU_slt:
    case NT_ALU_sge:
    case NT_ALU_seq:
    case NT_ALU_sne: return STAIRS;
    case NT_ALU_fcsel:
    case NT_ALU_fcsel_gt:
    case NT_ALU_fcsel_ge:
    case NT_ALU_f2b1:
    case NT_ALU_f2b8:
    case NT_ALU_f2b16:
    case NT_ALU_f2b32: return ZERO_TEST;
    default: return info->flags & NT_CONVERSION ? CONVERT : OTHER;
    }
}

static unsigned fraction_bits(unsigned size) {
    return size == 16 ? 10 : size == 32 ? 23 : 52;
}

static double least_normal(unsigned size) {
    return size == 16 ? 0x1p-14 : size == 32 ? FLT_MIN : DBL_MIN;
}

static double last_place(unsigned size) {
    return size == 16 ? 0x1p-10 : size == 32 ? FLT_EPSILON : DBL_EPSILON;
}

/* Few enough digits that no folded constant it meets is likely to have been rounded. */
static bool has_few_digits(double value, unsigned size) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return !(bits & nt_bit_mask(52 - (size == 16 ? 8 : 19)));
}

static bool is_float(unsigned alu_type) {
    return nt_type_base(alu_type) == NT_TYPE_float;
}

/* Turns the unknown bits of a float into an error where that can be done. */
static bool read_float(site *s, nt_number *number, unsigned size, double *value) {
    if (number->float_size != size || number->flags & (NT_SHADOW_LOW | NT_SHADOW_HIGH))
        *number = nt_blur(*number);
    *value = nt_float_value(number->bits, size);
    uint64_t unknown = number->unknown;
    if (*value == 0 && unknown == UINT64_C(1) << (size - 1)) {
        s->loose_sign = true;
    } else if (unknown && !(number->flags & NT_SHADOW_NAN)) {
        if (unknown >> fraction_bits(size) || !isfinite(*value))
            return false;
        double width = fabs(nt_float_value(number->bits | unknown, size) -
                            nt_float_value(number->bits & ~unknown, size));
        if (width > FLT_MAX / 2)
            return false;
        number->error += (float)width + FLT_MIN;
        number->flags |= NT_SHADOW_ROUNDED;
    }
    s->any_float = true;
    s->nan |= isnan(*value) != 0;
    s->infinite |= isinf(*value) != 0;
    s->zero |= *value == 0;
    s->denormal |= *value != 0 && fabs(*value) < least_normal(size);
    s->rounded |= (number->flags & NT_SHADOW_ROUNDED) != 0;
    s->simple &= !s->rounded && has_few_digits(*value, size);
    return true;
}

/* False if an operand is unknown. */
static bool read_operands(site *s) {
    for (unsigned i = 0; i < s->num_srcs; i++) {
        for (unsigned c = 0; c < s->form->channels[i]; c++) {
            nt_number *number = &s->srcs->at[i][c];
            s->values[i][c] = 0;
            if (is_float(s->form->call.info->src_types[i])) {
                if (!read_float(s, number, s->form->src_bits[i], &s->values[i][c]))
                    return false;
            } else if ((*number = nt_blur(*number)).unknown) {
                return false;
            }
        }
    }
    return true;
}

static double error_at(const site *s, unsigned i, unsigned c) {
    return s->srcs->at[i][c].error;
}

/* How far the operand may really be from where it is. */
static double reach(const site *s, unsigned i, unsigned c) {
    return s->srcs->at[i][c].flags & NT_SHADOW_ROUNDED ? NT_SAFETY * error_at(s, i, c) : 0;
}

static bool is_comparison(const site *s) {
    const nt_op_info *info = s->form->call.info;
    return s->num_srcs == 2 && is_float(info->src_types[0]) && is_float(info->src_types[1]) &&
           (nt_type_base(info->dest_type) == NT_TYPE_bool || s->shape == STAIRS);
}

static bool is_near_tie(const site *s) {
    if (s->shape == ZERO_TEST)
        return reach(s, 0, 0) > 0 && fabs(s->values[0][0]) <= reach(s, 0, 0);
    if (s->shape == QUOTIENT || s->shape == REMAINDER || s->op == NT_ALU_fpow) {
        unsigned pole = s->op == NT_ALU_fpow ? 0 : s->num_srcs - 1;
        return reach(s, pole, 0) > 0 && fabs(s->values[pole][0]) <= 2 * reach(s, pole, 0);
    }
    for (unsigned c = 0; is_comparison(s) && c < s->form->channels[0]; c++) {
        double doubt = reach(s, 0, c) + reach(s, 1, c);
        if (doubt > 0 && fabs(s->values[0][c] - s->values[1][c]) <= doubt)
            return true;
    }
    return false;
}

/* How output `output` moves over the operands' intervals: the sum of the distances if it is a
 * float, and in `changed` the bits that flip. */
static double sample(const site *s, unsigned output, uint64_t centre, uint64_t *changed) {
    unsigned size = s->form->dest_bits;
    bool floats = is_float(s->form->call.info->dest_type);
    double total = 0;
    for (unsigned i = 0; i < s->num_srcs; i++) {
        for (unsigned c = 0; c < s->form->channels[i]; c++) {
            uint64_t *bits = &s->srcs->at[i][c].bits, saved = *bits, moved[NT_MAX_COMPONENTS];
            double most = 0, step = reach(s, i, c);
            for (int sign = -1; step > 0 && sign <= 1; sign += 2) {
                *bits = nt_float_bits(s->values[i][c] + sign * step, s->form->src_bits[i]);
                bool poison = nt_alu_evaluate(s->form, s->srcs, moved).poison;
                *changed |= poison ? nt_bit_mask(size) : moved[output] ^ centre;
                double distance =
                    floats
                        ? fabs(nt_float_value(moved[output], size) - nt_float_value(centre, size))
                        : 0;
                most = distance <= most || isnan(most) ? most : distance;
            }
            *bits = saved;
            total += most;
        }
    }
    return total;
}

/* The result over the reals where that is easy to have (else NaN), the error that the operands
 * bring, and the size of the terms that get rounded. */
typedef struct estimate {
    double real, carried, magnitude;
} estimate;

static estimate term(const site *s, unsigned i) {
    return (estimate){s->values[i][0], error_at(s, i, 0), fabs(s->values[i][0])};
}

static estimate plus(estimate a, estimate b) {
    return (estimate){a.real + b.real, a.carried + b.carried, a.magnitude + b.magnitude};
}

static estimate product(const site *s, unsigned i, unsigned j, unsigned c) {
    double a = s->values[i][c], b = s->values[j][c], ea = error_at(s, i, c), eb = error_at(s, j, c);
    return (estimate){a * b, fabs(a) * eb + fabs(b) * ea + ea * eb, fabs(a * b)};
}

static estimate negated(estimate e) {
    return (estimate){-e.real, e.carried, e.magnitude};
}

static estimate dot_product(const site *s) {
    estimate sum = {0};
    for (unsigned c = 0; c < s->form->channels[0]; c++)
        sum = plus(sum, product(s, 0, 1, c));
    sum.magnitude *= s->form->channels[0];
    return sum;
}

/* Infinite when a result between the ends of the interval could be on another stair. */
static double remainder_error(const site *s, double quotient, double carried) {
    double doubt = s->simple ? 0 : carried + fabs(quotient) * 8 * last_place(s->form->dest_bits);
    return floor(quotient - doubt) == floor(quotient + doubt) ? 0 : INFINITY;
}

static estimate estimate_remainder(const site *s, double result) {
    double a = s->values[0][0], b = s->values[1][0], quotient = a / b;
    double carried = error_at(s, 0, 0) + (fabs(quotient) + 1) * error_at(s, 1, 0);
    /* A division done as a product with a reciprocal misses even a whole quotient. */
    bool fragile = a != 0 && quotient == floor(quotient) && frexp(fabs(b), &(int){0}) != 0.5;
    carried += fragile ? INFINITY : remainder_error(s, quotient, NT_SAFETY * carried / fabs(b));
    return (estimate){result, carried, 2 * (fabs(a) + fabs(b))};
}

static double largest_operand(const site *s) {
    double largest = 0;
    for (unsigned i = 0; i < s->num_srcs; i++) {
        for (unsigned c = 0; c < s->form->channels[i]; c++)
            largest = fmax(largest, fabs(s->values[i][c]));
    }
    return largest;
}

/* Approximations and lowerings lose more than the last place. */
static double lowered_magnitude(const site *s, double result) {
    switch (s->op) {
    case NT_ALU_flog2: return 4 * (fabs(result) + 1);
    case NT_ALU_fexp2: return fabs(result) * (4 + fabs(s->values[0][0]));
    case NT_ALU_fpow:
        return result == 0
                   ? 0
                   : fabs(result) * 4 * (1 + fabs(s->values[1][0]) + fabs(log2(fabs(result))));
    case NT_ALU_ldexp: return fabs(result);
    default: return 4 * (s->shape == OTHER ? fabs(result) + largest_operand(s) : fabs(result));
    }
}

/* `result` if it is the real result, else NaN. */
static double real_result(const site *s, double result) {
    double a = s->values[0][0];
    bool exact = s->shape == PASS || s->shape == STAIRS || s->shape == ZERO_TEST;
    if (s->shape == CONVERT)
        exact =
            s->any_float ? a == result : fabs(result) < ldexp(1, fraction_bits(s->form->dest_bits));
    else if (s->op == NT_ALU_fdiv)
        exact = result * s->values[1][0] == a;
    else if (s->op == NT_ALU_frcp)
        exact = result * a == 1;
    else if (s->op == NT_ALU_fsqrt)
        exact = result * result == a;
    return exact ? result : NAN;
}

static estimate estimate_by_sampling(const site *s, unsigned output, uint64_t bits, double result) {
    uint64_t changed = 0;
    estimate e = {real_result(s, result), s->rounded ? sample(s, output, bits, &changed) : 0};
    if (s->shape == STAIRS || s->shape == ZERO_TEST)
        return e;
    e.carried /= NT_SAFETY;
    if (s->shape == PASS) {
        for (unsigned i = 0; i < s->num_srcs; i++)
            e.carried = fmax(e.carried, reach(s, i, 0) > 0 ? 0 : error_at(s, i, 0));
    } else {
        e.magnitude = s->shape == CONVERT ? fabs(result) : lowered_magnitude(s, result);
    }
    return e;
}

static estimate estimate_result(const site *s, unsigned output, uint64_t bits, double result) {
    double a = s->values[0][0];
    switch (s->shape) {
    case SUM: return plus(term(s, 0), s->op == NT_ALU_fsub ? negated(term(s, 1)) : term(s, 1));
    case PRODUCT: return product(s, 0, 1, 0);
    case FUSED: return plus(product(s, 0, 1, 0), term(s, 2));
    case DOT: return dot_product(s);
    case BLEND: {
        estimate e = plus(plus(term(s, 0), negated(product(s, 0, 2, 0))), product(s, 1, 2, 0));
        return (estimate){e.real, e.carried, 2 * e.magnitude};
    }
    case REMAINDER: return estimate_remainder(s, result);
    case FRACTION: {
        bool wraps = floor(a - reach(s, 0, 0)) != floor(a + reach(s, 0, 0));
        return (estimate){a - floor(a), wraps ? 1 : error_at(s, 0, 0), 1};
    }
    case WAVE: {
        double slope = s->op == NT_ALU_fsin || s->op == NT_ALU_fcos ? 1 : 7;
        return (estimate){NAN, slope * error_at(s, 0, 0), 4 * (1 + slope * fabs(a))};
    }
    default: return estimate_by_sampling(s, output, bits, result);
    }
}

static bool is_old(const site *s) {
    return s->form->call.release & (NT_RELEASE_22_3 | NT_RELEASE_24_0);
}

/* Whether every driver must give our very bits when the instruction is exact. */
static bool is_correctly_rounded(const site *s) {
    if (s->shape == FUSED)
        return s->op != NT_ALU_ffma_weak && !is_old(s);
    if (s->shape == CONVERT)
        return s->op != NT_ALU_f2fmp && s->op != NT_ALU_i2fmp && s->op != NT_ALU_u2fmp;
    return s->shape == SUM || s->shape == PRODUCT || s->shape == FRACTION;
}

static bool has_steps(const site *s) {
    return s->shape == DOT || s->shape == BLEND || s->shape == REMAINDER || s->shape == WAVE ||
           s->op == NT_ALU_fpow || s->op == NT_ALU_ldexp;
}

/* Whether a NaN or an infinity, met or made, frees the compiler from giving this result. */
static bool is_unprotected(const site *s, bool reference, double result) {
    unsigned flags = s->form->flags;
    bool special = s->nan || s->infinite;
    if (!special && isfinite(result))
        return false;
    bool overflows = !special && !(s->zero && s->shape == QUOTIENT);
    bool strict = (flags & NT_EXACT) == NT_EXACT && is_correctly_rounded(s);
    if (has_steps(s) || (s->rounded && !isfinite(result)) || (overflows && !strict))
        return true;
    if (isinf(result) && s->zero && (s->loose_sign || !(flags & NT_PRESERVE_SZ)))
        return true;
    if (!reference)
        return false;
    /* These releases fold a product with zero even when it is exact. */
    if (is_old(s) && s->zero && (s->shape == PRODUCT || s->shape == FUSED))
        return true;
    return ((s->nan || isnan(result)) && !(flags & NT_PRESERVE_NAN)) ||
           ((s->infinite || isinf(result)) && !(flags & NT_PRESERVE_INF));
}

static bool zero_has_loose_sign(const site *s) {
    bool signs_only = s->op == NT_ALU_fneg || s->op == NT_ALU_fabs;
    return s->any_float && (s->loose_sign || !(s->form->flags & NT_PRESERVE_SZ) || has_steps(s) ||
                            (is_old(s) && !signs_only));
}

/* False if the error has no bound. */
static bool bound_error(const site *s, unsigned output, double result, nt_number *dest) {
    unsigned size = s->form->dest_bits;
    estimate e = estimate_result(s, output, dest->bits, result);
    bool exact = (s->form->flags & NT_EXACT) == NT_EXACT && e.carried == 0;
    double error = e.carried;
    if (!exact || !is_correctly_rounded(s)) {
        error += e.magnitude * last_place(size);
        if (fabs(result) < least_normal(size) && e.real != result)
            error += least_normal(size);
    }
    if (s->denormal && s->shape != STAIRS && (!exact || is_old(s)))
        error += least_normal(size);
    if (!(error <= FLT_MAX / 4))
        return false;
    if (error > 0) {
        bool sharp = s->simple && !s->denormal && e.real == result && has_few_digits(result, size);
        dest->error = (float)error + FLT_TRUE_MIN;
        dest->flags |= sharp ? 0 : NT_SHADOW_ROUNDED;
    }
    return true;
}

/* False if nothing is known of it. */
static bool track_output(const site *s, bool reference, unsigned output, nt_number *dest) {
    unsigned size = s->form->dest_bits;
    if (!is_float(s->form->call.info->dest_type)) {
        if (is_unprotected(s, reference, 0))
            return false;
        uint64_t changed = 0;
        if (s->rounded && !is_comparison(s))
            sample(s, output, dest->bits, &changed);
        /* Packed floats keep the payload of a NaN and the sign of a zero. */
        bool packs = s->shape == OTHER && !is_comparison(s) && size > 1;
        dest->unknown = nt_smear_down(changed);
        return !(packs && (s->nan || s->loose_sign));
    }
    double result = nt_float_value(dest->bits, size);
    if (is_unprotected(s, reference, result))
        return false;
    uint64_t sign = UINT64_C(1) << (size - 1);
    dest->float_size = size;
    if (isnan(result)) {
        dest->flags = NT_SHADOW_NAN;
        dest->unknown = sign | nt_bit_mask(fraction_bits(size));
    } else if (result == 0 && zero_has_loose_sign(s)) {
        dest->unknown = sign;
    }
    return !isfinite(result) || bound_error(s, output, result, dest);
}

void nt_alu_track_float(const nt_alu_form *form, bool reference, nt_alu_sources *srcs,
                        nt_number *dest) {
    site s;
    s.form = form;
    s.srcs = srcs;
    s.op = form->call.info->op;
    s.shape = shape_of(form->call.info);
    s.num_srcs = form->call.info->num_srcs;
    s.any_float = s.nan = s.infinite = s.zero = s.denormal = s.loose_sign = s.rounded = false;
    s.simple = true;
    bool known = read_operands(&s) && !(s.rounded && is_near_tie(&s));
    for (unsigned c = 0; c < form->outputs; c++) {
        if (!known || !track_output(&s, reference, c, &dest[c]))
            dest[c] = (nt_number){dest[c].bits, nt_bit_mask(form->dest_bits)};
    }
}
