/* What peephole-select may run on both paths of an if, and what that costs. */
#pragma once

#include "passes/pass.h"

#define NT_SELECT_ALL INT64_MAX

typedef struct nt_select_options {
    int64_t limit;
    bool indirect_load_ok, expensive_alu_ok, discard_ok;
} nt_select_options;

/* The arms of one if, as they are added up. */
typedef struct nt_select_cost {
    nt_select_options opts; /* as the if's hint changes them */
    int64_t counted;
    /* Once an arm is refused: why, and the instruction at fault if one is. */
    const char *why;
    const nt_instr *culprit;
} nt_select_cost;

nt_select_cost nt_select_cost_of(const nt_if *nif, const nt_select_options *opts);
/* Adds the instructions of `arm`, whose if is followed by `join`. False if they must stay. */
bool nt_select_add_arm(nt_select_cost *cost, const nt_block *arm, const nt_block *join);
