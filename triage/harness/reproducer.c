#include "triage/harness/reproducer.h"

#include <inttypes.h>

#include "utils/span.h"

#define LAST_WORDS " -disable-output %s\n"
#define END_OF_SCRIPT "// END.\n"

void nt_shell_quote(nt_buf *out, const char *word) {
    static const char safe[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_./,+:=@";
    const char *quote = *word && !word[strspn(word, safe)] ? "" : "'";
    nt_buf_puts(out, quote);
    for (; *word; word++) {
        if (*word == '\'')
            nt_buf_puts(out, "'\\'");
        nt_buf_putc(out, *word);
    }
    nt_buf_puts(out, quote);
}

static void join_lines(nt_buf *out, size_t start) {
    for (size_t i = start; i < out->length; i++) {
        if (out->data[i] == '\n' || out->data[i] == '\r')
            out->data[i] = ' ';
    }
}

/* To lit, `%` starts a substitution. It replaces `%(line)` even after a second `%`, so the quote
 * that such a word is always in is closed and opened between the two. */
static void add_for_lit(nt_buf *out, const char *command) {
    size_t start = out->length;
    for (const char *at = command; *at; at++) {
        nt_buf_putc(out, *at);
        if (*at == '%')
            nt_buf_puts(out, at[1] == '(' ? "%''" : "%");
    }
    join_lines(out, start);
}

static void add_oracle(const nt_test_command *command, nt_buf *line) {
    if (command->script) {
        nt_buf_puts(line, " -test=");
        nt_shell_quote(line, command->script);
    } else if (command->check) {
        nt_buf_puts(line, " -check");
        if (command->check->seed)
            nt_buf_printf(line, " -seed=%" PRIu64, command->check->seed);
        if (command->check->trials)
            nt_buf_printf(line, " -trials=%" PRIu32, command->check->trials);
    }
}

void nt_write_run_line(const nt_test_command *command, nt_buf *out) {
    nt_buf line = {0};
    if (command->folder) {
        nt_buf_puts(&line, "cd ");
        nt_shell_quote(&line, command->folder);
        nt_buf_puts(&line, " && ");
    }
    /* Only nir-bisect can ask a script. */
    nt_buf_printf(&line, "%s%s -pass=", command->script ? "nir-bisect" : "opt-run",
                  command->flags ? command->flags : "");
    nt_shell_quote(&line, command->pipeline);
    add_oracle(command, &line);
    nt_buf_puts(out, "// RUN: ");
    add_for_lit(out, nt_buf_text(&line));
    nt_buf_puts(out, command->script ? " %s\n" END_OF_SCRIPT : LAST_WORDS END_OF_SCRIPT);
    nt_buf_free(&line);
}

void nt_write_failure_comment(const nt_failure *failure, nt_buf *out) {
    size_t start = out->length;
    nt_buf_puts(out, "// ");
    nt_failure_describe(failure, out);
    if (*failure->reason)
        nt_buf_printf(out, ": %s", failure->reason);
    join_lines(out, start);
    nt_buf_putc(out, '\n');
}

bool nt_is_users_test(nt_span text) {
    return nt_span_find(text, "RUN:") && !nt_span_find(text, LAST_WORDS) &&
           !nt_span_find(text, END_OF_SCRIPT);
}
