/* Derives each rule's screen from its pattern; see screen.h. */
#include "rules/screen.h"

/* Twins that lie deeper cost more to look for than the matcher does. */
enum { MAX_TWIN_DEPTH = 3 };

uint64_t nt_values_below(const nt_instr *value, unsigned depth) {
    uint64_t set = 0;
    if (nt_is_alu(value)) {
        nt_foreach_operand(use, value)
            set |= depth == 2 ? nt_operand_bits(use->def) : nt_values_below(use->def, depth - 1);
    }
    return set;
}

static bool has_variable_at(const nt_node *node, unsigned var, unsigned depth) {
    if (!depth)
        return node->kind == NT_NODE_VAR && node->var == var;
    for (unsigned i = 0; i < node->num_srcs; i++) {
        if (has_variable_at(nt_node_src(node, i), var, depth - 1))
            return true;
    }
    return false;
}

/* Takes the two shallowest places of the variable, if they lie in different operands. */
static bool find_twins(const nt_node *root, unsigned var, unsigned max_depth, nt_screen *screen) {
    nt_screen found = *screen;
    unsigned count = 0;
    for (unsigned depth = 0; depth <= max_depth; depth++) {
        for (unsigned i = 0; i < root->num_srcs && count < 2; i++) {
            if ((count && found.twin_srcs[0] == i) ||
                !has_variable_at(nt_node_src(root, i), var, depth))
                continue;
            found.twin_srcs[count] = (uint8_t)i;
            found.twin_depths[count++] = (uint8_t)depth;
        }
    }
    if (count == 2)
        *screen = found;
    return count == 2;
}

static uint16_t allowed_floats(const nt_node *node) {
    uint16_t floats = NT_FLOAT_ANY;
    for (unsigned i = 0; i < NT_NODE_MAX_PREDICATES && node->predicates[i]; i++) {
        const nt_predicate *predicate = &nt_predicates[node->predicates[i]];
        if (predicate->kind == NT_PREDICATE_RANGE && !predicate->channels)
            floats &= nt_predicate_test(predicate, 32).floats;
    }
    return floats;
}

static nt_screen screen_of(const nt_rule *rule, const nt_node *root) {
    nt_screen screen = {{NT_FLOAT_ANY, NT_FLOAT_ANY}, .swaps = root->swaps};
    for (unsigned i = 0; i < NT_MIN(root->num_srcs, 2); i++)
        screen.floats[i] = allowed_floats(nt_node_src(root, i));
    for (unsigned depth = 0; depth <= MAX_TWIN_DEPTH; depth++) {
        for (unsigned var = 0; var < rule->num_vars; var++) {
            if (find_twins(root, var, depth, &screen))
                return screen;
        }
    }
    return screen;
}

const nt_screen *nt_build_screens(const nt_rule_set *set, nt_arena *arena) {
    nt_screen *screens = nt_new_array(arena, nt_screen, set->num_rules);
    for (uint32_t i = 0; i < set->num_rules; i++) {
        if (!set->rules[i].unknown)
            screens[i] = screen_of(&set->rules[i], &set->nodes[set->rules[i].pattern]);
    }
    return screens;
}
