#include "utils/floats.h"

#include <math.h>

double nt_half_value(unsigned bits) {
    unsigned exponent = bits >> 10 & 31, fraction = bits & 1023;
    double magnitude = exponent == 31 ? (fraction ? NAN : INFINITY)
                       : exponent     ? (double)((uint64_t)(fraction + 1024) << exponent) * 0x1p-25
                                      : fraction * 0x1p-24;
    return copysign(magnitude, bits & 0x8000 ? -1 : 1);
}

unsigned nt_half_bits(double value) {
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
