/* The common opcodes of up to 32 bits as C expressions, which are many times faster than the
 * evaluator. Each gives its bits, except for the payload of a NaN; a unit test holds them to it. */
#pragma once

#include <math.h>

#include "exec/env/value.h"
#include "utils/floats.h"

static inline float nt_as_float(uint32_t bits) {
    return (nt_binary32){.bits = bits}.value;
}

static inline uint32_t nt_as_bits(float value) {
    return (nt_binary32){.value = value}.bits;
}

/* Where an expression is right: the sizes of its first operand, and two marks. */
enum {
    NT_QUICK_32 = 32,
    NT_QUICK_NARROW = 1 | 8 | 16 | 32,
    NT_QUICK_ROUNDS = 1 << 7,  /* not if the shader flushes denormals or rounds toward zero */
    NT_QUICK_PARTIAL = 1 << 8, /* some results are undefined, which only the evaluator tells */
    NT_QUICK_FLOAT = NT_QUICK_32 | NT_QUICK_ROUNDS,
};

#define NT_FA nt_as_float(a)
#define NT_FB nt_as_float(b)
#define NT_FC nt_as_float(c)
#define NT_SA ((int32_t)a)
#define NT_SB ((int32_t)b)
#define NT_ONE 0x3f800000U
#define NT_IN_DOUBLE(function) nt_as_bits((float)function((double)NT_FA))

/* By family. The operands are `a`, `b` and `c`, and `all` has the bits of the result. */
// clang-format off
#define NT_QUICK_OPCODES(X) \
    X(iadd, NT_QUICK_NARROW, (a + b) & all) \
    X(isub, NT_QUICK_NARROW, (a - b) & all) \
    X(imul, NT_QUICK_NARROW, (a * b) & all) \
    X(ineg, NT_QUICK_NARROW, (0 - a) & all) \
    X(inot, NT_QUICK_NARROW, a ^ all) \
    X(iand, NT_QUICK_NARROW, a & b) \
    X(ior, NT_QUICK_NARROW, a | b) \
    X(ixor, NT_QUICK_NARROW, a ^ b) \
    X(ishl, NT_QUICK_32, a << (b & 31)) \
    X(ushr, NT_QUICK_32, a >> (b & 31)) \
    X(ishr, NT_QUICK_32, (uint32_t)(NT_SA >> (b & 31))) \
    X(ubfe, NT_QUICK_32, (a >> (b & 31)) & ~(UINT32_MAX << (c & 31))) \
    X(extract_u8, NT_QUICK_32 | NT_QUICK_PARTIAL, b < 4 ? (a >> (8 * b)) & 0xff : 0) \
    X(extract_u16, NT_QUICK_32 | NT_QUICK_PARTIAL, b < 2 ? (a >> (16 * b)) & 0xffff : 0) \
    X(udiv, NT_QUICK_NARROW | NT_QUICK_PARTIAL, b ? a / b : 0) \
    X(umod, NT_QUICK_NARROW | NT_QUICK_PARTIAL, b ? a % b : 0) \
    X(imin, NT_QUICK_32, NT_SA < NT_SB ? a : b) \
    X(imax, NT_QUICK_32, NT_SA > NT_SB ? a : b) \
    X(umin, NT_QUICK_NARROW, a < b ? a : b) \
    X(umax, NT_QUICK_NARROW, a > b ? a : b) \
    X(ieq, NT_QUICK_NARROW, a == b ? all : 0) \
    X(ine, NT_QUICK_NARROW, a != b ? all : 0) \
    X(ult, NT_QUICK_NARROW, a < b ? all : 0) \
    X(uge, NT_QUICK_NARROW, a >= b ? all : 0) \
    X(ilt, NT_QUICK_32, NT_SA < NT_SB ? all : 0) \
    X(ige, NT_QUICK_32, NT_SA >= NT_SB ? all : 0) \
    X(bcsel, NT_QUICK_NARROW, a ? b : c) \
    X(b2b1, NT_QUICK_NARROW, a ? all : 0) \
    X(b2i32, NT_QUICK_NARROW, a != 0) \
    X(b2f32, NT_QUICK_NARROW, a ? NT_ONE : 0) \
    X(u2u32, NT_QUICK_NARROW, a & all) \
    X(i2f32, NT_QUICK_FLOAT, nt_as_bits((float)NT_SA)) \
    X(u2f32, NT_QUICK_FLOAT, nt_as_bits((float)a)) \
    X(f2i32, NT_QUICK_FLOAT | NT_QUICK_PARTIAL, \
      (uint32_t)(int32_t)(NT_FA >= -0x1p31F && NT_FA < 0x1p31F ? NT_FA : 0)) \
    X(f2u32, NT_QUICK_FLOAT | NT_QUICK_PARTIAL, \
      (uint32_t)(NT_FA >= 0 && NT_FA < 0x1p32F ? NT_FA : 0)) \
    X(fadd, NT_QUICK_FLOAT, nt_as_bits(NT_FA + NT_FB)) \
    X(fsub, NT_QUICK_FLOAT, nt_as_bits(NT_FA - NT_FB)) \
    X(fmul, NT_QUICK_FLOAT, nt_as_bits(NT_FA * NT_FB)) \
    X(fdiv, NT_QUICK_FLOAT, nt_as_bits(NT_FA / NT_FB)) \
    X(ffma, NT_QUICK_FLOAT, nt_as_bits(fmaf(NT_FA, NT_FB, NT_FC))) \
    X(flrp, NT_QUICK_FLOAT, nt_as_bits(NT_FA * (1 - NT_FC) + NT_FB * NT_FC)) \
    X(fneg, NT_QUICK_FLOAT, a ^ 0x80000000) \
    X(fabs, NT_QUICK_FLOAT, a & 0x7fffffff) \
    X(fcanonicalize, NT_QUICK_FLOAT, a) \
    X(fmin, NT_QUICK_FLOAT, NT_FA == NT_FB ? a | b : NT_FA < NT_FB || isnan(NT_FB) ? a : b) \
    X(fmax, NT_QUICK_FLOAT, NT_FA == NT_FB ? a & b : NT_FA > NT_FB || isnan(NT_FB) ? a : b) \
    X(fsat, NT_QUICK_FLOAT, NT_FA > 1 ? NT_ONE : NT_FA > 0 ? a : 0) \
    X(ffloor, NT_QUICK_FLOAT, nt_as_bits(floorf(NT_FA))) \
    X(fceil, NT_QUICK_FLOAT, nt_as_bits(ceilf(NT_FA))) \
    X(ftrunc, NT_QUICK_FLOAT, nt_as_bits(truncf(NT_FA))) \
    X(fround_even, NT_QUICK_FLOAT, nt_as_bits(rintf(NT_FA))) \
    X(ffract, NT_QUICK_FLOAT, nt_as_bits(NT_FA - floorf(NT_FA))) \
    X(frcp, NT_QUICK_FLOAT, nt_as_bits(1 / NT_FA)) \
    X(fsqrt, NT_QUICK_FLOAT, nt_as_bits(sqrtf(NT_FA))) \
    X(frsq, NT_QUICK_FLOAT, nt_as_bits((float)(1 / sqrt((double)NT_FA)))) \
    X(fexp2, NT_QUICK_FLOAT, NT_IN_DOUBLE(exp2)) \
    X(flog2, NT_QUICK_FLOAT, NT_IN_DOUBLE(log2)) \
    X(fsin, NT_QUICK_FLOAT, NT_IN_DOUBLE(sin)) \
    X(fcos, NT_QUICK_FLOAT, NT_IN_DOUBLE(cos)) \
    X(fpow, NT_QUICK_FLOAT, nt_as_bits((float)pow((double)NT_FA, (double)NT_FB))) \
    X(flt, NT_QUICK_FLOAT, NT_FA < NT_FB ? all : 0) \
    X(fge, NT_QUICK_FLOAT, NT_FA >= NT_FB ? all : 0) \
    X(feq, NT_QUICK_FLOAT, NT_FA == NT_FB ? all : 0) \
    X(fneu, NT_QUICK_FLOAT, NT_FA != NT_FB ? all : 0) \
    X(slt, NT_QUICK_FLOAT, NT_FA < NT_FB ? NT_ONE : 0) \
    X(sge, NT_QUICK_FLOAT, NT_FA >= NT_FB ? NT_ONE : 0)
// clang-format on

/* Whether an expression that is right at `sizes` serves for this use of an opcode of its family. */
bool nt_quick_fits(const nt_alu_form *form, unsigned sizes);
/* NULL if the form has no expression, or a partial one. */
nt_quick_fn *nt_find_quick(const nt_alu_form *form);
