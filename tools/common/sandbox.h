/* Runs searches in a child process, so that a pass that crashes or never ends is a result like any
 * other. Time is the CPU's, and counted for each pass alone: a busy machine makes no hang. */
#pragma once

#include "tools/common/guard.h"
#include "triage/harness/pipeline_search.h"

typedef struct nt_sandbox {
    nt_pipeline_search search; /* but for `failure` and `around_pass`, which are the sandbox's */
    double seconds;            /* for one pass */
    bool quiet;                /* keeps the child's standard error from the user */
    nt_buf *output;            /* takes what the job appends; or NULL */
    nt_failure failure;
} nt_sandbox;

typedef void (*nt_sandbox_job)(void *state, nt_pipeline_search *search, nt_buf *output);

/* What the job writes to the `size` bytes of `state`, and to search->failure, is copied back even
 * if it dies. False if it did; the failure is then a crash or a hang. */
bool nt_sandbox_run(nt_sandbox *box, nt_sandbox_job job, void *state, size_t size);
/* How many threads may call nt_sandbox_run, for `wanted` as in nt_jobs_new. */
int64_t nt_sandbox_threads(int64_t wanted);
/* Finds the first bad step of the pipeline and, if `narrow`, its first bad change. */
nt_failure nt_sandbox_diagnose(const nt_sandbox *box, const nt_shader *shader, bool narrow);
