/* What a predicate says of a value of some size, and whether a value or a range passes that. */
#include "rules/predicates.h"
#include "rules/shapes.h"
#include "utils/floats.h"

static nt_value_test between(uint64_t mask, uint64_t low, uint64_t high) {
    return (nt_value_test){.mask = mask, .low = low, .high = high, .floats = NT_FLOAT_ANY};
}

static nt_value_test outside(uint64_t mask, uint64_t low, uint64_t high) {
    return (nt_value_test){
        .mask = mask, .low = low, .high = high, .outside = true, .floats = NT_FLOAT_ANY};
}

static nt_value_test with_bit_count(uint64_t mask, uint64_t high, bool negate, uint8_t count) {
    return (nt_value_test){
        .mask = mask, .high = high, .negate = negate, .bit_count = count, .floats = NT_FLOAT_ANY};
}

static nt_value_test run_of_ones(nt_value_test test) {
    test.is_run = true;
    return test;
}

/* From -below to above. At 64 bits Mesa's product wraps, so the top bit does not count. */
static nt_value_test around_zero(uint64_t mask, uint64_t below, uint64_t above) {
    return mask <= below + above ? between(0, 0, 0) : outside(mask, above + 1, mask - below);
}

nt_value_test nt_predicate_test(const nt_predicate *predicate, unsigned bit_size) {
    uint64_t all = nt_bit_mask(bit_size), max = all >> 1, bits = predicate->argument & all;
    uint64_t lower = nt_bit_mask(bit_size / 2), upper = all & ~lower;
    switch ((shape)predicate->shape) {
    case FLOATS:
        return (nt_value_test){.floats = (uint16_t)predicate->argument,
                               .channels = predicate->channels};
    case FLOAT_POW2:
        return (nt_value_test){.mask = nt_bit_mask(nt_fraction_bits(bit_size)),
                               .floats = (uint16_t)predicate->argument};
    case ONE_BIT: return with_bit_count(all, all, false, 1);
    case POSITIVE_POW2: return with_bit_count(all, max, false, 1);
    case NEGATIVE_POW2: return with_bit_count(all, max, true, 1);
    case TWO_BITS: return with_bit_count(all, all, false, 2);
    case NOT_ZERO: return outside(all, 0, 0);
    case POSITIVE: return between(all, 1, max);
    case NOT_POSITIVE: return outside(all, 1, max);
    case NEGATIVE: return outside(all, 0, max);
    case NOT_NEGATIVE: return between(all, 0, max);
    case NOT_ALL_ONES: return outside(all, all, all);
    case ZERO_OR_ALL_ONES: return outside(all, 1, all - 1);
    case BELOW: return between(all, 0, NT_MIN(predicate->argument - 1, all));
    case CLEAR: return between(bits, 0, 0);
    case SET: return between(bits, bits, bits);
    case SOME_SET: return outside(bits, 0, 0);
    case UPPER_CLEAR: return between(upper, 0, 0);
    case LOWER_CLEAR: return between(lower, 0, 0);
    case UPPER_SET: return between(upper, upper, upper);
    case LOWER_SET: return between(lower, lower, lower);
    case FITS_16: return around_zero(all, 0x8000, 0xffff);
    case DOUBLED_FITS_16: return around_zero(all & INT64_MAX, 0x4000, 0x7fff);
    case NEGATED_DOUBLED_FITS_16: return around_zero(all & INT64_MAX, 0x7fff, 0x4000);
    /* x is such a mask when its complement is a run that holds the top bit. */
    case LOW_RUN:
        return run_of_ones((nt_value_test){
            .mask = all, .low = max + 1, .high = all, .invert = true, .floats = NT_FLOAT_ANY});
    case RUN: return run_of_ones(between(all, 1, all - 1));
    case ANYTHING: return between(0, 0, 0);
    case NOTHING: break;
    }
    return outside(all, 0, all);
}

bool nt_value_passes(const nt_value_test *test, uint64_t bits, unsigned bit_size) {
    uint64_t y = (test->negate ? -bits : test->invert ? ~bits : bits) & nt_bit_mask(bit_size);
    uint64_t masked = y & test->mask;
    return (test->low <= masked && masked <= test->high) != test->outside &&
           (!test->bit_count || __builtin_popcountll(y) == test->bit_count) &&
           (!test->is_run || !((y + (y & -y)) & y)) &&
           (test->floats == NT_FLOAT_ANY ||
            !(nt_range_of_value(bits, bit_size).floats & ~test->floats));
}

bool nt_range_passes(const nt_value_test *test, nt_range range) {
    if (test->negate || test->bit_count || test->is_run || (range.floats & ~test->floats))
        return false;
    /* No bit is known to be set, so the masked value lies between 0 and this. */
    uint64_t most = range.ones & test->mask;
    return test->outside ? most < test->low : test->low == 0 && most <= test->high;
}
