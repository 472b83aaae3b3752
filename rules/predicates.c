/* The table of predicates. In a tuple each has the meaning of that release's nir_search_helpers.h.
 * In our spelling, a denormal does not count as being other than zero, because it may be flushed,
 * and the sign predicates read a value as its user does. */
#include "rules/predicates.h"

#include "rules/shapes.h"

enum {
    NUMBER = NT_FLOAT_ANY & ~NT_FLOAT_NAN,
    FINITE = NUMBER & ~NT_FLOAT_INF,
    NONZERO = NT_FLOAT_ANY & ~(NT_FLOAT_ZERO | NT_FLOAT_DENORMAL),
    GE_ZERO = (NT_FLOAT_ANY & ~NT_FLOAT_MINUS) | NT_FLOAT_NEG_ZERO,
    LE_ZERO = (NT_FLOAT_ANY & ~NT_FLOAT_PLUS) | NT_FLOAT_POS_ZERO,
    UNIT = NUMBER & ~(NT_FLOAT_INF | NT_FLOAT_LARGE),
    INSIDE_UNIT = NT_FLOAT_POS_FRACTION | NT_FLOAT_NOT_INTEGRAL,
    AT_MOST_ONE = NT_FLOAT_ANY & ~(NT_FLOAT_POS_LARGE | NT_FLOAT_POS_INF),
    AT_LEAST_ONE = NT_FLOAT_POS_ONE | NT_FLOAT_POS_LARGE | NT_FLOAT_POS_INF | NT_FLOAT_NAN |
                   NT_FLOAT_NOT_INTEGRAL,
    NOT_A_ZERO = NT_FLOAT_ANY & ~NT_FLOAT_ZERO, /* a denormal passes */

    MESA_25 = NT_SPELLING_MESA_25,
    MESA_26 = NT_SPELLING_MESA_26,
    BEFORE_26 = NT_SPELLING_OURS | MESA_25,
};

// clang-format off
#define ROW(spellings_, kind_, name_, type, shape_, argument_) \
    {.name = name_, .kind = NT_PREDICATE_##kind_, .reads = NT_TYPE_##type, .shape = (shape_), \
     .argument = (argument_), .spellings = (spellings_)}
#define FLOAT(kind, name, classes) ROW(0, kind, name, float, FLOATS, classes)
#define FLOAT_POWER(name, classes) \
    ROW(0, CONSTANT, name, float, FLOAT_POW2, (classes) & FINITE & NONZERO)
#define INT(kind, name, shape, argument) ROW(0, kind, name, int, shape, argument)
#define SOME_CHANNEL(kind_, name_, channels_, classes) \
    {.name = name_, .kind = NT_PREDICATE_##kind_, .reads = NT_TYPE_float, .shape = FLOATS, \
     .argument = (classes), .channels = (channels_)}
#define IS(kind_, name_, argument_) \
    {.name = name_, .kind = NT_PREDICATE_##kind_, .argument = (argument_)}
#define NOT(kind_, name_, argument_) \
    {.name = name_, .kind = NT_PREDICATE_##kind_, .negated = true, .argument = (argument_)}
#define NOT_CONST_ZERO(type, shape_, classes) \
    {.name = "is_not_const_zero", .kind = NT_PREDICATE_IS_ZERO, .reads = NT_TYPE_##type, \
     .shape = (shape_), .negated = true, .argument = (classes)}
// clang-format on

/* Of the rows that fit, the first counts. */
const nt_predicate nt_predicates[] = {
    {""},
    /* Mesa answers no for an operand of another type. */
    ROW(MESA_25 | MESA_26, CONSTANT, "is_pos_power_of_two", float, NOTHING, 0),
    ROW(MESA_25 | MESA_26, CONSTANT, "is_neg_power_of_two", float, NOTHING, 0),
    ROW(MESA_25 | MESA_26, CONSTANT, "is_neg_power_of_two", uint, NOTHING, 0),
    ROW(MESA_25 | MESA_26, CONSTANT, "is_odd", float, NOTHING, 0),
    /* Since 26.1 these take any value, and let NaN through. */
    ROW(MESA_26, RANGE, "is_zero_to_one", float, FLOATS, (UNIT & GE_ZERO) | NT_FLOAT_NAN),
    ROW(MESA_26, RANGE, "is_gt_0_and_lt_1", float, FLOATS, INSIDE_UNIT | NT_FLOAT_NAN),
    /* Until then a denormal was not zero, and no unsigned operand was negative. */
    ROW(MESA_25, CONSTANT, "is_zero_to_one", float, FLOATS, UNIT &GE_ZERO),
    ROW(MESA_25, CONSTANT, "is_gt_0_and_lt_1", float, FLOATS, INSIDE_UNIT | NT_FLOAT_POS_DENORMAL),
    ROW(MESA_25, RANGE, "is_not_zero", float, FLOATS, NOT_A_ZERO),
    ROW(MESA_25, RANGE, "is_gt_zero", float, FLOATS, GE_ZERO &NOT_A_ZERO),
    ROW(MESA_25, RANGE, "is_lt_zero", float, FLOATS, LE_ZERO &NOT_A_ZERO),
    ROW(MESA_25, RANGE, "is_a_number_not_zero", float, FLOATS, NUMBER &NOT_A_ZERO),
    ROW(MESA_25, RANGE, "is_a_number_gt_zero", float, FLOATS, NUMBER &GE_ZERO &NOT_A_ZERO),
    ROW(MESA_25, RANGE, "is_a_number_lt_zero", float, FLOATS, NUMBER &LE_ZERO &NOT_A_ZERO),
    ROW(MESA_25, RANGE, "is_finite_not_zero", float, FLOATS, FINITE &NOT_A_ZERO),
    ROW(MESA_25, RANGE, "is_not_negative", uint, ANYTHING, 0),
    ROW(MESA_25, RANGE, "is_gt_zero", uint, NOT_ZERO, 0),

    INT(CONSTANT, "is_pow2", ONE_BIT, 0),
    FLOAT_POWER("is_pow2", NT_FLOAT_ANY),
    INT(CONSTANT, "is_pos_power_of_two", POSITIVE_POW2, 0),
    ROW(0, CONSTANT, "is_pos_power_of_two", uint, ONE_BIT, 0),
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
    INT(CONSTANT, "is_2x_16_bits", DOUBLED_FITS_16, 0),
    INT(CONSTANT, "is_neg2x_16_bits", NEGATED_DOUBLED_FITS_16, 0),
    INT(CONSTANT, "is_not_uint_zero", NOT_ZERO, 0),
    INT(CONSTANT, "is_const_bitmask", LOW_RUN, 0),
    INT(CONSTANT, "is_const_bfm", RUN, 0),
    FLOAT(CONSTANT, "is_nan", NT_FLOAT_NAN),
    SOME_CHANNEL(CONSTANT, "is_any_comp_nan", UINT8_MAX, NT_FLOAT_NAN),
    SOME_CHANNEL(RANGE, "x_is_zero", 1, NT_FLOAT_ZERO),
    SOME_CHANNEL(RANGE, "y_is_zero", 2, NT_FLOAT_ZERO),
    SOME_CHANNEL(RANGE, "z_is_zero", 4, NT_FLOAT_ZERO),
    SOME_CHANNEL(RANGE, "w_is_zero", 8, NT_FLOAT_ZERO),
    FLOAT(CONSTANT, "is_either_zero", NT_FLOAT_ZERO),
    FLOAT(CONSTANT, "is_negative_zero", NT_FLOAT_NEG_ZERO),
    FLOAT(CONSTANT, "is_gt_0_and_lt_1", INSIDE_UNIT),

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
    ROW(BEFORE_26, RANGE, "is_not_zero", int, NOT_ZERO, 0),
    ROW(BEFORE_26, RANGE, "is_gt_zero", int, POSITIVE, 0),
    ROW(BEFORE_26, RANGE, "is_lt_zero", int, NEGATIVE, 0),
    ROW(BEFORE_26, RANGE, "is_not_negative", int, NOT_NEGATIVE, 0),
    ROW(BEFORE_26, RANGE, "is_not_positive", int, NOT_POSITIVE, 0),
    /* As in Mesa, these seven say nothing about NaN. */
    FLOAT(RANGE, "is_not_zero", NONZERO),
    FLOAT(RANGE, "is_gt_zero", GE_ZERO &NONZERO),
    FLOAT(RANGE, "is_lt_zero", LE_ZERO &NONZERO),
    FLOAT(RANGE, "is_not_negative", GE_ZERO),
    FLOAT(RANGE, "is_not_positive", LE_ZERO),
    FLOAT(RANGE, "is_le_pos_one", AT_MOST_ONE),
    FLOAT(RANGE, "is_ge_pos_one", AT_LEAST_ONE),
    FLOAT(RANGE, "is_a_number", NUMBER),
    FLOAT(RANGE, "is_a_number_le_pos_one", NUMBER &AT_MOST_ONE),
    FLOAT(RANGE, "is_a_number_ge_pos_one", NUMBER &AT_LEAST_ONE),
    FLOAT(RANGE, "is_a_number_zero_to_one", UNIT &GE_ZERO),
    FLOAT(RANGE, "is_a_number_gt_0_and_lt_1", INSIDE_UNIT),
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
    IS(TYPED, "is_created_as_float", NT_TYPE_float),
    IS(UNDEF, "is_undef", 0),

    IS(NO_SIGNED_WRAP, "no_signed_wrap", 0),
    IS(NO_UNSIGNED_WRAP, "no_unsigned_wrap", 0),
    IS(USED_AS_FLOAT, "is_only_used_as_float", 0),
    IS(USED_AS_FLOAT_NSZ, "is_only_used_as_float_nsz", 0),
    IS(LOW_BITS_USED, "only_lower_8_bits_used", 8),
    IS(LOW_BITS_USED, "only_lower_16_bits_used", 16),
    IS(MAY_BE_SPLIT, "may_be_split", 0),
    IS(USED_ONCE, "is_used_once", 0),
    NOT(USED_ONCE, "is_used_more_than_once", 0),
    NOT(USED_ONCE, "has_multiple_uses", 0),
    IS(USED_BY_IF, "is_used_by_if", 0),
    NOT(USED_BY_IF, "is_not_used_by_if", 0),
    IS(ONLY_USED_BY_IF, "is_only_used_by_if", 0),
    IS(ONLY_USED_BY, "is_only_used_by_fadd", NT_ALU_fadd),
    NOT(ONLY_USED_BY, "is_not_only_used_by_fadd", NT_ALU_fadd),
    NOT(ONLY_USED_BY, "is_used_by_non_ldc_nv", NT_INTR_ldc_nv),
    IS(ONLY_USED_BY, "is_only_used_by_iadd", NT_ALU_iadd),
    IS(ONLY_USED_BY, "is_only_used_by_iand", NT_ALU_iand),
    IS(ONLY_USED_BY, "is_only_used_by_ior", NT_ALU_ior),
    NOT(ONLY_USED_BY, "is_used_by_non_fsat", NT_ALU_fsat),
    IS(IS_CONSTANT, "is_const", 0),
    NOT(IS_CONSTANT, "is_not_const", 0),
    NOT_CONST_ZERO(int, NOT_ZERO, 0),
    NOT_CONST_ZERO(float, FLOATS, NOT_A_ZERO),
    IS(MADE_BY, "is_fmul", NT_ALU_fmul),
    NOT(MADE_BY, "is_not_fmul", NT_ALU_fmul),
    IS(MADE_BY, "is_fsign", NT_ALU_fsign),
    NOT(MADE_BY_OR_CONST, "is_not_const_and_not_fsign", NT_ALU_fsign),
    IS(SOLE_FLOAT, "can_add_output_modifier", 0),
    NOT(SOLE_FLOAT, "cannot_add_output_modifier", 0),
    IS(CHANNELS_UNUSED, "xz_components_unused", 5),
    IS(SCALAR, "is_scalar", 0),
};

const unsigned nt_num_predicates = NT_COUNT(nt_predicates);

/* An unsigned operand takes the row for a signed one. Failing that, any row will do. */
unsigned nt_find_predicate(nt_span name, unsigned reads, unsigned spelling) {
    unsigned best = 0;
    for (unsigned i = 1; i < NT_COUNT(nt_predicates); i++) {
        const nt_predicate *row = &nt_predicates[i];
        if (!nt_span_is(name, row->name) || (row->spellings && !(row->spellings & spelling)))
            continue;
        if (row->reads == reads)
            return i;
        if (!best || (row->reads == NT_TYPE_int && nt_predicates[best].reads != NT_TYPE_int))
            best = i;
    }
    return best;
}
