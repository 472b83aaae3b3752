/* Steps are judged one by one, from the manager's hooks. The changes of the guilty step are then
 * searched by halves: any prefix of them must leave valid, equivalent IR, so a good prefix next to
 * a bad one convicts the change between. Each prefix is made by running the pipeline from the
 * start, which keeps the numbers those of opt-run. */
#include "triage/harness/pipeline_search.h"

#include "ir/analysis/cfg.h"
#include "printer/printer.h"
#include "triage/harness/checked_step.h"

/* Ends a run from a hook; the reason is in the transition. */
#define STOP NT_INCONCLUSIVE

typedef enum depth { CHECK_ALL, VERIFY_ALL, CHECK_NONE } depth;

typedef struct walk {
    const nt_pipeline_search *search;
    depth depth;
    uint64_t last_step;    /* to run; 0 for all */
    uint64_t first_change; /* the number that the latest step's first change has, or would have */
    bool describe;         /* whether the text and line of each change are noted */
    bool changed;          /* by any step so far */
    const nt_pool *pool;   /* of the input */
    nt_run run;
    nt_checked_step checked;
} walk;

static void set_in_pass(const nt_pipeline_search *search, bool entering) {
    if (search->failure->in_pass != entering && search->around_pass)
        search->around_pass(search, entering);
    search->failure->in_pass = entering;
}

static nt_status before_step(void *data, const nt_step *pass, nt_shader *shader) {
    walk *w = data;
    nt_failure *at = w->search->failure;
    *at = (nt_failure){.step = at->step + 1};
    nt_failure_set_pass(at, pass);
    w->first_change = w->run.num_rewrites + 1;
    w->checked.transition.number = at->step;
    if (w->describe) {
        /* Numbers the blocks, which the text of a phi names. */
        nt_foreach_body(fn, shader)
            nt_cfg(fn);
    }
    nt_checked_step_begin(&w->checked, pass, shader);
    const nt_failure *fatal = w->search->fatal;
    if (fatal && fatal->step == at->step) {
        *at = *fatal;
        at->in_pass = false;
        nt_transition_decide(&w->checked.transition, fatal->outcome, fatal->code, fatal->reason);
        return STOP;
    }
    set_in_pass(w->search, true);
    return NT_OK;
}

static void on_pass_run(void *data, const nt_pass_run *pass_run) {
    walk *w = data;
    nt_failure *at = w->search->failure;
    if (w->run.num_rewrites >= w->run.rewrite_limit && at->change)
        return;
    at->pass_run = pass_run->number;
    at->change = 0;
    NT_SET_TEXT(at->function, pass_run->fn ? pass_run->fn->name : NULL);
}

static void on_rewrite(void *data, const nt_rewrite *rewrite) {
    walk *w = data;
    nt_failure *at = w->search->failure;
    if (!rewrite->allowed)
        return;
    at->change = rewrite->number;
    /* The process may die at any moment, and must not leave half a name. */
    if (strncmp(at->what, rewrite->what, sizeof at->what - 1) != 0)
        NT_SET_TEXT(at->what, rewrite->what);
    if (!w->describe || rewrite->number != w->run.rewrite_limit)
        return;
    nt_buf text = {0};
    nt_print_instr(rewrite->at, &text);
    NT_SET_TEXT(at->instr, nt_buf_text(&text));
    NT_SET_TEXT(at->function, rewrite->at->block->fn->name);
    /* A pass may have read the shader anew, from a text that the user has not seen. */
    if (rewrite->at->block->fn->shader->pool == w->pool)
        at->line = nt_loc_line(nt_instr_loc(rewrite->at));
    nt_buf_free(&text);
}

static nt_status after_step(void *data, const nt_step *pass, nt_shader *shader, bool changed) {
    walk *w = data;
    const nt_transition *step = &w->checked.transition;
    w->changed |= nt_checked_step_verify(&w->checked, pass, shader, changed);
    set_in_pass(w->search, false);
    nt_checked_step_compare(&w->checked);
    if (nt_is_failure(step->outcome) || step->number == w->last_step)
        return STOP;
    if (w->depth == CHECK_ALL && w->search->on_step)
        w->search->on_step(w->search->data, step);
    if (w->depth == VERIFY_ALL && w->search->on_pass)
        w->search->on_pass(w->search->data, nt_step_label(pass),
                           step->outcome != NT_OUTCOME_UNCHANGED);
    nt_checked_step_next(&w->checked);
    return NT_OK;
}

/* Returns the last transition, which owns the resulting shader as its `after`. */
static nt_transition run_pipeline(walk *w, const nt_shader *input, uint64_t rewrite_limit) {
    const nt_pipeline_search *search = w->search;
    nt_shader *shader = nt_shader_clone(input);
    *search->failure = (nt_failure){0};
    w->pool = input->pool;
    w->checked = (nt_checked_step){
        .diags = &w->checked.transition.diags,
        .verifies = w->depth != CHECK_NONE,
        .keeps_input = w->depth == CHECK_ALL,
        .oracle = w->depth == CHECK_ALL && !search->only_verify ? &search->oracle : NULL,
    };
    w->run = nt_run_defaults(w->checked.diags);
    w->run.rewrite_limit = rewrite_limit;
    w->run.hooks = (nt_hooks){.data = w, .before_step = before_step, .after_step = after_step};
    if (w->depth != VERIFY_ALL) {
        w->run.hooks.on_pass_run = on_pass_run;
        w->run.hooks.on_rewrite = on_rewrite;
    }
    nt_status status = nt_run_pipeline(&w->run, search->pipeline, shader);
    set_in_pass(search, false);
    if (status != NT_OK && status != STOP)
        nt_checked_step_blame(&w->checked, &w->run, status);
    nt_run_free(&w->run);
    nt_buf_free(&w->checked.input_text);
    w->checked.transition.after = shader;
    return w->checked.transition;
}

nt_outcome nt_search_end_to_end(const nt_pipeline_search *search, const nt_shader *shader) {
    walk w = {search, VERIFY_ALL};
    nt_transition last = run_pipeline(&w, shader, NT_NO_LIMIT);
    if (!nt_is_failure(last.outcome)) {
        last.before = nt_shader_clone(shader);
        if (!w.changed && nt_print_alike(last.before, last.after))
            last.outcome = NT_OUTCOME_UNCHANGED;
        else if (search->only_verify)
            last.outcome = NT_OUTCOME_UNCHECKED;
        else
            nt_compare_step(&last, &search->oracle);
    }
    nt_outcome outcome = nt_failure_set_verdict(search->failure, &last);
    nt_transition_free(&last);
    return outcome;
}

bool nt_search_find_step(const nt_pipeline_search *search, const nt_shader *shader,
                         nt_transition *bad) {
    walk w = {search, CHECK_ALL};
    *bad = run_pipeline(&w, shader, NT_NO_LIMIT);
    if (!nt_is_failure(nt_failure_set_verdict(search->failure, bad))) {
        nt_transition_free(bad);
        return false;
    }
    /* After a crash, the last change that was announced is all there is to go by. */
    if (bad->outcome < NT_OUTCOME_CRASH)
        search->failure->change = 0;
    return true;
}

/* A walk to the end of the bad step. */
static walk walk_to(const nt_pipeline_search *search, const nt_transition *bad, bool describe) {
    return (walk){
        .search = search, .depth = CHECK_NONE, .last_step = bad->number, .describe = describe};
}

/* The input that showed the fault is tried first, since others may miss it. */
static bool prefix_fails(const nt_pipeline_search *search, const nt_shader *shader,
                         const nt_transition *bad, uint64_t limit) {
    walk w = walk_to(search, bad, false);
    nt_transition step = run_pipeline(&w, shader, limit);
    step.before = nt_shader_clone(bad->before);
    if (nt_transition_verify(&step) && bad->outcome == NT_OUTCOME_DIFFERS) {
        nt_oracle oracle = search->oracle;
        oracle.options.verdict_only = true;
        if (bad->check.script)
            oracle.options.input = nt_span_of(bad->check.script);
        nt_compare_step(&step, &oracle);
        if (!nt_is_failure(step.outcome) && oracle.options.input.length) {
            nt_check_result_free(&step.check);
            oracle.options.input = search->oracle.options.input;
            nt_compare_step(&step, &oracle);
        }
    }
    bool fails = nt_is_failure(step.outcome);
    nt_transition_free(&step);
    return fails;
}

/* The first bad change, or 0 if the fault is in what the pass does unannounced. */
static uint64_t search_changes(const nt_pipeline_search *search, const nt_shader *shader,
                               const nt_transition *bad) {
    walk whole = walk_to(search, bad, false);
    nt_transition last = run_pipeline(&whole, shader, NT_NO_LIMIT);
    nt_transition_free(&last);
    uint64_t good = whole.first_change - 1, failing = whole.run.num_rewrites;
    if (good == failing || prefix_fails(search, shader, bad, good))
        return 0;
    while (failing - good > 1) {
        uint64_t middle = good + (failing - good) / 2;
        *(prefix_fails(search, shader, bad, middle) ? &failing : &good) = middle;
    }
    return failing;
}

static nt_shader *take_prefix(const nt_pipeline_search *search, const nt_shader *shader,
                              const nt_transition *bad, uint64_t limit) {
    walk w = walk_to(search, bad, true);
    nt_transition step = run_pipeline(&w, shader, limit);
    nt_shader *result = step.after;
    step.after = NULL;
    nt_transition_free(&step);
    return result;
}

bool nt_search_find_change(const nt_pipeline_search *search, const nt_shader *shader,
                           const nt_transition *bad, nt_transition *change) {
    *change = (nt_transition){0};
    if (bad->outcome != NT_OUTCOME_DIFFERS && bad->outcome != NT_OUTCOME_INVALID)
        return false;
    nt_failure of_step = *search->failure;
    uint64_t number = search_changes(search, shader, bad);
    if (!number) {
        *search->failure = of_step;
        return false;
    }
    change->before = take_prefix(search, shader, bad, number - 1);
    change->after = take_prefix(search, shader, bad, number);
    nt_failure_set_verdict(search->failure, bad);
    return true;
}

bool nt_search_diagnose(const nt_pipeline_search *search, const nt_shader *shader, bool narrow) {
    nt_transition bad, change = {0};
    bool fails = nt_search_find_step(search, shader, &bad);
    if (fails && narrow)
        nt_search_find_change(search, shader, &bad, &change);
    nt_transition_free(&change);
    nt_transition_free(&bad);
    return fails;
}
