/* Runs pipelines. Progress is read from the epochs that every edit raises, so the manager needs no
 * word from a pass to know when a fixpoint has settled or when marks have gone stale. */
#include <inttypes.h>

#include "passes/manager.h"

typedef struct {
    int64_t max_rounds;
} fixpoint_options;

const nt_pass nt_pass_fixpoint = {
    .name = "fixpoint",
    .summary = "Repeat the passes in parentheses until none changes anything: fixpoint(cse,dce)",
    .options = NT_OPTIONS(fixpoint_options, NT_INT(fixpoint_options, max_rounds, "max-rounds", 1000,
                                                   "Warn and go on after this many rounds")),
};

__attribute__((noinline)) nt_status nt_run_pass(nt_pass_ctx *ctx, nt_shader *shader,
                                                nt_function *fn) {
    nt_status status = fn ? ctx->pass->run_function(ctx, fn) : ctx->pass->run_shader(ctx, shader);
    nt_arena_reset(ctx->scratch);
    return status;
}

/* Runs the pass once, if the limit allows. */
static nt_status count_and_run(nt_run *run, const nt_step *step, nt_shader *shader,
                               nt_function *fn) {
    uint64_t number = ++run->num_pass_runs;
    nt_pass_run pass_run = {number, step, fn, number <= run->pass_limit};
    if (run->hooks.on_pass_run)
        run->hooks.on_pass_run(run->hooks.data, &pass_run);
    if (!pass_run.allowed)
        return NT_OK;
    nt_pass_ctx ctx = {
        .pass = step->pass,
        .options = step->options,
        .prepared = step->prepared,
        .scratch = &run->scratch,
        .diags = run->diags,
        .output = run->output ? run->output : &run->text,
        .watched = run->stats || run->hooks.on_rewrite || run->hooks.on_remark ||
                   run->rewrite_limit != NT_NO_LIMIT,
        .run = run,
    };
    if (fn && fn->unstructured && step->pass->needs_structure)
        return nt_refuse(&ctx, fn, "its control flow is unstructured");
    run->text.length = 0;
    run->current = &pass_run;
    nt_status status = nt_run_pass(&ctx, shader, fn);
    run->current = NULL;
    return status;
}

static nt_status run_on_functions(nt_run *run, const nt_step *step, nt_shader *shader) {
    nt_foreach_body(fn, shader) {
        uint64_t epoch = fn->epoch;
        nt_status status = count_and_run(run, step, shader, fn);
        if (fn->epoch != epoch && !step->pass->keeps_marks)
            fn->divergence_info = NT_DIVERGENCE_NONE;
        if (status != NT_OK)
            return status;
    }
    return NT_OK;
}

static nt_status run_on_shader(nt_run *run, const nt_step *step, nt_shader *shader) {
    if (step->pass->keeps_marks)
        return count_and_run(run, step, shader, NULL);
    /* Not in the scratch arena, which the call empties. */
    nt_arena arena = {0};
    nt_map epochs = {0};
    nt_foreach_function(fn, shader) {
        if (fn->divergence_info != NT_DIVERGENCE_NONE)
            *nt_map_slot(&arena, &epochs, fn->id) = (void *)(uintptr_t)(fn->epoch + 1);
    }
    nt_status status = count_and_run(run, step, shader, NULL);
    nt_foreach_function(fn, shader) {
        if ((uintptr_t)nt_map_get(&epochs, fn->id) != (uintptr_t)(fn->epoch + 1))
            fn->divergence_info = NT_DIVERGENCE_NONE;
    }
    nt_arena_free(&arena);
    return status;
}

static nt_status run_real_pass(nt_run *run, const nt_step *step, nt_shader *shader) {
    const nt_hooks *hooks = &run->hooks;
    nt_status status = hooks->before_step ? hooks->before_step(hooks->data, step, shader) : NT_OK;
    uint64_t epoch = hooks->after_step ? nt_shader_epoch(shader) : 0;
    if (status == NT_OK)
        status = (step->pass->run_function ? run_on_functions : run_on_shader)(run, step, shader);
    if (status == NT_OK && hooks->after_step)
        status = hooks->after_step(hooks->data, step, shader, nt_shader_epoch(shader) != epoch);
    if (status != NT_OK)
        run->failed = step;
    return status;
}

static void warn_unsettled(nt_run *run, nt_shader *shader, const nt_step *culprit, int64_t rounds) {
    nt_warning(run->diags, nt_shader_loc(shader, NT_NO_OFFSET), "no-fixpoint",
               "%s still changes the shader after %" PRId64 " rounds; the fixpoint stops here",
               culprit->pass->name, rounds);
}

/* Goes round until every step has seen the IR as it stands, and so ends in the middle of a round,
 * on the step that made the last change: those after it have nothing new to look at. */
static nt_status run_fixpoint(nt_run *run, const nt_step *fixpoint, nt_shader *shader) {
    int64_t max_rounds = ((const fixpoint_options *)fixpoint->options)->max_rounds;
    uint64_t epoch = nt_shader_epoch(shader);
    const nt_step *last_change = NULL;
    for (int64_t round = 0; round < max_rounds; round++) {
        for (const nt_step *step = fixpoint->body; step; step = step->next) {
            nt_status status = nt_run_step(run, step, shader);
            if (status != NT_OK)
                return status;
            uint64_t now = nt_shader_epoch(shader);
            if (now != epoch)
                last_change = step;
            else if (step == last_change)
                return NT_OK;
            epoch = now;
        }
        if (!last_change)
            return NT_OK;
    }
    if (last_change)
        warn_unsettled(run, shader, last_change, max_rounds);
    return NT_OK;
}

static nt_status run_steps(nt_run *run, const nt_step *step, nt_shader *shader) {
    nt_status status = NT_OK;
    for (; step && status == NT_OK; step = step->next)
        status = nt_run_step(run, step, shader);
    return status;
}

nt_status nt_run_step(nt_run *run, const nt_step *step, nt_shader *shader) {
    if (run->hooks.disabled && run->hooks.disabled(run->hooks.data, step))
        return NT_OK;
    if (step->pass == &nt_pass_fixpoint)
        return run_fixpoint(run, step, shader);
    if (step->pass->pipeline)
        return run_steps(run, step->body, shader);
    return run_real_pass(run, step, shader);
}

nt_status nt_run_pipeline(nt_run *run, const nt_pipeline *pipeline, nt_shader *shader) {
    run->failed = NULL;
    run->carried.length = 0;
    *run->death.reason = '\0';
    return run_steps(run, pipeline->first, shader);
}

void nt_run_free(nt_run *run) {
    nt_arena_free(&run->scratch);
    nt_buf_free(&run->text);
    nt_buf_free(&run->carried);
}
