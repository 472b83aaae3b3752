/* Dominators, after Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm". In structured
 * code the source order is a reverse postorder and back edges change nothing, so one sweep is
 * enough; only gotos need a search for the order, and more sweeps. */
#include "ir/analysis/cfg.h"

#define NONE UINT32_MAX

typedef struct {
    const nt_graph *graph;
    uint32_t count;  /* of the blocks in `order` */
    uint32_t *order; /* block indices in reverse postorder */
    uint32_t *rank;  /* by block index, the place in `order` */
    uint32_t *idom;  /* by rank; NONE while the block has not been reached */
} solver;

static void search_order(solver *s, nt_arena *arena) {
    uint32_t blocks = s->graph->num_blocks, depth = 1, at = blocks;
    uint32_t *stack = nt_new_array(arena, uint32_t, blocks);
    uint8_t *steps =
        nt_new_array(arena, uint8_t, blocks); /* 0: unseen; else 1 + successors tried */
    steps[0] = 1;
    while (depth) {
        uint32_t index = stack[depth - 1];
        if (steps[index] == 3) {
            s->order[--at] = stack[--depth];
            continue;
        }
        const nt_block *successor = s->graph->nodes[index].succs[steps[index]++ - 1];
        if (successor && !steps[successor->index]) {
            steps[successor->index] = 1;
            stack[depth++] = successor->index;
        }
    }
    s->order += at;
    s->count = blocks - at;
    memset(s->rank, 0xff, blocks * sizeof *s->rank);
    for (uint32_t i = 0; i < s->count; i++)
        s->rank[s->order[i]] = i;
}

static uint32_t meet(const solver *s, uint32_t a, uint32_t b) {
    while (a != b) {
        if (a > b)
            a = s->idom[a];
        else
            b = s->idom[b];
    }
    return a;
}

static bool sweep(solver *s) {
    bool changed = false;
    for (uint32_t rank = 1; rank < s->count; rank++) {
        const nt_cfg_node *node = &s->graph->nodes[s->order[rank]];
        uint32_t idom = NONE;
        /* Last first: then each of a loop's many exits climbs only to the one before it. */
        for (uint32_t i = node->num_preds; i--;) {
            uint32_t pred = s->rank[node->preds[i]->index];
            if (pred != NONE && s->idom[pred] != NONE)
                idom = idom == NONE ? pred : meet(s, idom, pred);
        }
        changed |= s->idom[rank] != idom;
        s->idom[rank] = idom;
    }
    return changed;
}

/* A parent comes before its children in `order`. While the numbers are handed out, `last` is the
 * highest that a node has given away so far. */
static void number_tree(const solver *s, nt_dom_node *nodes, uint32_t *size) {
    for (uint32_t rank = s->count; --rank;) {
        if (s->idom[rank] != NONE)
            size[s->idom[rank]] += ++size[rank];
    }
    nodes[0].pre = 0;
    for (uint32_t rank = 1; rank < s->count; rank++) {
        if (s->idom[rank] == NONE)
            continue;
        uint32_t parent_index = s->order[s->idom[rank]];
        nt_dom_node *parent = &nodes[parent_index];
        nodes[s->order[rank]] = (nt_dom_node){s->graph->nodes[parent_index].block, parent->last + 1,
                                              parent->last + 1, parent->depth + 1};
        parent->last += size[rank];
    }
}

const nt_dom *nt_dominance(nt_function *fn) {
    nt_cached *cached = &fn->cached[NT_ANALYSIS_DOMINANCE];
    solver s = {.graph = nt_cfg(fn)};
    if (nt_cached_at(cached, fn->cf_epoch))
        return cached->result;
    nt_arena scratch = {0};
    uint32_t blocks = s.count = s.graph->num_blocks;
    nt_dom *dom = cached->result = nt_new(&cached->arena, nt_dom);
    dom->nodes = nt_raw_array(&cached->arena, nt_dom_node, blocks);
    s.order = s.rank = nt_raw_array(&scratch, uint32_t, blocks);
    s.idom = nt_raw_array(&scratch, uint32_t, blocks);
    for (uint32_t i = 0; i < blocks; i++) {
        s.order[i] = i;
        s.idom[i] = i ? NONE : 0;
        dom->nodes[i] = (nt_dom_node){.pre = NT_UNREACHABLE};
    }
    if (fn->unstructured) {
        s.rank = nt_raw_array(&scratch, uint32_t, blocks);
        search_order(&s, &scratch);
    }
    while (sweep(&s) && fn->unstructured)
        ;
    number_tree(&s, dom->nodes, nt_new_array(&scratch, uint32_t, blocks));
    nt_arena_free(&scratch);
    return dom;
}

nt_block *nt_common_dominator(const nt_dom *dom, nt_block *a, nt_block *b) {
    if (!a || !nt_is_reachable(dom, a))
        return b;
    while (b && !nt_dominates(dom, a, b))
        a = dom->nodes[a->index].idom;
    return a;
}
