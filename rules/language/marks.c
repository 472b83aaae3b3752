/* What is written around an opcode or a variable: `~`, `#`, sizes, marks, predicates, a swizzle. */
#include "rules/language/syntax.h"

/* A name and its negation are a few letters apart, but neither is a misspelling of the other. */
static void lack_predicate(nt_rule_reader *r, nt_span name) {
    nt_suggestion close = {.typed = name};
    for (unsigned i = 1; i < nt_num_predicates; i++) {
        if (!strstr(nt_predicates[i].name, "not_") == !nt_span_find(name, "not_"))
            nt_suggest(&close, nt_predicates[i].name);
    }
    nt_rule_lacks(r, NT_RULE_LACKS_PREDICATE, "unknown predicate '%.*s'%s%s%s", NT_SPAN_ARGS(name),
                  close.best ? "; did you mean '" : "", close.best ? close.best : "",
                  close.best ? "'?" : "");
}

static unsigned spelling_of(const nt_rule *rule) {
    return !rule->release                                ? NT_SPELLING_OURS
           : nt_tuple_has(rule, NT_FEATURE_fp_math_ctrl) ? NT_SPELLING_MESA_26
                                                         : NT_SPELLING_MESA_25;
}

bool nt_add_predicate(nt_rule_reader *r, nt_node *node, nt_span name) {
    unsigned reads = node->reads;
    if (node->kind == NT_NODE_OP && !reads)
        reads = nt_type_base(nt_op_infos[node->op].dest_type);
    unsigned row = nt_find_predicate(name, reads, spelling_of(&r->rule));
    if (!row) {
        lack_predicate(r, name);
        return true;
    }
    unsigned count = (unsigned)strnlen((const char *)node->predicates, NT_NODE_MAX_PREDICATES);
    if (count == NT_NODE_MAX_PREDICATES)
        return nt_rule_error(r, name, "rule-limit", "more than %d predicates on one value",
                             NT_NODE_MAX_PREDICATES);
    node->predicates[count] = (uint8_t)row;
    r->rule.has_predicates = true;
    node->constant |= node->kind == NT_NODE_VAR && nt_predicates[row].kind == NT_PREDICATE_CONSTANT;
    return true;
}

static bool read_mark(nt_rule_reader *r, nt_rule_part part, nt_node *node, nt_span name) {
    static const struct {
        char name[20];
        uint8_t part, rule_flags;
    } rows[] = {
        {"nsz", NT_IN_PATTERN, NT_PRESERVE_SZ},
        {"ninf", NT_IN_PATTERN, NT_PRESERVE_INF},
        {"nnan", NT_IN_PATTERN, NT_PRESERVE_NAN},
        {"nftz", NT_IN_PATTERN, NT_RULE_NO_FTZ},
        {"nrtz", NT_IN_PATTERN, NT_RULE_NO_RTZ},
        {"contract", NT_IN_PATTERN, NT_NO_CONTRACT},
        {"reassoc", NT_IN_PATTERN, NT_NO_REASSOC},
        {"transform", NT_IN_PATTERN, NT_EXACT},
        {"ignore_exact", NT_IN_PATTERN, 0},
        {"approximate", NT_IN_PATTERN, 0},
        {"many-comm-expr", NT_IN_PATTERN, 0},
        {"exact", NT_IN_REPLACEMENT, NT_EXACT},
        {"preserve_sz", NT_IN_REPLACEMENT, NT_PRESERVE_SZ},
        {"preserve_inf", NT_IN_REPLACEMENT, NT_PRESERVE_INF},
        {"preserve_nan", NT_IN_REPLACEMENT, NT_PRESERVE_NAN},
        {"preserve_nan_inf", NT_IN_REPLACEMENT, NT_PRESERVE_NAN | NT_PRESERVE_INF},
        {"preserve_nan_inf_sz", NT_IN_REPLACEMENT, NT_PRESERVE_ALL},
    };
    for (unsigned i = 0; i < NT_COUNT(rows); i++) {
        if (!nt_span_is(name, rows[i].name))
            continue;
        if (node->kind != NT_NODE_OP || rows[i].part != part)
            return r->rule.release ||
                   nt_rule_error(r, name, "rule-mark", "'%s' belongs on an operation of the %s",
                                 rows[i].name,
                                 rows[i].part == NT_IN_PATTERN ? "pattern" : "replacement");
        node->rule_flags |= rows[i].rule_flags;
        node->ignores_exact |= nt_span_is(name, "ignore_exact");
        r->rule.approximate |= nt_span_is(name, "approximate");
        return true;
    }
    if (part == NT_IN_PATTERN)
        return nt_add_predicate(r, node, name);
    return r->rule.release || nt_rule_error(r, name, "rule-predicate",
                                            "a predicate means something only in the pattern");
}

/* `@32`, `@16|32`, `@8+`, `@bool`, `@float32`; `text` leaves out the `@`. */
static bool read_size(nt_rule_reader *r, nt_rule_part part, nt_node *node, nt_span text) {
    size_t at = strspn(text.text, "abcdefghijklmnopqrstuvwxyz");
    at = NT_MIN(at, text.length);
    nt_span type = {text.text - 1, at + 1};
    if (!text.length || (at && !nt_find_predicate(type, 0, NT_SPELLING_OURS)))
        return nt_rule_error(r, text, "rule-size",
                             "expected a bit size, 'bool', 'float', 'int' or 'uint' after '@'");
    if (at && part == NT_IN_PATTERN && !nt_add_predicate(r, node, type))
        return false;
    unsigned sizes = 0;
    for (; at < text.length; at++) {
        unsigned size = 0;
        for (; at < text.length && nt_is_digit(text.text[at]); at++)
            size = NT_MIN(size * 10 + (unsigned)(text.text[at] - '0'), 1000);
        if (!nt_is_pow2(size) || !(size & NT_ALL_SIZES))
            return nt_rule_error(r, text, "rule-size", "a bit size is 1, 8, 16, 32 or 64");
        sizes |= text.text[at] == '+' ? NT_ALL_SIZES & -size : size;
    }
    /* To Mesa, a bare `@bool` has one bit. */
    if (!sizes && r->rule.release && nt_span_is(type, "@bool"))
        sizes = 1;
    if (sizes)
        r->stated_sizes[node - r->nodes] = (uint8_t)sizes;
    return true;
}

static bool read_swizzle(nt_rule_reader *r, nt_rule_part part, nt_node *node, nt_span letters) {
    const char *alphabet = strchr("xyzw", *letters.text) ? "xyzw" : "abcdefghijklmnop";
    if (strspn(letters.text, alphabet) != letters.length || letters.length > NT_MAX_COMPONENTS)
        return nt_rule_error(r, letters, "rule-swizzle", "'%.*s' is not a swizzle",
                             NT_SPAN_ARGS(letters));
    bool allowed = node->kind == NT_NODE_VAR
                       ? part != NT_IN_PATTERN
                       : node->kind == NT_NODE_OP && nt_op_infos[node->op].dest_components &&
                             node - r->nodes != r->rule.pattern;
    if (!allowed || r->letters[node - r->nodes])
        return nt_rule_unsupported(r, letters, "rule-swizzle",
                                   "a swizzle goes on a variable of the replacement, or on an "
                                   "operand that is an operation of fixed width");
    for (unsigned i = 0; i < letters.length; i++) {
        unsigned component = (unsigned)(strchr(alphabet, letters.text[i]) - alphabet);
        node->swizzle = nt_swizzle_with(node->swizzle, i, component);
    }
    r->letters[node - r->nodes] = (uint8_t)letters.length;
    return true;
}

static bool read_prefix(nt_rule_reader *r, nt_rule_part part, nt_node *node, nt_span prefix) {
    char sign = *prefix.text;
    bool is_scoped = nt_tuple_has(&r->rule, NT_FEATURE_fp_math_ctrl);
    if (sign == '#' && node->kind == NT_NODE_VAR)
        node->constant = true;
    else if (sign == '~' && node->kind == NT_NODE_OP && part == NT_IN_PATTERN && is_scoped)
        node->rule_flags |= NT_EXACT;
    else if (sign == '~' && node->kind == NT_NODE_OP && part == NT_IN_PATTERN)
        r->tilde = true;
    else if (sign == '!' && node->kind == NT_NODE_OP && part == NT_IN_REPLACEMENT)
        node->rule_flags |= is_scoped ? NT_EXACT : NT_FP_FLAGS;
    else if (!r->rule.release)
        return nt_rule_error(r, prefix, "rule-mark", "'%.*s' belongs on %s", NT_SPAN_ARGS(prefix),
                             sign == '#'   ? "a variable"
                             : sign == '~' ? "an operation of the pattern"
                                           : "an operation of the replacement");
    return true;
}

bool nt_decorate_node(nt_rule_reader *r, nt_rule_part part, nt_node *node, const nt_syntax *outer,
                      const nt_syntax *core) {
    bool good = true;
    for (; good && outer != core; outer = outer->left) {
        good = outer->kind == NT_SYNTAX_SIZE        ? read_size(r, part, node, outer->text)
               : outer->kind == NT_SYNTAX_PREDICATE ? read_mark(r, part, node, outer->text)
               : outer->kind == NT_SYNTAX_MEMBER    ? read_swizzle(r, part, node, outer->text)
                                                    : read_prefix(r, part, node, outer->text);
    }
    return good;
}

void nt_spread_marks(nt_rule_reader *r) {
    nt_node *first = &r->nodes[r->rule.pattern], *end = &r->nodes[r->pattern_end];
    unsigned all = r->tilde ? NT_RULE_NO_FTZ | NT_FP_FLAGS : 0;
    /* Before 26.1, one inexact operation made Mesa refuse an exact instruction anywhere. */
    bool reaches_all = nt_tuple_lacks(&r->rule, NT_FEATURE_fp_math_ctrl);
    for (nt_node *node = first; reaches_all && node != end; node++)
        all |= node->rule_flags & NT_EXACT;
    r->rule.inexact = r->rule.approximate || r->tilde;
    for (nt_node *node = first; node != end; node++) {
        if (node->kind != NT_NODE_OP)
            continue;
        node->rule_flags |= node->ignores_exact ? all & ~NT_EXACT : all;
        r->rule.inexact |= (node->rule_flags & NT_EXACT) != 0;
        for (unsigned i = 0; nt_tuple_has(&r->rule, NT_FEATURE_fp_math_ctrl) && i < node->num_srcs;
             i++) {
            nt_node *src = node + node->first_src + i;
            src->rule_flags |= src->kind == NT_NODE_OP ? node->rule_flags & NT_EXACT : 0;
        }
    }
}
