/* Literals, and the arithmetic on them that Mesa's rules leave to Python: `1 << 31`, `2.0 * pi`. */
#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>

#include "rules/language/syntax.h"

static bool set_float(nt_number *number, double value) {
    *number = (nt_number){.is_float = true, .real = value};
    return true;
}

static bool read_name(nt_span name, nt_number *number) {
    if (nt_span_is(name, "inf") || nt_span_is(name, "INFINITY"))
        return set_float(number, INFINITY);
    if (nt_span_is(name, "-inf"))
        return set_float(number, -INFINITY);
    if (nt_span_is(name, "nan") || nt_span_is(name, "NAN") || nt_span_is(name, "NaN"))
        return set_float(number, NAN);
    return nt_span_is(name, "pi") && set_float(number, M_PI);
}

/* The text is terminated somewhere after the token, and the token is the longest number there. */
static bool read_literal(nt_span text, nt_number *number) {
    int prefix = text.length > 2 && text.text[0] == '0' ? text.text[1] | 0x20 : 0;
    int base = prefix == 'x' ? 16 : prefix == 'b' ? 2 : 10;
    if (base == 10 && strspn(text.text, "0123456789") < text.length &&
        !strchr("uUlL", text.text[text.length - 1])) {
        locale_t plain = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0);
        set_float(number, strtod_l(text.text, NULL, plain));
        freelocale(plain);
        return true;
    }
    errno = 0;
    uint64_t bits = strtoull(text.text + (base == 10 ? 0 : 2), NULL, base);
    *number = (nt_number){.is_bits = base != 10, .bits = bits, .real = (double)bits};
    return errno == 0;
}

static bool apply_prefix(nt_span op, nt_number *x) {
    bool complement = nt_span_is(op, "~") && !x->is_float;
    if (!complement && !nt_span_is(op, "-"))
        return false;
    x->bits = -x->bits - complement;
    x->real = x->is_float ? -x->real : 0.0 - x->real - complement;
    return true;
}

static bool apply_bitwise(nt_span op, nt_number *x, nt_number y) {
    if (x->is_float || y.is_float)
        return false;
    bool negative = x->real < 0;
    if (nt_span_is(op, "<<") && y.bits <= 64) {
        x->bits = y.bits == 64 ? 0 : x->bits << y.bits;
        x->real = ldexp(x->real, (int)y.bits);
        return true;
    }
    if (nt_span_is(op, ">>") && y.bits < 64) {
        x->bits = negative ? ~(~x->bits >> y.bits) : x->bits >> y.bits;
    } else if (nt_span_is(op, "&")) {
        x->bits &= y.bits;
        negative &= y.real < 0;
    } else if (nt_span_is(op, "|")) {
        x->bits |= y.bits;
        negative |= y.real < 0;
    } else {
        return false;
    }
    x->real = negative ? (double)(int64_t)x->bits : (double)x->bits;
    return true;
}

static void raise_to(nt_number *x, nt_number y) {
    uint64_t base = x->bits;
    x->is_float |= y.real < 0;
    x->real = pow(x->real, y.real);
    for (x->bits = 1; y.bits; y.bits >>= 1, base *= base)
        x->bits *= y.bits & 1 ? base : 1;
}

static bool apply_binary(nt_span op, nt_number *x, nt_number y) {
    nt_number was = *x;
    x->is_float |= y.is_float;
    x->is_bits |= y.is_bits;
    if (nt_span_is(op, "+")) {
        x->bits += y.bits;
        x->real += y.real;
    } else if (nt_span_is(op, "-")) {
        x->bits -= y.bits;
        x->real -= y.real;
    } else if (nt_span_is(op, "*")) {
        x->bits *= y.bits;
        x->real *= y.real;
    } else if (nt_span_is(op, "/")) {
        set_float(x, was.real / y.real);
    } else if (nt_span_is(op, "**")) {
        raise_to(x, y);
    } else {
        return apply_bitwise(op, x, y);
    }
    return true;
}

static bool is_name(const nt_syntax *syntax, const char *name) {
    return syntax->kind == NT_SYNTAX_NAME && nt_span_is(syntax->text, name);
}

/* float('inf'), float(1 << 24) */
static bool evaluate_call(const nt_syntax *call, nt_number *number) {
    const nt_syntax *argument = call->right;
    if (!is_name(call->left, "float") || !argument || argument->next)
        return false;
    if (argument->kind == NT_SYNTAX_STRING)
        return read_name(argument->text, number);
    return nt_evaluate_number(argument, number) && set_float(number, number->real);
}

bool nt_evaluate_number(const nt_syntax *syntax, nt_number *number) {
    nt_number right;
    switch (syntax->kind) {
    case NT_SYNTAX_NUMBER: return read_literal(syntax->text, number);
    case NT_SYNTAX_NAME: return read_name(syntax->text, number);
    case NT_SYNTAX_MEMBER:
        if (!is_name(syntax->left, "math"))
            return false;
        return nt_span_is(syntax->text, "e") ? set_float(number, M_E)
                                             : read_name(syntax->text, number);
    case NT_SYNTAX_CALL: return evaluate_call(syntax, number);
    case NT_SYNTAX_PREFIX:
        return nt_evaluate_number(syntax->left, number) && apply_prefix(syntax->text, number);
    case NT_SYNTAX_BINARY:
        return nt_evaluate_number(syntax->left, number) &&
               nt_evaluate_number(syntax->right, &right) &&
               apply_binary(syntax->text, number, right);
    default: return false;
    }
}
