/* The cost models unit, adreno and apple of our own opt-preamble (passes/preamble/models.c), for
 * Mesa's nir_opt_preamble. The two must agree, so that the passes can be compared. */

struct gpu {
    float alu, transcendental; /* for each component of up to 32 bits */
    float fixed_uniform;       /* a uniform at a constant offset, which is all but in the store */
    float memory, texture, phi;
};

static const struct gpu adreno_gpu = {1, 4, 0, 8, 8, 2};

static const struct gpu apple_gpu = {2, 6, 10, 10, 20, 2};

static bool is_transcendental(nir_op op) {
    return op == nir_op_frcp || op == nir_op_frsq || op == nir_op_fsqrt || op == nir_op_fexp2 ||
           op == nir_op_flog2 || op == nir_op_fpow || op == nir_op_fsin || op == nir_op_fcos ||
           op == nir_op_fdiv || op == nir_op_fmod || op == nir_op_frem || op == nir_op_idiv ||
           op == nir_op_udiv || op == nir_op_imod || op == nir_op_irem || op == nir_op_umod;
}

static float words_of(const nir_def *def) {
    return def->num_components * (def->bit_size == 64 ? 2 : 1);
}

static float alu_cost(const struct gpu *target, nir_alu_instr *alu) {
    if (nir_op_is_vec_or_mov(alu->op) || alu->op == nir_op_fneg || alu->op == nir_op_fabs ||
        alu->op == nir_op_ineg || alu->op == nir_op_iabs)
        return 0;
    float channels = nir_ssa_alu_instr_src_components(alu, 0);
    return (is_transcendental(alu->op) ? target->transcendental : target->alu) *
           MAX2(words_of(&alu->def), channels);
}

/* By name, because vendors' intrinsics come and go. */
static bool is_called(const nir_instr *instr, const char *name) {
    if (instr->type != nir_instr_type_intrinsic)
        return false;
    nir_intrinsic_op op = nir_instr_as_intrinsic((nir_instr *)instr)->intrinsic;
    return strcmp(nir_intrinsic_infos[op].name, name) == 0;
}

static bool is_descriptor(const nir_instr *instr) {
    return is_called(instr, "vulkan_resource_index") ||
           is_called(instr, "vulkan_resource_reindex") ||
           is_called(instr, "load_vulkan_descriptor") ||
           is_called(instr, "bindless_resource_ir3") || is_called(instr, "bindless_image_agx");
}

static float intrinsic_cost(const struct gpu *target, nir_intrinsic_instr *intrinsic) {
    unsigned num_srcs = nir_intrinsic_infos[intrinsic->intrinsic].num_srcs;
    switch (intrinsic->intrinsic) {
    case nir_intrinsic_load_preamble: return 0;
    case nir_intrinsic_ballot_bitfield_extract:
    case nir_intrinsic_ballot_bit_count_reduce:
    case nir_intrinsic_ballot_find_lsb:
    case nir_intrinsic_ballot_find_msb: return target->alu;
    case nir_intrinsic_load_ubo:
    case nir_intrinsic_load_ubo_vec4:
    case nir_intrinsic_load_uniform:
    case nir_intrinsic_load_push_constant:
        for (unsigned i = 0; i < num_srcs; i++) {
            if (!nir_src_is_const(intrinsic->src[i]))
                return target->memory;
        }
        return target->fixed_uniform;
    default: return num_srcs ? target->memory : target->fixed_uniform;
    }
}

static float gpu_instr_cost(const struct gpu *target, nir_instr *instr) {
    switch (instr->type) {
    case nir_instr_type_alu: return alu_cost(target, nir_instr_as_alu(instr));
    case nir_instr_type_intrinsic:
        return is_descriptor(instr) || is_called(instr, "load_const_ir3")
                   ? 0
                   : intrinsic_cost(target, nir_instr_as_intrinsic(instr));
    case nir_instr_type_tex: return target->texture;
    case nir_instr_type_phi: return target->phi;
    default: return 0;
    }
}

/* Arithmetic reads the store directly. Anything else needs the value moved to a register. */
static float gpu_load_cost(const struct gpu *target, nir_def *def) {
    bool needs_move = def->bit_size == 1;
    nir_foreach_use_including_if(use, def) {
        nir_instr *user = nir_src_is_if(use) ? NULL : nir_src_parent_instr(use);
        needs_move |= !user || user->type != nir_instr_type_alu ||
                      nir_op_is_vec_or_mov(nir_instr_as_alu(user)->op);
    }
    return needs_move ? target->alu * words_of(def) : 0;
}

float instr_cost_cb__unit(nir_instr *instr, const void *data) {
    return instr->type != nir_instr_type_load_const && instr->type != nir_instr_type_undef;
}

float instr_cost_cb__adreno(nir_instr *instr, const void *data) {
    return gpu_instr_cost(&adreno_gpu, instr);
}

float instr_cost_cb__apple(nir_instr *instr, const void *data) {
    return gpu_instr_cost(&apple_gpu, instr);
}

float rewrite_cost_cb__unit(nir_def *def, const void *data) {
    return 0;
}

float rewrite_cost_cb__adreno(nir_def *def, const void *data) {
    return gpu_load_cost(&adreno_gpu, def);
}

float rewrite_cost_cb__apple(nir_def *def, const void *data) {
    return gpu_load_cost(&apple_gpu, def);
}

/* A deref cannot be stored, and Mesa leaves it to the driver to say so. */
bool avoid_instr_cb__unit(const nir_instr *instr, const void *data) {
    return instr->type == nir_instr_type_deref;
}

/* A back end must see where a descriptor comes from. */
bool avoid_instr_cb__adreno(const nir_instr *instr, const void *data) {
    return instr->type == nir_instr_type_deref || is_descriptor(instr);
}

bool avoid_instr_cb__apple(const nir_instr *instr, const void *data) {
    return avoid_instr_cb__adreno(instr, data);
}

/* The GPUs count in slots of 16 bits. */
static void size_in_slots(nir_def *def, unsigned bool_bits, unsigned *size, unsigned *align) {
    *align = DIV_ROUND_UP(def->bit_size == 1 ? bool_bits : def->bit_size, 16);
    *size = *align * def->num_components;
}

void def_size__unit(nir_def *def, unsigned *size,
                    unsigned *align IF_nir_preamble_class(, nir_preamble_class *storage)) {
    *size = def->num_components;
    *align = 1;
}

void def_size__adreno(nir_def *def, unsigned *size,
                      unsigned *align IF_nir_preamble_class(, nir_preamble_class *storage)) {
    size_in_slots(def, 32, size, align);
}

void def_size__apple(nir_def *def, unsigned *size,
                     unsigned *align IF_nir_preamble_class(, nir_preamble_class *storage)) {
    size_in_slots(def, 16, size, align);
}
