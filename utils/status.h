/* Which status wins when a run has several. */
#pragma once

#include "utils/base.h"

/* Invalid IR, then differs, bad input, inconclusive. */
static inline nt_status nt_worse_status(nt_status a, nt_status b) {
    static const int rank[] = {
        [NT_INCONCLUSIVE] = 1, [NT_BAD_INPUT] = 2, [NT_DIFFERS] = 3, [NT_INVALID_IR] = 4};
    return rank[b] > rank[a] ? b : a;
}
