/* Judges valid IR: whether it survives printing, and whether it still does what it did. */
#include "check/check.h"

#include <inttypes.h>

#include "printer/printer.h"
#include "triage/opt/job.h"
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

nt_status nt_opt_check_roundtrip(nt_opt_job *job, const nt_step *step, nt_shader *shader) {
    nt_buf first = {0}, second = {0};
    nt_diags reading = {0};
    nt_print_shader(shader, &first);
    nt_opt_forget_analyses(job, shader);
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
    for (uint32_t i = 0; !again && i < reading.list.count; i++)
        nt_diag_render(&reading.list.items[i], job->settings->colour, nt_opt_job_log(job));
    if (again && !same)
        note_first_difference(&job->diags, whole(shader), nt_buf_span(&first),
                              nt_buf_span(&second));
    nt_diags_clear(&reading);
    nt_buf_free(&first);
    nt_buf_free(&second);
    return same ? NT_OK : step ? NT_INVALID_IR : NT_BAD_INPUT;
}

static void write_json(nt_opt_job *job, const nt_step *step, const char *kind,
                       const nt_check_result *result) {
    nt_buf *out = &job->report;
    nt_json_begin_object(out, NULL);
    nt_json_text(out, "file", job->chunk.file);
    nt_json_uint(out, "line", job->chunk.first_line);
    nt_json_text(out, "check", kind);
    if (step)
        nt_json_text(out, "pass", nt_step_label(step));
    else
        nt_json_null(out, "pass");
    nt_check_json(result, "result", out);
    nt_json_end_object(out);
    nt_buf_putc(out, '\n');
}

/* The shader's verdict is the worst of its checks, with the reason of the first such. */
static void record_verdict(nt_opt_job *job, const nt_step *step, const nt_check_result *result) {
    nt_buf text = {0};
    const char *culprit = step ? nt_step_label(step) : "reading";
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

/* Only a difference stops the pipeline. */
static nt_status conclude(nt_opt_job *job, const nt_step *step, nt_shader *shader, const char *kind,
                          const nt_check_result *result) {
    bool differs = result->verdict == NT_VERDICT_DIFFERS;
    if (*result->warning && !job->has_warned) {
        nt_warning(&job->diags, whole(shader), "weak-check", "%s", result->warning);
        job->has_warned = true;
    }
    record_verdict(job, step, result);
    if (job->settings->flags.json)
        write_json(job, step, kind, result);
    if (differs) {
        const nt_instr *writer = result->writers[NT_AFTER];
        nt_error(&job->diags, writer ? nt_instr_loc(writer) : whole(shader), kind, "%s",
                 job->verdict);
        nt_check_describe(result, nt_opt_job_log(job));
    }
    nt_opt_forget_analyses(job, shader);
    return differs ? NT_DIFFERS : NT_OK;
}

nt_status nt_opt_check_behaviour(nt_opt_job *job, const nt_step *step, nt_shader *shader) {
    nt_checked_step_compare(&job->checked);
    const nt_check_result *result = &job->checked.transition.check;
    return conclude(job, step, shader,
                    result->cause == NT_CAUSE_DIVERGENCE ? "divergence" : "behaviour", result);
}

nt_status nt_opt_check_marks(nt_opt_job *job, const nt_step *step, nt_shader *shader) {
    nt_check_result result;
    nt_check_divergence(shader, &job->oracle.options, &result);
    nt_status status = conclude(job, step, shader, "divergence", &result);
    nt_check_result_free(&result);
    return status;
}

void nt_opt_prepare_reproducer(nt_opt_job *job) {
    const nt_opt_flags *flags = &job->settings->flags;
    const nt_run *run = &job->run;
    nt_buf more = {0};
    if (run->rewrite_limit != NT_NO_LIMIT)
        nt_buf_printf(&more, " -rewrite-limit=%" PRIu64,
                      run->rewrite_limit - NT_MIN(run->num_rewrites, run->rewrite_limit));
    nt_buf_puts(&more, flags->verify_roundtrip ? " -verify-roundtrip" : "");
    nt_buf_puts(&more, flags->check_divergence ? " -check-divergence" : "");
    nt_test_command command = {
        .pipeline = job->checked.transition.pass,
        .flags = nt_buf_text(&more),
        .check = flags->check || flags->check_divergence ? &job->oracle.options : NULL,
    };
    job->run_line.length = 0;
    job->settings->write_run_line(job->settings, command, &job->run_line);
    nt_buf_free(&more);
}

void nt_opt_write_reproducer(nt_opt_job *job) {
    nt_failure failure = {0};
    nt_failure_set_pass(&failure, job->run.failed);
    nt_failure_set_verdict(&failure, &job->checked.transition);
    nt_buf_add(&job->reproducer, job->run_line.data, job->run_line.length);
    nt_write_failure_comment(&failure, &job->reproducer);
    nt_buf_add(&job->reproducer, job->checked.input_text.data, job->checked.input_text.length);
}
