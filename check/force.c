/* Finds the way to code that no input has reached, and forces both shaders down it.
 *
 * Much of that code cannot be reached at all, as under `if (x < 0)` inside `if (x > 4)`, and some
 * only by one input in billions. Branches of the two shaders are paired by their conditions. */
#include "check/checker.h"

enum { MAX_GUARDS = 64, MAX_USES_FOLLOWED = 64 };

static void add_guards(const nt_graph *graph, uint32_t path, nt_rng *rng, nt_guards *guards,
                       nt_arena *arena) {
    for (path = nt_node_at(graph, path)->same;
         path >= NT_FIRST_FREE_NODE && guards->count < MAX_GUARDS;) {
        const nt_graph_node *node = nt_node_at(graph, path);
        if (node->kind == NT_NODE_GUARD && node->instr)
            nt_push(arena, guards, node);
        path =
            nt_node_operand(graph, node, node->kind == NT_NODE_EITHER ? nt_rng_below(rng, 2) : 0);
    }
}

/* By node, the live nodes that use it. */
static const nt_node_ids *users_of(nt_checker *c, unsigned side) {
    const nt_graph *graph = &c->graphs[side];
    if (c->evidence.users[side])
        return c->evidence.users[side];
    nt_node_ids *users = nt_new_array(&c->env.arena, nt_node_ids, graph->nodes.count);
    for (uint32_t user = NT_FIRST_FREE_NODE; user < graph->nodes.count; user++) {
        const nt_graph_node *node = nt_node_at(graph, user);
        for (uint32_t i = 0; node->live && i < node->count; i++)
            nt_push(&c->env.arena, &users[nt_node_operand(graph, node, i)], user);
    }
    return c->evidence.users[side] = users;
}

/* Some live node that uses node `id`, or 0. */
static uint32_t pick_use(nt_checker *c, unsigned side, uint32_t id, nt_rng *rng) {
    uint32_t chosen = 0, found = 0;
    const nt_node_ids *users = &users_of(c, side)[id];
    nt_foreach_item(user, users) {
        if (!c->evidence.witnesses[side][*user].is_dead && !nt_rng_below(rng, ++found))
            chosen = *user;
    }
    return chosen;
}

static bool has_run(const nt_checker *c, unsigned side, uint32_t id) {
    uint32_t cover = c->evidence.witnesses[side][id].cover;
    return cover >= c->programs[side].num_covers || c->machines[side].covered[cover];
}

nt_guards nt_guards_to_wanted(nt_checker *c, nt_rng *rng, unsigned *side, nt_arena *arena) {
    const nt_evidence *e = &c->evidence;
    nt_guards guards = {0};
    uint32_t before = e->wanted[NT_BEFORE].count, total = before + e->wanted[NT_AFTER].count,
             id = 0;
    /* Of a few, one that changed is preferred. */
    for (unsigned tries = 0; total && tries < 8; tries++) {
        uint32_t at = nt_rng_below(rng, total);
        *side = at >= before;
        id = e->wanted[*side].items[*side ? at - before : at];
        if (e->witnesses[*side][id].is_required && !e->witnesses[*side][id].counted)
            break;
    }
    /* A value may be computed often enough, and only its use be rare. */
    const nt_graph *graph = &c->graphs[*side];
    for (unsigned i = 0; id && i < MAX_USES_FOLLOWED; i++) {
        const nt_graph_node *node = nt_node_at(graph, id);
        bool is_new = !guards.count || guards.items[0] != nt_node_at(graph, node->path);
        if (is_new && (!i || !has_run(c, *side, id) || node->kind == NT_NODE_EFFECT ||
                       node->kind == NT_NODE_ARM))
            add_guards(graph, node->path, rng, &guards, arena);
        if (node->kind == NT_NODE_EFFECT && !node->is_private)
            break;
        id = pick_use(c, *side, id, rng);
    }
    return guards;
}

/* A condition that has changed, and has not had its own test yet, must decide for itself. */
static bool may_be_forced(const nt_checker *c, unsigned side, const nt_graph_node *guard) {
    const nt_graph *graph = &c->graphs[side];
    const nt_graph_node *condition = nt_node_at(graph, nt_node_operand(graph, guard, 1));
    const nt_witness *witness = &c->evidence.witnesses[side][condition->leader];
    return condition->matched || witness->reached;
}

/* The branches of a shader whose conditions are matched go by their numbers, and the others by
 * their turns among those. */
static uint64_t branch_key(const nt_graph *graph, const nt_graph_node *guard, uint32_t *turn) {
    const nt_graph_node *condition = nt_node_at(graph, nt_node_operand(graph, guard, 1));
    return condition->matched ? condition->number : ++*turn;
}

/* `ways` has one more than the way to go, by key. With `chosen`, it is filled from those guards. */
static void force_side(nt_checker *c, unsigned side, const nt_guards *chosen, nt_map *ways,
                       nt_arena *arena) {
    const nt_graph *graph = &c->graphs[side];
    const nt_program *program = &c->programs[side];
    nt_map by_branch = {0};
    for (uint32_t i = chosen ? chosen->count : 0; i--;) {
        if (may_be_forced(c, side, chosen->items[i]))
            *nt_map_slot(arena, &by_branch, (uintptr_t)chosen->items[i]->instr) =
                (void *)(uintptr_t)(chosen->items[i]->component + 1);
    }
    uint32_t turn = 0;
    for (uint32_t id = 0; id < graph->nodes.count; id++) {
        const nt_graph_node *node = nt_node_at(graph, id);
        if (node->kind != NT_NODE_GUARD || !node->component || !node->instr || node->same != id)
            continue;
        void **way = nt_map_slot(arena, ways, branch_key(graph, node, &turn));
        if (chosen && !*way)
            *way = nt_map_get(&by_branch, (uintptr_t)node->instr);
        if (!chosen)
            *nt_map_slot(arena, &by_branch, (uintptr_t)node->instr) = *way;
    }
    if (chosen)
        return;
    uint8_t **forced = &c->evidence.forced[side];
    *forced = *forced ? *forced : nt_raw_array(&c->env.arena, uint8_t, program->blocks.count);
    for (uint32_t i = 0; i < program->blocks.count; i++)
        (*forced)[i] =
            (uint8_t)(uintptr_t)nt_map_get(&by_branch, (uintptr_t)program->blocks.items[i].branch);
    c->machines[side].forced = *forced;
}

bool nt_force_branches(nt_checker *c, nt_rng *rng) {
    nt_arena arena = {0};
    nt_map ways = {0};
    unsigned side = NT_BEFORE;
    nt_guards guards = nt_guards_to_wanted(c, rng, &side, &arena);
    if (guards.count) {
        force_side(c, side, &guards, &ways, &arena);
        force_side(c, NT_BEFORE, NULL, &ways, &arena);
        force_side(c, NT_AFTER, NULL, &ways, &arena);
    }
    nt_arena_free(&arena);
    return guards.count;
}
