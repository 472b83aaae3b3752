/* A user's pass gets a descriptor like any other, whose options are an array of numbers. */
#include "api/api.h"

typedef struct user_pass {
    nt_pass pass; /* first, so that a pointer to it leads here */
    nt_pass_fn run;
    void *data;
    NT_VEC(nt_option) rows; /* with the empty row that ends a table */
} user_pass;

static nt_status run_user_pass(nt_pass_ctx *ctx, nt_function *fn) {
    const user_pass *user = (const user_pass *)ctx->pass;
    unsigned errors = ctx->diags->errors;
    nt_result result = user->run(ctx, fn, user->data);
    if (result != NT_RESULT_OK && ctx->diags->errors == errors)
        nt_pass_fail(ctx, NULL, "it failed, and gave no reason");
    return (unsigned)result <= NT_RESULT_INCONCLUSIVE ? (nt_status)result : NT_BAD_INPUT;
}

static const char *keep(nt_context *context, const char *text) {
    return nt_arena_text(&context->registry.arena, nt_span_of(text));
}

nt_result nt_context_add_pass(nt_context *context, const char *name, const char *summary,
                              nt_pass_fn run, void *data) {
    user_pass *user = nt_new(&context->registry.arena, user_pass);
    *user = (user_pass){
        {keep(context, name), keep(context, summary), .run_function = run_user_pass}, run, data};
    nt_push(&context->registry.arena, &user->rows, (nt_option){0});
    return nt_result_of(
        nt_registry_add(&context->registry, &user->pass, nt_context_begin(context)));
}

nt_result nt_context_add_pass_option(nt_context *context, const char *pass, const char *name,
                                     int64_t initial, const char *help) {
    nt_diags *diags = nt_context_begin(context);
    user_pass *user = (user_pass *)nt_registry_find(&context->registry, nt_span_of(pass));
    bool negated;
    if (!user || user->pass.run_function != run_user_pass) {
        nt_error(diags, NT_NOWHERE, "bad-pass", "no pass '%s' was added to this context", pass);
        return NT_RESULT_BAD_INPUT;
    }
    nt_options *options = &user->pass.options;
    if (!nt_is_pipeline_name(name) || nt_options_find(options, nt_span_of(name), &negated)) {
        nt_error(diags, NT_NOWHERE, "bad-pass", "'%s' cannot name a new option of %s", name, pass);
        return NT_RESULT_BAD_INPUT;
    }
    nt_last(&user->rows) = (nt_option){keep(context, name), NT_OPTION_INT, options->size, initial,
                                       .help = keep(context, help)};
    nt_push(&context->registry.arena, &user->rows, (nt_option){0});
    *options = (nt_options){user->rows.items, options->size + sizeof(int64_t)};
    return NT_RESULT_OK;
}

int64_t nt_pass_get_option(const nt_pass_ctx *pass, const char *name) {
    bool negated;
    const nt_option *row = nt_options_find(&pass->pass->options, nt_span_of(name), &negated);
    return row ? ((const int64_t *)pass->options)[row->offset / sizeof(int64_t)] : 0;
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
