/* See reshape.h. */
#include "ir/reshape.h"

static void touch_cf(nt_function *fn) {
    nt_touch(fn);
    fn->cf_epoch++;
}

static nt_instr *undef_like(const nt_instr *instr) {
    return nt_new_undef(instr->block->fn, instr->bit_size, instr->num_components);
}

void nt_resolve_phis(nt_block *block, const nt_instr *edge) {
    nt_foreach_phi(phi, block) {
        const nt_use *use = nt_phi_operand(phi, edge);
        if (phi->uses)
            nt_replace_uses(phi, use && use->def != phi ? use->def : undef_like(phi));
        nt_remove(phi);
    }
}

/* ---- Dropping */

static void drop_edges(const nt_block *block) {
    nt_block *successors[2];
    for (unsigned i = nt_block_successors(block, successors); i--;) {
        nt_foreach_phi(phi, successors[i]) {
            /* Blocks are dropped last first, and operands tend to be in source order. */
            for (uint32_t k = phi->num_srcs; k--;) {
                if (phi->srcs[k].edge == block->last) {
                    nt_phi_remove(phi, &phi->srcs[k]);
                    break;
                }
            }
        }
    }
}

/* A user that is still there can no longer be reached. Most are content with an undef, but those
 * that need a deref go too. */
static void drop_instr(nt_instr *instr) {
    while (instr->uses) {
        nt_instr *user = instr->uses->user;
        if (nt_is_deref(instr) && !nt_is_phi(user) && user != instr)
            drop_instr(user);
        else
            nt_replace_uses(instr, undef_like(instr));
    }
    nt_remove(instr);
}

static void drop_instrs(const nt_block *block) {
    while (block->last->prev)
        drop_instr(block->last->prev);
}

/* Empties the blocks from `last` back to, but not including, `stop`. They stay in the tree. */
static void drop_blocks(const nt_block *stop, nt_block *last) {
    for (nt_block *block = last; block != stop; block = nt_block_prev(block)) {
        drop_edges(block);
        nt_set_condition(block->last, NULL);
        drop_instrs(block);
    }
    touch_cf(last->fn);
}

void nt_drop_list(nt_cf_list *list) {
    drop_blocks(nt_block_prev(nt_first_block(list)), nt_last_block(list));
    list->first = list->last = NULL;
}

void nt_cut_after(nt_block *block) {
    nt_cf_list *list = block->cf.list;
    drop_blocks(block, nt_last_block(list));
    nt_set_condition(block->last, NULL);
    block->cf.next = NULL;
    list->last = &block->cf;
}

void nt_clear_from(nt_block *block) {
    nt_cf_list *list = block->cf.list;
    nt_block *last = nt_last_block(list);
    drop_instrs(last);
    if (last == block)
        return;
    drop_blocks(nt_block_prev(block), nt_block_prev(last));
    last->cf.prev = block->cf.prev;
    *(block->cf.prev ? &block->cf.prev->next : &list->first) = &last->cf;
}

/* ---- Moving */

/* Links the nodes of `from` between `prev` and `next`, in place of whatever was there. */
static void splice(nt_cf *prev, nt_cf_list *from, nt_cf *next) {
    nt_foreach_cf(node, from)
        node->list = prev->list;
    prev->next = from->first;
    from->first->prev = prev;
    from->last->next = next;
    *(next ? &next->prev : &prev->list->last) = from->last;
    from->first = from->last = NULL;
    touch_cf(nt_as_block(prev)->fn);
}

void nt_append_list(nt_cf_list *to, nt_cf_list *from) {
    nt_block *last = nt_last_block(to);
    splice(&last->cf, from, NULL);
    nt_join_with_next(last);
}

nt_block *nt_dissolve(nt_cf_list *kept) {
    nt_cf *owner = kept->owner;
    nt_block *before = nt_block_before(owner), *last = nt_last_block(kept);
    nt_cf_list *other = kept == nt_first_list(owner) ? nt_second_list(owner) : nt_first_list(owner);
    if (other->first) {
        /* The tree must stay walkable until the owner is gone. */
        drop_blocks(nt_block_prev(nt_first_block(other)), nt_last_block(other));
    }
    nt_resolve_phis(nt_first_block(kept), before->last);
    nt_resolve_phis(nt_block_after(owner), last->last);
    nt_set_condition(before->last, NULL);
    splice(&before->cf, kept, owner->next);
    if (nt_block_jumps(last))
        nt_cut_after(last);
    else
        nt_join_with_next(last);
    return nt_join_with_next(before);
}

/* Puts an arm of one block between `before` and the block after it, and joins the first two. */
static nt_block *absorb(nt_block *before, nt_cf_list *arm) {
    if (nt_block_is_empty(nt_first_block(arm)))
        return before;
    splice(&before->cf, arm, before->cf.next);
    return nt_join_with_next(before);
}

void nt_run_both_arms(nt_if *nif) {
    nt_cf *before = nif->cf.prev, *after = nif->cf.next;
    before->next = after;
    after->prev = before;
    nt_join_with_next(absorb(absorb(nt_as_block(before), &nif->then_list), &nif->else_list));
}

/* ---- Nesting */

unsigned nt_nesting_in(const nt_cf_list *list) {
    unsigned deepest = 0;
    nt_foreach_construct(node, list) {
        unsigned first = nt_nesting_in(nt_first_list(node));
        unsigned second = nt_nesting_in(nt_second_list(node));
        deepest = NT_MAX(deepest, 1 + NT_MAX(first, second));
    }
    return deepest;
}

unsigned nt_nesting_around(const nt_cf *cf) {
    unsigned depth = 0;
    while ((cf = nt_parent(cf)))
        depth++;
    return depth;
}

bool nt_in_continue_construct(const nt_cf *cf) {
    while (nt_parent(cf) && nt_parent(cf)->kind == NT_CF_IF)
        cf = nt_parent(cf);
    return nt_parent(cf) && cf->list == nt_second_list(nt_parent(cf));
}
