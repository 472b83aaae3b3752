/* Terms, and their passage between bit vectors, floats and reals. */
#include <inttypes.h>
#include <math.h>

#include "prove/smt/smt.h"
#include "utils/floats.h"

static const char *vtext_of(formula *f, const char *format, va_list args) NT_PRINTF(2, 0);

static const char *vtext_of(formula *f, const char *format, va_list args) {
    nt_buf text = {0};
    nt_buf_vprintf(&text, format, args);
    const char *kept = nt_arena_text(&f->arena, nt_buf_span(&text));
    nt_buf_free(&text);
    return kept;
}

const char *text_of(formula *f, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *text = vtext_of(f, format, args);
    va_end(args);
    return text;
}

static const char **name_slot(formula *f, const char *text) {
    return (const char **)nt_map_slot(&f->arena, &f->names, nt_hash_bytes(text, strlen(text)));
}

const char *let(formula *f, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *text = vtext_of(f, format, args), **name = name_slot(f, text);
    va_end(args);
    if (*text != '(')
        return text;
    if (!*name) {
        *name = text_of(f, "t%u", f->num_bindings++);
        nt_buf_printf(&f->bindings, "(let ((%s %s))\n", *name, text);
    }
    return *name;
}

const char *declare(formula *f, const char *name, const char *domain, const char *range) {
    const char **declared = name_slot(f, name);
    if (!*declared)
        nt_buf_printf(&f->declarations, "(declare-fun %s (%s) %s)\n", name, domain, range);
    return *declared = name;
}

const char *to_float(formula *f, const char *name, unsigned size) {
    return text_of(f, "(_ %s %u %u)", name, size - 1 - nt_fraction_bits(size),
                   nt_fraction_bits(size) + 1);
}

const char *sort_of(formula *f, unsigned size, bool is_number) {
    return !is_number      ? text_of(f, "(_ BitVec %u)", size)
           : f->over_reals ? "Real"
                           : to_float(f, "FloatingPoint", size);
}

void write_script(formula *f, const char *goal, const char *wanted, nt_buf *out) {
    goal = both(f, f->axioms, goal ? goal : "false");
    nt_buf_printf(out,
                  "(set-option :pp.decimal true)\n(set-option :pp.decimal_precision 40)\n"
                  "%s(assert\n%s%s",
                  nt_buf_text(&f->declarations), nt_buf_text(&f->bindings), goal);
    for (unsigned i = 0; i <= f->num_bindings; i++)
        nt_buf_putc(out, ')');
    nt_buf_puts(out, "\n(check-sat)\n");
    if (*wanted)
        nt_buf_printf(out, "(get-value (%s))\n", wanted);
}

void free_formula(formula *f) {
    nt_arena_free(&f->arena);
    nt_buf_free(&f->declarations);
    nt_buf_free(&f->bindings);
}

const char *either(formula *f, const char *a, const char *b) {
    return !a ? b : !b || a == b ? a : let(f, "(or %s %s)", a, b);
}

const char *both(formula *f, const char *a, const char *b) {
    return !a ? b : !b || a == b ? a : let(f, "(and %s %s)", a, b);
}

/* ---- Values */

term bits_term(const char *text, unsigned size) {
    return (term){text, (uint8_t)size};
}

term number_term(const char *text, unsigned size) {
    return (term){text, (uint8_t)size, true};
}

term known_bits(formula *f, uint64_t bits, unsigned size) {
    bits &= nt_bit_mask(size);
    return (term){let(f, "(_ bv%" PRIu64 " %u)", bits, size), (uint8_t)size, false, true, bits};
}

term known_number(formula *f, double value, unsigned size) {
    return as_number(f, known_bits(f, nt_float_bits(value, size), size));
}

static const char *real_constant(formula *f, double value) {
    f->failed |= !isfinite(value);
    /* A binary fraction of n places has as many in decimal. */
    int places = 1;
    while (isfinite(value) && ldexp(value, places) != trunc(ldexp(value, places)))
        places++;
    return let(f, value < 0 ? "(- %.*f)" : "%.*f", places, fabs(value));
}

term as_number(formula *f, term value) {
    if (value.is_number)
        return value;
    value.is_number = true;
    if (!f->over_reals)
        value.text = let(f, "(%s %s)", to_float(f, "to_fp", value.size), value.text);
    else if (value.is_known)
        value.text = real_constant(f, nt_float_value(value.bits, value.size));
    else
        value.text =
            let(f, "(%s %s)",
                declare(f, text_of(f, "real%u", value.size), sort_of(f, value.size, false), "Real"),
                value.text);
    return value;
}

term as_bits(formula *f, term value) {
    if (value.is_known)
        return known_bits(f, value.bits, value.size);
    if (!value.is_number)
        return value;
    f->failed |= f->over_reals;
    return bits_term(let(f, "(fp.to_ieee_bv %s)", value.text), value.size);
}

term resized(formula *f, term value, unsigned size, bool is_signed) {
    if (size < value.size)
        return bits_term(let(f, "((_ extract %u 0) %s)", size - 1, value.text), size);
    if (size == value.size)
        return value;
    return bits_term(
        let(f, "((_ %s_extend %u) %s)", is_signed ? "sign" : "zero", size - value.size, value.text),
        size);
}

term choose(formula *f, const char *condition, term yes, term no) {
    if (yes.is_number || no.is_number) {
        yes = as_number(f, yes);
        no = as_number(f, no);
    }
    return (term){let(f, "(ite %s %s %s)", condition, yes.text, no.text), yes.size, yes.is_number};
}

term flushed(formula *f, term value) {
    if (value.is_flushed)
        return value;
    value = as_number(f, value);
    term zero = choose(f, let(f, "(fp.isNegative %s)", value.text),
                       known_number(f, -0.0, value.size), known_number(f, 0, value.size));
    value = choose(f, let(f, "(fp.isSubnormal %s)", value.text), zero, value);
    value.is_flushed = true;
    return value;
}
