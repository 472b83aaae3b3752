/* Where a difference between two shaders begins: the first value that goes wrong on the input that
 * shows it. Arrays of two are indexed by
 * NT_BEFORE and NT_AFTER, and everything lives in the arena of the check's result. */
#pragma once

#include "ir/ir.h"

/* The checker may run copies of the shaders, so instructions are not named by pointers. */
typedef struct nt_instr_ref {
    uint32_t function, id, offset;
    bool exists;
} nt_instr_ref;

/* One component of a value in each shader, which should be equal and are not. */
typedef struct nt_wrong_value {
    nt_instr_ref instrs[2]; /* one may not exist: a store that only the other shader makes */
    uint8_t components[2];
    bool in_step; /* each invocation computes the two equally often */
} nt_wrong_value;

typedef struct nt_shown_operand {
    const char *name, *value; /* "%3.y", "0x00000002 (2)" */
} nt_shown_operand;

/* The first wrong value on one side. Texts are NULL for what does not exist. */
typedef struct nt_shown_value {
    const char *instruction, *name, *result, *file;
    const char *run_as; /* the checker's own form of it, whose operands these are; or NULL */
    uint64_t line;      /* 0 for an instruction that a pass made */
    uint32_t execution; /* how often the instruction had run, this time included */
    bool is_vector;
    NT_VEC(nt_shown_operand) operands;
} nt_shown_value;

/* What is known of one instruction with a result. */
typedef struct nt_traced_value {
    nt_instr_ref instr;
    uint8_t num_components;
    /* What it last gave in the invocation, up to the wrong value; NULL if it did not run there. */
    const char *text;
    const uint64_t *bits;
    /* By component: a number that is shared with the components which always held the same, if one
     * of those is in the other shader; else 0. */
    const uint32_t *classes;
} nt_traced_value;

typedef struct nt_explanation {
    /* From the output back to the first; each is wrong because the next is. May be empty. */
    NT_VEC(nt_wrong_value) path;
    uint32_t invocation;
    nt_shown_value first[2];
    NT_VEC(nt_traced_value) values[2];
} nt_explanation;

/* NULL if there is no explanation, or it found no place. */
static inline const nt_wrong_value *nt_first_wrong_value(const nt_explanation *explanation) {
    return explanation && explanation->path.count ? &nt_last(&explanation->path) : NULL;
}

/* For an explanation of copies, in which the checker has rewritten some instructions. */
void nt_explanation_add_originals(nt_explanation *explanation, nt_shader *const originals[2],
                                  nt_arena *arena);
/* These append nothing if there is no first wrong value. The JSON is one member of an object. */
void nt_explanation_describe(const nt_explanation *explanation, nt_buf *out);
void nt_explanation_json(const nt_explanation *explanation, nt_buf *out);

static inline nt_instr_ref nt_refer_to(const nt_instr *instr) {
    return (nt_instr_ref){
        .function = instr->block->fn->id, .id = instr->id, .offset = instr->offset, .exists = true};
}

/* Whether `instr` is the one that was run. It stays so in clones of its shader. */
static inline bool nt_is_instr(const nt_instr *instr, nt_instr_ref ref) {
    return ref.exists && instr->id == ref.id && instr->block->fn->id == ref.function &&
           instr->offset == ref.offset;
}

/* That instruction of `shader`, or else the one for whose model it was made; or NULL. */
nt_instr *nt_find_instr(const nt_shader *shader, nt_instr_ref ref);
