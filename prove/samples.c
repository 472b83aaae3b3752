/* The values that tests are made of. */
#include <math.h>

#include "prove/tester.h"
#include "utils/floats.h"

static const double plain_floats[] = {0, 1, -1, 2, 0.5, -2, -0.5, 3, 4, 0.25, 1.5, -3, 0.75, -1.5};
static const double rough_floats[] = {-0.0, INFINITY, -INFINITY, NAN,   0.1,     -0.1,    2.5,
                                      255,  256,      -128.5,    32768, 0x1p31,  -0x1p31, 0x1p32,
                                      1e-3, 0x1p24,   0x1p63,    65520, 0x1p-14, 0x1p-25};
static const int8_t small_integers[] = {0, 1,  -1, 2,  3,  4,  -2, -4, 5,  7,
                                        8, -8, 15, 16, 24, 31, 32, 33, 63, 64};
static const uint8_t mask_widths[] = {7, 8, 15, 16, 24, 31, 32};

enum { FORMAT_EDGES = 8, SIZE_EDGES = 4 };

static uint64_t format_edge(unsigned index, unsigned size) {
    uint64_t normal = UINT64_C(1) << nt_fraction_bits(size), one = nt_float_bits(1, size);
    uint64_t infinity = nt_float_bits(INFINITY, size);
    uint64_t magnitudes[FORMAT_EDGES] = {1,       infinity - 1, normal,       normal - 1,
                                         one + 1, one - 1,      infinity + 1, infinity - normal};
    return magnitudes[index / 2] | (index % 2 ? sign_bit(size) : 0);
}

static uint64_t float_edge(unsigned index, unsigned size) {
    enum { EARLY = 5 };
    /* The special values come early, for a rule with many variables gets only the first few. */
    if (index < EARLY)
        return nt_float_bits(plain_floats[index], size);
    if ((index -= EARLY) < NT_COUNT(rough_floats))
        return nt_float_bits(rough_floats[index], size);
    if ((index -= NT_COUNT(rough_floats)) < 2 * FORMAT_EDGES)
        return format_edge(index, size);
    return nt_float_bits(plain_floats[index - 2 * FORMAT_EDGES + EARLY], size);
}

static uint64_t integer_edge(unsigned index, unsigned size) {
    uint64_t extremes[SIZE_EDGES] = {sign_bit(size), sign_bit(size) - 1, sign_bit(size) + 1,
                                     UINT64_C(1) << size / 2};
    if (index < NT_COUNT(small_integers))
        return (uint64_t)(int64_t)small_integers[index];
    if ((index -= NT_COUNT(small_integers)) < SIZE_EDGES)
        return extremes[index];
    index -= SIZE_EDGES;
    return nt_bit_mask(mask_widths[index / 2]) + index % 2;
}

unsigned num_edges(unsigned size, bool is_float) {
    if (is_float)
        return NT_COUNT(plain_floats) + NT_COUNT(rough_floats) + 2 * FORMAT_EDGES;
    return size == 1 ? 2 : NT_COUNT(small_integers) + SIZE_EDGES + 2 * NT_COUNT(mask_widths);
}

uint64_t edge_value(unsigned index, unsigned size, bool is_float) {
    return is_float ? float_edge(index, size) : integer_edge(index, size) & nt_bit_mask(size);
}

static uint64_t generate_integer(nt_rng *rng, unsigned size) {
    uint64_t bit = UINT64_C(1) << nt_rng_below(rng, size), any = nt_rng_next(rng);
    switch (nt_rng_below(rng, 10)) {
    case 0: return bit;
    case 1: return -bit;
    case 2: return bit - 1;
    case 3: return bit | UINT64_C(1) << nt_rng_below(rng, size);
    case 4: return any & (bit - 1);
    case 5: return nt_rng_below(rng, size + 2);
    case 6: return any & -bit;
    /* A packed sum overflows only where all its pieces are extreme. */
    case 7: return (any & 2 ? 0x8080808080808080 : 0x8000800080008000) ^ -(any & 1);
    case 8: return (bit - 1) << nt_rng_below(rng, size);
    default: return any;
    }
}

static uint64_t generate_float(nt_rng *rng, unsigned size) {
    double sign = nt_rng_below(rng, 2) ? -1 : 1, unit = (double)(nt_rng_next(rng) >> 11) * 0x1p-53;
    int limit = max_exponent(size), exponent = (int)nt_rng_below(rng, 2 * limit + 1) - limit;
    switch (nt_rng_below(rng, 6)) {
    case 0: return nt_float_bits(sign * unit, size);
    case 1: return nt_float_bits(sign * ldexp(unit, (int)nt_rng_below(rng, 66)), size);
    case 2: return nt_float_bits(sign * nt_rng_below(rng, 600) / 2, size);
    case 3: return nt_float_bits(ldexp(sign, exponent), size);
    case 4: return nt_rng_next(rng) & (sign_bit(size) | nt_bit_mask(nt_fraction_bits(size) + 1));
    default: return nt_rng_next(rng);
    }
}

uint64_t generate_value(nt_rng *rng, unsigned size, bool is_float) {
    /* A field that starts at 0 and fills the word takes two such values at once. */
    const uint64_t limits[] = {0, size - 1, size, UINT64_MAX};
    if (!is_float && !nt_rng_below(rng, 6))
        return limits[nt_rng_below(rng, NT_COUNT(limits))] & nt_bit_mask(size);
    if (nt_rng_below(rng, 2))
        return edge_value(nt_rng_below(rng, num_edges(size, is_float)), size, is_float);
    return (is_float ? generate_float(rng, size) : generate_integer(rng, size)) & nt_bit_mask(size);
}

unsigned num_plain_floats(void) {
    return NT_COUNT(plain_floats) + 1;
}

uint64_t plain_float(unsigned index, unsigned size) {
    return nt_float_bits(index < NT_COUNT(plain_floats) ? plain_floats[index]
                                                        : ldexp(1, max_exponent(size) * 3 / 4),
                         size);
}

uint64_t generate_plain_float(nt_rng *rng, unsigned size) {
    if (nt_rng_below(rng, 2))
        return plain_float(nt_rng_below(rng, num_plain_floats()), size);
    return nt_float_bits(((int)nt_rng_below(rng, 65) - 32) / 4.0, size);
}
