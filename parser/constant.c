/* `load_const` and `undefined`. Mesa shows a constant in several views, of which the first is
 * exact; a hand-written one may be any number, or `true` or `false`. */
#include <stdlib.h>

#include "parser/hand_written.h"
#include "utils/floats.h"

static uint64_t read_integer(nt_parser *p, nt_span text, int64_t value, unsigned bit_size) {
    uint64_t bits = (uint64_t)value & nt_bit_mask(bit_size);
    if (text.text[0] == '-' ? nt_sign_extend(bits, bit_size) != value : bits != (uint64_t)value)
        nt_parse_error(p, text.text, "constant-range", "%.*s does not fit in %u bit%s",
                       NT_SPAN_ARGS(text), bit_size, nt_plural(bit_size));
    return bits;
}

uint64_t nt_parse_scalar(nt_parser *p, nt_span text, unsigned bit_size) {
    int64_t integer;
    if (nt_span_to_int(text, &integer))
        return read_integer(p, text, integer, bit_size);
    if (nt_span_is(text, "true") || nt_span_is(text, "false"))
        return text.text[0] == 't' ? nt_bit_mask(bit_size) : 0;
    char *end = NULL;
    double real = !text.length     ? 0
                  : bit_size == 32 ? strtof(text.text, &end)
                                   : strtod(text.text, &end);
    if (end != nt_span_end(text))
        nt_parse_error(p, text.text, "syntax", "expected a number, 'true' or 'false'");
    else if (strspn(text.text, "+-0123456789") >= text.length ||
             (nt_span_find(text, "0x") && !nt_span_find(text, "p")))
        nt_parse_error(p, text.text, "constant-range", "this integer does not fit in 64 bits");
    else if (bit_size < 16)
        nt_parse_error(p, text.text, "constant-range", "a float has 16, 32 or 64 bits");
    return bit_size < 16 ? 0 : nt_float_bits(real, bit_size);
}

/* Whether one of the views is a million or more, written out. */
static bool has_long_float(nt_span text) {
    size_t digits = 0;
    for (size_t i = 0; i < text.length; i++) {
        if (text.text[i] == '.' && digits > 6)
            return true;
        digits = nt_is_digit(text.text[i]) ? digits + 1 : 0;
    }
    return false;
}

/* Booleans have 1 bit, and numbers 32. */
static void infer_size(nt_parser *p, nt_span text) {
    text = nt_parse_strip(p, text);
    nt_span_take(&text, "(");
    text = nt_span_cut(&text, ')');
    bool is_boolean = nt_span_starts(text, "true") || nt_span_starts(text, "false");
    unsigned count = 0;
    for (; text.length; count++)
        nt_span_cut(&text, ',');
    nt_parse_size(p, line_start(p), is_boolean ? 1 : 32, NT_MAX(count, 1));
}

void nt_parse_constant(nt_parser *p, nt_span text) {
    if (!p->line.bit_size)
        infer_size(p, text);
    if (!nt_parse_expect_result(p, "load_const", true))
        return;
    text = nt_parse_strip(p, text);
    if (nt_may_have(p->shader, NT_FEATURE_old_print_forms) && has_long_float(text))
        nt_parse_saw_old_form(p, NT_FLOATS_WITHOUT_EXPONENT);
    if (nt_span_take(&text, "(")) {
        const char *close = memchr(text.text, ')', text.length);
        if (!close || (close + 1 < nt_span_end(text) && !nt_span_ends(text, ")")))
            nt_parse_error(p, nt_span_end(text), "syntax",
                           "expected ')' at the end of the constant");
        text = close ? nt_span_between(text.text, close) : text;
    }
    nt_instr *constant =
        nt_instr_new(p->fn, NT_OP_load_const, 0, p->line.bit_size, p->line.num_components);
    const char *start = text.text;
    unsigned count = 0;
    for (; text.length; count++) {
        nt_span views = nt_span_cut(&text, ','), first = nt_span_word(&views);
        if (views.length && views.text[0] != '=' && views.text[0] != '/')
            nt_parse_error(p, views.text, "syntax", "expected ',' between the components");
        if (count >= constant->num_components)
            continue;
        nt_const_values(constant)[count] = nt_parse_scalar(p, first, constant->bit_size);
        if (!nt_span_starts(first, "0x"))
            nt_parse_note_integer(p, constant, count, first);
    }
    if (count != constant->num_components)
        nt_parse_error(p, start, "constant-components", "expected %u component%s, found %u",
                       constant->num_components, nt_plural(constant->num_components), count);
    nt_parse_emit(p, constant);
}

void nt_parse_undef(nt_parser *p) {
    if (nt_parse_expect_result(p, "undefined", true))
        nt_parse_emit(
            p, nt_instr_new(p->fn, NT_OP_undefined, 0, p->line.bit_size, p->line.num_components));
}
