/* Runs a rule on given values through the evaluator. Only this can refute a rule: what the solver
 * finds is replayed here. */
#pragma once

#include "prove/instance.h"

typedef struct result {
    uint64_t bits[NT_MAX_COMPONENTS];
    uint32_t undefined; /* by channel */
} result;

/* ---- machine.c */

typedef struct machine {
    instance in;
    view view;
    unsigned sign_choices;
    struct step *steps; /* by node, from the pattern's root */
    result *results;    /* likewise */
    nt_rng *noise;      /* if set, every rounding errs by a few units in the last place */
    bool wavered;       /* under noise, the operands of a comparison changed their order */
} machine;

void start_machine(machine *m, const instance *in, nt_arena *arena);
/* Computes the tree at `root`, which is one of the rule's three. */
const result *run_tree(machine *m, uint32_t root, const inputs *values, unsigned sign_choice);
/* Forgets what earlier noise did. NULL turns it off. */
void set_noise(machine *m, nt_rng *noise);
/* After the pattern has run: whether the predicates and the guard let the rule fire. */
bool may_fire(machine *m, const inputs *values);

static inline const result *result_at(const machine *m, const nt_node *node) {
    return &m->results[node - m->in.set->nodes - m->in.rule->pattern];
}

/* ---- test_rule.c */

typedef enum outcome { NOT_COMPARED, AGREES, DIFFERS, OVERFLOWS } outcome;

typedef struct counterexample {
    instance in;
    inputs values;
    result pattern, replacement;
    bool overflows;
} counterexample;

/* Fills `found` if the outcome is DIFFERS or OVERFLOWS. */
outcome test_rule(machine *m, const inputs *values, counterexample *found);

/* ---- samples.c */

/* The values on which code most often goes wrong, plainest first. */
unsigned num_edges(unsigned size, bool is_float);
uint64_t edge_value(unsigned index, unsigned size, bool is_float);
uint64_t generate_value(nt_rng *rng, unsigned size, bool is_float);
/* The same for inexact rules: floats on which little is lost to rounding, and a few large ones. */
unsigned num_plain_floats(void);
uint64_t plain_float(unsigned index, unsigned size);
uint64_t generate_plain_float(nt_rng *rng, unsigned size);

/* ---- search.c */

typedef struct search_result {
    bool refuted;
    bool exhaustive; /* every input was tried, bit for bit */
    uint64_t compared;
} search_result;

/* Tries `count` inputs, or all there are if that is at most EXHAUSTIVE_FACTOR times as many. */
enum { EXHAUSTIVE_FACTOR = 16 };
search_result search(machine *m, uint64_t count, uint64_t seed, counterexample *found);
