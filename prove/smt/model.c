/* Reads the values that a solver found. A model is a list of pairs:
 *     ((v0.0 #x1f) (v1.0 (_ bv1 1)) (v2.0 (- (/ 1.0 3.0))) (x (fp #b0 #x7f #b000...))) */
#include <math.h>
#include <stdlib.h>

#include "prove/smt/solver.h"
#include "utils/floats.h"
#include "utils/span.h"

/* A parenthesis or a word; empty at the end. */
static nt_span take_token(nt_span *text) {
    while (text->length && strchr(" \t\r\n", *text->text))
        *text = nt_span_after(*text, 1);
    size_t length = 0;
    while (length < text->length && !strchr(" \t\r\n()", text->text[length]))
        length++;
    nt_span token = {text->text, NT_MIN(NT_MAX(length, 1), text->length)};
    *text = nt_span_after(*text, token.length);
    return token;
}

/* Shifts the digits of `#b101` or `#x1f` into `bits`. */
static bool append_digits(nt_span token, uint64_t *bits) {
    unsigned step = nt_span_take(&token, "#b") ? 1 : nt_span_take(&token, "#x") ? 4 : 0;
    for (size_t i = 0; i < token.length; i++) {
        char digit = token.text[i];
        *bits = *bits << step | (uint64_t)(nt_is_digit(digit) ? digit - '0' : (digit & 7) + 9);
    }
    return step;
}

/* `token` is its first. z3 ends a decimal that it has cut short with `?`. */
static bool read_real(nt_span token, nt_span *text, double *value) {
    if (token.length && nt_is_digit(*token.text)) {
        *value = strtod(token.text, NULL);
        return true;
    }
    if (!nt_span_is(token, "("))
        return false;
    nt_span head = take_token(text);
    double divisor = -1;
    bool is_quotient = nt_span_is(head, "/");
    if ((!is_quotient && !nt_span_is(head, "-")) || !read_real(take_token(text), text, value) ||
        (is_quotient && !read_real(take_token(text), text, &divisor)))
        return false;
    *value /= divisor;
    return nt_span_is(take_token(text), ")");
}

/* What follows `(_`: `bv5`, `NaN`, `+zero`, `-oo`. */
static bool read_indexed(nt_span name, unsigned size, uint64_t *bits) {
    if (nt_span_take(&name, "bv")) {
        *bits = strtoull(name.text, NULL, 10);
        return true;
    }
    double sign = nt_span_starts(name, "-") ? -1 : 1;
    double magnitude = nt_span_ends(name, "zero") ? 0 : nt_span_ends(name, "oo") ? INFINITY : NAN;
    *bits = nt_float_bits(copysign(magnitude, sign), NT_MAX(size, 16));
    return !isnan(magnitude) || nt_span_is(name, "NaN");
}

static bool read_value(nt_span text, unsigned size, uint64_t *bits) {
    nt_span token = take_token(&text), rest = text, head = take_token(&rest);
    *bits = nt_span_is(token, "true");
    if (*bits || nt_span_is(token, "false") || append_digits(token, bits))
        return true;
    *bits = 0;
    if (nt_span_is(head, "_"))
        return read_indexed(take_token(&rest), size, bits);
    if (nt_span_is(head, "fp")) {
        bool good = true;
        for (unsigned field = 0; field < 3; field++)
            good &= append_digits(take_token(&rest), bits);
        return good;
    }
    double real;
    if (!read_real(token, &text, &real))
        return false;
    *bits = nt_float_bits(real, NT_MAX(size, 16));
    return true;
}

bool nt_smt_model_value(nt_span model, const char *name, unsigned size, uint64_t *bits) {
    unsigned depth = 0;
    for (nt_span token; (token = take_token(&model)).length;) {
        bool opens = nt_span_is(token, "(");
        depth += opens - nt_span_is(token, ")");
        nt_span rest = model;
        if (opens && depth == 2 && nt_span_is(take_token(&rest), name)) {
            bool found = read_value(rest, size, bits);
            *bits &= nt_bit_mask(size);
            return found;
        }
    }
    return false;
}
