/* Child processes with a time limit: shell commands, and functions that may crash or hang. */
#pragma once

#include "utils/buf.h"

typedef enum nt_ending { NT_EXITED, NT_SIGNALLED, NT_TIMED_OUT, NT_NOT_STARTED } nt_ending;

typedef struct nt_process_result {
    nt_ending ending;
    int code; /* the exit status, the signal, or errno */
} nt_process_result;

/* Zeroed gives an empty input, no limit, and our own output streams. */
typedef struct nt_process_io {
    nt_span input;
    nt_buf *output, *errors; /* appended to; they may be the same buffer */
    double seconds; /* by the clock on the wall; past it, the child's whole group is killed */
} nt_process_io;

/* argv[0] is looked up in PATH. Safe on any thread. */
nt_process_result nt_process_program(const char *const *argv, const nt_process_io *io);
/* Through `sh -c`. */
nt_process_result nt_process_shell(const char *command, const nt_process_io *io);
/* Calls `job` in a forked copy of this process. What it appends to `output` arrives in io->output,
 * and its result is the exit status. io->input is not used. */
nt_process_result nt_process_fork(int (*job)(void *data, nt_buf *output), void *data,
                                  const nt_process_io *io);

/* Appends "exited with status 1", "was killed by signal 11 (Segmentation fault)" and so on. */
void nt_describe_ending(nt_process_result result, nt_buf *out);
/* Appends `word` so that a shell reads it back as one word. */
void nt_shell_quote(nt_buf *out, const char *word);
/* Seconds on a clock that only goes forward. */
double nt_now(void);
