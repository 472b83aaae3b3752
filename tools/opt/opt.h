/* opt-run takes each shader of its input through the same steps, as a job:
 *
 *     feed.c      cuts the input into shaders, on the main thread
 *     job.c       parses, verifies, runs the passes and prints into buffers, on any thread
 *     results.c   writes the buffers out, in order, on the main thread
 *
 * A job reads the settings and writes only to itself, so the output does not depend on -j. */
#pragma once

#include <regex.h>

#include "tools/common/files.h"
#include "tools/common/guard.h"
#include "tools/common/progress.h"
#include "triage/harness/checked_step.h"
#include "utils/span.h"

#define NOT_GIVEN INT64_MIN
enum { LIST_ALL = -1 }; /* as a limit */

typedef enum print_changed { CHANGED_NO, CHANGED_YES, CHANGED_DIFF } print_changed;

typedef struct opt_flags {
    const char *output, *reproducer, *remarks[2]; /* of what was done, and of what was missed */
    bool disable_output, text, renumber, dot_cfg, dot_dom, format, lint_checks;
    bool verify_each, disable_verify, verify_roundtrip, split, verify_diagnostics;
    nt_texts print_before, print_after, disable;
    bool print_before_all, print_after_all, print_pipeline;
    int print_changed, print_passes, emits_gtest;
    bool stats, time_passes, expect_progress, expect_no_progress;
    bool check, check_divergence, json;
    int64_t repeat, pass_limit, rewrite_limit, trials, seed;
} opt_flags;

typedef NT_VEC(const nt_pass *) pass_set;

typedef struct opt_settings {
    nt_tool *tool;
    opt_flags flags;
    pass_set print_before, print_after, disabled;
    regex_t *remarks[2]; /* or NULL */
    int64_t clock_cost;  /* in nanoseconds; taken off each time that is measured */
} opt_settings;

/* What is timed: these, then each step of the pipeline by its index. */
enum { TIME_PARSE, TIME_VERIFY, TIME_PRINT, TIME_STEPS };

typedef struct opt_job {
    const opt_settings *settings;
    nt_chunk chunk; /* has no file in a job that only carries the reader's diagnostics */
    nt_parse_options parse;
    bool starts_case; /* a `// -----` came before it */
    nt_arena arena;

    /* While it runs. */
    nt_run run;
    nt_oracle oracle;
    nt_checked_step checked;
    nt_guard guard;
    nt_buf run_line; /* of the reproducer of the step that is running */
    uint64_t stopwatch;
    bool changed;    /* by any step so far */
    bool has_warned; /* that its checks say little */

    nt_status status;
    nt_diags diags;
    uint32_t num_parse_diags;
    nt_buf log; /* for standard error */
    /* Where in the log each diagnostic belongs; the rest go at its end. */
    NT_VEC(size_t) diag_offsets;
    nt_buf report; /* for standard output: the printing analyses, and JSON */
    nt_buf ir;
    nt_shader *unprinted; /* in place of `ir`, a result too large to hold as text as well */
    const char *verdict;  /* of -check; NULL if nothing was compared */
    nt_buf reproducer;
    nt_stats stats;
    int64_t *times; /* nanoseconds; NULL if nothing is timed */
} opt_job;

/* ---- job.c */

void run_job(opt_job *job);
void free_job(opt_job *job);
/* The log, to append to after the diagnostics so far. */
nt_buf *job_log(opt_job *job);

/* ---- watch.c: the flags that show what the passes do */

/* Sets the hooks and limits of job->run, all but those around a step. */
void watch_run(opt_job *job);
void show_start(opt_job *job, nt_shader *shader);
void show_before(opt_job *job, const nt_step *step, nt_shader *shader);
void show_after(opt_job *job, const nt_step *step, nt_shader *shader, bool changed);

/* ---- check.c: the flags that judge what the passes do. `step` is NULL for the input. */

nt_status check_roundtrip(opt_job *job, const nt_step *step, nt_shader *shader);
/* Reports the verdict of job->checked. */
nt_status check_behaviour(opt_job *job, const nt_step *step, nt_shader *shader);
nt_status check_marks(opt_job *job, const nt_step *step, nt_shader *shader);
/* Before a step: makes its test ready for the guard, since the pass may crash. */
void prepare_reproducer(opt_job *job);
void write_reproducer(opt_job *job);

/* ---- timing.c */

int64_t *new_times(const opt_settings *settings, nt_arena *arena);
int64_t cost_of_clock(void);
void start_timing(opt_job *job);
void stop_timing(opt_job *job, unsigned what);
/* Keeps a pass from being timed with analyses that something else has paid for. */
void forget_analyses(const opt_job *job, nt_shader *shader);
/* As run_job, as often as -repeat asks, keeping the least of each time. */
void run_timed_job(opt_job *job);
void add_times(const opt_settings *settings, int64_t *total, const int64_t *times);
void print_times(const opt_settings *settings, const int64_t *total, nt_buf *out);

/* ---- expect.c: -verify-diagnostics */

typedef struct expectations {
    const nt_source *source;
    NT_VEC(struct expectation) list;
    nt_arena arena;
} expectations;

/* Malformed ones are errors in `diags`. */
expectations read_expectations(const nt_source *source, nt_diags *diags);
/* Whether the diagnostic is one that was still expected. */
bool meet_expectation(expectations *expected, const nt_diag *diag);
/* Reports those that were never met, and frees them all. */
void close_expectations(expectations *expected, nt_diags *diags);

/* ---- results.c */

typedef struct opt_results {
    const opt_settings *settings;
    nt_output *output;
    nt_progress progress;
    nt_status status;
    expectations *expected; /* of the file that is being run, or NULL */
    bool reproduced, lost_log;
    nt_stats stats;
    int64_t *times;
} opt_results;

bool open_results(opt_results *results, const opt_settings *settings);
/* Frees the job. False when nothing more can be written. */
bool take_result(opt_results *results, opt_job *job);
nt_status close_results(opt_results *results);

/* ---- feed.c */

void run_inputs(opt_results *results);
