/* Checks what one pass did to a shader. Every tool, and the library, calls these from the manager's
 * hooks, so that all give one verdict:
 *
 *     before_step:  nt_checked_step_begin
 *     after_step:   nt_checked_step_verify, nt_checked_step_compare, nt_checked_step_next
 *
 * Verifying is a call of its own because it is still the pass's fault if that crashes. */
#pragma once

#include "triage/harness/failure.h"

typedef struct nt_checked_step {
    /* Set by the caller; the rest starts zeroed. */
    nt_diags *diags;         /* of the run */
    bool verifies;           /* what each pass makes */
    bool keeps_input;        /* of each pass, as transition.before and `input_text` */
    const nt_oracle *oracle; /* or NULL to compare nothing; it needs the two above */

    /* Its `after` is only borrowed, from the verifying on. */
    nt_transition transition;
    nt_buf input_text;
} nt_checked_step;

/* `step` is NULL where a whole pipeline counts as one step. */
void nt_checked_step_begin(nt_checked_step *c, const nt_step *step, nt_shader *shader);
/* Sets the outcome to "unchanged", "invalid" or, for now, "same". `changed` is the manager's word,
 * and the result is whether the shader really changed. */
bool nt_checked_step_verify(nt_checked_step *c, const nt_step *step, nt_shader *shader,
                            bool changed);
/* Asks the oracle, if there is one and the step made a valid change. */
void nt_checked_step_compare(nt_checked_step *c);
/* After a good step. The input is kept for the next one, if it is still that one's input. */
void nt_checked_step_next(nt_checked_step *c);
/* Gives the outcome to a pass that ended the run with `status` by itself. */
void nt_checked_step_blame(nt_checked_step *c, const nt_run *run, nt_status status);
void nt_checked_step_free(nt_checked_step *c);

/* Compares two valid shaders of a pipeline, and their `con` and `div` too. */
void nt_compare_step(nt_transition *step, const nt_oracle *oracle);
/* Whether they print the same text, the order of the phis' operands included. */
bool nt_print_alike(nt_shader *a, nt_shader *b);
/* Says that the verifier's errors so far are the fault of `culprit`; returns NT_INVALID_IR. */
nt_status nt_blame_pass(nt_diags *diags, const nt_shader *shader, const char *culprit);

/* Told when a pass starts and, with no step, when it has been verified or the run has ended. */
typedef void nt_around_pass(void *data, const nt_step *step);
/* Runs the pipeline on a valid shader, verifying after each pass. `around` may be NULL. */
nt_status nt_run_verified(nt_run *run, const nt_pipeline *pipeline, nt_shader *shader,
                          nt_around_pass *around, void *data);
