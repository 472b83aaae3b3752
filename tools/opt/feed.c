/* Makes a job of each shader in the input. Files are streamed, except tests that are to be split or
 * that hold expectations: those are read whole. */
#include <inttypes.h>

#include "tools/common/jobs.h"
#include "tools/common/testcase.h"
#include "tools/opt/opt.h"

typedef struct feeder {
    opt_results *results;
    nt_tool *tool;
    nt_jobs *jobs;
    nt_parse_options parse;
    bool starts_case, stopped;
    uint64_t count; /* of shaders */
} feeder;

void write_run_line(const nt_opt_settings *settings, nt_test_command command, nt_buf *out) {
    nt_tool_run_line(settings->owner, command, out);
}

void guard_pass(nt_opt_job *job, const nt_step *step) {
    nt_guard *guard = job->guard;
    guard->log = &job->log;
    if (step && (guard->reproducer = job->settings->flags.reproducer)) {
        guard->run_line = nt_buf_span(&job->run_line);
        guard->shader_text = nt_buf_span(&job->checked.input_text);
    }
    nt_guard_pass(guard, step);
}

static void work(void *results, void *item) {
    const nt_opt_flags *flags = &((const opt_results *)results)->settings->flags;
    nt_opt_job *job = item;
    nt_guard guard = nt_guard_for(job->settings->owner, &job->chunk, job->chunk.text.length);
    job->guard = &guard;
    if (job->chunk.file && (flags->time_passes || flags->repeat > 1))
        nt_opt_run_timed_job(job);
    else
        nt_opt_run_job(job);
}

static bool finish(void *results, void *job) {
    return take_result(results, job);
}

static feeder start_feeding(opt_results *results) {
    nt_tool *tool = results->tool;
    return (feeder){results, tool, nt_jobs_new(tool->jobs, work, finish, results), tool->parse};
}

/* The job takes along what the reader has had to say so far, which keeps that in order too. */
static void submit(feeder *f, const nt_chunk *chunk) {
    nt_opt_job *job = nt_realloc(NULL, sizeof *job);
    *job = (nt_opt_job){f->results->settings, *chunk, f->parse, f->starts_case,
                        .diags = f->tool->diags};
    f->tool->diags = (nt_diags){0};
    f->starts_case = false;
    f->stopped = !nt_jobs_add(f->jobs, job);
}

static void submit_diags(feeder *f) {
    if (f->tool->diags.list.count)
        submit(f, &(nt_chunk){0});
}

static void stop_feeding(feeder *f) {
    submit_diags(f);
    nt_jobs_end(f->jobs);
}

static void stream(opt_results *results, nt_inputs *inputs) {
    feeder f = start_feeding(results);
    nt_chunk chunk;
    while (!f.stopped && nt_inputs_next(inputs, &chunk)) {
        submit(&f, &chunk);
        nt_progress_show(&results->progress, nt_inputs_fraction(inputs), "%" PRIu64 " shaders",
                         ++f.count);
    }
    nt_inputs_close(inputs);
    stop_feeding(&f);
}

static void feed_case(feeder *f, const char *file, nt_span text) {
    nt_reader *reader = nt_reader_from_text(file, text, &f->parse, &f->tool->diags);
    nt_chunk chunk;
    while (!f->stopped && nt_reader_next(reader, &chunk)) {
        if (++f->count == (uint64_t)f->tool->shader || !f->tool->shader)
            submit(f, &chunk);
        else
            nt_buf_free(&chunk.text);
    }
    nt_reader_free(reader);
    submit_diags(f);
    f->starts_case = !f->tool->shader;
}

static bool is_separator(nt_span line) {
    if (!nt_span_take(&line, "//"))
        return false;
    return nt_span_is(nt_span_trim(line), "-----");
}

/* A part that holds only comments, as the one with the RUN lines often does, is no case. */
static void feed_cases(feeder *f, const nt_source *source) {
    nt_span rest = nt_span_without_bom(source->text);
    const char *start = rest.text;
    bool has_code = false, fed = false;
    f->parse.first_line = 1;
    for (uint64_t number = 1; rest.length; number++) {
        nt_span line = nt_span_line(&rest);
        has_code |= line.length && !nt_span_starts(line, "//");
        f->parse.has_run_line |= nt_span_starts(line, "//") && nt_span_find(line, "RUN:");
        if (!is_separator(line))
            continue;
        if (has_code)
            feed_case(f, source->name, nt_span_between(start, line.text));
        fed |= has_code;
        has_code = false;
        start = rest.text;
        f->parse.first_line = number + 1;
    }
    if (has_code || !fed)
        feed_case(f, source->name, nt_span_between(start, nt_span_end(source->text)));
}

static void feed_test(opt_results *results, const nt_source *source) {
    feeder f = start_feeding(results);
    if (results->settings->flags.split)
        feed_cases(&f, source);
    else
        feed_case(&f, source->name, source->text);
    if (f.count && f.count < (uint64_t)f.tool->shader)
        nt_refuse_missing_shader(f.tool, source->name, f.count);
    stop_feeding(&f);
}

static void report(opt_results *results) {
    nt_tool *tool = results->tool;
    if (tool->diags.errors)
        results->status = nt_worse_status(results->status, NT_BAD_INPUT);
    nt_tool_report(tool);
}

static void verify_test(opt_results *results, const nt_source *source) {
    nt_diags *diags = &results->tool->diags;
    nt_expectations expected = nt_read_expectations(source, diags);
    report(results);
    results->expected = &expected;
    feed_test(results, source);
    results->expected = NULL;
    nt_close_expectations(&expected, diags);
}

static void run_test(opt_results *results, const char *path) {
    nt_buf text = {0};
    if (nt_read_file(path, &text, &results->tool->diags)) {
        nt_source source = {nt_input_name(path), nt_buf_span(&text), 1};
        (results->settings->flags.verify_diagnostics ? verify_test : feed_test)(results, &source);
    }
    nt_buf_free(&text);
    report(results);
}

void run_inputs(opt_results *results) {
    const nt_opt_settings *settings = results->settings;
    nt_inputs inputs = nt_inputs_of(results->tool, &results->tool->operands);
    if (!settings->flags.split && !settings->flags.verify_diagnostics) {
        stream(results, &inputs);
        return;
    }
    for (uint32_t i = 0; i < inputs.count; i++)
        run_test(results, inputs.paths[i]);
}
