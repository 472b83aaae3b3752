/* Predicates as conditions. */
#include "prove/query.h"

/* The magnitudes, in the order of the NT_FLOAT_ bits of one sign. $a is not negative. */
static const struct {
    const char *as_float, *as_real;
} magnitudes[] = {
    {"(fp.isInfinite $a)", "false"},
    {"(and (fp.isNormal $a) (fp.gt $a [1]))", "(> $a 1.0)"},
    {"(fp.eq $a [1])", "(= $a 1.0)"},
    {"(and (fp.isNormal $a) (fp.lt $a [1]))", "(< 0.0 $a 1.0)"},
    {"(fp.isSubnormal $a)", "(< 0.0 $a 1.0)"},
    {"(fp.isZero $a)", "(= $a 0.0)"},
};

static const char *of_one_sign(nt_smt_formula *f, nt_smt_term value, unsigned classes) {
    nt_smt_operation op = {f, .size = value.size, .a = value};
    const char *found = NULL;
    for (unsigned i = 0; i < NT_COUNT(magnitudes); i++) {
        if (classes >> i & 1)
            found = nt_smt_either(
                f, found,
                nt_smt_expand(&op, f->over_reals ? magnitudes[i].as_real : magnitudes[i].as_float));
    }
    return found && !f->over_reals ? nt_smt_both(f, found, nt_smt_expand(&op, "(fp.isPositive $a)"))
                                   : found;
}

const char *in_classes(nt_smt_formula *f, nt_smt_term value, unsigned classes) {
    if (f->over_reals)
        classes &= ~(NT_FLOAT_NAN | NT_FLOAT_INF);
    if (!classes)
        return NULL;
    value = nt_smt_as_number(f, value);
    nt_smt_term negated = nt_smt_number_term(
        nt_smt_let(f, f->over_reals ? "(- %s)" : "(fp.neg %s)", value.text), value.size);
    return nt_smt_either(f,
                         classes & NT_FLOAT_NAN ? nt_smt_let(f, "(fp.isNaN %s)", value.text) : NULL,
                         nt_smt_either(f, of_one_sign(f, value, (classes & NT_FLOAT_PLUS) >> 6),
                                       of_one_sign(f, negated, classes & NT_FLOAT_MINUS)));
}

static const char *passes_as_float(nt_smt_formula *f, nt_smt_term value, unsigned classes) {
    const char *passes = in_classes(f, value, classes);
    if (!passes || (classes & NT_FLOAT_NOT_INTEGRAL))
        return passes ? passes : "false";
    nt_smt_operation op = {f, .size = value.size, .a = nt_smt_as_number(f, value)};
    return nt_smt_both(
        f, passes,
        nt_smt_expand(&op, f->over_reals ? "(is_int $a)" : "(= $a (fp.roundToIntegral RTZ $a))"));
}

static const char *has_bit_count(nt_smt_formula *f, nt_smt_term value, unsigned count) {
    nt_smt_operation op = {f, .size = value.size, .a = value};
    for (unsigned i = 1; i < count; i++)
        op.a.text = nt_smt_expand(&op, "(bvand $a (bvsub $a [1]))");
    return nt_smt_expand(&op, "(and (distinct $a [0]) (= (bvand $a (bvsub $a [1])) [0]))");
}

const char *passes_test(nt_smt_formula *f, nt_smt_term value, const nt_value_test *test) {
    unsigned size = value.size;
    if (test->floats == NT_FLOAT_ANY && !test->mask)
        return "true";
    const char *passes =
        test->floats == NT_FLOAT_ANY ? NULL : passes_as_float(f, value, test->floats);
    if (passes && (!test->mask || f->over_reals))
        return passes;
    nt_smt_term y = nt_smt_as_bits(f, value);
    if (test->negate)
        y = nt_smt_bits_term(nt_smt_let(f, "(bvneg %s)", y.text), size);
    if (test->invert)
        y = nt_smt_bits_term(nt_smt_let(f, "(bvnot %s)", y.text), size);
    /* Adding its lowest bit to a run of ones clears them all. */
    nt_smt_operation run = {.f = f, .size = size, .a = y};
    if (test->is_run)
        passes = nt_smt_both(
            f, passes, nt_smt_expand(&run, "(= (bvand $a (bvadd $a (bvand $a (bvneg $a)))) [0])"));
    const char *masked =
        nt_smt_let(f, "(bvand %s %s)", y.text, nt_smt_known_bits(f, test->mask, size).text);
    const char *inside = nt_smt_let(f, "(and (bvuge %s %s) (bvule %s %s))", masked,
                                    nt_smt_known_bits(f, test->low, size).text, masked,
                                    nt_smt_known_bits(f, test->high, size).text);
    passes = nt_smt_both(f, passes, test->outside ? nt_smt_let(f, "(not %s)", inside) : inside);
    return nt_smt_both(f, passes, test->bit_count ? has_bit_count(f, y, test->bit_count) : NULL);
}

const char *does_not_wrap(nt_smt_formula *f, nt_op op, nt_smt_term a, nt_smt_term b,
                          bool is_signed) {
    nt_smt_operation in = {f, .size = a.size, .a = nt_smt_as_bits(f, a), .b = nt_smt_as_bits(f, b)};
    const char *x = is_signed ? "$A" : "$X", *y = is_signed ? "$B" : "$Y";
    const char *template = op == NT_ALU_ineg ? nt_smt_text_of(f, "(bvneg %s)", x)
                           : op == NT_ALU_ishl
                               ? nt_smt_text_of(f, "(bvshl %s (concat [0] $k))", x)
                               : nt_smt_text_of(f, "(bv%s %s %s)", nt_op_infos[op].name + 1, x, y);
    nt_smt_term exact = nt_smt_bits_term(nt_smt_expand(&in, template), 2 * a.size);
    return nt_smt_let(
        f, "(= %s %s)", exact.text,
        nt_smt_resized(f, nt_smt_resized(f, exact, a.size, false), exact.size, is_signed).text);
}
