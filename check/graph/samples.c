#include "check/graph/samples.h"

#include <math.h>

#include "exec/env/value.h"
#include "ir/query.h"
#include "utils/floats.h"

/* A comparison of operands with no more varying bits than this has been tried on all of them. */
enum { FEW_BITS = 3, MAX_OPERANDS = 2 * NT_MAX_COMPONENTS + 2 };

nt_alu_call nt_alu_call_of(const nt_shader *shader, const nt_instr *alu) {
    return (nt_alu_call){.info = nt_op_row(alu->op, shader->releases),
                         .float_controls = shader->info.float_controls,
                         .bit_size = (uint8_t)nt_alu_bit_size(alu),
                         .num_components = 1,
                         .release = (uint8_t)nt_newest_release(shader->releases)};
}

/* The type is not known, so half the samples suit an integer and half a float. Few may be special,
 * because one NaN among the inputs of a long expression hides all the rest of it. */
static uint64_t free_sample(uint64_t random, unsigned lane, unsigned size) {
    static const double special[] = {0.0, -0.0, 1, -1, INFINITY, -INFINITY, NAN, 0.5};
    uint64_t rest = random >> 8, top = UINT64_C(1) << (size - 1);
    if (size < 8)
        return rest;
    if (size >= 16 && lane % 2)
        return nt_float_bits(lane % 4 == 1 || random % 4 ? ((double)(rest % 256) - 96) / 16
                                                         : special[rest % 8],
                             size);
    switch (random % 8) {
    case 0: return rest % 4;
    case 1: return rest % 8;
    case 2: return rest % 80;
    case 3: return -(rest % 4);
    case 4: return nt_mix(rest);
    case 5: return nt_mix(~rest);
    case 6: return top - rest % 2;
    default: return top >> (rest & (size - 1));
    }
}

uint64_t nt_local_id_range(const nt_graph *graph, const nt_graph_node *node) {
    const nt_shader_info *info = &graph->shader->info;
    const uint32_t *size = info->workgroup_size;
    if (node->kind != NT_NODE_PLAIN || !node->instr || !node->size || !info->has_workgroup_size)
        return 0;
    if (node->instr->op == NT_INTR_load_local_invocation_index)
        return (uint64_t)size[0] * size[1] * size[2];
    return node->instr->op == NT_INTR_load_local_invocation_id && node->component < 3
               ? size[node->component]
               : 0;
}

static void sample_freely(const nt_graph *graph, const nt_graph_node *node, uint64_t *out) {
    uint64_t range = nt_local_id_range(graph, node);
    for (unsigned lane = 0; lane < NT_SAMPLES; lane++) {
        uint64_t random = nt_mix(node->number + lane);
        out[lane] = range        ? random % range
                    : node->size ? free_sample(random, lane, node->size) & nt_bit_mask(node->size)
                                 : random;
    }
}

static void evaluate(const nt_graph *graph, const nt_graph_node *node,
                     const uint64_t *const *operands, uint64_t *out) {
    nt_alu_call call = nt_alu_call_of(graph->shader, node->instr);
    const uint64_t *srcs[NT_MAX_SRCS];
    nt_alu_form form =
        nt_alu_form_of(call.info->op, call.bit_size, call.release, call.float_controls, 0);
    if (form.quick) {
        /* An undefined operand has no size, and so its samples have stray bits. */
        const uint32_t at[] = {0, node->count > 1, node->count - 1};
        uint64_t masks[3], all = nt_bit_mask(form.dest_bits);
        for (unsigned i = 0; i < 3; i++) {
            srcs[i] = operands[at[i]];
            masks[i] = nt_bit_mask(form.src_bits[at[i]]);
        }
        for (unsigned lane = 0; lane < NT_SAMPLES; lane++)
            out[lane] = form.quick(srcs[0][lane] & masks[0], srcs[1][lane] & masks[1],
                                   srcs[2][lane] & masks[2], all);
        return;
    }
    if (node->count == node->instr->num_srcs && !call.info->dest_components) {
        call.num_components = NT_EVAL_MAX_WIDTH;
        for (unsigned first = 0; first < NT_SAMPLES; first += NT_EVAL_MAX_WIDTH) {
            for (uint32_t i = 0; i < node->count; i++)
                srcs[i] = operands[i] + first;
            nt_eval_alu(&call, srcs, out + first);
        }
        return;
    }
    uint64_t values[MAX_OPERANDS], results[NT_MAX_COMPONENTS];
    for (unsigned i = 0, at = 0; i < node->instr->num_srcs; i++) {
        srcs[i] = values + at;
        at += NT_MAX(call.info->src_components[i], 1);
    }
    for (unsigned lane = 0; lane < NT_SAMPLES; lane++) {
        for (uint32_t i = 0; i < node->count; i++)
            values[i] = operands[i][lane];
        nt_eval_alu(&call, srcs, results);
        out[lane] = results[node->component];
    }
}

static uint64_t varying_bits(const uint64_t *samples) {
    uint64_t varying = 0;
    for (unsigned lane = 0; lane < NT_SAMPLES; lane++)
        varying |= samples[lane] ^ samples[0];
    return varying;
}

static uint64_t hash_samples(const uint64_t *samples) {
    return nt_hash_bytes(samples, sizeof(nt_samples));
}

/* ---- Comparisons
 *
 * `hash(x) == 0x1234` is false on every sample, and yet not always. So a comparison is believed
 * only if its operands are one value, or the bits that never vary in them decide it. Any other is
 * inverted on half the samples, which depend on its operands alone: both of its outcomes are then
 * followed, and it still equals another of the same operands. */

/* Each operand's varying bits are set to the extremes, and to those of the other. */
static bool fixed_bits_decide(const nt_graph *graph, const nt_graph_node *node,
                              const uint64_t *const *operands, uint64_t result) {
    nt_samples probes[2], results;
    uint64_t sign = UINT64_C(1) << (nt_src(node->instr, 0)->bit_size - 1);
    for (unsigned i = 0; i < 2; i++) {
        uint64_t varying = varying_bits(operands[i]), other = operands[!i][0];
        const uint64_t fills[] = {0,     UINT64_MAX, sign,      ~sign,
                                  other, other + 1,  other - 1, operands[i][0]};
        for (unsigned lane = 0; lane < NT_SAMPLES; lane++)
            probes[i][lane] = (operands[i][0] & ~varying) | (fills[lane >> 3 * i & 7] & varying);
    }
    evaluate(graph, node, (const uint64_t *[]){probes[0], probes[1]}, results);
    return !varying_bits(results) && results[0] == result;
}

static bool is_believed(const nt_graph *graph, const nt_graph_node *node,
                        const uint64_t *const *operands, const uint64_t *out) {
    bool is_reflexive = true;
    unsigned varying = 0, half = node->count / 2;
    for (uint32_t i = 0; i < node->count; i++) {
        varying += (unsigned)__builtin_popcountll(varying_bits(operands[i]));
        is_reflexive &=
            half && operands[i][0] == operands[(i + half) % node->count][0] &&
            !memcmp(operands[i], operands[(i + half) % node->count], sizeof(nt_samples));
    }
    return is_reflexive || varying <= FEW_BITS ||
           (node->count == 2 && !varying_bits(out) &&
            fixed_bits_decide(graph, node, operands, out[0]));
}

static void invert_some(uint64_t *out, uint64_t key, unsigned size) {
    for (unsigned lane = 0; lane < NT_SAMPLES; lane++)
        out[lane] ^= nt_mix(key + lane / 64) >> lane % 64 & 1 ? nt_bit_mask(size) : 0;
}

/* A compiler may take it that a comparison which does not preserve NaN meets none. */
static void ignore_nans(const nt_graph *graph, const nt_graph_node *node,
                        const uint64_t *const *operands, uint64_t *out) {
    unsigned size = nt_src(node->instr, 0)->bit_size;
    if (nt_type_base(nt_info(node->instr)->src_types[0]) != NT_TYPE_float || size < 16 ||
        nt_promised_fp_flags(graph->shader, node->instr) & NT_PRESERVE_NAN)
        return;
    uint64_t nans[NT_SAMPLES / 64] = {0};
    unsigned usual = 0;
    for (unsigned lane = 0; lane < NT_SAMPLES; lane++) {
        bool is_nan = false;
        for (uint32_t i = 0; i < node->count; i++)
            is_nan |= isnan(nt_float_value(operands[i][lane], size)) != 0;
        nans[lane / 64] |= (uint64_t)is_nan << lane % 64;
        usual = is_nan ? usual : lane;
    }
    for (unsigned lane = 0; lane < NT_SAMPLES; lane++)
        out[lane] = out[nans[lane / 64] >> lane % 64 & 1 ? usual : lane];
}

/* The bits of a NaN depend on the order of the operations, and on the processor. Here it gets those
 * of the greatest NaN among the operands, which is the same in any order. */
static void settle_nans(const nt_graph_node *node, const uint64_t *const *operands, uint64_t *out) {
    const nt_op_info *info = nt_info(node->instr);
    uint64_t magnitude = nt_bit_mask(node->size - 1U),
             infinity = nt_float_bits(INFINITY, node->size);
    bool inherits = nt_type_base(info->src_types[0]) == NT_TYPE_float &&
                    nt_src(node->instr, 0)->bit_size == node->size;
    for (unsigned lane = 0; lane < NT_SAMPLES; lane++) {
        if ((out[lane] & magnitude) <= infinity)
            continue;
        out[lane] = nt_float_bits(NAN, node->size);
        for (uint32_t i = 0; inherits && i < node->count; i++) {
            uint64_t bits = operands[i][lane] & nt_bit_mask(node->size);
            if ((bits & magnitude) > infinity)
                out[lane] = NT_MAX(out[lane], bits);
        }
    }
}

static void sample_alu(const nt_graph *graph, const nt_graph_node *node,
                       const uint64_t *const *samples, uint64_t *out) {
    const uint64_t *operands[MAX_OPERANDS];
    uint64_t key = 0;
    for (uint32_t i = 0; i < node->count; i++) {
        operands[i] = samples[nt_node_operand(graph, node, i)];
        key += nt_mix(nt_node_at(graph, nt_node_operand(graph, node, i))->number);
    }
    evaluate(graph, node, operands, out);
    unsigned type = nt_type_base(nt_info(node->instr)->dest_type);
    if (type == NT_TYPE_float && node->size >= 16)
        settle_nans(node, operands, out);
    if (type != NT_TYPE_bool)
        return;
    ignore_nans(graph, node, operands, out);
    if (!is_believed(graph, node, operands, out))
        invert_some(out, key, node->size);
}

/* A long chain of `iand` would end as false on every sample, so a rare outcome is made common. */
static void balance(uint64_t *out) {
    nt_samples rare;
    unsigned ones = 0;
    for (unsigned lane = 0; lane < NT_SAMPLES; lane++)
        ones += (unsigned)out[lane];
    unsigned fewer = NT_MIN(ones, NT_SAMPLES - ones);
    if (!fewer || fewer >= NT_SAMPLES / 12)
        return;
    for (unsigned lane = 0; lane < NT_SAMPLES; lane++)
        rare[lane] = out[lane] ^ (fewer != ones);
    invert_some(out, hash_samples(rare), 1);
}

static void sample_select(const nt_graph *graph, const nt_graph_node *node,
                          const uint64_t *const *samples, uint64_t *out) {
    const uint64_t *condition = samples[nt_node_operand(graph, node, 0)], *arms[2];
    for (unsigned i = 0; i < 2; i++)
        arms[i] = samples[nt_node_operand(
            graph, nt_node_at(graph, nt_node_operand(graph, node, 1 + i)), 0)];
    for (unsigned lane = 0; lane < NT_SAMPLES; lane++)
        out[lane] = arms[!condition[lane]][lane];
}

/* A path is free, like a load. Only the way in which it tests its condition is put aside. */
static void number_guard(const nt_graph *graph, nt_graph_node *node,
                         const uint64_t *const *samples) {
    const uint64_t *condition = samples[nt_node_operand(graph, node, 1)];
    nt_samples passes;
    for (unsigned lane = 0; lane < NT_SAMPLES; lane++)
        passes[lane] = (condition[lane] != 0) == node->component;
    node->number = nt_hash_combine(nt_node_at(graph, nt_node_operand(graph, node, 0))->number,
                                   hash_samples(passes));
}

void nt_compute_samples(const nt_graph *graph, nt_graph_node *node, const uint64_t *const *samples,
                        uint64_t *out) {
    bool computes =
        (node->kind == NT_NODE_ALU && node->count <= MAX_OPERANDS) || node->kind == NT_NODE_SELECT;
    if (node->is_constant) {
        for (unsigned lane = 0; lane < NT_SAMPLES; lane++)
            out[lane] = node->bits;
        return;
    }
    if (node->kind == NT_NODE_GUARD)
        number_guard(graph, node, samples);
    nt_op op = node->kind == NT_NODE_PLAIN && node->instr ? node->instr->op : NT_INTR_unknown;
    uint32_t fixed = op == NT_INTR_load_subgroup_size   ? graph->subgroup_size
                     : op == NT_INTR_load_num_subgroups ? graph->num_subgroups
                                                        : 0;
    for (unsigned lane = 0; fixed && lane < NT_SAMPLES; lane++)
        out[lane] = fixed;
    if (!computes && !fixed)
        sample_freely(graph, node, out);
    else if (fixed)
        computes = true;
    else if (node->kind == NT_NODE_ALU)
        sample_alu(graph, node, samples, out);
    else
        sample_select(graph, node, samples, out);
    if (computes && node->size == 1)
        balance(out);
    node->number = hash_samples(out);
    if (computes && !varying_bits(out)) {
        node->is_constant = true;
        node->bits = out[0];
        node->number = nt_hash_combine(node->size, node->bits);
    }
}
