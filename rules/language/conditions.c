/* The condition of a rule: target flags under `!`, `&&` and `||`.
 *
 * Mesa's conditions are C. A field of `options` or a bit of one is a flag of that name, and a test
 * of the shader's float controls is an NT_NODE_MODE. Whatever else a condition asks is a flag named
 * after its function or operator, which nobody sets: it is false for the pass, as for a driver
 * whose options are all zero, and may be anything in a proof. */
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
    *node = (nt_node){.kind = NT_NODE_OP,
                      .num_srcs = right ? 2 : 1,
                      .op = op,
                      .first_src = (uint16_t)(srcs - node)};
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

static bool set_mode(nt_rule_reader *r, nt_node *node, uint32_t controls_at_16, nt_span size) {
    int64_t bits;
    if (!nt_span_to_int(size, &bits) || (bits != 16 && bits != 32 && bits != 64))
        return false;
    *node = (nt_node){.kind = NT_NODE_MODE, .value = controls_at_16 * (uint64_t)(bits / 16)};
    r->rule.asks_mode = true;
    return true;
}

enum {
    ZERO_KEPT = NT_FLOAT_CONTROLS_signed_zero_preserve16,
    INF_KEPT = NT_FLOAT_CONTROLS_inf_preserve16,
    NAN_KEPT = NT_FLOAT_CONTROLS_nan_preserve16,
};

typedef struct mode_name {
    char name[56];
    uint32_t controls_at_16;
} mode_name;

/* nir_is_denorm_flush_to_zero(info->float_controls_execution_mode, 32) */
static bool read_mode_test(nt_rule_reader *r, nt_node *node, const nt_syntax *call) {
    static const mode_name tests[] = {
        {"nir_is_denorm_flush_to_zero", NT_FLOAT_CONTROLS_denorm_flush16},
        {"nir_is_denorm_preserve", NT_FLOAT_CONTROLS_denorm_preserve16},
        {"nir_is_rounding_mode_rtz", NT_FLOAT_CONTROLS_round_zero16},
        {"nir_is_rounding_mode_rtne", NT_FLOAT_CONTROLS_round_even16},
        {"nir_is_float_control_signed_zero_preserve", ZERO_KEPT},
        {"nir_is_float_control_inf_preserve", INF_KEPT},
        {"nir_is_float_control_nan_preserve", NAN_KEPT},
        {"nir_is_float_control_signed_zero_inf_nan_preserve", ZERO_KEPT | INF_KEPT | NAN_KEPT},
    };
    const nt_syntax *size = call->right ? call->right->next : NULL;
    for (unsigned i = 0; size && i < NT_COUNT(tests); i++) {
        if (nt_span_is(call->left->text, tests[i].name))
            return set_mode(r, node, tests[i].controls_at_16, size->text);
    }
    return false;
}

/* The names that nir_opt_algebraic.py has had for such tests, followed by the size. */
static bool read_mode_variable(nt_rule_reader *r, nt_node *node, nt_span name) {
    static const mode_name prefixes[] = {
        {"denorm_ftz_", NT_FLOAT_CONTROLS_denorm_flush16},
        {"signed_zero_preserve_", ZERO_KEPT},
        {"signed_zero_nan_preserve_", ZERO_KEPT | NAN_KEPT},
        {"signed_zero_inf_nan_preserve_", ZERO_KEPT | INF_KEPT | NAN_KEPT},
    };
    for (unsigned i = 0; i < NT_COUNT(prefixes); i++) {
        if (nt_span_take(&name, prefixes[i].name))
            return set_mode(r, node, prefixes[i].controls_at_16, name);
    }
    return false;
}

static bool mentions_modes(const nt_syntax *syntax) {
    for (; syntax; syntax = syntax->next) {
        if (nt_span_find(syntax->text, "float_controls") || mentions_modes(syntax->left) ||
            mentions_modes(syntax->right))
            return true;
    }
    return false;
}

static bool read_c(nt_rule_reader *r, nt_node *node, const nt_syntax *syntax) {
    if (syntax->kind == NT_SYNTAX_CALL && read_mode_test(r, node, syntax))
        return true;
    if (mentions_modes(syntax))
        nt_rule_lacks(r, NT_RULE_LACKS_CONDITION,
                      "the condition tests the float controls in a way that we cannot read");
    if (is_operator(syntax, "&", NULL))
        return read_into(r, node, syntax->right);
    if (is_operator(syntax, "|", NULL))
        return read_operation(r, node, NT_ALU_ior, syntax->left, syntax->right);
    if (syntax->kind == NT_SYNTAX_NUMBER) {
        *node = (nt_node){.kind = NT_NODE_INT, .value = !is_zero(syntax)};
        return true;
    }
    bool equal = is_operator(syntax, "==", NULL);
    if ((!equal && !is_operator(syntax, "!=", NULL)) ||
        (syntax->right->kind == NT_SYNTAX_NUMBER && !is_zero(syntax->right)))
        return read_name(r, node, (syntax->kind == NT_SYNTAX_CALL ? syntax->left : syntax)->text);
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
    if (r->rule.release)
        return read_c(r, node, syntax);
    return nt_rule_error(r, syntax->text, "rule-condition",
                         "a condition holds flags, '!', '&&' and '||'; "
                         "a test of constants goes after 'when'");
}

/* The third element of a tuple: a string of C, or Python that makes one. */
static bool read_python(nt_rule_reader *r, nt_node *node, const nt_syntax *syntax) {
    const nt_syntax *c =
        syntax->kind == NT_SYNTAX_STRING ? nt_parse_string_syntax(r, syntax->text) : NULL;
    if (c)
        return read_into(r, node, c);
    if (syntax->kind == NT_SYNTAX_NAME && read_mode_variable(r, node, syntax->text))
        return true;
    nt_node mode;
    if (is_operator(syntax, "+", NULL) && nt_span_is(syntax->left->text, "!") &&
        read_mode_variable(r, &mode, syntax->right->text)) {
        nt_node *operand = nt_new_nodes(r, 1, syntax->text);
        if (operand) {
            *operand = mode;
            *node = (nt_node){.kind = NT_NODE_OP,
                              .num_srcs = 1,
                              .op = NT_ALU_inot,
                              .first_src = (uint16_t)(operand - node)};
        }
        return operand;
    }
    read_name(r, node, syntax->text);
    /* A lone name, such as has_fmulz, serves the pass as a flag, whatever else it may hold. */
    if (syntax->kind == NT_SYNTAX_NAME)
        r->rule.partial |= node->kind == NT_NODE_FLAG ? NT_RULE_LACKS_CONDITION : 0;
    else if (syntax->kind != NT_SYNTAX_STRING)
        nt_rule_lacks(r, NT_RULE_LACKS_CONDITION, "only Python could evaluate the condition");
    else
        nt_rule_lacks(r, NT_RULE_LACKS_CONDITION, "we cannot read the condition");
    return true;
}

bool nt_read_condition(nt_rule_reader *r, const nt_syntax *condition) {
    r->rule.condition = r->num_nodes;
    nt_node *root = nt_new_nodes(r, 1, condition->text);
    return root && (r->rule.release ? read_python : read_into)(r, root, condition);
}

/* The float controls that a condition rules out whatever the target is. */
static uint64_t excluded_controls(const nt_node *node) {
    if (node->kind != NT_NODE_OP || node->op == NT_ALU_ior)
        return 0;
    if (node->op == NT_ALU_iand)
        return excluded_controls(nt_node_src(node, 0)) | excluded_controls(nt_node_src(node, 1));
    return nt_node_src(node, 0)->kind == NT_NODE_MODE ? nt_node_src(node, 0)->value : 0;
}

/* Until 25.0 only the header could preserve anything. Such a test is about one size, so it marks
 * only the operations that have no other. */
void nt_mark_from_condition(nt_rule_reader *r) {
    uint64_t excluded = r->rule.condition ? excluded_controls(&r->nodes[r->rule.condition]) : 0;
    for (unsigned i = r->rule.pattern; excluded && i < r->pattern_end; i++) {
        nt_node *node = &r->nodes[i];
        if (node->kind != NT_NODE_OP)
            continue;
        const nt_node *first = nt_node_src(node, 0);
        uint64_t sizes =
            r->rule.class_sizes[(first->reads == NT_TYPE_float ? first : node)->size_class] / 16;
        node->rule_flags |= (sizes * ZERO_KEPT & ~excluded || !sizes ? 0 : NT_PRESERVE_SZ) |
                            (sizes * INF_KEPT & ~excluded || !sizes ? 0 : NT_PRESERVE_INF) |
                            (sizes * NAN_KEPT & ~excluded || !sizes ? 0 : NT_PRESERVE_NAN);
    }
}
