/* Shadows outside arithmetic: splitting, joining and comparing. */
#include "exec/env/value.h"

#include <math.h>

#include "utils/floats.h"

enum { HALVES = NT_SHADOW_LOW | NT_SHADOW_HIGH };

/* The high half of a double is read as a double whose low half is zero. */
static double value_of(uint64_t bits, nt_exec_value as) {
    return nt_float_value(as.flags & NT_SHADOW_HIGH ? bits << 32 : bits, as.float_size);
}

static uint64_t bits_of(double value, nt_exec_value as) {
    return nt_float_bits(value, as.float_size) >> (as.flags & NT_SHADOW_HIGH ? 32 : 0);
}

static double cut_off(double value, nt_exec_value as) {
    return as.flags & NT_SHADOW_HIGH ? fabs(value) * 0x1p-19 : 0;
}

uint64_t nt_bits_within_error(nt_exec_value number) {
    if (number.flags & NT_SHADOW_LOW)
        return UINT32_MAX;
    double value = value_of(number.bits, number);
    double reach = NT_SAFETY * number.error + cut_off(value, number);
    return nt_smear_down(1 | (bits_of(value - reach, number) ^ number.bits) |
                         (bits_of(value + reach, number) ^ number.bits));
}

nt_exec_value nt_join_halves(nt_exec_value low, nt_exec_value high) {
    if (!(low.flags & NT_SHADOW_LOW) || !(high.flags & NT_SHADOW_HIGH) || low.error != high.error) {
        low = nt_error_to_bits(low);
        high = nt_error_to_bits(high);
    }
    high.bits = high.bits << 32 | low.bits;
    high.unknown = high.unknown << 32 | low.unknown;
    high.flags = (high.flags | low.flags) & ~HALVES;
    return high;
}

static bool within_error(nt_exec_value before, nt_exec_value after) {
    nt_exec_value as = before.float_size ? before : after;
    double reach = NT_SAFETY * ((double)before.error + after.error);
    if (reach == 0)
        return false;
    if (as.flags & NT_SHADOW_LOW)
        return true;
    if (as.float_size == 16 && (before.bits ^ after.bits) >> 16)
        return false;
    double a = value_of(before.bits, as), b = value_of(after.bits, as);
    return fabs(a - b) <= reach + cut_off(a, as);
}

bool nt_words_agree(nt_exec_value before, nt_exec_value after) {
    uint64_t changed = before.bits ^ after.bits;
    if ((before.flags & (NT_SHADOW_NAN | NT_SHADOW_LOW)) == NT_SHADOW_NAN && !after.unknown)
        return isnan(value_of(after.bits, before));
    /* Any NaN may stand for one that an input held, but a new one not for an integer's bits. */
    if (after.flags & NT_SHADOW_NEW_NAN && !before.float_size && !before.unknown)
        return !changed;
    /* Near a power of two, the least error can flip every bit, so bits do not judge a number. */
    uint64_t unknown = before.unknown | after.unknown;
    bool is_number =
        !before.float_size || !after.float_size || before.float_size == after.float_size;
    if (is_number && !(unknown & ~UINT64_C(0x80000000)))
        return !(changed & ~unknown) || within_error(before, after);
    return within_error(before, after) ||
           !(changed & ~(nt_error_to_bits(before).unknown | nt_error_to_bits(after).unknown));
}
