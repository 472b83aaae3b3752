/* Judges the dumps of a log, each against the last dump of the same shader. Pairing is done in the
 * log's order, and is quick; the pairs share nothing, so they can be judged on many threads. */
#pragma once

#include "triage/bisect/history.h"
#include "triage/harness/step.h"

typedef struct nt_log_step {
    nt_transition transition;
    nt_ancestry ancestry;
} nt_log_step;

/* Takes the dump's text. Free the transition after nt_log_step_judge. */
void nt_log_step_pair(nt_log_step *paired, nt_lineages *lineages, nt_chunk *dump,
                      const nt_parse_options *options);
/* With no `judge`, it only lets go of what pairing held. */
void nt_log_step_judge(nt_log_step *step, const nt_judge *judge, const nt_parse_options *options);
