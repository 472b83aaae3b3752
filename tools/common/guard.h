/* Catches a pass that runs in this process and crashes, exits, hangs or allocates without end.
 *
 * Nothing can go on after that, because the heap may be in any state. So all that is to be said is
 * made ready before the pass starts, and a signal handler says it and ends the process. */
#pragma once

#include "tools/common/process.h"
#include "tools/common/tool.h"
#include "triage/harness/failure.h"

enum { NT_DEFAULT_PASS_SECONDS = 10 };

typedef struct nt_guard {
    double seconds; /* of CPU time, so that a busy machine makes no hang */
    /* If this is set, the process only leaves its ending there, for its parent. */
    nt_process_result *ending;

    const nt_tool *tool;
    const nt_chunk *chunk;
    const nt_step *step;
    const nt_buf *log; /* what standard error has not been given yet; or NULL */
    /* A test to write to `reproducer`, unless that is NULL. */
    const char *reproducer;
    nt_span run_line, shader_text;
} nt_guard;

/* With the limit of -timeout, or one that grows with the shader. */
nt_guard nt_guard_for(const nt_tool *tool, const nt_chunk *chunk, size_t shader_bytes);
/* An nt_around_pass, on an nt_guard: this thread enters `step`, or with NULL leaves it. */
void nt_guard_pass(void *guard, const nt_step *step);
void nt_guard_enter(const nt_guard *guard);
void nt_guard_leave(void);
/* The limit of the pass that this thread is in, or 0. */
double nt_guard_seconds(void);
