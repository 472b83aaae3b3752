#include "utils/floats.h"

#include <math.h>

typedef union {
    float value;
    uint32_t bits;
} binary32;
typedef union {
    double value;
    uint64_t bits;
} binary64;

static double half_value(unsigned bits) {
    unsigned exponent = bits >> 10 & 31, fraction = bits & 1023;
    double magnitude = exponent == 31 ? (fraction ? NAN : INFINITY)
                       : exponent     ? (double)((uint64_t)(fraction + 1024) << exponent) * 0x1p-25
                                      : fraction * 0x1p-24;
    return copysign(magnitude, bits & 0x8000 ? -1 : 1);
}

static unsigned half_bits(double value) {
    unsigned sign = signbit(value) ? 0x8000 : 0;
    double magnitude = fabs(value);
    if (isnan(value))
        return sign | 0x7e00;
    if (magnitude >= 65520)
        return sign | 0x7c00;
    /* A fraction that rounds up to 2048 carries into the exponent, which is what it should do. */
    int exponent = magnitude < 0x1p-14 ? -14 : ilogb(magnitude);
    return sign |
           (((unsigned)(exponent + 14) << 10) + (unsigned)rint(ldexp(magnitude, 10 - exponent)));
}

double nt_float_value(uint64_t bits, unsigned bit_size) {
    if (bit_size == 32)
        return (binary32){.bits = (uint32_t)bits}.value;
    return bit_size == 64 ? (binary64){.bits = bits}.value : half_value((unsigned)bits);
}

uint64_t nt_float_bits(double value, unsigned bit_size) {
    if (bit_size == 32)
        return (binary32){.value = (float)value}.bits;
    return bit_size == 64 ? (binary64){.value = value}.bits : half_bits(value);
}
