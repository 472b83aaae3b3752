/* Roots, powers and logarithms over the reals. A solver has no theory of the last two, so 2^x is an
 * unknown function, and each use of it brings the laws that are likely to matter there. */
#include <math.h>

#include "prove/smt/smt.h"

enum { MAX_EXPONENT = 16 };

static void undefined_if(nt_smt_operation *op, const char *template) {
    op->undefined = nt_smt_either(op->f, op->undefined, nt_smt_expand(op, template));
}

static const char *root(nt_smt_formula *f, const char *x) {
    const char *r = nt_smt_declare(f, nt_smt_text_of(f, "root.%s", x), "", "Real");
    nt_smt_assume(
        f, nt_smt_let(f, "(or (< %s 0.0) (and (>= %s 0.0) (= (* %s %s) %s)))", x, r, r, r, x));
    return r;
}

static const char *applied(nt_smt_formula *f, const char *name, const char *x) {
    return nt_smt_let(f, "(%s %s)", nt_smt_declare(f, name, "Real", "Real"), x);
}

static const char *power_of_two(nt_smt_formula *f, const char *x) {
    const char *y = applied(f, "power", x);
    nt_smt_assume(f, nt_smt_let(f, "(and (> %s 0.0) (= %s %s) (= (= %s 0.0) (= %s 1.0)))", y,
                                applied(f, "logarithm", y), x, x, y));
    return y;
}

static const char *logarithm(nt_smt_formula *f, const char *x) {
    const char *y = applied(f, "logarithm", x);
    nt_smt_assume(f, nt_smt_let(f, "(=> (> %s 0.0) (= %s %s))", x, power_of_two(f, y), x));
    return y;
}

/* Source languages define a power only for a positive base, and 0 to a positive exponent. */
static const char *power(nt_smt_operation *op) {
    nt_smt_formula *f = op->f;
    undefined_if(op, "(or (< $a 0.0) (and (= $a 0.0) (<= $b 0.0)))");
    double exponent = op->b.is_known ? nt_float_value(op->b.bits, op->size) : 0;
    if (exponent >= 1 && exponent <= MAX_EXPONENT && exponent == trunc(exponent)) {
        const char *product = op->a.text;
        for (int i = 1; i < (int)exponent; i++)
            product = nt_smt_let(f, "(* %s %s)", product, op->a.text);
        return product;
    }
    f->opaque = op->call->info->name;
    const char *scaled = nt_smt_let(f, "(* %s %s)", logarithm(f, op->a.text), op->b.text);
    return nt_smt_let(f, "(ite (= %s 0.0) 0.0 %s)", op->a.text, power_of_two(f, scaled));
}

static const char *definition(nt_smt_operation *op) {
    nt_smt_formula *f = op->f;
    switch (op->family) {
    case NT_ALU_fsqrt: undefined_if(op, "(< $a 0.0)"); return root(f, op->a.text);
    case NT_ALU_frsq:
        undefined_if(op, "(<= $a 0.0)");
        return nt_smt_let(f, "(/ 1.0 %s)", root(f, op->a.text));
    case NT_ALU_fpow: return power(op);
    case NT_ALU_fexp2: f->opaque = op->call->info->name; return power_of_two(f, op->a.text);
    case NT_ALU_flog2:
        f->opaque = op->call->info->name;
        undefined_if(op, "(<= $a 0.0)");
        return logarithm(f, op->a.text);
    case NT_ALU_ldexp:
        f->opaque = op->call->info->name;
        return nt_smt_let(f, "(* %s %s)", op->a.text,
                          power_of_two(f, nt_smt_apply(op, NT_ALU_i2f32, 0, op->b, op->b).text));
    default: return NULL;
    }
}

nt_smt_term nt_smt_define_real(nt_smt_operation *op) {
    return nt_smt_number_term(definition(op), op->dest_size);
}
