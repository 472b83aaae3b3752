/* Bounds how far a legal compiler could move a finite float result.
 *
 * The bound has two parts. What the operands' errors cause is worked out for sums and products,
 * and found for other opcodes by evaluating them at both ends of each operand's interval. What the
 * opcode adds by rounding is nothing if it is exact, correctly rounded and fed exact operands. */
#include <math.h>

#include "exec/env/float_site.h"
#include "utils/floats.h"

static double last_place(unsigned size) {
    return size == 16 ? 0x1p-10 : size == 32 ? FLT_EPSILON : DBL_EPSILON;
}

static double error_at(const nt_float_site *s, unsigned i, unsigned c) {
    return s->srcs->at[i][c].error;
}

double nt_sample_intervals(const nt_float_site *s, unsigned output, uint64_t centre,
                           uint64_t *changed) {
    unsigned size = s->form->dest_bits;
    bool floats = nt_is_float_type(s->form->call.info->dest_type);
    double total = 0;
    for (unsigned i = 0; i < s->num_srcs; i++) {
        for (unsigned c = 0; c < s->form->channels[i]; c++) {
            uint64_t *bits = &s->srcs->at[i][c].bits, saved = *bits, moved[NT_MAX_COMPONENTS];
            double most = 0, step = nt_site_reach(s, i, c);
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

static nt_estimate term(const nt_float_site *s, unsigned i) {
    return nt_term_of(s->values[i][0], error_at(s, i, 0));
}

static nt_estimate product(const nt_float_site *s, unsigned i, unsigned j, unsigned c) {
    return nt_product_of(s->values[i][c], error_at(s, i, c), s->values[j][c], error_at(s, j, c));
}

static nt_estimate negated(nt_estimate e) {
    return (nt_estimate){-e.real, e.carried, e.magnitude};
}

static nt_estimate dot_product(const nt_float_site *s) {
    nt_estimate sum = {0};
    for (unsigned c = 0; c < s->form->channels[0]; c++)
        sum = nt_sum_of(sum, product(s, 0, 1, c));
    sum.magnitude *= s->form->channels[0];
    return sum;
}

/* Infinite when a result between the ends of the interval could be on another stair. */
static double remainder_error(const nt_float_site *s, double quotient, double carried) {
    double taint = s->simple ? 0 : carried + fabs(quotient) * 8 * last_place(s->form->dest_bits);
    return floor(quotient - taint) == floor(quotient + taint) ? 0 : INFINITY;
}

static nt_estimate estimate_remainder(const nt_float_site *s, double result) {
    double a = s->values[0][0], b = s->values[1][0], quotient = a / b;
    double carried = error_at(s, 0, 0) + (fabs(quotient) + 1) * error_at(s, 1, 0);
    /* A division done as a product with a reciprocal misses even a whole quotient. */
    bool fragile = a != 0 && quotient == floor(quotient) && frexp(fabs(b), &(int){0}) != 0.5;
    carried += fragile ? INFINITY : remainder_error(s, quotient, NT_SAFETY * carried / fabs(b));
    return (nt_estimate){result, carried, 2 * (fabs(a) + fabs(b))};
}

static double largest_operand(const nt_float_site *s) {
    double largest = 0;
    for (unsigned i = 0; i < s->num_srcs; i++) {
        for (unsigned c = 0; c < s->form->channels[i]; c++)
            largest = fmax(largest, fabs(s->values[i][c]));
    }
    return largest;
}

/* Approximations and lowerings lose more than the last place. */
static double lowered_magnitude(const nt_float_site *s, double result) {
    switch (s->op) {
    case NT_ALU_flog2: return 4 * (fabs(result) + 1);
    case NT_ALU_fexp2: return fabs(result) * (4 + fabs(s->values[0][0]));
    case NT_ALU_fpow:
        return result == 0
                   ? 0
                   : fabs(result) * 4 * (1 + fabs(s->values[1][0]) + fabs(log2(fabs(result))));
    case NT_ALU_ldexp: return fabs(result);
    default:
        return 4 * (s->shape == NT_SHAPE_OTHER ? fabs(result) + largest_operand(s) : fabs(result));
    }
}

/* `result` if it is the real result, else NaN. */
static double real_result(const nt_float_site *s, double result) {
    double a = s->values[0][0];
    bool exact =
        s->shape == NT_SHAPE_PASS || s->shape == NT_SHAPE_STAIRS || s->shape == NT_SHAPE_ZERO_TEST;
    if (s->shape == NT_SHAPE_CONVERT)
        exact = s->any_float ? a == result
                             : fabs(result) < ldexp(1, nt_fraction_bits(s->form->dest_bits));
    else if (s->op == NT_ALU_fdiv)
        exact = result * s->values[1][0] == a;
    else if (s->op == NT_ALU_frcp)
        exact = result * a == 1;
    else if (s->op == NT_ALU_fsqrt)
        exact = result * result == a;
    return exact ? result : NAN;
}

static nt_estimate estimate_by_sampling(const nt_float_site *s, unsigned output, uint64_t bits,
                                        double result) {
    uint64_t changed = 0;
    nt_estimate e = {real_result(s, result),
                     s->rounded ? nt_sample_intervals(s, output, bits, &changed) : 0};
    if (s->shape == NT_SHAPE_STAIRS || s->shape == NT_SHAPE_ZERO_TEST)
        return e;
    e.carried /= NT_SAFETY;
    if (s->shape == NT_SHAPE_PASS) {
        for (unsigned i = 0; i < s->num_srcs; i++)
            e.carried = fmax(e.carried, nt_site_reach(s, i, 0) > 0 ? 0 : error_at(s, i, 0));
    } else {
        e.magnitude = s->shape == NT_SHAPE_CONVERT ? fabs(result) : lowered_magnitude(s, result);
    }
    return e;
}

static nt_estimate estimate_result(const nt_float_site *s, unsigned output, uint64_t bits,
                                   double result) {
    double a = s->values[0][0];
    if (s->op == NT_ALU_fneg || s->op == NT_ALU_fabs)
        return (nt_estimate){result, error_at(s, 0, 0)};
    switch (s->shape) {
    case NT_SHAPE_SUM:
        return nt_sum_of(term(s, 0), s->op == NT_ALU_fsub ? negated(term(s, 1)) : term(s, 1));
    case NT_SHAPE_PRODUCT: return product(s, 0, 1, 0);
    case NT_SHAPE_FUSED: return nt_sum_of(product(s, 0, 1, 0), term(s, 2));
    case NT_SHAPE_DOT: return dot_product(s);
    case NT_SHAPE_BLEND: {
        nt_estimate e =
            nt_sum_of(nt_sum_of(term(s, 0), negated(product(s, 0, 2, 0))), product(s, 1, 2, 0));
        /* Large products that cancel absorb the first term, even in a double. */
        bool is_real = e.real == a + s->values[2][0] * (s->values[1][0] - a);
        return (nt_estimate){is_real ? e.real : NAN, e.carried, 2 * e.magnitude};
    }
    case NT_SHAPE_REMAINDER: return estimate_remainder(s, result);
    case NT_SHAPE_FRACTION: {
        bool wraps = floor(a - nt_site_reach(s, 0, 0)) != floor(a + nt_site_reach(s, 0, 0));
        return (nt_estimate){a - floor(a), wraps ? 1 : error_at(s, 0, 0), 1};
    }
    case NT_SHAPE_WAVE: {
        double slope = s->op == NT_ALU_fsin || s->op == NT_ALU_fcos ? 1 : 7;
        return (nt_estimate){NAN, slope * error_at(s, 0, 0), 4 * (1 + slope * fabs(a))};
    }
    default: return estimate_by_sampling(s, output, bits, result);
    }
}

bool nt_is_correctly_rounded(const nt_float_site *s) {
    if (s->shape == NT_SHAPE_FUSED)
        return s->op != NT_ALU_ffma_weak && !s->form->may_split;
    /* Unless the header picks a rounding mode, a driver may make it f2f16_rtz. */
    if (s->op == NT_ALU_f2f16)
        return s->form->call.float_controls &
               (NT_FLOAT_CONTROLS_round_even16 | NT_FLOAT_CONTROLS_round_zero16);
    /* We round an integer to the nearest, as Mesa's folder does, but a GPU obeys the header. */
    if (s->shape == NT_SHAPE_CONVERT && !s->any_float &&
        s->form->call.float_controls & NT_FLOAT_CONTROLS_round_zero16 << s->form->dest_bits / 32)
        return false;
    if (s->shape == NT_SHAPE_CONVERT)
        return s->op != NT_ALU_f2fmp && s->op != NT_ALU_i2fmp && s->op != NT_ALU_u2fmp;
    return s->shape == NT_SHAPE_SUM || s->shape == NT_SHAPE_PRODUCT ||
           s->shape == NT_SHAPE_FRACTION;
}

/* A product inside a sum may be rounded by itself, and can then overflow where the sum does not. */
static bool has_overflowing_step(const nt_float_site *s, nt_estimate e) {
    unsigned size = s->form->dest_bits;
    double largest = size == 16 ? 65504 : size == 32 ? FLT_MAX : DBL_MAX;
    if (s->shape == NT_SHAPE_FUSED)
        return fabs(s->values[0][0] * s->values[1][0]) > largest;
    return (s->shape == NT_SHAPE_DOT || s->shape == NT_SHAPE_BLEND) && e.magnitude > largest;
}

static double denormal_product(const nt_float_site *s) {
    double a = fabs(s->values[0][0]), b = fabs(s->values[1][0]);
    return fmin(a, b) < nt_least_normal(s->form->dest_bits) ? a * b : 0;
}

bool nt_bound_error(const nt_float_site *s, unsigned output, double result, nt_exec_value *dest) {
    unsigned size = s->form->dest_bits;
    nt_estimate e = estimate_result(s, output, dest->bits, result);
    bool exact = (s->form->flags & NT_EXACT) == NT_EXACT && e.carried == 0;
    double error = e.carried;
    if (!exact || !nt_is_correctly_rounded(s)) {
        if (has_overflowing_step(s, e))
            return false;
        error += e.magnitude * last_place(size);
        if (fabs(result) < nt_least_normal(size) && e.real != result)
            error += nt_least_normal(size);
    }
    if (s->denormal && s->shape != NT_SHAPE_STAIRS && (!exact || nt_site_is_old(s))) {
        /* It may be taken for zero, and then a product is lost whole. */
        bool multiplies = s->shape == NT_SHAPE_PRODUCT || s->shape == NT_SHAPE_FUSED;
        error +=
            multiplies ? fmax(nt_least_normal(size), denormal_product(s)) : nt_least_normal(size);
    }
    if (!(error <= FLT_MAX / 4))
        return false;
    if (error > 0) {
        bool sharp =
            s->simple && !s->denormal && e.real == result && nt_has_few_digits(result, size);
        /* A blend's products may be rounded though its result is short. */
        sharp &= s->shape != NT_SHAPE_BLEND || nt_has_few_digits(e.magnitude, size);
        dest->error = nt_error_as_float(error);
        dest->flags |= sharp ? 0 : NT_SHADOW_ROUNDED;
    }
    return true;
}
