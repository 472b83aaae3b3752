/* Makes the nodes of a pattern, a replacement and a guard from their syntax trees.
 *
 * An operation's operands are allocated together, before their own operands. So each tree fills one
 * stretch of the array, with every node after its user: the order in which the matcher works. */
#include "rules/language/syntax.h"

typedef struct term_reader {
    nt_rule_reader *r;
    nt_rule_part part;
} term_reader;

static unsigned index_of(const term_reader *t, const nt_node *node) {
    return (unsigned)(node - t->r->nodes);
}

static bool is_decoration(const nt_syntax *syntax) {
    if (syntax->kind == NT_SYNTAX_PREFIX)
        return !nt_span_is(syntax->text, "-");
    return syntax->kind == NT_SYNTAX_SIZE || syntax->kind == NT_SYNTAX_PREDICATE ||
           syntax->kind == NT_SYNTAX_MEMBER;
}

static const nt_syntax *undecorated(const nt_syntax *syntax) {
    nt_number number;
    while (is_decoration(syntax) && !nt_evaluate_number(syntax, &number))
        syntax = syntax->left;
    return syntax;
}

static bool read_variable(term_reader *t, nt_node *node, nt_span name) {
    nt_rule_reader *r = t->r;
    unsigned var = 0;
    while (var < r->rule.num_vars && !nt_spans_equal(r->var_names[var], name))
        var++;
    if (var == r->rule.num_vars) {
        if (t->part != NT_IN_PATTERN)
            return nt_rule_error(r, name, "rule-variable", "the pattern has no variable '%.*s'",
                                 NT_SPAN_ARGS(name));
        if (var == NT_RULE_MAX_VARS)
            return nt_rule_error(r, name, "rule-limit", "more than %d variables", NT_RULE_MAX_VARS);
        r->var_names[r->rule.num_vars++] = name;
        r->vars[var] = (nt_rule_var){.type = NT_TYPE_uint};
    }
    if (t->part == NT_IN_PATTERN && r->vars[var].type != NT_TYPE_float &&
        node->reads != NT_TYPE_uint)
        r->vars[var].type = node->reads;
    node->kind = NT_NODE_VAR;
    node->var = (uint8_t)var;
    node->swizzle = NT_IDENTITY;
    return true;
}

/* Before 26.1, Mesa's 0.0 and -0.0 each match both zeros. So each is a constant of its own. */
static bool read_either_zero(term_reader *t, nt_node *node) {
    nt_rule_reader *r = t->r;
    nt_buf name = {0};
    nt_buf_printf(&name, "zero%u", r->rule.num_vars);
    nt_span kept = nt_span_of(nt_arena_text(r->scratch, nt_buf_span(&name)));
    nt_buf_free(&name);
    if (r->rule.num_vars == NT_RULE_MAX_VARS)
        return nt_rule_unknown(r, "more than %d variables and zeros", NT_RULE_MAX_VARS);
    return read_variable(t, node, kept) && nt_add_predicate(r, node, nt_span_of("is_either_zero"));
}

static bool read_number(term_reader *t, nt_node *node, nt_number number) {
    const nt_rule *rule = &t->r->rule;
    if (number.is_float && number.real == 0 && t->part == NT_IN_PATTERN &&
        nt_tuple_lacks(rule, NT_FEATURE_fp_math_ctrl))
        return read_either_zero(t, node);
    /* Nobody who writes fmul(a, 2) means the denormal with those bits, but Mesa takes it so. */
    bool is_float =
        number.is_float || (node->reads == NT_TYPE_float && !number.is_bits && !rule->release);
    node->kind = is_float ? NT_NODE_FLOAT : NT_NODE_INT;
    node->value = number.bits;
    if (is_float)
        memcpy(&node->value, &number.real, sizeof node->value);
    return true;
}

static bool read_name(term_reader *t, nt_node *node, nt_span name) {
    bool is_true = nt_span_is(name, "true") || nt_span_is(name, "True");
    if (!is_true && !nt_span_is(name, "false") && !nt_span_is(name, "False"))
        return read_variable(t, node, name);
    node->kind = NT_NODE_INT;
    node->value = is_true ? UINT64_MAX : 0;
    t->r->stated_sizes[index_of(t, node)] = t->r->rule.release ? 1 : NT_BOOLEAN_SIZES;
    return true;
}

static bool read_bits(term_reader *t, nt_node *node, const nt_syntax *call) {
    const nt_syntax *name = call->right;
    if (t->part == NT_IN_PATTERN || !name || name->next || name->kind != NT_SYNTAX_NAME)
        return nt_rule_error(t->r, call->text, "rule-operands",
                             "bits() takes one variable, and may not stand in the pattern");
    bool found = read_variable(t, node, name->text);
    node->kind = NT_NODE_SIZE;
    return found;
}

static bool read_opcode(term_reader *t, nt_node *node, nt_span name) {
    const nt_word *word = nt_lookup(NT_NAMES_alu, name);
    node->kind = NT_NODE_OP;
    node->op = word ? (uint16_t)word->value : nt_find_conversion(name);
    node->generic = !word;
    node->swizzle = NT_IDENTITY;
    if (node->op)
        return true;
    const char *close = nt_suggest_word(NT_NAMES_alu, name);
    return nt_rule_unsupported(
        t->r, name, "rule-opcode", "unknown opcode '%.*s'%s%s%s", (int)NT_MIN(name.length, 60),
        name.text, close ? "; did you mean '" : "", close ? close : "", close ? "'?" : "");
}

static bool read_term(term_reader *t, nt_node *node, const nt_syntax *syntax);

static bool read_operation(term_reader *t, nt_node *node, const nt_syntax *call) {
    const nt_syntax *name = undecorated(call->left);
    if (name->kind != NT_SYNTAX_NAME && name->kind != NT_SYNTAX_VARIABLE)
        return nt_rule_error(t->r, call->text, "rule-syntax", "expected an opcode before '('");
    t->r->places[index_of(t, node)] = name->text;
    if (nt_span_is(name->text, "bits"))
        return read_bits(t, node, call) && nt_decorate_node(t->r, t->part, node, call->left, name);
    if (!read_opcode(t, node, name->text) ||
        !nt_decorate_node(t->r, t->part, node, call->left, name))
        return false;

    const nt_op_info *info = &nt_op_infos[node->op];
    unsigned count = 0;
    for (const nt_syntax *operand = call->right; operand; operand = operand->next)
        count++;
    if (count != info->num_srcs)
        return nt_rule_error(t->r, name->text, "rule-operands", "%.*s takes %u operand%s, not %u",
                             NT_SPAN_ARGS(name->text), info->num_srcs, nt_plural(info->num_srcs),
                             count);
    nt_node *srcs = nt_new_nodes(t->r, count, name->text);
    if (!srcs)
        return false;
    t->r->rule.makes_derivative |= t->part == NT_IN_REPLACEMENT && (info->flags & NT_DERIVATIVE);
    node->num_srcs = info->num_srcs;
    node->first_src = (uint16_t)(srcs - node);
    const nt_syntax *operand = call->right;
    for (unsigned i = 0; i < count; i++, operand = operand->next) {
        srcs[i].reads = (uint8_t)nt_type_base(info->src_types[i]);
        if (!read_term(t, &srcs[i], operand))
            return false;
    }
    return true;
}

static bool read_core(term_reader *t, nt_node *node, const nt_syntax *core) {
    nt_number number;
    t->r->places[index_of(t, node)] = core->text;
    if (nt_evaluate_number(core, &number))
        return read_number(t, node, number);
    if (core->kind == NT_SYNTAX_VARIABLE)
        return read_variable(t, node, core->text);
    if (core->kind == NT_SYNTAX_NAME)
        return read_name(t, node, core->text);
    if (core->kind == NT_SYNTAX_CALL)
        return read_operation(t, node, core);
    return nt_rule_error(t->r, core->text, "rule-syntax", "%s",
                         core->kind == NT_SYNTAX_NUMBER ? "this number does not fit 64 bits"
                         : core->left ? "operators work only on numbers; write an opcode"
                                      : "expected an operation, a variable or a number");
}

static bool read_term(term_reader *t, nt_node *node, const nt_syntax *syntax) {
    const nt_syntax *core = undecorated(syntax);
    unsigned known_vars = t->r->rule.num_vars;
    if (!read_core(t, node, core) || !nt_decorate_node(t->r, t->part, node, syntax, core))
        return false;
    /* Mesa 25.0 looks at `#` and at a predicate only where it first meets the variable. */
    if (node->kind == NT_NODE_VAR && node->var < known_vars &&
        nt_tuple_lacks(&t->r->rule, NT_FEATURE_rule_checks_repeats)) {
        node->constant = false;
        memset(node->predicates, 0, sizeof node->predicates);
    }
    return true;
}

static bool read_part(term_reader *t, nt_rule_part which, const nt_syntax *syntax, uint32_t *root) {
    t->part = which;
    *root = t->r->num_nodes;
    nt_node *node = nt_new_nodes(t->r, 1, syntax->text);
    if (node && which == NT_IN_REPLACEMENT)
        node->reads =
            (uint8_t)nt_type_base(nt_op_infos[t->r->nodes[t->r->rule.pattern].op].dest_type);
    return node && read_term(t, node, syntax);
}

/* ---- What follows from the whole rule */

static void finish_pattern(term_reader *t) {
    nt_rule_reader *r = t->r;
    unsigned bound = 0;
    nt_spread_marks(r);
    for (unsigned i = r->rule.pattern; i < r->pattern_end; i++) {
        nt_node *node = &r->nodes[i];
        if (node->kind != NT_NODE_VAR)
            continue;
        r->vars[node->var].constant |= node->constant;
        node->first_of_var = !(bound >> node->var & 1);
        bound |= 1U << node->var;
    }
}

static void mark_constants(nt_rule_reader *r) {
    for (unsigned i = r->terms_end; i-- > r->pattern_end;) {
        nt_node *node = &r->nodes[i];
        node->constant = node->kind != NT_NODE_VAR || r->vars[node->var].constant;
        for (unsigned src = 0; src < node->num_srcs; src++)
            node->constant &= nt_node_src(node, src)->constant;
    }
}

static bool check_guard(nt_rule_reader *r) {
    for (unsigned i = r->rule.guard; r->rule.guard && i < r->terms_end; i++) {
        if (r->nodes[i].kind == NT_NODE_VAR && !r->nodes[i].constant)
            return nt_rule_error(r, r->places[i], "rule-guard",
                                 "a guard reads only constants: write '#%.*s' in the pattern",
                                 NT_SPAN_ARGS(r->places[i]));
    }
    return true;
}

bool nt_read_terms(nt_rule_reader *r, const nt_rule_syntax *syntax) {
    term_reader t = {.r = r};
    if (!read_part(&t, NT_IN_PATTERN, syntax->pattern, &r->rule.pattern))
        return false;
    if (r->nodes[r->rule.pattern].kind != NT_NODE_OP)
        return nt_rule_error(r, r->places[r->rule.pattern], "rule-pattern",
                             "a pattern must start with an operation");
    r->pattern_end = r->num_nodes;
    finish_pattern(&t);
    if (!read_part(&t, NT_IN_REPLACEMENT, syntax->replacement, &r->rule.replacement) ||
        (syntax->guard && !read_part(&t, NT_IN_GUARD, syntax->guard, &r->rule.guard)))
        return false;
    r->terms_end = r->num_nodes;
    mark_constants(r);
    return check_guard(r);
}
