/* The analyses of ir/analysis, and the rules by which our own passes decide what may move. */
#include "api/api.h"
#include "ir/analysis/divergence.h"
#include "ir/analysis/loops.h"
#include "passes/opt/jumps.h"
#include "passes/opt/trip_count.h"
#include "passes/opt/values.h"

bool nt_instr_reads_other_lanes(const nt_instr *instr) {
    if (instr->kind == NT_KIND_TEX)
        return nt_tex_has_implicit_derivative(instr);
    return instr->kind == NT_KIND_CALL ||
           nt_info(instr)->flags & (NT_SUBGROUP | NT_QUADGROUP | NT_DERIVATIVE | NT_OPAQUE);
}

bool nt_instr_can_reorder(const nt_instr *instr) {
    if (!instr->block || nt_instr_reads_other_lanes(instr))
        return false;
    if (instr->kind == NT_KIND_INTRINSIC)
        return nt_can_reorder(instr);
    return !nt_is_phi(instr) && instr->kind != NT_KIND_JUMP;
}

bool nt_instr_can_speculate(const nt_instr *instr) {
    return nt_instr_can_reorder(instr) && instr->kind != NT_KIND_TEX &&
           (instr->kind != NT_KIND_INTRINSIC || nt_is_speculatable(instr));
}

/* ---- Divergence */

bool nt_instr_is_divergent(const nt_instr *instr) {
    if (!instr->block || !nt_has_def(instr))
        return false;
    nt_function *fn = instr->block->fn;
    return fn->unstructured || nt_find_divergence(fn)->values[instr->id];
}

bool nt_block_is_divergent(const nt_block *block) {
    if (block->fn->unstructured)
        return true;
    const nt_divergence *found = nt_find_divergence(block->fn); /* which numbers the blocks */
    return found->blocks[block->index];
}

bool nt_loop_is_divergent(const nt_loop *loop) {
    const nt_block *header = nt_first_block(&loop->body);
    const nt_divergence *found = nt_find_divergence(header->fn);
    return found->loops[header->index];
}

/* ---- Dominance */

bool nt_block_is_reachable(const nt_block *block) {
    return nt_is_reachable(nt_dominance(block->fn), block);
}

nt_block *nt_block_get_immediate_dominator(const nt_block *block) {
    const nt_dom *dom = nt_dominance(block->fn);
    return dom->nodes[block->index].idom;
}

nt_block *nt_block_get_common_dominator(nt_block *a, nt_block *b) {
    if ((!a && !b) || (a && b && a->fn != b->fn))
        return NULL;
    return nt_common_dominator(nt_dominance((a ? a : b)->fn), a, b);
}

bool nt_instr_dominates(const nt_instr *a, const nt_instr *b) {
    if (!a->block || !b->block || a->block != b->block)
        return a->block && b->block && nt_block_dominates(a->block, b->block);
    const uint32_t *order = nt_instr_order(a->block->fn);
    return order[a->id] < order[b->id];
}

nt_instr *nt_use_get_place(const nt_use *use) {
    return nt_use_site(use);
}

/* ---- Loops */

static const nt_loop_info *info_of(const nt_loop *loop) {
    const nt_block *header = nt_first_block(&loop->body);
    const nt_loop_nest *nest = nt_loops(header->fn);
    return nest->innermost[header->index];
}

bool nt_loop_contains(const nt_loop *loop, const nt_block *block) {
    return nt_first_block(&loop->body)->fn == block->fn && nt_loop_holds(info_of(loop), block);
}

unsigned nt_loop_get_depth(const nt_loop *loop) {
    return loop ? info_of(loop)->depth : 0;
}

bool nt_loop_get_max_trips(const nt_loop *loop, uint32_t limit, uint32_t *trips) {
    if (loop->continue_list.first || nt_count_jumps(&loop->body, NT_JUMP_continue))
        return false;
    nt_arena arena = {0};
    const uint64_t **values =
        nt_new_array(&arena, const uint64_t *, nt_first_block(&loop->body)->fn->num_ids);
    nt_trips found;
    bool known = nt_count_trips(loop, limit, values, &found) == NT_TRIPS_FOUND;
    nt_arena_free(&arena);
    if (known)
        *trips = found.count;
    return known;
}
