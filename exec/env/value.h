/* A value together with how far it can be trusted.
 *
 * A plain run computes bits only. A tracked run keeps a shadow beside every 32-bit word: which of
 * its bits a legal compiler could change, and, for a float, by how much it could be off. */
#pragma once

#include "ir/eval/eval.h"

/* Error bounds are widened by this factor wherever they decide something. */
#define NT_SAFETY 2.0

enum {
    /* Some step really rounded. Without this flag the value is the exact real result, so it does
     * not make a tie doubtful, and `error` only allows for constants that were folded early. */
    NT_SHADOW_ROUNDED = 1 << 0,
    NT_SHADOW_NAN = 1 << 1,       /* surely a NaN, though its sign and payload are unknown */
    NT_SHADOW_UNDEFINED = 1 << 2, /* made from something undefined; only messages depend on it */
    NT_SHADOW_LOW = 1 << 3,       /* the halves of a 64-bit float */
    NT_SHADOW_HIGH = 1 << 4,
    NT_SHADOW_NEW_NAN = 1 << 5, /* with NT_SHADOW_NAN: no operand was a NaN */
    NT_SHADOW_MEDIUMP = 1 << 6, /* it did not fit 16 bits, and a driver may have kept all 32 */
};

/* Zeroed is wholly known. */
typedef struct nt_shadow {
    uint32_t unknown;
    float error;
    uint16_t flags;
    uint16_t float_size; /* how `error` and NT_SHADOW_NAN read the bits; else 0 */
} nt_shadow;

/* It has no padding, because GCC would then copy it through memory, which stalls the processor. */
typedef struct nt_exec_value {
    uint64_t bits, unknown;
    float error;
    uint16_t flags, float_size;
} nt_exec_value;

static inline nt_exec_value nt_known(uint64_t bits) {
    return (nt_exec_value){.bits = bits};
}

static inline nt_exec_value nt_with_shadow(uint32_t bits, nt_shadow shadow) {
    return (nt_exec_value){bits, shadow.unknown, shadow.error, shadow.flags, shadow.float_size};
}

static inline nt_shadow nt_shadow_of(nt_exec_value word) {
    return (nt_shadow){(uint32_t)word.unknown, word.error, word.flags, word.float_size};
}

/* Every bit at or below the highest one. */
static inline uint64_t nt_smear_down(uint64_t bits) {
    return bits ? UINT64_MAX >> __builtin_clzll(bits) : 0;
}

/* The bits of a float that its error could change. */
uint64_t nt_bits_within_error(nt_exec_value number);

/* The same number seen as mere bits: its error becomes unknown bits. */
static inline nt_exec_value nt_error_to_bits(nt_exec_value number) {
    if (!number.float_size)
        return number;
    if (number.error > 0 && number.flags & NT_SHADOW_ROUNDED)
        number.unknown |= nt_bits_within_error(number);
    return (nt_exec_value){number.bits, number.unknown,
                           .flags = number.flags & NT_SHADOW_UNDEFINED};
}

/* Word 0 or 1 of a 64-bit number, and back. */
static inline nt_exec_value nt_half_of(nt_exec_value number, unsigned half) {
    number.bits = (uint32_t)(number.bits >> 32 * half);
    number.unknown = (uint32_t)(number.unknown >> 32 * half);
    if (number.float_size)
        number.flags |= half ? NT_SHADOW_HIGH : NT_SHADOW_LOW;
    return number;
}

nt_exec_value nt_join_halves(nt_exec_value low, nt_exec_value high);
/* Whether two words could be one computation, compiled in two legal ways. */
bool nt_words_agree(nt_exec_value before, nt_exec_value after);

/* ---- Arithmetic on numbers (track.c, track_float.c, float_error.c) */

enum { NT_ALU_SRCS = 5 };

/* See quick_alu.h. */
typedef uint32_t nt_quick_fn(uint32_t a, uint32_t b, uint32_t c, uint32_t all);

typedef struct nt_alu_form {
    nt_alu_call call; /* for one component, where the opcode leaves the width open */
    uint16_t flags;   /* NT_FP_FLAGS, NT_NSW and NT_NUW */
    uint8_t src_bits[NT_ALU_SRCS];
    uint8_t channels[NT_ALU_SRCS]; /* that one evaluation reads */
    uint8_t dest_bits, outputs;    /* that one evaluation gives */
    bool loosely_exact;            /* from a Mesa whose `exact` lets a zero's sign go, and more */
    bool may_split;                /* from a Mesa in which even an exact ffma may be split */
    nt_quick_fn *quick;            /* or NULL */
} nt_alu_form;

static inline bool nt_is_selection(nt_op op) {
    return op == NT_ALU_bcsel || op == NT_ALU_b32csel || op == NT_ALU_b16csel ||
           op == NT_ALU_b8csel;
}

typedef struct nt_alu_sources {
    nt_exec_value at[NT_ALU_SRCS][NT_MAX_COMPONENTS];
} nt_alu_sources;

nt_alu_form nt_alu_form_of(nt_op op, unsigned bit_size, nt_release release, uint32_t float_controls,
                           unsigned flags);
/* Bits only. */
nt_undefined nt_alu_evaluate(const nt_alu_form *form, const nt_alu_sources *srcs, uint64_t *dest);
/* Bits and shadows; `srcs` is spoilt. What is undefined becomes unknown only in the `reference`,
 * the shader that the other is held to: the other may not rely on it. */
void nt_alu_track(const nt_alu_form *form, bool reference, nt_alu_sources *srcs,
                  nt_exec_value *dest);
/* The part of that for opcodes with a float operand or result. `dest` has its bits already. */
void nt_alu_track_float(const nt_alu_form *form, bool reference, nt_alu_sources *srcs,
                        nt_exec_value *dest);
