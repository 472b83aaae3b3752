/* What opt-run does to one shader: it parses, verifies, runs the passes, checks and prints, all
 * into the job's buffers. A job reads the settings and writes only to itself, so it can run on any
 * thread, and the output does not depend on -j. */
#pragma once

#include <regex.h>

#include "mesa/client/mesa.h"
#include "parser/parser.h"
#include "triage/harness/checked_step.h"
#include "triage/harness/reproducer.h"
#include "utils/span.h"
#include "utils/status.h"

#define NOT_GIVEN INT64_MIN
enum { LIST_ALL = -1 }; /* as a limit */

typedef enum print_changed { CHANGED_NO, CHANGED_YES, CHANGED_DIFF } print_changed;

typedef struct nt_opt_flags {
    const char *output, *reproducer, *remarks[2]; /* of what was done, and of what was missed */
    bool disable_output, text, renumber, dot_cfg, dot_dom, format, lint_checks;
    bool verify_each, disable_verify, verify_roundtrip, split, verify_diagnostics;
    nt_texts print_before, print_after, disable;
    bool print_before_all, print_after_all, print_pipeline;
    int print_changed, print_passes, emits_gtest;
    bool stats, time_passes, expect_progress, expect_no_progress;
    bool check, check_divergence, json;
    int64_t repeat, pass_limit, rewrite_limit, trials, seed;
} nt_opt_flags;

typedef NT_VEC(const nt_pass *) pass_set;

struct nt_opt_job;

typedef struct nt_opt_settings {
    const nt_pipeline *pipeline;
    const nt_prover *prover; /* or NULL */
    nt_mesa *mesa;           /* or NULL */
    bool colour;
    /* Told when a pass starts and, with no step, when it has been verified or the run has ended. */
    void (*around_pass)(struct nt_opt_job *job, const nt_step *step);
    /* Completes the command by the flags that the job does not know, and appends its RUN line. */
    void (*write_run_line)(const struct nt_opt_settings *s, nt_test_command command, nt_buf *out);
    void *owner; /* for those two */
    nt_opt_flags flags;
    pass_set print_before, print_after, disabled;
    regex_t *remarks[2]; /* or NULL */
    int64_t clock_cost;  /* in nanoseconds; taken off each time that is measured */
} nt_opt_settings;

/* What is timed: these, then each step of the pipeline by its index. */
enum { TIME_PARSE, TIME_VERIFY, TIME_PRINT, TIME_STEPS };

typedef struct nt_opt_job {
    const nt_opt_settings *settings;
    nt_chunk chunk; /* has no file in a job that only carries the reader's diagnostics */
    nt_parse_options parse;
    bool starts_case; /* a `// -----` came before it */
    nt_arena arena;

    /* While it runs. */
    nt_run run;
    nt_oracle oracle;
    nt_checked_step checked;
    void *guard;     /* for around_pass */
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
} nt_opt_job;

/* ---- job.c */

void nt_opt_run_job(nt_opt_job *job);
void nt_opt_free_job(nt_opt_job *job);
/* The log, to append to after the diagnostics so far. */
nt_buf *nt_opt_job_log(nt_opt_job *job);

/* ---- watch.c: the flags that show what the passes do */

/* Sets the hooks and limits of job->run, all but those around a step. */
void nt_opt_watch_run(nt_opt_job *job);
void nt_opt_show_start(nt_opt_job *job, nt_shader *shader);
void nt_opt_show_before(nt_opt_job *job, const nt_step *step, nt_shader *shader);
void nt_opt_show_after(nt_opt_job *job, const nt_step *step, nt_shader *shader, bool changed);

/* ---- check.c: the flags that judge what the passes do. `step` is NULL for the input. */

nt_status nt_opt_check_roundtrip(nt_opt_job *job, const nt_step *step, nt_shader *shader);
/* Reports the verdict of job->checked. */
nt_status nt_opt_check_behaviour(nt_opt_job *job, const nt_step *step, nt_shader *shader);
nt_status nt_opt_check_marks(nt_opt_job *job, const nt_step *step, nt_shader *shader);
/* Before a step: makes its RUN line ready, because the pass may crash. */
void nt_opt_prepare_reproducer(nt_opt_job *job);
void nt_opt_write_reproducer(nt_opt_job *job);

/* ---- timing.c */

int64_t *nt_opt_new_times(const nt_opt_settings *settings, nt_arena *arena);
int64_t nt_opt_cost_of_clock(void);
void nt_opt_start_timing(nt_opt_job *job);
void nt_opt_stop_timing(nt_opt_job *job, unsigned what);
/* Keeps a pass from being timed with analyses that something else has paid for. */
void nt_opt_forget_analyses(const nt_opt_job *job, nt_shader *shader);
/* As run_job, as often as -repeat asks, keeping the least of each time. */
void nt_opt_run_timed_job(nt_opt_job *job);
void nt_opt_add_times(const nt_opt_settings *settings, int64_t *total, const int64_t *times);
void nt_opt_print_times(const nt_opt_settings *settings, const int64_t *total, nt_buf *out);
