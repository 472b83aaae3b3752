/* Numbers the points and answers the queries that liveness.h explains. */
#include "ir/analysis/liveness.h"

#include <stdlib.h>

static void number_points(nt_liveness *live) {
    const nt_frontiers *frontiers = &live->frontiers;
    nt_point next = 0;
    for (uint32_t i = 0; i < frontiers->num_reachable; i++) {
        const nt_block *block = frontiers->preorder[i];
        live->spans[block->index].start = next;
        for (const nt_instr *instr = block->first; instr; instr = instr->next) {
            next += nt_is_phi(instr) ? 0 : NT_MOMENTS;
            live->rows[instr->id] = next;
        }
        next += NT_MOMENTS;
    }
    for (uint32_t i = 0; i < frontiers->num_reachable; i++) {
        uint32_t index = frontiers->preorder[i]->index, after = live->dom->nodes[index].last + 1;
        live->spans[index].end = after == frontiers->num_reachable
                                     ? next
                                     : live->spans[frontiers->preorder[after]->index].start;
    }
}

nt_liveness *nt_liveness_of(nt_function *fn) {
    nt_cached *cached = &fn->cached[NT_ANALYSIS_LIVENESS];
    if (nt_cached_at(cached, fn->epoch))
        return cached->result;
    nt_liveness *live = nt_new(&cached->arena, nt_liveness);
    live->dom = nt_dominance(fn);
    live->frontiers = nt_find_frontiers(&cached->arena, fn);
    live->rows = nt_raw_array(&cached->arena, nt_point, fn->num_ids);
    live->spans = nt_raw_array(&cached->arena, nt_block_span, nt_cfg(fn)->num_blocks);
    number_points(live);
    return cached->result = live;
}

static int compare_keys(const void *a, const void *b) {
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

void nt_sort_keys(uint64_t *keys, uint32_t count) {
    /* Most arrays are tiny, and qsort's calls would cost more than the sorting. */
    if (count > 24) {
        qsort(keys, count, sizeof *keys, compare_keys);
        return;
    }
    for (uint32_t i = 1; i < count; i++) {
        uint64_t key = keys[i];
        uint32_t at = i;
        for (; at && keys[at - 1] > key; at--)
            keys[at] = keys[at - 1];
        keys[at] = key;
    }
}

uint32_t nt_keys_below(const uint64_t *keys, uint32_t count, uint64_t key) {
    uint32_t low = 0;
    while (low < count) {
        uint32_t middle = low + (count - low) / 2;
        if (keys[middle] < key)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

nt_live_range nt_live_range_of(nt_arena *arena, const nt_liveness *live, const nt_instr *value) {
    uint32_t room = 0;
    nt_foreach_use(use, value)
        room++;
    /* Filled backwards, since use lists tend to run that way. */
    uint64_t *end = nt_raw_array(arena, uint64_t, room) + room, *uses = end;
    nt_foreach_use(use, value) {
        if (nt_is_reachable(live->dom, nt_use_site(use)->block))
            *--uses = nt_use_point(live, use);
    }
    nt_sort_keys(uses, end - uses);
    return (nt_live_range){value->block, uses, end - uses, live->rows[value->id] + NT_AT_WRITE};
}

static bool is_used_in(const nt_live_range *range, nt_point start, nt_point end) {
    uint32_t first = nt_keys_below(range->uses, range->num_uses, start);
    return first < range->num_uses && range->uses[first] < end;
}

bool nt_is_live_at(nt_liveness *live, const nt_live_range *range, const nt_block *block,
                   nt_point point) {
    if (point < range->def || point >= live->spans[range->block->index].end)
        return false;
    if (is_used_in(range, point + 1, live->spans[block->index].end))
        return true;
    if (block == range->block)
        return false;
    nt_frontier_search(&live->frontiers, live->dom->nodes[range->block->index].depth + 1);
    nt_frontier_add(&live->frontiers, block);
    for (const nt_block *join; (join = nt_frontier_next(&live->frontiers));) {
        if (is_used_in(range, live->spans[join->index].start, live->spans[join->index].end))
            return true;
    }
    return false;
}
