/* Edits that move or drop whole blocks, jumps included. ir/edit.h cuts between instructions and
 * leaves a list's last terminator where it is; here terminators travel with their blocks, so the
 * phis that they feed need no change. */
#pragma once

#include "ir/edit.h"

/* Replaces each phi of `block` by its operand for `edge`, or by an undef if it has none. */
void nt_resolve_phis(nt_block *block, const nt_instr *edge);
/* Deletes the code in `list`, which is left with no block. */
void nt_drop_list(nt_cf_list *list);
/* Deletes what follows `block` in its list. The block must end in a jump. */
void nt_cut_after(nt_block *block);
/* Deletes `block`, which must be unreachable, and the rest of its list, but for the terminator of
 * the last block. */
void nt_clear_from(nt_block *block);
/* Moves the code of `from` to the end of `to`, whose last block must fall through. `from` is left
 * with no block, and must not start with a phi. */
void nt_append_list(nt_cf_list *to, nt_cf_list *from);
/* Puts `kept` in the place of its owner: an arm of an if, or the body of a loop that has no break
 * and no continue. If it ends in a jump, the code after the owner goes. Returns the block in which
 * the kept code now starts. */
nt_block *nt_dissolve(nt_cf_list *kept);
/* Replaces an if by its arms, one after the other. Each is one block that falls through, and no phi
 * follows the if. */
void nt_run_both_arms(nt_if *nif);

/* How deep ifs and loops are nested in `list`, and how many hold `cf`. */
unsigned nt_nesting_in(const nt_cf_list *list);
unsigned nt_nesting_around(const nt_cf *cf);
/* Whether the innermost loop around `cf` holds it in its continue construct. */
bool nt_in_continue_construct(const nt_cf *cf);

static inline bool nt_leaves_function(const nt_block *block) {
    nt_op jump = block->last->op;
    return jump == NT_JUMP_return || jump == NT_JUMP_halt || jump == NT_JUMP_abort;
}

/* The two lists of an if or a loop. */
static inline nt_cf_list *nt_first_list(const nt_cf *cf) {
    return cf->kind == NT_CF_IF ? &nt_as_if(cf)->then_list : &nt_as_loop(cf)->body;
}
static inline nt_cf_list *nt_second_list(const nt_cf *cf) {
    return cf->kind == NT_CF_IF ? &nt_as_if(cf)->else_list : &nt_as_loop(cf)->continue_list;
}

/* The ifs and loops directly in a list, which may have no block. */
#define nt_foreach_construct(node, list)                                                           \
    for (nt_cf *node = (list)->first ? (list)->first->next : NULL; node; node = node->next->next)
