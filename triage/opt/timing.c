/* -time-passes and -repeat. Each job times itself by its thread's CPU clock. */
#include <inttypes.h>
#include <time.h>

#include "triage/opt/job.h"

static unsigned num_times(const nt_opt_settings *settings) {
    return TIME_STEPS + settings->pipeline->num_steps;
}

int64_t *nt_opt_new_times(const nt_opt_settings *settings, nt_arena *arena) {
    return nt_new_array(arena, int64_t, num_times(settings));
}

static uint64_t cpu_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* Reading this clock is a system call, which can take longer than a pass on a small shader. */
int64_t nt_opt_cost_of_clock(void) {
    uint64_t least = UINT64_MAX;
    for (int i = 0; i < 200; i++) {
        uint64_t start = cpu_nanoseconds(), cost = cpu_nanoseconds() - start;
        least = NT_MIN(least, cost);
    }
    return (int64_t)least;
}

void nt_opt_start_timing(nt_opt_job *job) {
    if (job->times)
        job->stopwatch = cpu_nanoseconds();
}

void nt_opt_stop_timing(nt_opt_job *job, unsigned what) {
    if (!job->times)
        return;
    int64_t time = (int64_t)(cpu_nanoseconds() - job->stopwatch) - job->settings->clock_cost;
    job->times[what] += NT_MAX(time, 0);
}

void nt_opt_forget_analyses(const nt_opt_job *job, nt_shader *shader) {
    if (!job->times)
        return;
    nt_foreach_function(fn, shader)
        nt_function_drop_analyses(fn);
}

/* Cutting the shader out of its file is part of parsing it. The main thread did that, amid reading
 * and decompressing, so it is done again here for the clock. */
static void time_reader(nt_opt_job *job) {
    nt_diags ignored = {0};
    nt_chunk chunk;
    nt_opt_start_timing(job);
    nt_reader *reader =
        nt_reader_from_text(job->chunk.file, nt_buf_span(&job->chunk.text), NULL, &ignored);
    while (nt_reader_next(reader, &chunk))
        nt_buf_free(&chunk.text);
    nt_reader_free(reader);
    nt_opt_stop_timing(job, TIME_PARSE);
    nt_diags_clear(&ignored);
}

static void run_once(nt_opt_job *job, int64_t *least, bool first) {
    job->times = nt_opt_new_times(job->settings, &job->arena);
    time_reader(job);
    nt_opt_run_job(job);
    for (unsigned i = 0; i < num_times(job->settings); i++)
        least[i] = first ? job->times[i] : NT_MIN(least[i], job->times[i]);
}

static nt_opt_job *fresh_copy(const nt_opt_job *job) {
    nt_opt_job *copy = nt_realloc(NULL, sizeof *copy);
    *copy = (nt_opt_job){
        .settings = job->settings, .chunk = job->chunk, .parse = job->parse, .guard = job->guard};
    copy->chunk.text = (nt_buf){0};
    nt_buf_add(&copy->chunk.text, job->chunk.text.data, job->chunk.text.length);
    return copy;
}

void nt_opt_run_timed_job(nt_opt_job *job) {
    int64_t *least = nt_opt_new_times(job->settings, &job->arena),
            repeat = job->settings->flags.repeat;
    for (int64_t i = 1; i < repeat; i++) {
        nt_opt_job *copy = fresh_copy(job);
        run_once(copy, least, i == 1);
        nt_opt_free_job(copy);
    }
    run_once(job, least, repeat == 1);
    job->times = least;
}

void nt_opt_add_times(const nt_opt_settings *settings, int64_t *total, const int64_t *times) {
    for (unsigned i = 0; i < num_times(settings); i++)
        total[i] += times[i];
}

/* Sums by name. A named pipeline has a line of its own, and so has each pass in it. */
static int64_t sum_steps(const nt_step *step, const int64_t *times, nt_stats *by_name) {
    int64_t sum = 0;
    for (; step; step = step->next) {
        int64_t time = times[step->index] + sum_steps(step->body, times, by_name);
        if (step->pass != &nt_pass_fixpoint)
            nt_stats_add(by_name, step->pass->name, "", time);
        sum += time;
    }
    return sum;
}

void nt_opt_print_times(const nt_opt_settings *settings, const int64_t *total, nt_buf *out) {
    nt_stats by_name = {0};
    nt_stats_add(&by_name, "parse", "", total[TIME_PARSE]);
    nt_stats_add(&by_name, "verify", "", total[TIME_VERIFY]);
    sum_steps(settings->pipeline->first, total + TIME_STEPS, &by_name);
    nt_stats_add(&by_name, "print", "", total[TIME_PRINT]);
    nt_foreach_item(row, &by_name.rows)
        nt_buf_printf(out, "time\t%s\t%" PRId64 "\n", (*row)->pass, (*row)->count);
    nt_arena_free(&by_name.arena);
}
