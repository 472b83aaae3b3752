/* nir-bisect LOG. The log streams through: dumps are paired here, judged on all cores, and reported
 * in order, so the result does not depend on the number of threads. */
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "tools/bisect/bisect.h"
#include "tools/common/files.h"
#include "tools/common/jobs.h"
#include "triage/bisect/log_step.h"

typedef struct reading {
    nt_bisect *bisect;
    nt_inputs inputs;
    atomic_bool done;
} reading;

static bool is_wanted(reading *r, const nt_transition *step) {
    uint64_t only = (uint64_t)r->bisect->flags->dump;
    return !r->done && (!only || step->number == only);
}

static void check_step(void *data, void *item) {
    reading *r = data;
    nt_log_step *step = item;
    nt_log_step_check(step, is_wanted(r, &step->transition) ? &r->bisect->box.search.oracle : NULL,
                      &r->bisect->tool->parse);
}

static void record(reading *r, const nt_transition *step) {
    nt_bisect *b = r->bisect;
    bool first_bad = nt_is_failure(step->outcome) && !b->report.num_bad;
    nt_bisect_report_add(&b->report, step, NULL, NULL);
    if (first_bad || b->flags->dump)
        nt_bisect_save_step(b, step);
    r->done = b->flags->dump || (first_bad && !b->flags->keep_going && !b->flags->html);
}

static bool finish(void *data, void *item) {
    reading *r = data;
    nt_transition *step = &((nt_log_step *)item)->transition;
    if (is_wanted(r, step))
        record(r, step);
    nt_progress_show(&r->bisect->progress, nt_inputs_fraction(&r->inputs), "dump %" PRIu64,
                     step->number);
    nt_transition_free(step);
    free(item);
    return !r->done;
}

nt_status nt_bisect_log(nt_bisect *b, nt_buf *out) {
    nt_tool *tool = b->tool;
    reading r = {b, nt_inputs_of(tool, &tool->operands)};
    nt_shader_histories *histories = nt_histories_new();
    nt_jobs *jobs = nt_jobs_new(tool->jobs, check_step, finish, &r);
    nt_chunk dump = {0};
    uint64_t num_dumps = 0;
    for (bool more = true; more && nt_inputs_next(&r.inputs, &dump); num_dumps++) {
        nt_log_step *step = nt_realloc(NULL, sizeof *step);
        nt_log_step_pair(step, histories, &dump, &tool->parse);
        more = nt_jobs_add(jobs, step);
    }
    nt_jobs_end(jobs);
    nt_histories_free(histories);
    nt_inputs_close(&r.inputs);
    if (!num_dumps)
        return NT_BAD_INPUT;
    if (!b->report.num_steps)
        return nt_tool_error(tool, "there is no dump %" PRId64 ": the last is %" PRIu64,
                             b->flags->dump, num_dumps);
    return nt_bisect_conclude(b, out);
}
