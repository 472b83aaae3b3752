/* Small facts about the sizes and types of an ALU call, for formulas and for tests alike. */
#pragma once

#include "ir/eval/eval.h"
#include "utils/floats.h"

/* The controls that flush, and that round toward zero, at a set of float sizes. */
static inline uint32_t flush_controls(unsigned sizes) {
    return sizes / 16 * NT_FLOAT_CONTROLS_denorm_flush16;
}

static inline uint32_t truncating_controls(unsigned sizes) {
    return sizes / 16 * NT_FLOAT_CONTROLS_round_zero16;
}

static inline int max_exponent(unsigned size) {
    return size == 16 ? 15 : size == 32 ? 127 : 1023;
}

static inline uint64_t sign_bit(unsigned size) {
    return UINT64_C(1) << (size - 1);
}

static inline bool is_nan(uint64_t bits, unsigned size) {
    return (bits & ~sign_bit(size)) >
           (nt_bit_mask(size - 1) & ~nt_bit_mask(nt_fraction_bits(size)));
}

static inline bool is_float_type(unsigned type) {
    return nt_type_base(type) == NT_TYPE_float;
}

/* The size of an operand or result of that type. */
static inline unsigned size_in_call(const nt_alu_call *call, unsigned type) {
    return nt_type_size(type) ? nt_type_size(type) : call->bit_size;
}

static inline unsigned result_channels(const nt_alu_call *call) {
    return call->info->dest_components ? call->info->dest_components : call->num_components;
}
