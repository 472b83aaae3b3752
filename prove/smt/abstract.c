/* Float arithmetic as unknown functions with some of its laws.
 *
 * A solver turns a product of floats into thousands of gates, and then cannot see that two of them
 * are the same. Most claims need much less: the special cases, the sign, and that a magnitude
 * depends only on magnitudes. So those are spelt out, and the rounded magnitude is left open. The
 * real operation is one choice for it, so `unsat` is a proof, but a model may be false.
 *
 * All of this leans on rounding being symmetric, as it is to nearest and toward zero. */
#include <math.h>

#include "prove/smt/smt.h"

/* The terms that the laws are about. In `op`, a and b are the operands, c is the lesser of their
 * magnitudes and d is the greater. */
typedef struct pair {
    nt_smt_operation op;
    const char *rounding;
    const char *has_nan, *signs_differ;
} pair;

static nt_smt_term number(const pair *p, const char *template) {
    return nt_smt_number_term(nt_smt_expand(&p->op, template), p->op.size);
}

static pair pair_of(const nt_smt_operation *op, nt_smt_term a, nt_smt_term b,
                    const char *rounding) {
    pair p = {.op = *op, .rounding = nt_smt_expand(op, rounding)};
    p.op.a = a;
    p.op.b = b;
    p.op.c = number(&p, "(ite (fp.lt (fp.abs $a) (fp.abs $b)) (fp.abs $a) (fp.abs $b))");
    p.op.d = number(&p, "(ite (fp.lt (fp.abs $a) (fp.abs $b)) (fp.abs $b) (fp.abs $a))");
    p.has_nan = nt_smt_expand(&p.op, "(or (fp.isNaN $a) (fp.isNaN $b))");
    p.signs_differ = nt_smt_expand(&p.op, "(xor (fp.isNegative $a) (fp.isNegative $b))");
    return p;
}

/* Applies the unknown function of that name to `count` floats. Its result is never NaN. */
static const char *unknown(const pair *p, const char *name, unsigned count, const char *arguments) {
    nt_smt_formula *f = p->op.f;
    const char *sort = nt_smt_sort_of(f, p->op.size, true), *domain = sort;
    while (--count)
        domain = nt_smt_text_of(f, "%s %s", domain, sort);
    name = nt_smt_declare(f, nt_smt_text_of(f, "%s.%u.%s", name, p->op.size, p->rounding), domain,
                          sort);
    const char *value = nt_smt_expand(&p->op, nt_smt_text_of(f, "(%s %s)", name, arguments));
    nt_smt_assume(f, nt_smt_let(f, "(not (fp.isNaN %s))", nt_smt_some_float(f, value)));
    f->has_abstracted = true;
    return value;
}

static const char *magnitude(const pair *p, const char *name, unsigned count,
                             const char *arguments) {
    return nt_smt_let(p->op.f, "(fp.abs %s)", unknown(p, name, count, arguments));
}

/* A law about `m`, which holds wherever no operand is NaN. */
static void assume_law(const pair *p, const char *m, const char *law) {
    nt_smt_formula *f = p->op.f;
    nt_smt_assume(f, nt_smt_expand(&p->op, nt_smt_text_of(f, "(let ((m %s)) (or %s %s))", m,
                                                          p->has_nan, law)));
}

static const char *negated_if(const pair *p, const char *condition, const char *value) {
    return nt_smt_let(p->op.f, "(ite %s (fp.neg %s) %s)", condition, value, value);
}

/* `invalid` is where numbers give NaN, and `size` is the magnitude elsewhere; both are templates.
 */
static nt_smt_term finish(const pair *p, const char *invalid, const char *negative,
                          const char *size) {
    nt_smt_formula *f = p->op.f;
    const char *value = negated_if(p, negative, nt_smt_expand(&p->op, size));
    return number(p, nt_smt_text_of(f, "(ite (or %s %s) %s %s)", p->has_nan, invalid,
                                    nt_smt_known_number(f, NAN, p->op.size).text, value));
}

static nt_smt_term product(const nt_smt_operation *op) {
    pair p = pair_of(op, op->a, op->b, "$R");
    const char *m = magnitude(&p, "product", 2, "$c $d");
    assume_law(&p, m,
               "(and (=> (fp.leq $c [1]) (fp.leq m $d)) (=> (fp.leq $d [1]) (fp.leq m $c)) "
               "(=> (fp.geq $d [1]) (fp.geq m $c)) (=> (fp.geq $c [1]) (fp.geq m $d)))");
    return finish(
        &p, "(and (fp.isZero $c) (fp.isInfinite $d))", p.signs_differ,
        nt_smt_text_of(op->f, "(ite (fp.isZero $c) $c (ite (fp.isInfinite $d) $d %s))", m));
}

/* A sum is zero only where the operands cancel, and then it is +0. */
static nt_smt_term sum(const nt_smt_operation *op, nt_smt_term a, nt_smt_term b) {
    nt_smt_formula *f = op->f;
    pair p = pair_of(op, a, b, "$R");
    const char *grown = magnitude(&p, "sum", 2, "$c $d");
    const char *shrunk = magnitude(&p, "difference", 2, "$c $d");
    assume_law(&p, grown, "(fp.geq m $d)");
    assume_law(&p, shrunk, "(fp.isZero $d) (and (fp.leq m $d) (not (fp.isZero m)))");
    const char *cancels =
        nt_smt_expand(&p.op, nt_smt_text_of(f, "(and %s (fp.eq $c $d))", p.signs_differ));
    const char *negative = nt_smt_expand(
        &p.op,
        nt_smt_text_of(f, "(and (not %s) (fp.isNegative (ite (fp.eq (fp.abs $a) $d) $a $b)))",
                       cancels));
    return finish(&p, nt_smt_text_of(f, "(and %s (fp.isInfinite $d))", cancels), negative,
                  nt_smt_text_of(
                      f,
                      "(ite %s [0] (ite (or (fp.isZero $c) (fp.isInfinite $d)) $d (ite %s %s %s)))",
                      cancels, p.signs_differ, shrunk, grown));
}

/* Where the product is exact, fusing changes nothing. Elsewhere a result of zero may come from
 * underflow, which keeps the sign, or from cancelling, which does not; so each sign of the product
 * has an unknown function of its own for that case. */
static nt_smt_term fused(const nt_smt_operation *op) {
    nt_smt_formula *f = op->f;
    pair p = pair_of(op, op->a, op->b, "$R");
    nt_smt_term rounded = product(op);
    const char *c = op->c.text,
               *arguments = nt_smt_text_of(f, "$c $d %s", negated_if(&p, p.signs_differ, c));
    const char *value = unknown(&p, "fused", 3, arguments);
    const char *mirrored = unknown(&p, "fused-negative", 3, arguments);
    nt_smt_assume(f, nt_smt_let(f, "(fp.eq %s (fp.neg %s))", mirrored, value));
    return number(
        &p, nt_smt_text_of(
                f,
                "(ite (or %s (fp.isZero $c) (fp.isInfinite $d) (fp.eq $c [1]) (fp.eq $d [1])) %s "
                "(ite (or (fp.isNaN %s) (fp.isInfinite %s)) %s (ite (fp.isZero %s) %s (ite %s %s "
                "%s))))",
                p.has_nan, sum(op, rounded, op->c).text, c, c, c, c, rounded.text, p.signs_differ,
                mirrored, value));
}

static nt_smt_term quotient(const nt_smt_operation *op, nt_smt_term a, nt_smt_term b) {
    pair p = pair_of(op, a, b, "$Q");
    const char *m = magnitude(&p, "quotient", 2, "(fp.abs $a) (fp.abs $b)");
    return finish(
        &p, "(fp.isZero $d) (fp.isInfinite $c)", p.signs_differ,
        nt_smt_text_of(op->f,
                       "(ite (or (fp.isZero $a) (fp.isInfinite $b)) [0] (ite (or "
                       "(fp.isInfinite $a) (fp.isZero $b)) %s (ite (fp.eq (fp.abs $b) [1]) "
                       "(fp.abs $a) %s)))",
                       nt_smt_known_number(op->f, INFINITY, op->size).text, m));
}

static nt_smt_term root(const nt_smt_operation *op) {
    pair p = pair_of(op, op->a, op->a, "$Q");
    const char *m = magnitude(&p, "root", 1, "$a");
    assume_law(&p, m, "(fp.isNormal m)");
    return finish(&p, "(fp.lt $a [0])", nt_smt_expand(op, "(fp.isNegative $a)"),
                  nt_smt_text_of(op->f, "(ite (or (fp.isZero $a) (fp.isInfinite $a)) $d %s)", m));
}

/* fmulz and ffmaz take a product with zero to be +0. */
static nt_smt_term unless_zero(const nt_smt_operation *op, nt_smt_term then,
                               nt_smt_term otherwise) {
    const char *has_zero = nt_smt_expand(op, "(or (fp.isZero $a) (fp.isZero $b))");
    return nt_smt_number_term(nt_smt_choose(op->f, has_zero, then, otherwise).text, op->size);
}

nt_smt_term nt_smt_define_abstract(const nt_smt_operation *op) {
    nt_smt_formula *f = op->f;
    nt_smt_term none = {0}, b = op->b;
    if (!op->a.is_number || (op->a.is_known && (!b.text || b.is_known)))
        return none;
    switch (op->family) {
    case NT_ALU_fadd: return sum(op, op->a, b);
    case NT_ALU_fsub:
        return sum(op, op->a, nt_smt_number_term(nt_smt_expand(op, "(fp.neg $b)"), b.size));
    case NT_ALU_fmul: return product(op);
    case NT_ALU_fmulz: return unless_zero(op, nt_smt_known_number(f, 0, op->size), product(op));
    case NT_ALU_ffma: return fused(op);
    case NT_ALU_ffmaz:
        return unless_zero(op, sum(op, nt_smt_known_number(f, 0, op->size), op->c), fused(op));
    case NT_ALU_fdiv: return quotient(op, op->a, b);
    case NT_ALU_frcp: return quotient(op, nt_smt_known_number(f, 1, op->size), op->a);
    case NT_ALU_fsqrt: return root(op);
    default: return none;
    }
}
