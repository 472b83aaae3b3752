/* Passes that change nothing, and print an analysis as comments ahead of the IR:
 *     // dominance of main
 *     // b3: idom b0, frontier b1 b5 */
#include "ir/analysis/liveness.h"
#include "ir/analysis/loops.h"
#include "passes/pass.h"
#include "passes/ssa/ssa.h"

/* ---- Dominance */

static void print_frontier(nt_pass_ctx *ctx, nt_frontiers *frontiers, const nt_block *block) {
    nt_frontier_search(frontiers, 0);
    nt_frontier_add(frontiers, block);
    uint32_t count = frontiers->num_pending;
    uint64_t *indices = nt_raw_array(ctx->scratch, uint64_t, count);
    for (uint32_t i = 0; i < count; i++)
        indices[i] = frontiers->pending[i]->index;
    nt_sort_keys(indices, count);
    nt_buf_puts(ctx->output, count ? ", frontier" : "");
    for (uint32_t i = 0; i < count; i++)
        nt_buf_printf(ctx->output, " b%u", (unsigned)indices[i]);
}

static nt_status print_dominance(nt_pass_ctx *ctx, nt_function *fn) {
    const nt_dom *dom = nt_dominance(fn);
    nt_frontiers frontiers = nt_find_frontiers(ctx->scratch, fn);
    nt_buf_printf(ctx->output, "// dominance of %s\n", fn->name);
    nt_foreach_block(block, fn) {
        const nt_block *idom = dom->nodes[block->index].idom;
        nt_buf_printf(ctx->output, "// b%u: ", block->index);
        if (idom)
            nt_buf_printf(ctx->output, "idom b%u", idom->index);
        else
            nt_buf_puts(ctx->output, block->index ? "unreachable" : "entry");
        print_frontier(ctx, &frontiers, block);
        nt_buf_putc(ctx->output, '\n');
    }
    return NT_OK;
}

/* ---- Liveness. Asking about every value at every block would be quadratic even where few are
 * live, so this walks up from the uses, at a cost in proportion to what is printed. */

typedef struct live_sets {
    nt_arena *arena;
    const nt_graph *graph;
    const nt_dom *dom;
    nt_instr_list *in, *out; /* by block index, in source order */
    NT_VEC(const nt_block *) work;
} live_sets;

static bool add_live(const live_sets *s, nt_instr_list *set, nt_instr *value) {
    if (set->count && nt_last(set) == value)
        return false;
    nt_push(s->arena, set, value);
    return true;
}

static void need_in(live_sets *s, const nt_block *block, nt_instr *value, bool at_exit) {
    if (!nt_is_reachable(s->dom, block))
        return;
    if (at_exit)
        add_live(s, &s->out[block->index], value);
    if (block != value->block && add_live(s, &s->in[block->index], value))
        nt_push(s->arena, &s->work, block);
}

static void trace(live_sets *s, nt_instr *value) {
    nt_foreach_use(use, value)
        need_in(s, nt_use_site(use)->block, value, nt_is_phi(use->user));
    while (s->work.count) {
        const nt_block *block = nt_pop(&s->work);
        nt_foreach_pred(pred, s->graph, block)
            need_in(s, pred, value, true);
    }
}

static void print_set(nt_buf *out, const char *label, const nt_instr_list *set) {
    nt_buf_puts(out, label);
    nt_buf_puts(out, set->count ? "" : " none");
    nt_foreach_item(value, set)
        nt_buf_printf(out, " %s", nt_name(*value).text);
}

static nt_status print_liveness(nt_pass_ctx *ctx, nt_function *fn) {
    live_sets s = {.arena = ctx->scratch, .graph = nt_cfg(fn), .dom = nt_dominance(fn)};
    s.in = nt_new_array(s.arena, nt_instr_list, s.graph->num_blocks);
    s.out = nt_new_array(s.arena, nt_instr_list, s.graph->num_blocks);
    nt_foreach_block(block, fn) {
        nt_foreach_instr(value, block)
            trace(&s, value);
    }
    nt_buf_printf(ctx->output, "// liveness of %s\n", fn->name);
    nt_foreach_block(block, fn) {
        nt_buf_printf(ctx->output, "// b%u:", block->index);
        print_set(ctx->output, " in", &s.in[block->index]);
        print_set(ctx->output, ", out", &s.out[block->index]);
        nt_buf_putc(ctx->output, '\n');
    }
    return NT_OK;
}

/* ---- Loops */

static nt_status print_loops(nt_pass_ctx *ctx, nt_function *fn) {
    const nt_loop_nest *nest = nt_loops(fn);
    nt_buf_printf(ctx->output, "// loops of %s\n", fn->name);
    for (uint32_t i = 0; i < nest->num_loops; i++) {
        const nt_loop_info *loop = nest->loops[i];
        nt_buf_printf(ctx->output, "// b%u-b%u: depth %u, breaks %u, back edges %u", loop->first,
                      loop->last, loop->depth, loop->num_breaks, loop->num_back_edges);
        if (loop->parent)
            nt_buf_printf(ctx->output, ", inside b%u-b%u", loop->parent->first, loop->parent->last);
        nt_buf_putc(ctx->output, '\n');
    }
    return NT_OK;
}

const nt_pass nt_pass_print_dominance = {
    .name = "print-dominance",
    .summary = "Print each block's immediate dominator and dominance frontier",
    .run_function = print_dominance,
};

const nt_pass nt_pass_print_liveness = {
    .name = "print-liveness",
    .summary = "Print the values that are live into and out of each block",
    .run_function = print_liveness,
};

const nt_pass nt_pass_print_loops = {
    .name = "print-loops",
    .summary = "Print each loop's blocks, depth and edges",
    .needs_structure = true,
    .run_function = print_loops,
};
