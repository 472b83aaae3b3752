/* Matches a pattern by walking its nodes in array order, in which each comes after its user and so
 * finds its value waiting in `values`.
 *
 * Which node binds a variable or a size class is fixed by that order, and every later node only
 * compares. So going back to try a commutative operation the other way round has nothing to undo.
 * Predicates, flags and the guard are tested last, and their failure backtracks too. */
#include "passes/algebraic/match.h"

#include "ir/query.h"

enum { MAX_DERIVATIVE_DISTANCE = 256 };

static inline bool match_size(nt_match *m, const nt_node *node, unsigned size) {
    uint8_t *known = &m->sizes.of_class[node->size_class];
    if (!node->first_of_class)
        return *known == size;
    *known = (uint8_t)size;
    return m->rule->class_sizes[node->size_class] & size;
}

static inline bool match_variable(nt_match *m, const nt_node *node, nt_alu_src value) {
    nt_alu_src *bound = &m->vars[node->var];
    if (node->first_of_var)
        *bound = value;
    else if (bound->def != value.def ||
             !nt_swizzles_equal(bound->swizzle, value.swizzle, nt_match_width(m, node)))
        return false;
    return !node->constant || nt_is_const(value.def);
}

static bool match_literal(const nt_match *m, const nt_node *node, nt_alu_src value) {
    if (!nt_is_const(value.def))
        return false;
    uint64_t bits = nt_literal_bits(node, value.def->bit_size);
    for (unsigned i = 0; i < nt_match_width(m, node); i++) {
        if (nt_const_values(value.def)[nt_swizzle_at(value.swizzle, i)] != bits)
            return false;
    }
    return true;
}

/* Also hands the instruction's operands to the node's. */
static inline bool match_operation(const nt_match *m, const nt_node *node, nt_alu_src *value) {
    const nt_instr *alu = value->def;
    if (alu->op != node->op &&
        !(node->generic && nt_is_alu(alu) && nt_generic_op(alu->op) == node->op))
        return false;
    const nt_op_info *info = &nt_op_infos[alu->op];
    unsigned width = nt_match_width(m, node);
    if (info->dest_components && !nt_swizzles_equal(value->swizzle, node->swizzle, width))
        return false;
    nt_alu_src *srcs = value + node->first_src;
    bool moved = value->swizzle != NT_IDENTITY;
    for (unsigned i = 0; i < node->num_srcs; i++) {
        nt_swizzle swizzle = alu->srcs[i].swizzle;
        if (moved && !info->src_components[i])
            swizzle = nt_swizzle_compose(value->swizzle, swizzle, width);
        srcs[i] = (nt_alu_src){alu->srcs[i].def, swizzle};
    }
    return true;
}

/* ---- What is tested once the shape fits */

static unsigned modes_at(const nt_shader *shader, unsigned type, unsigned bit_size) {
    if (nt_type_base(type) != NT_TYPE_float)
        return 0;
    return (nt_flushes_denorms(shader, bit_size) ? NT_RULE_NO_FTZ : 0) |
           (nt_rounds_to_zero(shader, bit_size) ? NT_RULE_NO_RTZ : 0);
}

/* The marks that the instruction would not meet. */
static unsigned unmet_flags(const nt_shader *shader, const nt_instr *alu) {
    if (!shader->info.possible_float_controls && !(alu->flags & NT_EXACT))
        return alu->flags & NT_FP_FLAGS;
    const nt_op_info *info = &nt_op_infos[alu->op];
    unsigned rule_flags =
        nt_fp_flags(shader, alu) | modes_at(shader, info->dest_type, alu->bit_size);
    for (unsigned i = 0; i < alu->num_srcs; i++)
        rule_flags |= modes_at(shader, info->src_types[i], nt_src(alu, i)->bit_size);
    return rule_flags;
}

/* In the old releases, exactness stands for every flag, so waiving it waives those too. */
static bool is_waived(const nt_shader *shader, const nt_node *node) {
    return node->ignores_exact && !shader->info.possible_float_controls &&
           nt_has(shader, NT_FEATURE_exact_preserves_all);
}

static const nt_instr *find_forbidding(const nt_match *m) {
    for (unsigned i = 0; i < m->num_nodes; i++) {
        unsigned rule_flags = m->pattern[i].rule_flags;
        if (rule_flags && (rule_flags & unmet_flags(m->shader, m->values[i].def)) &&
            !is_waived(m->shader, &m->pattern[i]))
            return m->values[i].def;
    }
    return NULL;
}

static bool predicates_hold(nt_match *m) {
    for (unsigned i = 0; i < m->num_nodes; i++) {
        const nt_node *node = &m->pattern[i];
        for (unsigned p = 0; p < NT_NODE_MAX_PREDICATES && node->predicates[p]; p++) {
            if (!nt_predicate_holds(m, &nt_predicates[node->predicates[p]], node, m->values[i]))
                return false;
        }
    }
    return true;
}

static bool guard_holds(const nt_match *m) {
    const nt_node *guard = &m->set->nodes[m->rule->guard];
    uint64_t channels[NT_MAX_COMPONENTS];
    bool holds = nt_fold_node(m, guard, channels);
    for (unsigned i = 0; holds && i < nt_match_width(m, guard); i++)
        holds = channels[i];
    return holds;
}

/* Whether the lanes that run `from` are surely those that run `to`. */
static bool same_lanes(const nt_instr *from, const nt_instr *to) {
    for (unsigned i = 0; from && from != to && i < MAX_DERIVATIVE_DISTANCE; i++) {
        if (from->kind == NT_KIND_CALL ||
            (from->kind == NT_KIND_INTRINSIC && !nt_can_eliminate(from)))
            return false;
        from = from->next;
    }
    return from == to;
}

/* A new derivative is taken at the root, which must see the same lanes as those it stands for. */
static bool derivatives_stay(const nt_match *m) {
    for (unsigned i = 1; i < m->num_nodes; i++) {
        const nt_node *node = &m->pattern[i];
        if (node->kind == NT_NODE_OP && (nt_op_infos[node->op].flags & NT_DERIVATIVE) &&
            !same_lanes(m->values[i].def, m->values[0].def))
            return false;
    }
    return true;
}

static bool mode_fits(const nt_match *m) {
    const nt_shader_info *info = &m->shader->info;
    nt_rule_setting setting = {.flags = m->flags,
                               .controls = info->float_controls,
                               .open_controls = info->possible_float_controls};
    return nt_condition_truth(m->set, m->rule, setting) == NT_YES;
}

static bool accept(nt_match *m) {
    const nt_rule *rule = m->rule;
    /* Where a tuple's replacement gives too few components, Mesa would build invalid IR. */
    if ((rule->gives_scalar && m->width > 1) || (rule->asks_mode && !mode_fits(m)))
        return false;
    if (rule->has_predicates && !predicates_hold(m))
        return false;
    for (unsigned i = rule->num_classes; i-- > rule->num_pattern_classes;)
        m->sizes.of_class[i] = rule->class_sizes[i];
    if ((rule->guard && !guard_holds(m)) || (rule->makes_derivative && !derivatives_stay(m)) ||
        (!nt_has(m->shader, rule->releases) && !nt_releases_have_replacement(m)))
        return false;
    const nt_instr *forbidding = find_forbidding(m);
    if (forbidding)
        m->forbidden_by = forbidding;
    return !forbidding;
}

static bool match_from(nt_match *m, unsigned first) {
    const nt_node *node = m->pattern + first, *end = m->pattern + m->num_nodes;
    for (nt_alu_src *value = m->values + first; node != end; node++, value++) {
        bool fits = node->kind == NT_NODE_VAR  ? match_variable(m, node, *value)
                    : node->kind == NT_NODE_OP ? match_operation(m, node, value)
                                               : true;
        if (!fits || !match_size(m, node, value->def->bit_size) ||
            (node->kind > NT_NODE_VAR && !match_literal(m, node, *value)))
            return false;
        if (!node->swaps)
            continue;
        if (match_from(m, (unsigned)(node + 1 - m->pattern)))
            return true;
        nt_alu_src *srcs = value + node->first_src, was_first = srcs[0];
        srcs[0] = srcs[1];
        srcs[1] = was_first;
    }
    return accept(m);
}

bool nt_match_rule(nt_match *match, const nt_rule *rule, nt_instr *root) {
    match->rule = rule;
    match->pattern = &match->set->nodes[rule->pattern];
    match->num_nodes = rule->replacement - rule->pattern;
    match->width = root->num_components;
    match->values[0] = (nt_alu_src){root, NT_IDENTITY};
    return nt_match_width(match, match->pattern) == match->width && match_from(match, 0);
}
