/* From a bad step in a driver's log to a test for the Mesa that made it. */
#pragma once

#include "mesa/client/mesa.h"
#include "triage/harness/pipeline_search.h"

typedef struct nt_replay {
    const nt_registry *registry;
    const char *pass; /* as the log names it */
    /* The dumps on its two sides. `after` is NULL if it could not be read, or is not valid. */
    nt_shader *before, *after;
    nt_oracle oracle;
    /* A log does not show the compiler's options either. If there are several sets that it may have
     * had, this puts one of them in force. */
    unsigned num_option_sets;
    void (*use_options)(void *data, unsigned set);
    void *data;
} nt_replay;

/* Looks for arguments with which the pass fails on `before`, at best by making `after` again. If
 * there are any, it returns the pass with them, and leaves the right options in force. It appends a
 * line or two for the user in either case. */
nt_pipeline *nt_replay_step(const nt_replay *replay, nt_failure *failure, nt_buf *account);

/* Unsets each of the compiler's options without which the shader still fails as `search` last did.
 */
void nt_drop_needless_options(nt_mesa *mesa, const nt_pipeline_search *search,
                              const nt_shader *shader);

/* Appends a gtest of the search's pipeline. Unless the search only verifies, the result is compared
 * with the input; if it is wrong, the test says how, and fails until it is no longer made. */
nt_status nt_write_checked_gtest(const nt_mesa *mesa, const nt_pipeline_search *search,
                                 nt_shader *shader, nt_buf *out, nt_diags *diags);
