/* Finds, for each dump of a log, the dump that its pass was given. Nothing in a log marks where a
 * shader begins, or where it forks into variants. */
#pragma once

#include "triage/bisect/dump.h"

/* The latest dump of one line of passes. A shader has a line for each variant. */
typedef struct nt_line_of_passes {
    struct nt_line_of_passes *next; /* less recently seen */
    nt_dump *latest;
    bool is_parked;  /* its parsed shader has been let go */
    bool lost_lines; /* since that dump */
} nt_line_of_passes;

/* Zeroed is empty. */
typedef struct nt_histories {
    nt_line_of_passes *lines;
    uint64_t count;
    nt_dump *superseded; /* until the last dump came, the latest of its line; or NULL */
    size_t bytes_since_trim;
} nt_histories;

/* Gives `dump` its history and its parent, and returns it; the history then owns it. If it only
 * repeats the latest dump of some line, it is freed, and that dump is returned instead. */
nt_dump *nt_histories_follow(nt_histories *histories, nt_dump *dump);
/* Lets go of old text and old shaders, so that memory does not grow with the log. Call it after
 * each dump, once what is still needed is pinned. */
void nt_histories_trim(nt_histories *histories);
void nt_histories_free(nt_histories *histories);
