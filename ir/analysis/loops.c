/* One walk over the tree finds the loops; the graph gives their edges. */
#include "ir/analysis/loops.h"

#include "ir/query.h"

typedef struct finder {
    nt_arena *arena;
    const nt_graph *graph;
    nt_loop_info **innermost;
    NT_VEC(nt_loop_info *) loops;
} finder;

static nt_loop_info *top_of(nt_loop_info *loop) {
    const nt_loop_info *first = loop->parent, *second = first ? first->top->parent : NULL;
    bool equal = second && first->depth - first->top->depth == second->depth - second->top->depth;
    return equal ? second->top : loop;
}

static nt_loop_info *add_loop(finder *f, nt_loop *loop, nt_loop_info *parent) {
    uint32_t header = nt_first_block(&loop->body)->index, exit = nt_block_after(&loop->cf)->index;
    nt_loop_info *info = nt_new(f->arena, nt_loop_info);
    *info = (nt_loop_info){.loop = loop,
                           .parent = parent,
                           .depth = parent ? parent->depth + 1 : 1,
                           .first = header,
                           .last = exit - 1,
                           .num_breaks = f->graph->nodes[exit].num_preds};
    info->top = top_of(info);
    nt_foreach_pred(pred, f->graph, nt_first_block(&loop->body))
        info->num_back_edges += pred->index >= header;
    nt_push(f->arena, &f->loops, info);
    return info;
}

static void find_loops(finder *f, const nt_cf_list *list, nt_loop_info *around) {
    nt_foreach_cf(cf, list) {
        if (cf->kind == NT_CF_BLOCK) {
            f->innermost[nt_as_block(cf)->index] = around;
        } else if (cf->kind == NT_CF_IF) {
            find_loops(f, &nt_as_if(cf)->then_list, around);
            find_loops(f, &nt_as_if(cf)->else_list, around);
        } else {
            nt_loop_info *info = add_loop(f, nt_as_loop(cf), around);
            find_loops(f, &info->loop->body, info);
            find_loops(f, &info->loop->continue_list, info);
        }
    }
}

const nt_loop_nest *nt_loops(nt_function *fn) {
    nt_cached *cached = &fn->cached[NT_ANALYSIS_LOOPS];
    if (nt_cached_at(cached, fn->cf_epoch))
        return cached->result;
    finder f = {.arena = &cached->arena, .graph = nt_cfg(fn)};
    f.innermost = nt_new_array(f.arena, nt_loop_info *, f.graph->num_blocks);
    find_loops(&f, &fn->body, NULL);
    nt_loop_nest *nest = nt_new(f.arena, nt_loop_nest);
    *nest = (nt_loop_nest){f.loops.items, f.loops.count, f.innermost};
    return cached->result = nest;
}

/* ---- What varies in a loop */

/* What a loop has left behind changes only with the loops that hold its reader too. */
static uint32_t variation_seen_from(const nt_loop_nest *nest, const uint32_t *depths,
                                    const nt_instr *value, const nt_block *reader) {
    if (!depths[value->id])
        return 0;
    const nt_loop_info *loop = nt_loop_holding(nest->innermost[value->block->index], reader);
    return loop ? NT_MIN(loop->depth, depths[value->id]) : 0;
}

static uint32_t variation(const nt_loop_nest *nest, const uint32_t *depths, const nt_instr *instr) {
    const nt_block *block = instr->block;
    uint32_t own = nest->innermost[block->index]->depth, depth = 0;
    if (nt_is_phi(instr)) {
        if (!block->cf.prev || block->cf.prev->kind != NT_CF_IF)
            return own;
        const nt_instr *condition = nt_if_condition(nt_as_if(block->cf.prev))->def;
        depth = variation_seen_from(nest, depths, condition, block);
    } else if (instr->kind == NT_KIND_INTRINSIC && !nt_can_reorder(instr)) {
        return own;
    }
    nt_foreach_operand(use, instr) {
        uint32_t seen = variation_seen_from(nest, depths, use->def, block);
        depth = NT_MAX(depth, seen);
    }
    return depth;
}

uint32_t *nt_variation_depths(nt_arena *arena, nt_function *fn) {
    const nt_loop_nest *nest = nt_loops(fn);
    uint32_t *depths = nt_new_array(arena, uint32_t, fn->num_ids);
    nt_foreach_block(block, fn) {
        if (!nest->innermost[block->index])
            continue;
        nt_foreach_instr(instr, block)
            depths[instr->id] = variation(nest, depths, instr);
    }
    return depths;
}
