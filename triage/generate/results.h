/* What a campaign has come to, for people and as JSON. */
#pragma once

#include "triage/generate/cases.h"
#include "triage/generate/faults.h"

/* A fault that has a test, however many cases show it. */
typedef struct nt_finding {
    const nt_fault *fault;
    nt_failure failure;   /* of the test */
    nt_gen_request from;  /* the first case */
    const char *pipeline; /* of that case */
    const char *file;     /* the test, or NULL if it could not be written */
    uint32_t num_instrs;
} nt_finding;

/* Zeroed is empty; free faults.arena. */
typedef struct nt_fuzz_results {
    uint64_t outcomes[NT_NUM_OUTCOMES]; /* counts of cases */
    uint64_t num_known;   /* failing cases that were set aside, and are not in those */
    nt_failure unchecked; /* the last case that was not checked for a stated reason */
    nt_faults faults;
    NT_VEC(nt_finding) findings;
} nt_fuzz_results;

void nt_results_count_passing(nt_fuzz_results *results, const nt_failure *ending);
/* Counts a failing case under its fault, or without one as not checked. False if it is no finding.
 */
bool nt_results_count(nt_fuzz_results *results, nt_fault *fault, nt_outcome outcome);
uint64_t nt_results_cases(const nt_fuzz_results *results);
/* Whether the campaign tested nothing: no pass fired, or no change could be compared. */
bool nt_results_are_empty(const nt_fuzz_results *results);
/* If over a tenth of the cases were not checked, appends a line with the reason of one. */
void nt_results_warn(const nt_fuzz_results *results, nt_buf *out);
/* The line of totals. */
void nt_results_describe(const nt_fuzz_results *results, nt_buf *out);
/* Members of a JSON object. */
void nt_results_json(const nt_fuzz_results *results, nt_buf *out);

void nt_finding_describe(const nt_finding *finding, nt_buf *out);
/* The comments of its test: the fault, and the nir-gen command that makes the first case. */
void nt_finding_comment(const nt_finding *finding, nt_buf *out);
