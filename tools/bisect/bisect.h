/* What the two halves of nir-bisect share. */
#pragma once

#include "tools/common/progress.h"
#include "tools/common/script.h"
#include "triage/bisect/report.h"

typedef struct nt_bisect_flags {
    nt_oracle_flags oracle;
    const char *folder, *html, *stages;
    nt_texts select, ignored_passes;
    int64_t dump;
    bool json, keep_going, list;
} nt_bisect_flags;

typedef struct nt_bisect {
    nt_tool *tool;
    const nt_bisect_flags *flags;
    const char *path;
    nt_script script;
    nt_sandbox box;
    nt_progress progress;
    nt_bisect_report report;
    nt_buf saved; /* a line for each file written */
    /* For -mesa: the first bad step of a log. Its `after` is empty if that is invalid. */
    struct {
        nt_buf pass, before, after;
    } guilty;
} nt_bisect;

/* Each appends what goes to standard output. */
nt_status nt_bisect_log(nt_bisect *b, nt_buf *out);
nt_status nt_bisect_pipeline(nt_bisect *b, nt_buf *out);

/* These two write to the folder of -o. */
void nt_bisect_save(nt_bisect *b, const char *name, nt_span text);
/* The shaders on both sides, and the input that tells them apart. */
void nt_bisect_save_step(nt_bisect *b, const nt_transition *step);
/* The first keeps a bad step of a log, and the second makes tests of it once the log is read. */
void nt_bisect_keep_guilty(nt_bisect *b, const nt_transition *step);
void nt_bisect_replay(nt_bisect *b);
/* Writes the page, and appends the report. */
nt_status nt_bisect_conclude(nt_bisect *b, nt_buf *out);
