/* Chooses the commutative operations of a pattern that are worth trying both ways. */
#include "rules/language/syntax.h"

/* A variable that asks nothing of its value, which may therefore be either operand. */
static bool is_free(const nt_rule_reader *r, const nt_node *node) {
    if (node->kind != NT_NODE_VAR || node->constant || node->predicates[0])
        return false;
    unsigned uses = 0;
    for (unsigned i = r->rule.pattern; i < r->pattern_end; i++)
        uses += r->nodes[i].kind == NT_NODE_VAR && r->nodes[i].var == node->var;
    return uses == 1;
}

void nt_choose_swaps(nt_rule_reader *r) {
    unsigned count = 0;
    for (unsigned i = r->rule.pattern; i < r->pattern_end; i++) {
        nt_node *node = &r->nodes[i];
        if (node->kind != NT_NODE_OP || !(nt_op_infos[node->op].flags & NT_COMMUTATIVE))
            continue;
        const nt_node *x = nt_node_src(node, 0), *y = nt_node_src(node, 1);
        bool alike = (is_free(r, x) && is_free(r, y)) ||
                     (x->kind == NT_NODE_VAR && y->kind == NT_NODE_VAR && x->var == y->var);
        node->swaps = !alike && count++ < NT_RULE_MAX_COMMUTATIVE;
    }
}
