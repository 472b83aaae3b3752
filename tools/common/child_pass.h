/* A pass whose work is done by a child process, and what it means when that child dies. */
#pragma once

#include "tools/common/process.h"
#include "triage/harness/failure.h"

/* Sets the outcome, the code and the reason of a process that did not end well. `errors` is what it
 * wrote to standard error, and `scratch` takes a line of text. */
void nt_failure_set_ending(nt_failure *failure, nt_process_result ending, nt_span errors,
                           nt_buf *scratch);

/* Reports the error `code`, which says how `who` ended, and returns the pass's status. A signal or
 * a limit is a crash or a hang, and status 2; a plain exit status, or a failure to start, is 1. */
nt_status nt_child_pass_failed(nt_pass_ctx *ctx, const nt_shader *shader, const char *code,
                               const char *who, nt_process_result ending, nt_span errors);
