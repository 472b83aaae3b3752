/* The search trees and the interference test that congruence.h explains. */
#include "passes/ssa/congruence.h"

/* Below this size, testing again is cheaper than remembering. */
enum { WORTH_REMEMBERING = 8 };

/* The code after a loop with one `break` is dominated by that block, and so comes before the rest
 * of the loop in pre-order. */
static void find_loops_left(nt_classes *classes, const nt_graph *graph) {
    uint32_t *left = classes->loops_left =
        nt_new_array(classes->arena, uint32_t, graph->num_blocks);
    for (uint32_t i = 1; i < graph->num_blocks; i++) {
        const nt_block *idom = classes->live->dom->nodes[i].idom;
        if (!idom)
            continue;
        const nt_loop_info *loop = classes->nest->innermost[idom->index];
        bool leaves_early = loop && loop->last < i &&
                            classes->loop_ends[loop->first] > classes->live->spans[i].start;
        left[i] = leaves_early ? loop->first : left[idom->index];
    }
}

nt_classes nt_classes_new(nt_arena *arena, nt_function *fn) {
    const nt_graph *graph = nt_cfg(fn);
    nt_classes classes = {.arena = arena, .live = nt_liveness_of(fn), .nest = nt_loops(fn)};
    nt_point *ends = classes.loop_ends = nt_new_array(arena, nt_point, graph->num_blocks);
    for (uint32_t i = graph->num_blocks; i-- > 0;) {
        const nt_loop_info *loop = classes.nest->innermost[i];
        const nt_block *block = graph->nodes[i].block;
        if (!loop || !nt_is_reachable(classes.live->dom, block))
            continue;
        nt_point last = classes.live->rows[block->last->id] + NT_AT_EXIT;
        ends[loop->first] = NT_MAX(ends[loop->first], last);
        if (i == loop->first && loop->parent)
            ends[loop->parent->first] = NT_MAX(ends[loop->parent->first], ends[i]);
    }
    find_loops_left(&classes, graph);
    return classes;
}

static nt_member *new_class(nt_classes *classes, nt_live_range range, nt_point last_live) {
    nt_member *member = nt_raw_array(classes->arena, nt_member, 1);
    nt_point scope_end = classes->live->spans[range.block->index].end;
    *member = (nt_member){.range = range,
                          .last_live = last_live,
                          .scope_end = scope_end,
                          .leader = member,
                          /* A bijection, so the priority also names the member. */
                          .priority = ++classes->num_members * 0x9e3779b9U,
                          .max_scope_end = scope_end,
                          .root = member,
                          .size = 1};
    return member;
}

/* Forward edges ascend in pre-order, so a value outlives its last use only by going round a loop
 * that does not hold the definition: one that holds a use, or one that is left on the way to it. */
static nt_point last_live_point(const nt_classes *classes, const nt_instr *value,
                                const nt_live_range *range) {
    nt_point last = range->num_uses ? range->uses[range->num_uses - 1] : range->def;
    const nt_loop_info *counted = NULL;
    nt_foreach_use(use, value) {
        const nt_block *block = nt_use_site(use)->block;
        if (classes->loops_left[block->index] > value->block->index)
            return classes->live->spans[value->block->index].end;
        if (block == value->block || (counted && nt_loop_holds(counted, block)))
            continue;
        for (const nt_loop_info *loop = classes->nest->innermost[block->index];
             loop && !nt_loop_holds(loop, value->block); loop = loop->parent) {
            counted = loop;
            last = NT_MAX(last, classes->loop_ends[loop->first]);
        }
    }
    return last;
}

nt_member *nt_class_of_value(nt_classes *classes, const nt_instr *value) {
    nt_live_range range = nt_live_range_of(classes->arena, classes->live, value);
    return new_class(classes, range, last_live_point(classes, value, &range));
}

nt_member *nt_class_of_copy(nt_classes *classes, const nt_instr *at, unsigned moment) {
    /* No other moment lies between its two, so it can only meet what is written with it. */
    nt_point def = classes->live->rows[at->id] + moment;
    return new_class(classes, (nt_live_range){.block = at->block, .def = def}, def);
}

/* ---- The tree */

static nt_member *update(nt_member *node) {
    node->max_scope_end = node->scope_end;
    if (node->left)
        node->max_scope_end = NT_MAX(node->max_scope_end, node->left->max_scope_end);
    if (node->right)
        node->max_scope_end = NT_MAX(node->max_scope_end, node->right->max_scope_end);
    return node;
}

static void split(nt_member *tree, nt_point point, nt_member **before, nt_member **after) {
    if (!tree) {
        *before = *after = NULL;
    } else if (tree->range.def < point) {
        split(tree->right, point, &tree->right, after);
        *before = update(tree);
    } else {
        split(tree->left, point, before, &tree->left);
        *after = update(tree);
    }
}

static void insert(nt_member **link, nt_member *member) {
    for (nt_member *node; (node = *link) && node->priority > member->priority;) {
        node->max_scope_end = NT_MAX(node->max_scope_end, member->scope_end);
        link = member->range.def < node->range.def ? &node->left : &node->right;
    }
    split(*link, member->range.def, &member->left, &member->right);
    *link = update(member);
}

/* The last member that is defined no later than `point` and dominates it. */
static const nt_member *nearest_dominator(const nt_member *tree, nt_point point) {
    for (; tree && tree->max_scope_end > point; tree = tree->left) {
        if (tree->range.def > point)
            continue;
        const nt_member *later = nearest_dominator(tree->right, point);
        if (later || tree->scope_end > point)
            return later ? later : tree;
    }
    return NULL;
}

static const nt_member *first_from(const nt_member *tree, nt_point point) {
    const nt_member *found = NULL;
    while (tree) {
        found = tree->range.def >= point ? tree : found;
        tree = tree->range.def >= point ? tree->left : tree->right;
    }
    return found;
}

/* ---- Interference and merging */

static bool is_live_at_def(nt_classes *classes, const nt_member *earlier, const nt_member *later) {
    return later->range.def < earlier->last_live &&
           nt_is_live_at(classes->live, &earlier->range, later->range.block, later->range.def);
}

static bool member_interferes(nt_classes *classes, const nt_member *member, const nt_member *tree) {
    const nt_member *above = nearest_dominator(tree, member->range.def);
    if (above && (above->range.def == member->range.def || is_live_at_def(classes, above, member)))
        return true;
    nt_point end = NT_MIN(member->last_live, member->scope_end);
    for (nt_point from = member->range.def + 1; from < end;) {
        const nt_member *below = first_from(tree, from);
        if (!below)
            break;
        if (is_live_at_def(classes, member, below))
            return true;
        from = below->scope_end;
    }
    return false;
}

static bool tree_interferes(nt_classes *classes, const nt_member *small, const nt_member *large) {
    return small && (member_interferes(classes, small, large) ||
                     tree_interferes(classes, small->left, large) ||
                     tree_interferes(classes, small->right, large));
}

bool nt_classes_interfere(nt_classes *classes, const nt_member *a, const nt_member *b) {
    const nt_member *small = a->leader->size <= b->leader->size ? a->leader : b->leader;
    const nt_member *large = small == a->leader ? b->leader : a->leader;
    if (small->size < WORTH_REMEMBERING)
        return tree_interferes(classes, small->root, large->root);
    /* Classes only grow, so a conflict lasts. Two long webs may be joined by many copies. */
    uint64_t pair = (uint64_t)NT_MIN(small->priority, large->priority) << 32 |
                    NT_MAX(small->priority, large->priority);
    void **known = nt_map_slot(classes->arena, &classes->conflicts, pair);
    if (!*known && tree_interferes(classes, small->root, large->root))
        *known = classes;
    return *known;
}

static void move_members(nt_member *tree, nt_member *leader) {
    if (!tree)
        return;
    move_members(tree->left, leader);
    move_members(tree->right, leader);
    tree->leader = leader;
    insert(&leader->root, tree);
}

void nt_merge_classes(nt_member *a, nt_member *b) {
    nt_member *small = a->leader->size <= b->leader->size ? a->leader : b->leader;
    nt_member *large = small == a->leader ? b->leader : a->leader;
    large->size += small->size;
    move_members(small->root, large);
}
