/* Evaluates the condition of a rule where the flags or the float controls may be only partly known.
 */
#include "rules/rules.h"

static nt_truth truth_of(const nt_rule_set *set, const nt_node *node,
                         const nt_rule_setting *setting) {
    switch (node->kind) {
    case NT_NODE_INT: return node->value ? NT_YES : NT_NO;
    case NT_NODE_FLAG:
        return !setting->flags ? NT_MAYBE : setting->flags[node - set->nodes] ? NT_YES : NT_NO;
    case NT_NODE_MODE:
        return node->value & setting->controls        ? NT_YES
               : node->value & setting->open_controls ? NT_MAYBE
                                                      : NT_NO;
    default: break;
    }
    nt_truth first = truth_of(set, nt_node_src(node, 0), setting);
    if (node->op == NT_ALU_inot)
        return NT_YES - first;
    nt_truth second = truth_of(set, nt_node_src(node, 1), setting);
    return node->op == NT_ALU_iand ? NT_MIN(first, second) : NT_MAX(first, second);
}

nt_truth nt_condition_truth(const nt_rule_set *set, const nt_rule *rule, nt_rule_setting setting) {
    return rule->condition ? truth_of(set, &set->nodes[rule->condition], &setting) : NT_YES;
}
