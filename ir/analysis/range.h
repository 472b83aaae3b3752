/* What is known about a value without running the shader: which classes of float it may be in, and
 * which of its bits may be set. NIR values have no type, so every value has both.
 *
 * The facts are about bit patterns and hold in every float mode. They do not lean on a missing
 * `preserve:` flag: an instruction that may give NaN is said to, even where nobody may look. */
#pragma once

#include "ir/ir.h"

/* A float is in exactly one of the first thirteen classes. Fractions are normal numbers of
 * magnitude below 1, large numbers are finite and of magnitude above 1. */
enum {
    NT_FLOAT_NEG_INF = 1 << 0,
    NT_FLOAT_NEG_LARGE = 1 << 1,
    NT_FLOAT_NEG_ONE = 1 << 2,
    NT_FLOAT_NEG_FRACTION = 1 << 3,
    NT_FLOAT_NEG_DENORMAL = 1 << 4,
    NT_FLOAT_NEG_ZERO = 1 << 5,
    NT_FLOAT_POS_INF = 1 << 6,
    NT_FLOAT_POS_LARGE = 1 << 7,
    NT_FLOAT_POS_ONE = 1 << 8,
    NT_FLOAT_POS_FRACTION = 1 << 9,
    NT_FLOAT_POS_DENORMAL = 1 << 10,
    NT_FLOAT_POS_ZERO = 1 << 11,
    NT_FLOAT_NAN = 1 << 12,
    /* Set besides, for a finite number that is not an integer. */
    NT_FLOAT_NOT_INTEGRAL = 1 << 13,

    NT_FLOAT_ANY = (1 << 14) - 1,
    NT_FLOAT_MINUS = 0x3f,     /* the sign bit is set, and it is not NaN */
    NT_FLOAT_PLUS = 0x3f << 6, /* likewise clear */
    NT_FLOAT_INF = NT_FLOAT_NEG_INF | NT_FLOAT_POS_INF,
    NT_FLOAT_LARGE = NT_FLOAT_NEG_LARGE | NT_FLOAT_POS_LARGE,
    NT_FLOAT_ONE = NT_FLOAT_NEG_ONE | NT_FLOAT_POS_ONE,
    NT_FLOAT_FRACTION = NT_FLOAT_NEG_FRACTION | NT_FLOAT_POS_FRACTION,
    NT_FLOAT_DENORMAL = NT_FLOAT_NEG_DENORMAL | NT_FLOAT_POS_DENORMAL,
    NT_FLOAT_ZERO = NT_FLOAT_NEG_ZERO | NT_FLOAT_POS_ZERO,
};

/* A set of values. A larger set is always a safe answer, and the union of two is the OR. */
typedef struct nt_range {
    uint64_t ones;   /* the bits that may be 1 */
    uint16_t floats; /* NT_FLOAT_ bits; NT_FLOAT_ANY at 1 and 8 bits */
} nt_range;

static inline nt_range nt_range_any(unsigned bit_size) {
    return (nt_range){nt_bit_mask(bit_size), NT_FLOAT_ANY};
}

static inline nt_range nt_range_union(nt_range a, nt_range b) {
    return (nt_range){a.ones | b.ones, a.floats | b.floats};
}

static inline bool nt_range_within(nt_range inner, nt_range outer) {
    return !(inner.ones & ~outer.ones) && !(inner.floats & ~outer.floats);
}

/* The least range that holds the value: `bits` is in R when this is within R. */
nt_range nt_range_of_value(uint64_t bits, unsigned bit_size);

/* ---- The transfer function (range_transfer.c), which is pure. */

enum { NT_RANGE_MAX_SRCS = 3 };

typedef struct nt_range_operands {
    nt_range srcs[NT_RANGE_MAX_SRCS]; /* each holds every channel that is read */
    uint8_t src_size;                 /* of the first operand */
    uint8_t dest_size;
    bool same; /* the first two operands are equal, channel by channel: x * x */
    /* The second operand is the constant `second`, cut to its size, in every channel. */
    bool second_known;
    uint64_t second;
} nt_range_operands;

/* Whether nt_range_transfer can say more about `op` than nt_range_any. */
bool nt_range_understands(nt_op op);
/* A range that holds every component that nt_eval_alu gives for such operands, in any float mode.
 */
nt_range nt_range_transfer(nt_op op, const nt_range_operands *operands);

/* ---- The cache (range.c). Values are looked at only when asked about. */

typedef struct nt_ranges {
    nt_arena *arena; /* set this; the rest starts zeroed */
    /* By id. Whatever an entry was derived from has one too, so nt_ranges_forget can stop early. */
    uint16_t *floats; /* 0 where there is no entry */
    uint64_t *ones;
    uint32_t capacity;
    NT_VEC(const nt_instr *) stale;
} nt_ranges;

/* Of the first `channels` channels of `def` seen through `swizzle`. */
nt_range nt_range_of(nt_ranges *ranges, const nt_instr *def, nt_swizzle swizzle, unsigned channels);
/* Call before giving the users of `def` another value: drops what was derived from it. */
void nt_ranges_forget(nt_ranges *ranges, const nt_instr *def);
