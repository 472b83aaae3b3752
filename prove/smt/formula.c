/* Terms, and their passage between bit vectors, floats and reals. */
#include <inttypes.h>
#include <math.h>

#include "prove/smt/smt.h"
#include "utils/floats.h"

static const char *vtext_of(nt_smt_formula *f, const char *format, va_list args) NT_PRINTF(2, 0);

static const char *vtext_of(nt_smt_formula *f, const char *format, va_list args) {
    nt_buf text = {0};
    nt_buf_vprintf(&text, format, args);
    const char *kept = nt_arena_text(&f->arena, nt_buf_span(&text));
    nt_buf_free(&text);
    return kept;
}

const char *nt_smt_text_of(nt_smt_formula *f, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *text = vtext_of(f, format, args);
    va_end(args);
    return text;
}

static const char **name_slot(nt_smt_formula *f, const char *text) {
    return (const char **)nt_map_slot(&f->arena, &f->names, nt_hash_bytes(text, strlen(text)));
}

const char **nt_smt_note(nt_smt_formula *f, const char *kind, nt_smt_term about) {
    return name_slot(f, nt_smt_text_of(f, "%s of %s", kind, about.text));
}

const char *nt_smt_let(nt_smt_formula *f, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *text = vtext_of(f, format, args), **name = name_slot(f, text);
    va_end(args);
    if (*text != '(')
        return text;
    if (!*name) {
        *name = nt_smt_text_of(f, "t%u", f->num_bindings++);
        nt_buf_printf(&f->bindings, "(let ((%s %s))\n", *name, text);
    }
    return *name;
}

const char *nt_smt_declare(nt_smt_formula *f, const char *name, const char *domain,
                           const char *range) {
    const char **declared = name_slot(f, name);
    if (!*declared)
        nt_buf_printf(&f->declarations, "(declare-fun %s (%s) %s)\n", name, domain, range);
    f->has_functions |= *domain != '\0';
    return *declared = name;
}

const char *nt_smt_to_float(nt_smt_formula *f, const char *name, unsigned size) {
    return nt_smt_text_of(f, "(_ %s %u %u)", name, size - 1 - nt_fraction_bits(size),
                          nt_fraction_bits(size) + 1);
}

const char *nt_smt_sort_of(nt_smt_formula *f, unsigned size, bool is_number) {
    return !is_number                      ? nt_smt_text_of(f, "(_ BitVec %u)", size)
           : f->over_reals || f->over_keys ? "Real"
                                           : nt_smt_to_float(f, "FloatingPoint", size);
}

nt_smt_question nt_smt_pose(nt_smt_formula *f, const char *goal, const char *wanted) {
    nt_smt_question question = {.has_reals = f->over_reals, .has_functions = f->has_functions};
    goal = nt_smt_both(f, f->axioms, goal ? goal : "false");
    if (strcmp(goal, "false") == 0)
        question.answer = NT_SMT_UNSAT;
    nt_buf_printf(&question.problem, "%s(assert\n%s%s", nt_buf_text(&f->declarations),
                  nt_buf_text(&f->bindings), goal);
    for (unsigned i = 0; i <= f->num_bindings; i++)
        nt_buf_putc(&question.problem, ')');
    nt_buf_putc(&question.problem, '\n');
    if (f->has_keys) {
        nt_buf floats = question.problem;
        question.problem = (nt_buf){0};
        question.has_keys = true;
        f->failed |= !nt_smt_write_with_keys(nt_buf_span(&floats), &question.problem);
        nt_buf_free(&floats);
    } else {
        nt_buf_puts(&question.wanted, wanted);
    }
    return question;
}

void nt_smt_free_formula(nt_smt_formula *f) {
    nt_arena_free(&f->arena);
    nt_buf_free(&f->declarations);
    nt_buf_free(&f->bindings);
}

/* `decisive` is the constant that settles the result; the other one changes nothing. */
static const char *joined(nt_smt_formula *f, const char *word, const char *decisive,
                          const char *neutral, const char *a, const char *b) {
    if (!a || !b)
        return a ? a : b;
    if (strcmp(a, decisive) == 0 || strcmp(b, neutral) == 0 || strcmp(a, b) == 0)
        return a;
    if (strcmp(b, decisive) == 0 || strcmp(a, neutral) == 0)
        return b;
    return nt_smt_let(f, "(%s %s %s)", word, a, b);
}

const char *nt_smt_either(nt_smt_formula *f, const char *a, const char *b) {
    return joined(f, "or", "true", "false", a, b);
}

const char *nt_smt_both(nt_smt_formula *f, const char *a, const char *b) {
    return joined(f, "and", "false", "true", a, b);
}

void nt_smt_assume(nt_smt_formula *f, const char *condition) {
    const char **assumed = name_slot(f, nt_smt_text_of(f, "assume %s", condition));
    if (*assumed)
        return;
    *assumed = condition;
    f->axioms = nt_smt_both(f, f->axioms, condition);
}

/* ---- Values */

/* `yes` in the other sort if there is no condition, else a choice between two terms. */
typedef struct nt_smt_origin {
    const char *condition;
    nt_smt_term yes, no;
    const char *bits, *number, *is_computed; /* of a choice, once they have been asked for */
} nt_smt_origin;

static nt_smt_term with_origin(nt_smt_formula *f, nt_smt_term value, nt_smt_origin origin) {
    value.origin = nt_new(&f->arena, nt_smt_origin);
    *value.origin = origin;
    return value;
}

nt_smt_term nt_smt_bits_term(const char *text, unsigned size) {
    return (nt_smt_term){text, (uint8_t)size};
}

nt_smt_term nt_smt_number_term(const char *text, unsigned size) {
    return (nt_smt_term){.text = text, .size = (uint8_t)size, .is_number = true};
}

nt_smt_term nt_smt_known_bits(nt_smt_formula *f, uint64_t bits, unsigned size) {
    bits &= nt_bit_mask(size);
    return (nt_smt_term){.text = nt_smt_let(f, "(_ bv%" PRIu64 " %u)", bits, size),
                         .size = (uint8_t)size,
                         .is_known = true,
                         .bits = bits};
}

nt_smt_term nt_smt_known_number(nt_smt_formula *f, double value, unsigned size) {
    return nt_smt_as_number(f, nt_smt_known_bits(f, nt_float_bits(value, size), size));
}

static const char *real_constant(nt_smt_formula *f, double value) {
    f->failed |= !isfinite(value);
    /* A binary fraction of n places has as many in decimal. */
    int places = 1;
    while (isfinite(value) && ldexp(value, places) != trunc(ldexp(value, places)))
        places++;
    return nt_smt_let(f, value < 0 ? "(- %.*f)" : "%.*f", places, fabs(value));
}

nt_smt_term nt_smt_as_number(nt_smt_formula *f, nt_smt_term value) {
    if (value.is_number)
        return value;
    nt_smt_origin *from = value.origin;
    if (from && !from->condition)
        return from->yes;
    if (from && !from->number) {
        const char *yes = nt_smt_as_number(f, from->yes).text;
        from->number = nt_smt_let(f, "(ite %s %s %s)", from->condition, yes,
                                  nt_smt_as_number(f, from->no).text);
    }
    value = with_origin(f, value, (nt_smt_origin){.yes = value});
    value.is_number = true;
    uint64_t magnitude = value.bits & ~sign_bit(value.size);
    value.is_flushed = value.is_known && (!magnitude || magnitude >> nt_fraction_bits(value.size));
    f->has_keys |= f->over_keys;
    f->has_abstracted |= f->over_keys;
    if (from)
        value.text = from->number;
    else if (f->over_keys && value.is_known)
        value.text = nt_smt_key_of(f, value.bits, value.size);
    else if (f->over_keys)
        value.text = nt_smt_some_float(
            f, nt_smt_declare(f, nt_smt_text_of(f, "key.%s", value.text), "", "Real"));
    else if (!f->over_reals)
        value.text = nt_smt_let(f, "(%s %s)", nt_smt_to_float(f, "to_fp", value.size), value.text);
    else if (value.is_known)
        value.text = real_constant(f, nt_float_value(value.bits, value.size));
    else
        value.text = nt_smt_let(f, "(%s %s)",
                                nt_smt_declare(f, nt_smt_text_of(f, "real%u", value.size),
                                               nt_smt_sort_of(f, value.size, false), "Real"),
                                value.text);
    return value;
}

/* SMT-LIB has no function for this, because a NaN has many bit patterns. */
static const char *bits_of_float(nt_smt_formula *f, nt_smt_term value) {
    const char *sort = nt_smt_sort_of(f, value.size, false);
    const char *bits =
        nt_smt_declare(f, nt_smt_text_of(f, "bits%u.%s", value.size, value.text), "", sort);
    if (f->over_keys)
        return bits;
    const char *nan = nt_smt_declare(f, nt_smt_text_of(f, "nan.%u", value.size), "", sort);
    nt_smt_assume(f, nt_smt_let(f, "(and (= (%s %s) %s) (=> (fp.isNaN %s) (= %s %s)))",
                                nt_smt_to_float(f, "to_fp", value.size), bits, value.text,
                                value.text, bits, nan));
    return bits;
}

nt_smt_term nt_smt_as_bits(nt_smt_formula *f, nt_smt_term value) {
    if (value.is_known)
        return nt_smt_known_bits(f, value.bits, value.size);
    if (!value.is_number)
        return value;
    f->failed |= f->over_reals;
    nt_smt_origin *from = value.origin;
    if (from && !from->condition)
        return from->yes;
    if (from && !from->bits) {
        const char *yes = nt_smt_as_bits(f, from->yes).text;
        from->bits =
            nt_smt_let(f, "(ite %s %s %s)", from->condition, yes, nt_smt_as_bits(f, from->no).text);
    }
    return with_origin(f, nt_smt_bits_term(from ? from->bits : bits_of_float(f, value), value.size),
                       (nt_smt_origin){.yes = value});
}

const char *nt_smt_is_computed(nt_smt_formula *f, nt_smt_term value) {
    nt_smt_origin *from = value.origin;
    if (!from)
        return value.is_number ? "true" : "false";
    if (!from->condition)
        return nt_smt_is_computed(f, from->yes);
    if (!from->is_computed) {
        const char *yes = nt_smt_is_computed(f, from->yes), *no = nt_smt_is_computed(f, from->no);
        from->is_computed =
            strcmp(yes, no) == 0 ? yes : nt_smt_let(f, "(ite %s %s %s)", from->condition, yes, no);
    }
    return from->is_computed;
}

nt_smt_term nt_smt_resized(nt_smt_formula *f, nt_smt_term value, unsigned size, bool is_signed) {
    if (size < value.size)
        return nt_smt_bits_term(nt_smt_let(f, "((_ extract %u 0) %s)", size - 1, value.text), size);
    if (size == value.size)
        return value;
    return nt_smt_bits_term(nt_smt_let(f, "((_ %s_extend %u) %s)", is_signed ? "sign" : "zero",
                                       size - value.size, value.text),
                            size);
}

nt_smt_term nt_smt_choose(nt_smt_formula *f, const char *condition, nt_smt_term yes,
                          nt_smt_term no) {
    if (yes.is_number || no.is_number) {
        yes = nt_smt_as_number(f, yes);
        no = nt_smt_as_number(f, no);
    }
    nt_smt_term chosen = {.text = nt_smt_let(f, "(ite %s %s %s)", condition, yes.text, no.text),
                          .size = yes.size,
                          .is_number = yes.is_number,
                          .is_flushed = yes.is_flushed && no.is_flushed};
    /* Keys and reals are not tied to bits, so a choice of bits must be made again among them. */
    if (!chosen.is_number && !f->over_keys && !f->over_reals)
        return chosen;
    return with_origin(f, chosen, (nt_smt_origin){.condition = condition, .yes = yes, .no = no});
}

nt_smt_term nt_smt_flushed(nt_smt_formula *f, nt_smt_term value) {
    value = nt_smt_as_number(f, value);
    if (value.is_flushed)
        return value;
    nt_smt_term zero = nt_smt_choose(f, nt_smt_let(f, "(fp.isNegative %s)", value.text),
                                     nt_smt_known_number(f, -0.0, value.size),
                                     nt_smt_known_number(f, 0, value.size));
    value = nt_smt_choose(f, nt_smt_let(f, "(fp.isSubnormal %s)", value.text), zero, value);
    value.is_flushed = true;
    return value;
}
