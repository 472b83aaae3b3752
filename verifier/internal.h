/* What the files of the verifier share. */
#pragma once

#include "ir/analysis/cfg.h"

typedef struct nt_verifier {
    nt_shader *shader;
    nt_diags *diags;
    unsigned faults;
    bool quiet; /* count faults, but do not report them */
    nt_arena arena;
    const nt_var **vars;           /* by id; NULL for one that is in no list */
    const nt_function **functions; /* likewise */
    nt_map members;                /* the first deref_struct of each member of each type */

    nt_function *fn;
    nt_arena scratch;   /* emptied for each function */
    uint32_t *position; /* by id, in source order from 1; 0 for what is not in the function */
} nt_verifier;

/* ---- verifier.c. The reports return false, so that a check can return their result. */

bool nt_reject(nt_verifier *v, const nt_instr *instr, const char *code, const char *format, ...)
    NT_PRINTF(4, 5) __attribute__((cold));
bool nt_reject_at(nt_verifier *v, uint32_t offset, const char *code, const char *format, ...)
    NT_PRINTF(4, 5) __attribute__((cold));
/* These add a note to the last fault. */
bool nt_point_at(nt_verifier *v, uint32_t offset, const char *format, ...) NT_PRINTF(3, 4);
bool nt_point_at_def(nt_verifier *v, const nt_instr *def);

/* `32x4`, for messages. */
nt_name_text nt_sizes(unsigned bit_size, unsigned num_components);

typedef bool (*nt_signature_check)(nt_verifier *v, const nt_instr *instr, const nt_op_info *row);
/* For an operation that has several rows. Only 26.2 is told for certain from its neighbours, so any
 * other shader may use the signature of any release. */
bool nt_check_any_row(nt_verifier *v, const nt_instr *instr, nt_signature_check check);

/* ---- The checks, in the order in which they run */

void nt_check_variables(nt_verifier *v);
/* Fills in `position`. Nothing else may look at a function that fails. */
bool nt_check_links(nt_verifier *v);
/* The graph of a function that fails means nothing. */
bool nt_check_control_flow(nt_verifier *v);
void nt_check_alu(nt_verifier *v, const nt_instr *instr, const nt_op_info *row);
void nt_check_deref(nt_verifier *v, const nt_instr *instr);
void nt_check_intrinsic(nt_verifier *v, const nt_instr *instr);
/* These three take an intrinsic that fits its signature. */
void nt_check_memory_access(nt_verifier *v, const nt_instr *instr);
void nt_check_whole_bytes(nt_verifier *v, const nt_instr *instr);
void nt_check_io(nt_verifier *v, const nt_instr *instr);
void nt_check_tex(nt_verifier *v, const nt_instr *instr);
void nt_check_ssa(nt_verifier *v);

/* The value that an intrinsic loads or stores: its result, or else its first operand. */
static inline const nt_instr *nt_moved_value(const nt_instr *instr) {
    return nt_has_def(instr) ? instr : nt_src(instr, 0);
}

static inline nt_name_text nt_sizes_of(const nt_instr *value) {
    return nt_sizes(value->bit_size, value->num_components);
}

static inline bool nt_has_sizes(const nt_instr *value, unsigned bit_size, unsigned num_components) {
    return value->bit_size == bit_size && value->num_components == num_components;
}

static inline bool nt_is_legal_width(uint32_t components) {
    return components <= 16 && (0x1013e >> components & 1);
}

static inline bool nt_is_legal_bit_size(uint32_t bits) {
    return bits == 32 || bits == 1 || bits == 16 || bits == 64 || bits == 8;
}

/* Whether the rules that came with Mesa 26.2 apply. */
static inline bool nt_since_26_2(const nt_verifier *v) {
    return v->shader->release == NT_RELEASE_26_2;
}

/* Whether the rules that 24.0 and 26.2 share apply. They do to a hand-written file. */
static inline bool nt_since_24_0(const nt_verifier *v) {
    return v->shader->release != NT_RELEASE_22_3;
}

/* Whether the stage is known, and is not among `stages`, a set of bits. */
static inline bool nt_stage_outside(const nt_verifier *v, unsigned stages) {
    return v->shader->stage != NT_STAGE_UNKNOWN && !(stages >> v->shader->stage & 1);
}
