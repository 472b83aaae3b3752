/* Runs the passes that users add, and answers what they ask of the manager. */
#include "api/user_pass.h"

#include "verifier/verifier.h"

/* `fn` is NULL for a pass that takes the whole shader. */
static nt_status run_user_pass(nt_pass_ctx *ctx, nt_shader *shader, nt_function *fn) {
    const nt_user_pass *user = (const nt_user_pass *)ctx->pass;
    unsigned errors = ctx->diags->errors;
    nt_refusals *outer = shader->pool->refusals;
    nt_refusals refusals = {.diags = ctx->diags,
                            .pass = ctx->pass->name,
                            .strict = ctx->run->strict,
                            .walked = fn ? shader : NULL};
    shader->pool->refusals = &refusals;
    nt_result result =
        fn ? user->run(ctx, fn, user->data) : user->run_shader(ctx, shader, user->data);
    shader->pool->refusals = outer;
    if (result == NT_RESULT_OK)
        return refusals.count && refusals.strict && ctx->diags->errors > errors ? NT_BAD_INPUT
                                                                                : NT_OK;
    if (ctx->diags->errors == errors)
        nt_pass_fail(ctx, NULL, "it failed, and gave no reason");
    return (unsigned)result <= NT_RESULT_INCONCLUSIVE ? (nt_status)result : NT_BAD_INPUT;
}

static nt_status run_on_function(nt_pass_ctx *ctx, nt_function *fn) {
    return run_user_pass(ctx, fn->shader, fn);
}

static nt_status run_on_shader(nt_pass_ctx *ctx, nt_shader *shader) {
    return run_user_pass(ctx, shader, NULL);
}

static nt_result add(nt_context *context, const char *name, const char *summary,
                     nt_user_pass model) {
    nt_user_pass *user = nt_new(&context->registry.arena, nt_user_pass);
    *user = model;
    user->pass.name = nt_context_keep(context, name);
    user->pass.summary = nt_context_keep(context, summary);
    nt_push(&context->registry.arena, &user->rows, (nt_option){0});
    return nt_result_of(
        nt_registry_add(&context->registry, &user->pass, nt_context_begin(context)));
}

nt_result nt_context_add_pass(nt_context *context, const char *name, const char *summary,
                              nt_pass_fn run, void *data) {
    return add(context, name, summary,
               (nt_user_pass){.pass.run_function = run_on_function, .run = run, .data = data});
}

nt_result nt_context_add_shader_pass(nt_context *context, const char *name, const char *summary,
                                     nt_shader_pass_fn run, void *data) {
    return add(context, name, summary,
               (nt_user_pass){.pass.run_shader = run_on_shader, .run_shader = run, .data = data});
}

nt_user_pass *nt_find_user_pass(nt_context *context, const char *name) {
    const nt_pass *pass = nt_registry_find(&context->registry, nt_span_of(name));
    bool ours =
        pass && (pass->run_function == run_on_function || pass->run_shader == run_on_shader);
    return ours ? (nt_user_pass *)pass : NULL;
}

bool nt_pass_should_rewrite(nt_pass_ctx *pass, const nt_instr *at, const char *what) {
    return nt_should_rewrite(pass, at, what);
}

void nt_pass_missed(nt_pass_ctx *pass, const nt_instr *at, const char *why) {
    nt_missed(pass, at, "%s", why);
}

nt_result nt_pass_fail(nt_pass_ctx *pass, const nt_instr *at, const char *why) {
    nt_error(pass->diags, at && at->block ? nt_instr_loc(at) : NT_NOWHERE, "pass-failed", "%s: %s",
             pass->pass->name, why);
    return NT_RESULT_BAD_INPUT;
}

void nt_pass_print(nt_pass_ctx *pass, const char *text) {
    nt_buf_puts(pass->output, text);
}

/* A rule's name dies with the inner pipeline, so a change goes by the name of its built-in pass. */
static void count_as_own(void *outer, const nt_rewrite *rewrite) {
    nt_should_rewrite(outer, rewrite->at, rewrite->pass_run->step->pass->name);
}

nt_result nt_pass_run_pipeline(nt_pass_ctx *pass, nt_shader *shader, const char *text) {
    if (pass->pass->run_function)
        return nt_pass_fail(pass, NULL, "nt_pass_run_pipeline needs nt_context_add_shader_pass");
    if (!nt_verify(shader, pass->diags)) {
        nt_pass_fail(pass, NULL, "the IR is invalid at its call of nt_pass_run_pipeline");
        return NT_RESULT_INVALID_IR;
    }
    nt_pipeline *pipeline = nt_pipeline_parse(NULL, text, pass->diags);
    if (!pipeline)
        return NT_RESULT_BAD_INPUT;
    const nt_run *outer = pass->run;
    nt_run inner = nt_run_defaults(pass->diags);
    inner.output = outer->output;
    inner.strict = outer->strict;
    /* The inner run counts on from the outer one, so that both allow the same changes. */
    inner.rewrite_limit = outer->rewrite_limit;
    inner.num_rewrites = outer->num_rewrites;
    inner.hooks = (nt_hooks){.data = pass, .on_rewrite = pass->watched ? count_as_own : NULL};
    nt_status status = nt_run_pipeline(&inner, pipeline, shader);
    nt_run_free(&inner);
    nt_pipeline_free(pipeline);
    return nt_result_of(status);
}
