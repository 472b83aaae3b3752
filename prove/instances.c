/* Lists the sizes, widths and float modes at which a rule can fire. */
#include "prove/instance.h"
#include "utils/span.h"

enum { FLOAT_SIZES = 16 | 32 | 64 };

bool is_one_bit(const instance *in) {
    /* A class that cannot have 64 bits is of booleans, for which one bit is the usual size. */
    for (unsigned i = 0; i < in->rule->num_classes; i++) {
        if (in->sizes.of_class[i] == 1 && (in->rule->class_sizes[i] & 64))
            return true;
    }
    return false;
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

/* The sizes of the floats that an opcode reads from operands of an integer type. */
static unsigned hidden_float_sizes(nt_op op) {
    if (op == NT_ALU_fmin_agx || op == NT_ALU_fmax_agx)
        return 32;
    return nt_span_starts(nt_span_of(nt_op_infos[op].name), "unpack_half") ? 16 : 0;
}

/* The controls that the rule can feel or asks about, and that its marks do not exclude. */
static uint32_t open_controls(const instance *in) {
    const nt_node *root = &in->set->nodes[in->rule->pattern];
    unsigned sizes = is_used_as_float(root) ? nt_node_size(root, &in->sizes) : 0;
    uint32_t excluded = 0, asked = 0;
    for (const nt_node *node = root; node != in->set->nodes + terms_end(in->rule); node++) {
        if (node->kind != NT_NODE_OP)
            continue;
        unsigned own = float_sizes(in, node);
        sizes |= own | hidden_float_sizes(node->op);
        excluded |= (node->rule_flags & NT_RULE_NO_FTZ ? flush_controls(own) : 0) |
                    (node->rule_flags & NT_RULE_NO_RTZ ? truncating_controls(own) : 0);
    }
    for (uint32_t i = terms_end(in->rule); i < in->rule->end; i++)
        asked |= in->set->nodes[i].kind == NT_NODE_MODE ? (uint32_t)in->set->nodes[i].value : 0;
    asked &= flush_controls(FLOAT_SIZES) | truncating_controls(FLOAT_SIZES);
    return (flush_controls(sizes) | truncating_controls(sizes) | asked) & ~excluded;
}

/* The evaluator has only flushing and rounding toward zero. A shader may also ask for the opposite
 * of either, and for anything to be preserved. */
static bool condition_allows(const instance *in) {
    uint32_t open = UINT32_MAX;
    for (unsigned size = 16; size <= 64; size *= 2) {
        open &= ~(flush_controls(size) | truncating_controls(size));
        if (in->controls & flush_controls(size))
            open &= ~(NT_FLOAT_CONTROLS_denorm_preserve16 * (size / 16));
        if (in->controls & truncating_controls(size))
            open &= ~(NT_FLOAT_CONTROLS_round_even16 * (size / 16));
    }
    nt_rule_setting setting = {.controls = in->controls, .open_controls = open};
    return nt_condition_truth(in->set, in->rule, setting) != NT_NO;
}

/* Without `all_modes`, only the first that the condition allows. */
static void add_modes(instance in, bool all_modes, nt_arena *arena, instance_list *list) {
    uint32_t open = open_controls(&in), before = list->count;
    do {
        if (condition_allows(&in))
            nt_push(arena, list, in);
    } while ((all_modes || list->count == before) && (in.controls = (in.controls - open) & open));
}

/* ---- Widths */

/* A copy of the rule for a root of two channels, which shows whether one is taken for the other. */
static instance widened(const instance *in, nt_arena *arena) {
    const nt_rule *old = in->rule;
    nt_rule_set *set = nt_new(arena, nt_rule_set);
    nt_rule *rule = nt_new(arena, nt_rule);
    uint32_t shift = old->pattern - 1, count = old->end - shift;
    nt_node *nodes = nt_raw_array(arena, nt_node, count);
    nt_rule_var *vars = nt_raw_array(arena, nt_rule_var, old->num_vars);
    for (uint32_t i = 0; i < count; i++) {
        nodes[i] = in->set->nodes[shift + i];
        nodes[i].width = nodes[i].width ? nodes[i].width : 2;
    }
    for (unsigned i = 0; i < old->num_vars; i++) {
        vars[i] = *var_of(in, i);
        vars[i].width = vars[i].width ? vars[i].width : 2;
    }
    *set = (nt_rule_set){.rules = rule, .nodes = nodes, .vars = vars, .strings = in->set->strings};
    *rule = *old;
    rule->pattern -= shift;
    rule->replacement -= shift;
    rule->condition -= rule->condition ? shift : 0;
    rule->end -= shift;
    rule->vars = 0;
    return (instance){.set = set, .rule = rule, .reading = in->reading};
}

/* ---- The list */

static bool wants_and_refuses_constant(const instance *in) {
    for (const nt_node *node = &in->set->nodes[in->rule->pattern]; in_pattern(in, node); node++) {
        foreach_predicate(predicate, node) {
            if (node->kind == NT_NODE_VAR && var_of(in, node->var)->constant &&
                predicate->negated &&
                (predicate->kind == NT_PREDICATE_IS_CONSTANT ||
                 predicate->kind == NT_PREDICATE_MADE_BY_OR_CONST))
                return true;
        }
    }
    return false;
}

static bool add_sizes(instance in, bool all_modes, nt_arena *arena, instance_list *list) {
    const nt_node *root = &in.set->nodes[in.rule->pattern];
    for (unsigned seen = 0; nt_next_sizes(in.rule, &in.sizes); seen++) {
        if (seen == MAX_INSTANCES || list->count > MAX_INSTANCES)
            return false;
        if (!is_used_as_float(root) || (nt_node_size(root, &in.sizes) & FLOAT_SIZES))
            add_modes(in, all_modes, arena, list);
    }
    return list->count <= MAX_INSTANCES;
}

/* A counterexample is the easier to believe, the lower this is. */
enum { NUM_RANKS = 4 };

static unsigned rank_of(const instance *in) {
    if (is_one_bit(in))
        return 3;
    for (unsigned i = 0; !in->controls && i < in->rule->num_classes; i++) {
        unsigned sizes = in->rule->class_sizes[i];
        unsigned usual = (sizes & 1) && !(sizes & 64) ? 1 : 32;
        if ((sizes & usual) && in->sizes.of_class[i] != usual)
            return 1;
    }
    return in->controls ? 2 : 0;
}

bool list_instances(const instance *first, bool all_modes, nt_arena *arena, instance_list *list) {
    if (wants_and_refuses_constant(first))
        return true;
    /* The reals know neither flushing nor rounding. */
    all_modes &= !first->reading->inexact;
    instance_list found = {0};
    if (!add_sizes(*first, all_modes, arena, &found) ||
        (first->rule->repeats_channel && !first->rule->gives_scalar &&
         !add_sizes(widened(first, arena), all_modes, arena, &found)))
        return false;
    for (unsigned rank = 0; rank < NUM_RANKS; rank++) {
        nt_foreach_item(in, &found) {
            if (rank_of(in) == rank)
                nt_push(arena, list, *in);
        }
    }
    return true;
}
