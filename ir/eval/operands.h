/* What the evaluator's files share. Each holds one switch over a group of opcodes and hands what it
 * does not know to the next:
 *
 *     first source a float:  float.c -> convert.c
 *     otherwise:             integer.c -> bits.c -> vendor.c -> convert.c
 *     fixed vector widths:   vector.c
 *
 * They see operands that are already masked and flushed, and leave both to eval.c for the result.
 */
#pragma once

#include "ir/eval/eval.h"
#include "utils/floats.h"

#define NT_TRUE UINT64_MAX

typedef struct nt_operands {
    uint64_t a, b, c, d;
    const nt_alu_call *call;
    nt_op family;
    unsigned size; /* of the unsized operands, or else of the first source */
    unsigned dest_size;
    bool poison, unspecified;
} nt_operands;

typedef uint64_t nt_eval_vec[NT_MAX_COMPONENTS];

uint64_t nt_eval_integer(nt_operands *in);
uint64_t nt_eval_bits(nt_operands *in);
uint64_t nt_eval_vendor(nt_operands *in);
uint64_t nt_eval_float(nt_operands *in);
uint64_t nt_eval_convert(nt_operands *in);
/* `in` has no a, b, c and d here. Returns the number of components written. */
unsigned nt_eval_vector(nt_operands *in, nt_eval_vec *src, uint64_t *dest);

static inline uint64_t nt_eval_truth(bool value) {
    return value ? NT_TRUE : 0;
}

static inline uint64_t nt_eval_poison_if(nt_operands *in, bool poison, uint64_t value) {
    in->poison |= poison;
    return value;
}

/* Piece number `index` of `value`, cut into pieces of `bits`. */
static inline uint64_t nt_eval_piece(uint64_t value, unsigned index, unsigned bits) {
    return value >> (index * bits) & nt_bit_mask(bits);
}

/* ---- Integer steps that several groups need */

uint64_t nt_eval_rotate_left(uint64_t value, uint64_t count, unsigned size);
/* The sum of the four absolute byte differences; if `masked`, only where a's byte is not 0. */
uint64_t nt_eval_byte_distance(uint64_t a, uint64_t b, bool masked);

/* ---- Rounding (rounding.c) */

typedef enum nt_rounding { NT_ROUND_EVEN, NT_ROUND_ZERO, NT_ROUND_UP, NT_ROUND_DOWN } nt_rounding;

/* The controls for 32 and 64 bits follow the one for 16. */
static inline bool nt_eval_flushes(const nt_alu_call *call, unsigned size) {
    return call->float_controls & NT_FLOAT_CONTROLS_denorm_flush16 << size / 32;
}

static inline nt_rounding nt_eval_rounding(const nt_alu_call *call, unsigned size) {
    return call->float_controls & NT_FLOAT_CONTROLS_round_zero16 << size / 32 ? NT_ROUND_ZERO
                                                                              : NT_ROUND_EVEN;
}

/* A zero of the same sign for a denormal, anything else unchanged. */
static inline uint64_t nt_eval_flush(uint64_t bits, unsigned size) {
    uint64_t sign = UINT64_C(1) << (size - 1);
    return (bits & ~sign) >> nt_fraction_bits(size) ? bits : bits & sign;
}

uint64_t nt_eval_round(double value, unsigned size, nt_rounding mode);
/* a * b + c with one rounding, to nearest even or toward zero. The operands are floats of `size`.
 */
uint64_t nt_eval_fused(double a, double b, double c, unsigned size, nt_rounding mode);
/* The rounding of a result that ignores the float controls, unless it is a binary16. */
uint64_t nt_eval_result(const nt_operands *in, double value);

/* An inner step of an opcode made of several: binary16 does those in binary32. */
static inline double nt_eval_step(const nt_operands *in, double value) {
    return in->size == 64 ? value : (float)value;
}

/* ---- Small and normalised formats (convert.c) */

double nt_eval_bfloat_value(uint64_t bits);
double nt_eval_e5m2_value(uint64_t bits);
double nt_eval_e4m3_value(uint64_t bits);
uint64_t nt_eval_bfloat_bits(double value);
/* A binary16 inside an integer operand, which the controls for 16 bits flush all the same. */
double nt_eval_packed_half(const nt_operands *in, uint64_t bits);
uint64_t nt_eval_to_norm(nt_operands *in, double value, unsigned bits, bool is_signed);
uint64_t nt_eval_from_norm(uint64_t value, unsigned bits, bool is_signed);
