/* The user's own test, and the flags that say how shaders are judged. */
#pragma once

#include "tools/common/process.h"
#include "tools/common/sandbox.h"
#include "tools/common/tool.h"

enum { NT_DEFAULT_SCRIPT_SECONDS = 300 };

typedef struct nt_oracle_flags {
    const char *test;
    int64_t seed, trials;
} nt_oracle_flags;

/* For a struct of flags that has these as its member `oracle`. */
#define NT_ORACLE_FLAGS(T, test_help)                                                              \
    NT_TEXT(T, oracle.test, "test", "SCRIPT", test_help),                                          \
        NT_INT(T, oracle.seed, "seed", 0, "Seed of all that is random"),                           \
        NT_INT(T, oracle.trials, "trials", 0, "Runs in each comparison; 0 lets the tool choose")

typedef struct nt_script {
    const char *command; /* for the shell, lacking only the file's name; NULL without -test */
    double seconds;
} nt_script;

/* Sets both up from the flags and the tool's pipeline; the sandbox's judge points at the script.
 * An error if the script cannot be run. */
nt_status nt_oracle_start(nt_tool *tool, const nt_oracle_flags *flags, nt_script *script,
                          nt_sandbox *box);
/* Runs the script on a file that holds `text`. If `before` has text, $NIR_BEFORE names a file with
 * that. What it prints goes to `output`. Safe on any thread. */
nt_process_result nt_script_run(const nt_script *script, nt_span text, nt_span before,
                                nt_buf *output);
