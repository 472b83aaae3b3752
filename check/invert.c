/* Works back from the value that a comparison needs to the input that gives it. */
#include <math.h>

#include "check/checker.h"
#include "utils/floats.h"

enum { MAX_STEPS = 16 };

/* Of an odd number, modulo 2^32. Each of Newton's steps doubles the bits that are right. */
static uint32_t inverse_of(uint32_t odd) {
    uint32_t inverse = odd;
    for (unsigned i = 0; i < 4; i++)
        inverse *= 2 - odd * inverse;
    return inverse;
}

static uint32_t float_bits(double value) {
    return (uint32_t)nt_float_bits(value, 32);
}

/* The operand that gives `*value` beside the constant `k`, or something near it. */
static bool invert_step(nt_op op, uint32_t k, bool k_is_first, uint32_t *value) {
    uint32_t v = *value;
    double number = nt_float_value(v, 32), factor = nt_float_value(k, 32);
    bool commutes = nt_op_infos[op].flags & NT_COMMUTATIVE;
    switch (op) {
    case NT_ALU_iadd: *value = v - k; break;
    case NT_ALU_isub: *value = k_is_first ? k - v : v + k; return true;
    case NT_ALU_ixor: *value = v ^ k; break;
    case NT_ALU_inot: *value = ~v; break;
    case NT_ALU_ineg: *value = -v; break;
    case NT_ALU_imul:
        *value = k ? (v >> __builtin_ctz(k)) * inverse_of(k >> __builtin_ctz(k)) : v;
        break;
    case NT_ALU_udiv:
    case NT_ALU_idiv: *value = v * k; break;
    case NT_ALU_ishl: *value = v >> (k & 31); break;
    case NT_ALU_ishr:
    case NT_ALU_ushr:
    case NT_ALU_ubfe:
    case NT_ALU_ubitfield_extract: *value = v << (k & 31); break;
    case NT_ALU_extract_u8: *value = v << 8 * (k & 3); break;
    case NT_ALU_extract_u16: *value = v << 16 * (k & 1); break;
    case NT_ALU_fadd: *value = float_bits(number - factor); break;
    case NT_ALU_fmul: *value = float_bits(number / factor); break;
    case NT_ALU_fneg: *value = float_bits(-number); break;
    case NT_ALU_f2i32:
    case NT_ALU_f2u32: *value = float_bits((int32_t)v); break;
    case NT_ALU_i2f32:
    case NT_ALU_u2f32: *value = fabs(number) < 0x1p31 ? (uint32_t)(int32_t)number : v; break;
    default: break; /* masks, remainders and clamps leave a value that they can give as it is */
    }
    return commutes || !k_is_first;
}

const nt_graph_node *nt_invert(const nt_graph *graph, const nt_graph_node *node, uint32_t *value) {
    for (unsigned step = 0; step < MAX_STEPS && node->kind == NT_NODE_ALU; step++) {
        const nt_graph_node *varying = NULL, *constant = NULL;
        for (uint32_t i = node->count; i--;) {
            const nt_graph_node *operand = nt_node_at(graph, nt_node_operand(graph, node, i));
            if (!operand->is_constant && varying)
                return NULL;
            *(operand->is_constant ? &constant : &varying) = operand;
        }
        bool k_is_first = nt_node_at(graph, nt_node_operand(graph, node, 0))->is_constant;
        if (!varying || !invert_step(node->instr->op, constant ? (uint32_t)constant->bits : 0,
                                     k_is_first, value))
            return NULL;
        node = varying;
    }
    return node->kind == NT_NODE_PLAIN && node->instr ? node : NULL;
}
