/* Aims at algebraic rules, by writing the pattern of one. Its variables get values that pass their
 * predicates, or nearly do: a rule that fires on a near miss is what this is meant to find. */
#include "rules/load.h"
#include "triage/generate/aims/aims.h"

enum { MAX_TRIES = 64 };

typedef struct instance {
    nt_generator *g;
    nt_rule_sizes sizes;
    unsigned width;
    nt_alu_src vars[NT_RULE_MAX_VARS];
} instance;

static bool passes_predicates(const nt_node *node, uint64_t value, unsigned bits) {
    for (unsigned i = 0; i < NT_NODE_MAX_PREDICATES && node->predicates[i]; i++) {
        const nt_predicate *predicate = &nt_predicates[node->predicates[i]];
        if (!nt_predicate_tests_value(predicate))
            continue;
        nt_value_test test = nt_predicate_test(predicate, bits);
        if (!nt_value_passes(&test, value, bits))
            return false;
    }
    return true;
}

static nt_instr *suitable_constant(nt_generator *g, const nt_node *node, nt_gen_type type,
                                   unsigned width) {
    uint64_t values[NT_MAX_COMPONENTS];
    for (unsigned i = 0; i < width; i++) {
        for (unsigned tries = nt_gen_one_in(g, 8) ? 1 : MAX_TRIES; tries; tries--) {
            nt_instr *candidate = nt_gen_operand(g, "KKKNNPB"[nt_gen_below(g, 7)], type, 1, 0).def;
            values[i] = nt_const_values(candidate)[0];
            nt_remove(candidate);
            if (!type.is_float && nt_gen_one_in(g, 8))
                values[i] = ~values[i] & nt_bit_mask(type.bits);
            if (passes_predicates(node, values[i], type.bits))
                break;
        }
    }
    return nt_build_const(&g->b, values, type.bits, width);
}

static bool has_predicate(const nt_node *node, nt_predicate_kind kind) {
    for (unsigned i = 0; i < NT_NODE_MAX_PREDICATES && node->predicates[i]; i++) {
        if (nt_predicates[node->predicates[i]].kind == kind)
            return true;
    }
    return false;
}

/* An expression whose evaluations pass, so that an analysis may well think that all values do. */
static nt_alu_src suitable_range(nt_generator *g, const nt_node *node, nt_gen_type type,
                                 unsigned width) {
    enum { CANDIDATES = 6, SAMPLES = 6 };
    for (unsigned tries = 1;; tries++) {
        nt_alu_src value = nt_gen_operand(g, 'r', type, width, tries % 2);
        bool passes = true;
        for (uint64_t seed = 0; seed < SAMPLES; seed++)
            passes &= passes_predicates(
                node, nt_gen_evaluate(value.def, 0, &(nt_gen_sample_point){.seed = seed}),
                type.bits);
        if (passes || tries == CANDIDATES)
            return value;
    }
}

static nt_alu_src variable(instance *in, const nt_node *node, unsigned width) {
    nt_generator *g = in->g;
    unsigned bits = nt_node_size(node, &in->sizes);
    nt_gen_type type = {node->reads == NT_TYPE_float && bits > 8, (uint8_t)bits};
    if (node->constant || has_predicate(node, NT_PREDICATE_CONSTANT) || nt_gen_one_in(g, 12))
        return (nt_alu_src){suitable_constant(g, node, type, width), NT_IDENTITY};
    if (bits > 1 && has_predicate(node, NT_PREDICATE_RANGE))
        return suitable_range(g, node, type, width);
    return nt_gen_operand(g, nt_gen_one_in(g, 8) ? 'r' : 'a', type, width, 2);
}

/* How many bytes or words the second operand chooses from; 0 if it is no such index. */
static unsigned count_parts(const nt_node *node, const nt_rule_sizes *sizes) {
    switch (nt_node_op(node, sizes)) {
    case NT_ALU_extract_u8:
    case NT_ALU_extract_i8:
    case NT_ALU_insert_u8: return nt_node_size(node, sizes) / 8;
    case NT_ALU_extract_u16:
    case NT_ALU_extract_i16:
    case NT_ALU_insert_u16: return nt_node_size(node, sizes) / 16;
    default: return 0;
    }
}

/* Mesa takes that index to be a constant in range, though its patterns do not say so. */
static void bind_index(instance *in, const nt_node *node) {
    unsigned parts = count_parts(node, &in->sizes);
    const nt_node *index = parts ? nt_node_src(node, 1) : NULL;
    if (!index || index->kind != NT_NODE_VAR || in->vars[index->var].def)
        return;
    in->vars[index->var].def =
        nt_build_int(&in->g->b, nt_gen_below(in->g, parts), nt_node_size(index, &in->sizes));
}

static bool has_stray_index(const nt_node *node, const nt_rule_sizes *sizes) {
    unsigned parts = count_parts(node, sizes);
    const nt_node *index = parts ? nt_node_src(node, 1) : NULL;
    return index && index->kind != NT_NODE_VAR && index->kind != NT_NODE_OP &&
           nt_node_literal(index, sizes) >= parts;
}

static nt_alu_src build(instance *in, const nt_node *node) {
    nt_generator *g = in->g;
    unsigned width = node->width ?: in->width;
    if (node->kind == NT_NODE_VAR) {
        nt_alu_src *bound = &in->vars[node->var];
        if (!bound->def)
            *bound = variable(in, node, width);
        nt_alu_src src = *bound;
        for (unsigned i = 0; i < width; i++)
            src.swizzle = nt_swizzle_with(src.swizzle, i,
                                          nt_swizzle_at(src.swizzle, i) % src.def->num_components);
        return src;
    }
    if (node->kind != NT_NODE_OP) {
        uint64_t bits = nt_node_literal(node, &in->sizes);
        return (nt_alu_src){nt_build_const(&g->b, &bits, nt_node_size(node, &in->sizes), 1)};
    }
    bind_index(in, node);
    nt_alu_src srcs[NT_MAX_SRCS];
    for (unsigned i = 0; i < node->num_srcs; i++)
        srcs[i] = build(in, nt_node_src(node, i));
    if (node->swaps && nt_gen_one_in(g, 2)) {
        nt_alu_src first = srcs[0];
        srcs[0] = srcs[1];
        srcs[1] = first;
    }
    nt_instr *alu = nt_gen_alu(g, nt_node_op(node, &in->sizes), srcs, width);
    /* Mostly without the flags that the rule forbids, and with any of the others. */
    if (node->rule_flags & NT_FP_FLAGS && !nt_gen_one_in(g, 8)) {
        unsigned forbidden = node->rule_flags | (node->rule_flags & NT_EXACT ? NT_FP_FLAGS : 0);
        alu->flags &= nt_gen_avoids(g, NT_TRAIT_FLOAT_FLAGS) ? 0 : ~forbidden;
    }
    return (nt_alu_src){alu, node->swizzle};
}

static nt_rule_set choose_set(nt_generator *g) {
    const nt_gen_material *material = g->request->material;
    if (material && material->rules.num_rules && !nt_gen_one_in(g, 8))
        return material->rules;
    return nt_gen_one_in(g, 8) ? nt_late_rules().set : nt_main_rules().set;
}

/* Whether a shader can hold the pattern at these sizes. */
static bool is_writable(const nt_generator *g, const nt_rule_set *set, const nt_rule *rule,
                        const nt_rule_sizes *sizes) {
    for (const nt_node *node = set->nodes + rule->pattern; node < set->nodes + rule->replacement;
         node++) {
        if (node->width > 4 && nt_gen_avoids(g, NT_TRAIT_WIDE_VECTORS))
            return false;
        /* A boolean of 32 bits is 0 or all ones, which no input is. */
        if (node->reads == NT_TYPE_bool && nt_node_size(node, sizes) != 1)
            return false;
        if (node->kind != NT_NODE_OP)
            continue;
        const nt_op_info *info = &nt_op_infos[nt_node_op(node, sizes)];
        unsigned bits = nt_node_operand_size(node, sizes);
        /* They promise that the number fits in 16 bits, which no input does. */
        if (info->op == NT_ALU_i2imp || info->op == NT_ALU_f2imp || info->op == NT_ALU_f2ump)
            return false;
        /* These are made last, and the lowerings do not know them. */
        if (strstr(info->name, "_replicated"))
            return false;
        if (info->flags & (NT_DERIVATIVE | NT_VENDOR) || !nt_gen_has_op(g, info->op) ||
            (bits && !nt_gen_is_made_at(info, bits)) || has_stray_index(node, sizes))
            return false;
    }
    return true;
}

static void write_pattern(nt_generator *g) {
    nt_rule_set set = choose_set(g);
    const nt_rule *rule = &set.rules[nt_gen_below(g, set.num_rules)];
    /* Mesa knows of the rules that it marks as failing. */
    if (rule->unknown || rule->xfail)
        return;
    instance in = {.g = g, .width = nt_gen_one_in(g, 8) ? 2 + nt_gen_below(g, 3) : 1};
    for (unsigned i = 0; i < rule->num_classes; i++) {
        do
            in.sizes.of_class[i] = rule->class_sizes[i] & 1 << nt_gen_below(g, 7);
        while (!in.sizes.of_class[i]);
    }
    if (!is_writable(g, &set, rule, &in.sizes))
        return;
    const nt_node *root = &set.nodes[rule->pattern];
    nt_instr *def = build(&in, root).def;
    nt_gen_value value = {def, nt_type_base(nt_info(def)->dest_type) == NT_TYPE_float};
    nt_gen_shape user = {.type = nt_gen_type_of(value), .width = def->num_components};
    nt_gen_bind(&user, 'x', def);
    if (def->bit_size > 8 && (has_predicate(root, NT_PREDICATE_USED_AS_FLOAT) ||
                              has_predicate(root, NT_PREDICATE_USED_AS_FLOAT_NSZ)))
        value = nt_gen_write(g, &user, "{fmul(x,2)|fadd(x,a)|frcp(x)|fmax(x,a)}");
    else if (def->bit_size > 8 && has_predicate(root, NT_PREDICATE_LOW_BITS_USED))
        value = nt_gen_write(g, &user, "{u2u8(x)|u2u16(x)|iand(x,B)}");
    nt_gen_observe(g, value);
}

const nt_gen_aim nt_aim_rules = {
    .statements = (const nt_gen_statement[]){{write_pattern, 16}, {0}},
    .begin = nt_gen_choose_float_mode,
    .nesting = 64,
    .lanes = 16,
    .size = 70,
    .stage = NT_STAGE_COMPUTE,
};
