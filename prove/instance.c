/* Lists the instances of a rule, and reads its marks and predicates as a claim. */
#include "prove/instance.h"

enum { FLOAT_SIZES = 16 | 32 | 64 };

nt_alu_call call_of(const instance *in, const nt_node *node) {
    return (nt_alu_call){&nt_op_infos[nt_node_op(node, &in->sizes)], in->controls,
                         (uint8_t)nt_node_operand_size(node, &in->sizes),
                         (uint8_t)channels_of(node)};
}

static bool has_predicate(const nt_node *node, nt_predicate_kind kind) {
    foreach_predicate(predicate, node) {
        if (predicate->kind == kind)
            return true;
    }
    return false;
}

static bool is_used_as_float(const nt_node *node) {
    return has_predicate(node, NT_PREDICATE_USED_AS_FLOAT) ||
           has_predicate(node, NT_PREDICATE_USED_AS_FLOAT_NSZ);
}

bool trusts_remainder(const instance *in, const nt_node *node) {
    return !in_pattern(in, node) && (node->op == NT_ALU_irem || node->op == NT_ALU_imod);
}

/* ---- Float modes */

static unsigned float_sizes(const instance *in, const nt_node *node) {
    nt_alu_call call = call_of(in, node);
    unsigned sizes = is_float_type(call.info->dest_type) ? nt_node_size(node, &in->sizes) : 0;
    for (unsigned i = 0; i < node->num_srcs; i++) {
        if (is_float_type(call.info->src_types[i]))
            sizes |= size_in_call(&call, call.info->src_types[i]);
    }
    return sizes;
}

static bool unpacks_half(const nt_node *node) {
    return nt_span_starts(nt_span_of(nt_op_infos[node->op].name), "unpack_half");
}

/* The controls that the rule can feel and does not exclude. */
static uint32_t open_controls(const instance *in) {
    const nt_node *root = &in->set->nodes[in->rule->pattern];
    unsigned sizes = is_used_as_float(root) ? nt_node_size(root, &in->sizes) : 0;
    uint32_t excluded = 0;
    for (const nt_node *node = root; node != in->set->nodes + terms_end(in->rule); node++) {
        if (node->kind != NT_NODE_OP)
            continue;
        unsigned own = float_sizes(in, node);
        sizes |= own | (unpacks_half(node) ? 16 : 0);
        excluded |= (node->rule_flags & NT_RULE_NO_FTZ ? flush_controls(own) : 0) |
                    (node->rule_flags & NT_RULE_NO_RTZ ? truncating_controls(own) : 0);
    }
    return (flush_controls(sizes) | truncating_controls(sizes)) & ~excluded;
}

bool list_instances(const nt_rule_set *set, const nt_rule *rule, bool all_modes, nt_arena *arena,
                    instance_list *list) {
    const nt_node *root = &set->nodes[rule->pattern];
    instance in = {set, rule};
    for (unsigned seen = 0; nt_next_sizes(rule, &in.sizes); seen++) {
        if (seen == MAX_INSTANCES)
            return false;
        if (!is_used_as_float(root) || (nt_node_size(root, &in.sizes) & FLOAT_SIZES))
            nt_push(arena, list, in);
    }
    /* The reals know neither flushing nor rounding. */
    uint32_t plain = all_modes && !rule->inexact ? list->count : 0;
    for (uint32_t i = 0; i < plain && list->count <= MAX_INSTANCES; i++) {
        in = list->items[i];
        uint32_t open = open_controls(&in);
        while ((in.controls = (in.controls - open) & open))
            nt_push(arena, list, in);
    }
    return list->count <= MAX_INSTANCES;
}

/* ---- NaN and infinity */

static bool passes_bits_on(const nt_node *node, unsigned i) {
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

unsigned void_operand_classes(const nt_node *node, unsigned i) {
    if (is_float_type(nt_op_infos[node->op].src_types[i]))
        return flagged_classes(node) | (packs_half(node->op) ? NT_FLOAT_NAN : 0);
    return !passes_bits_on(node, i) && is_computed_float(nt_node_src(node, i)) ? NT_FLOAT_NAN : 0;
}

unsigned void_result_classes(const nt_node *node) {
    return is_float_type(nt_op_infos[node->op].dest_type) ? flagged_classes(node) : 0;
}

/* ---- The sign of zero */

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
    return ignores_zero_sign(node) && node != &in->set->nodes[in->rule->pattern] &&
           is_float_type(nt_op_infos[node->op].dest_type);
}

static unsigned choices_before(const instance *in, const nt_node *end) {
    unsigned count = 0;
    for (const nt_node *node = &in->set->nodes[in->rule->pattern]; node != end; node++)
        count += has_operand_choice(node) + has_result_choice(in, node);
    return count;
}

unsigned num_sign_choices(const instance *in) {
    unsigned places = choices_before(in, &in->set->nodes[in->rule->replacement]);
    return 1U << NT_MIN(places, MAX_SIGN_CHOICES);
}

/* Past the limit, places share bits: that can only make a rule harder to satisfy. */
bool flips_operands(const instance *in, const nt_node *node, unsigned choice) {
    return choice && has_operand_choice(node) &&
           choice >> choices_before(in, node) % MAX_SIGN_CHOICES & 1;
}

bool flips_result(const instance *in, const nt_node *node, unsigned choice) {
    return choice && has_result_choice(in, node) &&
           choice >> (choices_before(in, node + 1) - 1) % MAX_SIGN_CHOICES & 1;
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
    seen.flushed = is_used_as_float(root) && (in->controls & flush_controls(size));
    seen.zeros_alike = has_predicate(root, NT_PREDICATE_USED_AS_FLOAT_NSZ) ||
                       (seen.is_float && in->rule->inexact) ||
                       (ignores_zero_sign(root) && is_float_type(nt_op_infos[root->op].dest_type));
    return seen;
}

unsigned value_tests(const instance *in, const nt_node *node, nt_value_test *tests) {
    unsigned count = 0, size = nt_node_size(node, &in->sizes);
    foreach_predicate(predicate, node) {
        if (nt_predicate_tests_value(predicate))
            tests[count++] = nt_predicate_test(predicate, size);
    }
    if (node->reads == NT_TYPE_bool && size > 1) {
        unsigned row = nt_find_predicate(nt_span_of("@bool"), 0);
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
