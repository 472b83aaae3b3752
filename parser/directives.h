/* Finds FileCheck directives that are misspelt. FileCheck takes them for prose, so they check
 * nothing and the test passes. */
#pragma once

#include "utils/diag.h"

/* Zeroed knows only the prefix CHECK. Free its arena. */
typedef struct nt_directives {
    NT_VEC(const char *) prefixes;
    nt_arena arena;
} nt_directives;

/* Learns the prefixes that the line gives to FileCheck, if it is a RUN line. Returns whether it is.
 */
bool nt_learn_run_line(nt_directives *known, nt_span line);
/* Reports a misspelt directive in the comments of a line, which is all of `source`. With
 * `whole_line`, as in a .test file, one may also start the line. */
void nt_check_directives(const nt_directives *known, const nt_source *source, bool whole_line,
                         nt_severity severity, nt_diags *diags);
/* For a whole test, whose RUN lines may stand anywhere. Each finding is an error. */
void nt_check_test_directives(const nt_source *test, nt_diags *diags);
