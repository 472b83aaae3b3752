/* Constants. Mesa shows the same bits in up to four views where they are defined, and in the one
 * that suits the operation where they are used. */
#include <float.h>
#include <math.h>
#include <stdio.h>

#include "printer/internal.h"
#include "utils/floats.h"

typedef enum view { BOOLEAN, PADDED_HEX, HEX, FLOAT, LONG_FLOAT, SIGNED, UNSIGNED } view;

enum { MILLION = 1000000 };

static void put_hex(nt_buf *out, uint64_t value, unsigned digits) {
    nt_buf_puts(out, "0x");
    char *start = nt_buf_reserve(out, digits);
    out->length += digits;
    for (char *at = start + digits; at != start; value >>= 4)
        *--at = "0123456789abcdef"[value & 15];
}

/* A million times `magnitude`, which is below a million, rounded to nearest even. The product of
 * the significand and a million has 73 bits at most, so this is exact. */
static uint64_t millionths(double magnitude) {
    uint64_t bits;
    memcpy(&bits, &magnitude, sizeof bits);
    unsigned shift = 1075 - (unsigned)(bits >> 52);
    if (shift > 74)
        return 0;
    __uint128_t product = (__uint128_t)((bits & nt_bit_mask(52)) | UINT64_C(1) << 52) * MILLION;
    __uint128_t below_half = ((__uint128_t)1 << (shift - 1)) - 1;
    return (uint64_t)((product + below_half + (product >> shift & 1)) >> shift);
}

/* C's %e. The point is ours, since the program around the library may have set a locale. */
static void put_scientific(nt_buf *out, double magnitude) {
    char text[32];
    snprintf(text, sizeof text, "%e", magnitude);
    nt_buf_putc(out, text[0]);
    nt_buf_putc(out, '.');
    nt_buf_puts(out, strrchr(text, 'e') - 6);
}

/* C's %f, likewise. */
static void put_in_full(nt_buf *out, double magnitude) {
    char text[DBL_MAX_10_EXP + 32];
    int length = snprintf(text, sizeof text, "%f", magnitude);
    nt_buf_add(out, text, strspn(text, "0123456789"));
    nt_buf_putc(out, '.');
    nt_buf_puts(out, text + length - 6);
}

static void put_float(nt_buf *out, uint64_t bits, unsigned bit_size, view as) {
    double magnitude = fabs(nt_float_value(bits, bit_size));
    nt_put_if(out, bits >> (bit_size - 1) & 1, "-");
    if (magnitude < MILLION) {
        uint64_t scaled = millionths(magnitude);
        nt_put_unsigned(out, scaled / MILLION);
        nt_buf_putc(out, '.');
        nt_put_digits(out, scaled, 6);
    } else if (isfinite(magnitude) && as == LONG_FLOAT) {
        put_in_full(out, magnitude);
    } else if (isfinite(magnitude)) {
        put_scientific(out, magnitude);
    } else {
        nt_buf_puts(out, isinf(magnitude) ? "inf" : "nan");
    }
}

static void put_component(nt_buf *out, uint64_t bits, unsigned bit_size, view as) {
    switch (as) {
    case BOOLEAN: nt_buf_puts(out, bits & 0xff ? "true" : "false"); break;
    case PADDED_HEX: put_hex(out, bits, bit_size / 4); break;
    case HEX: put_hex(out, bits, (67 - __builtin_clzll(bits | 1)) / 4); break;
    case FLOAT:
    case LONG_FLOAT: put_float(out, bits, bit_size, as); break;
    case SIGNED:
        nt_put_if(out, nt_sign_extend(bits, bit_size) >= 0, "+");
        nt_put_signed(out, nt_sign_extend(bits, bit_size));
        break;
    case UNSIGNED: nt_put_unsigned(out, bits); break;
    }
}

static void put_view(nt_buf *out, const nt_instr *constant, view as) {
    for (unsigned i = 0; i < constant->num_components; i++) {
        nt_put_comma(out, i);
        put_component(out, nt_const_values(constant)[i], constant->bit_size, as);
    }
}

static void put_further_view(nt_buf *out, const nt_instr *constant, view as) {
    nt_put_if(out, constant->num_components == 1, " = ");
    nt_put_if(out, constant->num_components != 1, ") = (");
    put_view(out, constant, as);
}

static bool has_float_size(const nt_instr *constant) {
    return constant->bit_size == 32 || constant->bit_size == 16 || constant->bit_size == 64;
}

static view float_view(const nt_printer *p) {
    return nt_prints_old_form(p, NT_FLOATS_WITHOUT_EXPONENT) ? LONG_FLOAT : FLOAT;
}

static void put_further_views(nt_printer *p, const nt_instr *constant) {
    unsigned usage = nt_constant_usage(p, constant);
    if (has_float_size(constant) && usage != NT_USED_AS_INT)
        put_further_view(p->out, constant, float_view(p));
    if (usage == NT_USED_AS_FLOAT)
        return;
    uint64_t highest = 0;
    for (unsigned i = 0; i < constant->num_components; i++)
        highest = NT_MAX(highest, nt_const_values(constant)[i]);
    if (highest >> (constant->bit_size - 1))
        put_further_view(p->out, constant, SIGNED);
    if (highest >= 10)
        put_further_view(p->out, constant, UNSIGNED);
}

void nt_put_constant(nt_printer *p, const nt_instr *constant) {
    nt_buf_puts(p->out, " (");
    put_view(p->out, constant, constant->bit_size == 1 ? BOOLEAN : PADDED_HEX);
    if (constant->bit_size >= 8 && constant->bit_size <= 64)
        put_further_views(p, constant);
    nt_buf_putc(p->out, ')');
}

static view view_at(nt_printer *p, const nt_use *use) {
    unsigned type = nt_type_base(nt_expected_type(use));
    if (use->def->bit_size == 1 || type == NT_TYPE_bool)
        return BOOLEAN;
    bool is_float =
        type ? type == NT_TYPE_float : nt_constant_usage(p, use->def) == NT_USED_AS_FLOAT;
    return is_float && has_float_size(use->def) ? float_view(p) : HEX;
}

void nt_put_used_constant(nt_printer *p, const nt_use *use) {
    nt_buf_puts(p->out, " (");
    put_view(p->out, use->def, view_at(p, use));
    nt_buf_putc(p->out, ')');
}
