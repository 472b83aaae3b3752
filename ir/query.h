/* Questions about one instruction that several folders ask. */
#pragma once

#include "ir/ir.h"

/* Whether it may go when its result is unused. */
static inline bool nt_can_eliminate(const nt_instr *instr) {
    if (instr->kind == NT_KIND_INTRINSIC &&
        (nt_index_value(instr, NT_IDX_access) & NT_ACCESS_volatile))
        return false;
    return nt_info(instr)->flags & NT_CAN_ELIMINATE;
}

/* Whether an intrinsic's result depends on its operands and indices alone, so that it may be moved
 * and merged. That it may also run where it did not before is another matter
 * (NT_ACCESS_speculatable). */
bool nt_can_reorder(const nt_instr *intrinsic);
/* Whether a texture instruction takes derivatives, and so depends on the lanes around it. */
bool nt_tex_has_implicit_derivative(const nt_instr *tex);
/* The operand of that kind, or NULL. */
nt_use *nt_tex_operand(const nt_instr *tex, nt_tex_src kind);

/* The NT_FP_FLAGS of an ALU instruction, with those that its `!` and the header stand for in older
 * releases. The first gives all that it may have in any release that the shader may be of: a pass
 * must respect those. The second gives those that it has in every one: a pass is blamed only for
 * breaking those. */
unsigned nt_fp_flags(const nt_shader *shader, const nt_instr *alu);
unsigned nt_promised_fp_flags(const nt_shader *shader, const nt_instr *alu);
bool nt_flushes_denorms(const nt_shader *shader, unsigned bit_size);
bool nt_rounds_to_zero(const nt_shader *shader, unsigned bit_size);

static inline bool nt_is_vec_or_mov(const nt_instr *instr) {
    switch (instr->op) {
    case NT_ALU_mov:
    case NT_ALU_vec2:
    case NT_ALU_vec3:
    case NT_ALU_vec4:
    case NT_ALU_vec5:
    case NT_ALU_vec8:
    case NT_ALU_vec16: return true;
    default: return false;
    }
}

/* The size that the unsized operands of an ALU instruction share, or 0 if it has none. */
unsigned nt_alu_bit_size(const nt_instr *alu);
/* The width that an intrinsic's operands and result of no fixed width share, or 0. */
unsigned nt_intrinsic_width(const nt_instr *intrinsic);

/* The variable at the root of a deref chain; NULL if a cast is in the way. */
nt_var *nt_deref_var(const nt_instr *deref);
/* The intrinsic that loads a system value (nt_system_value), or NT_INTR_unknown. */
nt_op nt_system_value_intrinsic(int32_t system_value);

/* Where an operand is read: a phi reads at the end of the predecessor, not where it stands. */
static inline nt_instr *nt_use_site(const nt_use *use) {
    return nt_is_phi(use->user) ? use->edge : use->user;
}
