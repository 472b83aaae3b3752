/* Makes instructions and inserts them at a cursor:
 *     nt_builder b = nt_builder_before(instr);
 *     nt_instr *sum = nt_build2(&b, NT_ALU_iadd, x, nt_build_int(&b, 1, x->bit_size)); */
#pragma once

#include "ir/edit.h"

typedef struct nt_builder {
    nt_function *fn;
    nt_instr *before;
    uint32_t offset;   /* the source position that new instructions take */
    uint16_t fp_flags; /* given to each ALU instruction, as far as its opcode can carry them */
} nt_builder;

static inline nt_builder nt_builder_before(nt_instr *at) {
    return (nt_builder){at->block->fn, at, at->offset, 0};
}

/* After a phi means after all the phis. */
static inline nt_builder nt_builder_after(nt_instr *at) {
    return (nt_builder){at->block->fn, nt_is_phi(at) ? nt_after_phis(at->block) : at->next,
                        at->offset, 0};
}

/* Before the terminator. */
static inline nt_builder nt_builder_at_end(nt_block *block) {
    return nt_builder_before(block->last);
}

static inline nt_instr *nt_build(nt_builder *b, nt_instr *instr) {
    instr->offset = b->offset;
    nt_insert_before(b->before, instr);
    return instr;
}

/* Values are cut to the size. */
nt_instr *nt_build_const(nt_builder *b, const uint64_t *values, unsigned bit_size,
                         unsigned num_components);
nt_instr *nt_build_int(nt_builder *b, int64_t value, unsigned bit_size);
nt_instr *nt_build_float(nt_builder *b, double value, unsigned bit_size);
nt_instr *nt_build_undef(nt_builder *b, unsigned bit_size, unsigned num_components);
/* After the other phis of `block`, with no operands, and room for `capacity` of them. */
nt_instr *nt_build_phi(nt_block *block, unsigned capacity, unsigned bit_size,
                       unsigned num_components);

/* A value seen through a swizzle. */
typedef struct nt_alu_src {
    nt_instr *def;
    nt_swizzle swizzle;
} nt_alu_src;

/* The bit size is inferred; `num_components` counts only for per-component opcodes. */
nt_instr *nt_build_alu(nt_builder *b, nt_op op, const nt_alu_src *srcs, unsigned num_components);
/* As wide as the widest operand; scalars are splat. */
nt_instr *nt_build1(nt_builder *b, nt_op op, nt_instr *x);
nt_instr *nt_build2(nt_builder *b, nt_op op, nt_instr *x, nt_instr *y);
nt_instr *nt_build3(nt_builder *b, nt_op op, nt_instr *x, nt_instr *y, nt_instr *z);
/* A mov, or the value itself if the mov would change nothing. */
nt_instr *nt_build_swizzle(nt_builder *b, nt_alu_src src, unsigned num_components);
/* A vecN of channel 0 of each source; for one source, as nt_build_swizzle. */
nt_instr *nt_build_vec(nt_builder *b, const nt_alu_src *srcs, unsigned num_components);
/* NT_ALU_mov for 1, else NT_ALU_vecN. */
nt_op nt_vec_op(unsigned num_components);

/* With the signature of the shader's release, and default indices (nt_default_index).
 * `num_components` is 0 when there is no result. */
nt_instr *nt_build_intrinsic(nt_builder *b, nt_op op, nt_instr *const *srcs, unsigned bit_size,
                             unsigned num_components);
/* What an index is when nobody says: a full write mask, natural alignment, an unlimited range, the
 * float type of the value's size, else 0. The operands must be set. */
int32_t nt_default_index(const nt_instr *instr, nt_index_key key);
/* Gives an index, which has its key, that value and the text that goes with it. */
void nt_reset_index(const nt_instr *instr, nt_index *index);

/* The declaration goes at the cursor, which must be in the first block. */
nt_instr *nt_build_decl_reg(nt_builder *b, unsigned bit_size, unsigned num_components,
                            unsigned num_array_elems, bool divergent);
nt_instr *nt_build_load_reg(nt_builder *b, nt_instr *reg);
nt_instr *nt_build_store_reg(nt_builder *b, nt_instr *value, nt_instr *reg);

nt_instr *nt_build_deref_var(nt_builder *b, nt_var *var);
nt_instr *nt_build_deref_array(nt_builder *b, nt_instr *parent, nt_instr *index);
nt_instr *nt_build_deref_cast(nt_builder *b, nt_instr *pointer, const nt_type *type,
                              uint32_t modes);
nt_instr *nt_build_load_deref(nt_builder *b, nt_instr *deref);
nt_instr *nt_build_store_deref(nt_builder *b, nt_instr *deref, nt_instr *value);
