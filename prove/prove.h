/* The things that nir-prove judges, and its verdicts. */
#pragma once

#include "prove/smt/solver.h"
#include "prove/tester.h"

typedef enum verdict { PROVED, TESTED, REFUTED, UNKNOWN, NUM_VERDICTS } verdict;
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
    nt_op op; /* of the others */

    verdict verdict;
    nt_buf detail;          /* why it is not proved; of a refuted claim, the inputs */
    counterexample example; /* of a refuted rule */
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
extern const char *const verdict_names[NUM_VERDICTS];
