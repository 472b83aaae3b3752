/* The built-in cost models. `adreno` and `apple` have the shape of those GPUs, not their drivers'
 * exact numbers. Both count their stores in 16-bit slots. */
#include "passes/opt/values.h"
#include "passes/preamble/plan.h"

/* ---- unit */

static float costs_one(const nt_instr *instr, void *data) {
    (void)instr, (void)data;
    return 1;
}

static float costs_nothing(const nt_instr *value, void *data) {
    (void)value, (void)data;
    return 0;
}

static void slot_per_component(const nt_instr *value, unsigned *size, unsigned *align, void *data) {
    (void)data;
    *size = value->num_components;
    *align = 1;
}

static bool avoids_nothing(const nt_instr *value, void *data) {
    (void)value, (void)data;
    return false;
}

/* ---- The two GPUs */

typedef struct gpu {
    float alu, transcendental; /* for each component of up to 32 bits */
    float fixed_uniform;       /* a uniform at a constant offset, which is all but in the store */
    float memory, texture, phi;
    unsigned bool_bits;
} gpu;

static const gpu adreno = {1, 4, 0, 8, 8, 2, 32}, apple = {2, 6, 10, 10, 20, 2, 16};

static bool is_transcendental(nt_op op) {
    switch (op) {
    case NT_ALU_frcp:
    case NT_ALU_frsq:
    case NT_ALU_fsqrt:
    case NT_ALU_fexp2:
    case NT_ALU_flog2:
    case NT_ALU_fpow:
    case NT_ALU_fsin:
    case NT_ALU_fcos:
    case NT_ALU_fdiv:
    case NT_ALU_fmod:
    case NT_ALU_frem:
    case NT_ALU_idiv:
    case NT_ALU_udiv:
    case NT_ALU_imod:
    case NT_ALU_irem:
    case NT_ALU_umod: return true;
    default: return false;
    }
}

static float words(const nt_instr *value) {
    return (float)(value->num_components * (value->bit_size == 64 ? 2 : 1));
}

static float alu_cost(const gpu *target, const nt_instr *alu) {
    if (nt_is_move_like(alu))
        return 0;
    /* A dot product has one component, but works on each that it reads. */
    unsigned channels = nt_alu_channels(alu, 0);
    return (is_transcendental(alu->op) ? target->transcendental : target->alu) *
           NT_MAX(words(alu), (float)channels);
}

static bool has_only_constant_operands(const nt_instr *instr) {
    nt_foreach_operand(use, instr) {
        if (!nt_is_const(use->def))
            return false;
    }
    return true;
}

static bool is_descriptor(nt_op op) {
    return op == NT_INTR_vulkan_resource_index || op == NT_INTR_vulkan_resource_reindex ||
           op == NT_INTR_load_vulkan_descriptor || op == NT_INTR_bindless_resource_ir3 ||
           op == NT_INTR_bindless_image_agx;
}

static float intrinsic_cost(const gpu *target, const nt_instr *instr) {
    if (is_descriptor(instr->op))
        return 0;
    switch (instr->op) {
    case NT_INTR_load_preamble:
    case NT_INTR_load_const_ir3: return 0;
    case NT_INTR_ballot_bitfield_extract:
    case NT_INTR_ballot_bit_count_reduce:
    case NT_INTR_ballot_find_lsb:
    case NT_INTR_ballot_find_msb: return target->alu;
    case NT_INTR_load_ubo:
    case NT_INTR_load_ubo_vec4:
    case NT_INTR_load_uniform:
    case NT_INTR_load_push_constant:
        return has_only_constant_operands(instr) ? target->fixed_uniform : target->memory;
    default: return instr->num_srcs ? target->memory : target->fixed_uniform;
    }
}

static float gpu_instr_cost(const nt_instr *instr, void *data) {
    const gpu *target = data;
    switch (instr->kind) {
    case NT_KIND_ALU: return alu_cost(target, instr);
    case NT_KIND_INTRINSIC: return intrinsic_cost(target, instr);
    case NT_KIND_TEX: return target->texture;
    case NT_KIND_PHI: return target->phi;
    default: return 0;
    }
}

/* Arithmetic reads the store directly. Anything else needs the value moved to a register. */
static float gpu_load_cost(const nt_instr *value, void *data) {
    const gpu *target = data;
    bool needs_move = value->bit_size == 1;
    nt_foreach_use(use, value)
        needs_move |= !nt_is_alu(use->user) || nt_is_vec_or_mov(use->user);
    return needs_move ? target->alu * words(value) : 0;
}

static void gpu_size(const nt_instr *value, unsigned *size, unsigned *align, void *data) {
    const gpu *target = data;
    *align = ((value->bit_size == 1 ? target->bool_bits : value->bit_size) + 15) / 16;
    *size = *align * value->num_components;
}

/* A backend must see where a descriptor comes from. */
static bool gpu_avoid(const nt_instr *value, void *data) {
    (void)data;
    return is_descriptor(value->op);
}

const nt_preamble_model *nt_builtin_preamble_model(int model) {
    static const nt_preamble_model models[] = {
        {costs_one, costs_nothing, slot_per_component, avoids_nothing, NULL},
        {gpu_instr_cost, gpu_load_cost, gpu_size, gpu_avoid, (void *)&adreno},
        {gpu_instr_cost, gpu_load_cost, gpu_size, gpu_avoid, (void *)&apple},
    };
    assert(model >= 0 && model < (int)NT_COUNT(models));
    return &models[model];
}
