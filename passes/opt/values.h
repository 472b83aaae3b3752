/* What the passes of this folder share about single values. */
#pragma once

#include "passes/pass.h"

typedef uint64_t nt_constant[NT_MAX_COMPONENTS];

/* False for a float opcode where the shader's releases disagree on how it flushes or rounds. */
bool nt_can_fold(const nt_shader *shader, nt_op op);

/* Evaluates an ALU instruction under the shader's float controls. values[i] holds every component
 * of operand i, before the swizzle. */
void nt_fold_alu(const nt_shader *shader, const nt_instr *alu, const uint64_t *const *values,
                 uint64_t *result);

/* Whether the verifier lets `use` read `deref` directly; through a mov or a phi anything goes. */
bool nt_may_read_deref(const nt_use *use, const nt_instr *deref);

/* Whether an intrinsic that may be reordered may also run where it did not before. */
static inline bool nt_is_speculatable(const nt_instr *intrinsic) {
    const nt_index *access = nt_find_index(intrinsic, NT_IDX_access);
    return !access || access->value & NT_ACCESS_speculatable;
}

/* Whether the invocation may end here, jumps apart. */
static inline bool nt_may_end(const nt_instr *instr) {
    switch (instr->op) {
    case NT_INTR_terminate:
    case NT_INTR_terminate_if:
    case NT_INTR_discard:
    case NT_INTR_discard_if:
    case NT_INTR_terminate_ray:
    case NT_INTR_ignore_ray_intersection:
    case NT_INTR_abort: return true;
    default: return instr->kind == NT_KIND_CALL || nt_info(instr)->flags & NT_OPAQUE;
    }
}

/* What hardware does for nothing, as part of reading an operand. */
static inline bool nt_is_move_like(const nt_instr *alu) {
    switch (alu->op) {
    case NT_ALU_fneg:
    case NT_ALU_ineg:
    case NT_ALU_fabs:
    case NT_ALU_iabs: return true;
    default: return nt_is_vec_or_mov(alu);
    }
}

/* The form of terminate, demote or discard that takes a condition, given either form; for any
 * other operation, NT_INTR_unknown. */
static inline nt_op nt_conditional_kill(nt_op op) {
    switch (op) {
    case NT_INTR_terminate:
    case NT_INTR_terminate_if: return NT_INTR_terminate_if;
    case NT_INTR_demote:
    case NT_INTR_demote_if: return NT_INTR_demote_if;
    case NT_INTR_discard:
    case NT_INTR_discard_if: return NT_INTR_discard_if;
    default: return NT_INTR_unknown;
    }
}
