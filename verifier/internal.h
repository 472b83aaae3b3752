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
/* For an operation that has several rows. It may fit that of any release that the shader may be of.
 */
bool nt_check_any_row(nt_verifier *v, const nt_instr *instr, nt_signature_check check);

/* ---- The checks, in the order in which they run */

void nt_check_variables(nt_verifier *v);
/* Fills in `position`. Nothing else may look at a function that fails. */
bool nt_check_links(nt_verifier *v);
/* The graph of a function that fails means nothing. */
bool nt_check_control_flow(nt_verifier *v);
void nt_check_alu(nt_verifier *v, const nt_instr *instr, const nt_op_info *row);
/* An opcode that is not built in, and so is held as an intrinsic. */
void nt_check_taught_alu(nt_verifier *v, const nt_instr *instr, const nt_op_info *row);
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

/* Whether a rule that only some releases have applies, which it does if it holds in every release
 * that the shader may be of. A shader with something unknown in it may be from just before the
 * oldest of those. A hand-written file is held to what all have asked since registers went. */
static inline bool nt_enforces(const nt_verifier *v, nt_releases feature) {
    nt_releases set = v->shader->releases;
    if (set & NT_RELEASES_ASSUMED)
        set = NT_ALL_RELEASES & ~(nt_releases)NT_FEATURE_register_operands;
    else if ((set & (NT_RELEASES_UNLISTED | NT_RELEASES_BETWEEN)) == NT_RELEASES_UNLISTED)
        set |= nt_release_bit(nt_oldest_release(set)) >> 1;
    return nt_all_have(set, feature);
}

/* Whether the stage is known, and is not among `stages`, a set of bits. */
static inline bool nt_stage_outside(const nt_verifier *v, unsigned stages) {
    return v->shader->info.stage != NT_STAGE_UNKNOWN && !(stages >> v->shader->info.stage & 1);
}
