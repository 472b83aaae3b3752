/* From a failing case to a lit test. */
#include <math.h>
#include <stdio.h>

#include "mesa/client/replay.h"
#include "printer/printer.h"
#include "tools/common/mesa.h"
#include "tools/common/shrink.h"
#include "tools/common/testcase.h"
#include "tools/fuzz/fuzz.h"

static nt_sandbox box_for(const nt_fuzz_test *test) {
    nt_sandbox box = ((const nt_campaign *)test->host->data)->box;
    box.search = test->search;
    /* A hang must hold under the limit that its test will have, which is in whole seconds. */
    box.seconds = ceil(box.seconds);
    return box;
}

static nt_failure run_job(nt_fuzz_test *test, nt_fuzz_job *job, nt_buf *output) {
    nt_sandbox box = box_for(test);
    box.output = output;
    nt_sandbox_run(&box, job, test, sizeof *test);
    return box.failure;
}

static nt_shrink shrink_of(const nt_fuzz_test *test) {
    const nt_campaign *c = test->host->data;
    return (nt_shrink){.tool = c->tool, .box = box_for(test), .failure = test->failure};
}

static void print_shrunk(void *state, nt_pipeline_search *search, nt_buf *output) {
    const nt_fuzz_test *test = state;
    nt_shrink how = shrink_of(test);
    how.box.search = *search;
    how.is_in_sandbox = true;
    nt_keep_adapter(true);
    nt_shader *small = nt_shrink_shader(&how, test->shader);
    nt_keep_adapter(false);
    nt_print_reduced(small, output);
    nt_shader_free(small);
}

/* Mesa's passes run in the adapter, so for wrong code one child and one adapter can try all the
 * candidates. A crash may depend on what the adapter did before. */
static nt_shader *shrink(nt_fuzz_test *test) {
    nt_buf text = {0};
    nt_diags ignored = {0};
    if (test->failure.outcome == NT_OUTCOME_DIFFERS &&
        nt_plan_is_mesa_pass(test->host->plan, test->failure.pass))
        run_job(test, print_shrunk, &text);
    nt_shader *small =
        text.length ? nt_parse("<reduced>", nt_buf_span(&text), test->host->parse, &ignored) : NULL;
    nt_diags_clear(&ignored);
    nt_buf_free(&text);
    nt_shrink how = shrink_of(test);
    return small ?: nt_shrink_shader(&how, test->shader);
}

/* Drops the compiler options that the fault does not need. The user's own come last, and stay. */
static void drop_options(nt_campaign *c, nt_fuzz_test *r) {
    nt_tool *tool = c->tool;
    nt_texts all = tool->mesa_fields, *kept = &tool->mesa_fields;
    for (uint32_t i = all.count - c->mesa_fields.count; i-- > 0;) {
        nt_texts before = *kept;
        *kept = (nt_texts){0};
        for (uint32_t k = 0; k < before.count; k++) {
            if (k != i)
                nt_push(&tool->arena, kept, before.items[k]);
        }
        if (!nt_set_mesa_options(tool, tool->mesa, tool->mesa_options, kept) ||
            !nt_fuzz_test_fails(r))
            *kept = before;
        nt_set_mesa_options(tool, tool->mesa, tool->mesa_options, kept);
    }
}

/* There is none if the pipeline has a pass that is not Mesa's. */
static void write_gtest(void *state, nt_pipeline_search *search, nt_buf *output) {
    const nt_fuzz_test *r = state;
    nt_mesa *mesa = ((const nt_campaign *)r->host->data)->tool->mesa;
    nt_diags ignored = {0};
    search->only_verify = r->failure.outcome != NT_OUTCOME_DIFFERS;
    if (nt_is_failure(nt_search_end_to_end(search, r->shader)) &&
        r->failure.outcome != NT_OUTCOME_HANG)
        nt_drop_needless_options(mesa, search, r->shader);
    if (nt_write_checked_gtest(mesa, search, r->shader, output, &ignored))
        output->length = 0;
    nt_diags_clear(&ignored);
}

static const char *save_as(nt_campaign *c, const nt_fault *fault, const char *extension,
                           nt_buf *text) {
    nt_buf name = {0}, path = {0};
    nt_fault_name(fault, &name);
    nt_buf_puts(&name, extension);
    bool is_saved = text->length &&
                    nt_save_in(c->tool, c->folder, nt_buf_text(&name), nt_buf_span(text), &path);
    const char *file = is_saved ? nt_arena_text(&c->tool->arena, nt_buf_span(&path)) : NULL;
    nt_buf_free(&name);
    nt_buf_free(&path);
    nt_buf_free(text);
    return file;
}

/* The test runs on the checker's usual inputs if they show the fault, or else on those that did. */
static void save(nt_campaign *c, nt_finding *finding, nt_fuzz_test *r) {
    nt_buf text = {0}, gtest = {0};
    nt_oracle quick = r->search.oracle;
    r->search.oracle = c->box.search.oracle;
    if (r->failure.outcome == NT_OUTCOME_DIFFERS && !nt_fuzz_test_fails(r))
        r->search.oracle = quick;
    nt_sandbox box = box_for(r);
    nt_test_heading(c->tool, nt_buf_text(&r->pipeline_text), &box, &r->failure, &text);
    nt_finding_comment(finding, &text);
    nt_print_reproducer(r->shader, &text);
    finding->file = save_as(c, finding->fault, ".nir", &text);
    finding->failure = r->failure;
    finding->num_instrs = nt_count_instrs(r->shader);
    r->search.oracle = quick;
    if (c->tool->mesa && r->pipeline)
        run_job(r, write_gtest, &gtest);
    save_as(c, finding->fault, ".cpp", &gtest);
}

static void announce(nt_campaign *c, const nt_finding *finding) {
    nt_progress_clear(&c->progress);
    nt_tool_report(c->tool);
    if (c->json)
        return;
    nt_buf line = {0};
    nt_finding_describe(finding, &line);
    fputs(nt_buf_text(&line), stdout);
    fflush(stdout);
    nt_buf_free(&line);
}

/* NULL for a hang that was only slow. */
static nt_fault *investigate(nt_campaign *c, uint64_t number, const nt_case_result *result) {
    nt_fuzz_host host = {
        .data = c, .plan = &c->plan, .parse = &c->tool->parse, .run = run_job, .shrink = shrink};
    nt_fuzz_case made = nt_plan_case(&c->plan, number);
    nt_fuzz_test r = {.host = &host,
                      .shader = nt_shader_clone(made.shader),
                      .search = c->box.search,
                      .failure = result->failure};
    r.search.oracle.options = nt_quick_options(&made, r.search.oracle.options.trials);
    r.cause = c->reduce ? result->suspects.all : (nt_op_set){0};
    nt_buf_puts(&r.pipeline_text, nt_buf_text(&made.pipeline));
    nt_campaign_configure(c, c->tool, &made);
    bool fails = nt_fuzz_test_fails(&r);
    if (fails && c->reduce)
        nt_fuzz_test_reduce(&r);
    nt_fault *fault =
        fails || r.failure.outcome != NT_OUTCOME_HANG
            ? nt_faults_add(&c->results.faults, &result->failure, &r.failure, &r.cause)
            : NULL;
    if (fault && !fault->num_cases && !fault->is_known) {
        nt_finding finding = {.fault = fault, .from = made.request};
        finding.pipeline = nt_arena_text(&c->tool->arena, nt_buf_span(&made.pipeline));
        drop_options(c, &r);
        save(c, &finding, &r);
        announce(c, &finding);
        nt_push(&c->tool->arena, &c->results.findings, finding);
    }
    nt_fuzz_test_free(&r);
    nt_fuzz_case_free(&made);
    return fault;
}

void nt_campaign_found(nt_campaign *c, uint64_t number, const nt_case_result *result) {
    nt_fault *fault =
        nt_faults_explain(&c->results.faults, &result->failure, &result->suspects, number)
            ?: investigate(c, number, result);
    if (nt_results_count(&c->results, fault, result->failure.outcome))
        c->status = nt_worse_status(c->status, nt_outcome_status(result->failure.outcome));
}
