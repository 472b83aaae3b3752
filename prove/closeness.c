/* Decides whether two results that differ are apart by more than rounding.
 *
 * An inexact rule is about the reals, which the evaluator only comes close to. So its two sides are
 * run many times with noise in every rounding, and differ only if the results stay well apart. A
 * step such as ffloor(3 * frcp(3)) then lands on both sides, and raises no alarm. */
#include <math.h>

#include "prove/tester.h"
#include "utils/floats.h"

/* A step that noise tips either way is missed once in 2^47 times. The gap between the two sides
 * must be MARGIN times their spread, because so few runs do not reach the ends of either. */
enum { NOISY_RUNS = 48, MARGIN = 4 };

/* The least and the greatest magnitude of some floats, as fractions of the exponent's range: 1 is
 * about to overflow, -1 about to underflow, and what is not finite is beyond both. */
typedef struct scale {
    double least, most;
    bool has_zero, has_denormal;
    double most_finite;
} scale;

static bool holds_float(const nt_node *node) {
    return node->reads == NT_TYPE_float || is_computed_float(node);
}

static bool is_zero_at(const machine *m, const nt_node *node, unsigned channel) {
    return !(result_at(m, node)->bits[channel] & ~sign_bit(nt_node_size(node, &m->in.sizes)));
}

/* These reach zero only by underflow, unless an operand is zero. */
static bool underflowed(const machine *m, const nt_node *node, unsigned channel) {
    if (node->kind != NT_NODE_OP)
        return false;
    nt_op family = nt_eval_family(node->op);
    /* Under flushing, so may any step that rounds. That it cancelled would show in the other modes.
     */
    if (rounds(node->op) && (m->in.controls & flush_controls(nt_node_size(node, &m->in.sizes))))
        return !is_zero_at(m, nt_node_src(node, 0), channel);
    if (family == NT_ALU_fmul || family == NT_ALU_fmulz || family == NT_ALU_fdiv)
        return !is_zero_at(m, nt_node_src(node, 0), channel) &&
               !is_zero_at(m, nt_node_src(node, 1), channel);
    if (family != NT_ALU_fpow && family != NT_ALU_ldexp && family != NT_ALU_f2f32)
        return family == NT_ALU_fexp2;
    return !is_zero_at(m, nt_node_src(node, 0), channel);
}

static scale scale_of(const machine *m, uint32_t first, uint32_t end, unsigned kinds) {
    scale found = {.least = INFINITY, .most = -INFINITY, .most_finite = -INFINITY};
    for (const nt_node *node = m->in.set->nodes + first; node != m->in.set->nodes + end; node++) {
        unsigned size = nt_node_size(node, &m->in.sizes);
        for (unsigned i = 0; kinds >> node->kind & 1 && holds_float(node) && i < channels_of(node);
             i++) {
            double value = nt_float_value(result_at(m, node)->bits[i], size);
            found.has_zero |= value == 0;
            if (value == 0 && !underflowed(m, node, i))
                continue;
            double place = isnan(value) ? INFINITY : logb(value) / max_exponent(size);
            found.least = fmin(found.least, place);
            found.most = fmax(found.most, place);
            found.most_finite = fmax(found.most_finite, isfinite(place) ? place : -INFINITY);
            found.has_denormal |= place <= -1;
        }
    }
    return found;
}

/* Source languages define a power only for a positive base, and 0 to a positive exponent. */
static bool has_undefined_power(const machine *m) {
    for (const nt_node *node = root_of(m); in_pattern(&m->in, node); node++) {
        unsigned size = nt_node_size(node, &m->in.sizes);
        for (unsigned i = 0;
             node->kind == NT_NODE_OP && node->op == NT_ALU_fpow && i < channels_of(node); i++) {
            double base = nt_float_value(result_at(m, nt_node_src(node, 0))->bits[i], size);
            double exponent = nt_float_value(result_at(m, nt_node_src(node, 1))->bits[i], size);
            if (base < 0 || (base == 0 && exponent <= 0))
                return true;
        }
    }
    return false;
}

typedef struct spread {
    double low, high;
    uint64_t first;
    unsigned runs, lost; /* all, and those that gave no number */
    bool varies;
} spread;

/* Whether the result is a number, of which a near miss can be told from a far one. */
static bool is_measured(const machine *m) {
    return m->view.is_float && nt_type_base(nt_op_infos[root_of(m)->op].dest_type) != NT_TYPE_int;
}

static void widen(const machine *m, spread *s, const result *value, unsigned channel) {
    uint64_t bits = as_seen(m, value->bits[channel]);
    double number = is_measured(m) ? nt_float_value(bits, root_size(m)) : 0;
    if (!s->runs++)
        *s = (spread){.low = number, .high = number, .first = bits, .runs = 1};
    s->lost += (value->undefined >> channel & 1) || !isfinite(number);
    s->low = fmin(s->low, number);
    s->high = fmax(s->high, number);
    s->varies |= bits != s->first;
}

static bool are_apart(const machine *m, const spread *a, const spread *b) {
    if (m->wavered)
        return false;
    if (a->lost || b->lost)
        return !a->lost && b->lost == b->runs;
    if (!is_measured(m))
        return !a->varies && !b->varies;
    return fmax(a->low - b->high, b->low - a->high) >
           MARGIN * (a->high - a->low + b->high - b->low);
}

/* Spreads only grow, so two that have met stay so. */
static bool stay_apart(machine *m, const inputs *values, uint32_t channels) {
    bool apart = false;
    for (; channels && !apart; channels &= channels - 1) {
        unsigned channel = (unsigned)__builtin_ctz(channels);
        nt_rng rng = {1};
        spread a = {0}, b = {0};
        apart = true;
        for (unsigned run = 0; apart && run < NOISY_RUNS; run++) {
            widen(m, &a, run_tree(m, m->in.rule->pattern, values, 0), channel);
            widen(m, &b, run_tree(m, m->in.rule->replacement, values, 0), channel);
            apart = are_apart(m, &a, &b);
            if (run == 0)
                set_noise(m, &rng);
        }
        set_noise(m, NULL);
    }
    return apart;
}

/* Any regrouping overflows somewhere. It is a fault where the inputs are all large, yet far from
 * the limit, and every step of the pattern is small, as in flog2(a) + flog2(b). At 32 bits,
 * the inputs lie between 2^64, whose square overflows, and 2^96; the steps within 2^16 of 1. */
static bool overflows_needlessly(const machine *m, const result *replacement, unsigned channel) {
    const nt_rule *rule = m->in.rule;
    scale given = scale_of(m, rule->pattern, rule->replacement, 1 << NT_NODE_VAR);
    scale steps = scale_of(m, rule->pattern, rule->replacement, 1 << NT_NODE_OP);
    return m->view.is_float && root_size(m) > 16 &&
           !isfinite(nt_float_value(replacement->bits[channel], root_size(m))) && !given.has_zero &&
           given.least > 0.5 && given.most > 0.5 && given.most <= 0.75 && steps.least >= -0.125 &&
           steps.most <= 0.125;
}

/* ---- `contract` */

/* The node's value if floats had 64 bits. What has a fixed size or width is taken as it ran. */
static double wide_value(const machine *m, const nt_node *node, unsigned channel, bool *rounded) {
    double narrow =
        nt_float_value(result_at(m, node)->bits[channel], nt_node_size(node, &m->in.sizes));
    nt_op op = node->kind != NT_NODE_OP   ? NT_ALU_mov
               : node->op == NT_ALU_fmulz ? NT_ALU_fmul
               : node->op == NT_ALU_ffmaz ? NT_ALU_ffma
                                          : node->op;
    nt_alu_call call = {.info = &nt_op_infos[op], .bit_size = 64, .num_components = 1};
    bool widens = call.info->dest_type == NT_TYPE_float && !call.info->src_components[0];
    for (unsigned i = 0; i < node->num_srcs; i++)
        widens &= call.info->src_types[i] == NT_TYPE_float;
    if (!widens) {
        *rounded |= node->kind == NT_NODE_OP;
        return narrow;
    }
    uint64_t operands[NT_MAX_SRCS], bits;
    const uint64_t *srcs[NT_MAX_SRCS];
    for (unsigned i = 0; i < node->num_srcs; i++) {
        operands[i] = nt_float_bits(wide_value(m, nt_node_src(node, i), channel, rounded), 64);
        srcs[i] = &operands[i];
    }
    nt_eval_alu(&call, srcs, &bits);
    *rounded |= nt_float_value(bits, 64) != narrow;
    return nt_float_value(bits, 64);
}

/* No step of the pattern rounded, so nothing can be closer; and the replacement, which is right
 * with more digits, has lost half of them. */
static bool is_farther(const machine *m, const counterexample *example, unsigned channel) {
    bool rounded = false, unused = false;
    if (!is_measured(m) || root_size(m) == 64)
        return false;
    double exact = wide_value(m, root_of(m), channel, &rounded);
    double given = nt_float_value(example->replacement.bits[channel], root_size(m));
    return !rounded && isfinite(given) &&
           exact == wide_value(m, &m->in.set->nodes[m->in.rule->replacement], channel, &unused) &&
           fabs(given - exact) > ldexp(fabs(exact), -(int)nt_fraction_bits(root_size(m)) / 2);
}

/* ---- Verdicts */

/* Whether a NaN or an infinity came in outside the marks, while all under them is ordinary. */
static bool only_exposed_are_special(const machine *m) {
    bool found = false;
    for (uint32_t at = m->in.rule->pattern; at < m->in.rule->replacement; at++) {
        const nt_node *node = &m->in.set->nodes[at];
        uint32_t first_src = at + node->first_src;
        if (node->kind == NT_NODE_VAR && (m->in.reading->exposed >> node->var & 1))
            found |= scale_of(m, at, at + 1, UINT32_MAX).most == INFINITY;
        if ((node->rule_flags & NT_EXACT) &&
            fmax(scale_of(m, at, at + 1, UINT32_MAX).most,
                 scale_of(m, first_src, first_src + node->num_srcs, UINT32_MAX).most) > 0.5)
            return false;
    }
    return found;
}

outcome test_inexact(machine *m, counterexample *example, uint32_t channels) {
    const nt_rule *rule = m->in.rule;
    unsigned channel = (unsigned)__builtin_ctz(channels);
    if (has_undefined_power(m))
        return NOT_COMPARED;
    if (overflows_needlessly(m, &example->replacement, channel)) {
        example->failure = OVERFLOWS;
        return DIFFERS;
    }
    if (m->in.reading->exposed && only_exposed_are_special(m)) {
        bool is_special = is_measured(m) &&
                          !isfinite(nt_float_value(example->pattern.bits[channel], root_size(m)));
        return is_special || stay_apart(m, &example->values, channels) ? DIFFERS : AGREES;
    }
    /* Within half the range of exponents, no product of two steps overflows or underflows. */
    scale before = scale_of(m, rule->pattern, rule->replacement, UINT32_MAX);
    scale after = scale_of(m, rule->replacement, nt_replacement_end(rule), UINT32_MAX);
    /* Binary16 overflows too soon for an infinity to show a division by zero. */
    bool is_singular = isinf(after.most) && root_size(m) != 16;
    if (fmin(before.least, after.least) < -0.5 || before.most > 0.5 ||
        (after.most > 0.5 && !is_singular))
        return NOT_COMPARED;
    if (m->in.reading->must_be_closer && is_farther(m, example, channel)) {
        example->failure = FARTHER;
        return DIFFERS;
    }
    return stay_apart(m, &example->values, channels) ? DIFFERS : AGREES;
}

bool met_special_value(const machine *m) {
    const nt_rule *rule = m->in.rule;
    scale before = scale_of(m, rule->pattern, rule->replacement, UINT32_MAX);
    scale all = scale_of(m, rule->pattern, nt_replacement_end(rule), UINT32_MAX);
    /* A NaN or an infinity that the replacement makes out of ordinary numbers is no excuse. */
    bool left_range =
        all.has_denormal ||
        (isinf(all.most) && (all.most_finite > 0.5 || all.least < -0.5 || root_size(m) == 16));
    return before.most == INFINITY || left_range || has_undefined_power(m);
}

/* Two neighbouring floats, or words of packed ones. Noise is too small to move the latter. */
static bool are_neighbours(const machine *m, uint64_t a, uint64_t b) {
    unsigned size = root_size(m), bits = is_measured(m) ? size : packed_bits(root_of(m)->op);
    for (unsigned at = 0; bits && at < size; at += bits) {
        uint64_t x = a >> at & nt_bit_mask(bits), y = b >> at & nt_bit_mask(bits);
        if (NT_MAX(x, y) - NT_MIN(x, y) > 1)
            return false;
    }
    return bits;
}

/* Whether a step is so large that it depends on the order of a sum whether it overflows. */
static bool may_overflow(const machine *m) {
    return scale_of(m, m->in.rule->pattern, m->in.rule->replacement, UINT32_MAX).most_finite >= 0.5;
}

bool is_rounding_error(machine *m, const counterexample *example, uint32_t channels) {
    for (unsigned i = 0; channels >> i; i++) {
        uint64_t before = example->pattern.bits[i], after = example->replacement.bits[i];
        if (!((channels & ~example->replacement.undefined) >> i & 1))
            continue;
        if (are_neighbours(m, before, after))
            channels &= ~(1U << i);
        else if (is_measured(m) && !isfinite(nt_float_value(before, root_size(m))))
            return may_overflow(m);
    }
    return !stay_apart(m, &example->values, channels);
}
