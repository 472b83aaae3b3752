/* What a pass is, and all that it sees of the manager.
 *
 * A pass declares neither progress nor what it preserves: the edit API's epochs tell. It announces
 * each single change with nt_should_rewrite, after its legality tests and before its first edit.
 * Any prefix of those changes must leave valid, equivalent IR. */
#pragma once

#include "ir/analysis/cfg.h"
#include "ir/builder.h"
#include "ir/query.h"
#include "utils/options.h"

typedef struct nt_pass nt_pass;

typedef struct nt_pass_ctx {
    const nt_pass *pass;
    const void *options; /* the pass's own struct, filled in */
    void *prepared;      /* what `prepare` left */
    nt_arena *scratch;   /* emptied after each call of the pass */
    nt_diags *diags;
    nt_buf *output; /* for the printing analyses; goes to standard output */
    /* Whether anybody limits, counts or reports changes; when not, the calls below cost a test. */
    bool watched;
    struct nt_run *run; /* the manager's */
} nt_pass_ctx;

struct nt_pass {
    const char *name;
    const char *summary;
    const char *alias; /* Mesa's C name, or NULL */
    nt_options options;
    /* The manager skips a function with gotos, and warns. */
    bool needs_structure;
    /* It leaves the con and div marks right. After any other pass that changes a function, the
     * manager drops them. */
    bool keeps_marks;
    /* Optional; once, when the pipeline is parsed. `arena` lives as long as the pipeline. */
    nt_status (*prepare)(const void *options, nt_arena *arena, nt_diags *diags, void **prepared);
    /* One of these three. `run_function` is called for each function that has a body. `pipeline`
     * makes the pass a name for that text, its options going to the passes there that have them. */
    nt_status (*run_function)(nt_pass_ctx *ctx, nt_function *fn);
    nt_status (*run_shader)(nt_pass_ctx *ctx, nt_shader *shader);
    const char *pipeline;
};

static inline const void *nt_pass_options(const nt_pass_ctx *ctx) {
    return ctx->options;
}

bool nt_announce_rewrite(nt_pass_ctx *ctx, const nt_instr *at, const char *what);

/* The bisect counter, the statistic and the remark in one. `at` is in a block; for an if or a loop
 * it is the terminator before it. `what` names the kind of change, or the rule, and must live as
 * long as the pipeline. */
static inline bool nt_should_rewrite(nt_pass_ctx *ctx, const nt_instr *at, const char *what) {
    return !ctx->watched || nt_announce_rewrite(ctx, at, what);
}

void nt_announce_remark(nt_pass_ctx *ctx, bool missed, const nt_instr *at, const char *format, ...)
    NT_PRINTF(4, 5);

/* Says why something was not done: nt_missed(ctx, load, "not hoisted: may fault"). */
#define nt_missed(ctx, at, ...)                                                                    \
    ((ctx)->watched ? nt_announce_remark(ctx, true, at, __VA_ARGS__) : (void)0)
/* Tells more about what was done. */
#define nt_remark(ctx, at, ...)                                                                    \
    ((ctx)->watched ? nt_announce_remark(ctx, false, at, __VA_ARGS__) : (void)0)

/* Adds to a statistic that is not a count of changes. */
void nt_count(nt_pass_ctx *ctx, const char *what, int64_t amount);
/* For IR that the pass cannot take, and has left unchanged: a warning, or under -strict an error.
 * Return its result. */
nt_status nt_refuse(nt_pass_ctx *ctx, const nt_function *fn, const char *why);
