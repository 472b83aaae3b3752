/* Runs a pipeline of our own passes in search of its first fault: the step, then the single change.
 * The shader given must be valid, and is not changed. */
#pragma once

#include "triage/harness/failure.h"

typedef struct nt_pipeline_search {
    const nt_pipeline *pipeline;
    nt_oracle oracle;
    nt_failure *failure;
    bool only_verify; /* no shaders are compared */
    /* A failure that an earlier search met, or NULL. That step is blamed, and not run. */
    const nt_failure *fatal;

    /* These may be NULL. */
    void *data;
    void (*on_step)(void *data, const nt_transition *step);
    void (*on_pass)(void *data, const char *pass, bool changed); /* in nt_search_end_to_end */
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
