/* What a pass's name says about a step; the data is passes.tsv. */
#pragma once

#include "ir/ir.h"
#include "utils/options.h"

typedef enum nt_pass_kind {
    NT_PASS_UNLISTED,
    NT_PASS_CHANGES,
    NT_PASS_DROPS,
    NT_PASS_TEXTURES,
    NT_PASS_RESTORES,
    NT_PASS_TIDIES,
} nt_pass_kind;

typedef struct nt_known_pass {
    nt_pass_kind kind;
    nt_span what; /* it does: "clamps colours" */
} nt_known_pass;

/* `ignored` has the patterns of further passes that are meant to change results, or is NULL. */
nt_known_pass nt_look_up_pass(const char *name, const nt_texts *ignored);
/* Whether a difference between the two may be what the pass is for. */
bool nt_is_meant_to_change(nt_known_pass pass, const nt_shader *before, const nt_shader *after);
/* Appends why part of the step cannot be the work of the pass that is named; else nothing. */
void nt_find_silent_step(const char *name, const nt_shader *before, const nt_shader *after,
                         nt_buf *out);
