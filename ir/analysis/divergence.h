/* Which values, blocks and loops may differ between the lanes of a subgroup. */
#pragma once

#include "ir/ir.h"

/* Sets NT_DIVERGENT on values and `divergent` on blocks and loops, and makes the function print
 * its marks. It counts as an edit only if a mark changed. The function must be structured.
 *
 * A register's `divergent=0` is believed only in a function that had marks already. In any other
 * it means nothing, and is raised unless all lanes always store one value together. */
void nt_mark_divergence(nt_arena *scratch, nt_function *fn);

typedef struct nt_divergence {
    const bool *values; /* by nt_instr.id */
    bool *blocks;       /* by nt_block.index */
    bool *loops;        /* by the index of the header */
} nt_divergence;

/* What nt_mark_divergence would mark, with the function left as it is. Outdated by any edit. */
const nt_divergence *nt_find_divergence(nt_function *fn);

/* Whether the result can differ between lanes, given a bit for each operand that does. Phis and
 * registers also depend on control flow, which this does not see. */
bool nt_result_diverges(const nt_shader *shader, const nt_instr *instr, uint32_t divergent_srcs);
