#include "exec/script/values.h"

#include <inttypes.h>
#include <stdlib.h>

#include "utils/floats.h"
#include "utils/span.h"

static const struct {
    char scalar[10], prefix[4];
    uint8_t base, bits;
} scalars[] = {
    {"float", "", NT_TYPE_float, 32},        {"double", "d", NT_TYPE_float, 64},
    {"float16_t", "f16", NT_TYPE_float, 16}, {"int", "i", NT_TYPE_int, 32},
    {"uint", "u", NT_TYPE_uint, 32},         {"int8_t", "i8", NT_TYPE_int, 8},
    {"uint8_t", "u8", NT_TYPE_uint, 8},      {"int16_t", "i16", NT_TYPE_int, 16},
    {"uint16_t", "u16", NT_TYPE_uint, 16},   {"int64_t", "i64", NT_TYPE_int, 64},
    {"uint64_t", "u64", NT_TYPE_uint, 64},   {"bool", "b", NT_TYPE_int, 32},
};

static bool take_length(nt_span *text, uint8_t *length) {
    if (!text->length || text->text[0] < '2' || text->text[0] > '4')
        return false;
    *length = (uint8_t)(text->text[0] - '0');
    *text = nt_span_after(*text, 1);
    return true;
}

static bool read_shape(nt_span text, nt_script_type *type) {
    if (nt_span_take(&text, "vec"))
        return take_length(&text, &type->vregs) && !text.length;
    if (!nt_span_take(&text, "mat") || !take_length(&text, &type->columns))
        return false;
    type->vregs = type->columns;
    return (!nt_span_take(&text, "x") || take_length(&text, &type->vregs)) && !text.length;
}

bool nt_read_script_type(nt_span name, nt_script_type *type) {
    for (unsigned i = 0; i < NT_COUNT(scalars); i++) {
        nt_span rest = name;
        *type = (nt_script_type){scalars[i].base, scalars[i].bits, 1, 1};
        if (nt_span_is(name, scalars[i].scalar) ||
            (nt_span_take(&rest, scalars[i].prefix) && read_shape(rest, type)))
            return true;
    }
    return false;
}

bool nt_read_scalar(nt_span text, nt_script_type type, uint64_t *bits) {
    if (type.base != NT_TYPE_float || nt_span_starts(text, "0x")) {
        int64_t number;
        if (!nt_span_to_int(text, &number))
            return false;
        *bits = (uint64_t)number & nt_bit_mask(type.bits);
        return *bits == (uint64_t)number || nt_sign_extend(*bits, type.bits) == number;
    }
    char digits[512], *end;
    if (!text.length || text.length >= sizeof digits)
        return false;
    memcpy(digits, text.text, text.length);
    digits[text.length] = '\0';
    /* A float is rounded once, from the digits. */
    double value = type.bits == 32 ? strtof(digits, &end) : strtod(digits, &end);
    *bits = nt_float_bits(value, type.bits);
    return !*end;
}

void nt_write_scalar(uint64_t bits, nt_script_type type, nt_buf *out) {
    if (type.base == NT_TYPE_float)
        nt_buf_printf(out, "%.*g", type.bits == 64 ? 17 : 9, nt_float_value(bits, type.bits));
    else if (type.base == NT_TYPE_int)
        nt_buf_printf(out, "%" PRId64, nt_sign_extend(bits, type.bits));
    else
        nt_buf_printf(out, "%" PRIu64, bits);
}

static uint32_t word_at(nt_environment *env, nt_address at) {
    return nt_cell_value(env, nt_cell_at(env, at), 0, (nt_input_hint){.bits = 32});
}

void nt_poke(nt_environment *env, nt_address at, uint64_t byte, unsigned bits, uint64_t value) {
    for (; bits; bits -= 8, byte++, value >>= 8) {
        unsigned shift = 8 * (byte % 4);
        at.word = byte / 4;
        uint32_t word = (word_at(env, at) & ~(0xffU << shift)) | (uint32_t)(value & 0xff) << shift;
        nt_env_give(env, &(nt_given){at, word});
    }
}

uint64_t nt_peek(nt_environment *env, nt_address at, uint64_t byte, unsigned bits) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < bits; shift += 8, byte++) {
        at.word = byte / 4;
        value |= (uint64_t)(word_at(env, at) >> 8 * (byte % 4) & 0xff) << shift;
    }
    return value;
}
