/* Makes the nodes of a pattern, a replacement and a guard from their syntax trees.
 *
 * An operation's operands are allocated together, before their own operands. So each tree fills one
 * stretch of the array, with every node after its user: the order in which the matcher works. */
#include "rules/language/syntax.h"

typedef enum part { PATTERN, REPLACEMENT, GUARD } part;

typedef struct term_reader {
    nt_rule_reader *r;
    part part;
    bool tilde;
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

/* ---- Decorations */

static bool add_predicate(term_reader *t, nt_node *node, nt_span name) {
    if (t->part != PATTERN)
        return t->r->mesa || nt_rule_error(t->r, name, "rule-predicate",
                                           "a predicate means something only in the pattern");
    unsigned reads = node->reads;
    if (node->kind == NT_NODE_OP && !reads)
        reads = nt_type_base(nt_op_infos[node->op].dest_type);
    unsigned row = nt_find_predicate(name, reads);
    if (!row) {
        nt_suggestion suggestion = {.typed = name};
        for (unsigned i = 1; i < nt_num_predicates; i++)
            nt_suggest(&suggestion, nt_predicates[i].name);
        if (!suggestion.best)
            return nt_rule_unknown(t->r, "unknown predicate '%.*s'", NT_SPAN_ARGS(name));
        return nt_rule_unknown(t->r, "unknown predicate '%.*s'; did you mean '%s'?",
                               NT_SPAN_ARGS(name), suggestion.best);
    }
    unsigned count = (unsigned)strnlen((const char *)node->predicates, NT_NODE_MAX_PREDICATES);
    if (count == NT_NODE_MAX_PREDICATES)
        return nt_rule_error(t->r, name, "rule-limit", "more than %d predicates on one value",
                             NT_NODE_MAX_PREDICATES);
    node->predicates[count] = (uint8_t)row;
    t->r->rule.has_predicates = true;
    node->constant |= node->kind == NT_NODE_VAR && nt_predicates[row].kind == NT_PREDICATE_CONSTANT;
    return true;
}

static bool read_mark(term_reader *t, nt_node *node, nt_span name) {
    static const struct {
        char name[20];
        uint8_t part, rule_flags;
    } rows[] = {
        {"nsz", PATTERN, NT_PRESERVE_SZ},
        {"ninf", PATTERN, NT_PRESERVE_INF},
        {"nnan", PATTERN, NT_PRESERVE_NAN},
        {"nftz", PATTERN, NT_RULE_NO_FTZ},
        {"nrtz", PATTERN, NT_RULE_NO_RTZ},
        {"contract", PATTERN, NT_NO_CONTRACT},
        {"reassoc", PATTERN, NT_NO_REASSOC},
        {"transform", PATTERN, NT_EXACT},
        {"ignore_exact", PATTERN, 0},
        {"approximate", PATTERN, 0},
        {"many-comm-expr", PATTERN, 0},
        {"exact", REPLACEMENT, NT_EXACT},
        {"preserve_sz", REPLACEMENT, NT_PRESERVE_SZ},
        {"preserve_inf", REPLACEMENT, NT_PRESERVE_INF},
        {"preserve_nan", REPLACEMENT, NT_PRESERVE_NAN},
        {"preserve_nan_inf", REPLACEMENT, NT_PRESERVE_NAN | NT_PRESERVE_INF},
    };
    for (unsigned i = 0; i < NT_COUNT(rows); i++) {
        if (!nt_span_is(name, rows[i].name))
            continue;
        if (node->kind != NT_NODE_OP || rows[i].part != t->part)
            return t->r->mesa ||
                   nt_rule_error(t->r, name, "rule-mark", "'%s' belongs on an operation of the %s",
                                 rows[i].name, rows[i].part == PATTERN ? "pattern" : "replacement");
        node->rule_flags |= rows[i].rule_flags;
        node->ignores_exact |= nt_span_is(name, "ignore_exact");
        t->r->rule.inexact |= nt_span_is(name, "approximate");
        return true;
    }
    return add_predicate(t, node, name);
}

/* `@32`, `@16|32`, `@8+`, `@bool`, `@float32`; `text` leaves out the `@`. */
static bool read_size(term_reader *t, nt_node *node, nt_span text) {
    size_t at = strspn(text.text, "abcdefghijklmnopqrstuvwxyz");
    at = NT_MIN(at, text.length);
    nt_span type = {text.text - 1, at + 1};
    if (!text.length || (at && !nt_find_predicate(type, 0)))
        return nt_rule_error(t->r, text, "rule-size",
                             "expected a bit size, 'bool', 'float', 'int' or 'uint' after '@'");
    if (at && t->part == PATTERN && !add_predicate(t, node, type))
        return false;
    unsigned sizes = 0;
    for (; at < text.length; at++) {
        unsigned size = 0;
        for (; at < text.length && nt_is_digit(text.text[at]); at++)
            size = NT_MIN(size * 10 + (unsigned)(text.text[at] - '0'), 1000);
        if (!nt_is_pow2(size) || !(size & NT_ALL_SIZES))
            return nt_rule_error(t->r, text, "rule-size", "a bit size is 1, 8, 16, 32 or 64");
        sizes |= text.text[at] == '+' ? NT_ALL_SIZES & -size : size;
    }
    if (sizes)
        t->r->stated_sizes[index_of(t, node)] = (uint8_t)sizes;
    return true;
}

static bool read_swizzle(term_reader *t, nt_node *node, nt_span letters) {
    const char *alphabet = strchr("xyzw", *letters.text) ? "xyzw" : "abcdefghijklmnop";
    if (strspn(letters.text, alphabet) != letters.length || letters.length > NT_MAX_COMPONENTS)
        return nt_rule_error(t->r, letters, "rule-swizzle", "'%.*s' is not a swizzle",
                             NT_SPAN_ARGS(letters));
    bool allowed = node->kind == NT_NODE_VAR
                       ? t->part != PATTERN
                       : node->kind == NT_NODE_OP && nt_op_infos[node->op].dest_components &&
                             index_of(t, node) != t->r->rule.pattern;
    if (!allowed || t->r->letters[index_of(t, node)])
        return nt_rule_unsupported(t->r, letters, "rule-swizzle",
                                   "a swizzle goes on a variable of the replacement, or on an "
                                   "operand that is an operation of fixed width");
    for (unsigned i = 0; i < letters.length; i++) {
        unsigned component = (unsigned)(strchr(alphabet, letters.text[i]) - alphabet);
        node->swizzle = nt_swizzle_with(node->swizzle, i, component);
    }
    t->r->letters[index_of(t, node)] = (uint8_t)letters.length;
    return true;
}

static bool read_prefix(term_reader *t, nt_node *node, nt_span prefix) {
    char sign = *prefix.text;
    if (sign == '#' && node->kind == NT_NODE_VAR)
        node->constant = true;
    else if (sign == '~' && node->kind == NT_NODE_OP && t->part == PATTERN)
        t->tilde = true;
    else if (sign == '!' && node->kind == NT_NODE_OP && t->part == REPLACEMENT)
        node->rule_flags |= NT_FP_FLAGS;
    else if (!t->r->mesa)
        return nt_rule_error(t->r, prefix, "rule-mark", "'%.*s' belongs on %s",
                             NT_SPAN_ARGS(prefix),
                             sign == '#'   ? "a variable"
                             : sign == '~' ? "an operation of the pattern"
                                           : "an operation of the replacement");
    return true;
}

static bool decorate(term_reader *t, nt_node *node, const nt_syntax *outer, const nt_syntax *core) {
    bool good = true;
    for (; good && outer != core; outer = outer->left) {
        good = outer->kind == NT_SYNTAX_SIZE        ? read_size(t, node, outer->text)
               : outer->kind == NT_SYNTAX_PREDICATE ? read_mark(t, node, outer->text)
               : outer->kind == NT_SYNTAX_MEMBER    ? read_swizzle(t, node, outer->text)
                                                    : read_prefix(t, node, outer->text);
    }
    return good;
}

/* ---- Leaves and operations */

static bool read_number(nt_node *node, nt_number number) {
    /* Nobody who writes fmul(a, 2) means the denormal with those bits. */
    bool is_float = number.is_float || (node->reads == NT_TYPE_float && !number.is_bits);
    node->kind = is_float ? NT_NODE_FLOAT : NT_NODE_INT;
    node->value = number.bits;
    if (is_float)
        memcpy(&node->value, &number.real, sizeof node->value);
    return true;
}

static bool read_variable(term_reader *t, nt_node *node, nt_span name) {
    nt_rule_reader *r = t->r;
    unsigned var = 0;
    while (var < r->rule.num_vars && !nt_spans_equal(r->var_names[var], name))
        var++;
    if (var == r->rule.num_vars) {
        if (t->part != PATTERN)
            return nt_rule_error(r, name, "rule-variable", "the pattern has no variable '%.*s'",
                                 NT_SPAN_ARGS(name));
        if (var == NT_RULE_MAX_VARS)
            return nt_rule_error(r, name, "rule-limit", "more than %d variables", NT_RULE_MAX_VARS);
        r->var_names[r->rule.num_vars++] = name;
        r->vars[var] = (nt_rule_var){.type = NT_TYPE_uint};
    }
    if (t->part == PATTERN && r->vars[var].type != NT_TYPE_float && node->reads != NT_TYPE_uint)
        r->vars[var].type = node->reads;
    node->kind = NT_NODE_VAR;
    node->var = (uint8_t)var;
    node->swizzle = NT_IDENTITY;
    return true;
}

static bool read_name(term_reader *t, nt_node *node, nt_span name) {
    bool is_true = nt_span_is(name, "true") || nt_span_is(name, "True");
    if (!is_true && !nt_span_is(name, "false") && !nt_span_is(name, "False"))
        return read_variable(t, node, name);
    node->kind = NT_NODE_INT;
    node->value = is_true ? UINT64_MAX : 0;
    t->r->stated_sizes[index_of(t, node)] = NT_BOOLEAN_SIZES;
    return true;
}

static bool read_bits(term_reader *t, nt_node *node, const nt_syntax *call) {
    const nt_syntax *name = call->right;
    if (t->part == PATTERN || !name || name->next || name->kind != NT_SYNTAX_NAME)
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
    if (name->kind != NT_SYNTAX_NAME)
        return nt_rule_error(t->r, call->text, "rule-syntax", "expected an opcode before '('");
    t->r->places[index_of(t, node)] = name->text;
    if (nt_span_is(name->text, "bits"))
        return read_bits(t, node, call) && decorate(t, node, call->left, name);
    if (!read_opcode(t, node, name->text) || !decorate(t, node, call->left, name))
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
    t->r->rule.makes_derivative |= t->part == REPLACEMENT && (info->flags & NT_DERIVATIVE);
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
        return read_number(node, number);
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
    return read_core(t, node, core) && decorate(t, node, syntax, core);
}

static bool read_part(term_reader *t, part which, const nt_syntax *syntax, uint32_t *root) {
    t->part = which;
    *root = t->r->num_nodes;
    nt_node *node = nt_new_nodes(t->r, 1, syntax->text);
    if (node && which == REPLACEMENT)
        node->reads =
            (uint8_t)nt_type_base(nt_op_infos[t->r->nodes[t->r->rule.pattern].op].dest_type);
    return node && read_term(t, node, syntax);
}

/* ---- What follows from the whole rule */

static void finish_pattern(term_reader *t) {
    nt_rule_reader *r = t->r;
    unsigned bound = 0;
    for (unsigned i = r->rule.pattern; i < r->pattern_end; i++) {
        nt_node *node = &r->nodes[i];
        if (node->kind == NT_NODE_OP && t->tilde)
            node->rule_flags |=
                NT_RULE_NO_FTZ | NT_PRESERVE_ALL | (node->ignores_exact ? 0 : NT_EXACT);
        r->rule.inexact |= t->tilde || (node->rule_flags & NT_EXACT);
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
    if (!read_part(&t, PATTERN, syntax->pattern, &r->rule.pattern))
        return false;
    if (r->nodes[r->rule.pattern].kind != NT_NODE_OP)
        return nt_rule_error(r, r->places[r->rule.pattern], "rule-pattern",
                             "a pattern must start with an operation");
    r->pattern_end = r->num_nodes;
    finish_pattern(&t);
    if (!read_part(&t, REPLACEMENT, syntax->replacement, &r->rule.replacement) ||
        (syntax->guard && !read_part(&t, GUARD, syntax->guard, &r->rule.guard)))
        return false;
    r->terms_end = r->num_nodes;
    mark_constants(r);
    return check_guard(r);
}
