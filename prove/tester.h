/* Runs a rule on given values through the evaluator. Only this can refute a rule: what the solver
 * finds is replayed here. */
#pragma once

#include "prove/instance.h"

typedef struct result {
    uint64_t bits[NT_MAX_COMPONENTS];
    uint32_t undefined; /* by channel */
    uint32_t computed;  /* likewise: a float opcode made it, so a NaN may have any bits */
} result;

/* ---- machine.c */

typedef struct machine {
    instance in;
    view view;
    unsigned choices;
    bool shows_nan_bits;
    bool
        plain_nans; /* every NaN that is computed has the same bits, whatever the evaluator gives */
    struct step *steps; /* by node, from the pattern's root */
    result *results;    /* likewise */
    nt_rng *noise;      /* if set, every rounding errs by a few units in the last place */
    bool wavered;       /* under noise, the operands of a comparison changed their order */
} machine;

void start_machine(machine *m, const instance *in, nt_arena *arena);
/* Computes the tree at `root`, which is one of the rule's three. */
const result *run_tree(machine *m, uint32_t root, const inputs *values, unsigned choice);
/* Forgets what earlier noise did. NULL turns it off. */
void set_noise(machine *m, nt_rng *noise);
/* After the pattern has run: whether the predicates and the guard let the rule fire. */
bool may_fire(machine *m, const inputs *values);

static inline const result *result_at(const machine *m, const nt_node *node) {
    return &m->results[node - m->in.set->nodes - m->in.rule->pattern];
}

static inline const nt_node *root_of(const machine *m) {
    return &m->in.set->nodes[m->in.rule->pattern];
}

static inline unsigned root_size(const machine *m) {
    return nt_node_size(root_of(m), &m->in.sizes);
}

static inline unsigned classes_of(uint64_t bits, unsigned size) {
    return nt_range_of_value(bits, size).floats;
}

/* ---- test_rule.c */

/* In order of gravity. */
typedef enum outcome { NOT_COMPARED, AGREES, EXCUSED, DIFFERS } outcome;

typedef enum failure {
    DIFFERENT,
    OVERFLOWS, /* where the pattern is far from that */
    FARTHER,   /* from the exact result, which `contract` does not allow */
} failure;

typedef struct counterexample {
    instance in;
    inputs values;
    result pattern, replacement;
    failure failure;
    excuse excuse;
} counterexample;

/* `found` means something if the outcome is EXCUSED or DIFFERS. */
outcome test_rule(machine *m, const inputs *values, counterexample *found);
/* One bit pattern for all that the root's users cannot tell apart, other than NaNs. */
uint64_t as_seen(const machine *m, uint64_t bits);

/* ---- closeness.c. Both sides have just been run, and differ in `channels`. */

outcome test_inexact(machine *m, counterexample *example, uint32_t channels);
/* Whether the pattern met a NaN or an infinity, or a step left the range of the normal numbers. */
bool met_special_value(const machine *m);
/* Whether rounding explains the difference. It runs both sides again. */
bool is_rounding_error(machine *m, const counterexample *example, uint32_t channels);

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
    outcome worst;   /* `found` has the first such input */
    bool exhaustive; /* every input was tried, bit for bit */
    uint64_t compared;
} search_result;

/* Tries `count` / `divisor` inputs, or all there are if that is at most EXHAUSTIVE_FACTOR times
 * `count`. */
enum { EXHAUSTIVE_FACTOR = 16 };
search_result search(machine *m, uint64_t count, unsigned divisor, uint64_t seed,
                     counterexample *found);
