/* Applies a set of rules to a function until none matches. */
#pragma once

#include "passes/pass.h"
#include "rules/load.h"

typedef struct nt_rule_engine {
    nt_compiled_rules rules;
    const bool *enabled; /* by rule: whether the target meets its condition, in some float mode */
    const bool *flags;   /* as in nt_rule_setting */
} nt_rule_engine;

/* An error, which names them, if some rules undo each other. */
nt_status nt_apply_rules(nt_pass_ctx *ctx, nt_function *fn, const nt_rule_engine *engine);
