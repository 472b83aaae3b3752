/* Moves loop-invariant instructions to the end of the block before the loop:
 *     loop {                                  %2 = ineg %1
 *         %2 = ineg %1          becomes       loop {
 *         ...                                     ...
 *
 * The result is that of lifting through a nest one loop at a time, innermost first, but each
 * instruction moves once. A walk in source order keeps the stack of loops around it. Operands have
 * reached their final place before their users are seen, so the latest of them tells how far out
 * a user could go; whether its block is sure to run tells how far it may. */
#include "passes/opt/licm.h"

#include "ir/reshape.h"
#include "passes/opt/values.h"

/* How an invocation may get out of a loop without passing its exit. */
enum { MAY_END = 1, MAY_RETURN = 2 };

typedef struct {
    nt_loop *loop;
    nt_block *before, *after;
    bool may_end;
    /* What is sure to run in this loop is also sure to in those around it, out to this level. */
    uint32_t sure_level;
} level;

typedef struct {
    nt_pass_ctx *ctx;
    const nt_licm_options *opts;
    bool speculating;
    const nt_graph *graph;
    const nt_dom *dom;
    uint8_t *escapes;     /* by the index of a loop's header */
    NT_VEC(level) levels; /* the loops that things may leave, outermost first */
} hoister;

/* ---- Which loops qualify */

static unsigned block_escapes(const nt_block *block) {
    if (nt_leaves_function(block))
        return MAY_RETURN;
    for (const nt_instr *instr = block->last->prev; instr; instr = instr->prev) {
        if ((instr->kind == NT_KIND_INTRINSIC || instr->kind == NT_KIND_CALL) && nt_may_end(instr))
            return MAY_END;
    }
    return 0;
}

/* Fills in `escapes` for the loops at or in `node`. */
static unsigned find_escapes(hoister *h, const nt_cf *node) {
    unsigned escapes = 0;
    for (const nt_cf_list *list = nt_first_list(node);; list = nt_second_list(node)) {
        nt_foreach_cf(inner, list) {
            escapes |= inner->kind == NT_CF_BLOCK ? block_escapes(nt_as_block(inner))
                                                  : find_escapes(h, inner);
        }
        if (list == nt_second_list(node))
            break;
    }
    if (node->kind == NT_CF_LOOP)
        h->escapes[nt_first_block(nt_first_list(node))->index] = escapes;
    return escapes;
}

static const char *why_not_entered(const hoister *h, const nt_block *header) {
    if (!nt_is_reachable(h->dom, header))
        return "it cannot be reached";
    if (h->graph->nodes[header->index].num_preds < 2)
        return "it has no back edge";
    if (h->escapes[header->index] & MAY_RETURN)
        return "it holds a return or a halt";
    if (h->escapes[header->index] && !h->speculating)
        return "it holds a terminate or a call, which may end the invocation";
    return NULL;
}

/* The outermost level that `block` is sure to run in; the number of levels if there is none. All
 * blocks dominate an exit that cannot be reached, but only the header is then sure to run. */
static uint32_t sure_level(const hoister *h, const nt_block *block) {
    const level *inner = &nt_last(&h->levels);
    bool sure = nt_is_reachable(h->dom, inner->after) ? nt_dominates(h->dom, block, inner->after)
                                                      : block == nt_first_block(&inner->loop->body);
    return sure && !inner->may_end ? inner->sure_level : h->levels.count;
}

/* ---- Which instructions move, and how far */

static bool can_move(const nt_instr *instr) {
    if (instr->kind == NT_KIND_INTRINSIC)
        return nt_can_reorder(instr);
    return instr->kind != NT_KIND_PHI && instr->kind != NT_KIND_CALL;
}

/* The outermost level before which all operands are defined. */
static uint32_t invariant_level(const hoister *h, const nt_instr *instr) {
    uint32_t latest = 0, low = 0, high = h->levels.count;
    nt_foreach_operand(use, instr)
        latest = NT_MAX(latest, use->def->block->index);
    if (latest > h->levels.items[high - 1].before->index)
        return high;
    for (high--; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (latest <= h->levels.items[middle].before->index)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static const char *why_not_speculated(const hoister *h, const nt_instr *instr) {
    if (instr->kind == NT_KIND_TEX ||
        (instr->kind == NT_KIND_INTRINSIC && !nt_is_speculatable(instr)))
        return "may fault";
    if (instr->kind == NT_KIND_INTRINSIC && h->opts->speculate != NT_SPECULATE_SAFE)
        return "may not run, and needs speculate=safe";
    return h->opts->speculate == NT_SPECULATE_NONE ? "may not run, and needs speculate=alu" : NULL;
}

/* Of the levels from `invariant` in, the outermost that `instr` is let out of. */
static uint32_t allowed_level(const hoister *h, const nt_instr *instr, uint32_t invariant,
                              uint32_t sure) {
    const nt_licm_options *opts = h->opts;
    uint32_t to = h->levels.count;
    const char *why = "the filter refused";
    if (opts->filter && (nt_is_const(instr) || nt_is_undef(instr))) {
        to = invariant; /* as in Mesa: they cost nothing, and would hold their users back */
    } else if (opts->filter) {
        while (to > invariant &&
               opts->filter(instr, h->levels.items[to - 1].loop, to > sure, opts->filter_data))
            to--;
    } else {
        why = why_not_speculated(h, instr);
        to = why ? NT_MAX(invariant, sure) : invariant;
    }
    if (to > invariant)
        nt_missed(h->ctx, instr, "not hoisted%s: %s", to < h->levels.count ? " further" : "", why);
    return to;
}

static void explain_pinned(const hoister *h, const nt_instr *instr) {
    if (instr->kind != NT_KIND_INTRINSIC || !nt_has_def(instr))
        return;
    unsigned flags = nt_info(instr)->flags;
    nt_missed(h->ctx, instr, "not hoisted: %s",
              flags & (NT_SUBGROUP | NT_QUADGROUP) ? "depends on which lanes are active"
              : flags & NT_CAN_ELIMINATE           ? "may not be reordered"
                                                   : "has a side effect");
}

static void visit_block(hoister *h, nt_block *block) {
    uint32_t depth = h->levels.count, sure = sure_level(h, block);
    if ((sure == depth && !h->speculating && !h->ctx->watched) || !nt_is_reachable(h->dom, block))
        return;
    for (nt_instr *instr = nt_after_phis(block), *next; (next = instr->next); instr = next) {
        uint32_t to = invariant_level(h, instr);
        if (to == depth)
            continue;
        if (!can_move(instr)) {
            explain_pinned(h, instr);
            continue;
        }
        to = allowed_level(h, instr, to, sure);
        if (to < depth && nt_should_rewrite(h->ctx, instr, to < sure ? "speculated" : "hoisted"))
            nt_move_before(h->levels.items[to].before->last, instr);
    }
}

/* ---- The walk */

static void visit_list(hoister *h, const nt_cf_list *list, bool in_loop);

static void analyse(hoister *h, nt_function *fn) {
    h->dom = nt_dominance(fn);
    h->graph = nt_cfg(fn);
    h->escapes = nt_raw_array(h->ctx->scratch, uint8_t, h->graph->num_blocks);
}

static void visit_loop(hoister *h, nt_loop *loop, bool in_loop) {
    nt_block *before = nt_block_before(&loop->cf), *header = nt_first_block(&loop->body);
    if (!h->dom)
        analyse(h, before->fn);
    if (!in_loop)
        find_escapes(h, &loop->cf);
    uint32_t depth = h->levels.count;
    const char *why = why_not_entered(h, header);
    if (why) {
        nt_missed(h->ctx, before->last, "nothing hoisted from the loop: %s", why);
    } else {
        level entered = {loop, before, nt_block_after(&loop->cf), h->escapes[header->index],
                         depth ? sure_level(h, before) : 0};
        nt_push(h->ctx->scratch, &h->levels, entered);
    }
    visit_list(h, &loop->body, true);
    visit_list(h, &loop->continue_list, true);
    h->levels.count = depth;
}

static void visit_list(hoister *h, const nt_cf_list *list, bool in_loop) {
    nt_foreach_cf(node, list) {
        if (node->kind == NT_CF_LOOP) {
            visit_loop(h, nt_as_loop(node), in_loop);
        } else if (node->kind == NT_CF_IF) {
            visit_list(h, &nt_as_if(node)->then_list, in_loop);
            visit_list(h, &nt_as_if(node)->else_list, in_loop);
        } else if (h->levels.count && !nt_block_is_empty(nt_as_block(node))) {
            visit_block(h, nt_as_block(node));
        }
    }
}

static nt_status run(nt_pass_ctx *ctx, nt_function *fn) {
    const nt_licm_options *opts = nt_pass_options(ctx);
    hoister h = {ctx, opts, opts->filter || opts->speculate != NT_SPECULATE_NONE};
    visit_list(&h, &fn->body, false);
    return NT_OK;
}

const nt_pass nt_pass_licm = {
    .name = "licm",
    .summary = "Move loop-invariant instructions out of their loops",
    .alias = "nir_opt_licm",
    .options = NT_OPTIONS(nt_licm_options,
                          NT_CHOICE(nt_licm_options, speculate, "speculate", "none|alu|safe",
                                    NT_SPECULATE_NONE,
                                    "What may move although the loop might not have run it")),
    .needs_structure = true,
    .run_function = run,
};
