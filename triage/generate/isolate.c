#include "printer/printer.h"
#include "triage/generate/attempt.h"

void nt_fuzz_test_free(nt_fuzz_test *test) {
    nt_shader_free(test->shader);
    nt_pipeline_free(test->pipeline);
    nt_buf_free(&test->pipeline_text);
}

static void diagnose(void *state, nt_pipeline_search *search, nt_buf *output) {
    (void)output;
    const nt_fuzz_test *test = state;
    nt_search_diagnose(search, test->shader, nt_can_narrow(test->host->plan, &test->failure));
}

bool nt_fuzz_test_fails(nt_fuzz_test *test) {
    nt_diags ignored = {0};
    if (!test->pipeline)
        test->pipeline = nt_pipeline_parse(test->host->plan->registry,
                                           nt_buf_text(&test->pipeline_text), &ignored);
    nt_diags_clear(&ignored);
    if (!test->shader || !test->pipeline)
        return false;
    test->search.pipeline = test->pipeline;
    nt_failure failure = test->host->run(test, diagnose, NULL);
    if (!nt_failures_match(&failure, &test->failure))
        return false;
    test->failure = failure;
    return true;
}

/* Without a shader or a pipeline. */
static nt_fuzz_test test_like(const nt_fuzz_test *test) {
    return (nt_fuzz_test){
        .host = test->host, .search = test->search, .failure = test->failure, .cause = test->cause};
}

/* Puts `simpler` in the place of `test` if it fails too, and frees the other. */
static bool take_if_failing(nt_fuzz_test *test, nt_fuzz_test *simpler) {
    bool fails = nt_fuzz_test_fails(simpler);
    nt_fuzz_test_free(fails ? test : simpler);
    if (fails)
        *test = *simpler;
    return fails;
}

/* The guilty step as a pipeline, a zero byte, and the shader that it was given. */
static void print_step(void *state, nt_pipeline_search *search, nt_buf *output) {
    const nt_fuzz_test *test = state;
    nt_transition bad;
    search->fatal = &test->failure;
    search->only_verify = true;
    if (nt_search_find_step(search, test->shader, &bad)) {
        nt_buf_add(output, bad.pass, strlen(bad.pass) + 1);
        nt_print_reproducer(bad.before, output);
    }
    nt_transition_free(&bad);
}

/* Leaves only the guilty pass, unless it needs something of the others that text does not hold. */
static void isolate(nt_fuzz_test *test) {
    nt_buf printed = {0};
    nt_fuzz_test alone = test_like(test);
    test->host->run(test, print_step, &printed);
    if (printed.length) {
        nt_diags ignored = {0};
        nt_buf_puts(&alone.pipeline_text, nt_buf_text(&printed));
        nt_span text = nt_span_of(printed.data + alone.pipeline_text.length + 1);
        alone.shader = nt_parse("<generated>", text, test->host->parse, &ignored);
        nt_diags_clear(&ignored);
    }
    take_if_failing(test, &alone);
    nt_buf_free(&printed);
}

/* Where the guilty pass needs others, those that it does not need go, one at a time. */
static void drop_steps(nt_fuzz_test *test) {
    for (size_t at = 0;;) {
        const char *text = nt_buf_text(&test->pipeline_text);
        size_t length = strcspn(text + at, ",");
        if (!length || (!at && !text[length]))
            return;
        bool is_last = !text[at + length];
        nt_fuzz_test fewer = test_like(test);
        fewer.shader = nt_shader_clone(test->shader);
        nt_buf_printf(&fewer.pipeline_text, "%.*s%s", (int)at - is_last, text,
                      text + at + length + !is_last);
        bool is_dropped = take_if_failing(test, &fewer);
        if (is_last)
            return;
        at += is_dropped ? 0 : length + 1;
    }
}

static void find_cause(void *state, nt_pipeline_search *search, nt_buf *output) {
    (void)output;
    nt_fuzz_test *test = state;
    nt_transition bad;
    if (nt_search_find_step(search, test->shader, &bad) && bad.outcome == NT_OUTCOME_DIFFERS)
        test->cause = nt_cause_of(bad.before, bad.after, &test->cause);
    nt_transition_free(&bad);
}

void nt_fuzz_test_reduce(nt_fuzz_test *test) {
    isolate(test);
    if (!test->host->plan->pipeline)
        drop_steps(test);
    nt_shader *small = test->host->shrink(test);
    nt_shader_free(test->shader);
    test->shader = small;
    if (nt_fuzz_test_fails(test) && nt_fault_has_cause(&test->failure))
        test->host->run(test, find_cause, NULL);
}
