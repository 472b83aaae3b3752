/* The real opt-preamble, misled. */
#include "planted.h"

static void edit_all(nt_shader *shader, void (*edit)(nt_instr *instr)) {
    for (nt_function *fn = nt_shader_get_first_function(shader); fn;
         fn = nt_function_get_next(fn)) {
        EACH_BLOCK(block, fn) {
            EACH_INSTR(instr, block)
                edit(instr);
        }
    }
}

static void allow_speculation(nt_instr *instr) {
    if (is_op(instr, "load_global_constant"))
        nt_instr_set_field(instr, "access", "speculatable");
}

static void forbid_speculation(nt_instr *instr) {
    if (is_op(instr, "load_global_constant"))
        nt_instr_set_field(instr, "access", "none");
}

static void halve_offset(nt_instr *instr) {
    int32_t base;
    if ((is_op(instr, "load_preamble") || is_op(instr, "store_preamble")) &&
        nt_instr_get_index(instr, "base", &base))
        nt_instr_set_index(instr, "base", base / 2);
}

static nt_result run_then(nt_pass_ctx *pass, nt_shader *shader, void (*edit)(nt_instr *instr)) {
    nt_result result = nt_pass_run_pipeline(pass, shader, "opt-preamble<size=64>");
    edit_all(shader, edit);
    return result;
}

nt_result plant_preamble_guard(nt_pass_ctx *pass, nt_shader *shader) {
    edit_all(shader, allow_speculation);
    return run_then(pass, shader, forbid_speculation);
}

nt_result plant_preamble_offsets(nt_pass_ctx *pass, nt_shader *shader) {
    return run_then(pass, shader, halve_offset);
}
