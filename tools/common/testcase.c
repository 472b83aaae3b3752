#include "tools/common/testcase.h"

#include <inttypes.h>
#include <stdlib.h>

#include "tools/common/files.h"
#include "tools/common/process.h"
#include "triage/bisect/report.h"

/* To lit, `%` starts a substitution; and a comment ends with its line. */
static void add_line(nt_buf *out, const char *start, nt_buf *text, bool for_lit) {
    nt_buf_puts(out, start);
    for (const char *at = nt_buf_text(text); *at; at++) {
        nt_buf_putc(out, *at == '\n' || *at == '\r' ? ' ' : *at);
        if (*at == '%' && for_lit)
            nt_buf_putc(out, '%');
    }
    nt_buf_free(text);
}

/* lit runs a test in a folder of its own, so paths must be whole. */
static void add_files(nt_buf *command, const char *flag, const nt_texts *paths) {
    nt_foreach_item(path, paths) {
        char *whole = realpath(*path, NULL);
        nt_buf_printf(command, " %s=", flag);
        nt_shell_quote(command, whole ? whole : *path);
        free(whole);
    }
}

static void add_check(nt_buf *command, const nt_oracle *oracle, const nt_failure *failure) {
    bool of_marks = !strcmp(failure->code, nt_check_cause_name(NT_CAUSE_DIVERGENCE));
    nt_buf_puts(command, of_marks ? " -check-divergence" : " -check");
    if (oracle->options.seed)
        nt_buf_printf(command, " -seed=%" PRIu64, oracle->options.seed);
    if (oracle->options.trials)
        nt_buf_printf(command, " -trials=%" PRIu32, oracle->options.trials);
}

void nt_test_heading(const nt_tool *tool, const char *pipeline, const nt_oracle *oracle,
                     const nt_failure *failure, nt_buf *out) {
    nt_buf text = {0};
    add_files(&text, "-load-pass-plugin", &tool->plugins);
    add_files(&text, "-ops", &tool->op_tables);
    nt_buf_puts(&text, " -pass=");
    nt_shell_quote(&text, pipeline);
    if (!oracle->compare)
        add_check(&text, oracle, failure);
    add_line(out,
             failure->outcome == NT_OUTCOME_HANG ? "// RUN: timeout 60 opt-run" : "// RUN: opt-run",
             &text, true);
    nt_buf_puts(out, oracle->compare ? " %s\n" : " -disable-output %s\n");
    nt_failure_describe(failure, &text);
    if (*failure->reason)
        nt_buf_printf(&text, ": %s", failure->reason);
    add_line(out, "// ", &text, false);
    nt_buf_putc(out, '\n');
}

bool nt_save_in(nt_tool *tool, const char *folder, const char *name, nt_span text, nt_buf *path) {
    size_t start = path->length;
    nt_buf_printf(path, "%s/%s", folder, name);
    return nt_make_directory(folder, &tool->diags) &&
           nt_write_file(nt_buf_text(path) + start, text, &tool->diags);
}
