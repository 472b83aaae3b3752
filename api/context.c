#include <stdlib.h>

#include "api/api.h"
#include "api/version.h"

#define SAME(a, b) ((int)(a) == (int)(b))
_Static_assert(SAME(NT_RESULT_OK, NT_OK) && SAME(NT_RESULT_BAD_INPUT, NT_BAD_INPUT) &&
                   SAME(NT_RESULT_INVALID_IR, NT_INVALID_IR) &&
                   SAME(NT_RESULT_DIFFERS, NT_DIFFERS) &&
                   SAME(NT_RESULT_INCONCLUSIVE, NT_INCONCLUSIVE),
               "results are statuses");

const char *nt_version(void) {
    return NT_VERSION;
}

nt_context *nt_context_create(void) {
    nt_context *context = nt_realloc(NULL, sizeof *context);
    *context = (nt_context){.parse.extra_ops = &context->extra_ops};
    return context;
}

nt_diags *nt_context_begin(nt_context *context) {
    nt_diags_clear(&context->diags);
    context->refusals = (nt_refusals){.diags = &context->diags};
    context->num_rendered = 0;
    nt_buf_free(&context->messages);
    nt_buf_free(&context->output);
    nt_buf_free(&context->counterexample);
    return &context->diags;
}

void nt_context_destroy(nt_context *context) {
    if (!context)
        return;
    nt_context_begin(context);
    nt_arena_free(&context->extra_ops.arena);
    nt_arena_free(&context->registry.arena);
    free(context);
}

void nt_context_set_strict(nt_context *context, bool strict) {
    context->parse.strict = strict;
}

void nt_context_set_seed(nt_context *context, uint64_t seed) {
    context->seed = seed;
}

void nt_context_set_trials(nt_context *context, uint32_t trials) {
    context->trials = trials;
}

nt_result nt_context_set_release(nt_context *context, const char *release) {
    nt_diags *diags = nt_context_begin(context);
    nt_releases releases = nt_read_releases(nt_span_of(release));
    if (!releases) {
        nt_error(diags, NT_NOWHERE, "unknown-release",
                 "'%s' is not a release of Mesa, such as 25.2", release);
        return NT_RESULT_BAD_INPUT;
    }
    context->parse.releases = releases;
    return NT_RESULT_OK;
}

nt_result nt_context_add_ops(nt_context *context, const char *name, const char *table,
                             size_t length) {
    nt_buf copy = {0};
    nt_buf_add(&copy, table, length);
    nt_source source = {name, nt_buf_span(&copy), 1};
    nt_status status = nt_extra_ops_load(&context->extra_ops, &source, context->parse.strict,
                                         nt_context_begin(context));
    nt_buf_free(&copy);
    return nt_result_of(status);
}

const char *nt_context_get_messages(nt_context *context) {
    while (context->num_rendered < context->diags.list.count)
        nt_diag_render(&context->diags.list.items[context->num_rendered++], false,
                       &context->messages);
    return nt_buf_text(&context->messages);
}

const char *nt_context_get_output(nt_context *context) {
    return nt_buf_text(&context->output);
}

const nt_diag *nt_context_get_diag(const nt_context *context, size_t index) {
    return index < context->diags.list.count ? &context->diags.list.items[index] : NULL;
}

nt_level nt_diag_get_level(const nt_diag *diag) {
    static const nt_level levels[] = {[NT_NOTE] = NT_LEVEL_NOTE,
                                      [NT_REMARK] = NT_LEVEL_REMARK,
                                      [NT_WARNING] = NT_LEVEL_WARNING,
                                      [NT_ERROR] = NT_LEVEL_ERROR};
    return levels[diag->severity];
}

const char *nt_diag_get_message(const nt_diag *diag) {
    return diag->message;
}

const char *nt_diag_get_code(const nt_diag *diag) {
    return diag->code;
}

const char *nt_diag_get_file(const nt_diag *diag) {
    return diag->file;
}

uint64_t nt_diag_get_line(const nt_diag *diag) {
    return diag->line;
}

uint32_t nt_diag_get_column(const nt_diag *diag) {
    return diag->column;
}
