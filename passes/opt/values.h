/* What the passes of this folder share about single values. */
#pragma once

#include "passes/pass.h"

typedef uint64_t nt_constant[NT_MAX_COMPONENTS];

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
