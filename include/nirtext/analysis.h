/* What a pass must know before it moves, merges or removes something.
 *
 * Analyses are computed when first asked for and kept until an edit outdates them, so their answers
 * are always current. Dominance and loops outlast every edit but those to control flow. Divergence
 * is outdated by any edit: ask all your questions first if the function is large.
 *
 * Each of these needs valid IR. About an instruction that has been removed, the answer is false. */
#pragma once

#include <nirtext/walk.h>

NT_BEGIN_DECLARATIONS

/* ---- What may move */

/* Whether the result depends on the operands and fields alone, and nothing else happens. Such an
 * instruction may be merged with an equal one, and moved past any other or into an if. False for
 * loads of memory that may be written, and for all that nt_instr_reads_other_lanes. */
NT_API bool nt_instr_can_reorder(const nt_instr *instr);
/* Whether it can be reordered, and may also run where it did not run before. */
NT_API bool nt_instr_can_speculate(const nt_instr *instr);
/* True for subgroup operations, derivatives, textures with an implicit level of detail, and
 * operations that the library does not know. The result depends on which lanes are active. */
NT_API bool nt_instr_reads_other_lanes(const nt_instr *instr);

/* ---- Divergence. In a function with `goto`, everything is divergent. */

/* Whether the value may differ between the lanes of a subgroup. */
NT_API bool nt_instr_is_divergent(const nt_instr *instr);
/* Whether the block may run without some of the lanes that entered the function. */
NT_API bool nt_block_is_divergent(const nt_block *block);
/* Whether lanes may leave the loop on different trips. */
NT_API bool nt_loop_is_divergent(const nt_loop *loop);

/* ---- Dominance. See also nt_block_dominates. */

NT_API bool nt_block_is_reachable(const nt_block *block);
/* NULL for the first block and for one that cannot be reached. */
NT_API nt_block *nt_block_get_immediate_dominator(const nt_block *block);
/* The nearest block that dominates both. One that is NULL or cannot be reached is ignored. */
NT_API nt_block *nt_block_get_common_dominator(nt_block *a, nt_block *b);
/* Whether `a` has run whenever `b` is reached. An instruction does not dominate itself. */
NT_API bool nt_instr_dominates(const nt_instr *a, const nt_instr *b);
/* The instruction before which the value must be ready: the user or, for a phi's operand, the
 * terminator of the predecessor. */
NT_API nt_instr *nt_use_get_place(const nt_use *use);

/* ---- Loops */

/* At any depth. */
NT_API bool nt_loop_contains(const nt_loop *loop, const nt_block *block);
/* 1 for an outermost loop; 0 for NULL. */
NT_API unsigned nt_loop_get_depth(const nt_loop *loop);
/* The most times that the loop goes back to its header. False if that is not known, or is above
 * `limit`. It takes time in proportion to the answer. */
NT_API bool nt_loop_get_max_trips(const nt_loop *loop, uint32_t limit, uint32_t *trips);

NT_END_DECLARATIONS
