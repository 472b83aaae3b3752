/* What must not outlive a tool: its children and its temporary files. Ctrl-C, SIGTERM and SIGHUP
 * end and remove whatever is listed here, and then end the tool by the same signal. */
#pragma once

#include <sys/types.h>

#include "utils/base.h"

/* The caller's, and listed for as long as the child or the file exists. */
typedef struct nt_leftover {
    pid_t target;     /* for kill(): a process, minus a group, or 0 */
    const char *path; /* or NULL */
    struct nt_leftover *next;
} nt_leftover;

/* Make the child or the file between these two, so that no signal finds it unlisted. */
void nt_leftover_begin(nt_leftover *leftover);
void nt_leftover_made(void);
/* In place of the second, in a forked child: it inherits none of the leftovers. */
void nt_leftovers_disown(void);
void nt_leftover_gone(nt_leftover *leftover);

/* Sends SIGTERM, so that a child can clean up in turn, and soon after SIGKILL; and reaps it. */
void nt_end_child(pid_t target);
/* For a tool that is about to end abruptly; safe in a signal handler. */
void nt_remove_leftovers(void);

/* From now on, the first Ctrl-C or SIGTERM only ends the children and makes nt_interrupted true. */
void nt_survive_interrupt(void);
bool nt_interrupted(void);
