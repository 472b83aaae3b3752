/* The diagnostics that a test expects, for -verify-diagnostics. */
#pragma once

#include "utils/diag.h"

typedef struct nt_expectations {
    const nt_source *source;
    NT_VEC(struct expectation) list;
    nt_arena arena;
} nt_expectations;

/* Malformed ones are errors in `diags`. */
nt_expectations nt_read_expectations(const nt_source *source, nt_diags *diags);
/* Whether the diagnostic is one that was still expected. */
bool nt_meet_expectation(nt_expectations *expected, const nt_diag *diag);
/* Reports those that were never met, and frees them all. */
void nt_close_expectations(nt_expectations *expected, nt_diags *diags);
