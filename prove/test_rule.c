/* Decides whether one input speaks against a rule, and whether the rule has an excuse for it. */
#include <math.h>

#include "prove/tester.h"
#include "utils/floats.h"

uint64_t as_seen(const machine *m, uint64_t bits) {
    unsigned size = root_size(m);
    if (m->view.flushed && (classes_of(bits, size) & NT_FLOAT_DENORMAL))
        bits &= sign_bit(size);
    return m->view.zeros_alike && bits == sign_bit(size) ? 0 : bits & m->view.mask;
}

/* A NaN that a float opcode made may have any bits. So it allows any NaN in its place, and cannot
 * stand for bits that were only passed on, or that an integer opcode made. */
static bool channel_differs(const machine *m, const result *pattern, const result *other,
                            unsigned i) {
    unsigned size = root_size(m);
    if (m->view.is_float && is_nan(other->bits[i], size)) {
        if (m->view.nans_alike || (pattern->computed >> i & 1))
            return !is_nan(pattern->bits[i], size);
        if (other->computed >> i & 1)
            return true;
    }
    return as_seen(m, pattern->bits[i]) != as_seen(m, other->bits[i]);
}

static uint32_t differing_channels(const machine *m, const result *pattern, const result *other) {
    uint32_t channels = other->undefined;
    for (unsigned i = 0; i < channels_of(root_of(m)); i++)
        channels |= (uint32_t)channel_differs(m, pattern, other, i) << i;
    return channels & ~pattern->undefined;
}

/* Of `channels`, those that differ whatever the pattern chooses. */
static uint32_t differ_in_every_choice(machine *m, const inputs *values, uint32_t channels) {
    const nt_rule *rule = m->in.rule;
    unsigned ways = m->shows_nan_bits ? 2 : 1;
    if (m->choices * ways == 1)
        return channels;
    for (unsigned way = 0; way < ways; way++) {
        m->plain_nans = way;
        result replacement = *run_tree(m, rule->replacement, values, 0);
        for (unsigned choice = !way; channels && choice < m->choices; choice++)
            channels &=
                differing_channels(m, run_tree(m, rule->pattern, values, choice), &replacement);
    }
    m->plain_nans = false;
    if (channels) {
        run_tree(m, rule->pattern, values, 0);
        run_tree(m, rule->replacement, values, 0);
    }
    return channels;
}

/* ---- Excuses */

static bool loses_bits(const machine *m, const nt_node *node, unsigned channel) {
    const nt_node *src = nt_node_src(node, 0);
    unsigned size = nt_node_size(src, &m->in.sizes);
    uint64_t in = result_at(m, src)->bits[channel], out = result_at(m, node)->bits[channel];
    double before = src->reads == NT_TYPE_float ? nt_float_value(in, size) : (double)in;
    if (is_float_type(nt_op_infos[node->op].dest_type))
        return before != nt_float_value(out, 16);
    return !(before >= 0 && before <= INT16_MAX);
}

static bool is_sign_of_nan(const machine *m, const nt_node *node, unsigned channel) {
    return is_nan(result_at(m, nt_node_src(node, 0))->bits[channel],
                  nt_node_size(node, &m->in.sizes));
}

static bool is_sign_of_zero(const machine *m, const nt_node *node, unsigned channel) {
    return !(result_at(m, node)->bits[channel] & ~sign_bit(nt_node_size(node, &m->in.sizes)));
}

static bool is_fsign(nt_op op) {
    return op == NT_ALU_fsign;
}

/* Whether the test holds in some channel of some such operation, on either side. */
static bool anywhere(const machine *m, bool (*is_kind)(nt_op op),
                     bool (*test)(const machine *m, const nt_node *node, unsigned channel)) {
    const nt_node *end = &m->in.set->nodes[nt_replacement_end(m->in.rule)];
    for (const nt_node *node = root_of(m); node != end; node++) {
        for (unsigned i = 0; node->kind == NT_NODE_OP && is_kind(node->op) && i < channels_of(node);
             i++) {
            if (test(m, node, i))
                return true;
        }
    }
    return false;
}

static bool only_zero_signs(const machine *m, const counterexample *example, uint32_t channels) {
    for (unsigned i = 0; channels >> i; i++) {
        uint64_t either = example->pattern.bits[i] | example->replacement.bits[i];
        if ((channels >> i & 1) && (either & ~sign_bit(root_size(m))))
            return false;
    }
    return m->view.is_float && !(example->replacement.undefined & channels);
}

static excuse find_excuse(machine *m, const counterexample *example, uint32_t channels) {
    unsigned excuses = m->in.reading->excuses;
    if (m->in.reading->inexact)
        return example->failure != DIFFERENT && (excuses >> LOWERING & 1) ? LOWERING : NO_EXCUSE;
    bool zero_signs = only_zero_signs(m, example, channels);
    if ((excuses >> FSIGN & 1) && (anywhere(m, is_fsign, is_sign_of_nan) ||
                                   (zero_signs && anywhere(m, is_fsign, is_sign_of_zero))))
        return FSIGN;
    if ((excuses >> MEDIUMP & 1) && anywhere(m, is_mediump, loses_bits))
        return MEDIUMP;
    unsigned size = root_size(m);
    if ((excuses >> NAN_BITS & 1) && channels == 1 && !example->replacement.undefined &&
        is_nan(example->pattern.bits[0], size) && is_nan(example->replacement.bits[0], size))
        return NAN_BITS;
    if (m->in.reading->ignores_truncation && (m->in.controls & truncating_controls(16 | 32 | 64)))
        excuses |= 1U << OPEN_ROUNDING;
    excuses &= 1U << LOWERING | 1U << MEDIUMP | 1U << OPEN_ROUNDING;
    if (!excuses)
        return NO_EXCUSE;
    excuse first = (excuse)__builtin_ctz(excuses);
    if (zero_signs)
        return first == OPEN_ROUNDING ? NO_EXCUSE : first;
    return (first != OPEN_ROUNDING && met_special_value(m)) ||
                   is_rounding_error(m, example, channels)
               ? first
               : NO_EXCUSE;
}

outcome test_rule(machine *m, const inputs *values, counterexample *found) {
    const nt_rule *rule = m->in.rule;
    const result *first = run_tree(m, rule->pattern, values, 0);
    if (first->undefined == nt_bit_mask(channels_of(root_of(m))) || !may_fire(m, values))
        return NOT_COMPARED;
    uint32_t channels = differing_channels(m, first, run_tree(m, rule->replacement, values, 0));
    if (channels && !m->in.reading->inexact)
        channels = differ_in_every_choice(m, values, channels);
    if (!channels)
        return AGREES;
    found->in = m->in;
    found->pattern = *first;
    found->replacement = *result_at(m, &m->in.set->nodes[rule->replacement]);
    found->failure = DIFFERENT;
    memcpy(found->values.of, values->of, rule->num_vars * sizeof *values->of);
    outcome verdict = m->in.reading->inexact ? test_inexact(m, found, channels) : DIFFERS;
    if (verdict != DIFFERS)
        return verdict;
    found->excuse = find_excuse(m, found, channels);
    return found->excuse ? EXCUSED : DIFFERS;
}
