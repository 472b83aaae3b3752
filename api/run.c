#include "exec/run.h"

#include "api/api.h"
#include "check/check.h"
#include "parser/fragment.h"
#include "verifier/verifier.h"

nt_result nt_shader_interpret(nt_context *context, nt_shader *shader, const char *script) {
    /* Copied first, for it may be the context's own counterexample. */
    nt_buf text = {0};
    nt_buf_puts(&text, script ? script : "");
    nt_source source = {"<script>", nt_buf_span(&text), 1};
    nt_diags *diags = nt_context_begin(context);
    nt_exec_options options = {.seed = context->seed};
    nt_status status = NT_BAD_INPUT;
    if (nt_verify(shader, diags))
        status = nt_exec_script(shader, script ? &source : NULL, &options, NULL, &context->output,
                                diags);
    nt_buf_free(&text);
    return nt_result_of(status);
}

static nt_result compare(nt_context *context, nt_shader *before, nt_shader *after) {
    nt_check_options options = {.seed = context->seed, .trials = context->trials};
    nt_check_result result;
    nt_verdict verdict = nt_check(before, after, &options, &result);
    nt_check_describe(&result, &context->output);
    nt_buf_puts(&context->output, nt_verdict_name(verdict));
    if (verdict == NT_VERDICT_INCONCLUSIVE)
        nt_buf_printf(&context->output, ": %s", result.reason);
    nt_buf_putc(&context->output, '\n');
    if (verdict == NT_VERDICT_DIFFERS)
        nt_buf_puts(&context->counterexample, result.script);
    nt_check_result_free(&result);
    return nt_result_of((nt_status)verdict);
}

nt_result nt_shader_compare(nt_context *context, nt_shader *before, nt_shader *after) {
    nt_diags *diags = nt_context_begin(context);
    if (!nt_verify(before, diags) || !nt_verify(after, diags))
        return NT_RESULT_BAD_INPUT;
    /* Pairing fragments edits them, so it gets copies. */
    before = nt_shader_clone(before);
    after = nt_shader_clone(after);
    nt_result result = nt_pair_fragments(before, after, diags) ? compare(context, before, after)
                                                               : NT_RESULT_BAD_INPUT;
    nt_shader_free(before);
    nt_shader_free(after);
    return result;
}

const char *nt_context_get_counterexample(nt_context *context) {
    return nt_buf_text(&context->counterexample);
}
