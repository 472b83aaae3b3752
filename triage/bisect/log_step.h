/* Judges one dump of a log against the dump that its pass was given. That needs nothing of the
 * other steps, so it can be done on any thread. What does need them is in blame.h. */
#pragma once

#include "triage/bisect/dump.h"
#include "utils/options.h"

/* What is the same for all steps of a log. */
typedef struct nt_log_rules {
    const nt_oracle *oracle;
    const nt_parse_options *parse;
    const nt_texts *ignored_passes; /* or NULL */
} nt_log_rules;

/* So many unreadable dumps in a row are bridged, less one. */
enum { NT_MAX_SPAN = 8 };

typedef struct nt_log_step {
    /* Its shaders are those of `before` and `dump`: use them only while those are locked. */
    nt_transition transition;
    nt_dump *dump;
    nt_dump *before;                 /* what it was compared with, or NULL */
    nt_dump *ancestors[NT_MAX_SPAN]; /* the parent first; NULL from the first that is forgotten */
    nt_dump *rival;                  /* or NULL */
    bool repeats;                    /* its text is that of `dump`, which came earlier */
    bool wanted;                     /* it is to be judged and reported */
    bool holds_shaders;
    bool explained;      /* by the name of its pass, or by a fork */
    bool moves_varyings; /* some got other slots */
} nt_log_step;

/* These two are for the thread that reads the log. The step ends in `dump`, and starts at `from`,
 * which is normally its parent. */
void nt_log_step_start(nt_log_step *step, nt_dump *from, nt_dump *dump);
void nt_log_step_end(nt_log_step *step);

void nt_log_step_judge(nt_log_step *step, const nt_log_rules *rules);
/* Judges it again, as a step in which a linker may have dropped outputs and fixed inputs. */
void nt_log_step_judge_linked(nt_log_step *step, const nt_log_rules *rules);
/* Keeps only the verdict, so that the shaders can be freed. */
void nt_log_step_drop_shaders(nt_log_step *step);
/* Makes the step "not checked". */
void nt_log_step_excuse(nt_log_step *step, const char *code, const char *format, ...)
    NT_PRINTF(3, 4);

/* Whether the checker found that the two behave differently, or could not match their interfaces.
 */
static inline bool nt_log_step_is_at_odds(const nt_log_step *step) {
    const nt_transition *found = &step->transition;
    return found->outcome == NT_OUTCOME_DIFFERS ||
           (found->outcome == NT_OUTCOME_UNCHECKED && found->check.cause == NT_CAUSE_INTERFACE);
}

/* Whether they are the same with nothing taken on trust. */
static inline bool nt_log_step_is_plainly_same(const nt_log_step *step) {
    const nt_transition *found = &step->transition;
    return found->outcome == NT_OUTCOME_UNCHANGED ||
           (found->outcome == NT_OUTCOME_SAME && found->check.cause == NT_CAUSE_NONE);
}
