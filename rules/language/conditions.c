/* The condition of a rule: target flags under `!`, `&&` and `||`.
 *
 * Mesa's conditions are C. A field of `options` or a bit of one is a flag of that name. Whatever
 * else a condition asks counts as false, as it would for a driver whose options are all zero. */
#include "rules/language/syntax.h"

static bool is_operator(const nt_syntax *syntax, const char *symbol, const char *word) {
    return (syntax->kind == NT_SYNTAX_PREFIX || syntax->kind == NT_SYNTAX_BINARY) &&
           (nt_span_is(syntax->text, symbol) || (word && nt_span_is(syntax->text, word)));
}

static bool is_zero(const nt_syntax *syntax) {
    return syntax->kind == NT_SYNTAX_NUMBER && nt_span_is(syntax->text, "0");
}

static bool read_into(nt_rule_reader *r, nt_node *node, const nt_syntax *syntax);

static bool read_operation(nt_rule_reader *r, nt_node *node, nt_op op, const nt_syntax *left,
                           const nt_syntax *right) {
    nt_node *srcs = nt_new_nodes(r, right ? 2 : 1, left->text);
    if (!srcs)
        return false;
    *node = (nt_node){NT_NODE_OP, right ? 2 : 1, op, (uint16_t)(srcs - node)};
    return read_into(r, srcs, left) && (!right || read_into(r, srcs + 1, right));
}

static bool read_name(nt_rule_reader *r, nt_node *node, nt_span name) {
    bool is_true = nt_span_is(name, "true") || nt_span_is(name, "True") || nt_span_is(name, "None");
    bool is_false = nt_span_is(name, "false") || nt_span_is(name, "False");
    node->kind = is_true || is_false ? NT_NODE_INT : NT_NODE_FLAG;
    node->value = is_true;
    r->places[node - r->nodes] = name;
    return true;
}

static bool read_c(nt_rule_reader *r, nt_node *node, const nt_syntax *syntax) {
    if (is_operator(syntax, "&", NULL))
        return read_into(r, node, syntax->right);
    if (is_operator(syntax, "|", NULL))
        return read_operation(r, node, NT_ALU_ior, syntax->left, syntax->right);
    bool equal = is_operator(syntax, "==", NULL);
    if (!equal && !is_operator(syntax, "!=", NULL)) {
        node->kind = NT_NODE_INT;
        return true;
    }
    /* `x != 0` asks for x, and `info->stage == MESA_SHADER_VERTEX` for the name on the right. */
    const nt_syntax *asked = is_zero(syntax->right) ? syntax->left : syntax->right;
    if (equal == is_zero(syntax->right))
        return read_operation(r, node, NT_ALU_inot, asked, NULL);
    return read_into(r, node, asked);
}

static bool read_into(nt_rule_reader *r, nt_node *node, const nt_syntax *syntax) {
    if (syntax->kind == NT_SYNTAX_NAME || syntax->kind == NT_SYNTAX_MEMBER)
        return read_name(r, node, syntax->text);
    if (is_operator(syntax, "!", "not"))
        return read_operation(r, node, NT_ALU_inot, syntax->left, NULL);
    if (is_operator(syntax, "&&", "and"))
        return read_operation(r, node, NT_ALU_iand, syntax->left, syntax->right);
    if (is_operator(syntax, "||", "or"))
        return read_operation(r, node, NT_ALU_ior, syntax->left, syntax->right);
    if (r->mesa)
        return read_c(r, node, syntax);
    return nt_rule_error(r, syntax->text, "rule-condition",
                         "a condition holds flags, '!', '&&' and '||'; "
                         "a test of constants goes after 'when'");
}

/* Mesa excludes a float mode in the condition, where we mark the pattern. */
static unsigned excluded_modes(const nt_syntax *syntax) {
    static const struct {
        char function[56];
        uint8_t rule_flags;
    } tests[] = {
        {"nir_is_denorm_flush_to_zero", NT_RULE_NO_FTZ},
        {"nir_is_rounding_mode_rtz", NT_RULE_NO_RTZ},
        {"nir_is_float_control_signed_zero_preserve", NT_PRESERVE_SZ},
        {"nir_is_float_control_inf_preserve", NT_PRESERVE_INF},
        {"nir_is_float_control_nan_preserve", NT_PRESERVE_NAN},
        {"nir_is_float_control_signed_zero_inf_nan_preserve", NT_PRESERVE_ALL},
        {"signed_zero_preserve_", NT_PRESERVE_SZ},
        {"signed_zero_nan_preserve_", NT_PRESERVE_SZ | NT_PRESERVE_NAN},
        {"signed_zero_inf_nan_preserve_", NT_PRESERVE_ALL},
    };
    if (is_operator(syntax, "&&", NULL))
        return excluded_modes(syntax->left) | excluded_modes(syntax->right);
    const nt_syntax *test;
    if (is_operator(syntax, "!", NULL))
        test = syntax->left->kind == NT_SYNTAX_CALL ? syntax->left->left : syntax->left;
    else if (is_operator(syntax, "+", NULL) && nt_span_is(syntax->left->text, "!"))
        test = syntax->right; /* '!' + signed_zero_preserve_32 */
    else
        return 0;
    for (unsigned i = 0; i < NT_COUNT(tests); i++) {
        if (nt_span_starts(test->text, tests[i].function))
            return tests[i].rule_flags;
    }
    return 0;
}

bool nt_read_condition(nt_rule_reader *r, const nt_syntax *condition) {
    unsigned rule_flags = excluded_modes(condition);
    for (unsigned i = r->rule.pattern; i < r->pattern_end; i++)
        r->nodes[i].rule_flags |= r->nodes[i].kind == NT_NODE_OP ? rule_flags : 0;
    if (rule_flags && is_operator(condition, "+", NULL))
        return true;
    r->rule.condition = r->num_nodes;
    nt_node *root = nt_new_nodes(r, 1, condition->text);
    return root && read_into(r, root, condition);
}
