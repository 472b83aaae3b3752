/* Decides what is known of the result of a float opcode.
 *
 * Where an operand's interval holds a tie or a pole, or a NaN or an infinity meets an instruction
 * that need not preserve it, nothing is. Otherwise float_error.c bounds the result's error. */
#include <math.h>

#include "exec/env/float_site.h"
#include "utils/floats.h"

static nt_float_shape shape_of(const nt_op_info *info) {
    switch (info->op) {
    case NT_ALU_fadd:
    case NT_ALU_fsub: return NT_SHAPE_SUM;
    case NT_ALU_fmul:
    case NT_ALU_fmulz: return NT_SHAPE_PRODUCT;
    case NT_ALU_ffma:
    case NT_ALU_ffma_weak:
    case NT_ALU_ffmaz:
    case NT_ALU_fmad:
    case NT_ALU_fmadz: return NT_SHAPE_FUSED;
    case NT_ALU_fdot2:
    case NT_ALU_fdot3:
    case NT_ALU_fdot4:
    case NT_ALU_fdot5:
    case NT_ALU_fdot8:
    case NT_ALU_fdot16:
    case NT_ALU_fdot2_replicated:
    case NT_ALU_fdot3_replicated:
    case NT_ALU_fdot4_replicated: return NT_SHAPE_DOT;
    case NT_ALU_flrp: return NT_SHAPE_BLEND;
    case NT_ALU_fdiv:
    case NT_ALU_frcp:
    case NT_ALU_frsq:
    case NT_ALU_fsqrt:
    case NT_ALU_flog2: return NT_SHAPE_QUOTIENT;
    case NT_ALU_fmod:
    case NT_ALU_frem: return NT_SHAPE_REMAINDER;
    case NT_ALU_ffract: return NT_SHAPE_FRACTION;
    case NT_ALU_fsin:
    case NT_ALU_fcos:
    case NT_ALU_fsin_normalized_2_pi:
    case NT_ALU_fcos_normalized_2_pi:
    case NT_ALU_fsin_amd:
    case NT_ALU_fcos_amd:
    case NT_ALU_fsin_mdg:
    case NT_ALU_fcos_mdg:
    case NT_ALU_fsin_agx: return NT_SHAPE_WAVE;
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
    case NT_ALU_b2f64: return NT_SHAPE_PASS;
    case NT_ALU_ffloor:
    case NT_ALU_fceil:
    case NT_ALU_ftrunc:
    case NT_ALU_fround_even:
    case NT_ALU_fsign:
    case NT_ALU_frexp_sig:
    case NT_ALU_slt:
    case NT_ALU_sge:
    case NT_ALU_seq:
    case NT_ALU_sne: return NT_SHAPE_STAIRS;
    case NT_ALU_fcsel:
    case NT_ALU_fcsel_gt:
    case NT_ALU_fcsel_ge:
    case NT_ALU_f2b1:
    case NT_ALU_f2b8:
    case NT_ALU_f2b16:
    case NT_ALU_f2b32: return NT_SHAPE_ZERO_TEST;
    default: return info->flags & NT_CONVERSION ? NT_SHAPE_CONVERT : NT_SHAPE_OTHER;
    }
}

/* Turns the unknown bits of a float into an error where that can be done. */
static bool read_float(nt_float_site *s, nt_exec_value *number, unsigned size, double *value) {
    if (number->float_size != size || number->flags & (NT_SHADOW_LOW | NT_SHADOW_HIGH))
        *number = nt_error_to_bits(*number);
    *value = nt_float_value(number->bits, size);
    uint64_t unknown = number->unknown;
    if (*value == 0 && unknown == UINT64_C(1) << (size - 1)) {
        s->loose_sign = true;
    } else if (unknown && !(number->flags & NT_SHADOW_NAN)) {
        if (unknown >> nt_fraction_bits(size) || !isfinite(*value))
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
    s->denormal |= *value != 0 && fabs(*value) < nt_least_normal(size);
    s->rounded |= (number->flags & NT_SHADOW_ROUNDED) != 0;
    s->simple &= !s->rounded && nt_has_few_digits(*value, size);
    return true;
}

/* False if an operand is unknown. */
static bool read_operands(nt_float_site *s) {
    for (unsigned i = 0; i < s->num_srcs; i++) {
        for (unsigned c = 0; c < s->form->channels[i]; c++) {
            nt_exec_value *number = &s->srcs->at[i][c];
            s->values[i][c] = 0;
            if (nt_is_float_type(s->form->call.info->src_types[i])) {
                if (!read_float(s, number, s->form->src_bits[i], &s->values[i][c]))
                    return false;
            } else if ((*number = nt_error_to_bits(*number)).unknown) {
                return false;
            }
        }
    }
    return true;
}

static bool is_comparison(const nt_float_site *s) {
    const nt_op_info *info = s->form->call.info;
    return s->num_srcs == 2 && nt_is_float_type(info->src_types[0]) &&
           nt_is_float_type(info->src_types[1]) &&
           (nt_type_base(info->dest_type) == NT_TYPE_bool || s->shape == NT_SHAPE_STAIRS);
}

static bool is_near_tie(const nt_float_site *s) {
    if (s->shape == NT_SHAPE_ZERO_TEST)
        return nt_site_reach(s, 0, 0) > 0 && fabs(s->values[0][0]) <= nt_site_reach(s, 0, 0);
    if (s->shape == NT_SHAPE_QUOTIENT || s->shape == NT_SHAPE_REMAINDER || s->op == NT_ALU_fpow) {
        unsigned pole = s->op == NT_ALU_fpow ? 0 : s->num_srcs - 1;
        return nt_site_reach(s, pole, 0) > 0 &&
               fabs(s->values[pole][0]) <= 2 * nt_site_reach(s, pole, 0);
    }
    for (unsigned c = 0; is_comparison(s) && c < s->form->channels[0]; c++) {
        double taint = nt_site_reach(s, 0, c) + nt_site_reach(s, 1, c);
        if (taint > 0 && fabs(s->values[0][c] - s->values[1][c]) <= taint)
            return true;
    }
    return false;
}

/* A sum of short numbers is exact in any order, and so may be compared for equality. But a constant
 * that is moved across the comparison absorbs a gap that is less than the sum's last place. */
static bool has_absorbed_gap(const nt_float_site *s) {
    for (unsigned c = 0; is_comparison(s) && c < s->form->channels[0]; c++) {
        double gap = fabs(s->values[0][c] - s->values[1][c]);
        if (gap > 0 && gap <= s->srcs->at[0][c].error + s->srcs->at[1][c].error)
            return true;
    }
    return false;
}

static bool has_steps(const nt_float_site *s) {
    return s->shape == NT_SHAPE_DOT || s->shape == NT_SHAPE_BLEND ||
           s->shape == NT_SHAPE_REMAINDER || s->shape == NT_SHAPE_WAVE || s->op == NT_ALU_fpow ||
           s->op == NT_ALU_ldexp;
}

/* Whether a result that is not finite comes of such an operand or of a zero divisor, and would be
 * the same however the other operands were rounded. */
static bool is_surely_special(const nt_float_site *s) {
    for (unsigned i = 0; i < s->num_srcs; i++) {
        if (nt_site_reach(s, i, 0) > 0 && fabs(s->values[i][0]) <= nt_site_reach(s, i, 0))
            return false;
    }
    bool has_pole = s->shape == NT_SHAPE_QUOTIENT && s->values[s->num_srcs - 1][0] == 0;
    return !has_steps(s) && (s->nan || s->infinite || has_pole);
}

/* Whether a NaN or an infinity, met or made, frees the compiler from giving this result. */
static bool is_unprotected(const nt_float_site *s, bool reference, double result) {
    unsigned flags = s->form->flags;
    bool special = s->nan || s->infinite;
    /* No language defines a power of a negative number, or 0 to the 0: exp2(y * log2(x)) is a NaN.
     */
    if (s->op == NT_ALU_fpow &&
        (s->values[0][0] < 0 || (s->values[0][0] == 0 && s->values[1][0] == 0)))
        return true;
    /* Nor a quotient whose divisor has no reciprocal among the normal numbers. */
    double divisor = s->op == NT_ALU_fdiv ? fabs(s->values[1][0]) : 0,
           least = nt_least_normal(s->form->dest_bits);
    if (divisor > 0 && isfinite(divisor) && (divisor < least || divisor > 1 / least))
        return true;
    if (!special && isfinite(result))
        return false;
    /* The other shader is excused only for what rounding could have caused. */
    if (!reference && !isfinite(result) && is_surely_special(s))
        return false;
    bool overflows = !special && !(s->zero && s->shape == NT_SHAPE_QUOTIENT);
    bool strict = (flags & NT_EXACT) == NT_EXACT && nt_is_correctly_rounded(s);
    if (has_steps(s) || (s->rounded && !isfinite(result)) || (overflows && !strict))
        return true;
    if (isinf(result) && s->zero && (s->loose_sign || !(flags & NT_PRESERVE_SZ)))
        return true;
    if (!reference)
        return false;
    /* These releases fold a product with zero even when it is exact. */
    if (nt_site_is_old(s) && s->zero &&
        (s->shape == NT_SHAPE_PRODUCT || s->shape == NT_SHAPE_FUSED))
        return true;
    return ((s->nan || isnan(result)) && !(flags & NT_PRESERVE_NAN)) ||
           ((s->infinite || isinf(result)) && !(flags & NT_PRESERVE_INF));
}

static bool zero_has_loose_sign(const nt_float_site *s, bool reference) {
    /* Mesa only prefers that fsign keeps the sign of a zero, and its lowering does not. */
    if (s->op == NT_ALU_fsign && reference)
        return true;
    bool signs_only = s->op == NT_ALU_fneg || s->op == NT_ALU_fabs;
    return s->any_float && (s->loose_sign || !(s->form->flags & NT_PRESERVE_SZ) || has_steps(s) ||
                            (nt_site_is_old(s) && !signs_only));
}

/* Whether the result is the zero that an infinite operand gives, as in 1 / inf or 2 ^ -inf. Nothing
 * is rounded on the way, even by an opcode that is otherwise approximate. */
static bool is_limit(const nt_float_site *s, double result) {
    return result == 0 && s->infinite && !s->rounded &&
           (s->shape == NT_SHAPE_QUOTIENT || s->op == NT_ALU_fexp2);
}

/* No API says how pack_half_2x16 rounds, so a driver may pick the form that rounds to zero. These
 * are the bits in which that form's result could differ from the other's. */
static uint64_t rounding_of_halves(const nt_float_site *s, uint64_t packed) {
    uint64_t changed = 0;
    for (unsigned i = 0; s->op == NT_ALU_pack_half_2x16_rtz_split && i < 2; i++)
        changed |= nt_float_bits(s->values[i][0], 16) << 16 * i ^ (packed & 0xffffU << 16 * i);
    return changed;
}

/* Their results are floats in all but their type. */
static bool gives_small_float(nt_op op) {
    return op == NT_ALU_f2bf || op == NT_ALU_f2e4m3fn || op == NT_ALU_f2e4m3fn_sat ||
           op == NT_ALU_f2e4m3fn_satfn || op == NT_ALU_f2e5m2 || op == NT_ALU_f2e5m2_sat;
}

/* False if nothing is known of it. */
static bool track_output(const nt_float_site *s, bool reference, unsigned output,
                         nt_exec_value *dest) {
    unsigned size = s->form->dest_bits;
    if (!nt_is_float_type(s->form->call.info->dest_type)) {
        if (is_unprotected(s, reference, 0))
            return false;
        uint64_t changed = 0;
        if (s->rounded && !is_comparison(s))
            nt_sample_intervals(s, output, dest->bits, &changed);
        /* Packed floats keep the payload of a NaN and the sign of a zero. */
        bool packs = (s->shape == NT_SHAPE_OTHER && !is_comparison(s) && size > 1) ||
                     gives_small_float(s->op);
        dest->unknown =
            nt_smear_down(changed) | (reference ? 0 : rounding_of_halves(s, dest->bits));
        return !(packs && (s->nan || s->loose_sign));
    }
    double result = nt_float_value(dest->bits, size);
    if (is_unprotected(s, reference, result))
        return false;
    uint64_t sign = UINT64_C(1) << (size - 1);
    dest->float_size = size;
    if (isnan(result)) {
        dest->flags = NT_SHADOW_NAN | (s->nan ? 0 : NT_SHADOW_NEW_NAN);
        dest->unknown = sign | nt_bit_mask(nt_fraction_bits(size));
    } else if (result == 0 && zero_has_loose_sign(s, reference)) {
        dest->unknown = sign;
    }
    return !isfinite(result) || is_limit(s, result) || nt_bound_error(s, output, result, dest);
}

void nt_alu_track_float(const nt_alu_form *form, bool reference, nt_alu_sources *srcs,
                        nt_exec_value *dest) {
    nt_float_site s;
    s.form = form;
    s.srcs = srcs;
    s.op = form->call.info->op;
    s.shape = shape_of(form->call.info);
    s.num_srcs = form->call.info->num_srcs;
    s.any_float = s.nan = s.infinite = s.zero = s.denormal = s.loose_sign = s.rounded = false;
    s.simple = true;
    bool known = read_operands(&s) && !(s.rounded ? is_near_tie(&s) : has_absorbed_gap(&s));
    for (unsigned c = 0; c < form->outputs; c++) {
        if (!known || !track_output(&s, reference, c, &dest[c]))
            dest[c] = (nt_exec_value){dest[c].bits, nt_bit_mask(form->dest_bits)};
    }
}
