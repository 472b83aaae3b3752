/* Everything starts out convergent, and divergence spreads: from a value to its users, from a
 * condition to the blocks under it and the phis after it, from a jump in such a block to its loop,
 * and from a loop to the values that leave it. Each fact is found once, so a nest of loops costs no
 * more than its size. */
#include "ir/analysis/divergence.h"

#include "ir/analysis/loops.h"
#include "ir/edit.h"
#include "ir/query.h"

/* Of a block. If one of the first two holds, it holds for the rest of the block's list too. */
enum {
    DIVERGENT = 1 << 0, /* may run without some of the function's lanes */
    PARTIAL = 1 << 1,   /* may run without some of the lanes that began this trip of its loop */
    AFTER_CONTINUE = 1 << 2, /* and so may all that follows it in the loop's body */
};

typedef NT_VEC(const nt_use *) use_list;

typedef struct loop_state {
    /* The uses after the loop of values that vary in it; those after its whole stretch (loops.h).
     */
    use_list escapes, stretch_escapes;
    NT_VEC(struct loop_state *) longer; /* the loops whose stretches are made with this one's */
    bool breaks_apart, stretch_breaks_apart, continues_apart;
} loop_state;

typedef struct analysis {
    nt_arena *arena;
    nt_function *fn;
    const nt_loop_nest *nest;
    const uint32_t *varies;
    /* By id. A terminator is divergent when its condition is. */
    bool *divergent;
    uint32_t *divergent_srcs;
    /* By block index; a loop is under its header's. */
    uint8_t *blocks;
    loop_state *loops;
    NT_VEC(nt_instr *) work;
} analysis;

static void flood(analysis *a, const nt_cf *from, unsigned facts);

static void diverge(analysis *a, nt_instr *instr) {
    if (!a->divergent[instr->id]) {
        a->divergent[instr->id] = true;
        nt_push(a->arena, &a->work, instr);
    }
}

static bool is_reg_store(const nt_instr *instr) {
    return instr->op == NT_INTR_store_reg || instr->op == NT_INTR_store_reg_indirect;
}

static void read_divergent(analysis *a, const nt_use *use) {
    nt_instr *user = use->user;
    if (is_reg_store(user)) {
        diverge(a, nt_src(user, 1));
    } else if (nt_has_def(user) || user->kind == NT_KIND_JUMP) {
        a->divergent_srcs[user->id] |= 1U << NT_MIN(use - user->srcs, 31);
        if (nt_result_diverges(a->fn->shader, user, a->divergent_srcs[user->id]))
            diverge(a, user);
    }
}

/* ---- Jumps that only some lanes take */

/* The one value that the phi takes from the blocks of that index and above, or NULL. */
static const nt_instr *sole_operand(const nt_instr *phi, uint32_t first_block) {
    const nt_instr *sole = NULL;
    nt_foreach_operand(use, phi) {
        if (use->edge->block->index < first_block)
            continue;
        if (sole && use->def != sole)
            return NULL;
        sole = use->def;
    }
    return sole;
}

static void break_stretch_apart(analysis *a, loop_state *state) {
    if (state->stretch_breaks_apart)
        return;
    state->stretch_breaks_apart = true;
    nt_foreach_item(use, &state->stretch_escapes)
        read_divergent(a, *use);
    nt_foreach_item(longer, &state->longer)
        break_stretch_apart(a, *longer);
}

static void break_apart(analysis *a, const nt_loop_info *loop) {
    loop_state *state = &a->loops[loop->first];
    if (state->breaks_apart)
        return;
    state->breaks_apart = true;
    /* An operand that varies in the loop is among the escapes. */
    nt_foreach_phi(phi, nt_block_after(&loop->loop->cf)) {
        if (!sole_operand(phi, 0))
            diverge(a, phi);
    }
    nt_foreach_item(use, &state->escapes)
        read_divergent(a, *use);
    break_stretch_apart(a, state);
    flood(a, loop->loop->body.first, DIVERGENT);
    flood(a, loop->loop->continue_list.first, DIVERGENT);
}

static void continue_apart(analysis *a, const nt_loop_info *loop, const nt_block *block) {
    if (!a->loops[loop->first].continues_apart) {
        a->loops[loop->first].continues_apart = true;
        nt_foreach_phi(phi, nt_continue_target(loop->loop)) {
            if (!sole_operand(phi, loop->first))
                diverge(a, phi);
        }
    }
    for (const nt_cf *cf = nt_parent(&block->cf); cf->kind == NT_CF_IF; cf = nt_parent(cf)) {
        uint8_t *after = &a->blocks[nt_block_after(cf)->index];
        if (*after & AFTER_CONTINUE)
            return;
        *after |= AFTER_CONTINUE;
        flood(a, cf->next, DIVERGENT | PARTIAL);
    }
}

/* The lanes that stay agree as before, but they are no longer all. */
static void return_apart(analysis *a, const nt_block *block) {
    for (const nt_cf *cf = nt_parent(&block->cf); cf; cf = nt_parent(cf))
        flood(a, cf->kind == NT_CF_LOOP ? cf : cf->next, DIVERGENT);
}

/* ---- Blocks */

static void learn_of_block(analysis *a, const nt_block *block, unsigned news) {
    const nt_loop_info *loop = a->nest->innermost[block->index];
    if ((news & PARTIAL) && loop && block->last->op == NT_JUMP_break)
        break_apart(a, loop);
    if ((news & PARTIAL) && loop && block->last->op == NT_JUMP_continue)
        continue_apart(a, loop, block);
    if ((news & DIVERGENT) && block->last->op == NT_JUMP_return)
        return_apart(a, block);
    if ((news & DIVERGENT) && !a->fn->divergence_info) {
        nt_foreach_instr(instr, block) {
            if (is_reg_store(instr))
                diverge(a, nt_src(instr, 1));
        }
    }
}

/* Gives the facts to `from` and the rest of its list, at any depth. */
static void flood(analysis *a, const nt_cf *from, unsigned facts) {
    for (const nt_cf *cf = from; cf && facts; cf = cf->next) {
        if (cf->kind == NT_CF_BLOCK) {
            uint8_t *known = &a->blocks[nt_as_block(cf)->index];
            facts &= ~*known;
            *known |= facts;
            learn_of_block(a, nt_as_block(cf), facts);
        } else if (cf->kind == NT_CF_IF) {
            flood(a, nt_as_if(cf)->then_list.first, facts);
            flood(a, nt_as_if(cf)->else_list.first, facts);
        } else {
            flood(a, nt_as_loop(cf)->body.first, facts & DIVERGENT);
            flood(a, nt_as_loop(cf)->continue_list.first, facts & DIVERGENT);
        }
    }
}

static void branch_apart(analysis *a, const nt_if *nif) {
    flood(a, nif->then_list.first, DIVERGENT | PARTIAL);
    flood(a, nif->else_list.first, DIVERGENT | PARTIAL);
    nt_foreach_phi(phi, nt_block_after(&nif->cf))
        diverge(a, phi);
}

/* ---- The whole function */

/* A phi's operand counts as read where the phi stands: lanes arrive there from different trips. */
static void note_escapes(analysis *a, const nt_instr *value) {
    const nt_loop_info *varying =
        nt_loop_within_depth(a->nest->innermost[value->block->index], a->varies[value->id]);
    nt_foreach_use(use, value) {
        const nt_block *block = use->user->block;
        for (const nt_loop_info *loop = varying; loop && !nt_loop_holds(loop, block);) {
            loop_state *state = &a->loops[loop->first];
            bool whole = !nt_loop_holds(loop->top, block);
            use_list *list = whole ? &state->stretch_escapes : &state->escapes;
            nt_push(a->arena, list, use);
            loop = (whole ? loop->top : loop)->parent;
        }
    }
}

static void link_stretches(analysis *a) {
    for (uint32_t i = 0; i < a->nest->num_loops; i++) {
        const nt_loop_info *loop = a->nest->loops[i];
        for (const nt_loop_info *part = loop->parent; part != loop->top->parent;
             part = part->top->parent)
            nt_push(a->arena, &a->loops[part->first].longer, &a->loops[loop->first]);
    }
}

static void seed(analysis *a) {
    nt_foreach_block(block, a->fn) {
        nt_foreach_instr(instr, block) {
            if (nt_has_def(instr) && nt_result_diverges(a->fn->shader, instr, 0))
                diverge(a, instr);
            else if (a->varies[instr->id])
                note_escapes(a, instr);
        }
    }
}

static void spread(analysis *a) {
    while (a->work.count) {
        const nt_instr *instr = nt_pop(&a->work);
        if (instr->kind == NT_KIND_JUMP)
            branch_apart(a, nt_as_if(instr->block->cf.next));
        nt_foreach_use(use, instr)
            read_divergent(a, use);
    }
}

static void set_mark(nt_function *fn, bool *mark, bool divergent) {
    if (*mark != divergent)
        nt_touch(fn);
    *mark = divergent;
}

static void mark_value(nt_function *fn, nt_instr *value, bool divergent) {
    if (divergent != !!(value->flags & NT_DIVERGENT)) {
        value->flags ^= NT_DIVERGENT;
        nt_touch(fn);
    }
    if (divergent && value->op == NT_INTR_decl_reg && !nt_index_value(value, NT_IDX_divergent) &&
        nt_find_index(value, NT_IDX_divergent))
        nt_set_index(value, NT_IDX_divergent, true);
}

static void write_marks(const analysis *a) {
    nt_function *fn = a->fn;
    nt_foreach_block(block, fn) {
        set_mark(fn, &block->divergent, a->blocks[block->index] & DIVERGENT);
        nt_foreach_instr(instr, block)
            mark_value(fn, instr, a->divergent[instr->id]);
    }
    for (uint32_t i = 0; i < a->nest->num_loops; i++) {
        const nt_loop_info *loop = a->nest->loops[i];
        set_mark(fn, &loop->loop->divergent, a->loops[loop->first].breaks_apart);
    }
    if (fn->divergence_info != NT_DIVERGENCE_ALL)
        nt_touch(fn);
    fn->divergence_info = NT_DIVERGENCE_ALL;
}

static analysis analyse(nt_arena *scratch, nt_function *fn) {
    uint32_t num_blocks = nt_cfg(fn)->num_blocks;
    analysis a = {.arena = scratch,
                  .fn = fn,
                  .nest = nt_loops(fn),
                  .varies = nt_variation_depths(scratch, fn),
                  .divergent = nt_new_array(scratch, bool, fn->num_ids),
                  .divergent_srcs = nt_new_array(scratch, uint32_t, fn->num_ids),
                  .blocks = nt_new_array(scratch, uint8_t, num_blocks),
                  .loops = nt_new_array(scratch, loop_state, num_blocks)};
    link_stretches(&a);
    seed(&a);
    spread(&a);
    return a;
}

void nt_mark_divergence(nt_arena *scratch, nt_function *fn) {
    analysis a = analyse(scratch, fn);
    write_marks(&a);
}

const nt_divergence *nt_find_divergence(nt_function *fn) {
    nt_cached *cached = &fn->cached[NT_ANALYSIS_DIVERGENCE];
    if (nt_cached_at(cached, fn->epoch))
        return cached->result;
    analysis a = analyse(&cached->arena, fn);
    uint32_t num_blocks = nt_cfg(fn)->num_blocks;
    nt_divergence *found = nt_new(&cached->arena, nt_divergence);
    *found = (nt_divergence){.values = a.divergent,
                             .blocks = nt_raw_array(&cached->arena, bool, num_blocks),
                             .loops = nt_raw_array(&cached->arena, bool, num_blocks)};
    for (uint32_t i = 0; i < num_blocks; i++) {
        found->blocks[i] = a.blocks[i] & DIVERGENT;
        found->loops[i] = a.loops[i].breaks_apart;
    }
    return cached->result = found;
}
