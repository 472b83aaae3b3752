/* Exports a gtest that knows whether its pass is right. */
#include "mesa/client/replay.h"
#include "mesa/client/wire.h"

void nt_drop_needless_options(nt_mesa *mesa, const nt_pipeline_search *search,
                              const nt_shader *shader) {
    nt_failure failure;
    nt_pipeline_search again = *search;
    again.failure = &failure;
    nt_buf all = mesa->options, kept = {0};
    mesa->options = (nt_buf){0};
    /* Most often none matters, so the first try is without any. */
    bool is_first = true;
    for (nt_span rest = nt_buf_span(&all); rest.length; is_first = false) {
        const char *start = rest.text;
        if (!is_first) {
            nt_take_word(&rest);
            nt_take_word(&rest);
        }
        mesa->options.length = 0;
        nt_buf_add(&mesa->options, kept.data, kept.length);
        nt_buf_add(&mesa->options, rest.text, is_first ? 0 : rest.length);
        failure = (nt_failure){0};
        nt_search_diagnose(&again, shader, false);
        if (!nt_failures_match(&failure, search->failure))
            nt_buf_add(&kept, start, (size_t)(rest.text - start));
        else if (is_first)
            break;
    }
    nt_buf_free(&mesa->options);
    nt_buf_free(&all);
    mesa->options = kept;
}

nt_status nt_write_checked_gtest(const nt_mesa *mesa, const nt_pipeline_search *search,
                                 nt_shader *shader, nt_buf *out, nt_diags *diags) {
    nt_failure failure = {0};
    nt_pipeline_search check = *search;
    check.failure = &failure;
    check.oracle.options.verdict_only = false;
    nt_transition bad;
    nt_buf comment = {0};
    bool fails = nt_search_find_step(&check, shader, &bad);
    /* The exporter will say what is wrong with the input. It needs no layout that is right. */
    if (fails && bad.outcome != NT_OUTCOME_ERROR) {
        nt_buf_printf(&comment, "When this was exported, %s %s", failure.pass,
                      bad.outcome == NT_OUTCOME_DIFFERS ? "changed what the shader does.\n"
                                                        : "failed: ");
        if (bad.check.verdict == NT_VERDICT_DIFFERS)
            nt_check_describe(&bad.check, &comment);
        else
            nt_buf_puts(&comment, failure.reason);
    }
    while (nt_span_ends(nt_buf_span(&comment), "\n"))
        comment.length--;
    const nt_step *last = search->pipeline->first;
    while (last && last->next)
        last = last->next;
    nt_span name = nt_span_of(last ? last->pass->name : "exported");
    nt_span_take(&name, "nir_");
    nt_mesa_gtest test = {
        .name = name.text,
        .comment = comment.length ? nt_buf_text(&comment) : NULL,
        /* What only our verifier rejects gets past Mesa's, and must fail the test too. */
        .is_wrong =
            fails && (bad.outcome == NT_OUTCOME_DIFFERS || bad.outcome == NT_OUTCOME_INVALID),
    };
    nt_status status = nt_mesa_write_gtest(mesa, shader, search->pipeline, &test, out, diags);
    if (fails)
        nt_transition_free(&bad);
    nt_buf_free(&comment);
    return status;
}
