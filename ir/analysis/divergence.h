/* Which values, blocks and loops may differ between the lanes of a subgroup. */
#pragma once

#include "ir/ir.h"

/* Sets NT_DIVERGENT on values and `divergent` on blocks and loops, and makes the function print
 * its marks. It counts as an edit only if a mark changed. The function must be structured. */
void nt_mark_divergence(nt_arena *scratch, nt_function *fn);
