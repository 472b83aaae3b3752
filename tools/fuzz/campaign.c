/* Runs a campaign's cases. A child process takes a batch of them, and is replaced if one kills it.
 * Batches run side by side and are counted in order, so the findings do not depend on -j. */
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "tools/common/jobs.h"
#include "tools/fuzz/fuzz.h"
#include "triage/generate/generate.h"

enum { BATCH_SIZE = 32, QUICK_TRIALS = 4 };

typedef struct running {
    nt_campaign *campaign;
    double start;
    uint64_t num_counted;
    atomic_bool done;
} running;

typedef struct batch {
    const nt_campaign *campaign;
    uint64_t first; /* among this shard's cases */
    unsigned size, num_run;
    nt_failure results[BATCH_SIZE];
} batch;

static nt_fuzz_case case_of(const batch *b, unsigned i) {
    const nt_campaign *c = b->campaign;
    return nt_fuzz_case_at(c->seed, (b->first + i) * c->num_shards + c->shard, c->size);
}

void nt_campaign_pipeline(const nt_campaign *campaign, nt_fuzz_case of, nt_buf *out) {
    if (campaign->tool->pipeline_text)
        nt_buf_puts(out, campaign->tool->pipeline_text);
    else
        nt_fuzz_pipeline(of.seed, out);
}

nt_check_options nt_campaign_quick_options(const nt_campaign *campaign, nt_fuzz_case of) {
    return (nt_check_options){of.seed, campaign->box.search.oracle.options.trials ?: QUICK_TRIALS,
                              .verdict_only = true};
}

/* A few inputs sift the cases; one that fails is then examined as nir-bisect would. */
static void try_shader(const nt_pipeline_search *search, nt_shader *shader, nt_check_options few) {
    nt_pipeline_search quick = *search;
    quick.oracle.options = few;
    if (nt_is_failure(nt_search_end_to_end(&quick, shader))) {
        nt_failure overall = *search->failure;
        if (!nt_search_diagnose(search, shader, true) && !nt_search_diagnose(&quick, shader, true))
            *search->failure = overall;
    }
}

static void try_case(const nt_campaign *campaign, nt_pipeline_search search, nt_fuzz_case which) {
    nt_pipeline *own = NULL;
    if (!campaign->tool->pipeline_text) {
        nt_buf text = {0};
        nt_diags diags = {0};
        nt_fuzz_pipeline(which.seed, &text);
        search.pipeline = own = nt_pipeline_parse(NULL, nt_buf_text(&text), &diags);
        nt_diags_clear(&diags);
        nt_buf_free(&text);
    }
    /* A pass may refuse the options that were chosen. */
    *search.failure = (nt_failure){NT_OUTCOME_UNCHANGED};
    if (!search.pipeline)
        return;
    nt_shader *shader = nt_generate(which.seed, which.size);
    try_shader(&search, shader, nt_campaign_quick_options(campaign, which));
    nt_shader_free(shader);
    nt_pipeline_free(own);
}

static bool has_more(const batch *b) {
    return b->num_run < b->size && nt_now() < b->campaign->deadline;
}

static void try_cases(void *state, nt_pipeline_search *search, nt_buf *output) {
    (void)output;
    for (batch *b = state; has_more(b); b->num_run++) {
        try_case(b->campaign, *search, case_of(b, b->num_run));
        b->results[b->num_run] = *search->failure;
    }
}

static void run_batch(void *data, void *item) {
    running *r = data;
    batch *b = item;
    while (has_more(b) && !r->done) {
        nt_sandbox box = r->campaign->box;
        box.search.oracle.options.verdict_only = true;
        if (!nt_sandbox_run(&box, try_cases, b, sizeof *b) && b->num_run < b->size)
            b->results[b->num_run++] = box.failure;
    }
}

static void show_progress(running *r) {
    nt_campaign *c = r->campaign;
    double by_count = (double)r->num_counted * (double)c->num_shards / (double)c->count;
    double by_time = (nt_now() - r->start) / (c->deadline - r->start);
    nt_progress_show(&c->progress, NT_MIN(NT_MAX(by_count, by_time), 1),
                     "%" PRIu64 " shaders, %" PRIu64 " findings", r->num_counted, c->num_distinct);
}

static bool count_batch(void *data, void *item) {
    running *r = data;
    nt_campaign *c = r->campaign;
    batch *b = item;
    for (unsigned i = 0; i < b->num_run && !r->done; i++) {
        c->outcomes[b->results[i].outcome]++;
        r->num_counted++;
        if (nt_is_failure(b->results[i].outcome))
            nt_campaign_found(c, case_of(b, i), &b->results[i]);
        r->done = c->num_distinct == c->max_findings;
    }
    free(b);
    show_progress(r);
    return !r->done && nt_now() < c->deadline;
}

void nt_campaign_run(nt_campaign *campaign) {
    running r = {campaign, nt_now()};
    uint64_t count = campaign->count / campaign->num_shards +
                     (campaign->shard < campaign->count % campaign->num_shards);
    nt_jobs *jobs =
        nt_jobs_new(nt_sandbox_threads(campaign->tool->jobs), run_batch, count_batch, &r);
    bool more = true;
    for (uint64_t first = 0; more && first < count; first += BATCH_SIZE) {
        batch *b = nt_realloc(NULL, sizeof *b);
        *b = (batch){campaign, first, (unsigned)NT_MIN(count - first, BATCH_SIZE)};
        more = nt_jobs_add(jobs, b);
    }
    nt_jobs_end(jobs);
    nt_progress_clear(&campaign->progress);
}
