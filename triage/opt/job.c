/* One shader, from its text to the text of the result. */
#include <stdlib.h>

#include "mesa/client/replay.h"
#include "printer/dot.h"
#include "printer/printer.h"
#include "triage/opt/job.h"
#include "verifier/verifier.h"

enum { LARGE_SHADER_BYTES = 4 << 20 };

nt_buf *nt_opt_job_log(nt_opt_job *job) {
    while (job->diag_offsets.count < job->diags.list.count)
        nt_push(&job->arena, &job->diag_offsets, job->log.length);
    return &job->log;
}

static bool is_valid(nt_opt_job *job, nt_shader *shader) {
    if (job->settings->flags.disable_verify)
        return true;
    nt_opt_start_timing(job);
    bool valid = nt_verify(shader, &job->diags);
    nt_opt_stop_timing(job, TIME_VERIFY);
    nt_opt_forget_analyses(job, shader);
    return valid;
}

static nt_status before_step(void *data, const nt_step *step, nt_shader *shader) {
    nt_opt_job *job = data;
    nt_opt_show_before(job, step, shader);
    nt_checked_step_begin(&job->checked, step, shader);
    if (job->settings->flags.reproducer)
        nt_opt_prepare_reproducer(job);
    job->settings->around_pass(job, step);
    nt_opt_start_timing(job);
    return NT_OK;
}

/* All that is asked of valid IR. `step` made it, or is NULL for the input. */
static nt_status check_step(nt_opt_job *job, const nt_step *step, nt_shader *shader) {
    const nt_opt_flags *flags = &job->settings->flags;
    nt_status status = flags->verify_roundtrip ? nt_opt_check_roundtrip(job, step, shader) : NT_OK;
    if (status == NT_OK && step && flags->check)
        status = nt_opt_check_behaviour(job, step, shader);
    if (status == NT_OK && flags->check_divergence)
        status = nt_opt_check_marks(job, step, shader);
    if (status == NT_OK && step && flags->expect_no_progress) {
        nt_error(&job->diags, nt_shader_loc(shader, NT_NO_OFFSET), "unexpected-progress",
                 "%s changed the shader", step->pass->name);
        return NT_BAD_INPUT;
    }
    return status;
}

static nt_status after_step(void *data, const nt_step *step, nt_shader *shader, bool changed) {
    nt_opt_job *job = data;
    nt_opt_stop_timing(job, TIME_STEPS + step->index);
    nt_opt_start_timing(job);
    changed = nt_checked_step_verify(&job->checked, step, shader, changed);
    nt_opt_stop_timing(job, TIME_VERIFY);
    if (job->checked.verifies || job->checked.keeps_input)
        nt_opt_forget_analyses(job, shader);
    nt_opt_show_after(job, step, shader, changed);
    job->settings->around_pass(job, NULL);
    if (job->checked.transition.outcome == NT_OUTCOME_INVALID)
        return nt_blame_pass(&job->diags, shader, nt_step_label(step));
    nt_status status = changed ? check_step(job, step, shader) : NT_OK;
    job->changed |= changed;
    if (status == NT_OK)
        nt_checked_step_next(&job->checked);
    return status;
}

static nt_status transform(nt_opt_job *job, nt_shader *shader) {
    const nt_opt_flags *flags = &job->settings->flags;
    job->checked = (nt_checked_step){
        .diags = &job->diags,
        .verifies = flags->verify_each && !flags->disable_verify,
        .keeps_input = flags->check || flags->reproducer || flags->print_changed == CHANGED_DIFF,
        .oracle = flags->check ? &job->oracle : NULL,
    };
    job->run = nt_run_defaults(&job->diags);
    job->run.output = &job->report;
    job->run.strict = job->parse.strict;
    job->run.hooks = (nt_hooks){.data = job, .before_step = before_step, .after_step = after_step};
    nt_opt_watch_run(job);
    nt_opt_show_start(job, shader);
    nt_opt_forget_analyses(job, shader);
    nt_status status = nt_run_pipeline(&job->run, job->settings->pipeline, shader);
    job->settings->around_pass(job, NULL);
    if (flags->reproducer && (status == NT_INVALID_IR || status == NT_DIFFERS)) {
        if (!nt_is_failure(job->checked.transition.outcome))
            nt_checked_step_blame(&job->checked, &job->run, status);
        nt_opt_write_reproducer(job);
    }
    nt_checked_step_free(&job->checked);
    nt_buf_free(&job->run_line);
    nt_run_free(&job->run);
    if (status != NT_OK)
        return status;
    if (!flags->verify_each && job->run.num_pass_runs && !is_valid(job, shader))
        return nt_blame_pass(&job->diags, shader, "the pipeline");
    if (flags->expect_progress && !job->changed) {
        nt_error(&job->diags, nt_shader_loc(shader, NT_NO_OFFSET), "no-progress",
                 "no pass changed the shader that starts on line %llu",
                 (unsigned long long)job->chunk.first_line);
        return NT_BAD_INPUT;
    }
    return NT_OK;
}

static void print_result(nt_opt_job *job, nt_shader *shader) {
    const nt_opt_flags *flags = &job->settings->flags;
    if (flags->renumber)
        nt_renumber(shader);
    if (flags->dot_cfg)
        nt_print_dot_cfg(shader, &job->ir);
    if (flags->dot_dom)
        nt_print_dot_dom(shader, &job->ir);
    if (flags->dot_cfg || flags->dot_dom || (flags->disable_output && !job->times))
        return;
    if (shader->pool->text.length > LARGE_SHADER_BYTES && !job->times) {
        job->unprinted = shader;
        return;
    }
    nt_opt_forget_analyses(job, shader);
    nt_opt_start_timing(job);
    nt_print_shader(shader, &job->ir);
    nt_opt_stop_timing(job, TIME_PRINT);
    if (flags->disable_output)
        nt_buf_free(&job->ir);
}

static nt_status process(nt_opt_job *job, nt_shader *shader) {
    const nt_opt_flags *flags = &job->settings->flags;
    job->oracle.options =
        (nt_check_options){.seed = (uint64_t)flags->seed, .trials = (uint32_t)flags->trials};
    job->oracle.prover = job->settings->prover;
    nt_opt_forget_analyses(job, shader);
    nt_status status = is_valid(job, shader) ? check_step(job, NULL, shader) : NT_BAD_INPUT;
    if (status == NT_OK && flags->emits_gtest) {
        nt_pipeline_search search = {.pipeline = job->settings->pipeline,
                                     .oracle = job->oracle,
                                     .only_verify = !flags->check};
        return nt_write_checked_gtest(job->settings->mesa, &search, shader, &job->ir, &job->diags);
    }
    if (status == NT_OK)
        status = transform(job, shader);
    if (status == NT_OK)
        print_result(job, shader);
    return status;
}

void nt_opt_run_job(nt_opt_job *job) {
    nt_opt_start_timing(job);
    nt_shader *shader =
        job->chunk.file ? nt_parse_chunk(&job->chunk, &job->parse, &job->diags) : NULL;
    nt_opt_stop_timing(job, TIME_PARSE);
    job->num_parse_diags = job->diags.list.count;
    if (job->diags.errors)
        job->status = NT_BAD_INPUT;
    if (!shader)
        return;
    nt_status status = process(job, shader);
    job->status = nt_worse_status(job->status, status);
    if (!job->unprinted)
        nt_shader_free(shader);
}

void nt_opt_free_job(nt_opt_job *job) {
    if (job->unprinted)
        nt_shader_free(job->unprinted);
    nt_diags_clear(&job->diags);
    nt_buf_free(&job->log);
    nt_buf_free(&job->report);
    nt_buf_free(&job->ir);
    nt_buf_free(&job->reproducer);
    nt_arena_free(&job->stats.arena);
    nt_arena_free(&job->arena);
    free(job);
}
