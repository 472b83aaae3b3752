/* Turns the tree of a rule in the spelling of Mesa's nir_opt_algebraic.py into that of ours:
 *     (('~fadd@32(is_used_once)', a, '#b(is_not_zero)'), a, 'options->x')
 *     ~fadd@32:is_used_once(a, #b:is_not_zero) => a if options->x
 * What only running the Python could tell makes the rule unknown. */
#include "rules/language/syntax.h"

static nt_syntax *needs_python(nt_rule_reader *r, const nt_syntax *at) {
    while (at->left)
        at = at->left;
    nt_rule_unknown(r, "only Python could evaluate the part that starts with '%.*s'",
                    (int)NT_MIN(at->text.length, 40), at->text.text);
    return NULL;
}

/* Inside a string, parentheses hold predicates. */
static nt_syntax *convert_predicates(nt_rule_reader *r, nt_syntax *atom) {
    if (atom->kind == NT_SYNTAX_NAME)
        atom->kind = NT_SYNTAX_VARIABLE;
    if (!atom->left)
        return atom;
    nt_syntax *result = atom->left = convert_predicates(r, atom->left);
    if (!result || atom->kind != NT_SYNTAX_CALL)
        return result ? atom : NULL;
    for (nt_syntax *name = atom->right; name; name = name->next) {
        if (name->kind != NT_SYNTAX_NAME) {
            nt_rule_unknown(r, "a predicate is not a plain name");
            return NULL;
        }
        result = nt_new_syntax(r, NT_SYNTAX_PREDICATE, name->text, result, NULL);
    }
    return result;
}

static nt_syntax *convert_string(nt_rule_reader *r, const nt_syntax *string) {
    nt_span text = string->text;
    if (memchr(text.text, '{', text.length) || memchr(text.text, '%', text.length))
        return needs_python(r, string);
    nt_syntax *atom = nt_parse_string_syntax(r, text);
    if (atom)
        return convert_predicates(r, atom);
    nt_rule_error(r, text, "rule-syntax", "this string is neither an opcode nor a variable");
    return NULL;
}

/* The script binds single letters to themselves; any other name is one of its loop variables. */
static bool is_plain_value(const nt_syntax *syntax) {
    nt_number number;
    if (syntax->kind == NT_SYNTAX_NAME &&
        ((syntax->text.length == 1 && !strchr("sN", *syntax->text.text)) ||
         nt_span_is(syntax->text, "True") || nt_span_is(syntax->text, "False")))
        return true;
    return nt_evaluate_number(syntax, &number);
}

static bool is_ignore_exact(const nt_syntax *syntax, nt_syntax_kind kind) {
    return syntax->kind == kind && nt_span_is(syntax->text, "ignore_exact");
}

/* 25.x has the call ignore_exact('feq', a, b), which prints as ('feq', a, b, 'ignore_exact'). No
 * later release has either, so they tell the rule's release. */
static void ignore_exact(nt_rule_reader *r, nt_syntax *call, const nt_syntax *word) {
    call->left = nt_new_syntax(r, NT_SYNTAX_PREDICATE, word->text, call->left, NULL);
    if (nt_tuple_has(&r->rule, NT_FEATURE_fp_math_ctrl))
        r->rule.release = nt_newest_release(NT_ALL_RELEASES & ~NT_FEATURE_fp_math_ctrl);
}

static nt_syntax *convert(nt_rule_reader *r, nt_syntax *syntax) {
    if (syntax->kind == NT_SYNTAX_STRING)
        return convert_string(r, syntax);
    bool waives = syntax->kind == NT_SYNTAX_CALL && syntax->right &&
                  is_ignore_exact(syntax->left, NT_SYNTAX_NAME);
    if (syntax->kind != NT_SYNTAX_TUPLE && !waives)
        return is_plain_value(syntax) ? syntax : needs_python(r, syntax);
    nt_syntax *head = syntax->right;
    if (head->kind != NT_SYNTAX_STRING)
        return needs_python(r, head);
    nt_syntax *call = nt_new_syntax(r, NT_SYNTAX_CALL, head->text, convert_string(r, head), NULL);
    if (!call->left)
        return NULL;
    if (waives)
        ignore_exact(r, call, syntax->left);
    nt_syntax **tail = &call->right;
    for (nt_syntax *operand = head->next; operand; operand = operand->next) {
        if (!operand->next && is_ignore_exact(operand, NT_SYNTAX_STRING)) {
            ignore_exact(r, call, operand);
            break;
        }
        if (!(*tail = convert(r, operand)))
            return NULL;
        tail = &(*tail)->next;
    }
    *tail = NULL;
    return call;
}

/* `TestStatus.XFAIL`, or as Python prints it, `<TestStatus.XFAIL: (1,)>`. */
static bool says_xfail(const nt_syntax *status) {
    return status && ((status->kind == NT_SYNTAX_MEMBER && nt_span_is(status->text, "XFAIL")) ||
                      nt_span_starts(status->text, "<TestStatus.XFAIL:"));
}

bool nt_convert_mesa_rule(nt_rule_reader *r, nt_rule_syntax *syntax, nt_release release) {
    nt_syntax *tuple = syntax->pattern;
    if (tuple->kind != NT_SYNTAX_TUPLE)
        return nt_rule_error(r, (nt_span){r->lexer.last, 0}, "rule-syntax",
                             "expected '=>' and a replacement, but the line ends");
    nt_syntax *pattern = tuple->right, *replacement = pattern->next;
    nt_syntax *condition = replacement ? replacement->next : NULL;
    nt_syntax *status = condition ? condition->next : NULL;
    if (!replacement || pattern->kind == NT_SYNTAX_STRING || (status && status->next) ||
        (condition && condition->kind == NT_SYNTAX_TUPLE))
        return nt_rule_error(
            r, tuple->text, "rule-syntax",
            "expected (pattern, replacement) or (pattern, replacement, condition)");
    r->rule.release = release;
    r->rule.xfail = says_xfail(status);
    syntax->condition = condition;
    syntax->pattern = convert(r, pattern);
    syntax->replacement = convert(r, replacement);
    return syntax->pattern && syntax->replacement;
}
