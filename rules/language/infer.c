/* Bit-size inference: nodes that must have one size are united into a class, and each class keeps
 * the sizes that all its nodes allow. The matcher learns the size of a class from a node of the
 * pattern, so a class that has none there must be down to one size. */
#include <stdio.h>

#include "rules/language/syntax.h"
#include "utils/floats.h"

enum { FLOAT_SIZES = 16 | 32 | 64 };

typedef struct inference {
    nt_rule_reader *r;
    uint16_t parent[NT_RULE_MAX_NODES]; /* a class is led by its first node */
    uint8_t sizes[NT_RULE_MAX_NODES];
    uint8_t inexact_sizes[NT_RULE_MAX_NODES]; /* of a float literal: where it cannot match */
    uint16_t var_node[NT_RULE_MAX_VARS];
} inference;

typedef struct sizes_text {
    char text[32];
} sizes_text;

static sizes_text spell(unsigned sizes) {
    sizes_text out = {""};
    for (size_t length = 0; sizes; sizes &= sizes - 1) {
        const char *before = !length ? "" : nt_is_pow2(sizes) ? " or " : ", ";
        length += (size_t)snprintf(out.text + length, sizeof out.text - length, "%s%u", before,
                                   sizes & -sizes);
    }
    return out;
}

static unsigned leader(inference *in, unsigned node) {
    while (in->parent[node] != node)
        node = in->parent[node] = in->parent[in->parent[node]];
    return node;
}

static bool limit(inference *in, unsigned node, unsigned sizes) {
    uint8_t *allowed = &in->sizes[leader(in, node)];
    if (*allowed & sizes) {
        *allowed &= sizes;
        return true;
    }
    nt_span at = in->r->places[node];
    /* Mesa's generator objects only to two sizes that are both fixed, and so takes ('fadd@8', ...).
     */
    if (in->r->rule.release && node < in->r->pattern_end &&
        !(nt_is_pow2(*allowed) && nt_is_pow2(sizes)))
        return nt_rule_unknown(in->r,
                               "it can never fire: '%.*s' would have to be %s bits, and also %s",
                               NT_SPAN_ARGS(at), spell(*allowed).text, spell(sizes).text);
    return nt_rule_error(in->r, at, "rule-size",
                         "bit sizes cannot agree: '%.*s' would have to be %s, and also %s",
                         NT_SPAN_ARGS(at), spell(*allowed).text, spell(sizes).text);
}

/* A conflict is blamed on `node`. */
static bool unite(inference *in, unsigned node, unsigned other) {
    unsigned a = leader(in, node), b = leader(in, other);
    if (!limit(in, node, in->sizes[b]))
        return false;
    in->sizes[b] = in->sizes[a];
    in->parent[NT_MAX(a, b)] = (uint16_t)NT_MIN(a, b);
    return true;
}

/* Of the unsized operands. A tuple has those of its release: booleans of 8 and 16 bits until 26.2,
 * and only 32 bits for some opcodes that later took any size. */
static unsigned operand_sizes(const inference *in, const nt_op_info *info) {
    if (!in->r->rule.release)
        return info->bit_sizes;
    /* Mesa's validator says so, and not its table of opcodes. */
    if ((info->op == NT_ALU_ufind_msb || info->op == NT_ALU_ufind_msb_rev) &&
        nt_tuple_has(&in->r->rule, NT_FEATURE_wide_find_msb))
        return 32 | 64;
    const nt_op_info *row = nt_op_row(info->op, nt_release_bit(in->r->rule.release));
    return row->bit_sizes ? row->bit_sizes : 32;
}

static bool constrain_operation(inference *in, unsigned index) {
    const nt_node *node = &in->r->nodes[index];
    const nt_op_info *info = &nt_op_infos[node->op];
    unsigned dest_size = nt_type_size(info->dest_type), unsized = dest_size ? 0 : index;
    if (node->generic)
        dest_size = nt_conversion_sizes(node->op);
    /* Mesa's `b2i` and the like never match a conversion to one bit. */
    if (node->generic && in->r->rule.release && index < in->r->pattern_end &&
        nt_type_base(info->dest_type) != NT_TYPE_bool)
        dest_size &= ~1U;
    if (!limit(in, index, dest_size ? dest_size : operand_sizes(in, info)))
        return false;
    for (unsigned i = 0; i < node->num_srcs; i++) {
        unsigned src = index + node->first_src + i, size = nt_type_size(info->src_types[i]);
        if (!limit(in, src, size ? size : operand_sizes(in, info)) ||
            (!size && unsized && !unite(in, src, unsized)))
            return false;
        if (!size)
            unsized = src;
    }
    return true;
}

/* Mesa widens the constant to a double and compares, so 0.1 matches only at 64 bits. */
static bool constrain_float(inference *in, unsigned index) {
    const nt_node *node = &in->r->nodes[index];
    if (!limit(in, index, FLOAT_SIZES))
        return false;
    if (!in->r->rule.release || index >= in->r->pattern_end)
        return true;
    in->inexact_sizes[index] = FLOAT_SIZES;
    for (unsigned size = 16; size <= 64; size *= 2) {
        if (nt_float_value(nt_literal_bits(node, size), size) == nt_float_value(node->value, 64))
            in->inexact_sizes[index] &= ~size;
    }
    return true;
}

/* Once the pattern's other demands are in, so that a conflict is not taken for an error. */
static bool drop_unmatched_floats(inference *in) {
    for (unsigned i = in->r->rule.pattern; i < in->r->pattern_end; i++) {
        if (!(in->sizes[leader(in, i)] &= ~in->inexact_sizes[i]))
            return nt_rule_unknown(in->r,
                                   "it can never fire: Mesa compares constants as doubles, and no "
                                   "float of the pattern's size equals %g",
                                   nt_float_value(in->r->nodes[i].value, 64));
    }
    return true;
}

static bool constrain(inference *in, unsigned index) {
    const nt_node *node = &in->r->nodes[index];
    if (in->r->stated_sizes[index] && !limit(in, index, in->r->stated_sizes[index]))
        return false;
    for (unsigned i = 0; i < NT_NODE_MAX_PREDICATES && node->predicates[i]; i++) {
        if (nt_predicates[node->predicates[i]].reads == NT_TYPE_float &&
            !limit(in, index, FLOAT_SIZES))
            return false;
    }
    switch (node->kind) {
    case NT_NODE_OP: return constrain_operation(in, index);
    case NT_NODE_FLOAT: return constrain_float(in, index);
    case NT_NODE_SIZE: return limit(in, index, NT_ALL_SIZES & ~1U);
    case NT_NODE_VAR:
        if (node->first_of_var)
            in->var_node[node->var] = (uint16_t)index;
        return unite(in, index, in->var_node[node->var]);
    default: return true;
    }
}

static bool constrain_all(inference *in, unsigned first, unsigned end) {
    for (unsigned i = first; i < end; i++) {
        if (!constrain(in, i))
            return false;
    }
    return true;
}

/* The rule is still usable, but its author probably meant it for more sizes. */
static void warn_if_narrowed(inference *in, const uint8_t *before) {
    nt_rule_reader *r = in->r;
    for (unsigned i = r->rule.pattern; i < r->pattern_end; i++) {
        unsigned sizes = in->sizes[leader(in, i)];
        if (__builtin_popcount(before[i]) < 3 || !nt_is_pow2(sizes))
            continue;
        nt_warning(r->diags, nt_rule_loc(r, r->places[i]), "rule-narrowed",
                   "the replacement fits only where '%.*s' has the size %u; say so with '@%u'",
                   NT_SPAN_ARGS(r->places[i]), sizes, sizes);
        return;
    }
}

/* All the classes of one fixed size become one. */
static bool number_class(inference *in, unsigned index) {
    nt_rule *rule = &in->r->rule;
    nt_span at = in->r->places[index];
    unsigned sizes = in->sizes[index], class = 0;
    if (index >= in->r->pattern_end && sizes == NT_BOOLEAN_SIZES)
        sizes = 1;
    if (index >= in->r->pattern_end && !nt_is_pow2(sizes))
        return nt_rule_error(in->r, at, "rule-size",
                             "the bit size of '%.*s' cannot be inferred; give one, such as '@32'",
                             NT_SPAN_ARGS(at));
    while (class < rule->num_classes && !(nt_is_pow2(sizes) && rule->class_sizes[class] == sizes))
        class ++;
    if (class == NT_RULE_MAX_CLASSES)
        return nt_rule_error(in->r, at, "rule-limit", "more than %d independent bit sizes",
                             NT_RULE_MAX_CLASSES);
    in->r->nodes[index].first_of_class = class == rule->num_classes;
    in->r->nodes[index].size_class = (uint8_t) class;
    rule->class_sizes[class] = (uint8_t)sizes;
    rule->num_classes += class == rule->num_classes;
    return true;
}

static bool number_classes(inference *in) {
    nt_rule_reader *r = in->r;
    for (unsigned i = r->rule.pattern; i < r->terms_end; i++) {
        nt_node *node = &r->nodes[i];
        if (leader(in, i) != i)
            node->size_class = r->nodes[leader(in, i)].size_class;
        else if (!number_class(in, i))
            return false;
        if (i < r->pattern_end)
            r->rule.num_pattern_classes = r->rule.num_classes;
        if (node->kind == NT_NODE_VAR)
            r->vars[node->var].size_class = node->size_class;
        if (node->kind == NT_NODE_SIZE)
            node->value = r->vars[node->var].size_class;
    }
    return true;
}

bool nt_infer_sizes(nt_rule_reader *r) {
    inference in;
    in.r = r;
    for (unsigned i = 0; i < r->terms_end; i++) {
        in.parent[i] = (uint16_t)i;
        in.sizes[i] = NT_ALL_SIZES;
        in.inexact_sizes[i] = 0;
    }
    if (!constrain_all(&in, r->rule.pattern, r->pattern_end) || !drop_unmatched_floats(&in))
        return false;
    /* In a tuple, `a@32` limits the match even if it stands in the replacement. */
    for (unsigned i = r->pattern_end; r->rule.release && i < r->terms_end; i++) {
        if (r->nodes[i].kind == NT_NODE_VAR && !constrain(&in, i))
            return false;
    }
    uint8_t before[NT_RULE_MAX_NODES];
    for (unsigned i = r->rule.pattern; i < r->pattern_end; i++)
        before[i] = in.sizes[leader(&in, i)];
    if (!constrain_all(&in, r->pattern_end, r->terms_end) ||
        !unite(&in, r->rule.replacement, r->rule.pattern) ||
        (r->rule.guard && !limit(&in, r->rule.guard, 1)))
        return false;
    warn_if_narrowed(&in, before);
    for (unsigned i = r->rule.pattern; r->rule.release && i < r->pattern_end; i++) {
        /* Mesa's generator refuses a replacement that fixes a size, but not one that limits it. */
        unsigned sizes = in.sizes[leader(&in, i)];
        r->rule.unfit_sizes |= nt_is_pow2(sizes) ? 0 : before[i] & ~sizes;
    }
    return number_classes(&in);
}
