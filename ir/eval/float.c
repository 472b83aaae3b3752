/* Float arithmetic and comparisons on one component.
 *
 * Operands are widened to double. It has more than twice the digits of the smaller formats, so a
 * sum, product, quotient or root that is rounded again to nearest is still correctly rounded. */
#include "ir/eval/operands.h"

#include <math.h>

static uint64_t add(const nt_operands *in, double a, double b) {
    if (nt_eval_rounding(in->call, in->size) == NT_ROUND_ZERO)
        return nt_eval_fused(a, 1, b, in->size, NT_ROUND_ZERO);
    return nt_float_bits(a + b, in->size);
}

static uint64_t multiply(const nt_operands *in, double a, double b) {
    /* Adding -0 changes nothing, not even the sign of a zero. */
    if (nt_eval_rounding(in->call, in->size) == NT_ROUND_ZERO)
        return nt_eval_fused(a, b, -0.0, in->size, NT_ROUND_ZERO);
    return nt_float_bits(a * b, in->size);
}

static uint64_t multiply_add(const nt_operands *in, double a, double b, bool fused) {
    unsigned size = in->size;
    double c = nt_float_value(in->c, size);
    if (fused)
        return nt_eval_fused(a, b, c, size, nt_eval_rounding(in->call, size));
    uint64_t product = multiply(in, a, b);
    if (nt_eval_flushes(in->call, size))
        product = nt_eval_flush(product, size);
    return add(in, nt_float_value(product, size), c);
}

static uint64_t remainder_by(const nt_operands *in, double a, double b, double (*whole)(double)) {
    double multiple = nt_eval_step(in, b * whole(nt_eval_step(in, a / b)));
    return nt_eval_result(in, nt_eval_step(in, a - multiple));
}

static uint64_t interpolate(const nt_operands *in, double a, double b) {
    double c = nt_float_value(in->c, in->size);
    double left = nt_eval_step(in, a * nt_eval_step(in, 1 - c)), right = nt_eval_step(in, b * c);
    return nt_eval_result(in, nt_eval_step(in, left + right));
}

static uint64_t scale(const nt_operands *in, double a) {
    int exponent = nt_sign_extend(in->b, nt_type_size(in->call->info->src_types[1]));
    /* Within this limit the smaller formats scale exactly, and beyond it nothing changes. */
    int limit = in->size == 64 ? 4096 : 512;
    return nt_eval_result(in, ldexp(a, NT_MAX(-limit, NT_MIN(exponent, limit))));
}

static uint64_t split(nt_operands *in, double a, bool want_exponent) {
    int exponent;
    double fraction = frexp(a, &exponent);
    if (!want_exponent)
        return nt_float_bits(fraction, in->size);
    return nt_eval_poison_if(in, !isfinite(a), isfinite(a) ? exponent : 0);
}

/* Equal operands differ at most in the sign of a zero. */
static uint64_t minimum(const nt_operands *in, double a, double b) {
    return a == b ? in->a | in->b : a < b || isnan(b) ? in->a : in->b;
}

static uint64_t maximum(const nt_operands *in, double a, double b) {
    return a == b ? in->a & in->b : a > b || isnan(b) ? in->a : in->b;
}

uint64_t nt_eval_float(nt_operands *in) {
    unsigned size = in->size;
    uint64_t sign = UINT64_C(1) << (size - 1);
    double a = nt_float_value(in->a, size), b = nt_float_value(in->b, size);
    bool has_zero = a == 0 || b == 0;
    switch (in->family) {
    case NT_ALU_flt: return nt_eval_truth(a < b);
    case NT_ALU_fge: return nt_eval_truth(a >= b);
    case NT_ALU_feq: return nt_eval_truth(a == b);
    case NT_ALU_fneo: return nt_eval_truth(a < b || a > b);
    case NT_ALU_fltu: return nt_eval_truth(!(a >= b));
    case NT_ALU_fgeu: return nt_eval_truth(!(a < b));
    case NT_ALU_fequ: return nt_eval_truth(!(a < b || a > b));
    case NT_ALU_fneu: return nt_eval_truth(a != b);
    case NT_ALU_ford: return nt_eval_truth(!isunordered(a, b));
    case NT_ALU_funord: return nt_eval_truth(isunordered(a, b));
    case NT_ALU_slt: return nt_float_bits(a < b, size);
    case NT_ALU_sge: return nt_float_bits(a >= b, size);
    case NT_ALU_seq: return nt_float_bits(a == b, size);
    case NT_ALU_sne: return nt_float_bits(a != b, size);
    case NT_ALU_fisfinite: return nt_eval_truth(isfinite(a));
    case NT_ALU_fisnormal: return nt_eval_truth(isfinite(a) && nt_eval_flush(in->a, size) & ~sign);

    case NT_ALU_fcsel: return a != 0 ? in->b : in->c;
    case NT_ALU_fcsel_gt: return a > 0 ? in->b : in->c;
    case NT_ALU_fcsel_ge: return a >= 0 ? in->b : in->c;
    case NT_ALU_fmin: return minimum(in, a, b);
    case NT_ALU_fmax: return maximum(in, a, b);
    case NT_ALU_fsat: return nt_float_bits(a > 1 ? 1 : a > 0 ? a : 0, size);
    case NT_ALU_fsat_signed: return nt_float_bits(a > 1 ? 1 : a > -1 ? a : -1, size);
    case NT_ALU_fclamp_pos: return a > 0 ? in->a : 0;
    case NT_ALU_fsign: return a == 0 ? in->a : nt_float_bits((a > 0) - (a < 0), size);
    case NT_ALU_fcanonicalize: return in->a;
    case NT_ALU_fneg: return in->a ^ sign;
    case NT_ALU_fabs: return in->a & ~sign;
    case NT_ALU_fcopysign_pco: in->unspecified = isnan(b); return (in->a & ~sign) | (in->b & sign);

    case NT_ALU_fadd: return add(in, a, b);
    case NT_ALU_fsub: return add(in, a, -b);
    case NT_ALU_fmul: return multiply(in, a, b);
    case NT_ALU_fmulz: return has_zero ? 0 : multiply(in, a, b);
    case NT_ALU_fmul_rtz: return nt_eval_fused(a, b, -0.0, size, NT_ROUND_ZERO);
    case NT_ALU_ffma: return multiply_add(in, a, b, true);
    case NT_ALU_fmad: return multiply_add(in, a, b, false);
    case NT_ALU_ffmaz: return multiply_add(in, has_zero ? 0 : a, has_zero ? 0 : b, true);
    case NT_ALU_fmadz: return multiply_add(in, has_zero ? 0 : a, has_zero ? 0 : b, false);
    case NT_ALU_fdiv: return nt_eval_result(in, a / b);
    case NT_ALU_frcp: return nt_eval_result(in, 1 / a);
    case NT_ALU_fsqrt: return nt_eval_result(in, sqrt(a));
    case NT_ALU_fmod: return remainder_by(in, a, b, floor);
    case NT_ALU_frem: return remainder_by(in, a, b, trunc);
    case NT_ALU_flrp: return interpolate(in, a, b);
    case NT_ALU_ldexp: return scale(in, a);
    case NT_ALU_frexp_sig: return split(in, a, false);
    case NT_ALU_frexp_exp: return split(in, a, true);
    case NT_ALU_fddx: return isfinite(a) ? 0 : nt_float_bits(NAN, size);

    case NT_ALU_ftrunc: return nt_float_bits(trunc(a), size);
    case NT_ALU_ffloor: return nt_float_bits(floor(a), size);
    case NT_ALU_fceil: return nt_float_bits(ceil(a), size);
    case NT_ALU_fround_even: return nt_float_bits(rint(a), size);
    case NT_ALU_ffract: return nt_eval_result(in, nt_eval_step(in, a - floor(a)));

    case NT_ALU_frsq: return nt_eval_result(in, 1 / sqrt(a));
    case NT_ALU_fexp2: return nt_eval_result(in, exp2(a));
    case NT_ALU_flog2: return nt_eval_result(in, log2(a));
    case NT_ALU_fpow: return nt_eval_result(in, pow(a, b));
    case NT_ALU_fsin: return nt_eval_result(in, sin(a));
    case NT_ALU_fcos: return nt_eval_result(in, cos(a));
    case NT_ALU_fsin_normalized_2_pi: return nt_eval_result(in, sin(2 * M_PI * a));
    case NT_ALU_fcos_normalized_2_pi: return nt_eval_result(in, cos(2 * M_PI * a));
    case NT_ALU_fsin_mdg: return nt_eval_result(in, sin(M_PI * a));
    case NT_ALU_fcos_mdg: return nt_eval_result(in, cos(M_PI * a));
    case NT_ALU_fsin_agx: return nt_eval_result(in, sin(M_PI_2 * a));
    default: return nt_eval_convert(in);
    }
}
