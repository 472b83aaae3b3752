/* What the control-flow tree implies about the order of blocks and the edges between them. */
#include "ir/ir.h"

nt_block *nt_block_prev(const nt_block *block) {
    const nt_cf *prev = block->cf.prev;
    if (prev && prev->kind == NT_CF_BLOCK)
        return nt_as_block(prev);
    if (prev && prev->kind == NT_CF_IF)
        return nt_last_block(&nt_as_if(prev)->else_list);
    if (prev) {
        const nt_loop *loop = nt_as_loop(prev);
        return nt_last_block(loop->continue_list.first ? &loop->continue_list : &loop->body);
    }
    const nt_cf *owner = nt_parent(&block->cf);
    if (!owner)
        return NULL;
    const nt_cf_list *first =
        owner->kind == NT_CF_IF ? &nt_as_if(owner)->then_list : &nt_as_loop(owner)->body;
    return block->cf.list == first ? nt_block_before(owner) : nt_last_block(first);
}

nt_loop *nt_enclosing_loop(const nt_cf *cf) {
    do
        cf = nt_parent(cf);
    while (cf && cf->kind != NT_CF_LOOP);
    return (nt_loop *)cf;
}

nt_block *nt_continue_target(const nt_loop *loop) {
    return nt_first_block(loop->continue_list.first ? &loop->continue_list : &loop->body);
}

static unsigned fall_through(const nt_block *block, nt_block *successors[2]) {
    const nt_cf *next = block->cf.next, *owner = nt_parent(&block->cf);
    if (next && next->kind == NT_CF_IF) {
        successors[0] = nt_first_block(&nt_as_if(next)->then_list);
        successors[1] = nt_first_block(&nt_as_if(next)->else_list);
        return 2;
    }
    if (next)
        successors[0] = nt_block_next(block);
    else if (!owner)
        successors[0] = block == block->fn->end ? NULL : block->fn->end;
    else if (owner->kind == NT_CF_IF)
        successors[0] = nt_block_after(owner);
    else if (block->cf.list == &nt_as_loop(owner)->body)
        successors[0] = nt_continue_target(nt_as_loop(owner));
    else
        successors[0] = nt_first_block(&nt_as_loop(owner)->body);
    return successors[0] != NULL;
}

unsigned nt_block_successors(const nt_block *block, nt_block *successors[2]) {
    successors[0] = successors[1] = NULL;
    const nt_loop *loop;
    switch (block->last->op) {
    case NT_JUMP_fall: return fall_through(block, successors);
    case NT_JUMP_break:
    case NT_JUMP_continue:
        if (!(loop = nt_enclosing_loop(&block->cf)))
            return 0;
        successors[0] =
            block->last->op == NT_JUMP_break ? nt_block_after(&loop->cf) : nt_continue_target(loop);
        return 1;
    case NT_JUMP_goto: successors[0] = block->targets[0]; return 1;
    case NT_JUMP_goto_if:
        successors[0] = block->targets[0];
        successors[1] = block->targets[1];
        return 2;
    default: successors[0] = block->fn->end; return 1;
    }
}
