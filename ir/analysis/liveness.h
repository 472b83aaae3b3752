/* Liveness of SSA values, answered one question at a time with no set for each block.
 *
 * A value is live at a point when a path from there reaches a use without passing the definition.
 * Such a path leaves the code that the point dominates only through its dominance frontier, so the
 * value is live exactly when it has a use under the point, or under a block of the iterated
 * frontier that the definition strictly dominates. Points are numbered in pre-order of the
 * dominator tree, which makes "a use under" a binary search. Unreachable code has no points. */
#pragma once

#include "ir/analysis/frontier.h"
#include "ir/query.h"

typedef uint32_t nt_point;

/* The moments of one instruction. A block has such a row for its phis, and each terminator one for
 * the copies on its edges; its condition is read after those. */
enum { NT_AT_ENTRY, NT_AT_READ, NT_AT_WRITE, NT_AT_EXIT, NT_MOMENTS };

typedef struct nt_block_span {
    nt_point start;
    nt_point end; /* past everything that the block dominates */
} nt_block_span;

typedef struct nt_liveness {
    const nt_dom *dom;
    nt_frontiers frontiers;
    nt_point *rows;       /* by nt_instr.id; add a moment */
    nt_block_span *spans; /* by nt_block.index */
} nt_liveness;

/* Outdated by any edit, though what it says of the code that it saw stays readable until the next
 * call. */
nt_liveness *nt_liveness_of(nt_function *fn);

static inline nt_point nt_use_point(const nt_liveness *live, const nt_use *use) {
    return live->rows[nt_use_site(use)->id] +
           (use->user->kind == NT_KIND_JUMP ? NT_AT_EXIT : NT_AT_READ);
}

typedef struct nt_live_range {
    nt_block *block;
    const uint64_t *uses; /* points, ascending */
    uint32_t num_uses;
    nt_point def;
} nt_live_range;

/* Of a value in a reachable block. */
nt_live_range nt_live_range_of(nt_arena *arena, const nt_liveness *live, const nt_instr *value);
/* Whether it is still needed after `point`, which lies in `block`. */
bool nt_is_live_at(nt_liveness *live, const nt_live_range *range, const nt_block *block,
                   nt_point point);

/* For arrays of points, or of points with a payload in the low half. */
void nt_sort_keys(uint64_t *keys, uint32_t count);
/* How many of the ascending keys are below `key`. */
uint32_t nt_keys_below(const uint64_t *keys, uint32_t count, uint64_t key);
