/* The conversions between floats and integers, and between sizes of float. smt.h explains the
 * templates. */
#include <math.h>

#include "prove/smt/smt.h"

/* Solvers are very weak between bit vectors and reals. So over the reals, each conversion notes
 * what it was made from, and one that undoes it goes straight back to that. */
enum { WHOLE_SIZE = 65 };

static nt_smt_term from_integer(nt_smt_operation *op, bool is_signed) {
    nt_smt_formula *f = op->f;
    if (!f->over_reals)
        return nt_smt_from_table(op, op->family);
    const char *real = *nt_smt_note(f, is_signed ? "signed value" : "unsigned value", op->a);
    if (real)
        return nt_smt_number_term(real, op->dest_size);
    nt_smt_term made = nt_smt_from_table(op, op->family);
    const char *whole = nt_smt_resized(f, op->a, WHOLE_SIZE, is_signed).text;
    *nt_smt_note(f, "integer", made) = whole;
    return made;
}

static nt_smt_term to_integer(nt_smt_operation *op, nt_smt_term value, bool is_signed) {
    nt_smt_formula *f = op->f;
    unsigned size = op->dest_size;
    const char *whole = *nt_smt_note(f, "integer", value);
    if (whole) {
        nt_smt_term cut = nt_smt_resized(f, nt_smt_bits_term(whole, WHOLE_SIZE), size, false);
        op->undefined = nt_smt_let(f, "(distinct %s %s)", whole,
                                   nt_smt_resized(f, cut, WHOLE_SIZE, is_signed).text);
        return cut;
    }
    double limit = ldexp(1, (int)size - is_signed);
    nt_smt_term wide = nt_smt_apply(op, NT_ALU_f2f64, 0, value, value);
    const char *low = nt_smt_known_number(f, is_signed ? -limit : 0, 64).text;
    op->undefined = nt_smt_let(f,
                               f->over_reals ? "(not (and (>= %s %s) (< %s %s)))"
                                             : "(not (and (fp.geq %s %s) (fp.lt %s %s)))",
                               wide.text, low, wide.text, nt_smt_known_number(f, limit, 64).text);
    if (f->over_reals) {
        const char *real = nt_smt_apply(op, NT_ALU_ftrunc, 0, value, value).text;
        nt_smt_term made =
            nt_smt_bits_term(nt_smt_let(f, "((_ int2bv %u) (to_int %s))", size, real), size);
        /* The other kind of conversion may give the same term, for another range. */
        made.text =
            nt_smt_let(f, is_signed ? "(bvor %s %s)" : "(bvand %s %s)", made.text, made.text);
        *nt_smt_note(f, is_signed ? "signed value" : "unsigned value", made) = real;
        return made;
    }
    /* One bit more holds both kinds. */
    return nt_smt_resized(
        f,
        nt_smt_bits_term(nt_smt_let(f, "((_ fp.to_sbv %u) RTZ %s)", size + 1, value.text),
                         size + 1),
        size, false);
}

static nt_smt_term rounded(nt_smt_operation *op, nt_smt_term value) {
    return nt_smt_apply(op, NT_ALU_fround_even, 0, value, value);
}

/* These have at most 32 bits, so a double holds both limits. */
static nt_smt_term to_clamped_integer(nt_smt_operation *op, bool is_signed) {
    nt_smt_formula *f = op->f;
    double limit = ldexp(1, (int)op->dest_size - is_signed);
    nt_smt_term value = nt_smt_apply(op, NT_ALU_f2f64, 0, op->a, op->a);
    if (!f->over_reals)
        value = nt_smt_choose(f, nt_smt_expand(op, "(fp.isNaN $a)"), nt_smt_known_number(f, 0, 64),
                              value);
    value =
        nt_smt_apply(op, NT_ALU_fmax, 0, value, nt_smt_known_number(f, is_signed ? -limit : 0, 64));
    value = nt_smt_apply(op, NT_ALU_fmin, 0, value, nt_smt_known_number(f, limit - 1, 64));
    return to_integer(op, value, is_signed);
}

nt_smt_term nt_smt_to_norm(nt_smt_operation *op, nt_smt_term value, unsigned bits, bool is_signed) {
    nt_smt_formula *f = op->f;
    if (!f->over_reals)
        op->undefined = nt_smt_either(f, op->undefined, nt_smt_let(f, "(fp.isNaN %s)", value.text));
    if (value.size != 32)
        value = nt_smt_apply(op, NT_ALU_f2f32, 0, value, value);
    value = nt_smt_apply(op, is_signed ? NT_ALU_fsat_signed : NT_ALU_fsat, 0, value, value);
    nt_smt_term scale = nt_smt_known_number(f, (double)nt_bit_mask(bits - is_signed), 32);
    value = rounded(op, nt_smt_apply(op, NT_ALU_fmul, 0, value, scale));
    return nt_smt_resized(f, nt_smt_apply(op, NT_ALU_f2i32, 0, value, value), bits, false);
}

nt_smt_term nt_smt_from_norm(nt_smt_operation *op, nt_smt_term piece, bool is_signed) {
    nt_smt_formula *f = op->f;
    nt_smt_term scale = nt_smt_known_number(f, (double)nt_bit_mask(piece.size - is_signed), 32);
    nt_smt_term whole = nt_smt_resized(f, piece, 32, is_signed);
    whole = nt_smt_apply(op, is_signed ? NT_ALU_i2f32 : NT_ALU_u2f32, 0, whole, whole);
    nt_smt_term value = nt_smt_apply(op, NT_ALU_fdiv, 0, whole, scale);
    return is_signed ? nt_smt_apply(op, NT_ALU_fmax, 0, value, nt_smt_known_number(f, -1, 32))
                     : value;
}

static nt_smt_term quantized(nt_smt_operation *op) {
    if (op->f->over_reals)
        return op->a;
    nt_smt_term least = nt_smt_known_number(op->f, 0x1p-14, op->size);
    const char *template = nt_smt_text_of(op->f,
                                          "(ite (fp.lt (fp.abs $a) %s) (ite (fp.isNegative $a) "
                                          "(fp.neg [0]) [0]) ($F RNE ((_ to_fp 5 11) RNE $a)))",
                                          least.text);
    return nt_smt_number_term(nt_smt_expand(op, template), op->size);
}

static nt_smt_term unpack_half(nt_smt_operation *op, nt_op half, bool flushes) {
    uint32_t controls = (flushes ? UINT32_MAX : op->call->float_controls) & flush_controls(16);
    nt_smt_term bits = nt_smt_apply(op, half, 0, op->a, op->a);
    return nt_smt_apply(op, NT_ALU_f2f32, op->f->over_reals ? 0 : controls, bits, bits);
}

nt_smt_term nt_smt_define_conversion(nt_smt_operation *op) {
    switch (op->family) {
    case NT_ALU_f2i32: return to_integer(op, op->a, true);
    case NT_ALU_f2u32: return to_integer(op, op->a, false);
    case NT_ALU_f2f32:
        if (op->dest_size == op->size)
            return nt_smt_from_table(op, NT_ALU_fcanonicalize);
        return nt_smt_from_table(op, op->dest_size > op->size ? NT_ALU_f2f16_rtne : NT_ALU_f2f32);
    case NT_ALU_i2f32: return from_integer(op, true);
    case NT_ALU_u2f32: return from_integer(op, false);
    case NT_ALU_f2i32_rtne: return to_integer(op, rounded(op, op->a), true);
    case NT_ALU_f2u32_rtne: return to_integer(op, rounded(op, op->a), false);
    case NT_ALU_f2i32_sat: return to_clamped_integer(op, true);
    case NT_ALU_f2u32_sat: return to_clamped_integer(op, false);
    case NT_ALU_fquantize2f16: return quantized(op);
    case NT_ALU_unpack_half_2x16_split_x_flush_to_zero:
        return unpack_half(op, NT_ALU_unpack_32_2x16_split_x, true);
    case NT_ALU_unpack_half_2x16_split_y_flush_to_zero:
        return unpack_half(op, NT_ALU_unpack_32_2x16_split_y, true);
    case NT_ALU_unpack_half_2x16_split_x:
        return unpack_half(op, NT_ALU_unpack_32_2x16_split_x, false);
    case NT_ALU_unpack_half_2x16_split_y:
        return unpack_half(op, NT_ALU_unpack_32_2x16_split_y, false);
    default: return nt_smt_from_table(op, op->family);
    }
}
