/* Evaluates the trees of a rule. Each node lies after its user, so one walk backwards does it. */
#include <math.h>

#include "prove/tester.h"
#include "utils/floats.h"

enum { MAX_NOISE = 4, SHORT_DIGITS = 8 };

/* What a node needs on every run. */
typedef struct step {
    nt_alu_call call;
    uint16_t void_operands[NT_MAX_SRCS], void_result;
    uint32_t was_less, was_greater; /* by channel, under noise */
    unsigned num_tests;
    nt_value_test tests[MAX_VALUE_TESTS];
} step;

static void prepare_step(const instance *in, const nt_node *node, step *s, result *out) {
    if (node->kind == NT_NODE_OP)
        s->call = call_of(in, node);
    else if (node->kind != NT_NODE_VAR)
        for (unsigned i = 0; i < NT_MAX_COMPONENTS; i++)
            out->bits[i] = nt_node_literal(node, &in->sizes);
    if (!in_pattern(in, node))
        return;
    s->num_tests = value_tests(in, node, s->tests);
    for (unsigned i = 0; i < node->num_srcs; i++)
        s->void_operands[i] = (uint16_t)void_operand_classes(node, i);
    s->void_result = node->kind == NT_NODE_OP ? (uint16_t)void_result_classes(node) : 0;
}

void start_machine(machine *m, const instance *in, nt_arena *arena) {
    unsigned count = terms_end(in->rule) - in->rule->pattern;
    *m = (machine){*in, view_of(in), num_sign_choices(in), nt_new_array(arena, step, count),
                   nt_new_array(arena, result, count)};
    for (unsigned i = 0; i < count; i++)
        prepare_step(in, &in->set->nodes[in->rule->pattern + i], &m->steps[i], &m->results[i]);
}

static uint32_t channels_in(const result *value, unsigned count, unsigned size, unsigned classes) {
    uint32_t found = 0;
    for (unsigned i = 0; classes && i < count; i++)
        found |= (uint32_t) !!(nt_range_of_value(value->bits[i], size).floats & classes) << i;
    return found;
}

static void flip_zeros(result *value, unsigned count, unsigned size) {
    for (unsigned i = 0; i < count; i++)
        value->bits[i] ^= value->bits[i] & ~sign_bit(size) ? 0 : sign_bit(size);
}

/* ---- Noise */

static bool rounds(nt_op family) {
    switch (family) {
    case NT_ALU_fneg:
    case NT_ALU_fabs:
    case NT_ALU_fmin:
    case NT_ALU_fmax:
    case NT_ALU_fsat:
    case NT_ALU_fsign:
    case NT_ALU_fcanonicalize:
    case NT_ALU_b2f32: return false;
    default: return true;
    }
}

/* A result with so few digits, from operands with as few, has surely not been rounded. Binary16 has
 * too few digits to tell. */
static bool is_short(uint64_t bits, unsigned size) {
    double value = fabs(nt_float_value(bits, size));
    return value == 0 ||
           (size > 16 && !(bits & nt_bit_mask(nt_fraction_bits(size) - SHORT_DIGITS)) &&
            value >= 1.0 / (1 << SHORT_DIGITS) && value <= 1 << SHORT_DIGITS);
}

/* Returns whether it moved any channel. */
static bool shake(nt_rng *rng, result *value, unsigned count, unsigned size, bool even_short) {
    bool moved = false;
    for (unsigned i = 0; i < count; i++) {
        uint64_t *bits = &value->bits[i];
        if (!isfinite(nt_float_value(*bits, size)) || (*bits & ~sign_bit(size)) <= MAX_NOISE ||
            (!even_short && is_short(*bits, size)))
            continue;
        *bits += nt_rng_below(rng, 2 * MAX_NOISE + 1) - (uint64_t)MAX_NOISE;
        moved = true;
    }
    return moved;
}

void set_noise(machine *m, nt_rng *noise) {
    m->noise = noise;
    m->wavered = false;
    for (uint32_t i = 0; i < terms_end(m->in.rule) - m->in.rule->pattern; i++)
        m->steps[i].was_less = m->steps[i].was_greater = 0;
}

/* Noise seldom makes two numbers equal, but it does put each above the other. */
static void watch_order(machine *m, const nt_node *node, step *s, const result *srcs) {
    const nt_op_info *info = s->call.info;
    if (node->num_srcs != 2 || !is_float_type(info->src_types[1]) ||
        (is_float_type(info->dest_type) && info->op != NT_ALU_seq && info->op != NT_ALU_sne))
        return;
    unsigned size = size_in_call(&s->call, info->src_types[1]);
    for (unsigned i = 0; i < channels_of(nt_node_src(node, 0)); i++) {
        double a = nt_float_value(srcs[0].bits[i], size), b = nt_float_value(srcs[1].bits[i], size);
        s->was_less |= (uint32_t)(a < b) << i;
        s->was_greater |= (uint32_t)(a > b) << i;
    }
    m->wavered |= (s->was_less & s->was_greater) != 0;
}

/* ---- Operations */

static uint32_t inherited_undefined(const nt_alu_call *call, const result *srcs) {
    const nt_op_info *info = call->info;
    nt_op family = nt_eval_family(info->op);
    uint32_t undefined = 0;
    if (family == NT_ALU_bcsel) {
        for (unsigned i = 0; i < call->num_components; i++)
            undefined |= srcs[srcs[0].bits[i] ? 1 : 2].undefined & 1U << i;
        return undefined | srcs[0].undefined;
    }
    for (unsigned i = 0; i < info->num_srcs; i++) {
        if (srcs[i].undefined)
            undefined |= family == NT_ALU_vec2     ? 1U << i
                         : info->src_components[i] ? UINT32_MAX
                                                   : srcs[i].undefined;
    }
    return undefined;
}

static void run_operation(machine *m, const nt_node *node, step *s, unsigned choice, result *out) {
    const nt_op_info *info = s->call.info;
    result srcs[NT_MAX_SRCS], made;
    const uint64_t *operands[NT_MAX_SRCS];
    bool noisy = m->noise && is_float_type(info->dest_type) && rounds(nt_eval_family(info->op));
    bool shaken = false;
    for (unsigned i = 0; i < node->num_srcs; i++) {
        const nt_node *src = nt_node_src(node, i);
        unsigned count = channels_of(src), size = nt_node_size(src, &m->in.sizes);
        srcs[i] = *result_at(m, src);
        srcs[i].undefined |= channels_in(&srcs[i], count, size, s->void_operands[i]);
        if (flips_operands(&m->in, node, choice))
            flip_zeros(&srcs[i], count, size);
        if (noisy && is_float_type(info->src_types[i]))
            shaken |= shake(m->noise, &srcs[i], count, size, false);
        operands[i] = srcs[i].bits;
    }
    if (m->noise)
        watch_order(m, node, s, srcs);
    nt_undefined own = nt_eval_alu(&s->call, operands, made.bits);
    unsigned count = result_channels(&s->call), size = nt_node_size(node, &m->in.sizes);
    for (unsigned i = 0; own.unspecified && trusts_remainder(&m->in, node) && i < count; i++)
        own.unspecified &= ~((uint64_t)(srcs[1].bits[i] != 0) << i);
    made.undefined = (uint32_t)(own.poison | own.unspecified) |
                     inherited_undefined(&s->call, srcs) |
                     channels_in(&made, count, size, s->void_result);
    if (flips_result(&m->in, node, choice))
        flip_zeros(&made, count, size);
    if (noisy)
        shake(m->noise, &made, count, size, shaken);
    out->undefined = 0;
    for (unsigned i = 0; i < channels_of(node); i++) {
        unsigned from = nt_swizzle_at(node->swizzle, i);
        out->bits[i] = made.bits[from];
        out->undefined |= (made.undefined >> from & 1) << i;
    }
}

const result *run_tree(machine *m, uint32_t root, const inputs *values, unsigned sign_choice) {
    const nt_rule *rule = m->in.rule;
    uint32_t end = root == rule->pattern       ? rule->replacement
                   : root == rule->replacement ? nt_replacement_end(rule)
                                               : terms_end(rule);
    for (uint32_t at = end; at-- > root;) {
        const nt_node *node = &m->in.set->nodes[at];
        result *out = &m->results[at - rule->pattern];
        if (node->kind == NT_NODE_OP)
            run_operation(m, node, &m->steps[at - rule->pattern], sign_choice, out);
        for (unsigned i = 0; node->kind == NT_NODE_VAR && i < channels_of(node); i++)
            out->bits[i] = values->of[node->var][nt_swizzle_at(node->swizzle, i)];
    }
    return &m->results[root - rule->pattern];
}

/* ---- Assumptions */

static __int128 widened(uint64_t bits, unsigned size, bool is_signed) {
    return is_signed ? (__int128)nt_sign_extend(bits, size) : (__int128)bits;
}

static bool wraps(const machine *m, const nt_node *node, unsigned channel, bool is_signed) {
    unsigned size = nt_node_size(node, &m->in.sizes);
    uint64_t last = result_at(m, nt_node_src(node, node->num_srcs - 1))->bits[channel];
    /* Unsigned, so that the largest product is defined too. */
    unsigned __int128 a =
        widened(result_at(m, nt_node_src(node, 0))->bits[channel], size, is_signed);
    unsigned __int128 b = widened(last, size, is_signed);
    unsigned __int128 exact = node->op == NT_ALU_iadd   ? a + b
                              : node->op == NT_ALU_isub ? a - b
                              : node->op == NT_ALU_imul ? a * b
                              : node->op == NT_ALU_ineg ? -a
                                                        : a << (last & (size - 1));
    return (__int128)exact != widened(result_at(m, node)->bits[channel], size, is_signed);
}

static bool passes(const machine *m, const nt_node *node, const step *s, unsigned channel) {
    for (unsigned i = 0; i < s->num_tests; i++) {
        if (!nt_value_passes(&s->tests[i], result_at(m, node)->bits[channel],
                             nt_node_size(node, &m->in.sizes)))
            return false;
    }
    foreach_predicate(predicate, node) {
        if (forbids_wrap(predicate, node) &&
            wraps(m, node, channel, predicate->kind == NT_PREDICATE_NO_SIGNED_WRAP))
            return false;
    }
    return true;
}

bool may_fire(machine *m, const inputs *values) {
    const nt_rule *rule = m->in.rule;
    for (uint32_t at = rule->pattern; at < rule->replacement; at++) {
        const nt_node *node = &m->in.set->nodes[at];
        for (unsigned i = 0; i < channels_of(node); i++) {
            if (!passes(m, node, &m->steps[at - rule->pattern], i))
                return false;
        }
    }
    if (!rule->guard)
        return true;
    const result *guard = run_tree(m, rule->guard, values, 0);
    for (unsigned i = 0; i < channels_of(&m->in.set->nodes[rule->guard]); i++) {
        if (!guard->bits[i])
            return false;
    }
    return !guard->undefined;
}
