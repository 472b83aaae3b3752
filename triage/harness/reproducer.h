/* Writes a failure down as a lit test, which fails until the fault is fixed. Every tool's saved
 * tests come from here. */
#pragma once

#include "triage/harness/failure.h"

/* The command that a test must run. Any text but `pipeline` may be NULL. */
typedef struct nt_test_command {
    const char *pipeline;
    const char *folder; /* where it must run, because a path or a command is relative to it */
    const char *flags;  /* more words, each after a space and quoted for the shell */
    /* The oracle: the user's script, the checker with these options, or with neither the verifier
     * alone. */
    const char *script;
    const nt_check_options *check;
} nt_test_command;

/* Appends the RUN line, and tells lit to read no further: what follows holds names from other
 * people's shaders, and `XFAIL:` or `RUN:` in one must stay a name. */
void nt_write_run_line(const nt_test_command *command, nt_buf *out);
/* Appends a comment on the failure. nt_print_reproducer's text goes after it. */
void nt_write_failure_comment(const nt_failure *failure, nt_buf *out);
/* Whether the text is a lit test that we did not write. */
bool nt_is_users_test(nt_span text);

/* Appends `word` so that a shell, and lit's own, reads it back as one word. */
void nt_shell_quote(nt_buf *out, const char *word);
