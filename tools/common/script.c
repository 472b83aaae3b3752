/* A bisect's script may exit with 0 for "bad", as a reducer's does, or with 0 for "good", as that
 * of `git bisect run` does. Both work, since a step is bad when it changes the script's answer. */
#include "tools/common/script.h"

#include <errno.h>
#include <unistd.h>

#include "printer/printer.h"
#include "tools/common/files.h"
#include "triage/harness/reproducer.h"
#include "utils/span.h"

enum { CANNOT_TELL = 125, NOT_FOUND = 127 };

nt_process_result nt_script_run(const nt_script *script, nt_span text, nt_span before,
                                nt_buf *output) {
    nt_temporary file = {0}, earlier = {0};
    nt_buf command = {0};
    nt_process_result result = {NT_NOT_STARTED};
    if (nt_temporary_make(&file, text) && (!before.text || nt_temporary_make(&earlier, before))) {
        if (before.text) {
            nt_buf_puts(&command, "export NIR_BEFORE=");
            nt_shell_quote(&command, nt_buf_text(&earlier.name));
            nt_buf_puts(&command, "; ");
        }
        nt_buf_printf(&command, "%s ", script->command);
        nt_shell_quote(&command, nt_buf_text(&file.name));
        nt_process_io io = {.output = output, .errors = output, .seconds = script->seconds};
        result = nt_process_shell(nt_buf_text(&command), &io);
    } else {
        result.code = errno;
    }
    nt_temporary_remove(&file);
    nt_temporary_remove(&earlier);
    nt_buf_free(&command);
    return result;
}

static bool has_answer(nt_process_result result) {
    return result.ending == NT_EXITED && (result.code < CANNOT_TELL || result.code > NOT_FOUND);
}

static nt_verdict weigh(const nt_process_result results[2], nt_buf *reason) {
    nt_buf_puts(reason, "the test ");
    nt_describe_ending(results[NT_BEFORE], reason);
    nt_buf_puts(reason, " before this step, and ");
    nt_describe_ending(results[NT_AFTER], reason);
    nt_buf_puts(reason, " after it");
    if (!has_answer(results[NT_BEFORE]) || !has_answer(results[NT_AFTER]))
        return NT_VERDICT_INCONCLUSIVE;
    return !results[NT_BEFORE].code == !results[NT_AFTER].code ? NT_VERDICT_SAME
                                                               : NT_VERDICT_DIFFERS;
}

static nt_verdict compare(void *script, nt_shader *before, nt_shader *after, nt_buf *reason) {
    nt_buf old = {0}, new = {0}, ignored = {0};
    nt_print_shader(before, &old);
    nt_print_shader(after, &new);
    nt_process_result results[2];
    results[NT_BEFORE] = nt_script_run(script, nt_buf_span(&old), nt_buf_span(&old), &ignored);
    results[NT_AFTER] = nt_script_run(script, nt_buf_span(&new), nt_buf_span(&old), &ignored);
    nt_buf_free(&old);
    nt_buf_free(&new);
    nt_buf_free(&ignored);
    return weigh(results, reason);
}

static bool is_command(const char *word) {
    nt_buf found = {0};
    const char *argv[] = {"/bin/sh", "-c", "command -v -- \"$0\"", word, NULL};
    nt_process_result result = nt_process_program(argv, &(nt_process_io){.output = &found});
    nt_buf_free(&found);
    return result.ending == NT_EXITED && result.code == 0;
}

/* The name of a file is taken as it is; anything else is for the shell to read. */
static nt_status read_test(nt_tool *tool, const char *test, nt_script *script) {
    if (access(test, F_OK) != 0) {
        script->command = test;
        bool runs = strchr(test, ' ') || (!strchr(test, '/') && is_command(test));
        return runs ? NT_OK : nt_tool_error(tool, "cannot find the test '%s'", test);
    }
    if (access(test, X_OK) != 0)
        return nt_tool_error(tool, "the test '%s' is not executable", test);
    nt_buf command = {0};
    nt_buf_puts(&command, strchr(test, '/') ? "" : "./");
    nt_shell_quote(&command, test);
    script->command = nt_arena_text(&tool->arena, nt_buf_span(&command));
    nt_buf_free(&command);
    return NT_OK;
}

nt_status nt_oracle_start(nt_tool *tool, const nt_oracle_flags *flags, nt_script *script,
                          nt_sandbox *box) {
    *script = (nt_script){NULL, (double)(tool->timeout ?: NT_DEFAULT_SCRIPT_SECONDS)};
    nt_oracle oracle = {{(uint64_t)flags->seed, (uint32_t)NT_MIN(flags->trials, UINT32_MAX)},
                        flags->test ? compare : NULL,
                        script};
    oracle.prover = tool->prover.is_demanded ? &tool->prover : NULL;
    *box = (nt_sandbox){.search = {tool->pipeline, oracle},
                        .seconds = (double)(tool->timeout ?: NT_DEFAULT_PASS_SECONDS),
                        .quiet = true};
    return flags->test ? read_test(tool, flags->test, script) : NT_OK;
}
