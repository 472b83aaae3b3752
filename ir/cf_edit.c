/* Edits to the control-flow tree. All of them come down to splitting and joining blocks, and to
 * moving runs of nodes between lists. */
#include "ir/edit.h"

static void touch_cf(nt_function *fn) {
    fn->epoch++;
    fn->cf_epoch++;
}

/* Links the chain from `first` to `last` into `list` after `prev`, or at the front. */
static void link_nodes(nt_cf_list *list, nt_cf *prev, nt_cf *first, nt_cf *last) {
    for (nt_cf *node = first; node->list = list, node != last; node = node->next)
        ;
    nt_cf **forward = prev ? &prev->next : &list->first;
    first->prev = prev;
    last->next = *forward;
    *(last->next ? &last->next->prev : &list->last) = last;
    *forward = first;
}

static void unlink_nodes(nt_cf *first, nt_cf *last) {
    nt_cf_list *list = first->list;
    *(first->prev ? &first->prev->next : &list->first) = last->next;
    *(last->next ? &last->next->prev : &list->last) = first->prev;
}

static void *add_node(nt_function *fn, nt_cf_list *list, nt_cf *prev, nt_cf_kind kind,
                      size_t size) {
    nt_cf *node = nt_arena_zeroed(&fn->shader->arena, size);
    node->kind = kind;
    node->offset = NT_NO_OFFSET;
    if (list)
        link_nodes(list, prev, node, node);
    touch_cf(fn);
    return node;
}

static nt_block *add_block(nt_function *fn, nt_cf_list *list, nt_cf *prev) {
    nt_block *block = add_node(fn, list, prev, NT_CF_BLOCK, sizeof *block);
    block->fn = fn;
    return block;
}

static nt_if *add_if(nt_function *fn, nt_cf_list *list, nt_cf *prev) {
    nt_if *nif = add_node(fn, list, prev, NT_CF_IF, sizeof *nif);
    nif->then_list.owner = nif->else_list.owner = &nif->cf;
    return nif;
}

static nt_loop *add_loop(nt_function *fn, nt_cf_list *list, nt_cf *prev) {
    nt_loop *loop = add_node(fn, list, prev, NT_CF_LOOP, sizeof *loop);
    loop->body.owner = loop->continue_list.owner = &loop->cf;
    return loop;
}

/* Makes the chain from `first` to `last` the contents of `block`. */
static void adopt(nt_block *block, nt_instr *first, nt_instr *last) {
    block->first = first;
    block->last = last;
    for (nt_instr *instr = first; instr; instr = instr->next)
        instr->block = block;
}

nt_block *nt_append_block(nt_function *fn, nt_cf_list *list) {
    nt_block *block = add_block(fn, list, list ? list->last : NULL);
    nt_instr *fall = nt_instr_new(fn, NT_JUMP_fall, 0, 0, 0);
    adopt(block, fall, fall);
    return block;
}

nt_if *nt_append_if(nt_function *fn, nt_cf_list *list) {
    return add_if(fn, list, list->last);
}

nt_loop *nt_append_loop(nt_function *fn, nt_cf_list *list) {
    return add_loop(fn, list, list->last);
}

/* Whether the run that ends at `back` is no longer than the one that starts at `front`. */
static bool earlier_is_shorter(const nt_instr *back, const nt_instr *front) {
    for (; back && front; back = back->prev)
        front = front->next;
    return !back;
}

nt_block *nt_split_before(nt_instr *at) {
    assert(!nt_is_phi(at) && !at->block->fn->unstructured);
    nt_block *block = at->block;
    nt_instr *fall = nt_instr_new(block->fn, NT_JUMP_fall, 0, 0, 0);
    nt_insert_before(at, fall);
    fall->offset = at->offset;
    fall->next = at->prev = NULL;
    bool move_earlier = earlier_is_shorter(fall, at);
    nt_block *added =
        add_block(block->fn, block->cf.list, move_earlier ? block->cf.prev : &block->cf);
    added->cf.offset = block->cf.offset;
    added->divergent = block->divergent;
    if (move_earlier) {
        adopt(added, block->first, fall);
        block->first = at;
    } else {
        adopt(added, at, block->last);
        block->last = fall;
    }
    return fall->block;
}

nt_block *nt_join_with_next(nt_block *block) {
    nt_block *next = nt_as_block(block->cf.next);
    nt_instr *dropped = block->last, *seam = next->first;
    bool move_earlier = earlier_is_shorter(dropped, seam);
    nt_block *kept = move_earlier ? next : block, *gone = move_earlier ? block : next;
    for (nt_instr *instr = gone->first; instr; instr = instr->next)
        instr->block = kept;
    dropped->next = seam;
    seam->prev = dropped;
    kept->first = block->first;
    kept->last = next->last;
    nt_remove(dropped);
    unlink_nodes(&gone->cf, &gone->cf);
    touch_cf(kept->fn);
    return kept;
}

nt_if *nt_insert_if(nt_instr *at, nt_instr *condition) {
    nt_block *before = nt_split_before(at);
    nt_if *nif = add_if(before->fn, before->cf.list, &before->cf);
    nif->cf.offset = at->offset;
    nt_set_condition(before->last, condition);
    nt_append_block(before->fn, &nif->then_list);
    nt_append_block(before->fn, &nif->else_list);
    return nif;
}

nt_loop *nt_insert_loop(nt_instr *at) {
    nt_block *before = nt_split_before(at);
    nt_loop *loop = add_loop(before->fn, before->cf.list, &before->cf);
    loop->cf.offset = at->offset;
    nt_append_block(before->fn, &loop->body);
    return loop;
}

nt_cf_list *nt_extract(nt_instr *first, nt_instr *end) {
    nt_instr *seam = nt_split_before(first)->last;
    nt_block *last = nt_split_before(end);
    nt_cf *start = seam->block->cf.next;
    nt_cf_list *code = nt_new(&last->fn->shader->arena, nt_cf_list);
    assert(start->list == last->cf.list);
    unlink_nodes(start, &last->cf);
    link_nodes(code, NULL, start, &last->cf);
    nt_join_with_next(seam->block);
    return code;
}

void nt_insert_code(nt_instr *at, nt_cf_list *code) {
    nt_instr *last = nt_last_block(code)->last;
    if (code->first == code->last) {
        /* Splitting and joining would walk half of the block that `at` is in, for each insertion.
         */
        nt_foreach_instr(instr, last->block)
            nt_move_before(at, instr);
        last->block = NULL;
        *code = (nt_cf_list){0};
        return;
    }
    nt_block *before = nt_split_before(at);
    link_nodes(before->cf.list, &before->cf, code->first, code->last);
    *code = (nt_cf_list){0};
    nt_join_with_next(before);
    nt_join_with_next(last->block);
}

static void leave_phis(nt_block *successor, const nt_instr *edge) {
    nt_foreach_phi(phi, successor) {
        nt_use *use = nt_phi_operand(phi, edge);
        if (use)
            nt_phi_remove(phi, use);
    }
}

void nt_delete_code(nt_instr *first, nt_instr *end) {
    nt_function *fn = first->block->fn;
    for (nt_block *block = first->block; block != end->block; block = nt_block_next(block)) {
        nt_block *successors[2];
        if (nt_block_jumps(block) && nt_block_successors(block, successors))
            leave_phis(successors[0], block->last);
    }
    nt_block *start = nt_first_block(nt_extract(first, end));
    for (nt_block *block = start; block; block = nt_block_next(block)) {
        nt_foreach_instr_and_jump(instr, block) {
            instr->block = NULL;
            nt_foreach_operand(use, instr)
                nt_set_use(use, NULL);
        }
    }
    for (nt_block *block = start; block; block = nt_block_next(block)) {
        nt_foreach_instr(instr, block) {
            if (instr->uses)
                nt_replace_uses(instr, nt_new_undef(fn, instr->bit_size, instr->num_components));
        }
    }
}

/* Lets the later, unreachable block's terminator take over the jump that ends `from`. */
static void hand_over_jump(nt_block *from, nt_block *to) {
    nt_block *successors[2];
    for (unsigned i = nt_block_successors(to, successors); i--;)
        leave_phis(successors[i], to->last);
    to->last->op = from->last->op;
    if (!nt_block_successors(from, successors))
        return;
    nt_foreach_phi(phi, successors[0])
        nt_phi_operand(phi, from->last)->edge = to->last;
}

void nt_delete_cf(nt_cf *cf) {
    nt_block *before = nt_block_before(cf), *after = nt_block_after(cf);
    if (nt_block_jumps(before))
        hand_over_jump(before, after);
    nt_delete_code(before->last, nt_block_jumps(before) ? after->last : after->first);
}

void nt_set_jump(nt_block *block, nt_op jump) {
    nt_block *old[2], *now[2];
    nt_block_successors(block, old);
    block->last->op = (uint16_t)jump;
    nt_block_successors(block, now);
    touch_cf(block->fn);
    for (unsigned i = 0; i < 2; i++) {
        if (old[i] == now[i])
            continue;
        if (old[i])
            leave_phis(old[i], block->last);
        if (!now[i])
            continue;
        nt_foreach_phi(phi, now[i])
            nt_phi_add(block->fn, phi, block->last,
                       nt_new_undef(block->fn, phi->bit_size, phi->num_components));
    }
}
