/* Floats as keys that keep only their order and their classes.
 *
 * Most claims about floats only compare, select and negate them. On bits, a solver must search to
 * see even that `<` is transitive; on reals it knows. So a float becomes a real:
 *
 *     NaN  0        zero  1        denormals  between 1 and 2        infinity  4096
 *     a normal number: 2048 + its exponent + its fraction
 *
 * with the float's sign. A key is tied to its bits only if they are known, and the keys between
 * those of two floats stand for none. Both only add models, so `unsat` is a proof. The terms are
 * written as for floats, and `fp.` becomes `key.` at the end. */
#include <math.h>

#include "prove/smt/smt.h"
#include "utils/span.h"

static const struct {
    char name[12];
    const char *definition;
} functions[] = {
    {"neg", "((a Real)) Real (- a)"},
    {"abs", "((a Real)) Real (ite (< a 0.0) (- a) a)"},
    {"isNaN", "((a Real)) Bool (= a 0.0)"},
    {"isZero", "((a Real)) Bool (or (= a 1.0) (= a (- 1.0)))"},
    {"isInfinite", "((a Real)) Bool (or (= a 4096.0) (= a (- 4096.0)))"},
    {"isSubnormal", "((a Real)) Bool (or (< 1.0 a 2.0) (< 1.0 (- a) 2.0))"},
    {"isNormal", "((a Real)) Bool (and (< (- 4096.0) a 4096.0) (or (>= a 2.0) (<= a (- 2.0))))"},
    {"isNegative", "((a Real)) Bool (< a 0.0)"},
    {"isPositive", "((a Real)) Bool (> a 0.0)"},
    {"lt", "((a Real) (b Real)) Bool (and (distinct a 0.0) (distinct b 0.0) (< a b) "
           "(not (and (= a (- 1.0)) (= b 1.0))))"},
    {"leq", "((a Real) (b Real)) Bool (and (distinct a 0.0) (distinct b 0.0) "
            "(or (<= a b) (and (= a 1.0) (= b (- 1.0)))))"},
    {"gt", "((a Real) (b Real)) Bool (key.lt b a)"},
    {"geq", "((a Real) (b Real)) Bool (key.leq b a)"},
    {"eq", "((a Real) (b Real)) Bool (and (key.leq a b) (key.leq b a))"},
};

const char *nt_smt_key_of(nt_smt_formula *f, uint64_t bits, unsigned size) {
    double value = fabs(nt_float_value(bits, size));
    unsigned places = nt_fraction_bits(size);
    if (isnan(value))
        return "0.0";
    int whole = isinf(value) ? 4096 : (bits & ~sign_bit(size)) >> places ? 2048 + ilogb(value) : 1;
    double fraction = ldexp((double)(bits & nt_bit_mask(places)), -(int)places);
    /* A binary fraction of n places has as many in decimal. */
    const char *digits = fraction ? nt_smt_text_of(f, "%.*f", (int)places, fraction) + 1 : ".0";
    return nt_smt_let(f, bits & sign_bit(size) ? "(- %d%s)" : "%d%s", whole, digits);
}

const char *nt_smt_some_float(nt_smt_formula *f, const char *value) {
    if (f->over_keys)
        nt_smt_assume(
            f,
            nt_smt_let(f, "(let ((k %s)) (or (= k 0.0) (<= 1.0 k 4096.0) (<= 1.0 (- k) 4096.0)))",
                       value));
    return value;
}

static bool is_defined(nt_span name) {
    for (unsigned i = 0; i < NT_COUNT(functions); i++) {
        if (nt_span_is(name, functions[i].name))
            return true;
    }
    return false;
}

bool nt_smt_write_with_keys(nt_span text, nt_buf *out) {
    bool fits = !nt_span_find(text, "to_fp") && !nt_span_find(text, "fp.to_");
    for (unsigned i = 0; i < NT_COUNT(functions); i++)
        nt_buf_printf(out, "(define-fun key.%s %s)\n", functions[i].name, functions[i].definition);
    for (const char *call; (call = nt_span_find(text, "(fp"));) {
        nt_buf_add(out, text.text, (size_t)(call - text.text));
        nt_buf_puts(out, "(key");
        text = nt_span_between(call + strlen("(fp"), nt_span_end(text));
        fits &= is_defined((nt_span){text.text + 1, strcspn(text.text + 1, " ")});
    }
    nt_buf_add(out, text.text, text.length);
    return fits;
}
