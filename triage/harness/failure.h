/* What went wrong in a pipeline, and when two failures are the same one. */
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
    uint64_t line;    /* of the changed instruction in the source, or 0 */
    uint64_t work;    /* that the checker needed to see the difference */
    uint64_t command; /* the hash of what an `exec` step runs, or 0 */
    char pass[64], code[64], function[128];
    char what[128]; /* the kind of change, or the rule */
    char instr[256], reason[256];
} nt_failure;

/* Copies as much as fits; NULL is the empty text. */
#define NT_SET_TEXT(field, text) nt_set_text(field, sizeof(field), text)
void nt_set_text(char *field, size_t size, const char *text);

/* What to call a step: the value of its option `name`, or else its pass's name. */
const char *nt_step_label(const nt_step *step);
void nt_failure_set_pass(nt_failure *failure, const nt_step *step);
/* Copies the verdict on a step, and returns its outcome. */
nt_outcome nt_failure_set_verdict(nt_failure *failure, const nt_transition *step);
/* Whether both are the same kind of failure, in the same pass. A reducer keeps this, and a fuzzer
 * groups by it. */
bool nt_failures_match(const nt_failure *a, const nt_failure *b);
/* "licm: differs [value] at hoisted". */
void nt_failure_describe(const nt_failure *failure, nt_buf *out);

/* Appends the line of a dead program's standard error that tells its crash from others, without
 * what changes from run to run. False if there is none. */
bool nt_find_assertion(nt_span errors, bool aborted, nt_buf *out);
