/* Predicates as conditions. */
#include "prove/smt/smt.h"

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

static const char *of_one_sign(formula *f, term value, unsigned classes) {
    operation op = {f, .size = value.size, .a = value};
    const char *found = NULL;
    for (unsigned i = 0; i < NT_COUNT(magnitudes); i++) {
        if (classes >> i & 1)
            found =
                either(f, found,
                       expand(&op, f->over_reals ? magnitudes[i].as_real : magnitudes[i].as_float));
    }
    return found && !f->over_reals ? both(f, found, expand(&op, "(fp.isPositive $a)")) : found;
}

const char *in_classes(formula *f, term value, unsigned classes) {
    if (f->over_reals)
        classes &= ~(NT_FLOAT_NAN | NT_FLOAT_INF);
    if (!classes)
        return NULL;
    value = as_number(f, value);
    term negated =
        number_term(let(f, f->over_reals ? "(- %s)" : "(fp.neg %s)", value.text), value.size);
    return either(f, classes & NT_FLOAT_NAN ? let(f, "(fp.isNaN %s)", value.text) : NULL,
                  either(f, of_one_sign(f, value, (classes & NT_FLOAT_PLUS) >> 6),
                         of_one_sign(f, negated, classes & NT_FLOAT_MINUS)));
}

static const char *passes_as_float(formula *f, term value, unsigned classes) {
    const char *passes = in_classes(f, value, classes);
    if (!passes || (classes & NT_FLOAT_NOT_INTEGRAL))
        return passes ? passes : "false";
    operation op = {f, .size = value.size, .a = as_number(f, value)};
    return both(f, passes,
                expand(&op, f->over_reals ? "(is_int $a)" : "(= $a (fp.roundToIntegral RTZ $a))"));
}

static const char *has_bit_count(formula *f, term value, unsigned count) {
    operation op = {f, .size = value.size, .a = value};
    for (unsigned i = 1; i < count; i++)
        op.a.text = expand(&op, "(bvand $a (bvsub $a [1]))");
    return expand(&op, "(and (distinct $a [0]) (= (bvand $a (bvsub $a [1])) [0]))");
}

const char *passes_test(formula *f, term value, const nt_value_test *test) {
    unsigned size = value.size;
    const char *passes =
        test->floats == NT_FLOAT_ANY ? NULL : passes_as_float(f, value, test->floats);
    if (passes && (!test->mask || f->over_reals))
        return passes;
    term y = as_bits(f, value);
    if (test->negate)
        y = bits_term(let(f, "(bvneg %s)", y.text), size);
    const char *masked = let(f, "(bvand %s %s)", y.text, known_bits(f, test->mask, size).text);
    const char *inside =
        let(f, "(and (bvuge %s %s) (bvule %s %s))", masked, known_bits(f, test->low, size).text,
            masked, known_bits(f, test->high, size).text);
    passes = both(f, passes, test->outside ? let(f, "(not %s)", inside) : inside);
    return both(f, passes, test->bit_count ? has_bit_count(f, y, test->bit_count) : NULL);
}

const char *does_not_wrap(formula *f, nt_op op, term a, term b, bool is_signed) {
    operation in = {f, .size = a.size, .a = as_bits(f, a), .b = as_bits(f, b)};
    const char *x = is_signed ? "$A" : "$X", *y = is_signed ? "$B" : "$Y";
    const char *template = op == NT_ALU_ineg ? text_of(f, "(bvneg %s)", x)
                           : op == NT_ALU_ishl
                               ? text_of(f, "(bvshl %s (concat [0] $k))", x)
                               : text_of(f, "(bv%s %s %s)", nt_op_infos[op].name + 1, x, y);
    term exact = bits_term(expand(&in, template), 2 * a.size);
    return let(f, "(= %s %s)", exact.text,
               resized(f, resized(f, exact, a.size, false), exact.size, is_signed).text);
}
