/* Gives one step its verdict. */
#include "triage/harness/step.h"

#include "verifier/verifier.h"

const char *nt_outcome_name(nt_outcome outcome) {
    static const char names[][12] = {"first",   "unchanged", "same",  "not checked", "differs",
                                     "invalid", "error",     "crash", "hang"};
    return names[outcome];
}

nt_status nt_outcome_status(nt_outcome outcome) {
    switch (outcome) {
    case NT_OUTCOME_UNCHECKED: return NT_INCONCLUSIVE;
    case NT_OUTCOME_DIFFERS: return NT_DIFFERS;
    case NT_OUTCOME_ERROR: return NT_BAD_INPUT;
    default: return nt_is_failure(outcome) ? NT_INVALID_IR : NT_OK;
    }
}

nt_definedness nt_probe_definedness(nt_shader *shader, uint64_t max_work) {
    nt_check_result result;
    nt_check_options options = {
        .trials = 8, .max_work = max_work, .verdict_only = true, .always_track = true};
    nt_check(shader, shader, &options, &result);
    nt_definedness found = {result.undefined, result.undefined_outputs,
                            result.cause == NT_CAUSE_BUDGET, result.work};
    nt_check_result_free(&result);
    return found;
}

void nt_transition_free(nt_transition *step) {
    nt_shader_free(step->before);
    nt_shader_free(step->after);
    nt_check_result_free(&step->check);
    nt_diags_clear(&step->diags);
    nt_arena_free(&step->arena);
    *step = (nt_transition){0};
}

void nt_transition_decide(nt_transition *step, nt_outcome outcome, const char *code,
                          const char *reason) {
    step->outcome = outcome;
    step->code = code ? nt_arena_text(&step->arena, nt_span_of(code)) : NULL;
    step->reason = reason ? nt_arena_text(&step->arena, nt_span_of(reason)) : NULL;
}

void nt_transition_blame_error(nt_transition *step, nt_outcome outcome) {
    nt_foreach_item(diag, &step->diags.list) {
        if (diag->severity == NT_ERROR) {
            nt_transition_decide(step, outcome, diag->code, diag->message);
            return;
        }
    }
    nt_transition_decide(step, outcome, NULL, "no reason was given");
}

bool nt_transition_verify(nt_transition *step) {
    if (nt_verify(step->after, &step->diags))
        return true;
    nt_transition_blame_error(step, NT_OUTCOME_INVALID);
    return false;
}

static nt_outcome outcome_of(nt_verdict verdict) {
    return verdict == NT_VERDICT_SAME      ? NT_OUTCOME_SAME
           : verdict == NT_VERDICT_DIFFERS ? NT_OUTCOME_DIFFERS
                                           : NT_OUTCOME_UNCHECKED;
}

void nt_transition_compare(nt_transition *step, const nt_oracle *oracle) {
    if (oracle->compare) {
        nt_buf reason = {0};
        nt_verdict verdict = oracle->compare(oracle->data, step->before, step->after, &reason);
        nt_transition_decide(step, outcome_of(verdict), "test", nt_buf_text(&reason));
        nt_buf_free(&reason);
        return;
    }
    step->checked_with = oracle->options;
    nt_verdict verdict = nt_check_and_prove(step->before, step->after, &oracle->options,
                                            oracle->prover, &step->check);
    if (step->check.cause == NT_CAUSE_TRUSTED && oracle->options.from_driver)
        verdict = NT_VERDICT_SAME; /* a log counts such steps apart */
    nt_transition_decide(step, outcome_of(verdict), nt_check_cause_name(step->check.cause),
                         step->check.reason);
}
