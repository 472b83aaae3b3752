/* The frontier of a block is its successors and its children's frontiers, less the blocks that it
 * strictly dominates. Those are the ones deeper than itself, so they lead each list. */
#include "ir/analysis/frontier.h"

typedef struct nt_frontier_cell {
    struct nt_frontier_cell *next;
    nt_block *block;
    uint32_t depth;
    uint32_t seen_by; /* the last search to pass here, which has seen the tail too */
} cell;

static cell *new_cell(nt_arena *arena, nt_block *block, uint32_t depth) {
    cell *made = nt_raw_array(arena, cell, 1);
    *made = (cell){NULL, block, depth, 0};
    return made;
}

static uint64_t rank(const cell *c) {
    return (uint64_t)c->depth << 32 | c->block->index;
}

/* Copies cells only until one list runs out or the two meet. */
static cell *unite(nt_arena *arena, cell *a, cell *b) {
    cell *head, **tail = &head;
    while (a && b && a != b) {
        const cell *first = rank(a) > rank(b) ? a : b;
        *tail = new_cell(arena, first->block, first->depth);
        a = a->block == (*tail)->block ? a->next : a;
        b = b->block == (*tail)->block ? b->next : b;
        tail = &(*tail)->next;
    }
    *tail = a ? a : b;
    return head;
}

/* The children have handed up their part already. */
static void finish_block(nt_arena *arena, cell **lists, const nt_dom *dom,
                         const nt_cfg_node *node) {
    const nt_block *block = node->block;
    const nt_dom_node *own = &dom->nodes[block->index];
    cell *list = lists[block->index];
    for (unsigned i = 0; i < 2; i++) {
        nt_block *succ = node->succs[i];
        if (succ && succ != block->fn->end && dom->nodes[succ->index].idom != block)
            list = unite(arena, list, new_cell(arena, succ, dom->nodes[succ->index].depth));
    }
    lists[block->index] = list;
    while (list && list->depth >= own->depth)
        list = list->next;
    if (list)
        lists[own->idom->index] = unite(arena, lists[own->idom->index], list);
}

nt_frontiers nt_find_frontiers(nt_arena *arena, nt_function *fn) {
    const nt_graph *graph = nt_cfg(fn);
    const nt_dom *dom = nt_dominance(fn);
    nt_frontiers frontiers = {.preorder = nt_raw_array(arena, nt_block *, graph->num_blocks),
                              .num_reachable = dom->nodes[0].last + 1,
                              .lists = nt_new_array(arena, cell *, graph->num_blocks),
                              .found_by = nt_new_array(arena, uint32_t, graph->num_blocks),
                              .pending = nt_raw_array(arena, nt_block *, graph->num_blocks)};
    for (uint32_t i = 0; i < graph->num_blocks; i++) {
        if (dom->nodes[i].pre != NT_UNREACHABLE)
            frontiers.preorder[dom->nodes[i].pre] = graph->nodes[i].block;
    }
    for (uint32_t i = frontiers.num_reachable; i-- > 1;)
        finish_block(arena, frontiers.lists, dom, &graph->nodes[frontiers.preorder[i]->index]);
    return frontiers;
}

void nt_frontier_add(nt_frontiers *frontiers, const nt_block *block) {
    for (cell *c = frontiers->lists[block->index];
         c && c->depth >= frontiers->min_depth && c->seen_by != frontiers->search; c = c->next) {
        c->seen_by = frontiers->search;
        if (frontiers->found_by[c->block->index] != frontiers->search) {
            frontiers->found_by[c->block->index] = frontiers->search;
            frontiers->pending[frontiers->num_pending++] = c->block;
        }
    }
}

nt_block *nt_frontier_next(nt_frontiers *frontiers) {
    if (!frontiers->num_pending)
        return NULL;
    nt_block *block = frontiers->pending[--frontiers->num_pending];
    nt_frontier_add(frontiers, block);
    return block;
}
