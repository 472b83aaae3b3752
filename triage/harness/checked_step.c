#include "triage/harness/checked_step.h"

#include "printer/printer.h"
#include "utils/span.h"
#include "verifier/verifier.h"

void nt_checked_step_begin(nt_checked_step *c, const nt_step *step, nt_shader *shader) {
    nt_transition *t = &c->transition;
    if (!c->keeps_input)
        return;
    if (step) {
        nt_buf text = {0};
        nt_step_print(step, &text);
        t->pass = nt_arena_text(&t->arena, nt_buf_span(&text));
        nt_buf_free(&text);
    }
    if (!t->before) {
        t->before = nt_shader_clone(shader);
        c->input_text.length = 0;
        nt_print_reproducer(t->before, &c->input_text);
    }
}

static bool prints_as(nt_shader *shader, nt_span text) {
    nt_buf printed = {0};
    nt_print_reproducer(shader, &printed);
    bool alike = nt_spans_equal(nt_buf_span(&printed), text);
    nt_buf_free(&printed);
    return alike;
}

bool nt_print_alike(nt_shader *a, nt_shader *b) {
    nt_buf text = {0};
    nt_print_reproducer(a, &text);
    bool alike = prints_as(b, nt_buf_span(&text));
    nt_buf_free(&text);
    return alike;
}

static void blame_first_error(nt_checked_step *c, nt_outcome outcome) {
    nt_foreach_item(diag, &c->diags->list) {
        if (diag->severity == NT_ERROR) {
            nt_transition_decide(&c->transition, outcome, diag->code, diag->message);
            return;
        }
    }
    nt_transition_decide(&c->transition, outcome, NULL, "no reason was given");
}

/* A faulty pass may write to the IR behind the edit API's back, and so raise no epoch. With the
 * input at hand, the text shows that. Without it, we at least verify after a pass that looks idle,
 * though not on every round of a fixpoint. */
bool nt_checked_step_verify(nt_checked_step *c, const nt_step *step, nt_shader *shader,
                            bool changed) {
    nt_transition *t = &c->transition;
    t->after = shader;
    changed = changed || (c->keeps_input && !prints_as(shader, nt_buf_span(&c->input_text)));
    t->outcome = changed ? NT_OUTCOME_SAME : NT_OUTCOME_UNCHANGED;
    bool is_suspect = changed || (!c->keeps_input && !(step && step->parent));
    if (c->verifies && is_suspect && !nt_verify(shader, c->diags))
        blame_first_error(c, NT_OUTCOME_INVALID);
    return changed;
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

void nt_compare_step(nt_transition *step, const nt_oracle *oracle) {
    nt_transition_compare(step, oracle);
    if (!nt_is_failure(step->outcome) && !oracle->compare)
        check_divergence(step, oracle);
}

void nt_checked_step_compare(nt_checked_step *c) {
    if (c->oracle && c->transition.outcome == NT_OUTCOME_SAME)
        nt_compare_step(&c->transition, c->oracle);
}

void nt_checked_step_next(nt_checked_step *c) {
    c->transition.after = NULL;
    if (c->transition.outcome != NT_OUTCOME_UNCHANGED)
        nt_transition_free(&c->transition);
}

void nt_checked_step_blame(nt_checked_step *c, const nt_run *run, nt_status status) {
    const nt_pass_death *death = &run->death;
    if (*death->reason)
        nt_transition_decide(&c->transition, death->hung ? NT_OUTCOME_HANG : NT_OUTCOME_CRASH,
                             death->code, death->reason);
    else
        blame_first_error(c, status == NT_INVALID_IR ? NT_OUTCOME_INVALID
                             : status == NT_DIFFERS  ? NT_OUTCOME_DIFFERS
                                                     : NT_OUTCOME_ERROR);
}

void nt_checked_step_free(nt_checked_step *c) {
    c->transition.after = NULL;
    nt_transition_free(&c->transition);
    nt_buf_free(&c->input_text);
}

nt_status nt_blame_pass(nt_diags *diags, const nt_shader *shader, const char *culprit) {
    /* The culprit is named even after more errors than are kept. */
    diags->errors = NT_MIN(diags->errors, NT_MAX_ERRORS - 1);
    nt_error(diags, nt_shader_loc(shader, NT_NO_OFFSET), "invalid-after-pass",
             "the IR is invalid after %s", culprit);
    return NT_INVALID_IR;
}

typedef struct verified_run {
    nt_checked_step checked;
    nt_around_pass *around;
    void *data;
} verified_run;

static nt_status tell_caller(void *data, const nt_step *step, nt_shader *shader) {
    (void)shader;
    const verified_run *v = data;
    if (v->around)
        v->around(v->data, step);
    return NT_OK;
}

static nt_status verify_step(void *data, const nt_step *step, nt_shader *shader, bool changed) {
    verified_run *v = data;
    nt_checked_step_verify(&v->checked, step, shader, changed);
    tell_caller(v, NULL, shader);
    return nt_is_failure(v->checked.transition.outcome)
               ? nt_blame_pass(v->checked.diags, shader, nt_step_label(step))
               : NT_OK;
}

nt_status nt_run_verified(nt_run *run, const nt_pipeline *pipeline, nt_shader *shader,
                          nt_around_pass *around, void *data) {
    verified_run v = {
        .checked = {.diags = run->diags, .verifies = true}, .around = around, .data = data};
    run->hooks = (nt_hooks){.data = &v, .before_step = tell_caller, .after_step = verify_step};
    nt_status status = nt_run_pipeline(run, pipeline, shader);
    tell_caller(&v, NULL, shader);
    run->hooks = (nt_hooks){0};
    nt_checked_step_free(&v.checked);
    return status;
}
