/* Instructions. One struct serves all kinds, and an instruction is its own value. What is
 * particular to a kind follows the header in memory, and the operands follow that. Read the fields
 * freely; change operands and links only through ir/edit.h. */
#pragma once

#include "ir/type.h"

typedef struct nt_instr nt_instr;
typedef struct nt_block nt_block;

/* Channel i of an ALU operand is the component named by nibble i. Nibbles past the channels that
 * the instruction reads mean nothing. */
typedef uint64_t nt_swizzle;
#define NT_IDENTITY UINT64_C(0xfedcba9876543210)

typedef struct nt_use {
    nt_instr *def;
    nt_instr *user;
    struct nt_use *next, **link; /* in def->uses, in no particular order */
    union {
        nt_swizzle swizzle; /* ALU */
        nt_instr *edge;     /* phi: the terminator of the predecessor */
        nt_tex_src tex_src; /* texture */
    };
} nt_use;

struct nt_instr {
    nt_instr *prev, *next;
    nt_block *block; /* NULL before insertion and after removal */
    nt_use *uses;
    nt_use *srcs;
    uint32_t num_srcs;
    uint32_t id;     /* below fn->num_ids; never reused, and kept by clones */
    uint32_t number; /* the N of `%N` */
    uint32_t offset; /* in the source, or NT_NO_OFFSET */
    uint16_t op;     /* nt_op */
    uint16_t flags;  /* NT_EXACT and so on */
    uint8_t kind;    /* nt_kind */
    uint8_t bit_size;
    uint8_t num_components; /* 0 when there is no result */
};

/* A constant index of an intrinsic. */
typedef struct nt_index {
    uint32_t key; /* nt_index_key; NT_IDX_unknown for one that is in no table */
    int32_t value;
    /* The whole index as it is printed, interned; NULL when `value` says it all. Always set for
     * NT_FORM_IO and NT_FORM_TEXT, and for a word that is in no table. An index whose text
     * is empty is not printed. */
    const char *text;
} nt_index;

/* An intrinsic holds the indices that its text had, which in another release may not be those of
 * its row. An operation that is in no built-in table is an NT_INTR_unknown with a row of its own.
 * If that row's kind is NT_KIND_ALU it is spelt as an ALU instruction: operand i has a swizzle,
 * of which indices[i].value letters are printed. */
typedef struct nt_intrinsic {
    const nt_op_info *info;
    uint32_t num_indices;
    nt_index indices[];
} nt_intrinsic;

/* Operands: none for deref_var; else the parent, then any index. */
typedef struct nt_deref {
    const nt_type *type;
    uint32_t modes;                               /* nt_mode bits */
    uint32_t ptr_stride, align_mul, align_offset; /* casts */
    union {
        nt_var *var;        /* deref_var */
        const char *member; /* deref_struct; interned */
    };
    const char *member_format; /* pixel-local storage; else NULL */
} nt_deref;

enum { NT_DIM_UNKNOWN = 0xff }; /* older releases do not print it */

typedef struct nt_tex {
    uint8_t dest_type; /* nt_alu_type */
    uint8_t dim;       /* nt_sampler_dim */
    uint8_t gather_component;
    bool implicit_lod, has_offsets, sparse, skip_helpers;
    bool texture_non_uniform, sampler_non_uniform;
    int8_t offsets[4][2];
    uint32_t texture_index, sampler_index, backend_flags;
} nt_tex;

/* Operands: the arguments, then the pointer of an indirect call. */
typedef struct nt_call {
    nt_function *callee;
    bool indirect;
} nt_call;

static inline nt_intrinsic *nt_as_intrinsic(const nt_instr *instr) {
    assert(instr->kind == NT_KIND_INTRINSIC);
    return (nt_intrinsic *)(instr + 1);
}

static inline nt_deref *nt_as_deref(const nt_instr *instr) {
    assert(instr->kind == NT_KIND_DEREF);
    return (nt_deref *)(instr + 1);
}

static inline nt_tex *nt_as_tex(const nt_instr *instr) {
    assert(instr->kind == NT_KIND_TEX);
    return (nt_tex *)(instr + 1);
}

static inline nt_call *nt_as_call(const nt_instr *instr) {
    assert(instr->kind == NT_KIND_CALL);
    return (nt_call *)(instr + 1);
}

/* One per component, zero-extended; true is 1 at one bit. */
static inline uint64_t *nt_const_values(const nt_instr *instr) {
    assert(instr->kind == NT_KIND_CONST);
    return (uint64_t *)(instr + 1);
}

/* An intrinsic's own row; for the other kinds, the newest. */
static inline const nt_op_info *nt_info(const nt_instr *instr) {
    return instr->kind == NT_KIND_INTRINSIC ? nt_as_intrinsic(instr)->info
                                            : &nt_op_infos[instr->op];
}

static inline bool nt_is_phi(const nt_instr *instr) {
    return instr->kind == NT_KIND_PHI;
}
static inline bool nt_is_const(const nt_instr *instr) {
    return instr->kind == NT_KIND_CONST;
}
static inline bool nt_is_undef(const nt_instr *instr) {
    return instr->kind == NT_KIND_UNDEF;
}
static inline bool nt_is_alu(const nt_instr *instr) {
    return instr->kind == NT_KIND_ALU;
}
static inline bool nt_is_deref(const nt_instr *instr) {
    return instr->kind == NT_KIND_DEREF;
}
static inline bool nt_has_def(const nt_instr *instr) {
    return instr->num_components != 0;
}

static inline nt_instr *nt_src(const nt_instr *instr, unsigned i) {
    assert(i < instr->num_srcs);
    return instr->srcs[i].def;
}

static inline unsigned nt_swizzle_at(nt_swizzle swizzle, unsigned channel) {
    return swizzle >> 4 * channel & 15;
}

static inline nt_swizzle nt_swizzle_with(nt_swizzle swizzle, unsigned channel, unsigned component) {
    return (swizzle & ~(UINT64_C(15) << 4 * channel)) | (uint64_t)component << 4 * channel;
}

static inline nt_swizzle nt_splat(unsigned component) {
    return component * UINT64_C(0x1111111111111111);
}

static inline bool nt_swizzles_equal(nt_swizzle a, nt_swizzle b, unsigned channels) {
    return !((a ^ b) & nt_bit_mask(4 * channels));
}

/* What `outer` reads, when it is applied to a value that was itself read through `inner`. */
static inline nt_swizzle nt_swizzle_compose(nt_swizzle outer, nt_swizzle inner, unsigned channels) {
    nt_swizzle composed = 0;
    for (unsigned i = 0; i < channels; i++)
        composed |= (uint64_t)nt_swizzle_at(inner, nt_swizzle_at(outer, i)) << 4 * i;
    return composed;
}

/* How many channels an ALU instruction reads from operand i. */
static inline unsigned nt_alu_channels(const nt_instr *alu, unsigned i) {
    int fixed = nt_op_infos[alu->op].src_components[i];
    return fixed ? (unsigned)fixed : alu->num_components;
}

static inline nt_index *nt_find_index(const nt_instr *instr, nt_index_key key) {
    nt_intrinsic *intrinsic = nt_as_intrinsic(instr);
    for (uint32_t i = 0; i < intrinsic->num_indices; i++) {
        if (intrinsic->indices[i].key == key)
            return &intrinsic->indices[i];
    }
    return NULL;
}

/* 0 when the intrinsic has no such index. */
static inline int32_t nt_index_value(const nt_instr *instr, nt_index_key key) {
    const nt_index *index = nt_find_index(instr, key);
    return index ? index->value : 0;
}

/* The value of io_semantics packs the slot's number, the count of slots and the nt_io_flag bits. */
enum { NT_IO_UNKNOWN_LOCATION = 0xff };

static inline int32_t nt_io_pack(unsigned location, unsigned slots, unsigned flags) {
    return (int32_t)((location & 0xff) | (slots & 0xff) << 8 | flags << 16);
}

static inline unsigned nt_io_location(int32_t io) {
    return io & 0xff;
}
static inline unsigned nt_io_slots(int32_t io) {
    return io >> 8 & 0xff;
}
static inline unsigned nt_io_flags(int32_t io) {
    return (uint32_t)io >> 16;
}

/* No loop here or in ir/ir.h minds the removal of its current item. The next item is fixed before
 * the body runs, so one inserted straight after the current one is not visited. */
#define nt_foreach_operand(use, instr)                                                             \
    for (nt_use *use = (instr)->srcs, *use##_end = use + (instr)->num_srcs; use != use##_end; use++)
#define nt_foreach_use(use, instr)                                                                 \
    for (nt_use *use = (instr)->uses, *use##_next; use && (use##_next = use->next, 1);             \
         use = use##_next)
