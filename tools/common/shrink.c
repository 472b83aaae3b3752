#include "tools/common/shrink.h"

#include "tools/common/cleanup.h"
#include "tools/common/jobs.h"
#include "verifier/verifier.h"

typedef struct attempt {
    const nt_shrink *shrink;
    nt_span text;
    bool interesting;
    uint64_t work;
} attempt;

static void try_pipeline(void *state, nt_pipeline_search *search, nt_buf *output) {
    (void)output;
    const attempt *a = state;
    nt_diags diags = {0};
    nt_parse_options options = a->shrink->tool->parse;
    options.input = NT_INPUT_AUTO;
    nt_shader *shader = nt_parse("<candidate>", a->text, &options, &diags);
    /* Comparing is the costly part, and cannot show another kind of failure. */
    search->only_verify = a->shrink->failure.outcome != NT_OUTCOME_DIFFERS;
    if (shader && nt_verify(shader, &diags))
        nt_search_diagnose(search, shader, false);
    nt_shader_free(shader);
    nt_diags_clear(&diags);
}

static bool fails_alike(attempt *a) {
    nt_sandbox box = a->shrink->box;
    /* Each gain costs the whole limit, and a small shader needs but little of it. */
    if (a->shrink->failure.outcome == NT_OUTCOME_HANG)
        box.seconds = NT_MIN(box.seconds, 0.02 + (double)a->text.length * 2e-6);
    if (a->shrink->is_in_sandbox) {
        box.search.failure = &box.failure;
        try_pipeline(a, &box.search, NULL);
    } else {
        nt_sandbox_run(&box, try_pipeline, a, sizeof *a);
    }
    a->work = box.failure.work;
    return nt_failures_match(&box.failure, &a->shrink->failure);
}

bool nt_script_accepts(const nt_script *script, nt_span text) {
    nt_buf ignored = {0};
    nt_process_result result = nt_script_run(script, text, (nt_span){0}, &ignored);
    nt_buf_free(&ignored);
    return result.ending == NT_EXITED && result.code == 0;
}

static void try_one(void *data, void *item) {
    const nt_shrink *shrink = data;
    attempt *a = item;
    a->interesting = shrink->script ? nt_script_accepts(shrink->script, a->text)
                                    : shrink->only_invalid || fails_alike(a);
}

static bool count_one(void *data, void *item) {
    (void)item;
    nt_shrink *shrink = data;
    shrink->num_tried++;
    if (shrink->on_try)
        shrink->on_try(shrink->data);
    return true;
}

static int first_interesting(void *data, const nt_span *candidates, unsigned count) {
    nt_shrink *shrink = data;
    attempt attempts[NT_REDUCE_MAX_BATCH];
    nt_jobs *jobs = nt_jobs_new(nt_sandbox_threads(count), try_one, count_one, shrink);
    for (unsigned i = 0; i < count; i++) {
        attempts[i] = (attempt){shrink, candidates[i]};
        nt_jobs_add(jobs, &attempts[i]);
    }
    nt_jobs_end(jobs);
    /* The interrupt may have killed a child, which would look like a crash. */
    if (shrink->stop || nt_interrupted())
        return -1;
    unsigned first = 0;
    while (first < count && !attempts[first].interesting)
        first++;
    if (first < count)
        shrink->failure.work = attempts[first].work;
    return (int)first;
}

static void on_better(void *data, nt_span text, uint32_t num_instrs) {
    nt_shrink *shrink = data;
    uint64_t *max_work = &shrink->box.search.oracle.options.max_work;
    *max_work = NT_MIN(*max_work, nt_patience_after(shrink->failure.work));
    if (shrink->on_better)
        shrink->on_better(shrink->data, text, num_instrs);
}

nt_shader *nt_shrink_shader(nt_shrink *shrink, const nt_shader *shader) {
    int64_t jobs = shrink->is_in_sandbox ? 1 : shrink->tool->jobs ?: nt_num_cores();
    nt_check_options *check = &shrink->box.search.oracle.options;
    check->verdict_only = true;
    check->max_work =
        NT_MIN(check->max_work ?: UINT64_MAX, nt_patience_after(shrink->failure.work));
    nt_reduce_options options = {first_interesting, on_better, shrink,
                                 (unsigned)NT_MIN(jobs, NT_REDUCE_MAX_BATCH),
                                 shrink->allow_undefined};
    return nt_reduce(shader, &options);
}
