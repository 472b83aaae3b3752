/* Decides whether a step that looks bad is to blame, in the light of the steps around it. This is
 * done in the log's order, and may have to wait for later dumps. */
#pragma once

#include "triage/bisect/log_step.h"

/* So many dumps before a step and after it are looked at. */
enum { NT_BLAME_WINDOW = 1000 };

/* The latest dumps whose steps have come back from judging. Zeroed is empty. */
typedef struct nt_recent_dumps {
    nt_dump *ring[2 * NT_BLAME_WINDOW];
    uint64_t count;
} nt_recent_dumps;

/* Remembers the step's dump, and the verdict if it has one. */
void nt_recent_add(nt_recent_dumps *recent, const nt_log_step *step);
void nt_recent_free(nt_recent_dumps *recent);
/* The dump `age` places before the latest; NULL past the oldest. */
static inline nt_dump *nt_recent_at(const nt_recent_dumps *recent, uint64_t age) {
    return age < NT_MIN(recent->count, NT_COUNT(recent->ring))
               ? recent->ring[(recent->count - 1 - age) % NT_COUNT(recent->ring)]
               : NULL;
}

/* Whether nt_blame_step may change the verdict, and so needs the shaders. */
bool nt_is_open_to_doubt(const nt_log_step *step);
/* Whether a dump that has yet to come may change it. */
bool nt_blame_must_wait(const nt_log_step *step, const nt_recent_dumps *recent);
/* Gives the step its last verdict. */
void nt_blame_step(nt_log_step *step, const nt_recent_dumps *recent, const nt_log_rules *rules);

/* ---- Between stages (linking.c) */

bool nt_may_be_linking(const nt_log_step *step);
bool nt_linking_must_wait(const nt_log_step *step, const nt_recent_dumps *recent);
void nt_excuse_linking(nt_log_step *step, const nt_recent_dumps *recent, const nt_log_rules *rules);
/* Judges the step that ends in `dump`, if nobody asked for it before. */
void nt_judge_unwanted(nt_dump *dump, const nt_log_rules *rules);
