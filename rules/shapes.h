/* The values of nt_predicate.shape: predicates.c names them, and value_tests.c gives them meaning.
 */
#pragma once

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
    DOUBLED_FITS_16,
    NEGATED_DOUBLED_FITS_16,
    LOW_RUN, /* of ones, from bit 0; it may be empty, but not fill the word */
    RUN,     /* neither empty nor filling the word */
    ANYTHING,
    NOTHING,
} shape;
