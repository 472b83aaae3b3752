/* Judges valid IR: whether it survives printing, and whether it still does what it did. */
#include "check/check.h"

#include <inttypes.h>

#include "printer/printer.h"
#include "tools/common/process.h"
#include "tools/opt/opt.h"
#include "utils/json.h"

static nt_loc whole(const nt_shader *shader) {
    return nt_shader_loc(shader, NT_NO_OFFSET);
}

static void note_first_difference(nt_diags *diags, nt_loc loc, nt_span first, nt_span second) {
    nt_span lines[2];
    do {
        lines[0] = nt_span_cut(&first, '\n');
        lines[1] = nt_span_cut(&second, '\n');
    } while (nt_spans_equal(lines[0], lines[1]) && (first.length || second.length));
    nt_note(diags, loc, "first:  %.*s", NT_SPAN_ARGS(lines[0]));
    nt_note(diags, loc, "second: %.*s", NT_SPAN_ARGS(lines[1]));
}

nt_status check_roundtrip(opt_job *job, const nt_step *step, nt_shader *shader) {
    nt_buf first = {0}, second = {0};
    nt_diags reading = {0};
    nt_print_shader(shader, &first);
    forget_analyses(job, shader);
    nt_parse_options options = {.extra_ops = job->parse.extra_ops};
    nt_shader *again = nt_parse("<printed>", nt_buf_span(&first), &options, &reading);
    if (again) {
        nt_print_shader(again, &second);
        nt_shader_free(again);
    }
    bool same = nt_spans_equal(nt_buf_span(&first), nt_buf_span(&second));
    if (!same)
        nt_error(&job->diags, whole(shader), "roundtrip", "the IR %s%s %s",
                 step ? "after " : "as read", step ? step->pass->name : "",
                 again ? "prints differently once it is read back" : "cannot be read back");
    if (!again)
        nt_render_diags(job->settings->tool, &reading, job_log(job));
    else if (!same)
        note_first_difference(&job->diags, whole(shader), nt_buf_span(&first),
                              nt_buf_span(&second));
    nt_diags_clear(&reading);
    nt_buf_free(&first);
    nt_buf_free(&second);
    return same ? NT_OK : step ? NT_INVALID_IR : NT_BAD_INPUT;
}

static void write_json(opt_job *job, const nt_step *step, const char *kind,
                       const nt_check_result *result) {
    nt_buf *out = &job->report;
    nt_json_begin_object(out, NULL);
    nt_json_text(out, "file", job->chunk.file);
    nt_json_uint(out, "line", job->chunk.first_line);
    nt_json_text(out, "check", kind);
    if (step)
        nt_json_text(out, "pass", step->pass->name);
    else
        nt_json_null(out, "pass");
    nt_check_json(result, "result", out);
    nt_json_end_object(out);
    nt_buf_putc(out, '\n');
}

/* The shader's verdict is the worst of its checks, with the reason of the first such. */
static void record_verdict(opt_job *job, const nt_step *step, const nt_check_result *result) {
    nt_buf text = {0};
    const char *culprit = step ? step->pass->name : "reading";
    if (result->verdict == NT_VERDICT_DIFFERS)
        nt_buf_printf(&text, "differs after %s: %s", culprit, result->reason);
    else if (result->verdict == NT_VERDICT_INCONCLUSIVE && job->status != NT_INCONCLUSIVE)
        nt_buf_printf(&text, "inconclusive: %s (after %s)", result->reason, culprit);
    else if (!job->verdict)
        nt_buf_puts(&text, "same");
    if (text.length)
        job->verdict = nt_arena_text(&job->arena, nt_buf_span(&text));
    job->status = nt_worse_status(job->status, (nt_status)result->verdict);
    nt_buf_free(&text);
}

/* Frees the result. Only a difference stops the pipeline. */
static nt_status conclude(opt_job *job, const nt_step *step, nt_shader *shader, const char *kind,
                          nt_check_result *result) {
    bool differs = result->verdict == NT_VERDICT_DIFFERS;
    record_verdict(job, step, result);
    if (job->settings->flags.json)
        write_json(job, step, kind, result);
    if (differs) {
        const nt_instr *writer = result->writers[NT_AFTER];
        nt_error(&job->diags, writer ? nt_instr_loc(writer) : whole(shader), kind, "%s",
                 job->verdict);
        nt_check_describe(result, job_log(job));
    }
    nt_check_result_free(result);
    forget_analyses(job, shader);
    return differs ? NT_DIFFERS : NT_OK;
}

static nt_check_options options_of(const opt_flags *flags) {
    return (nt_check_options){(uint64_t)flags->seed, (uint32_t)flags->trials};
}

nt_status check_behaviour(opt_job *job, const nt_step *step, nt_shader *shader) {
    nt_check_options options = options_of(&job->settings->flags);
    nt_check_result result;
    nt_check(job->before, shader, &options, &result);
    return conclude(job, step, shader, "behaviour", &result);
}

nt_status check_marks(opt_job *job, const nt_step *step, nt_shader *shader) {
    nt_check_options options = options_of(&job->settings->flags);
    nt_check_result result;
    nt_check_divergence(shader, &options, &result);
    return conclude(job, step, shader, "divergence", &result);
}

static void add_argument(nt_buf *line, const char *flag, const char *value) {
    nt_buf quoted = {0};
    nt_shell_quote(&quoted, value);
    nt_buf_printf(line, " -%s=", flag);
    /* lit would read `%s` as the test's name, and a newline as the end of the command. */
    for (const char *at = nt_buf_text(&quoted); *at; at++) {
        if (*at == '%')
            nt_buf_putc(line, '%');
        nt_buf_putc(line, *at == '\n' ? ' ' : *at);
    }
    nt_buf_free(&quoted);
}

static void add_checks(const opt_flags *flags, nt_buf *line) {
    nt_buf_puts(line, flags->verify_roundtrip ? " -verify-roundtrip" : "");
    nt_buf_puts(line, flags->check ? " -check" : "");
    nt_buf_puts(line, flags->check_divergence ? " -check-divergence" : "");
    if (flags->seed)
        nt_buf_printf(line, " -seed=%" PRId64, flags->seed);
    if (flags->trials)
        nt_buf_printf(line, " -trials=%" PRId64, flags->trials);
}

void write_reproducer(opt_job *job, const nt_step *step) {
    const nt_tool *tool = job->settings->tool;
    nt_buf *out = &job->reproducer, pass = {0};
    nt_buf_puts(out, "// RUN: opt-run");
    nt_foreach_item(path, &tool->plugins)
        add_argument(out, "load-pass-plugin", *path);
    nt_foreach_item(path, &tool->op_tables)
        add_argument(out, "ops", *path);
    nt_step_print(step, &pass);
    add_argument(out, "pass", nt_buf_text(&pass));
    nt_buf_free(&pass);
    if (job->run.rewrite_limit != NT_NO_LIMIT)
        nt_buf_printf(out, " -rewrite-limit=%" PRIu64,
                      job->run.rewrite_limit -
                          NT_MIN(job->rewrites_before, job->run.rewrite_limit));
    add_checks(&job->settings->flags, out);
    nt_buf_puts(out, " -disable-output %s\n");
    nt_print_shader(job->before, out);
}
