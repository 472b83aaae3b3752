/* Turns an instance of a rule into the question whether some input breaks it.
 *
 * A variable with few possible values, a boolean or a power of two, is not left to the solver's
 * search: the question is put once for each value. With a constant in place, a product becomes a
 * shift and a selection one of its arms, and the two sides often fold to the same term. */
#include "prove/query.h"

enum { MAX_SPLITS = 64 };

typedef struct encoder {
    nt_smt_formula *f;
    const instance *in;
    query_kind kind;
    view view;
    nt_smt_term_vector vars[NT_RULE_MAX_VARS];
    unsigned choice;
    const char *assumed;
} encoder;

static void encode(encoder *e, const nt_node *node, nt_smt_term_vector *out);

static nt_smt_term with_zero_flipped(nt_smt_formula *f, nt_smt_term value) {
    value = nt_smt_as_number(f, value);
    return nt_smt_choose(f, nt_smt_let(f, "(fp.isZero %s)", value.text),
                         nt_smt_number_term(nt_smt_let(f, "(fp.neg %s)", value.text), value.size),
                         value);
}

/* What a node of the pattern does to an operand or to its result. */
static void loosen(nt_smt_formula *f, nt_smt_term_vector *value, unsigned count, unsigned classes,
                   bool flips) {
    for (unsigned i = 0; i < count; i++) {
        value->undefined[i] =
            nt_smt_either(f, value->undefined[i], in_classes(f, value->at[i], classes));
        if (flips)
            value->at[i] = with_zero_flipped(f, value->at[i]);
    }
}

static const char *negation(nt_smt_formula *f, const char *condition) {
    return condition ? nt_smt_let(f, "(not %s)", condition) : NULL;
}

static void forbid_wrap(encoder *e, const nt_node *node, const nt_smt_term_vector *srcs,
                        nt_smt_term_vector *made) {
    foreach_predicate(predicate, node) {
        for (unsigned i = 0; forbids_wrap(predicate, node) && i < channels_of(node); i++) {
            const char *fits =
                does_not_wrap(e->f, node->op, srcs[0].at[i], srcs[node->num_srcs - 1].at[i],
                              predicate->kind == NT_PREDICATE_NO_SIGNED_WRAP);
            made->undefined[i] = nt_smt_either(e->f, made->undefined[i], negation(e->f, fits));
        }
    }
}

/* An exact operation of an inexact rule. All that is known of it is whether it commutes. */
static void encode_kept(nt_smt_formula *f, const nt_alu_call *call, const nt_smt_term_vector *srcs,
                        nt_smt_term_vector *made) {
    nt_smt_encode_unknown(f, call, srcs, made);
    if (!(call->info->flags & NT_COMMUTATIVE))
        return;
    nt_smt_term_vector swapped[call->info->num_srcs], other;
    for (unsigned i = 0; i < call->info->num_srcs; i++)
        swapped[i] = srcs[i < 2 ? 1 - i : i];
    nt_smt_encode_unknown(f, call, swapped, &other);
    for (unsigned i = 0; i < result_channels(call); i++)
        nt_smt_assume(f, nt_smt_let(f, "(= %s %s)", made->at[i].text, other.at[i].text));
}

static void apply_quirk(const encoder *e, const nt_node *node, nt_smt_term_vector *srcs) {
    nt_smt_formula *f = e->f;
    one_bit_quirk quirk = quirk_of(e->in, node);
    for (unsigned i = 0; quirk && i < channels_of(node); i++) {
        if (quirk == CANNOT_BUILD) {
            srcs[0].undefined[i] = "true";
            continue;
        }
        nt_smt_term count = nt_smt_resized(f, nt_smt_as_bits(f, srcs[1].at[i]), 3, false);
        const char *stays =
            quirk == SHIFTS_OUT ? nt_smt_let(f, "(= %s #b000)", count.text) : "false";
        srcs[0].at[i] = nt_smt_choose(f, stays, srcs[0].at[i], nt_smt_known_bits(f, 0, 1));
    }
}

static void encode_operation(encoder *e, const nt_node *node, nt_smt_term_vector *out) {
    bool is_pattern = in_pattern(e->in, node);
    nt_smt_term_vector srcs[node->num_srcs], made;
    for (unsigned i = 0; i < node->num_srcs; i++) {
        encode(e, nt_node_src(node, i), &srcs[i]);
        if (is_pattern)
            loosen(e->f, &srcs[i], channels_of(nt_node_src(node, i)),
                   void_operand_classes(e->in, node, i), flips_operands(e->in, node, e->choice));
    }
    /* The remainder by 1 is the same, and is defined. */
    for (unsigned i = 0; trusts_remainder(e->in, node) && i < channels_of(node); i++) {
        nt_smt_operation divisor = {e->f, .size = srcs[1].at[i].size,
                                    .a = nt_smt_as_bits(e->f, srcs[1].at[i])};
        srcs[1].at[i] =
            nt_smt_bits_term(nt_smt_expand(&divisor, "(ite (= $a [-1]) [1] $a)"), divisor.size);
    }
    apply_quirk(e, node, srcs);
    nt_alu_call call = call_of(e->in, node);
    if (e->f->over_reals && e->in->reading->kept[node - &e->in->set->nodes[e->in->rule->pattern]])
        encode_kept(e->f, &call, srcs, &made);
    else
        nt_smt_encode_alu(e->f, &call, srcs, &made);
    if (is_pattern)
        loosen(e->f, &made, result_channels(&call), void_result_classes(node),
               flips_result(e->in, node, e->choice));
    forbid_wrap(e, node, srcs, &made);
    for (unsigned i = 0; i < channels_of(node); i++) {
        out->at[i] = made.at[nt_swizzle_at(node->swizzle, i)];
        out->undefined[i] = made.undefined[nt_swizzle_at(node->swizzle, i)];
    }
}

static void encode(encoder *e, const nt_node *node, nt_smt_term_vector *out) {
    *out = (nt_smt_term_vector){0};
    if (node->kind == NT_NODE_OP)
        encode_operation(e, node, out);
    for (unsigned i = 0; node->kind != NT_NODE_OP && i < channels_of(node); i++)
        out->at[i] = node->kind == NT_NODE_VAR
                         ? e->vars[node->var].at[nt_swizzle_at(node->swizzle, i)]
                         : nt_smt_known_bits(e->f, nt_node_literal(node, &e->in->sizes),
                                             nt_node_size(node, &e->in->sizes));
    for (unsigned i = 0; zeroes_undef(e->in, node, e->choice) && i < channels_of(node); i++)
        out->at[i] = nt_smt_known_bits(e->f, 0, out->at[i].size);
    nt_value_test tests[MAX_VALUE_TESTS];
    unsigned count = in_pattern(e->in, node) && !e->choice ? value_tests(e->in, node, tests) : 0;
    for (unsigned t = 0; t < count; t++) {
        const char *passes = tests[t].channels ? "false" : NULL;
        for (unsigned i = 0; i < channels_of(node); i++) {
            if (nt_tests_channel(&tests[t], i))
                passes = (tests[t].channels ? nt_smt_either : nt_smt_both)(
                    e->f, passes, passes_test(e->f, out->at[i], &tests[t]));
        }
        e->assumed = nt_smt_both(e->f, e->assumed, passes);
    }
}

/* ---- The comparison */

static nt_smt_term seen_term(const encoder *e, nt_smt_term value) {
    nt_smt_formula *f = e->f;
    if (e->view.mask != nt_bit_mask(value.size))
        return nt_smt_resized(f, nt_smt_as_bits(f, value),
                              (unsigned)__builtin_popcountll(e->view.mask), false);
    if (!e->view.is_float)
        return value;
    return e->view.flushed ? nt_smt_flushed(f, value) : nt_smt_as_number(f, value);
}

static const char *distinct(nt_smt_formula *f, const char *a, const char *b) {
    return strcmp(a, b) == 0 ? "false" : nt_smt_let(f, "(distinct %s %s)", a, b);
}

/* The solver has one NaN, but where no float opcode made the pattern's, its bits count. */
static const char *nan_bits_differ(const encoder *e, nt_smt_term a, nt_smt_term b) {
    nt_smt_formula *f = e->f;
    if (f->over_reals || e->view.nans_alike || e->kind == FAR_APART)
        return NULL;
    const char *computed = nt_smt_is_computed(f, a);
    if (strcmp(computed, "true") == 0 || (a.is_known && !is_nan(a.bits, a.size)))
        return NULL;
    const char *is_fixed =
        nt_smt_let(f, "(and (fp.isNaN %s) (not %s))", nt_smt_as_number(f, a).text, computed);
    const char *before = nt_smt_as_bits(f, a).text;
    return nt_smt_both(f, is_fixed, distinct(f, before, nt_smt_as_bits(f, b).text));
}

static const char *differ(const encoder *e, nt_smt_term pattern, nt_smt_term replacement) {
    nt_smt_formula *f = e->f;
    nt_smt_term a = seen_term(e, pattern), b = seen_term(e, replacement);
    if (!a.is_number && !b.is_number)
        return distinct(f, a.text, b.text);
    a = nt_smt_as_number(f, a);
    b = nt_smt_as_number(f, b);
    const char *apart = distinct(f, a.text, b.text);
    if (e->view.zeros_alike && !f->over_reals)
        apart = nt_smt_both(f, apart, nt_smt_let(f, "(not (fp.eq %s %s))", a.text, b.text));
    return nt_smt_either(f, apart, nan_bits_differ(e, pattern, replacement));
}

static void assume_guard(encoder *e) {
    const nt_node *node = &e->in->set->nodes[e->in->rule->guard];
    nt_smt_term_vector guard;
    encode(e, node, &guard);
    for (unsigned i = 0; i < channels_of(node); i++)
        e->assumed = nt_smt_both(
            e->f, nt_smt_both(e->f, e->assumed, nt_smt_let(e->f, "(= %s #b1)", guard.at[i].text)),
            negation(e->f, guard.undefined[i]));
}

/* With the variables as they stand. */
static const char *is_broken(encoder *e) {
    nt_smt_formula *f = e->f;
    const nt_node *root = &e->in->set->nodes[e->in->rule->pattern];
    nt_smt_term_vector pattern, replacement;
    e->assumed = NULL;
    e->choice = 0;
    if (e->in->rule->guard)
        assume_guard(e);
    if (e->kind != FIRES)
        encode(e, &e->in->set->nodes[e->in->rule->replacement], &replacement);
    const char *wrong[NT_MAX_COMPONENTS] = {0}, *any = NULL;
    for (; e->choice < (f->over_reals || e->kind == FIRES ? 1 : num_choices(e->in)); e->choice++) {
        encode(e, root, &pattern);
        for (unsigned i = 0; i < channels_of(root); i++)
            wrong[i] = nt_smt_both(
                f, nt_smt_both(f, wrong[i], negation(f, pattern.undefined[i])),
                e->kind == FIRES ? "true"
                                 : nt_smt_either(f, replacement.undefined[i],
                                                 differ(e, pattern.at[i], replacement.at[i])));
    }
    for (unsigned i = 0; i < channels_of(root); i++)
        any = nt_smt_either(f, any, wrong[i]);
    return nt_smt_both(f, e->assumed, any);
}

/* ---- Splitting */

/* A list that holds every value that the variable may have; 0 if that would be long. */
static unsigned few_values(const encoder *e, unsigned var, uint64_t *values) {
    const instance *in = e->in;
    unsigned size = var_size(in, var);
    if (var_channels(in, var) > 1)
        return 0;
    if (size == 1) {
        values[0] = 0;
        values[1] = 1;
        return 2;
    }
    for (const nt_node *node = &in->set->nodes[in->rule->pattern]; in_pattern(in, node); node++) {
        nt_value_test tests[MAX_VALUE_TESTS];
        if (node->kind != NT_NODE_VAR || node->var != var || !value_tests(in, node, tests) ||
            tests[0].bit_count != 1)
            continue;
        for (unsigned i = 0; i < size; i++)
            values[i] = tests[0].negate ? -(UINT64_C(1) << i) : UINT64_C(1) << i;
        return size;
    }
    return 0;
}

static const char *split_from(encoder *e, unsigned var, unsigned splits) {
    if (var == e->in->rule->num_vars)
        return is_broken(e);
    uint64_t values[MAX_SPLITS];
    nt_smt_term open = e->vars[var].at[0];
    unsigned count = open.is_number ? 0 : few_values(e, var, values);
    if (!count || count * splits > MAX_SPLITS)
        return split_from(e, var + 1, splits);
    const char *any = NULL;
    for (unsigned i = 0; i < count; i++) {
        nt_smt_term value = e->vars[var].at[0] = nt_smt_known_bits(e->f, values[i], open.size);
        any = nt_smt_either(e->f, any,
                            nt_smt_both(e->f, nt_smt_let(e->f, "(= %s %s)", open.text, value.text),
                                        split_from(e, var + 1, splits * count)));
    }
    e->vars[var].at[0] = open;
    return any;
}

nt_smt_question write_query(nt_smt_formula *f, const instance *in, query_kind kind) {
    encoder e = {.f = f, .in = in, .kind = kind, .view = view_of(in)};
    e.view.zeros_alike |= kind == FAR_APART;
    const char *wanted = "";
    for (unsigned var = 0; var < in->rule->num_vars; var++) {
        unsigned size = var_size(in, var);
        bool is_real = f->over_reals && holds_floats(in, var);
        for (unsigned i = 0; i < var_channels(in, var); i++) {
            const char *name = nt_smt_declare(f, nt_smt_text_of(f, VARIABLE_FORMAT, var, i), "",
                                              nt_smt_sort_of(f, size, is_real));
            e.vars[var].at[i] =
                (nt_smt_term){.text = name, .size = (uint8_t)size, .is_number = is_real};
            if (kind == FAR_APART && !is_real && holds_floats(in, var))
                nt_smt_assume(
                    f, negation(f, in_classes(f, e.vars[var].at[i], NT_FLOAT_NAN | NT_FLOAT_INF)));
            wanted = nt_smt_text_of(f, "%s %s", wanted, name);
        }
    }
    return nt_smt_pose(f, split_from(&e, 0, 1), wanted);
}
