/* Derives the graph and the order of instructions from the control-flow tree. */
#include "ir/analysis/cfg.h"

void *nt_cached_at(nt_cached *cached, uint64_t epoch) {
    if (cached->result && cached->epoch == epoch)
        return cached->result;
    nt_arena_reset(&cached->arena);
    cached->epoch = epoch;
    return cached->result = NULL;
}

static void find_successors(nt_graph *graph, nt_function *fn, nt_arena *arena) {
    nt_foreach_block(block, fn)
        block->index = graph->num_blocks++;
    fn->end->index = graph->num_blocks++;
    graph->nodes = nt_new_array(arena, nt_cfg_node, graph->num_blocks);
    graph->nodes[fn->end->index].block = fn->end;
    nt_foreach_block(block, fn) {
        nt_cfg_node *node = &graph->nodes[block->index];
        node->block = block;
        for (unsigned i = nt_block_successors(block, node->succs); i--;)
            graph->nodes[node->succs[i]->index].num_preds++;
    }
}

static void find_predecessors(nt_graph *graph, nt_arena *arena) {
    nt_cfg_node *end = graph->nodes + graph->num_blocks;
    nt_block **room = nt_raw_array(arena, nt_block *, 2 * (size_t)graph->num_blocks);
    /* Each list is filled from its end, so that `preds` comes to rest at its start. */
    for (nt_cfg_node *node = graph->nodes; node < end; node++)
        node->preds = room += node->num_preds;
    for (uint32_t index = graph->num_blocks; index--;) {
        const nt_cfg_node *node = &graph->nodes[index];
        for (unsigned i = 0; i < 2 && node->succs[i]; i++)
            *--graph->nodes[node->succs[i]->index].preds = node->block;
    }
}

const nt_graph *nt_cfg(nt_function *fn) {
    nt_cached *cached = &fn->cached[NT_ANALYSIS_CFG];
    if (!nt_cached_at(cached, fn->cf_epoch)) {
        nt_graph *graph = cached->result = nt_new(&cached->arena, nt_graph);
        find_successors(graph, fn, &cached->arena);
        find_predecessors(graph, &cached->arena);
    }
    return cached->result;
}

const uint32_t *nt_instr_order(nt_function *fn) {
    nt_cached *cached = &fn->cached[NT_ANALYSIS_ORDER];
    if (!nt_cached_at(cached, fn->epoch)) {
        uint32_t *order = cached->result = nt_raw_array(&cached->arena, uint32_t, fn->num_ids);
        uint32_t position = 0;
        nt_foreach_block(block, fn) {
            for (const nt_instr *instr = block->first; instr; instr = instr->next)
                order[instr->id] = position++;
        }
        order[fn->end->last->id] = position;
    }
    return cached->result;
}
