/* Finds the nodes of two numbered graphs that are live, and those that changed. */
#include "check/check.h"
#include "check/graph/samples.h"

enum { MAX_SAMPLED_NODES = 1 << 15 };

static void mark_live(nt_graph *graph, bool with_hazards, nt_arena *arena, nt_arena *scratch) {
    NT_VEC(uint32_t) pending = {0};
    nt_push(scratch, &pending, nt_node_at(graph, graph->memory)->same);
    for (uint32_t i = 0; with_hazards && i < graph->hazards.count; i++)
        nt_push(scratch, &pending, nt_node_at(graph, graph->hazards.items[i])->same);
    while (pending.count) {
        nt_graph_node *node = nt_node_at(graph, pending.items[--pending.count]);
        if (node->live || node->is_constant)
            continue;
        node->live = true;
        if (node->instr && !nt_is_alu(node->instr) && node->kind != NT_NODE_ACCESS)
            *nt_map_slot(arena, &graph->live_instrs, nt_live_key(node->instr)) = node;
        for (uint32_t i = 0; i < node->count; i++)
            nt_push(scratch, &pending, nt_node_operand(graph, node, i));
    }
}

/* By number: the id plus one of its first live node, or else of some dead one. */
static nt_map index_numbers(nt_graph *graph, nt_arena *scratch) {
    nt_map index = {0};
    nt_map_reserve(scratch, &index, graph->nodes.count);
    for (uint32_t id = 0; id < graph->nodes.count; id++) {
        nt_graph_node *node = nt_node_at(graph, id);
        if (node->same != id || node->is_constant)
            continue;
        void **slot = nt_map_slot(scratch, &index, node->number);
        if (!*slot || (node->live && !nt_node_at(graph, (uint32_t)(uintptr_t)*slot - 1)->live))
            *slot = (void *)((uintptr_t)id + 1);
        node->leader = (uint32_t)(uintptr_t)*slot - 1;
    }
    return index;
}

/* A value that the other shader no longer uses has not changed, but an effect that it skips has. */
static void mark_matched(nt_graph *graph, const nt_graph *other, const nt_map *others) {
    nt_foreach_item(node, &graph->nodes) {
        uint32_t found = node->live ? (uint32_t)(uintptr_t)nt_map_get(others, node->number) : 0;
        bool must_live =
            (node->kind == NT_NODE_EFFECT && !node->is_private) || node->kind == NT_NODE_ARM;
        node->matched =
            node->is_constant || (found && (!must_live || nt_node_at(other, found - 1)->live));
    }
}

/* All that is computed from a changed value is unmatched too. Such a node has not itself changed if
 * both graphs have as many of its form: one operation, on the same matched operands. */
static void mark_changed(nt_graph graphs[2], nt_arena *scratch) {
    nt_map surplus = {0};
    for (unsigned pass = 0; pass < 4; pass++) {
        const nt_graph *graph = &graphs[pass % 2];
        for (uint32_t id = 0; id < graph->nodes.count; id++) {
            nt_graph_node *node = nt_node_at(graph, id);
            if (!node->live || node->matched)
                continue;
            void **count = nt_map_slot(scratch, &surplus, nt_hash_node(graph, node, true));
            if (pass >= 2)
                node->changed = *count != NULL;
            else if (node->leader == id)
                *count = (void *)((uintptr_t)*count + (pass ? UINTPTR_MAX : 1));
        }
    }
}

/* The second may lack a loop or a load that did nothing, but a new one may hang or fault. */
static bool end_alike(const nt_graph graphs[2], const nt_map *numbers_before) {
    const nt_graph *before = &graphs[NT_BEFORE], *after = &graphs[NT_AFTER];
    nt_foreach_item(id, &after->hazards) {
        const nt_graph_node *hazard = nt_node_at(after, *id);
        if (hazard->same == *id && !nt_map_get(numbers_before, hazard->number))
            return false;
    }
    return nt_node_at(before, nt_node_at(before, before->memory)->same)->number ==
           nt_node_at(after, nt_node_at(after, after->memory)->same)->number;
}

static bool match(nt_graph graphs[2], nt_sampler *sampler, nt_arena *arena) {
    nt_arena scratch = {0};
    nt_number_graphs(graphs, sampler, &scratch);
    nt_map numbers[2];
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
        mark_live(&graphs[side], side == NT_AFTER, arena, &scratch);
        numbers[side] = index_numbers(&graphs[side], &scratch);
    }
    bool alike = end_alike(graphs, &numbers[NT_BEFORE]);
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++)
        mark_matched(&graphs[side], &graphs[!side], &numbers[!side]);
    mark_changed(graphs, &scratch);
    nt_arena_free(&scratch);
    return alike;
}

bool nt_graphs_match(nt_graph graphs[2], nt_arena *arena) {
    return match(graphs, NULL, arena);
}

/* The steps of a rewritten expression have no counterparts, but its result has. */
static void forgive_steps(const nt_graph *graph, nt_arena *arena) {
    bool *shows = nt_new_array(arena, bool, graph->nodes.count);
    nt_foreach_item(id, &graph->carried)
        shows[nt_node_operand(graph, nt_node_at(graph, *id), 1)] |= nt_node_at(graph, *id)->live;
    for (uint32_t id = graph->nodes.count; id--;) {
        nt_graph_node *node = nt_node_at(graph, id);
        if (!node->live || node->matched)
            continue;
        if (!shows[id] && (node->kind == NT_NODE_ALU || node->kind == NT_NODE_ARM)) {
            node->changed = false;
            node->matched = true;
            continue;
        }
        for (uint32_t i = 0; i < node->count; i++)
            shows[nt_node_operand(graph, node, i)] = true;
    }
}

bool nt_graphs_sample(const nt_graph graphs[2], nt_graph copies[2], bool *alike, nt_arena *arena) {
    if (NT_MAX(graphs[NT_BEFORE].nodes.count, graphs[NT_AFTER].nodes.count) > MAX_SAMPLED_NODES)
        return false;
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
        const nt_graph *graph = &graphs[side];
        nt_graph *copy = &copies[side];
        *copy = (nt_graph){.shader = graph->shader,
                           .carried = graph->carried,
                           .hazards = graph->hazards,
                           .memory = graph->memory,
                           .subgroup_size = graph->subgroup_size,
                           .num_subgroups = graph->num_subgroups,
                           .is_sampled = true};
        nt_foreach_item(src, &graph->operands)
            nt_push(arena, &copy->operands, *src);
        nt_foreach_item(node, &graph->nodes) {
            nt_push(arena, &copy->nodes, *node);
            nt_graph_node *own = &nt_last(&copy->nodes);
            own->live = own->matched = own->changed = false;
            own->bits = own->kind == NT_NODE_CARRIED ? 0 : own->bits;
        }
    }
    nt_sampler sampler = nt_sampler_for(copies);
    *alike = match(copies, &sampler, arena);
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++)
        forgive_steps(&copies[side], &sampler.arena);
    nt_arena_free(&sampler.arena);
    return true;
}
