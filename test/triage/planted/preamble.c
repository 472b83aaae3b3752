/* The real opt-preamble, misled. */
#include "passes/preamble/preamble.h"

#include "test/triage/planted/planted.h"

static void set_access_of_global_loads(nt_shader *shader, int32_t access) {
    nt_foreach_body(fn, shader) {
        nt_foreach_block(block, fn) {
            nt_foreach_instr(instr, block) {
                if (instr->op == NT_INTR_load_global_constant)
                    nt_set_index(instr, NT_IDX_access, access);
            }
        }
    }
}

static nt_status run_with_room(nt_pass_ctx *ctx, nt_function *fn, int64_t size) {
    if (fn != nt_entrypoint(fn->shader))
        return NT_OK;
    return nt_opt_preamble(ctx, fn->shader, &(nt_preamble_options){.size = size}, NULL, NULL);
}

nt_status plant_preamble_guard(nt_pass_ctx *ctx, nt_function *fn) {
    set_access_of_global_loads(fn->shader, NT_ACCESS_speculatable);
    nt_status status = run_with_room(ctx, fn, 64);
    set_access_of_global_loads(fn->shader, 0);
    return status;
}

nt_status plant_preamble_offsets(nt_pass_ctx *ctx, nt_function *fn) {
    return run_with_room(ctx, fn, 2) ?: run_with_room(ctx, fn, 64);
}
