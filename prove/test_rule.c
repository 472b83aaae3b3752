/* Decides whether one input speaks against a rule.
 *
 * An inexact rule is about the reals, which the evaluator only comes close to. So its two sides are
 * run many times with noise in every rounding, and differ only if the results stay well apart. A
 * step such as ffloor(3 * frcp(3)) then lands on both sides, and raises no alarm. */
#include <math.h>

#include "prove/tester.h"
#include "utils/floats.h"

enum { NOISY_RUNS = 48, MARGIN = 4 };

static const nt_node *root_of(const machine *m) {
    return &m->in.set->nodes[m->in.rule->pattern];
}

static unsigned root_size(const machine *m) {
    return nt_node_size(root_of(m), &m->in.sizes);
}

/* One bit pattern for all that the root's users cannot tell apart. */
static uint64_t as_seen(const machine *m, uint64_t bits) {
    unsigned size = root_size(m);
    unsigned classes = m->view.is_float ? nt_range_of_value(bits, size).floats : 0;
    if (classes & NT_FLOAT_NAN)
        return m->view.mask;
    if (m->view.flushed && (classes & NT_FLOAT_DENORMAL))
        bits &= sign_bit(size);
    return m->view.zeros_alike && bits == sign_bit(size) ? 0 : bits & m->view.mask;
}

static uint32_t differing_channels(const machine *m, const result *pattern, const result *other) {
    uint32_t channels = other->undefined;
    for (unsigned i = 0; i < channels_of(root_of(m)); i++)
        channels |= (uint32_t)(as_seen(m, pattern->bits[i]) != as_seen(m, other->bits[i])) << i;
    return channels & ~pattern->undefined;
}

/* ---- Inexact rules */

/* The least and the greatest magnitude of some floats, as fractions of the exponent's range: 1 is
 * about to overflow, -1 about to underflow, and what is not finite is beyond both. */
typedef struct scale {
    double least, most;
    bool has_zero;
} scale;

static bool holds_float(const nt_node *node) {
    return node->reads == NT_TYPE_float || is_computed_float(node);
}

/* These reach zero only by underflow, unless an operand is zero. */
static bool underflowed(const machine *m, const nt_node *node, unsigned channel) {
    if (node->kind != NT_NODE_OP)
        return false;
    nt_op family = nt_eval_family(node->op);
    if (family != NT_ALU_fpow && family != NT_ALU_ldexp && family != NT_ALU_f2f32)
        return family == NT_ALU_fexp2;
    const nt_node *src = nt_node_src(node, 0);
    return result_at(m, src)->bits[channel] & ~sign_bit(nt_node_size(src, &m->in.sizes));
}

static scale scale_of(const machine *m, uint32_t first, uint32_t end, unsigned kinds) {
    scale found = {INFINITY, -INFINITY};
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

static void widen(const machine *m, spread *s, const result *value, unsigned channel) {
    uint64_t bits = as_seen(m, value->bits[channel]);
    double number = m->view.is_float ? nt_float_value(bits, root_size(m)) : 0;
    if (!s->runs++)
        *s = (spread){number, number, bits, 1};
    s->lost += (value->undefined >> channel & 1) || !isfinite(number);
    s->low = fmin(s->low, number);
    s->high = fmax(s->high, number);
    s->varies |= bits != s->first;
}

static bool stay_apart(machine *m, const inputs *values, unsigned channel) {
    nt_rng rng = {1};
    spread a = {0}, b = {0};
    for (unsigned run = 0; run < NOISY_RUNS; run++) {
        widen(m, &a, run_tree(m, m->in.rule->pattern, values, 0), channel);
        widen(m, &b, run_tree(m, m->in.rule->replacement, values, 0), channel);
        if (run == 0)
            set_noise(m, &rng);
    }
    bool wavered = m->wavered;
    set_noise(m, NULL);
    if (wavered)
        return false;
    if (a.lost || b.lost)
        return !a.lost && b.lost == b.runs;
    if (!m->view.is_float)
        return !a.varies && !b.varies;
    return fmax(a.low - b.high, b.low - a.high) > MARGIN * (a.high - a.low + b.high - b.low);
}

/* Any regrouping overflows somewhere. It is a fault where the inputs are all large, yet far from
 * the limit, and every step of the pattern is small, as in flog2(a) + flog2(b). */
static bool overflows_needlessly(const machine *m, const result *replacement, unsigned channel) {
    const nt_rule *rule = m->in.rule;
    scale given = scale_of(m, rule->pattern, rule->replacement, 1 << NT_NODE_VAR);
    scale steps = scale_of(m, rule->pattern, rule->replacement, 1 << NT_NODE_OP);
    return m->view.is_float && root_size(m) > 16 &&
           !isfinite(nt_float_value(replacement->bits[channel], root_size(m))) && !given.has_zero &&
           given.least > 0.5 && given.most > 0.5 && given.most <= 0.75 && steps.least >= -0.125 &&
           steps.most <= 0.125;
}

static outcome test_inexact(machine *m, const inputs *values, const result *replacement,
                            uint32_t channels) {
    const nt_rule *rule = m->in.rule;
    unsigned channel = (unsigned)__builtin_ctz(channels);
    if (has_undefined_power(m))
        return NOT_COMPARED;
    if (overflows_needlessly(m, replacement, channel))
        return OVERFLOWS;
    scale before = scale_of(m, rule->pattern, rule->replacement, UINT32_MAX);
    scale after = scale_of(m, rule->replacement, nt_replacement_end(rule), UINT32_MAX);
    /* Binary16 overflows too soon for an infinity to show a division by zero. */
    bool is_singular = isinf(after.most) && root_size(m) != 16;
    if (fmin(before.least, after.least) < -0.5 || before.most > 0.5 ||
        (after.most > 0.5 && !is_singular))
        return NOT_COMPARED;
    for (; channels; channels &= channels - 1) {
        if (stay_apart(m, values, (unsigned)__builtin_ctz(channels)))
            return DIFFERS;
    }
    return AGREES;
}

outcome test_rule(machine *m, const inputs *values, counterexample *found) {
    const nt_rule *rule = m->in.rule;
    result pattern = *run_tree(m, rule->pattern, values, 0);
    if (pattern.undefined == nt_bit_mask(channels_of(root_of(m))) || !may_fire(m, values))
        return NOT_COMPARED;
    result replacement = *run_tree(m, rule->replacement, values, 0);
    uint32_t channels = differing_channels(m, &pattern, &replacement);
    for (unsigned choice = 1; channels && !rule->inexact && choice < m->sign_choices; choice++)
        channels &= differing_channels(m, run_tree(m, rule->pattern, values, choice), &replacement);
    outcome verdict = !channels       ? AGREES
                      : rule->inexact ? test_inexact(m, values, &replacement, channels)
                                      : DIFFERS;
    if (verdict >= DIFFERS)
        *found = (counterexample){m->in, *values, pattern, replacement, verdict == OVERFLOWS};
    return verdict;
}
