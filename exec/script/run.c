/* Runs a script as often as it takes to report on it truthfully.
 *
 * A probe that fails may have read a value that the interpreter made up, and a trace should follow
 * the invocation that wrote what it read. Silent rehearsals find both out. */
#include <inttypes.h>

#include "exec/models/models.h"
#include "exec/script/runner.h"

enum { OTHER_GUESSES = 3 };

static void rehearse(const nt_runner *model, uint64_t guess) {
    nt_buf out = {0};
    nt_diags diags = {0};
    nt_runner r = *model;
    r.out = &out;
    r.diags = &diags;
    r.is_rehearsal = true;
    r.env.guess = guess;
    nt_runner_run(&r);
    nt_diags_clear(&diags);
    nt_buf_free(&out);
}

nt_status nt_exec_script(nt_shader *shader, const nt_source *script, const nt_exec_options *options,
                         nt_exec_result *result, nt_buf *out, nt_diags *diags) {
    nt_rehearsal rehearsal = {0};
    nt_shader *modelled = nt_apply_models(shader, NULL);
    nt_runner r = {.shader = modelled ? modelled : shader,
                   .options = options ? *options : (nt_exec_options){0},
                   .rehearsal = &rehearsal,
                   .tolerance = 0.012,
                   .script = script,
                   .out = out,
                   .diags = diags};
    if (script)
        rehearse(&r, 0);
    if (rehearsal.failed_dispatch && r.options.trace && !r.options.names_traced)
        rehearse(&r, 0);
    while (rehearsal.failed_dispatch && rehearsal.makes_up && rehearsal.guesses < OTHER_GUESSES)
        rehearse(&r, ++rehearsal.guesses);
    nt_runner_run(&r);
    nt_arena_free(&rehearsal.arena);
    nt_shader_free(modelled);
    if (r.status == NT_OK && r.options.trace && r.options.names_traced && !r.has_traced) {
        nt_error(diags, nt_shader_loc(shader, NT_NO_OFFSET), "trace",
                 "invocation %" PRIu32 " does not run", r.options.traced);
        r.status = NT_BAD_INPUT;
    }
    if (result)
        *result = r.result;
    return r.status != NT_OK          ? r.status
           : r.result.failed_probes   ? NT_DIFFERS
           : r.result.unjudged_probes ? NT_INCONCLUSIVE
                                      : NT_OK;
}
