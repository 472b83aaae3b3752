/* Tells whether two files have the same rule. Variables are numbered in order of appearance, so
 * their names play no part, and neither do quotes, spaces or the way a number is written. */
#include "rules/rules.h"
#include "utils/map.h"

static uint64_t with_text(uint64_t hash, const char *text) {
    return nt_hash_combine(hash, nt_hash_bytes(text, strlen(text)));
}

static uint64_t with_node(uint64_t hash, const nt_rule_set *set, const nt_rule *rule,
                          const nt_node *node) {
    if (node->kind == NT_NODE_FLAG)
        return with_text(hash, nt_rule_string(set, (uint32_t)node->value));
    uint64_t fields[] = {
        node->kind,    node->op,       node->size_class,    rule->class_sizes[node->size_class],
        node->width,   node->var,      node->rule_flags,    node->value,
        node->generic, node->constant, node->ignores_exact,
    };
    hash = nt_hash_combine(hash, nt_hash_bytes(fields, sizeof fields));
    return nt_hash_combine(hash, nt_hash_bytes(node->predicates, sizeof node->predicates));
}

uint64_t nt_hash_rule(const nt_rule_set *set, const nt_rule *rule) {
    /* The nodes of these are missing, or do not say all. */
    if (rule->unknown)
        return with_text(0, nt_rule_string(set, rule->text));
    uint64_t hash = nt_hash_combine(rule->xfail | rule->approximate << 1, rule->unfit_sizes);
    const nt_node *condition = &set->nodes[rule->condition];
    /* Mesa writes 'true' to get at the fourth element. */
    bool always = rule->condition && condition->kind == NT_NODE_INT && condition->value;
    for (uint32_t i = rule->pattern; i < (always ? rule->condition : rule->end); i++)
        hash = with_node(hash, set, rule, &set->nodes[i]);
    return hash;
}
