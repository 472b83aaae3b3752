/* Replaces one call by a copy of its callee. The pass (inline.c) chooses which, and when. */
#pragma once

#include "passes/ssa/ssa.h"

/* Zeroed but for `scratch`; its arrays are reused from call to call. */
typedef struct nt_inliner {
    nt_arena *scratch;
    nt_instr_list calls; /* those in the copied code are added here */
    nt_clone_map map;
    uint32_t num_instrs, num_vars; /* the sizes of the map's arrays */
} nt_inliner;

/* NULL if nt_inline_call can take it. */
const char *nt_why_not_inline(const nt_instr *call);
void nt_inline_call(nt_inliner *inliner, nt_instr *call);
