/* Runs a campaign's cases. A child process takes a batch of them, and is replaced if one kills it.
 * Batches run side by side and are counted in order, so the findings do not depend on -j. */
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "tools/common/jobs.h"
#include "tools/common/mesa.h"
#include "tools/fuzz/fuzz.h"
#include "utils/span.h"

enum { BATCH_SIZE = 32 };

typedef struct running {
    nt_campaign *campaign;
    double start;
    atomic_bool done;
} running;

typedef struct batch {
    const nt_campaign *campaign;
    uint64_t first, stride; /* of the cases' numbers */
    unsigned size, num_run;
    nt_case_result results[BATCH_SIZE];
} batch;

static bool is_own(const batch *b, unsigned i) {
    return (b->first + i * b->stride) % b->campaign->num_shards == b->campaign->shard;
}

void nt_campaign_configure(const nt_campaign *campaign, nt_tool *tool, nt_fuzz_case *of) {
    if (!tool->mesa)
        return;
    if (of->driver.length)
        tool->mesa_options = nt_arena_text(&tool->arena, nt_buf_span(&of->driver));
    tool->mesa_fields = (nt_texts){0};
    for (nt_span rest = nt_buf_span(&of->options); rest.length;) {
        nt_span field = nt_span_cut(&rest, ';'), value = field;
        if (nt_mesa_has_option(tool->mesa, nt_arena_text(&tool->arena, nt_span_cut(&value, '='))))
            nt_push(&tool->arena, &tool->mesa_fields, nt_arena_text(&tool->arena, field));
    }
    nt_foreach_item(field, &campaign->mesa_fields)
        nt_push(&tool->arena, &tool->mesa_fields, *field);
    nt_set_mesa_options(tool, tool->mesa, tool->mesa_options, &tool->mesa_fields);
}

static void try_case(batch *b, nt_pipeline_search search) {
    const nt_campaign *c = b->campaign;
    nt_fuzz_case made = nt_plan_case(&c->plan, b->first + b->num_run * b->stride);
    /* The parent's arena may have been in use when this process was forked. */
    nt_tool tool = *c->tool;
    tool.arena = (nt_arena){0};
    nt_campaign_configure(c, &tool, &made);
    search.only_verify = !is_own(b, b->num_run);
    nt_attempt_case(&c->plan, &made, search, &b->results[b->num_run]);
    nt_arena_free(&tool.arena);
    nt_fuzz_case_free(&made);
}

static bool has_more(const batch *b) {
    return b->num_run < b->size && nt_now() < b->campaign->deadline;
}

static void try_cases(void *state, nt_pipeline_search *search, nt_buf *output) {
    (void)output;
    nt_keep_adapter(true);
    for (batch *b = state; has_more(b); b->num_run++) {
        try_case(b, *search);
        /* A pass that went wrong may have damaged the adapter's memory. */
        if (nt_is_failure(b->results[b->num_run].failure.outcome))
            nt_keep_adapter(true);
    }
    nt_keep_adapter(false);
}

static void run_batch(void *data, void *item) {
    running *r = data;
    batch *b = item;
    while (has_more(b) && !r->done) {
        nt_sandbox box = r->campaign->box;
        if (!nt_sandbox_run(&box, try_cases, b, sizeof *b) && b->num_run < b->size)
            b->results[b->num_run++].failure = box.failure;
    }
}

static void show_progress(running *r) {
    nt_campaign *c = r->campaign;
    uint64_t cases = nt_results_cases(&c->results);
    double by_count = (double)cases * (double)c->num_shards / (double)c->count;
    double by_time = (nt_now() - r->start) / (c->deadline - r->start);
    nt_progress_show(&c->progress, NT_MIN(NT_MAX(by_count, by_time), 1),
                     "%" PRIu64 " shaders, %" PRIu32 " findings", cases, c->results.findings.count);
}

static bool count_batch(void *data, void *item) {
    running *r = data;
    nt_campaign *c = r->campaign;
    batch *b = item;
    for (unsigned i = 0; i < b->num_run && !r->done; i++) {
        const nt_case_result *result = &b->results[i];
        nt_plan_count(&c->plan, result->aim, &result->firing, &result->failure, is_own(b, i));
        if (is_own(b, i) && nt_is_failure(result->failure.outcome))
            nt_campaign_found(c, b->first + i * b->stride, result);
        else if (is_own(b, i))
            nt_results_count_passing(&c->results, &result->failure);
        r->done = c->results.findings.count == c->max_findings;
    }
    free(b);
    show_progress(r);
    return !r->done && nt_now() < c->deadline;
}

/* A round of the survey has the cases of all shards; the rest of the campaign is one round. */
void nt_campaign_run(nt_campaign *c) {
    running r = {c, nt_now()};
    for (uint64_t next = 0; next < c->count && !r.done && nt_now() < c->deadline;) {
        bool surveys = nt_plan_round_end(next) != UINT64_MAX;
        uint64_t end = NT_MIN(nt_plan_round_end(next), c->count),
                 stride = surveys ? 1 : c->num_shards;
        next += (c->shard % stride + stride - next % stride) % stride;
        nt_jobs *jobs = nt_jobs_new(nt_sandbox_threads(c->tool->jobs), run_batch, count_batch, &r);
        for (bool more = true; more && next < end;) {
            batch *b = nt_realloc(NULL, sizeof *b);
            *b = (batch){.campaign = c,
                         .first = next,
                         .stride = stride,
                         .size = (unsigned)NT_MIN((end - next - 1) / stride + 1, BATCH_SIZE)};
            next += b->size * stride;
            more = nt_jobs_add(jobs, b);
        }
        nt_jobs_end(jobs);
        nt_plan_learn(&c->plan);
        next = end;
    }
    nt_progress_clear(&c->progress);
}
