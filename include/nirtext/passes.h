/* Runs the library's passes, and adds your own, in a program or in a plugin for the tools.
 *
 * A call that runs passes first verifies the shader (NT_RESULT_BAD_INPUT), and then verifies it
 * after each pass that changes it (NT_RESULT_INVALID_IR, which leaves the shader as that pass did).
 */
#pragma once

#include <nirtext/types.h>

NT_BEGIN_DECLARATIONS

/* ---- Pipelines */

typedef struct nt_pipeline nt_pipeline;

/* As `opt-run -pass` takes it: "licm<speculate=safe>,fixpoint(cse,dce)". NULL after an error. */
NT_API nt_pipeline *nt_pipeline_create(nt_context *context, const char *text);
NT_API void nt_pipeline_destroy(nt_pipeline *pipeline);
/* `changed` may be NULL. */
NT_API nt_result nt_pipeline_run(nt_context *context, const nt_pipeline *pipeline,
                                 nt_shader *shader, bool *changed);

/* ---- Passes of your own */

/* One call of a pass; good until the pass returns. */
typedef struct nt_pass_ctx nt_pass_ctx;

/* Called for each function that has a body. It need not say whether it changed anything. It must
 * not use the context that is running it. Any result but NT_RESULT_OK ends the pipeline. */
typedef nt_result (*nt_pass_fn)(nt_pass_ctx *pass, nt_function *fn, void *data);

/* Lets the context's later pipelines name the pass. An error if the name is taken. */
NT_API nt_result nt_context_add_pass(nt_context *context, const char *name, const char *summary,
                                     nt_pass_fn run, void *data);

/* Likewise for a pass that is called once for the whole shader. */
typedef nt_result (*nt_shader_pass_fn)(nt_pass_ctx *pass, nt_shader *shader, void *data);
NT_API nt_result nt_context_add_shader_pass(nt_context *context, const char *name,
                                            const char *summary, nt_shader_pass_fn run, void *data);

/* Each of these gives an option to a pass that you added, before any pipeline names the pass.
 * A whole number, `pass<name=N>`, may be negative only if `initial` is. */
NT_API nt_result nt_context_add_pass_option(nt_context *context, const char *pass, const char *name,
                                            int64_t initial, const char *help);
/* `pass<name>` or `pass<no-name>`. */
NT_API nt_result nt_context_add_pass_flag(nt_context *context, const char *pass, const char *name,
                                          bool initial, const char *help);
/* One of `words`, which are separated by `|`: "none|alu|safe". The first is the default. */
NT_API nt_result nt_context_add_pass_choice(nt_context *context, const char *pass, const char *name,
                                            const char *words, const char *help);
NT_API nt_result nt_context_add_pass_float(nt_context *context, const char *pass, const char *name,
                                           double initial, const char *help);
/* Any text. It may be given several times: `pass<op=iadd;op=imul>`. */
NT_API nt_result nt_context_add_pass_text(nt_context *context, const char *pass, const char *name,
                                          const char *help);

/* A whole number, 0 or 1 for a flag, or the position of a choice among its words. Asking for an
 * option that the pass does not have, or that has another type, gives 0 or NULL and a warning. */
NT_API int64_t nt_pass_get_option(const nt_pass_ctx *pass, const char *name);
NT_API double nt_pass_get_float(const nt_pass_ctx *pass, const char *name);
/* The texts that were given, from 0; NULL past the last. */
NT_API const char *nt_pass_get_text(const nt_pass_ctx *pass, const char *name, unsigned index);

/* Ask before each single change, after the tests that make it legal, and skip the change on false.
 * This is what -stats counts, -pass-remarks shows and nir-bisect narrows down to. `what` names the
 * kind of change, and is not copied: use a literal. */
NT_API bool nt_pass_should_rewrite(nt_pass_ctx *pass, const nt_instr *at, const char *what);
/* Says why something was left alone, for -pass-remarks-missed. */
NT_API void nt_pass_missed(nt_pass_ctx *pass, const nt_instr *at, const char *why);
/* Reports an error, at an instruction or with NULL at none. Return its result. */
NT_API nt_result nt_pass_fail(nt_pass_ctx *pass, const nt_instr *at, const char *why);

/* From a pass that takes the whole shader, runs built-in passes on it, such as "copy-prop,dce".
 * The shader must be valid. Their changes count as this pass's. Return any result but OK. */
NT_API nt_result nt_pass_run_pipeline(nt_pass_ctx *pass, nt_shader *shader, const char *text);
/* Adds to what the tools write to standard output, and to nt_context_get_output. */
NT_API void nt_pass_print(nt_pass_ctx *pass, const char *text);

/* A plugin is a shared object that defines this function, to add its passes. The tools call it once
 * for -load-pass-plugin, and may then run those passes on several threads at a time. */
NT_API nt_result nt_plugin_init(nt_context *context);

/* ---- Passes that a driver steers. Their callbacks must not edit the shader. */

/* Whether an instruction that is invariant in `loop` may leave it. It is asked for the innermost
 * loop first, and outward until it says no. Without `dominates_exit`, hoisting is speculation.
 * As in Mesa, constants and undefs leave without the question. */
typedef bool (*nt_hoist_fn)(const nt_instr *instr, const nt_loop *loop, bool dominates_exit,
                            void *data);

/* licm, on every function. `changed` may be NULL. */
NT_API nt_result nt_shader_licm(nt_context *context, nt_shader *shader, nt_hoist_fn may_hoist,
                                void *data, bool *changed);

/* All four are needed. Sizes and offsets are in whatever unit the target's store has. */
typedef struct nt_preamble_costs {
    /* What running the instruction costs; not asked for constants and undefs. */
    float (*instr_cost)(const nt_instr *instr, void *data);
    /* What the load_preamble that replaces the value costs. */
    float (*load_cost)(const nt_instr *value, void *data);
    /* The room that the value takes. */
    void (*size)(const nt_instr *value, unsigned *size, unsigned *align, void *data);
    /* Whether the value must not be stored; its users still may be. */
    bool (*avoid)(const nt_instr *value, void *data);
} nt_preamble_costs;

/* opt-preamble, with the target's own costs. `options` are the pass's, "size=64;drawid-uniform", or
 * empty. `first_free`, which may be NULL, gets the first offset of the store that is still free. */
NT_API nt_result nt_shader_opt_preamble(nt_context *context, nt_shader *shader, const char *options,
                                        const nt_preamble_costs *costs, void *data,
                                        uint32_t *first_free);

NT_END_DECLARATIONS
