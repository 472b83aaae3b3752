/* Child processes under limits of time, memory and output: shell commands, and functions that may
 * crash or hang. None outlives the tool; see cleanup.h. */
#pragma once

#include "utils/buf.h"

typedef enum nt_ending {
    NT_EXITED,
    NT_SIGNALLED,
    NT_TIMED_OUT,
    NT_NOT_STARTED,
    NT_OUT_OF_MEMORY,
    NT_TOO_MUCH_OUTPUT,
    NT_NUM_ENDINGS,
} nt_ending;

/* What one process, or one pass, may hold: -memory-limit. It is set once, as the tool starts. */
enum { NT_DEFAULT_MEMORY_MIB = 4096 };
extern int64_t nt_memory_limit_mib;

typedef struct nt_process_result {
    nt_ending ending;
    int code; /* the exit status, the signal, errno, or the limit in MiB */
} nt_process_result;

/* Zeroed gives an empty input, no limit of time, and our own output streams. */
typedef struct nt_process_io {
    nt_span input;
    nt_buf *output, *errors; /* appended to; they may be the same buffer */
    double seconds;     /* by the clock on the wall; past it, the child's whole group is killed */
    bool echoes_errors; /* to our own standard error too, as they come */
} nt_process_io;

/* argv[0] is looked up in PATH. Safe on any thread. */
nt_process_result nt_process_program(const char *const *argv, const nt_process_io *io);
/* Likewise, but once its output ends in `end` the program is left running, as if it had succeeded,
 * and the next call talks to it again. There is one such program, so this is for a process that has
 * one thread and forks no more. */
nt_process_result nt_process_ask(const char *const *argv, const nt_process_io *io, nt_span end);
/* Ends that program's input, and waits for it. */
void nt_process_dismiss(void);
/* Through `sh -c`. */
nt_process_result nt_process_shell(const char *command, const nt_process_io *io);
/* Calls `job` in a forked copy of this process. What it appends to `output` arrives in io->output,
 * and its result is the exit status. io->input is not used. */
nt_process_result nt_process_fork(int (*job)(void *data, nt_buf *output), void *data,
                                  const nt_process_io *io);

/* Appends "exited with status 1", "was killed by signal 11 (Segmentation fault)" and so on. */
void nt_describe_ending(nt_process_result result, nt_buf *out);
/* Whether this thread is in one of the calls above. */
bool nt_is_waiting_for_child(void);
/* Seconds on a clock that only goes forward. */
double nt_now(void);
