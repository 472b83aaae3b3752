/* Exports a gtest that knows whether its pass is right. */
#include "mesa/client/replay.h"
#include "mesa/client/wire.h"

static bool still_fails(nt_mesa *mesa, nt_span kept, nt_span rest, const nt_pipeline_search *search,
                        const nt_shader *shader) {
    mesa->options.length = 0;
    nt_buf_add(&mesa->options, kept.text, kept.length);
    nt_buf_add(&mesa->options, rest.text, rest.length);
    nt_failure failure = {0};
    nt_pipeline_search again = *search;
    again.failure = &failure;
    again.oracle.options.verdict_only = true;
    nt_search_diagnose(&again, shader, false);
    return nt_failures_match(&failure, search->failure);
}

void nt_drop_needless_options(nt_mesa *mesa, const nt_pipeline_search *search,
                              const nt_shader *shader) {
    nt_buf all = mesa->options, kept = {0};
    mesa->options = (nt_buf){0};
    /* Most often none matters. */
    bool none_matters =
        !all.length || still_fails(mesa, (nt_span){0}, (nt_span){0}, search, shader);
    for (nt_span rest = nt_buf_span(&all); !none_matters && rest.length;) {
        const char *field = nt_take_word(&rest);
        nt_span words = nt_span_of(nt_take_word(&rest));
        if (still_fails(mesa, nt_buf_span(&kept), rest, search, shader))
            continue;
        /* Of a set of bits, one may do. */
        size_t start = kept.length;
        bool is_set = memchr(words.text, '|', words.length), found = false;
        for (nt_span left = words; is_set && left.length && !found;) {
            kept.length = start;
            nt_put_text(&kept, field);
            nt_put_span(&kept, nt_span_cut(&left, '|'));
            found = still_fails(mesa, nt_buf_span(&kept), rest, search, shader);
        }
        if (!found) {
            kept.length = start;
            nt_put_text(&kept, field);
            nt_put_span(&kept, words);
        }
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
