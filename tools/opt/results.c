/* Writes out what the jobs have gathered, and what adds up over all of them. */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "printer/printer.h"
#include "tools/opt/opt.h"

bool open_results(opt_results *results, const nt_opt_settings *settings) {
    nt_tool *tool = settings->owner;
    *results =
        (opt_results){settings, tool, nt_output_open(settings->flags.output, &tool->diags),
                      nt_progress_start(), .times = nt_opt_new_times(settings, &tool->arena)};
    return results->output;
}

/* Frees the text. Where both streams go to one place, they stay in order. What was asked for, as
 * dumps are, is output like any other, and must not be lost in silence. */
static void write_errors(opt_results *results, nt_buf *text, bool was_asked_for) {
    if (text->length) {
        fflush(stdout);
        if (!nt_write_all(STDERR_FILENO, nt_buf_span(text)) && was_asked_for)
            results->lost_log = true;
    }
    nt_buf_free(text);
}

/* A note goes the way of the diagnostic before it, which `shown` tells. */
static bool should_show(opt_results *results, const nt_diag *diag, bool from_parser, bool shown) {
    if (results->expected && nt_meet_expectation(results->expected, diag))
        return false;
    if (diag->severity == NT_NOTE)
        return shown;
    if (results->expected && diag->severity >= NT_WARNING)
        results->status = NT_BAD_INPUT;
    return results->expected || !from_parser || !nt_tool_warned_before(results->tool, diag);
}

static void write_log(opt_results *results, nt_opt_job *job) {
    nt_tool *tool = results->tool;
    nt_span log = nt_buf_span(nt_opt_job_log(job));
    nt_buf text = {0};
    size_t written = 0;
    bool shown = false;
    for (uint32_t i = 0; i < job->diags.list.count; i++) {
        const nt_diag *diag = &job->diags.list.items[i];
        nt_buf_add(&text, log.text + written, job->diag_offsets.items[i] - written);
        written = job->diag_offsets.items[i];
        if (!(shown = should_show(results, diag, i < job->num_parse_diags, shown)))
            continue;
        if (results->expected && diag->severity >= NT_WARNING)
            nt_buf_puts(&text, "unexpected diagnostic:\n");
        /* A difference has its own line of JSON. */
        if (job->status != NT_DIFFERS || nt_is_lost_output(diag))
            nt_tool_note_error(tool, diag);
        nt_render_diag(tool, diag, &text);
    }
    nt_render_dropped(tool, &job->diags, &text);
    nt_buf_add(&text, log.text + written, log.length - written);
    write_errors(results, &text, log.length);
}

static bool write_piece(void *output, const char *bytes, size_t length) {
    return nt_output_write(output, (nt_span){bytes, length});
}

static bool write_ir(opt_results *results, nt_opt_job *job) {
    if (job->unprinted)
        return nt_print_shader_to(job->unprinted, write_piece, results->output);
    return nt_output_write(results->output, (nt_span){job->ir.data, job->ir.length});
}

/* After IR it is a comment, so that the output can still be read back. */
static void write_verdict(const nt_opt_flags *flags, const nt_opt_job *job) {
    if (flags->json || !(flags->check || flags->check_divergence) || job->status == NT_BAD_INPUT ||
        job->status == NT_INVALID_IR || !job->chunk.file)
        return;
    const char *verdict = job->verdict ? job->verdict : "same (unchanged)";
    if (flags->disable_output || flags->output)
        printf("%s:%" PRIu64 ": %s\n", job->chunk.file, job->chunk.first_line, verdict);
    else
        printf("// %s\n", verdict);
}

static void save_reproducer(opt_results *results, nt_opt_job *job) {
    const char *path = results->settings->flags.reproducer;
    results->reproduced = true;
    if (nt_write_file(path, nt_buf_span(&job->reproducer), &job->diags))
        nt_note(&job->diags, NT_NOWHERE, "wrote the pass's input to %s", path);
}

static void add_up(opt_results *results, const nt_opt_job *job) {
    if (!results->expected)
        results->status = nt_worse_status(results->status, job->status);
    if (job->times)
        nt_opt_add_times(results->settings, results->times, job->times);
    nt_foreach_item(row, &job->stats.rows)
        nt_stats_add(&results->stats, (*row)->pass, (*row)->what, (*row)->count);
}

bool take_result(opt_results *results, nt_opt_job *job) {
    const nt_opt_flags *flags = &results->settings->flags;
    nt_progress_clear(&results->progress);
    if (job->reproducer.length && !results->reproduced)
        save_reproducer(results, job);
    if (job->starts_case && !flags->disable_output)
        nt_output_write(results->output, nt_span_of("// -----\n"));
    write_log(results, job);
    if (job->report.length)
        fwrite(job->report.data, 1, job->report.length, stdout);
    bool writable = write_ir(results, job);
    write_verdict(flags, job);
    add_up(results, job);
    nt_opt_free_job(job);
    return writable && !ferror(stdout);
}

nt_status close_results(opt_results *results) {
    const nt_opt_settings *settings = results->settings;
    nt_buf text = {0};
    nt_progress_clear(&results->progress);
    nt_foreach_item(row, &results->stats.rows)
        nt_buf_printf(&text, "%8" PRId64 " %s - %s\n", (*row)->count, (*row)->pass, (*row)->what);
    nt_arena_free(&results->stats.arena);
    if (settings->flags.time_passes)
        nt_opt_print_times(settings, results->times, &text);
    write_errors(results, &text, true);
    if (results->lost_log)
        results->status = nt_tool_error(results->tool, "cannot write to standard error");
    if (results->status != NT_OK && results->status != NT_INCONCLUSIVE)
        nt_output_abandon(results->output);
    else if (!nt_output_commit(results->output, &results->tool->diags))
        return NT_BAD_INPUT;
    return results->status;
}
