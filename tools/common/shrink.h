/* Drives the reducer with one of the two tests: the user's script, or "the pipeline still fails in
 * the same way". Candidates are tried side by side, each in a process of its own. */
#pragma once

#include "tools/common/script.h"
#include "triage/reduce/reduce.h"

typedef struct nt_shrink {
    const nt_tool *tool;
    const nt_script *script; /* or NULL, for the next two */
    nt_sandbox box;
    nt_failure failure;

    bool only_invalid; /* with neither: any candidate will do, for all have the input's error */
    bool allow_undefined;
    bool is_in_sandbox; /* the caller is a child, and candidates are tried in it, one by one */
    bool stop;          /* may be set by on_better */
    void (*on_better)(void *data, nt_span text, uint32_t num_instrs);
    void (*on_try)(void *data);
    void *data; /* for those two, which may be NULL */

    uint64_t num_tried;
} nt_shrink;

bool nt_script_accepts(const nt_script *script, nt_span text);
/* The result is a new shader. */
nt_shader *nt_shrink_shader(nt_shrink *shrink, const nt_shader *shader);
