/* Works out how many channels each node is read for.
 *
 * Most rules take a root of any width, written 0. An operation of fixed width in a place of that
 * width, as in fabs(fdot2(a, b)), settles the root's; the walk then starts again with it.
 *
 * In a tuple only the pattern can settle it, because Mesa never looks at the replacement before it
 * accepts a match. */
#include "rules/language/syntax.h"

typedef struct width_walk {
    nt_rule_reader *r;
    unsigned settled; /* the root's width, once something has asked for one */
    bool by_swizzle;  /* nothing but a swizzle in the pattern may settle it */
} width_walk;

/* Stops the walk, without a complaint. */
static bool settle(width_walk *w, unsigned width) {
    if (w->by_swizzle)
        return true;
    w->settled = width;
    return false;
}

/* Mesa matches ('unpack_64_2x32.y', a) only where one channel is read. */
static bool read_matched_channel(width_walk *w, const nt_node *node, nt_span at) {
    if (node->width > 1)
        return nt_rule_unknown(w->r,
                               "it can never fire: '%.*s' has a swizzle where %u channels are read",
                               NT_SPAN_ARGS(at), node->width);
    if (!node->width)
        w->settled = 1;
    return node->width;
}

/* A part of a tuple's replacement, in a rule that takes any width. */
static bool read_for_any_width(width_walk *w, nt_node *node, unsigned available, unsigned letters) {
    nt_rule *rule = &w->r->rule;
    if (!available && !letters && !node->width)
        return true;
    if (letters > 1 || node->width > 1 || (available > 1 && !letters)) {
        nt_span at = w->r->places[node - w->r->nodes];
        return nt_rule_unknown(
            w->r, "the pattern matches any width, which does not fit '%.*s' in the replacement",
            NT_SPAN_ARGS(at));
    }
    /* Past a variable's letters, Mesa goes on with `x`. An operation's one letter is repeated. */
    if (node->kind == NT_NODE_OP)
        node->swizzle = nt_splat(nt_swizzle_at(node->swizzle, 0));
    else
        node->swizzle = nt_swizzle_at(node->swizzle, 0);
    rule->repeats_channel |= node->kind == NT_NODE_VAR;
    rule->gives_scalar |= available && !letters;
    return true;
}

/* Reads node->width channels of a value that has `available`. */
static bool read_value(width_walk *w, nt_node *node, unsigned available) {
    unsigned index = (unsigned)(node - w->r->nodes), letters = w->r->letters[index];
    nt_span at = w->r->places[index];
    for (unsigned i = 0; i < letters; i++) {
        if (nt_swizzle_at(node->swizzle, i) >= NT_MAX(available, 1))
            return nt_rule_unsupported(w->r, at, "rule-swizzle",
                                       "the swizzle names a component that '%.*s' may not have",
                                       NT_SPAN_ARGS(at));
    }
    bool is_tuple = w->r->rule.release, in_pattern = index < w->r->pattern_end;
    if (is_tuple && in_pattern && letters && !read_matched_channel(w, node, at))
        return false;
    if (is_tuple && !in_pattern && !w->settled && (!available || !node->width))
        return read_for_any_width(w, node, available, letters);
    if (!available)
        return letters || node->width ? settle(w, letters ? 1 : node->width) : true;
    unsigned given = letters ? letters : available;
    /* Mesa repeats a channel only by `.x` on a variable, and by any letter on an operation. */
    bool repeats =
        is_tuple ? node->width == 1 ||
                       (letters && (node->kind == NT_NODE_OP || !nt_swizzle_at(node->swizzle, 0)))
                 : letters || !in_pattern;
    if (given == 1 && repeats) {
        node->swizzle = nt_splat(nt_swizzle_at(node->swizzle, 0));
        return true;
    }
    if (!node->width)
        return settle(w, given);
    return given >= node->width ||
           nt_rule_unsupported(w->r, at, "rule-width",
                               "'%.*s' gives %u channel%s where %u are read", NT_SPAN_ARGS(at),
                               given, nt_plural(given), node->width);
}

static bool bind_variable(width_walk *w, const nt_node *node) {
    nt_rule_var *var = &w->r->vars[node->var];
    if (node->first_of_var)
        var->width = node->width;
    if (var->width == node->width)
        return true;
    if (!var->width || !node->width)
        return settle(w, var->width + node->width);
    nt_span at = w->r->places[node - w->r->nodes];
    return nt_rule_unsupported(w->r, at, "rule-width",
                               "'%.*s' is matched with %u channels, and also with %u",
                               NT_SPAN_ARGS(at), var->width, node->width);
}

static bool visit(width_walk *w, unsigned index) {
    nt_node *node = &w->r->nodes[index];
    if (node->kind == NT_NODE_VAR)
        return index < w->r->pattern_end ? bind_variable(w, node)
                                         : read_value(w, node, w->r->vars[node->var].width);
    if (node->kind != NT_NODE_OP)
        return true;
    const nt_op_info *info = &nt_op_infos[node->op];
    for (unsigned i = 0; i < node->num_srcs; i++) {
        int fixed = info->src_components[i];
        node[node->first_src + i].width = fixed ? (uint8_t)fixed : node->width;
    }
    return !info->dest_components || read_value(w, node, info->dest_components);
}

/* A guard is tested in each channel of its first variable. */
static unsigned guard_width(const nt_rule_reader *r) {
    for (unsigned i = r->rule.guard; i < r->terms_end; i++) {
        if (r->nodes[i].kind == NT_NODE_VAR)
            return r->letters[i] ? r->letters[i] : r->vars[r->nodes[i].var].width;
    }
    return 1;
}

static bool walk(width_walk *w) {
    nt_rule_reader *r = w->r;
    r->nodes[r->rule.pattern].width = r->nodes[r->rule.replacement].width = (uint8_t)w->settled;
    for (unsigned i = r->rule.pattern; i < (w->by_swizzle ? r->pattern_end : r->terms_end); i++) {
        if (i == r->rule.guard)
            r->nodes[i].width = (uint8_t)guard_width(r);
        if (!visit(w, i))
            return false;
    }
    return true;
}

bool nt_infer_widths(nt_rule_reader *r) {
    width_walk w = {.r = r, .by_swizzle = true};
    if (r->rule.release && !walk(&w) && (r->failed || r->unknown))
        return false;
    w.by_swizzle = false;
    return walk(&w) || (!r->failed && !r->unknown && walk(&w));
}
