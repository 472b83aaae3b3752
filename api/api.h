/* This folder implements include/nirtext on the rest of the library. The public handles are the
 * internal structs themselves; what is added here is checking of arguments, and names in place of
 * numbers, so that the insides stay free to change. */
#pragma once

#include <nirtext/nirtext.h>

#include "parser/parser.h"
#include "passes/manager.h"

/* Where the requests that the API refuses are reported; see request.h. A shader's pool points to
 * its context's or, while a user's pass runs, to that pass's. */
typedef struct nt_refusals {
    nt_diags *diags;
    const char *pass;        /* the name of the pass, or NULL */
    bool strict;             /* in a pass, a refusal is an error */
    const nt_shader *walked; /* the shader whose functions the pass is being called for */
    const char *calls[8];    /* those that have been reported */
    unsigned count;
} nt_refusals;

struct nt_context {
    nt_parse_options parse;
    nt_extra_ops extra_ops;
    nt_registry registry; /* its arena also holds the added passes */
    uint64_t seed;
    uint32_t trials;

    /* Of the last call. */
    nt_diags diags;
    nt_refusals refusals;
    uint32_t num_rendered; /* how many of the diagnostics are in `messages` */
    nt_buf messages, output, counterexample;
};

/* Forgets what the last call left; returns where this one reports. */
nt_diags *nt_context_begin(nt_context *context);

static inline nt_result nt_result_of(nt_status status) {
    return (nt_result)status;
}
