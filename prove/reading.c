/* Reads a rule's marks, opcodes and condition as a claim: what it must satisfy, and which failures
 * its author meant. All of this goes by the form of a rule, and never by its name or its place. */
#include <math.h>

#include "prove/instance.h"
#include "utils/span.h"

bool rounds(nt_op op) {
    switch (nt_eval_family(op)) {
    case NT_ALU_fneg:
    case NT_ALU_fabs:
    case NT_ALU_fmin:
    case NT_ALU_fmax:
    case NT_ALU_fsat:
    case NT_ALU_fsign:
    case NT_ALU_fcanonicalize:
    case NT_ALU_b2f32: return false;
    default:
        return is_float_type(nt_op_infos[op].dest_type) && !(nt_op_infos[op].flags & NT_SELECTION);
    }
}

bool is_mediump(nt_op op) {
    return (nt_op_infos[op].flags & NT_CONVERSION) &&
           nt_span_ends(nt_span_of(nt_op_infos[op].name), "mp");
}

/* ---- How far the marks reach
 *
 * In fmul(~fadd(a, b), c) the product may be exact. The sum may become anything that equals it over
 * the reals, but the product must stay. So the replacement needs the same operation in the same
 * place, and a proof takes both for one unknown function. */

static bool may_be_exact(const nt_node *node) {
    return node->kind == NT_NODE_OP && rounds(node->op) && !(node->rule_flags & NT_EXACT) &&
           !node->ignores_exact && (nt_op_infos[node->op].fp_flags & NT_EXACT);
}

static bool holds_exact(const nt_node *node) {
    for (unsigned i = 0; i < node->num_srcs; i++) {
        if (holds_exact(nt_node_src(node, i)))
            return true;
    }
    return may_be_exact(node);
}

/* If it lines up and `kept` is given, notes there the nodes that must stay. */
static bool lines_up(const nt_node *root, const nt_node *before, const nt_node *after, bool *kept) {
    if (!holds_exact(before))
        return true;
    if (after->kind != NT_NODE_OP || after->op != before->op)
        return false;
    unsigned orders = nt_op_infos[before->op].flags & NT_COMMUTATIVE ? 2 : 1;
    for (unsigned swap = 0; swap < orders; swap++) {
        bool fits = true;
        for (unsigned i = 0; fits && i < before->num_srcs; i++)
            fits = lines_up(root, nt_node_src(before, i), nt_node_src(after, i < 2 ? i ^ swap : i),
                            NULL);
        for (unsigned i = 0; fits && kept && i < before->num_srcs; i++)
            lines_up(root, nt_node_src(before, i), nt_node_src(after, i < 2 ? i ^ swap : i), kept);
        if (fits && kept)
            kept[before - root] = kept[after - root] = may_be_exact(before);
        if (fits)
            return true;
    }
    return false;
}

/* Whether all that has no mark is the same on both sides. */
static bool same_outside_marks(const nt_node *before, const nt_node *after) {
    if (before->rule_flags & NT_EXACT)
        return true;
    if (before->kind != after->kind || before->op != after->op || before->var != after->var ||
        before->value != after->value)
        return false;
    bool straight = true,
         swapped = before->num_srcs && (nt_op_infos[before->op].flags & NT_COMMUTATIVE);
    for (unsigned i = 0; i < before->num_srcs; i++) {
        const nt_node *src = nt_node_src(before, i);
        straight = straight && same_outside_marks(src, nt_node_src(after, i));
        swapped = swapped && same_outside_marks(src, nt_node_src(after, i < 2 ? 1 - i : i));
    }
    return straight || swapped;
}

static bool is_finite_by_predicate(const nt_node *node) {
    foreach_predicate(predicate, node) {
        if (nt_predicate_tests_value(predicate) && !predicate->channels &&
            !(nt_predicate_test(predicate, 32).floats & (NT_FLOAT_NAN | NT_FLOAT_INF)))
            return true;
    }
    return false;
}

/* A comparison cannot tell a finite float from a real. */
static uint32_t exposed_variables(const nt_node *node, bool gives_float) {
    if ((node->rule_flags & NT_EXACT) || node->ignores_exact)
        return 0;
    if (node->kind == NT_NODE_VAR) {
        bool is_exposed = node->reads == NT_TYPE_float
                              ? gives_float || !is_finite_by_predicate(node)
                              : gives_float && node->reads == NT_TYPE_uint;
        return (uint32_t)is_exposed << node->var;
    }
    uint32_t found = 0;
    for (unsigned i = 0; i < node->num_srcs; i++)
        found |= exposed_variables(nt_node_src(node, i), gives_float);
    return found;
}

/* ---- `contract` */

/* A driver may split ffma_weak as it likes, and before 26.2 any ffma. */
static bool only_contracts(const nt_rule *rule, const nt_node *root, const nt_node *end) {
    unsigned marks = 0;
    for (const nt_node *node = root; node != end; node++)
        marks |= node->rule_flags & NT_EXACT;
    bool splits =
        root->op == NT_ALU_ffma_weak || (nt_tuple_lacks(rule, NT_FEATURE_strict_ffma) &&
                                         (root->op == NT_ALU_ffma || root->op == NT_ALU_ffmaz));
    return marks == NT_NO_CONTRACT && !rule->approximate && !splits;
}

static bool is_exact_step(const nt_node *node) {
    if (nt_eval_family(node->op) == NT_ALU_f2f32 &&
        nt_type_size(nt_op_infos[node->op].dest_type) == 64)
        return true;
    for (unsigned i = 0; (node->op == NT_ALU_fmul || node->op == NT_ALU_fmulz) && i < 2; i++) {
        const nt_node *factor = nt_node_src(node, i);
        int exponent;
        if (factor->kind == NT_NODE_FLOAT &&
            fabs(frexp(nt_float_value(factor->value, 64), &exponent)) == 0.5)
            return true;
    }
    return !rounds(node->op);
}

/* What equals the pattern over the reals and rounds once is as close as a float can be. */
static bool rounds_once(const nt_node *root, const nt_node *end) {
    unsigned count = 0;
    for (const nt_node *node = root; node != end; node++)
        count += node->kind == NT_NODE_OP && !is_exact_step(node);
    return count <= 1;
}

/* ---- What Mesa means to be loose */

/* Whether a flag with `word` in its name stands in the condition without a negation; with
 * one, if not `positive`. */
static bool asks_for(const nt_rule_set *set, const nt_node *node, const char *word, bool positive) {
    if (node->kind == NT_NODE_FLAG)
        return positive && strstr(nt_rule_string(set, (uint32_t)node->value), word);
    for (unsigned i = 0; i < node->num_srcs; i++) {
        if (asks_for(set, nt_node_src(node, i), word, positive != (node->op == NT_ALU_inot)))
            return true;
    }
    return false;
}

/* One opcode on any operands: the rule leaves none of that opcode in a shader. */
static bool is_bare(const nt_rule *rule, const nt_node *root) {
    for (unsigned i = 0; i < root->num_srcs; i++) {
        const nt_node *src = nt_node_src(root, i);
        if (src->kind != NT_NODE_VAR || src->constant)
            return false;
    }
    return rule->num_vars == root->num_srcs;
}

static bool has_float(const nt_node *root, const nt_node *end) {
    for (const nt_node *node = root; node != end; node++) {
        if (node->reads == NT_TYPE_float || is_computed_float(node))
            return true;
    }
    return false;
}

static bool is_lowering(const nt_rule_set *set, const nt_rule *rule) {
    const nt_node *root = &set->nodes[rule->pattern], *condition = &set->nodes[rule->condition];
    if (!rule->release || !has_float(root, &set->nodes[rule->replacement]))
        return false;
    if (rule->condition && asks_for(set, condition, "lower", true))
        return true;
    bool for_some = rule->condition &&
                    (asks_for(set, condition, "", true) || asks_for(set, condition, "has_", false));
    const char *pass = nt_rule_string(set, rule->pass);
    return is_bare(rule, root) && (for_some || strstr(pass, "lower") || strstr(pass, "workaround"));
}

/* Nothing fixes the order in which these add their terms. */
static bool sums_in_any_order(nt_op op) {
    nt_op family = nt_eval_family(op);
    return family == NT_ALU_fdot2 || family == NT_ALU_fdph || family == NT_ALU_fsum2;
}

/* Mesa's constant folder, and so the evaluator, does not round these toward zero at every step. */
static bool ignores_truncation(nt_op op) {
    switch (nt_eval_family(op)) {
    case NT_ALU_flrp:
    case NT_ALU_ffract:
    case NT_ALU_fmod:
    case NT_ALU_frem:
    case NT_ALU_fdiv:
    case NT_ALU_frcp:
    case NT_ALU_ldexp:
    case NT_ALU_i2f32:
    case NT_ALU_u2f32: return true;
    default: return false;
    }
}

/* Where the shader names no rounding mode, a driver may choose. */
static bool leaves_rounding_open(const nt_rule_set *set, const nt_rule *rule) {
    nt_rule_setting nearest = {.controls = NT_FLOAT_CONTROLS_round_even16 |
                                           NT_FLOAT_CONTROLS_round_even32 |
                                           NT_FLOAT_CONTROLS_round_even64};
    return nt_condition_truth(set, rule, nearest) == NT_NO &&
           nt_condition_truth(set, rule, (nt_rule_setting){0}) != NT_NO;
}

void read_rule(const nt_rule_set *set, const nt_rule *rule, reading *out) {
    const nt_node *root = &set->nodes[rule->pattern], *replacement = &set->nodes[rule->replacement];
    *out = (reading){.inexact = rule->inexact};
    if (rule->inexact && !rule->approximate && !lines_up(root, root, replacement, out->kept))
        *out = (reading){.marks_fall_short = true};
    if (out->inexact && !rule->approximate && !same_outside_marks(root, replacement))
        out->exposed =
            exposed_variables(root, is_computed_float(root) || is_computed_float(replacement));
    out->must_be_closer = out->inexact && only_contracts(rule, root, replacement);
    out->is_closer = rounds_once(replacement, &set->nodes[nt_replacement_end(rule)]);
    out->excuses = (unsigned)is_lowering(set, rule) << LOWERING |
                   (unsigned)leaves_rounding_open(set, rule) << OPEN_ROUNDING;
    for (uint32_t i = rule->pattern; rule->release && i < nt_replacement_end(rule); i++) {
        const nt_node *node = &set->nodes[i];
        if (node->kind != NT_NODE_OP)
            continue;
        out->excuses |= (unsigned)is_mediump(node->op) << MEDIUMP |
                        (unsigned)sums_in_any_order(node->op) << OPEN_ROUNDING |
                        (unsigned)(node->op == NT_ALU_fsign) << FSIGN;
        out->ignores_truncation |= ignores_truncation(node->op);
    }
    out->excuses |= (unsigned)(rule->release && is_computed_float(root) && passes_bits_on(root, 1))
                    << NAN_BITS;
}
