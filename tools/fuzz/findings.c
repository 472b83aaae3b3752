/* From a failing case to a lit test. Two failures are one finding if they have the same pass, kind
 * and rule, before or after reducing. A test's name is made of those, so shards that meet the same
 * fault write the same file. */
#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "printer/printer.h"
#include "tools/common/shrink.h"
#include "tools/common/testcase.h"
#include "tools/fuzz/fuzz.h"
#include "triage/generate/generate.h"

/* A shader and a pipeline that fails on it. */
typedef struct reproducer {
    nt_shader *shader;
    nt_buf pipeline_text;
    nt_pipeline *pipeline;
    nt_sandbox box;
    nt_failure failure;
} reproducer;

static const char *rule_of(const nt_failure *failure) {
    return failure->change && failure->outcome < NT_OUTCOME_CRASH ? failure->what : "";
}

static bool same_fault(const nt_failure *a, const nt_failure *b) {
    return nt_failures_match(a, b) && strcmp(rule_of(a), rule_of(b)) == 0;
}

static nt_finding *known_as(const nt_campaign *c, const nt_failure *failure) {
    nt_foreach_item(at, &c->findings) {
        if (same_fault(&(*at)->first, failure) || same_fault(&(*at)->reduced, failure))
            return (*at)->same_as ?: *at;
    }
    return NULL;
}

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
    nt_failure failure = nt_sandbox_diagnose(&r->box, r->shader, true);
    if (!nt_failures_match(&failure, &r->failure))
        return false;
    r->failure = failure;
    return true;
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
    if (confirm(tool, &alone)) {
        reproducer whole = *r;
        *r = alone;
        alone = whole;
    }
    release(&alone);
    nt_buf_free(&printed);
}

static void reduce(nt_tool *tool, reproducer *r) {
    isolate(tool, r);
    nt_shrink shrink = {tool, .box = r->box, .failure = r->failure};
    nt_shader *small = nt_shrink_shader(&shrink, r->shader);
    nt_shader_free(r->shader);
    r->shader = small;
    confirm(tool, r);
}

static void add_hash(nt_buf *name, const char *text) {
    nt_buf_printf(name, "-%04x", (uint16_t)nt_hash_bytes(text, strlen(text)));
}

/* Rules may differ in their signs alone, so a hash stands for what a name cannot hold. */
static void add_to_name(nt_buf *name, const char *words) {
    enum { LONGEST = 48 };
    size_t length = strlen(words), i = 0;
    bool lossy = length > LONGEST;
    for (bool in_word = false; i < length && i < LONGEST; i++) {
        bool keeps = isalnum((unsigned char)words[i]);
        if (keeps)
            nt_buf_printf(name, "%s%c", in_word || !name->length ? "" : "-", words[i]);
        lossy |= !keeps && !strchr(" -_", words[i]);
        in_word = keeps;
    }
    if (lossy)
        add_hash(name, words);
}

static void name_test(const nt_failure *failure, nt_buf *name) {
    add_to_name(name, failure->pass);
    add_to_name(name, nt_outcome_name(failure->outcome));
    add_to_name(name, failure->code);
    add_to_name(name, rule_of(failure));
    if (failure->command)
        nt_buf_printf(name, "-%04x", (uint16_t)failure->command);
    if (failure->outcome == NT_OUTCOME_CRASH || failure->outcome == NT_OUTCOME_ERROR)
        add_hash(name, failure->reason);
    nt_buf_puts(name, ".nir");
}

static void save(nt_campaign *c, nt_finding *finding, reproducer *r) {
    nt_buf name = {0}, text = {0}, path = {0};
    name_test(&r->failure, &name);
    nt_test_heading(c->tool, nt_buf_text(&r->pipeline_text), &r->box, &r->failure, &text);
    nt_buf_printf(&text, "// From nir-gen -seed=%" PRIu64 " -size=%" PRIu32 "\n",
                  finding->from.seed, finding->from.size);
    nt_print_reproducer(r->shader, &text);
    if (nt_save_in(c->tool, c->folder, nt_buf_text(&name), nt_buf_span(&text), &path))
        finding->file = nt_arena_text(&c->tool->arena, nt_buf_span(&path));
    finding->num_instrs = nt_count_instrs(r->shader);
    nt_buf_free(&name);
    nt_buf_free(&text);
    nt_buf_free(&path);
}

static void announce(nt_campaign *c, const nt_finding *finding) {
    nt_progress_clear(&c->progress);
    nt_tool_report(c->tool);
    if (c->json)
        return;
    nt_buf line = {0};
    nt_failure_describe(&finding->reduced, &line);
    printf("%s; %" PRIu32 " instructions: %s\n", nt_buf_text(&line), finding->num_instrs,
           finding->file ?: "not saved");
    fflush(stdout);
    nt_buf_free(&line);
}

/* With the campaign's own inputs if they show it, or else with those that met it. */
static bool reproduce(nt_campaign *c, reproducer *r, nt_fuzz_case from) {
    if (confirm(c->tool, r))
        return true;
    r->box.search.oracle.options = nt_campaign_quick_options(c, from);
    return confirm(c->tool, r);
}

static nt_finding *investigate(nt_campaign *c, nt_fuzz_case from, const nt_failure *failure) {
    reproducer r = {nt_generate(from.seed, from.size), .box = c->box, .failure = *failure};
    nt_campaign_pipeline(c, from, &r.pipeline_text);
    nt_finding *finding = nt_new(&c->tool->arena, nt_finding);
    *finding = (nt_finding){.first = *failure, .from = from};
    finding->pipeline = nt_arena_text(&c->tool->arena, nt_buf_span(&r.pipeline_text));
    if (reproduce(c, &r, from) && c->reduce)
        reduce(c->tool, &r);
    finding->reduced = r.failure;
    finding->same_as = known_as(c, &r.failure);
    nt_push(&c->tool->arena, &c->findings, finding);
    if (!finding->same_as) {
        c->num_distinct++;
        save(c, finding, &r);
        announce(c, finding);
    }
    release(&r);
    return finding->same_as ?: finding;
}

void nt_campaign_found(nt_campaign *campaign, nt_fuzz_case from, const nt_failure *failure) {
    nt_finding *finding = known_as(campaign, failure) ?: investigate(campaign, from, failure);
    finding->num_cases++;
    campaign->status = nt_worse_status(campaign->status, nt_outcome_status(failure->outcome));
}
