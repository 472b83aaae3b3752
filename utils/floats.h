/* Floats of 16, 32 and 64 bits, held as their bit patterns. */
#pragma once

#include "utils/base.h"

/* Exact. */
double nt_float_value(uint64_t bits, unsigned bit_size);
/* Rounds once, to nearest even. */
uint64_t nt_float_bits(double value, unsigned bit_size);

static inline unsigned nt_fraction_bits(unsigned size) {
    return size == 16 ? 10 : size == 32 ? 23 : 52;
}
