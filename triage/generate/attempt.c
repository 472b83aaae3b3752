#include "triage/generate/attempt.h"

#include "triage/reduce/reduce.h"
#include "utils/span.h"

/* The checker would go on looking for inputs that reach every change. Another shader finds more, so
 * its work is held to about what these trials take on a shader without long loops. */
enum { QUICK_TRIALS = 8, QUICK_WORK = 60000, WORK_PER_INSTR = 200 };

nt_check_options nt_quick_options(const nt_fuzz_case *of, uint32_t trials) {
    uint64_t size = of->shader ? nt_count_instrs(of->shader) : 0;
    return (nt_check_options){.seed = of->request.seed,
                              .trials = trials ?: QUICK_TRIALS,
                              .max_work = trials ? 0 : QUICK_WORK + WORK_PER_INSTR * size,
                              .verdict_only = true};
}

bool nt_can_narrow(const nt_fuzz_plan *plan, const nt_failure *failure) {
    return !nt_plan_is_mesa_pass(plan, failure->pass);
}

typedef struct counter {
    const nt_fuzz_plan *plan;
    nt_fuzz_firing *firing;
} counter;

static void note_step(void *data, const char *pass, bool fired) {
    const counter *count = data;
    nt_plan_note_step(count->plan, pass, fired, count->firing);
}

static nt_suspects suspects_in(const nt_transition *bad) {
    const nt_instr *writer = bad->check.writers[NT_BEFORE];
    nt_suspects found = {.all = nt_ops_in(bad->before)};
    found.is_narrowed = writer && nt_ops_behind(writer, &found.likely);
    if (!found.is_narrowed)
        found.likely = found.all;
    return found;
}

/* A check that runs out of work may blame what a whole one, such as a test's, would excuse. */
static bool is_confirmed(const nt_transition *bad) {
    nt_check_options options = bad->checked_with;
    if (bad->outcome != NT_OUTCOME_DIFFERS || !options.max_work)
        return true;
    nt_check_result result;
    options.max_work = 0;
    nt_verdict verdict = nt_check(bad->before, bad->after, &options, &result);
    nt_check_result_free(&result);
    return verdict == NT_VERDICT_DIFFERS;
}

/* Only the two ends are compared at first. If they differ and no step does, roundings that were
 * each allowed have added up. */
static void try_shader(const nt_fuzz_plan *plan, nt_pipeline_search *search, nt_shader *shader,
                       nt_suspects *suspects) {
    if (!nt_is_failure(nt_search_end_to_end(search, shader)) || search->only_verify)
        return;
    nt_transition bad, change = {0};
    if (nt_search_find_step(search, shader, &bad) && is_confirmed(&bad)) {
        *suspects = suspects_in(&bad);
        if (nt_can_narrow(plan, search->failure))
            nt_search_find_change(search, shader, &bad, &change);
    } else {
        *search->failure = (nt_failure){NT_OUTCOME_UNCHECKED};
    }
    nt_transition_free(&change);
    nt_transition_free(&bad);
}

void nt_attempt_case(const nt_fuzz_plan *plan, nt_fuzz_case *made, nt_pipeline_search search,
                     nt_case_result *result) {
    nt_diags diags = {0};
    nt_pipeline *own = NULL;
    if (!plan->pipeline)
        search.pipeline = own =
            nt_pipeline_parse(plan->registry, nt_buf_text(&made->pipeline), &diags);
    search.oracle.options = nt_quick_options(made, search.oracle.options.trials);
    search.data = &(counter){plan, &result->firing};
    search.on_pass = note_step;
    result->aim = made->request.aim;
    /* A pass may refuse the options that were chosen. */
    *search.failure = (nt_failure){NT_OUTCOME_UNCHANGED};
    if (search.pipeline && made->shader)
        try_shader(plan, &search, made->shader, &result->suspects);
    result->failure = *search.failure;
    /* Random shaders have code that no input reaches, and a few inputs claim no more than this. */
    if (!strcmp(result->failure.code, nt_check_cause_name(NT_CAUSE_UNREACHED)))
        result->failure.outcome = NT_OUTCOME_SAME;
    if (nt_plan_excuses(plan, &result->failure))
        result->failure.outcome = NT_OUTCOME_UNCHECKED;
    nt_pipeline_free(own);
    nt_diags_clear(&diags);
}
