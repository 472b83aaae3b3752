/* Takes jumps out of structured code: the returns of a function, or the continues or the breaks of
 * one loop. What a jump skipped goes under an if, so control reaches the end of the list instead:
 *     if %0 { return }                      if %0 { } else { rest }
 *     rest                     becomes
 * The edits leave registers, and values that no longer dominate their uses. A pass does all its
 * lowering and then calls nt_restore_ssa once. */
#pragma once

#include "passes/ssa/ssa.h"

/* The jumps of that kind which leave `list`. */
unsigned nt_count_jumps(const nt_cf_list *list, nt_op jump);
/* Each jump may add a level of nesting. Whether that stays within NT_MAX_NESTING. */
bool nt_has_room_to_lower(const nt_cf_list *list, unsigned jumps);
/* `list` is the body of the function or the loop, and the jumps' target has no phis. Registers that
 * this declares are added to `regs`. */
void nt_lower_jumps(nt_arena *scratch, nt_cf_list *list, nt_op jump, nt_instr_list *regs);
void nt_restore_ssa(nt_arena *scratch, nt_function *fn, const nt_instr_list *regs);
