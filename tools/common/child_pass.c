#include "tools/common/child_pass.h"

#include <signal.h>
#include <stdio.h>

void nt_failure_set_ending(nt_failure *failure, nt_process_result ending, nt_span errors,
                           nt_buf *scratch) {
    /* A lack of time has no code: it is what a hang most often is. */
    static const char codes[NT_NUM_ENDINGS][16] = {[NT_EXITED] = "exit",
                                                   [NT_SIGNALLED] = "signal",
                                                   [NT_OUT_OF_MEMORY] = "memory-limit",
                                                   [NT_TOO_MUCH_OUTPUT] = "output-limit"};
    bool died = ending.ending == NT_EXITED || ending.ending == NT_SIGNALLED;
    bool is_limit = !died && ending.ending != NT_NOT_STARTED;
    failure->outcome = died ? NT_OUTCOME_CRASH : is_limit ? NT_OUTCOME_HANG : NT_OUTCOME_ERROR;
    if (died)
        snprintf(failure->code, sizeof failure->code, "%s-%d", codes[ending.ending], ending.code);
    else
        NT_SET_TEXT(failure->code, codes[ending.ending]);
    scratch->length = 0;
    bool aborted = ending.ending == NT_SIGNALLED && ending.code == SIGABRT;
    if (!died || !nt_find_assertion(errors, aborted, scratch)) {
        nt_buf_puts(scratch, "it ");
        nt_describe_ending(ending, scratch);
    }
    NT_SET_TEXT(failure->reason, nt_buf_text(scratch));
}

/* A shell whose command was killed by a signal exits with 128 plus its number. */
static nt_process_result through_shell(nt_process_result ending) {
    static const int fatal[] = {SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE, SIGKILL, SIGSEGV};
    for (unsigned i = 0; i < NT_COUNT(fatal); i++) {
        if (ending.ending == NT_EXITED && ending.code == 128 + fatal[i])
            return (nt_process_result){NT_SIGNALLED, fatal[i]};
    }
    return ending;
}

nt_status nt_child_pass_failed(nt_pass_ctx *ctx, const nt_shader *shader, const char *code,
                               const char *who, nt_process_result ending, nt_span errors) {
    ending = through_shell(ending);
    nt_failure failure = {0};
    nt_buf text = {0};
    nt_failure_set_ending(&failure, ending, errors, &text);
    bool has_assertion =
        failure.outcome == NT_OUTCOME_CRASH && strncmp(failure.reason, "it ", 3) != 0;
    text.length = 0;
    nt_describe_ending(ending, &text);
    if (has_assertion)
        nt_buf_printf(&text, ": %s", failure.reason);
    nt_error(ctx->diags, nt_shader_loc(shader, NT_NO_OFFSET), code, "%s %s", who,
             nt_buf_text(&text));
    nt_buf_free(&text);
    if (ending.ending == NT_EXITED || failure.outcome == NT_OUTCOME_ERROR)
        return NT_BAD_INPUT;
    nt_pass_death *death = &ctx->run->death;
    death->hung = failure.outcome == NT_OUTCOME_HANG;
    memcpy(death->code, failure.code, sizeof death->code);
    memcpy(death->reason, failure.reason, sizeof death->reason);
    return NT_INVALID_IR;
}
