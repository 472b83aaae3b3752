/* Evaluates the trees of a rule. Each node lies after its user, so one walk backwards does it. */
#include <math.h>

#include "prove/tester.h"
#include "utils/floats.h"

enum { MAX_NOISE = 4, SHORT_DIGITS = 8 };

/* What a node needs on every run. */
typedef struct step {
    nt_alu_call call;
    uint16_t void_operands[NT_MAX_SRCS], void_result;
    uint16_t passed_srcs; /* a bit for each operand whose bits it passes on */
    bool rounds, forbids_wrap;
    one_bit_quirk quirk;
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
    for (unsigned i = 0; i < node->num_srcs; i++)
        s->passed_srcs |= passes_bits_on(node, i) << i;
    s->quirk = quirk_of(in, node);
    s->rounds = node->kind == NT_NODE_OP && rounds(node->op);
    if (!in_pattern(in, node))
        return;
    foreach_predicate(predicate, node) s->forbids_wrap |= forbids_wrap(predicate, node);
    s->num_tests = value_tests(in, node, s->tests);
    for (unsigned i = 0; i < node->num_srcs; i++)
        s->void_operands[i] = (uint16_t)void_operand_classes(in, node, i);
    s->void_result = node->kind == NT_NODE_OP ? (uint16_t)void_result_classes(node) : 0;
}

void start_machine(machine *m, const instance *in, nt_arena *arena) {
    unsigned count = terms_end(in->rule) - in->rule->pattern;
    *m = (machine){.in = *in,
                   .view = view_of(in),
                   .choices = num_choices(in),
                   .shows_nan_bits = shows_nan_bits(in),
                   .steps = nt_new_array(arena, step, count),
                   .results = nt_new_array(arena, result, count)};
    for (unsigned i = 0; i < count; i++)
        prepare_step(in, &in->set->nodes[in->rule->pattern + i], &m->steps[i], &m->results[i]);
}

static uint32_t channels_in(const result *value, unsigned count, unsigned size, unsigned classes) {
    uint32_t found = 0;
    for (unsigned i = 0; classes && i < count; i++)
        found |= (uint32_t) !!(classes_of(value->bits[i], size) & classes) << i;
    return found;
}

static void flip_zeros(result *value, unsigned count, unsigned size) {
    for (unsigned i = 0; i < count; i++)
        value->bits[i] ^= value->bits[i] & ~sign_bit(size) ? 0 : sign_bit(size);
}

static void make_nans_plain(result *value, unsigned count, unsigned size) {
    for (unsigned i = 0; i < count; i++)
        value->bits[i] = is_nan(value->bits[i], size) ? nt_float_bits(NAN, size) : value->bits[i];
}

/* ---- Noise */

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

static uint32_t computed_channels(const step *s, const result *srcs) {
    const nt_op_info *info = s->call.info;
    if (is_float_type(info->dest_type))
        return UINT32_MAX;
    nt_op family = s->passed_srcs ? nt_eval_family(info->op) : 0;
    uint32_t computed = family == NT_ALU_mov ? srcs[0].computed : 0;
    for (unsigned i = 0; family == NT_ALU_vec2 && i < info->num_srcs; i++)
        computed |= (srcs[i].computed & 1) << i;
    for (unsigned i = 0; family == NT_ALU_bcsel && i < s->call.num_components; i++)
        computed |= srcs[srcs[0].bits[i] ? 1 : 2].computed & 1U << i;
    return computed;
}

static __int128 widened(uint64_t bits, unsigned size, bool is_signed) {
    return is_signed ? (__int128)nt_sign_extend(bits, size) : (__int128)bits;
}

static bool wraps(const machine *m, const nt_node *node, unsigned channel, uint64_t bits,
                  bool is_signed) {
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
    return (__int128)exact != widened(bits, size, is_signed);
}

static uint32_t wrapped_channels(const machine *m, const nt_node *node, const uint64_t *bits) {
    uint32_t channels = 0;
    foreach_predicate(predicate, node) {
        for (unsigned i = 0; forbids_wrap(predicate, node) && i < channels_of(node); i++)
            channels |=
                (uint32_t)wraps(m, node, i, bits[i], predicate->kind == NT_PREDICATE_NO_SIGNED_WRAP)
                << i;
    }
    return channels;
}

static void apply_quirk(const step *s, result *srcs) {
    for (unsigned i = 0; i < s->call.num_components; i++) {
        if (s->quirk == CANNOT_BUILD)
            srcs[0].undefined |= 1U << i;
        else if (s->quirk == NEVER_CARRIES || srcs[1].bits[i] % 8)
            srcs[0].bits[i] = 0;
    }
}

static void run_operation(machine *m, const nt_node *node, step *s, unsigned choice, result *out) {
    const nt_op_info *info = s->call.info;
    result srcs[NT_MAX_SRCS], made;
    const uint64_t *operands[NT_MAX_SRCS];
    bool noisy = m->noise && s->rounds;
    bool shaken = false;
    for (unsigned i = 0; i < node->num_srcs; i++) {
        const nt_node *src = nt_node_src(node, i);
        unsigned count = channels_of(src), size = nt_node_size(src, &m->in.sizes);
        srcs[i] = *result_at(m, src);
        srcs[i].undefined |= channels_in(&srcs[i], count, size, s->void_operands[i]);
        if (flips_operands(&m->in, node, choice))
            flip_zeros(&srcs[i], count, size);
        if (m->plain_nans && is_float_type(info->src_types[i]))
            make_nans_plain(&srcs[i], count, size);
        if ((noisy || (m->noise && packs_half(info->op))) && is_float_type(info->src_types[i]))
            shaken |= shake(m->noise, &srcs[i], count, size, false);
        operands[i] = srcs[i].bits;
    }
    /* Inside a dot product, a short term is rounded once a long one has been added to it. */
    for (unsigned i = 0; shaken && noisy && info->src_components[0] && i < node->num_srcs; i++)
        shake(m->noise, &srcs[i], channels_of(nt_node_src(node, i)),
              nt_node_size(nt_node_src(node, i), &m->in.sizes), true);
    if (m->noise)
        watch_order(m, node, s, srcs);
    if (s->quirk)
        apply_quirk(s, srcs);
    nt_undefined own = nt_eval_alu(&s->call, operands, made.bits);
    unsigned count = result_channels(&s->call), size = nt_node_size(node, &m->in.sizes);
    for (unsigned i = 0; own.unspecified && trusts_remainder(&m->in, node) && i < count; i++)
        own.unspecified &= ~((uint64_t)(srcs[1].bits[i] != 0) << i);
    made.undefined = (uint32_t)(own.poison | own.unspecified) |
                     inherited_undefined(&s->call, srcs) |
                     channels_in(&made, count, size, s->void_result);
    if (s->forbids_wrap)
        made.undefined |= wrapped_channels(m, node, made.bits);
    /* e4m3 has a NaN for each sign, which is also what it makes of a number that is too large. */
    for (unsigned i = 0; m->plain_nans && packed_bits(info->op) == 8 && size == 8 && i < count; i++)
        made.bits[i] = made.bits[i] == 0xff ? 0x7f : made.bits[i];
    if (m->plain_nans && is_float_type(info->dest_type))
        make_nans_plain(&made, count, size);
    if (flips_result(&m->in, node, choice))
        flip_zeros(&made, count, size);
    if (noisy)
        shake(m->noise, &made, count, size, shaken);
    made.computed = computed_channels(s, srcs);
    out->undefined = out->computed = 0;
    for (unsigned i = 0; i < channels_of(node); i++) {
        unsigned from = nt_swizzle_at(node->swizzle, i);
        out->bits[i] = made.bits[from];
        out->undefined |= (made.undefined >> from & 1) << i;
        out->computed |= (made.computed >> from & 1) << i;
    }
}

const result *run_tree(machine *m, uint32_t root, const inputs *values, unsigned choice) {
    const nt_rule *rule = m->in.rule;
    uint32_t end = root == rule->pattern       ? rule->replacement
                   : root == rule->replacement ? nt_replacement_end(rule)
                                               : terms_end(rule);
    for (uint32_t at = end; at-- > root;) {
        const nt_node *node = &m->in.set->nodes[at];
        result *out = &m->results[at - rule->pattern];
        if (node->kind == NT_NODE_OP)
            run_operation(m, node, &m->steps[at - rule->pattern], choice, out);
        for (unsigned i = 0; node->kind == NT_NODE_VAR && i < channels_of(node); i++)
            out->bits[i] = choice && zeroes_undef(&m->in, node, choice)
                               ? 0
                               : values->of[node->var][nt_swizzle_at(node->swizzle, i)];
    }
    return &m->results[root - rule->pattern];
}

/* ---- Assumptions */

static bool passes(const machine *m, const nt_node *node, const nt_value_test *test) {
    unsigned size = nt_node_size(node, &m->in.sizes);
    bool some = test->channels;
    for (unsigned i = 0; i < channels_of(node); i++) {
        if (nt_tests_channel(test, i) &&
            nt_value_passes(test, result_at(m, node)->bits[i], size) == some)
            return some;
    }
    return !some;
}

bool may_fire(machine *m, const inputs *values) {
    const nt_rule *rule = m->in.rule;
    for (uint32_t at = rule->pattern; at < rule->replacement; at++) {
        const step *s = &m->steps[at - rule->pattern];
        for (unsigned i = 0; i < s->num_tests; i++) {
            if (!passes(m, &m->in.set->nodes[at], &s->tests[i]))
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
