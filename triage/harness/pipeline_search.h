/* Runs a pipeline of our own passes in search of its first fault: the step, then the single change.
 * The shader given must be valid, and is not changed. */
#pragma once

#include "passes/manager.h"
#include "triage/harness/step.h"

/* Where a run is, and in the end where it failed. It is kept up to date as passes run and owns
 * nothing, so in memory shared with another process it also tells where that process died. */
typedef struct nt_failure {
    nt_outcome outcome;
    bool in_pass;  /* or in the verifier, on what the pass made */
    uint64_t step; /* counts calls of passes on the whole shader, from 1 */
    /* As opt-run's -opt-bisect-limit and -rewrite-limit count; `change` is 0 if none is known. */
    uint64_t pass_run, change;
    uint64_t line; /* of the changed instruction in the source, or 0 */
    uint64_t work; /* that the checker needed to see the difference */
    char pass[64], code[64], function[128];
    char what[128]; /* the kind of change, or the rule */
    char instr[256], reason[256];
} nt_failure;

/* Whether both are the same kind of failure, in the same pass. */
bool nt_failures_match(const nt_failure *a, const nt_failure *b);

typedef struct nt_pipeline_search {
    const nt_pipeline *pipeline;
    nt_oracle oracle;
    nt_failure *failure;
    bool only_verify; /* no shaders are compared */
    /* A failure that an earlier trial met, or NULL. That step is blamed, and not run. */
    const nt_failure *fatal;

    /* These may be NULL. */
    void *data;
    void (*on_step)(void *data, const nt_transition *step);
    void (*around_pass)(const struct nt_pipeline_search *search, bool entering);
} nt_pipeline_search;

/* Quick: verifies after each step, but compares only the last shader with the first. */
nt_outcome nt_search_end_to_end(const nt_pipeline_search *search, const nt_shader *shader);
/* Judges each step, so that no later one can hide a fault. True if one fails; it is then `bad`,
 * whose `pass` is the step as a pipeline. */
bool nt_search_find_step(const nt_pipeline_search *search, const nt_shader *shader,
                         nt_transition *bad);
/* Narrows that result. True if one change is to blame: `change` then has the shaders on its two
 * sides, and no verdict of its own. */
bool nt_search_find_change(const nt_pipeline_search *search, const nt_shader *shader,
                           const nt_transition *bad, nt_transition *change);
/* The last two in one, for a caller that wants only search->failure. True if a step fails. */
bool nt_search_diagnose(const nt_pipeline_search *search, const nt_shader *shader, bool narrow);
