/* From a failing case to a lit test. */
#include <stdio.h>

#include "mesa/client/replay.h"
#include "printer/printer.h"
#include "tools/common/mesa.h"
#include "tools/common/shrink.h"
#include "tools/common/testcase.h"
#include "tools/fuzz/fuzz.h"

/* A shader and a pipeline that fails on it. */
typedef struct reproducer {
    nt_shader *shader;
    nt_buf pipeline_text;
    nt_pipeline *pipeline;
    nt_sandbox box;
    nt_failure failure;
    nt_op_set cause;
    nt_mesa *mesa;
} reproducer;

static void release(reproducer *r) {
    nt_shader_free(r->shader);
    nt_pipeline_free(r->pipeline);
    nt_buf_free(&r->pipeline_text);
}

/* Whether it fails as it is expected to. */
static bool confirm(nt_tool *tool, reproducer *r) {
    if (!r->pipeline)
        r->pipeline =
            nt_pipeline_parse(&tool->registry, nt_buf_text(&r->pipeline_text), &tool->diags);
    if (!r->shader || !r->pipeline)
        return false;
    r->box.search.pipeline = r->pipeline;
    nt_failure failure = nt_sandbox_diagnose(&r->box, r->shader, nt_can_narrow(tool, &r->failure));
    if (!nt_failures_match(&failure, &r->failure))
        return false;
    r->failure = failure;
    return true;
}

/* Puts `simpler` in the place of `r` if it fails too, and releases the other. */
static bool take_if_failing(nt_tool *tool, reproducer *r, reproducer *simpler) {
    bool fails = confirm(tool, simpler);
    release(fails ? r : simpler);
    if (fails)
        *r = *simpler;
    return fails;
}

/* The guilty step as a pipeline, a zero byte, and the shader that it was given. */
static void print_step(void *state, nt_pipeline_search *search, nt_buf *output) {
    const reproducer *r = state;
    nt_transition bad;
    search->fatal = &r->failure;
    search->only_verify = true;
    if (nt_search_find_step(search, r->shader, &bad)) {
        nt_buf_add(output, bad.pass, strlen(bad.pass) + 1);
        nt_print_reproducer(bad.before, output);
    }
    nt_transition_free(&bad);
}

/* Leaves only the guilty pass, unless it needs something of the others that text does not hold. */
static void isolate(nt_tool *tool, reproducer *r) {
    nt_buf printed = {0};
    nt_sandbox box = r->box;
    box.output = &printed;
    reproducer alone = {.box = r->box, .failure = r->failure};
    if (nt_sandbox_run(&box, print_step, r, sizeof *r) && printed.length) {
        nt_diags ignored = {0};
        nt_buf_puts(&alone.pipeline_text, nt_buf_text(&printed));
        nt_span text = nt_span_of(printed.data + alone.pipeline_text.length + 1);
        alone.shader = nt_parse("<generated>", text, &tool->parse, &ignored);
        nt_diags_clear(&ignored);
    }
    take_if_failing(tool, r, &alone);
    nt_buf_free(&printed);
}

/* Where the guilty pass needs others, those that it does not need go, one at a time. */
static void drop_steps(nt_tool *tool, reproducer *r) {
    for (size_t at = 0; !strchr(nt_buf_text(&r->pipeline_text), '(');) {
        const char *text = r->pipeline_text.data, *comma = strchr(text + at, ',');
        if (!comma)
            return;
        reproducer fewer = {
            .shader = nt_shader_clone(r->shader), .box = r->box, .failure = r->failure};
        nt_buf_printf(&fewer.pipeline_text, "%.*s%s", (int)at, text, comma + 1);
        if (!take_if_failing(tool, r, &fewer))
            at = (size_t)(comma + 1 - text);
    }
}

/* Likewise for the compiler options that the case set. The user's own come last, and stay. */
static void drop_options(nt_campaign *c, reproducer *r) {
    nt_tool *tool = c->tool;
    nt_texts all = tool->mesa_fields, *kept = &tool->mesa_fields;
    for (uint32_t i = all.count - c->mesa_fields.count; i-- > 0;) {
        nt_texts before = *kept;
        *kept = (nt_texts){0};
        for (uint32_t k = 0; k < before.count; k++) {
            if (k != i)
                nt_push(&tool->arena, kept, before.items[k]);
        }
        if (!nt_set_mesa_options(tool, tool->mesa, tool->mesa_options, kept) || !confirm(tool, r))
            *kept = before;
        nt_set_mesa_options(tool, tool->mesa, tool->mesa_options, kept);
    }
}

static void find_cause(void *state, nt_pipeline_search *search, nt_buf *output) {
    (void)output;
    reproducer *r = state;
    nt_transition bad;
    if (nt_search_find_step(search, r->shader, &bad) && bad.outcome == NT_OUTCOME_DIFFERS)
        r->cause = nt_cause_of(bad.before, bad.after, &r->cause);
    nt_transition_free(&bad);
}

static void reduce(nt_tool *tool, reproducer *r, const nt_op_set *ops) {
    isolate(tool, r);
    if (!tool->pipeline_text)
        drop_steps(tool, r);
    nt_shrink shrink = {tool, .box = r->box, .failure = r->failure};
    nt_shader *small = nt_shrink_shader(&shrink, r->shader);
    nt_shader_free(r->shader);
    r->shader = small;
    nt_sandbox box = r->box;
    if (confirm(tool, r) && nt_fault_has_cause(&r->failure)) {
        r->cause = *ops;
        nt_sandbox_run(&box, find_cause, r, sizeof *r);
    }
}

/* There is none if the pipeline has a pass that is not Mesa's. */
static void write_gtest(void *state, nt_pipeline_search *search, nt_buf *output) {
    const reproducer *r = state;
    nt_diags ignored = {0};
    search->only_verify = r->failure.outcome != NT_OUTCOME_DIFFERS;
    if (nt_is_failure(nt_search_end_to_end(search, r->shader)) &&
        r->failure.outcome != NT_OUTCOME_HANG)
        nt_drop_needless_options(r->mesa, search, r->shader);
    if (nt_write_checked_gtest(r->mesa, search, r->shader, output, &ignored))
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
static void save(nt_campaign *c, nt_finding *finding, reproducer *r) {
    nt_buf text = {0}, gtest = {0};
    nt_oracle quick = r->box.search.oracle;
    r->box.search.oracle = c->box.search.oracle;
    if (r->failure.outcome == NT_OUTCOME_DIFFERS && !confirm(c->tool, r))
        r->box.search.oracle = quick;
    nt_test_heading(c->tool, nt_buf_text(&r->pipeline_text), &r->box, &r->failure, &text);
    nt_finding_comment(finding, &text);
    nt_print_reproducer(r->shader, &text);
    finding->file = save_as(c, finding->fault, ".nir", &text);
    finding->failure = r->failure;
    finding->num_instrs = nt_count_instrs(r->shader);
    r->box.search.oracle = quick;
    r->box.output = &gtest;
    if ((r->mesa = c->tool->mesa) && r->pipeline)
        nt_sandbox_run(&r->box, write_gtest, r, sizeof *r);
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

static nt_fault *investigate(nt_campaign *c, uint64_t number, const nt_case_result *result) {
    nt_fuzz_case made = nt_plan_case(&c->plan, number);
    reproducer r = {
        .shader = nt_shader_clone(made.shader), .box = c->box, .failure = result->failure};
    r.box.search.oracle.options = nt_campaign_quick_options(c, &made);
    nt_buf_puts(&r.pipeline_text, nt_buf_text(&made.pipeline));
    nt_campaign_configure(c, c->tool, &made);
    if (confirm(c->tool, &r) && c->reduce)
        reduce(c->tool, &r, &result->ops);
    nt_fault *fault = nt_faults_add(&c->results.faults, &result->failure, &r.failure, &r.cause);
    if (!fault->num_cases && !fault->is_known) {
        drop_options(c, &r);
        nt_finding finding = {.fault = fault,
                              .from = made.request,
                              .pipeline =
                                  nt_arena_text(&c->tool->arena, nt_buf_span(&made.pipeline))};
        save(c, &finding, &r);
        announce(c, &finding);
        nt_push(&c->tool->arena, &c->results.findings, finding);
    }
    release(&r);
    nt_fuzz_case_free(&made);
    return fault;
}

void nt_campaign_found(nt_campaign *c, uint64_t number, const nt_case_result *result) {
    nt_fault *fault = nt_faults_explain(&c->results.faults, &result->failure, &result->ops)
                          ?: investigate(c, number, result);
    fault->num_cases++;
    c->results.num_known += fault->is_known;
    c->results.outcomes[result->failure.outcome] += !fault->is_known;
    if (!fault->is_known)
        c->status = nt_worse_status(c->status, nt_outcome_status(result->failure.outcome));
}
