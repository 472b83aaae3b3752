/* Passes that go wrong in each of the ways that a pass of Mesa's can. */
#include "nir_builder.h"

bool fault_asserts(nir_shader *shader) {
    assert(shader->info.stage == MESA_SHADER_KERNEL);
    return false;
}

bool fault_hangs(nir_shader *shader) {
    for (volatile bool forever = shader; forever;)
        continue;
    return false;
}

bool fault_allocates(nir_shader *shader) {
    for (;;)
        memset(ralloc_size(shader, 1 << 20), 1, 1 << 20);
}

typedef enum { fault_keep = 0, fault_add = 1, fault_mul = 2 } fault_ops;

typedef struct {
    bool enabled;
    fault_ops ops;
    uint8_t ignored[2];
} fault_options;

static bool make_isub(nir_builder *b, nir_alu_instr *alu, void *data) {
    const fault_options *options = data;
    fault_ops op = alu->op == nir_op_iadd ? fault_add : alu->op == nir_op_imul ? fault_mul : 0;
    bool is_hit = options->enabled && options->ops & op && !b->shader->options->lower_fdiv;
    alu->op = is_hit ? nir_op_isub : alu->op;
    return is_hit;
}

bool fault_miscompiles(nir_shader *shader, const fault_options *options) {
    return nir_shader_alu_pass(shader, make_isub, nir_metadata_control_flow, (void *)options);
}

bool fault_lies(nir_shader *shader) {
    fault_miscompiles(shader, &(fault_options){.enabled = true, .ops = fault_add});
    return false;
}

static bool narrow(nir_builder *b, nir_alu_instr *alu, void *data) {
    alu->def.bit_size = 16;
    return true;
}

bool fault_invalidates(nir_shader *shader) {
    return nir_shader_alu_pass(shader, narrow, nir_metadata_control_flow, NULL);
}

/* Two passes that talk through something that is never printed. */
bool fault_leaves_note(nir_shader *shader) {
    shader->global_mem_size = 1;
    return false;
}

bool fault_finds_note(nir_shader *shader) {
    return shader->global_mem_size && fault_invalidates(shader);
}

uint8_t width_two(const nir_instr *instr, const void *data) {
    return 2;
}
