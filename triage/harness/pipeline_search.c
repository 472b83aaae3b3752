/* Steps are judged one by one, from the manager's hooks. The changes of the guilty step are then
 * searched by halves: any prefix of them must leave valid, equivalent IR, so a good prefix next to
 * a bad one convicts the change between. Each prefix is made by running the pipeline from the
 * start, which keeps the numbers those of opt-run. */
#include "triage/harness/pipeline_search.h"

#include <stdio.h>

#include "ir/analysis/cfg.h"
#include "printer/printer.h"
#include "utils/span.h"

#define SET_TEXT(field, text) snprintf(field, sizeof(field), "%s", (text) ? (text) : "")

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
    nt_transition step;
} walk;

bool nt_failures_match(const nt_failure *a, const nt_failure *b) {
    return a->outcome == b->outcome && !strcmp(a->pass, b->pass) && !strcmp(a->code, b->code) &&
           (a->outcome != NT_OUTCOME_CRASH || !strcmp(a->reason, b->reason));
}

static void set_in_pass(const nt_pipeline_search *search, bool entering) {
    if (search->failure->in_pass != entering && search->around_pass)
        search->around_pass(search, entering);
    search->failure->in_pass = entering;
}

static void name_step(nt_transition *step, const nt_step *pass) {
    nt_buf text = {0};
    nt_step_print(pass, &text);
    step->pass = nt_arena_text(&step->arena, nt_buf_span(&text));
    nt_buf_free(&text);
}

static nt_status before_step(void *data, const nt_step *pass, nt_shader *shader) {
    walk *w = data;
    nt_failure *at = w->search->failure;
    *at = (nt_failure){.step = at->step + 1};
    SET_TEXT(at->pass, pass->pass->name);
    w->first_change = w->run.num_rewrites + 1;
    w->step.number = at->step;
    if (w->describe) {
        /* Numbers the blocks, which the text of a phi names. */
        nt_foreach_body(fn, shader)
            nt_cfg(fn);
    }
    if (w->depth == CHECK_ALL) {
        name_step(&w->step, pass);
        if (!w->step.before)
            w->step.before = nt_shader_clone(shader);
    }
    const nt_failure *fatal = w->search->fatal;
    if (fatal && fatal->step == at->step) {
        *at = *fatal;
        at->in_pass = false;
        nt_transition_decide(&w->step, fatal->outcome, fatal->code, fatal->reason);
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
    SET_TEXT(at->function, pass_run->fn ? pass_run->fn->name : NULL);
}

static void on_rewrite(void *data, const nt_rewrite *rewrite) {
    walk *w = data;
    nt_failure *at = w->search->failure;
    if (!rewrite->allowed)
        return;
    at->change = rewrite->number;
    /* The process may die at any moment, and must not leave half a name. */
    if (strncmp(at->what, rewrite->what, sizeof at->what - 1) != 0)
        SET_TEXT(at->what, rewrite->what);
    if (!w->describe || rewrite->number != w->run.rewrite_limit)
        return;
    nt_buf text = {0};
    nt_print_instr(rewrite->at, &text);
    SET_TEXT(at->instr, nt_buf_text(&text));
    SET_TEXT(at->function, rewrite->at->block->fn->name);
    /* A pass may have read the shader anew, from a text that the user has not seen. */
    if (rewrite->at->block->fn->shader->pool == w->pool)
        at->line = nt_loc_line(nt_instr_loc(rewrite->at));
    nt_buf_free(&text);
}

/* Marks that were wrong before are not the pass's fault. */
static void check_divergence(nt_transition *step, const nt_oracle *oracle) {
    nt_check_result old, new;
    if (nt_check_divergence(step->after, &oracle->options, &new) != NT_VERDICT_DIFFERS) {
        nt_check_result_free(&new);
        return;
    }
    if (nt_check_divergence(step->before, &oracle->options, &old) != NT_VERDICT_DIFFERS) {
        nt_check_result_free(&step->check);
        step->check = new;
        nt_transition_decide(step, NT_OUTCOME_DIFFERS, nt_check_cause_name(new.cause), new.reason);
    } else {
        nt_check_result_free(&new);
    }
    nt_check_result_free(&old);
}

static void compare(nt_transition *step, const nt_oracle *oracle) {
    nt_transition_compare(step, oracle);
    if (step->outcome == NT_OUTCOME_SAME && !oracle->compare)
        check_divergence(step, oracle);
}

/* A faulty pass may write to the IR behind the edit API's back, and so raise no epoch. */
static bool print_alike(nt_shader *a, nt_shader *b) {
    nt_buf first = {0}, second = {0};
    nt_print_shader(a, &first);
    nt_print_shader(b, &second);
    bool alike = nt_spans_equal(nt_buf_span(&first), nt_buf_span(&second));
    nt_buf_free(&first);
    nt_buf_free(&second);
    return alike;
}

/* The transition borrows the running shader, until the run ends. */
static nt_status after_step(void *data, const nt_step *pass, nt_shader *shader, bool changed) {
    (void)pass;
    walk *w = data;
    nt_transition *step = &w->step;
    step->after = shader;
    step->outcome = NT_OUTCOME_UNCHANGED;
    changed = changed || (w->depth == CHECK_ALL && !print_alike(step->before, shader));
    bool valid = !changed || w->depth == CHECK_NONE || nt_transition_verify(step);
    set_in_pass(w->search, false);
    if (valid && changed && w->depth == CHECK_ALL && !w->search->only_verify)
        compare(step, &w->search->oracle);
    if (nt_is_failure(step->outcome) || step->number == w->last_step)
        return STOP;
    if (w->depth == CHECK_ALL && w->search->on_step)
        w->search->on_step(w->search->data, step);
    step->after = NULL;
    w->changed |= changed;
    if (changed)
        nt_transition_free(step);
    return NT_OK;
}

/* Leaves the last transition in w->step, with the resulting shader as its `after`. */
static void run_pipeline(walk *w, const nt_shader *input, uint64_t rewrite_limit) {
    nt_shader *shader = nt_shader_clone(input);
    *w->search->failure = (nt_failure){0};
    w->pool = input->pool;
    w->run = nt_run_defaults(&w->step.diags);
    w->run.rewrite_limit = rewrite_limit;
    w->run.hooks = (nt_hooks){.data = w, .before_step = before_step, .after_step = after_step};
    if (w->depth != VERIFY_ALL) {
        w->run.hooks.on_pass_run = on_pass_run;
        w->run.hooks.on_rewrite = on_rewrite;
    }
    nt_status status = nt_run_pipeline(&w->run, w->search->pipeline, shader);
    set_in_pass(w->search, false);
    if (status != NT_OK && status != STOP)
        nt_transition_blame_error(&w->step, NT_OUTCOME_ERROR);
    w->step.after = shader;
    nt_run_free(&w->run);
}

static nt_outcome conclude(const nt_pipeline_search *search, const nt_transition *step) {
    SET_TEXT(search->failure->code, step->code);
    SET_TEXT(search->failure->reason, step->reason);
    search->failure->work = step->check.work;
    return search->failure->outcome = step->outcome;
}

nt_outcome nt_search_end_to_end(const nt_pipeline_search *search, const nt_shader *shader) {
    walk w = {search, VERIFY_ALL};
    run_pipeline(&w, shader, NT_NO_LIMIT);
    if (!nt_is_failure(w.step.outcome)) {
        w.step.before = nt_shader_clone(shader);
        if (!w.changed && print_alike(w.step.before, w.step.after))
            w.step.outcome = NT_OUTCOME_UNCHANGED;
        else if (w.changed || nt_transition_verify(&w.step))
            compare(&w.step, &search->oracle);
    }
    nt_outcome outcome = conclude(search, &w.step);
    nt_transition_free(&w.step);
    return outcome;
}

bool nt_search_find_step(const nt_pipeline_search *search, const nt_shader *shader,
                         nt_transition *bad) {
    walk w = {search, CHECK_ALL};
    run_pipeline(&w, shader, NT_NO_LIMIT);
    if (!nt_is_failure(conclude(search, &w.step))) {
        nt_transition_free(&w.step);
        *bad = (nt_transition){0};
        return false;
    }
    /* After a crash, the last change that was announced is all there is to go by. */
    if (w.step.outcome < NT_OUTCOME_CRASH)
        search->failure->change = 0;
    *bad = w.step;
    return true;
}

/* The shader at the end of the bad step, with no change past `limit`. */
static walk run_prefix(const nt_pipeline_search *search, const nt_shader *shader,
                       const nt_transition *bad, uint64_t limit, bool describe) {
    walk w = {search, CHECK_NONE, .last_step = bad->number, .describe = describe};
    run_pipeline(&w, shader, limit);
    return w;
}

/* The input that showed the fault is tried first, since others may miss it. */
static bool prefix_fails(const nt_pipeline_search *search, const nt_shader *shader,
                         const nt_transition *bad, uint64_t limit) {
    nt_transition step = run_prefix(search, shader, bad, limit, false).step;
    step.before = nt_shader_clone(bad->before);
    if (nt_transition_verify(&step) && bad->outcome == NT_OUTCOME_DIFFERS) {
        nt_oracle oracle = search->oracle;
        oracle.options.verdict_only = true;
        if (bad->check.script)
            oracle.options.input = nt_span_of(bad->check.script);
        compare(&step, &oracle);
        if (!nt_is_failure(step.outcome) && oracle.options.input.length) {
            nt_check_result_free(&step.check);
            oracle.options.input = search->oracle.options.input;
            compare(&step, &oracle);
        }
    }
    bool fails = nt_is_failure(step.outcome);
    nt_transition_free(&step);
    return fails;
}

/* The first bad change, or 0 if the fault is in what the pass does unannounced. */
static uint64_t search_changes(const nt_pipeline_search *search, const nt_shader *shader,
                               const nt_transition *bad) {
    walk whole = run_prefix(search, shader, bad, NT_NO_LIMIT, false);
    nt_transition_free(&whole.step);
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
    nt_transition step = run_prefix(search, shader, bad, limit, true).step;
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
    conclude(search, bad);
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
