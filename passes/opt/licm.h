/* Loop-invariant code motion with the caller's own say in what moves. */
#pragma once

#include "passes/pass.h"

/* Whether `instr` may leave `loop`. It is asked only about instructions that are invariant there,
 * for the innermost loop first and then outward until it says no; `instr` has not moved yet.
 * Constants and undefs leave without the question.
 * `dominates_exit` is true when every run of the loop that ends would execute it, so that hoisting
 * speculates nothing. The filter must not edit the function. */
typedef bool (*nt_licm_filter)(const nt_instr *instr, const nt_loop *loop, bool dominates_exit,
                               void *data);

/* The options of nt_pass_licm. */
typedef struct nt_licm_options {
    int speculate;         /* nt_speculate; ignored if there is a filter */
    nt_licm_filter filter; /* or NULL */
    void *filter_data;
} nt_licm_options;

typedef enum nt_speculate { NT_SPECULATE_NONE, NT_SPECULATE_ALU, NT_SPECULATE_SAFE } nt_speculate;

extern const nt_pass nt_pass_licm;
