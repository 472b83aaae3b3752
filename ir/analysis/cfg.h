/* The control-flow graph, dominance and instruction order. Each is computed when asked for and kept
 * until an edit outdates it; the old result is freed by the next call after that edit. */
#pragma once

#include "ir/ir.h"

typedef struct nt_cfg_node {
    nt_block *block;
    nt_block *succs[2]; /* in Mesa's order; NULL where there is none */
    nt_block **preds;   /* in source order */
    uint32_t num_preds;
} nt_cfg_node;

typedef struct nt_graph {
    nt_cfg_node *nodes;  /* by nt_block.index; the end block is last */
    uint32_t num_blocks; /* with the end block */
} nt_graph;

/* Also sets every nt_block.index. Outdated by edits to control flow. */
const nt_graph *nt_cfg(nt_function *fn);

#define nt_foreach_pred(pred, graph, of)                                                           \
    for (nt_block **pred##_at = (graph)->nodes[(of)->index].preds,                                 \
                  **pred##_end = pred##_at + (graph)->nodes[(of)->index].num_preds, *pred;         \
         pred##_at != pred##_end && (pred = *pred##_at, 1); pred##_at++)

#define NT_UNREACHABLE UINT32_MAX

typedef struct nt_dom_node {
    nt_block *idom; /* NULL for the first block and for unreachable ones */
    /* Pre-order in the dominator tree, children in source order: the block's own number and the
     * highest below it. NT_UNREACHABLE and 0 for an unreachable block. */
    uint32_t pre, last;
    uint32_t depth;
} nt_dom_node;

typedef struct nt_dom {
    nt_dom_node *nodes; /* by nt_block.index */
} nt_dom;

/* Outdated by edits to control flow. */
const nt_dom *nt_dominance(nt_function *fn);
/* The nearest block that dominates both; an unreachable or NULL one is ignored. */
nt_block *nt_common_dominator(const nt_dom *dom, nt_block *a, nt_block *b);

static inline bool nt_is_reachable(const nt_dom *dom, const nt_block *block) {
    return dom->nodes[block->index].pre != NT_UNREACHABLE;
}

/* Every block dominates an unreachable one. */
static inline bool nt_dominates(const nt_dom *dom, const nt_block *a, const nt_block *b) {
    const nt_dom_node *above = &dom->nodes[a->index], *below = &dom->nodes[b->index];
    return above->pre <= below->pre && below->last <= above->last;
}

static inline bool nt_strictly_dominates(const nt_dom *dom, const nt_block *a, const nt_block *b) {
    return a != b && nt_dominates(dom, a, b);
}

/* By nt_instr.id, the position in source order, terminators included. Outdated by any edit. */
const uint32_t *nt_instr_order(nt_function *fn);

/* For analyses: the cached result if it was made at `epoch`. Otherwise NULL, with the arena emptied
 * and the epoch noted; the caller computes the result in that arena and stores it. */
void *nt_cached_at(nt_cached *cached, uint64_t epoch);
