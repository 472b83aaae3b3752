/* Iterated dominance frontiers, in near-linear space.
 *
 * A block's frontier is a list, deepest in the dominator tree first, that shares its tail with a
 * child's. A search can thus stop at a given depth, and a nest of loops, whose frontiers hold a
 * quadratic number of blocks in all, takes a few cells for each loop. The end block and unreachable
 * blocks are in no frontier. */
#pragma once

#include "ir/analysis/cfg.h"

typedef struct nt_frontiers {
    nt_block **preorder; /* the reachable blocks, by nt_dom_node.pre */
    uint32_t num_reachable;
    struct nt_frontier_cell **lists; /* by nt_block.index */
    /* The search under way. */
    uint32_t search, min_depth;
    uint32_t *found_by; /* by nt_block.index */
    nt_block **pending;
    uint32_t num_pending;
} nt_frontiers;

/* Good until control flow is edited. */
nt_frontiers nt_find_frontiers(nt_arena *arena, nt_function *fn);

/* Starts a search, which ends the one before. It finds only blocks of at least that depth. */
static inline void nt_frontier_search(nt_frontiers *frontiers, uint32_t min_depth) {
    frontiers->search++;
    frontiers->min_depth = min_depth;
    frontiers->num_pending = 0;
}

void nt_frontier_add(nt_frontiers *frontiers, const nt_block *block);
/* Each block in the iterated frontier of those added, once; then NULL. */
nt_block *nt_frontier_next(nt_frontiers *frontiers);
