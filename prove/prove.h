/* The things that nir-prove judges, and its verdicts. */
#pragma once

#include "prove/smt/solver.h"
#include "prove/tester.h"

typedef enum verdict {
    PROVED,
    TESTED,
    REFUTED,
    UNKNOWN,
    /* Only of rules. The first four fail too, but need nobody's attention. */
    KNOWN,    /* Mesa marks it XFAIL */
    LOOSE,    /* every failure has an excuse */
    ONE_BIT,  /* it fails only on integers of one bit */
    ACCEPTED, /* it would be refuted, but the user lists it */
    REFUSED,  /* it has an error */
    NUM_VERDICTS,
} verdict;

/* For each question to the solver: about a second. */
enum { DEFAULT_EFFORT = NT_SMT_EFFORT_PER_SECOND };

typedef enum subject { RULE, RANGE_FACT, DEFINITION, NUM_SUBJECTS } subject;

typedef struct settings {
    nt_smt_solver solver;
    int64_t tests, seed;
    bool float_modes;
} settings;

typedef struct claim {
    subject subject;
    const char *name;
    const nt_rule_set *set; /* of a rule */
    const nt_rule *rule;
    bool is_accepted;
    nt_op op; /* of the others */

    verdict verdict;
    nt_buf detail; /* why it is not proved; of a claim that fails, the inputs */
    bool has_example;
    counterexample example;
    nt_arena arena; /* holds what the example points to */
} claim;

/* ---- rule.c */

void prove_rule(const settings *s, claim *c);

/* ---- facts.c */

/* Tests that the range analysis's result for the opcode holds what the evaluator computes. */
void check_range_fact(const settings *s, claim *c);
bool has_definition(nt_op op);
/* Tests that the solver, given the opcode's definition, computes what the evaluator does. */
void check_definition(const settings *s, claim *c);

/* ---- describe.c */

void describe_value(const result *value, unsigned channels, unsigned size, bool is_float,
                    nt_buf *out);
/* Appends ", with 32-bit denormals flushed" or the like; nothing for the default mode. */
void describe_mode(uint32_t controls, nt_buf *out);
void describe_inputs(const counterexample *example, nt_buf *out);
/* Append one line, and more for a refuted rule. */
void describe_claim(claim *c, nt_buf *out);
void describe_claim_json(claim *c, nt_buf *out);
/* Appends a rule that failed as an entry of a rule file, with the inputs in a comment. */
void describe_accepted(claim *c, nt_buf *out);
/* Appends the line `3 rules: 2 proved, ...`; nothing if there are none. */
void describe_counts(subject kind, const unsigned counts[NUM_VERDICTS], nt_buf *out);
extern const char *const verdict_names[NUM_VERDICTS];
