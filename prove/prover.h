/* What is known of one rule while it is judged: rule.c tests it, and solve.c asks the solver. */
#pragma once

#include "prove/prove.h"

/* The first failure of one kind. */
typedef struct finding {
    bool found;
    counterexample example;
} finding;

typedef struct prover {
    const settings *settings;
    claim *claim;
    nt_arena scratch;
    instance_list open; /* those that are neither proved nor known to fail */
    nt_buf why_open;
    uint64_t compared;
    finding refuted, excused, one_bit;
} prover;

/* ---- rule.c */

/* Tests one input, and keeps a failure. */
outcome try_input(prover *p, const instance *in, const inputs *values);

/* ---- solve.c */

/* Takes from `open` what the solver settles. */
void solve(prover *p);
/* For a rule that is loose: looks for a failure that nothing excuses. */
void seek_large_error(prover *p);
/* Whether some input meets the rule's conditions and has a defined result. */
nt_truth can_fire(prover *p, const instance_list *all);
