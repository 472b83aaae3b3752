/* Floats of 16, 32 and 64 bits, held as their bit patterns. */
#pragma once

#include "utils/base.h"

typedef union nt_binary32 {
    float value;
    uint32_t bits;
} nt_binary32;

typedef union nt_binary64 {
    double value;
    uint64_t bits;
} nt_binary64;

double nt_half_value(unsigned bits);
unsigned nt_half_bits(double value);

/* Exact. */
static inline double nt_float_value(uint64_t bits, unsigned bit_size) {
    if (bit_size == 32)
        return (nt_binary32){.bits = (uint32_t)bits}.value;
    return bit_size == 64 ? (nt_binary64){.bits = bits}.value : nt_half_value((unsigned)bits);
}

/* Rounds once, to nearest even. */
static inline uint64_t nt_float_bits(double value, unsigned bit_size) {
    if (bit_size == 32)
        return (nt_binary32){.value = (float)value}.bits;
    return bit_size == 64 ? (nt_binary64){.value = value}.bits : nt_half_bits(value);
}

static inline unsigned nt_fraction_bits(unsigned size) {
    return size == 16 ? 10 : size == 32 ? 23 : 52;
}
