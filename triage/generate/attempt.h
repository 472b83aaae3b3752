/* Tries one case, and turns one that fails into a small test. */
#pragma once

#include "parser/parser.h"
#include "triage/generate/cases.h"
#include "triage/generate/faults.h"
#include "triage/harness/pipeline_search.h"

/* ---- attempt.c, which runs passes, and so belongs in a process that may die. */

typedef struct nt_case_result {
    nt_failure failure;
    nt_suspects suspects;
    nt_fuzz_firing firing;
    nt_aim aim;
} nt_case_result;

/* The few inputs with which a case is tried. `trials` is the user's number, or 0. */
nt_check_options nt_quick_options(const nt_fuzz_case *of, uint32_t trials);
/* `search` has the user's pipeline, if there is one. `result` must be zeroed; all but its `failure`
 * is kept up to date, in case the process dies. */
void nt_attempt_case(const nt_fuzz_plan *plan, nt_fuzz_case *made, nt_pipeline_search search,
                     nt_case_result *result);
/* Whether the single changes of the guilty pass can be searched. Mesa's make but one. */
bool nt_can_narrow(const nt_fuzz_plan *plan, const nt_failure *failure);

/* ---- isolate.c, which leaves the running of passes to its host. */

typedef struct nt_fuzz_test nt_fuzz_test;
typedef void nt_fuzz_job(void *state, nt_pipeline_search *search, nt_buf *output);

typedef struct nt_fuzz_host {
    void *data;
    const nt_fuzz_plan *plan;
    const nt_parse_options *parse;
    /* Runs `job` in another process, with test->search and with `test` as its state, which is
     * copied back. Returns where the search ended. `output` may be NULL. */
    nt_failure (*run)(nt_fuzz_test *test, nt_fuzz_job *job, nt_buf *output);
    /* A smaller shader that fails alike. */
    nt_shader *(*shrink)(nt_fuzz_test *test);
} nt_fuzz_host;

/* A shader and a pipeline that fails on it. It owns both. */
struct nt_fuzz_test {
    const nt_fuzz_host *host;
    nt_shader *shader;
    nt_buf pipeline_text;
    nt_pipeline *pipeline; /* parsed when it is first needed */
    nt_pipeline_search search;
    nt_failure failure;
    nt_op_set cause;
};

/* Whether it fails as `failure` says, which is then brought up to date. */
bool nt_fuzz_test_fails(nt_fuzz_test *test);
/* Shrinks the pipeline and the shader of a failing test, and narrows `cause`, which must hold all
 * the operations of the guilty pass's input. */
void nt_fuzz_test_reduce(nt_fuzz_test *test);
void nt_fuzz_test_free(nt_fuzz_test *test);
