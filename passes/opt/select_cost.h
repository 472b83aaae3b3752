/* What peephole-select may run on both paths of an if, and what that costs. */
#pragma once

#include "passes/pass.h"

#define NT_SELECT_ALL INT64_MAX

typedef struct nt_select_options {
    int64_t limit;
    bool indirect_load_ok, expensive_alu_ok, discard_ok;
} nt_select_options;

/* Instructions in a row that have left the arms of an if with this hint. An if around it with the
 * same hint need not look at them again, which keeps a deep nest linear. Zeroed is none. */
typedef struct nt_select_run {
    const nt_instr *first, *last;
    int64_t counted;
    nt_hint hint;
} nt_select_run;

/* The arms of one if, as they are added up. */
typedef struct nt_select_cost {
    nt_select_options opts; /* as the if's hint changes them */
    int64_t counted;
    bool has_kills;
    bool has_guarded_loads; /* which only limit=all moves */
    /* Once an arm is refused: why, and the instruction at fault. */
    const char *why;
    const nt_instr *culprit;
} nt_select_cost;

nt_select_cost nt_select_cost_of(const nt_if *nif, const nt_select_options *opts);
/* Adds the instructions of `arm`, whose if is followed by `join`. False if they must stay. `known`
 * is NULL, or a run that may lie in the arm. */
bool nt_select_add_arm(nt_select_cost *cost, const nt_block *arm, const nt_block *join,
                       const nt_select_run *known);
