/* Which intrinsics are loads, stores and atomics, and where they have their address. The data is
 * accesses.tsv, whose head explains the columns. */
#pragma once

#include "ir/ir.h"

typedef enum nt_access_kind {
    NT_ACCESS_KIND_NONE,
    NT_ACCESS_KIND_LOAD,
    NT_ACCESS_KIND_STORE,
    NT_ACCESS_KIND_ATOMIC,
} nt_access_kind;

typedef enum nt_memory {
    NT_MEMORY_UBO,
    NT_MEMORY_SSBO,
    NT_MEMORY_SHARED,
    NT_MEMORY_SCRATCH,
    NT_MEMORY_PUSH,
    NT_MEMORY_UNIFORM,
    NT_MEMORY_CONSTANT,
    NT_MEMORY_TASK_PAYLOAD,
    NT_MEMORY_GLOBAL,
} nt_memory;

enum { NT_NO_SRC = -1, NT_UNIT_ELEMENT = 0xfe, NT_UNIT_SHIFT = 0xff };

typedef struct nt_access_info {
    uint8_t kind;   /* nt_access_kind */
    uint8_t memory; /* nt_memory */
    int8_t value_src, handle_src, offset_src, extra_src;
    uint8_t offset_unit, extra_unit, base_unit;
    bool is_apart, is_bounded, is_indexed, is_signed;
} nt_access_info;

/* The row of an instruction; NULL if it is no access, or one that the columns do not describe. */
const nt_access_info *nt_access_of(const nt_instr *instr);

/* An address is offset * offset_scale + extra * extra_scale + base, in bytes. */
typedef struct nt_address_formula {
    int64_t base;
    uint32_t offset_scale, extra_scale;
    bool extra_is_signed;
} nt_address_formula;

nt_address_formula nt_address_formula_of(const nt_instr *instr, const nt_access_info *info);

/* What is loaded or stored. */
static inline const nt_instr *nt_accessed_value(const nt_instr *instr, const nt_access_info *info) {
    return nt_has_def(instr) ? instr : nt_src(instr, (unsigned)info->value_src);
}

/* The nt_atomic_op of an intrinsic; false if it is no atomic. */
bool nt_read_atomic_op(const nt_instr *instr, uint8_t *op);
