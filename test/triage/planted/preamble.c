/* The real opt-preamble, misled. */
#include "passes/preamble/preamble.h"

#include "test/triage/planted/planted.h"

static void edit_all(nt_shader *shader, void (*edit)(nt_instr *instr)) {
    nt_foreach_body(fn, shader) {
        nt_foreach_block(block, fn) {
            nt_foreach_instr(instr, block)
                edit(instr);
        }
    }
}

static void allow_speculation(nt_instr *instr) {
    if (instr->op == NT_INTR_load_global_constant)
        nt_set_index(instr, NT_IDX_access, NT_ACCESS_speculatable);
}

static void forbid_speculation(nt_instr *instr) {
    if (instr->op == NT_INTR_load_global_constant)
        nt_set_index(instr, NT_IDX_access, 0);
}

static void halve_offset(nt_instr *instr) {
    if (instr->op == NT_INTR_load_preamble || instr->op == NT_INTR_store_preamble)
        nt_set_index(instr, NT_IDX_base, nt_find_index(instr, NT_IDX_base)->value / 2);
}

static nt_status run_then(nt_pass_ctx *ctx, nt_function *fn, void (*edit)(nt_instr *instr)) {
    nt_status status = NT_OK;
    if (fn == nt_entrypoint(fn->shader))
        status = nt_opt_preamble(ctx, fn->shader, &(nt_preamble_options){.size = 64}, NULL, NULL);
    edit_all(fn->shader, edit);
    return status;
}

nt_status plant_preamble_guard(nt_pass_ctx *ctx, nt_function *fn) {
    edit_all(fn->shader, allow_speculation);
    return run_then(ctx, fn, forbid_speculation);
}

nt_status plant_preamble_offsets(nt_pass_ctx *ctx, nt_function *fn) {
    return fn == nt_entrypoint(fn->shader) ? run_then(ctx, fn, halve_offset) : NT_OK;
}
