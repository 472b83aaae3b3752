/* opt-run cuts its input into shaders (feed.c), makes a job of each, and writes the jobs' buffers
 * out in order (results.c). Both halves run on the main thread. */
#pragma once

#include "tools/common/files.h"
#include "tools/common/progress.h"
#include "triage/opt/expect.h"
#include "triage/opt/job.h"

/* ---- results.c */

typedef struct opt_results {
    const nt_opt_settings *settings;
    nt_tool *tool;
    nt_output *output;
    nt_progress progress;
    nt_status status;
    nt_expectations *expected; /* of the file that is being run, or NULL */
    bool reproduced, lost_log;
    nt_stats stats;
    int64_t *times;
} opt_results;

bool open_results(opt_results *results, const nt_opt_settings *settings);
/* Frees the job. False when nothing more can be written. */
bool take_result(opt_results *results, nt_opt_job *job);
nt_status close_results(opt_results *results);

/* ---- feed.c */

/* The two callbacks of the settings. */
void guard_pass(nt_opt_job *job, const nt_step *step);
void write_run_line(const nt_opt_settings *settings, nt_test_command command, nt_buf *out);
void run_inputs(opt_results *results);
