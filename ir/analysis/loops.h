/* The loops of a structured function: their nesting, their blocks and their edges. */
#pragma once

#include "ir/analysis/cfg.h"

typedef struct nt_loop_info {
    nt_loop *loop;
    struct nt_loop_info *parent;
    /* The loops from this one out to `top` are its stretch: either it alone, or it and the next two
     * stretches. Any way outward is a logarithmic number of stretches and single loops (Myers, "An
     * applicative random-access stack", 1983). */
    struct nt_loop_info *top;
    uint32_t depth; /* 1 for an outermost loop */
    uint32_t first,
        last; /* indices of its header and last block, the continue construct included */
    uint32_t num_breaks;
    uint32_t num_back_edges; /* reachable or not */
} nt_loop_info;

typedef struct nt_loop_nest {
    nt_loop_info **loops; /* in source order, so a loop comes before those in it */
    uint32_t num_loops;
    nt_loop_info **innermost; /* by nt_block.index; NULL outside all loops */
} nt_loop_nest;

/* Outdated by edits to control flow. */
const nt_loop_nest *nt_loops(nt_function *fn);

static inline bool nt_loop_holds(const nt_loop_info *info, const nt_block *block) {
    return info->first <= block->index && block->index <= info->last;
}

/* Of `loop` and those around it, the innermost that holds the block; or NULL. */
static inline const nt_loop_info *nt_loop_holding(const nt_loop_info *loop, const nt_block *block) {
    while (loop && !nt_loop_holds(loop, block))
        loop = (nt_loop_holds(loop->top, block) ? loop : loop->top)->parent;
    return loop;
}

/* Likewise, the innermost that is no deeper than `depth`. */
static inline const nt_loop_info *nt_loop_within_depth(const nt_loop_info *loop, uint32_t depth) {
    while (loop && loop->depth > depth)
        loop = (loop->top->depth <= depth ? loop : loop->top)->parent;
    return loop;
}

/* By nt_instr.id, the depth of the innermost loop around the value from one trip of which to the
 * next it may change; 0 if there is none. It counts as changing in the loops around that one too.
 */
uint32_t *nt_variation_depths(nt_arena *arena, nt_function *fn);
