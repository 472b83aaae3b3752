/* Pipelines under the verifier, and the built-in passes that take callbacks. */
#include "api/api.h"
#include "passes/opt/licm.h"
#include "passes/preamble/preamble.h"
#include "triage/harness/checked_step.h"
#include "verifier/verifier.h"

nt_pipeline *nt_pipeline_create(nt_context *context, const char *text) {
    return nt_pipeline_parse(&context->registry, text, nt_context_begin(context));
}

void nt_pipeline_destroy(nt_pipeline *pipeline) {
    nt_pipeline_free(pipeline);
}

nt_result nt_pipeline_run(nt_context *context, const nt_pipeline *pipeline, nt_shader *shader,
                          bool *changed) {
    uint64_t epoch = nt_shader_epoch(shader);
    nt_run run = nt_run_defaults(nt_context_begin(context));
    run.output = &context->output;
    run.strict = context->parse.strict;
    nt_status status = nt_verify(shader, run.diags)
                           ? nt_run_verified(&run, pipeline, shader, NULL, NULL)
                           : NT_BAD_INPUT;
    nt_run_free(&run);
    if (changed)
        *changed = nt_shader_epoch(shader) != epoch;
    return nt_result_of(status);
}

static nt_result run_alone(nt_context *context, const nt_pass *pass, void *options,
                           nt_shader *shader, bool *changed) {
    nt_step step = {pass, options};
    return nt_pipeline_run(context, &(nt_pipeline){&step, 1}, shader, changed);
}

nt_result nt_shader_licm(nt_context *context, nt_shader *shader, nt_hoist_fn may_hoist, void *data,
                         bool *changed) {
    nt_licm_options options = {.filter = may_hoist, .filter_data = data};
    return run_alone(context, &nt_pass_licm, &options, shader, changed);
}

typedef struct steered_preamble {
    const nt_preamble_options *options;
    nt_preamble_model model;
    uint32_t *first_free;
} steered_preamble;

static nt_status run_preamble(nt_pass_ctx *ctx, nt_shader *shader) {
    const steered_preamble *call = nt_pass_options(ctx);
    return nt_opt_preamble(ctx, shader, call->options, &call->model, call->first_free);
}

nt_result nt_shader_opt_preamble(nt_context *context, nt_shader *shader, const char *options,
                                 const nt_preamble_costs *costs, void *data, uint32_t *first_free) {
    nt_buf text = {0};
    nt_buf_printf(&text, "opt-preamble<%s>", options);
    nt_pipeline *parsed = nt_pipeline_create(context, nt_buf_text(&text));
    nt_buf_free(&text);
    if (!parsed)
        return NT_RESULT_BAD_INPUT;
    nt_pass pass = *parsed->first->pass;
    pass.run_shader = run_preamble;
    steered_preamble call = {
        parsed->first->options,
        {costs->instr_cost, costs->load_cost, costs->size, costs->avoid, data},
        first_free,
    };
    nt_result result = run_alone(context, &pass, &call, shader, NULL);
    nt_pipeline_free(parsed);
    return result;
}
