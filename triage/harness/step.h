/* One step from a shader to the next, with the verdict on it. Both bisectors produce these, and the
 * reports are made from them. */
#pragma once

#include "triage/harness/proof.h"

typedef enum nt_outcome {
    NT_OUTCOME_FIRST, /* there is nothing before it */
    NT_OUTCOME_UNCHANGED,
    NT_OUTCOME_SAME,
    NT_OUTCOME_UNCHECKED,
    /* The rest are failures. */
    NT_OUTCOME_DIFFERS,
    NT_OUTCOME_INVALID,
    NT_OUTCOME_ERROR, /* the pass reported one */
    NT_OUTCOME_CRASH,
    NT_OUTCOME_HANG,
    NT_NUM_OUTCOMES,
} nt_outcome;

static inline bool nt_is_failure(nt_outcome outcome) {
    return outcome >= NT_OUTCOME_DIFFERS;
}

const char *nt_outcome_name(nt_outcome outcome);
nt_status nt_outcome_status(nt_outcome outcome);

/* Zeroed is empty. It owns the shaders, either of which may be NULL; texts are in `arena`. */
typedef struct nt_transition {
    uint64_t number;  /* of the dump in a log, or of the step in a run */
    uint64_t line;    /* of the dump, or 0 */
    uint64_t history; /* which shader of the log it belongs to, from 1; or 0 */
    const char *pass;
    nt_outcome outcome;
    const char *code;   /* the verifier's code or the checker's cause; or NULL */
    const char *reason; /* one line, for a failure or an unchecked step; or NULL */
    const char *hint;   /* one line, if another pass than the one named may be guilty; or NULL */
    nt_shader *before, *after;
    nt_check_result check; /* has no reason unless the built-in checker ran */
    nt_check_options checked_with;
    nt_diags diags;
    nt_arena arena;
} nt_transition;

static inline bool nt_is_trusted(const nt_transition *step) {
    return step->outcome == NT_OUTCOME_SAME && step->check.cause == NT_CAUSE_TRUSTED;
}

/* What a few tracked runs of one shader show. */
typedef struct nt_definedness {
    bool undefined_behaviour, undefined_result, endless;
    uint64_t work;
} nt_definedness;

/* `max_work` is as in nt_check_options. */
nt_definedness nt_probe_definedness(nt_shader *shader, uint64_t max_work);

void nt_transition_free(nt_transition *step);
/* Sets the outcome, with copies of the texts. */
void nt_transition_decide(nt_transition *step, nt_outcome outcome, const char *code,
                          const char *reason);
/* The same, with the code and message of the first error in `diags`. */
void nt_transition_blame_error(nt_transition *step, nt_outcome outcome);

/* Answers "is it still bad?". Zeroed is the built-in checker with its defaults. */
typedef struct nt_oracle {
    nt_check_options options;
    /* In place of the checker, if set; it may be called on several threads at once. It appends the
     * reason for any verdict but "same". */
    nt_verdict (*compare)(void *data, nt_shader *before, nt_shader *after, nt_buf *reason);
    void *data;
    const nt_prover *prover; /* to ask after the checker, or NULL */
} nt_oracle;

/* Verifies `after`; if it is not valid, the outcome says so. */
bool nt_transition_verify(nt_transition *step);
/* Compares two valid shaders. */
void nt_transition_compare(nt_transition *step, const nt_oracle *oracle);
