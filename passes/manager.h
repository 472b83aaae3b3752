/* Finds passes by name, reads pipelines, and runs them. Verifying, printing, timing and checking
 * are the caller's, done from hooks:
 *
 *     nt_pipeline *pipeline = nt_pipeline_parse(NULL, "fixpoint(cse,dce),from-ssa", &diags);
 *     nt_run run = nt_run_defaults(&diags);
 *     run.hooks = (nt_hooks){.after_step = verify_it, .data = &state};
 *     nt_status status = nt_run_pipeline(&run, pipeline, shader);
 *     nt_run_free(&run); */
#pragma once

#include "passes/pass.h"

/* ---- The registry (registry.c) */

/* Passes beside the built-in ones, from plugins. Zeroed, or a NULL pointer to it, adds none. */
typedef struct nt_registry {
    NT_VEC(const nt_pass *) extra;
    bool no_aliases; /* Mesa's names are for Mesa's own passes */
    nt_arena arena;
} nt_registry;

#define NT_PASS_NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."

static inline bool nt_is_pipeline_name(const char *name) {
    return *name && !name[strspn(name, NT_PASS_NAME_LETTERS)];
}

/* It has no code of its own: the manager runs its body. */
extern const nt_pass nt_pass_fixpoint;

/* An error if the descriptor is incomplete or its name is taken. */
nt_status nt_registry_add(nt_registry *registry, const nt_pass *pass, nt_diags *diags);
/* The built-in passes, then the others; NULL past the last. */
const nt_pass *nt_registry_at(const nt_registry *registry, unsigned i);
/* By name or alias; NULL if there is none. */
const nt_pass *nt_registry_find(const nt_registry *registry, nt_span name);

/* ---- Pipelines (pipeline.c). One is not changed by running, so threads may share it. */

/* A pass with its options, a fixpoint, or a pass that names a pipeline. */
typedef struct nt_step {
    const nt_pass *pass;
    void *options, *prepared;
    struct nt_step *next;
    struct nt_step *body;   /* of a fixpoint or a named pipeline, else NULL */
    struct nt_step *parent; /* the step in whose body it is, or NULL */
    uint32_t index;         /* below num_steps */
} nt_step;

typedef struct nt_pipeline {
    nt_step *first; /* NULL for an empty text */
    uint32_t num_steps;
    nt_arena arena;
} nt_pipeline;

/* `a,b<opt=1;no-flag>,fixpoint(c,d)`. NULL after an error. */
nt_pipeline *nt_pipeline_parse(const nt_registry *registry, const char *text, nt_diags *diags);
void nt_pipeline_free(nt_pipeline *pipeline);
/* Text that parses to the same pipeline: every option is spelt out, and named pipelines opened. */
void nt_pipeline_print(const nt_pipeline *pipeline, nt_buf *out);
/* Likewise for one step, but with only the options that are not at their defaults. */
void nt_step_print(const nt_step *step, nt_buf *out);

/* ---- Running (manager.c) */

/* One call of a pass, on one function or on the shader. They are numbered from 1. */
typedef struct nt_pass_run {
    uint64_t number;
    const nt_step *step;
    const nt_function *fn; /* NULL for a pass that takes the whole shader */
    bool allowed;          /* by the limit */
} nt_pass_run;

/* One single change, about to be made. They are numbered from 1. */
typedef struct nt_rewrite {
    uint64_t number;
    const nt_pass_run *pass_run;
    const char *what;   /* the kind of change, or the rule; lives as long as the pipeline */
    const nt_instr *at; /* nt_loc_line(nt_instr_loc(at)) is its source line */
    bool allowed;       /* by the limit */
} nt_rewrite;

/* Each may be NULL. A status other than NT_OK ends the pipeline, which returns it. */
typedef struct nt_hooks {
    void *data;
    /* Around each step that is a real pass, which there runs on every function. They may read or
     * clone the shader, but not edit it. */
    nt_status (*before_step)(void *data, const nt_step *step, nt_shader *shader);
    nt_status (*after_step)(void *data, const nt_step *step, nt_shader *shader, bool changed);
    /* Whether to leave the step out. It then takes no numbers. */
    bool (*disabled)(void *data, const nt_step *step);
    /* Told of each, those past a limit too. */
    void (*on_pass_run)(void *data, const nt_pass_run *pass_run);
    void (*on_rewrite)(void *data, const nt_rewrite *rewrite);
    void (*on_remark)(void *data, const nt_pass *pass, bool missed, const nt_instr *at,
                      const char *text);
} nt_hooks;

typedef struct nt_stat {
    const char *pass, *what;
    int64_t count;
} nt_stat;

/* In order of first appearance. Zeroed is empty; free its arena. */
typedef struct nt_stats {
    NT_VEC(nt_stat *) rows;
    nt_map by_name;
    nt_arena arena;
} nt_stats;

void nt_stats_add(nt_stats *stats, const char *pass, const char *what, int64_t amount);

/* Filled by a pass that does its work in another process, if that crashed or went past a limit. */
typedef struct nt_pass_death {
    bool hung;
    char code[64], reason[256]; /* no reason means no death */
} nt_pass_death;

#define NT_NO_LIMIT UINT64_MAX

/* One thread's settings and counters. It may run many pipelines on many shaders, and counts on. */
typedef struct nt_run {
    nt_diags *diags;
    nt_buf *output;  /* where the printing analyses write; NULL to drop their text */
    nt_stats *stats; /* or NULL */
    nt_hooks hooks;
    bool strict; /* a pass's refusal is an error */
    /* Pass runs and changes with a higher number are not made. Under equal input, the numbers up
     * to a limit mean the same as without it. */
    uint64_t pass_limit, rewrite_limit;

    /* So far. Changes are counted only under a limit, `stats`, `on_rewrite` or `on_remark`. */
    uint64_t num_pass_runs, num_rewrites;
    const nt_step *failed; /* the step at which the last pipeline ended early, or NULL */
    nt_pass_death death;   /* of that step */

    /* The manager's. */
    const nt_pass_run *current;
    nt_arena scratch;
    nt_buf text;
    nt_buf carried; /* from one step to the next, for passes that work out several at once */
} nt_run;

static inline nt_run nt_run_defaults(nt_diags *diags) {
    return (nt_run){.diags = diags, .pass_limit = NT_NO_LIMIT, .rewrite_limit = NT_NO_LIMIT};
}

/* The shader must be valid. Whether anything changed shows in nt_shader_epoch. */
nt_status nt_run_pipeline(nt_run *run, const nt_pipeline *pipeline, nt_shader *shader);
/* Runs one step, and not those after it. */
nt_status nt_run_step(nt_run *run, const nt_step *step, nt_shader *shader);
void nt_run_free(nt_run *run);

/* Every call of a pass goes through here, and no hook around it does, so that a profiler can be
 * switched on by this name. `fn` is NULL for a pass that takes the whole shader. */
nt_status nt_run_pass(nt_pass_ctx *ctx, nt_shader *shader, nt_function *fn);
