/* What a bisect tells its user, as text, as JSON and as a web page. Steps are added in order, and
 * only what will be shown is kept. */
#pragma once

#include "printer/diff.h"
#include "triage/bisect/page.h"
#include "triage/harness/pipeline_search.h"

typedef struct nt_bisect_report {
    /* Set by the caller; the rest starts zeroed. */
    const char *file;
    bool of_log; /* else of a pipeline */
    bool colour, wants_json, wants_html;
    bool one_step; /* of the log is added, and no other */
    /* The first error in reading or writing a file. A log that could not be read to its end is not
     * known to be clean, but a bad dump before the damage stands. */
    const char *error;
    bool cannot_save;

    uint64_t num_steps, num_shaders, last_shader, num_unchanged, num_bad;
    /* Each step that changed something is one of these. All of a trusted step was compared but its
     * new offsets or handles, which no dump shows. */
    uint64_t num_checked, num_trusted, num_unchecked;
    nt_definedness input; /* of a pipeline */
    nt_status status;     /* of the first bad step */
    nt_buf verdict;       /* the last line, once a step is bad */
    nt_buf notes;         /* a line for each step that was not checked, and for later bad ones */
    nt_buf culprit;       /* all about the first bad step */
    nt_buf json_notes;    /* array elements */
    nt_buf json_trusted;  /* array elements */
    nt_buf json_culprit;
    nt_page page;
} nt_bisect_report;

/* `failure` and `change` tell more about a pipeline's bad step; either may be NULL. */
void nt_bisect_report_add(nt_bisect_report *report, const nt_transition *step,
                          const nt_failure *failure, const nt_transition *change);
nt_status nt_bisect_report_status(const nt_bisect_report *report);
/* Without a newline. */
void nt_bisect_report_last_line(const nt_bisect_report *report, nt_buf *out);
/* `saved` is whole lines that go just above the last. */
void nt_bisect_report_text(nt_bisect_report *report, nt_span saved, nt_buf *out);
void nt_bisect_report_json(nt_bisect_report *report, nt_buf *out);
void nt_bisect_report_html(nt_bisect_report *report, nt_buf *out);
void nt_bisect_report_free(nt_bisect_report *report);

/* ---- focus.c */

/* Appends the part of the diff that makes the first wrong value. False if there is no such value.
 */
bool nt_print_wrong_value_diff(const nt_diff *diff, const nt_transition *step, nt_diff_style style,
                               nt_buf *out);
