/* The named predicates of the rule language. Each is a row of data, and all that a row says about a
 * value fits one formula, nt_value_test, so the matcher and the prover cannot disagree on a name.
 */
#pragma once

#include "ir/analysis/range.h"

typedef enum nt_predicate_kind {
    /* These three let a proof assume nt_predicate_test of every channel of the node. */
    NT_PREDICATE_CONSTANT, /* matches only constants */
    NT_PREDICATE_RANGE,    /* answered by the range analysis */
    NT_PREDICATE_BOOLEAN,  /* `a@bool` */

    /* The iadd, isub, imul, ineg or ishl carries .nsw or .nuw: a proof may take it to be undefined
     * unless its infinitely precise result, from signed or from unsigned operands, fits its size.
     */
    NT_PREDICATE_NO_SIGNED_WRAP,
    NT_PREDICATE_NO_UNSIGNED_WRAP,

    /* On the root, these three narrow what is seen of the result. Elsewhere they give nothing. */
    NT_PREDICATE_USED_AS_FLOAT,     /* where denormals are flushed, it is seen flushed */
    NT_PREDICATE_USED_AS_FLOAT_NSZ, /* that, and the sign of a zero is not seen */
    NT_PREDICATE_LOW_BITS_USED,     /* only the low `argument` bits are seen */

    NT_PREDICATE_IS_ZERO, /* a constant that is zero in some channel; only ever negated */
    NT_PREDICATE_TYPED,   /* `a@float`: made by an opcode of the base type `argument` */
    NT_PREDICATE_UNDEF,

    /* The rest are about the release or about profit, and give a proof nothing. */
    NT_PREDICATE_MAY_BE_SPLIT, /* an ffma, in a release that does not promise to fuse it */
    NT_PREDICATE_USED_ONCE,
    NT_PREDICATE_USED_BY_IF,
    NT_PREDICATE_ONLY_USED_BY_IF,
    NT_PREDICATE_ONLY_USED_BY, /* the opcode `argument`, also through fneg and fabs */
    NT_PREDICATE_IS_CONSTANT,
    NT_PREDICATE_MADE_BY,          /* the opcode `argument`, also through fneg */
    NT_PREDICATE_MADE_BY_OR_CONST, /* likewise, or a constant */
    NT_PREDICATE_SOLE_FLOAT,       /* made by a float opcode, and used once */
    NT_PREDICATE_CHANNELS_UNUSED,  /* nothing reads the components in the mask `argument` */
    NT_PREDICATE_SCALAR,
} nt_predicate_kind;

/* Mesa gave several names a new meaning in 26.1. */
enum { NT_SPELLING_OURS = 1, NT_SPELLING_MESA_25 = 2, NT_SPELLING_MESA_26 = 4 };

/* One name may have several rows, for spellings and for the types as which an operand is read. */
typedef struct nt_predicate {
    char name[36];
    uint8_t kind;  /* nt_predicate_kind */
    uint8_t reads; /* NT_TYPE_float, NT_TYPE_int (unsigned too, if that has no row), _uint, or 0 */
    uint8_t shape; /* see shapes.h */
    bool negated;  /* for the kinds that are about profit */
    uint32_t argument;
    uint8_t spellings; /* NT_SPELLING_ bits; 0 for all */
    uint8_t channels;  /* as in nt_value_test */
} nt_predicate;

/* Row 0 stands for no predicate. */
extern const nt_predicate nt_predicates[];
extern const unsigned nt_num_predicates;

/* An N-bit value x passes when all four hold, with y = `negate` ? -x : `invert` ? ~x : x, mod 2^N:
 *     (low <= (y & mask) && (y & mask) <= high) != outside       compared as unsigned
 *     bit_count == 0, or y has exactly that many bits set
 *     !is_run, or the bits that y has set are next to each other
 *     nt_range_of_value(x, N).floats has no bit outside `floats`
 * The last is about x's own bits, before any flushing, and is trivial for NT_FLOAT_ANY. */
typedef struct nt_value_test {
    uint64_t mask, low, high; /* each fits N bits */
    bool negate, invert, outside;
    uint8_t bit_count;
    bool is_run;
    uint16_t floats;
    /* 0 if every channel must pass. Else the channels of which at least one must; UINT8_MAX stands
     * for all that there are. */
    uint8_t channels;
} nt_value_test;

static inline bool nt_tests_channel(const nt_value_test *test, unsigned channel) {
    return !test->channels || test->channels == UINT8_MAX || (test->channels >> channel & 1);
}

static inline bool nt_predicate_tests_value(const nt_predicate *predicate) {
    return predicate->kind <= NT_PREDICATE_BOOLEAN;
}

/* For a predicate that nt_predicate_tests_value, and for NT_PREDICATE_IS_ZERO of a constant. */
nt_value_test nt_predicate_test(const nt_predicate *predicate, unsigned bit_size);
bool nt_value_passes(const nt_value_test *test, uint64_t bits, unsigned bit_size);
/* Whether every value of the range surely does. */
bool nt_range_passes(const nt_value_test *test, nt_range range);

/* The row of that name for an operand of the base type `reads`; 0 if the name is unknown. */
unsigned nt_find_predicate(nt_span name, unsigned reads, unsigned spelling);
