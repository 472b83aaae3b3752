/* The table of predicates. Where Mesa has a name, it has Mesa's meaning, with one difference: a
 * denormal does not count as being other than zero, for it may be flushed. */
#include "rules/predicates.h"

typedef enum shape {
    FLOATS,     /* in the classes `argument` */
    FLOAT_POW2, /* that, with no fraction bits */
    ONE_BIT,
    POSITIVE_POW2,
    NEGATIVE_POW2, /* but not the most negative number */
    TWO_BITS,
    NOT_ZERO,
    POSITIVE,
    NOT_POSITIVE,
    NEGATIVE,
    NOT_NEGATIVE,
    NOT_ALL_ONES,
    ZERO_OR_ALL_ONES,
    BELOW, /* `argument`, as unsigned */
    CLEAR, /* the bits `argument` */
    SET,
    SOME_SET,
    UPPER_CLEAR,
    LOWER_CLEAR,
    UPPER_SET,
    LOWER_SET,
    FITS_16, /* as signed or as unsigned */
} shape;

enum {
    NUMBER = NT_FLOAT_ANY & ~NT_FLOAT_NAN,
    FINITE = NUMBER & ~NT_FLOAT_INF,
    NONZERO = NT_FLOAT_ANY & ~(NT_FLOAT_ZERO | NT_FLOAT_DENORMAL),
    GE_ZERO = (NT_FLOAT_ANY & ~NT_FLOAT_MINUS) | NT_FLOAT_NEG_ZERO,
    LE_ZERO = (NT_FLOAT_ANY & ~NT_FLOAT_PLUS) | NT_FLOAT_POS_ZERO,
    UNIT = NUMBER & ~(NT_FLOAT_INF | NT_FLOAT_LARGE),
};

#define FLOAT(kind, name, classes)                                                                 \
    { name, NT_PREDICATE_##kind, NT_TYPE_float, FLOATS, false, classes }
#define FLOAT_POWER(name, classes)                                                                 \
    { name, NT_PREDICATE_CONSTANT, NT_TYPE_float, FLOAT_POW2, false, (classes)&FINITE &NONZERO }
#define INT(kind, name, shape, argument)                                                           \
    { name, NT_PREDICATE_##kind, NT_TYPE_int, shape, false, argument }
#define IS(kind, name, argument)                                                                   \
    { name, NT_PREDICATE_##kind, 0, 0, false, argument }
#define NOT(kind, name, argument)                                                                  \
    { name, NT_PREDICATE_##kind, 0, 0, true, argument }

const nt_predicate nt_predicates[] = {
    {""},
    INT(CONSTANT, "is_pow2", ONE_BIT, 0),
    FLOAT_POWER("is_pow2", NT_FLOAT_ANY),
    INT(CONSTANT, "is_pos_power_of_two", POSITIVE_POW2, 0),
    {"is_pos_power_of_two", NT_PREDICATE_CONSTANT, NT_TYPE_uint, ONE_BIT},
    FLOAT_POWER("is_pos_power_of_two", GE_ZERO),
    INT(CONSTANT, "is_neg_power_of_two", NEGATIVE_POW2, 0),
    FLOAT_POWER("is_neg_power_of_two", LE_ZERO),
    INT(CONSTANT, "is_bitcount2", TWO_BITS, 0),
    INT(CONSTANT, "is_not_uint_max", NOT_ALL_ONES, 0),
    INT(CONSTANT, "is_odd", SET, 1),
    INT(CONSTANT, "is_5lsb_not_zero", SOME_SET, 0x1f),
    INT(CONSTANT, "is_first_5_bits_uge_2", SOME_SET, 0x1e),
    INT(CONSTANT, "is_upper_half_negative_one", UPPER_SET, 0),
    INT(CONSTANT, "is_lower_half_negative_one", LOWER_SET, 0),
    INT(CONSTANT, "is_16_bits", FITS_16, 0),
    FLOAT(CONSTANT, "is_nan", NT_FLOAT_NAN),
    FLOAT(CONSTANT, "is_negative_zero", NT_FLOAT_NEG_ZERO),
    FLOAT(CONSTANT, "is_gt_0_and_lt_1", NT_FLOAT_POS_FRACTION | NT_FLOAT_NOT_INTEGRAL),

    INT(RANGE, "is_upper_half_zero", UPPER_CLEAR, 0),
    INT(RANGE, "is_lower_half_zero", LOWER_CLEAR, 0),
    INT(RANGE, "is_unsigned_multiple_of_2", CLEAR, 1),
    INT(RANGE, "is_unsigned_multiple_of_4", CLEAR, 3),
    INT(RANGE, "is_unsigned_multiple_of_8", CLEAR, 7),
    INT(RANGE, "is_unsigned_multiple_of_16", CLEAR, 15),
    INT(RANGE, "is_unsigned_multiple_of_32", CLEAR, 31),
    INT(RANGE, "is_unsigned_multiple_of_64", CLEAR, 63),
    INT(RANGE, "is_ult_2", BELOW, 2),
    INT(RANGE, "is_ult_32", BELOW, 32),
    INT(RANGE, "is_ult_256", BELOW, 256),
    INT(RANGE, "is_ult_65536", BELOW, 65536),
    INT(RANGE, "is_ult_0x1000000", BELOW, 0x1000000),
    INT(RANGE, "is_ult_0xfffc07fc", BELOW, 0xfffc07fc),
    INT(RANGE, "is_not_zero", NOT_ZERO, 0),
    INT(RANGE, "is_gt_zero", POSITIVE, 0),
    INT(RANGE, "is_lt_zero", NEGATIVE, 0),
    INT(RANGE, "is_not_negative", NOT_NEGATIVE, 0),
    INT(RANGE, "is_not_positive", NOT_POSITIVE, 0),
    /* As in Mesa, these five say nothing about NaN. */
    FLOAT(RANGE, "is_not_zero", NONZERO),
    FLOAT(RANGE, "is_gt_zero", GE_ZERO &NONZERO),
    FLOAT(RANGE, "is_lt_zero", LE_ZERO &NONZERO),
    FLOAT(RANGE, "is_not_negative", GE_ZERO),
    FLOAT(RANGE, "is_not_positive", LE_ZERO),
    FLOAT(RANGE, "is_a_number", NUMBER),
    FLOAT(RANGE, "is_a_number_not_zero", NUMBER &NONZERO),
    FLOAT(RANGE, "is_a_number_gt_zero", NUMBER &GE_ZERO &NONZERO),
    FLOAT(RANGE, "is_a_number_lt_zero", NUMBER &LE_ZERO &NONZERO),
    FLOAT(RANGE, "is_a_number_not_negative", NUMBER &GE_ZERO),
    FLOAT(RANGE, "is_a_number_not_positive", NUMBER &LE_ZERO),
    FLOAT(RANGE, "is_finite", FINITE),
    FLOAT(RANGE, "is_finite_not_zero", FINITE &NONZERO),
    FLOAT(RANGE, "is_integral",
          NT_FLOAT_ANY & ~(NT_FLOAT_NOT_INTEGRAL | NT_FLOAT_FRACTION | NT_FLOAT_DENORMAL)),
    FLOAT(RANGE, "is_zero_to_one", UNIT &GE_ZERO),
    FLOAT(RANGE, "is_sign_clear", NT_FLOAT_ANY & ~NT_FLOAT_MINUS),
    FLOAT(RANGE, "is_not_denormal", NT_FLOAT_ANY & ~NT_FLOAT_DENORMAL),

    INT(BOOLEAN, "@bool", ZERO_OR_ALL_ONES, 0),
    IS(TYPED, "@float", NT_TYPE_float),
    IS(TYPED, "@int", NT_TYPE_int),
    IS(TYPED, "@uint", NT_TYPE_uint),

    IS(NO_SIGNED_WRAP, "no_signed_wrap", 0),
    IS(NO_UNSIGNED_WRAP, "no_unsigned_wrap", 0),
    IS(USED_AS_FLOAT, "is_only_used_as_float", 0),
    IS(USED_AS_FLOAT_NSZ, "is_only_used_as_float_nsz", 0),
    IS(LOW_BITS_USED, "only_lower_8_bits_used", 8),
    IS(LOW_BITS_USED, "only_lower_16_bits_used", 16),
    IS(USED_ONCE, "is_used_once", 0),
    NOT(USED_ONCE, "is_used_more_than_once", 0),
    IS(USED_BY_IF, "is_used_by_if", 0),
    NOT(USED_BY_IF, "is_not_used_by_if", 0),
    IS(ONLY_USED_BY_IF, "is_only_used_by_if", 0),
    IS(ONLY_USED_BY, "is_only_used_by_fadd", NT_ALU_fadd),
    IS(ONLY_USED_BY, "is_only_used_by_iadd", NT_ALU_iadd),
    IS(ONLY_USED_BY, "is_only_used_by_iand", NT_ALU_iand),
    IS(ONLY_USED_BY, "is_only_used_by_ior", NT_ALU_ior),
    NOT(ONLY_USED_BY, "is_used_by_non_fsat", NT_ALU_fsat),
    IS(IS_CONSTANT, "is_const", 0),
    NOT(IS_CONSTANT, "is_not_const", 0),
    NOT(IS_ZERO, "is_not_const_zero", 0),
    IS(MADE_BY, "is_fmul", NT_ALU_fmul),
    NOT(MADE_BY, "is_not_fmul", NT_ALU_fmul),
    IS(MADE_BY, "is_fsign", NT_ALU_fsign),
    NOT(MADE_BY_OR_CONST, "is_not_const_and_not_fsign", NT_ALU_fsign),
    IS(SCALAR, "is_scalar", 0),
};

const unsigned nt_num_predicates = NT_COUNT(nt_predicates);

unsigned nt_find_predicate(nt_span name, unsigned reads) {
    unsigned first = 0;
    for (unsigned i = 1; i < NT_COUNT(nt_predicates); i++) {
        if (!nt_span_is(name, nt_predicates[i].name))
            continue;
        if (nt_predicates[i].reads == reads)
            return i;
        if (!first)
            first = i;
    }
    return first;
}

static nt_value_test between(uint64_t mask, uint64_t low, uint64_t high) {
    return (nt_value_test){mask, low, high, .floats = NT_FLOAT_ANY};
}

static nt_value_test outside(uint64_t mask, uint64_t low, uint64_t high) {
    return (nt_value_test){mask, low, high, .outside = true, .floats = NT_FLOAT_ANY};
}

static nt_value_test with_bit_count(uint64_t mask, uint64_t high, bool negate, uint8_t count) {
    return (nt_value_test){mask, 0, high, negate, .bit_count = count, .floats = NT_FLOAT_ANY};
}

nt_value_test nt_predicate_test(const nt_predicate *predicate, unsigned bit_size) {
    uint64_t all = nt_bit_mask(bit_size), max = all >> 1, bits = predicate->argument & all;
    uint64_t lower = nt_bit_mask(bit_size / 2), upper = all & ~lower;
    switch ((shape)predicate->shape) {
    case FLOATS: return (nt_value_test){.floats = (uint16_t)predicate->argument};
    case FLOAT_POW2:
        return (nt_value_test){nt_bit_mask(bit_size == 16   ? 10
                                           : bit_size == 32 ? 23
                                                            : 52),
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
    case FITS_16: break;
    }
    return bit_size <= 16 ? between(0, 0, 0) : outside(all, 0x10000, all - 0x8000);
}

bool nt_value_passes(const nt_value_test *test, uint64_t bits, unsigned bit_size) {
    uint64_t y = (test->negate ? -bits : bits) & nt_bit_mask(bit_size), masked = y & test->mask;
    return (test->low <= masked && masked <= test->high) != test->outside &&
           (!test->bit_count || __builtin_popcountll(y) == test->bit_count) &&
           (test->floats == NT_FLOAT_ANY ||
            !(nt_range_of_value(bits, bit_size).floats & ~test->floats));
}

bool nt_range_passes(const nt_value_test *test, nt_range range) {
    if (test->negate || test->bit_count || (range.floats & ~test->floats))
        return false;
    /* No bit is known to be set, so the masked value lies between 0 and this. */
    uint64_t most = range.ones & test->mask;
    return test->outside ? most < test->low : test->low == 0 && most <= test->high;
}
