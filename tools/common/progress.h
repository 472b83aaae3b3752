/* A progress bar on standard error, shown only on a terminal and only after the first second.
 * Use it from one thread, and clear it before printing anything. */
#pragma once

#include "utils/base.h"

typedef struct nt_progress {
    bool terminal, shown;
    double next_draw;
} nt_progress;

nt_progress nt_progress_start(void);
/* `fraction` runs from 0 to 1, or is negative when the end is not known. */
void nt_progress_show(nt_progress *progress, double fraction, const char *format, ...)
    NT_PRINTF(3, 4);
void nt_progress_clear(nt_progress *progress);
