/* What the ALU opcodes compute: the one evaluator behind constant folding, the interpreter and the
 * replay of the prover's counterexamples.
 *
 * Values are raw bit patterns, zero-extended to 64 bits: a true 1-bit boolean is 1, a true 32-bit
 * one 0xffffffff. Nothing here allocates, keeps state or changes the process's rounding mode. */
#pragma once

#include "ir/ops/ops.h"

enum { NT_EVAL_MAX_WIDTH = 64 };

/* An opcode as one instruction uses it. Fill it once and evaluate it any number of times. */
typedef struct nt_alu_call {
    const nt_op_info *info;  /* the row for `release` */
    uint32_t float_controls; /* nt_float_controls bits */
    uint8_t bit_size;        /* of the unsized operands; ignored if there are none */
    /* The result's width, where the opcode leaves it open. Components are then independent, so a
     * caller may as well pass up to NT_EVAL_MAX_WIDTH lanes of one component. */
    uint8_t num_components;
    uint8_t release; /* nt_release, or 0 for the newest; a few names changed their meaning */
} nt_alu_call;

/* Bit i stands for component i of the result, which has been given a value all the same. */
typedef struct nt_undefined {
    /* Any result is allowed: f2i32 of NaN, a bit field outside its word. */
    uint64_t poison;
    /* The folder gives this very value, but source languages and hardware promise none: a zero
     * divisor, the most negative number over -1. */
    uint64_t unspecified;
} nt_undefined;

/* Whether the evaluator knows `op`: every ALU opcode of the built-in table, and none that was
 * taught at run time. The NT_DERIVATIVE opcodes of old releases are evaluated as if their operand
 * were the same in all lanes. */
static inline bool nt_eval_supports(nt_op op) {
    return op >= NT_FIRST_ALU && op <= NT_LAST_ALU;
}

/* Whether hardware may miss our result by a few units in the last place: frsq, fexp2, flog2, fpow,
 * the sines and the cosines. */
bool nt_eval_is_approximate(nt_op op);

/* One opcode for all that differ only in name, in the size of the result or in the number of
 * components read: flt for flt32, f2i32 for f2i8, fdot2 for fdot4. `op` itself if it has no kin. */
nt_op nt_eval_family(nt_op op);

/* srcs[i] holds the components that the opcode reads from source i, already swizzled; bits above a
 * source's size are ignored. `dest` must not overlap a source. */
nt_undefined nt_eval_alu(const nt_alu_call *call, const uint64_t *const *srcs, uint64_t *dest);
