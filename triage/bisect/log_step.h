/* Judges the dumps of a log, each against the last dump of the same shader. Pairing is done in the
 * log's order, and is quick; the pairs share nothing, so they can be judged on many threads. */
#pragma once

#include "triage/bisect/history.h"
#include "triage/harness/step.h"

typedef struct nt_log_step {
    nt_transition transition;
    nt_dump_match match;
} nt_log_step;

/* Takes the dump's text. Free the transition after nt_log_step_check. */
void nt_log_step_pair(nt_log_step *paired, nt_shader_histories *histories, nt_chunk *dump,
                      const nt_parse_options *options);
/* With no `oracle`, it only lets go of what pairing held. */
void nt_log_step_check(nt_log_step *step, const nt_oracle *oracle, const nt_parse_options *options);
