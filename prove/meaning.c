/* What the marks and predicates of a rule's nodes mean for one instance. */
#include "prove/instance.h"
#include "utils/span.h"

static bool is_one_bit_tuple(const instance *in, const nt_node *node) {
    return in->rule->release && node->kind == NT_NODE_OP && nt_node_size(node, &in->sizes) == 1;
}

one_bit_quirk quirk_of(const instance *in, const nt_node *node) {
    if (!is_one_bit_tuple(in, node))
        return NO_QUIRK;
    if (node->generic)
        return nt_type_base(nt_op_infos[node->op].dest_type) == NT_TYPE_bool ? NO_QUIRK
                                                                             : CANNOT_BUILD;
    switch (node->op) {
    case NT_ALU_ishl:
    case NT_ALU_ushr:
    case NT_ALU_urol:
    case NT_ALU_uror:
    case NT_ALU_shlg_ir3:
    case NT_ALU_shlm_ir3:
    case NT_ALU_shrg_ir3:
    case NT_ALU_shrm_ir3: return SHIFTS_OUT;
    case NT_ALU_uadd_carry: return NEVER_CARRIES;
    default: return NO_QUIRK;
    }
}

nt_alu_call call_of(const instance *in, const nt_node *node) {
    nt_op op = nt_node_op(node, &in->sizes);
    /* A sum of two bits never overflows Mesa's byte. */
    if (is_one_bit_tuple(in, node) &&
        (op == NT_ALU_iadd_sat || op == NT_ALU_uadd_sat || op == NT_ALU_isub_sat))
        op = NT_ALU_ixor;
    return (nt_alu_call){.info = &nt_op_infos[op],
                         .float_controls = in->controls,
                         .bit_size = (uint8_t)nt_node_operand_size(node, &in->sizes),
                         .num_components = (uint8_t)channels_of(node),
                         .release = in->rule->release};
}

static bool has_predicate(const nt_node *node, nt_predicate_kind kind) {
    foreach_predicate(predicate, node) {
        if (predicate->kind == kind)
            return true;
    }
    return false;
}

bool is_used_as_float(const nt_node *node) {
    return has_predicate(node, NT_PREDICATE_USED_AS_FLOAT) ||
           has_predicate(node, NT_PREDICATE_USED_AS_FLOAT_NSZ);
}

bool trusts_remainder(const instance *in, const nt_node *node) {
    return !in_pattern(in, node) && (node->op == NT_ALU_irem || node->op == NT_ALU_imod);
}

/* ---- NaN and infinity */

bool passes_bits_on(const nt_node *node, unsigned i) {
    const nt_op_info *info = &nt_op_infos[node->op];
    return node->op == NT_ALU_mov || nt_eval_family(node->op) == NT_ALU_vec2 ||
           ((info->flags & NT_SELECTION) && i > 0);
}

bool is_computed_float(const nt_node *node) {
    if (node->kind != NT_NODE_OP)
        return false;
    for (unsigned i = 0; i < node->num_srcs; i++) {
        if (passes_bits_on(node, i) && is_computed_float(nt_node_src(node, i)))
            return true;
    }
    return is_float_type(nt_op_infos[node->op].dest_type);
}

static bool is_read_as_float(const nt_node *node, bool result_is_float, unsigned var) {
    for (unsigned i = 0; i < node->num_srcs; i++) {
        const nt_node *src = nt_node_src(node, i);
        bool is_float = src->reads == NT_TYPE_float || (result_is_float && passes_bits_on(node, i));
        if (is_read_as_float(src, is_float, var))
            return true;
    }
    return result_is_float && node->kind == NT_NODE_VAR && node->var == var;
}

bool holds_floats(const instance *in, unsigned var) {
    return is_read_as_float(&in->set->nodes[in->rule->pattern], view_of(in).is_float, var);
}

static unsigned flagged_classes(const nt_node *node) {
    return (node->rule_flags & NT_PRESERVE_NAN ? NT_FLOAT_NAN : 0) |
           (node->rule_flags & NT_PRESERVE_INF ? NT_FLOAT_INF : 0);
}

bool packs_half(nt_op op) {
    return nt_span_starts(nt_span_of(nt_op_infos[op].name), "pack_half");
}

unsigned packed_bits(nt_op op) {
    const nt_op_info *info = &nt_op_infos[op];
    nt_span name = nt_span_of(info->name);
    if (!is_float_type(info->src_types[0]) ||
        !(nt_span_starts(name, "pack_") || nt_span_starts(name, "f2e") || op == NT_ALU_f2bf))
        return 0;
    return nt_type_size(info->dest_type) / info->num_srcs /
           (unsigned)NT_MAX(info->src_components[0], 1);
}

bool shows_nan_bits(const instance *in) {
    for (uint32_t at = in->rule->pattern; at < nt_replacement_end(in->rule); at++) {
        const nt_node *node = &in->set->nodes[at];
        for (unsigned i = 0; i < node->num_srcs; i++) {
            const nt_node *src = nt_node_src(node, i);
            if (src->reads == NT_TYPE_float ? packed_bits(node->op) != 0
                                            : !passes_bits_on(node, i) && is_computed_float(src))
                return true;
        }
    }
    return false;
}

/* Since 26.1, Mesa takes a float operand to be finite if its user need not preserve NaN or
 * infinity. Then only that user is undefined for such a value, and the variable may well hold one.
 */
static unsigned waived_classes(const instance *in, const nt_node *node,
                               const nt_predicate *predicate) {
    bool is_waived = nt_tuple_has(in->rule, NT_FEATURE_fp_math_ctrl) &&
                     node->reads == NT_TYPE_float && predicate->kind == NT_PREDICATE_RANGE &&
                     predicate->reads == NT_TYPE_float && !predicate->channels;
    return is_waived ? (NT_FLOAT_NAN | NT_FLOAT_INF) & ~predicate->argument : 0;
}

unsigned void_operand_classes(const instance *in, const nt_node *node, unsigned i) {
    const nt_node *src = nt_node_src(node, i);
    unsigned classes = src->reads == NT_TYPE_float ? flagged_classes(node) : 0;
    foreach_predicate(predicate, src) classes |= waived_classes(in, src, predicate);
    return classes;
}

unsigned void_result_classes(const nt_node *node) {
    return is_float_type(nt_op_infos[node->op].dest_type) ? flagged_classes(node) : 0;
}

/* ---- The pattern's choices */

static bool ignores_zero_sign(const nt_node *node) {
    return node->kind == NT_NODE_OP && (node->rule_flags & NT_PRESERVE_SZ);
}

/* In every other opcode, the sign of a zero operand reaches at most the sign of a zero result. */
static bool has_operand_choice(const nt_node *node) {
    return ignores_zero_sign(node) &&
           (node->op == NT_ALU_frcp || node->op == NT_ALU_frsq || node->op == NT_ALU_fdiv ||
            node->op == NT_ALU_fpow || node->op == NT_ALU_fcopysign_pco || packs_half(node->op));
}

static bool has_result_choice(const instance *in, const nt_node *node) {
    if (node->kind == NT_NODE_VAR)
        return has_predicate(node, NT_PREDICATE_UNDEF);
    return ignores_zero_sign(node) && node != &in->set->nodes[in->rule->pattern] &&
           is_float_type(nt_op_infos[node->op].dest_type);
}

static unsigned choices_before(const instance *in, const nt_node *end) {
    unsigned count = 0;
    for (const nt_node *node = &in->set->nodes[in->rule->pattern]; node != end; node++)
        count += has_operand_choice(node) + has_result_choice(in, node);
    return count;
}

unsigned num_choices(const instance *in) {
    unsigned places = choices_before(in, &in->set->nodes[in->rule->replacement]);
    return 1U << NT_MIN(places, MAX_CHOICES);
}

/* Past the limit, places share bits: that can only make a rule harder to satisfy. */
bool flips_operands(const instance *in, const nt_node *node, unsigned choice) {
    return choice && has_operand_choice(node) &&
           choice >> choices_before(in, node) % MAX_CHOICES & 1;
}

bool flips_result(const instance *in, const nt_node *node, unsigned choice) {
    return choice && has_result_choice(in, node) &&
           choice >> (choices_before(in, node + 1) - 1) % MAX_CHOICES & 1;
}

bool zeroes_undef(const instance *in, const nt_node *node, unsigned choice) {
    return node->kind == NT_NODE_VAR && flips_result(in, node, choice);
}

/* ---- Predicates */

view view_of(const instance *in) {
    const nt_node *root = &in->set->nodes[in->rule->pattern];
    unsigned size = nt_node_size(root, &in->sizes);
    view seen = {.mask = nt_bit_mask(size)};
    foreach_predicate(predicate, root) {
        if (predicate->kind == NT_PREDICATE_LOW_BITS_USED)
            seen.mask &= nt_bit_mask(predicate->argument);
    }
    seen.is_float = is_used_as_float(root) || is_computed_float(root) ||
                    is_computed_float(&in->set->nodes[in->rule->replacement]);
    seen.nans_alike = is_used_as_float(root) || (in->reading->inexact && is_computed_float(root));
    seen.flushed = is_used_as_float(root) && (in->controls & flush_controls(size));
    seen.zeros_alike = has_predicate(root, NT_PREDICATE_USED_AS_FLOAT_NSZ) ||
                       (seen.is_float && in->reading->inexact) ||
                       (ignores_zero_sign(root) && is_float_type(nt_op_infos[root->op].dest_type));
    return seen;
}

unsigned value_tests(const instance *in, const nt_node *node, nt_value_test *tests) {
    unsigned count = 0, size = nt_node_size(node, &in->sizes);
    foreach_predicate(predicate, node) {
        bool is_constant = node->kind == NT_NODE_VAR && var_of(in, node->var)->constant;
        /* Where a rule takes any width, the channel that passes may be another. */
        if (predicate->channels && !node->width)
            continue;
        if (nt_predicate_tests_value(predicate) ||
            (predicate->kind == NT_PREDICATE_IS_ZERO && is_constant)) {
            tests[count] = nt_predicate_test(predicate, size);
            tests[count++].floats |= waived_classes(in, node, predicate);
        } else if (predicate->kind == NT_PREDICATE_TYPED && predicate->argument == NT_TYPE_float &&
                   (in->controls & flush_controls(size))) {
            tests[count++] = (nt_value_test){.floats = NT_FLOAT_ANY & ~NT_FLOAT_DENORMAL};
        }
    }
    if (node->reads == NT_TYPE_bool && size > 1) {
        unsigned row = nt_find_predicate(nt_span_of("@bool"), 0, NT_SPELLING_OURS);
        tests[count++] = nt_predicate_test(&nt_predicates[row], size);
    }
    return count;
}

bool forbids_wrap(const nt_predicate *predicate, const nt_node *node) {
    return (predicate->kind == NT_PREDICATE_NO_SIGNED_WRAP ||
            predicate->kind == NT_PREDICATE_NO_UNSIGNED_WRAP) &&
           node->kind == NT_NODE_OP &&
           (node->op == NT_ALU_iadd || node->op == NT_ALU_isub || node->op == NT_ALU_imul ||
            node->op == NT_ALU_ineg || node->op == NT_ALU_ishl);
}
