/* Builds the replacement of a matched rule. A part made of constants alone is computed on the spot,
 * so a rule that regroups constants makes progress even where nothing folds them afterwards. */
#include "ir/eval/eval.h"
#include "passes/algebraic/match.h"
#include "passes/opt/values.h"

static bool is_literal(const nt_node *node) {
    return node->kind != NT_NODE_OP && node->kind != NT_NODE_VAR;
}

static nt_alu_src variable(const nt_match *m, const nt_node *node) {
    nt_alu_src bound = m->vars[node->var];
    if (node->swizzle != NT_IDENTITY)
        bound.swizzle = nt_swizzle_compose(node->swizzle, bound.swizzle, nt_match_width(m, node));
    return bound;
}

static bool fold_operation(const nt_match *m, const nt_node *node, uint64_t *channels) {
    uint64_t operands[node->num_srcs][NT_MAX_COMPONENTS], result[NT_MAX_COMPONENTS];
    const uint64_t *srcs[NT_MAX_SRCS];
    for (unsigned i = 0; i < node->num_srcs; i++) {
        if (!nt_fold_node(m, nt_node_src(node, i), operands[i]))
            return false;
        srcs[i] = operands[i];
    }
    unsigned width = nt_match_width(m, node);
    nt_op op = nt_node_op(node, &m->sizes);
    if (!nt_can_fold(m->shader, op))
        return false;
    nt_alu_call call = {.info = &nt_op_infos[op],
                        .float_controls = m->shader->info.float_controls,
                        .bit_size = (uint8_t)nt_node_operand_size(node, &m->sizes),
                        .num_components = (uint8_t)width,
                        .release = nt_newest_release(m->shader->releases)};
    bool defined = !nt_eval_alu(&call, srcs, result).poison;
    for (unsigned i = 0; i < width; i++)
        channels[i] = result[nt_swizzle_at(node->swizzle, i)];
    return defined;
}

bool nt_fold_node(const nt_match *match, const nt_node *node, uint64_t *channels) {
    if (node->kind == NT_NODE_OP)
        return fold_operation(match, node, channels);
    unsigned width = nt_match_width(match, node);
    if (is_literal(node)) {
        for (uint64_t bits = nt_node_literal(node, &match->sizes); width > 0; width--)
            channels[width - 1] = bits;
        return true;
    }
    nt_alu_src value = variable(match, node);
    for (unsigned i = 0; i < width; i++)
        channels[i] = nt_const_values(value.def)[nt_swizzle_at(value.swizzle, i)];
    return true;
}

static bool release_has(const nt_match *match, const nt_node *node, nt_release release) {
    nt_op op = nt_node_op(node, &match->sizes);
    const nt_op_info *row = nt_op_row(op, nt_release_bit(release));
    unsigned size = nt_type_size(row->dest_type);
    return nt_release_has(release, row->releases) &&
           (row == &nt_op_infos[op] || !size || size == nt_node_size(node, &match->sizes));
}

bool nt_releases_have_replacement(const nt_match *match) {
    if (nt_is_hand_written(match->shader))
        return true;
    const nt_node *nodes = match->set->nodes, *end = nodes + nt_replacement_end(match->rule);
    for (const nt_node *node = nodes + match->rule->replacement; node != end; node++) {
        if (node->kind != NT_NODE_OP || node->constant)
            continue;
        nt_foreach_release(release, match->shader->releases) {
            if (!release_has(match, node, release))
                return false;
        }
    }
    return true;
}

typedef struct replacer {
    const nt_match *match;
    nt_builder *builder;
    unsigned inherited; /* the float flags of all the matched instructions */
} replacer;

static nt_alu_src build(const replacer *r, const nt_node *node, bool is_root);

/* An operand that is the same in all channels becomes a scalar. */
static nt_alu_src build_constant(const replacer *r, const nt_node *node, const uint64_t *channels,
                                 bool is_root) {
    unsigned width = nt_match_width(r->match, node), same = 1;
    while (same < width && channels[same] == channels[0])
        same++;
    bool scalar = same == width && !is_root;
    return (nt_alu_src){nt_build_const(r->builder, channels, nt_node_size(node, &r->match->sizes),
                                       scalar ? 1 : width),
                        scalar ? nt_splat(0) : NT_IDENTITY};
}

static nt_alu_src build_operation(const replacer *r, const nt_node *node) {
    const nt_match *m = r->match;
    nt_alu_src srcs[NT_MAX_SRCS];
    for (unsigned i = 0; i < node->num_srcs; i++)
        srcs[i] = build(r, nt_node_src(node, i), false);
    nt_op op = nt_node_op(node, &m->sizes);
    nt_instr *alu = nt_build_alu(r->builder, op, srcs, nt_match_width(m, node));
    unsigned flags = r->inherited | node->rule_flags;
    /* The old releases have one mark, which any opcode may carry. */
    if (!nt_may_have(m->shader, NT_FEATURE_fp_math_ctrl))
        alu->flags = flags & NT_EXACT ? r->inherited | NT_EXACT : 0;
    else
        alu->flags = flags & nt_op_row(op, m->shader->releases)->fp_flags;
    return (nt_alu_src){alu, node->swizzle};
}

static nt_alu_src build(const replacer *r, const nt_node *node, bool is_root) {
    if (node->kind == NT_NODE_VAR)
        return variable(r->match, node);
    uint64_t channels[NT_MAX_COMPONENTS];
    if (node->constant && nt_fold_node(r->match, node, channels))
        return build_constant(r, node, channels, is_root);
    return build_operation(r, node);
}

nt_instr *nt_build_replacement(const nt_match *match, nt_builder *b) {
    replacer r = {match, b, 0};
    for (unsigned i = 0; i < match->num_nodes; i++) {
        if (match->pattern[i].kind == NT_NODE_OP)
            r.inherited |= match->values[i].def->flags & NT_FP_FLAGS;
    }
    nt_alu_src value = build(&r, &match->set->nodes[match->rule->replacement], true);
    return nt_build_swizzle(b, value, match->width);
}
