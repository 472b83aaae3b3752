/* Terms over the inputs of one invocation. Equal terms are one object, also between the two
 * shaders, so whatever a pass left alone is the same term on both sides and needs no solver.
 *
 * All terms are bit vectors; a condition has one bit. A term's arguments have lower ids. */
#pragma once

#include "ir/eval/eval.h"
#include "utils/map.h"

typedef enum nt_term_kind {
    NT_TERM_CONSTANT, /* `key` */
    NT_TERM_APPLY,    /* the unknown function `key`; without arguments, an input */
    NT_TERM_ALU,      /* one channel of `about`, an nt_term_alu */
    NT_TERM_INVALID,  /* whether that channel, its one argument, is undefined for its operands */
    NT_TERM_SELECT,
    NT_TERM_AND,
    NT_TERM_NOT,
    NT_TERM_EQUAL,
    NT_TERM_OFFSET, /* its argument plus `key` */
    NT_TERM_BYTE,   /* byte number `key` of its argument */
    NT_TERM_JOIN,   /* its arguments side by side, the lowest first */
    NT_TERM_BUFFER, /* where the buffer with that handle starts; two may overlap */
} nt_term_kind;

/* What a term of kind APPLY is to the code that made it, beside being unknown. */
typedef enum nt_term_role {
    NT_ROLE_NONE,
    NT_ROLE_VARIABLE, /* a pointer to `about`, an nt_var */
    NT_ROLE_MEMBER,   /* whose type is `about` */
    NT_ROLE_ELEMENT,  /* of `about`, an nt_type */
    NT_ROLE_STORE,    /* memory after a byte was stored; see memory.c */
} nt_term_role;

/* Every release's fused product is an `ffma` here, with this flag if it may not be split. */
enum { NT_TERM_FUSED = 1 << 15 };

typedef struct nt_term_alu {
    nt_alu_call call; /* of one component, where the opcode leaves the width open */
    uint16_t flags;   /* NT_FP_FLAGS, NT_NSW, NT_NUW and NT_TERM_FUSED */
    uint8_t channel;
} nt_term_alu;

enum { NT_MADE_BY_BEFORE = 1, NT_MADE_BY_AFTER = 2 };

typedef const struct nt_term_node *nt_term;

typedef struct nt_term_node {
    uint8_t kind, size, role;
    uint8_t makers;   /* the shaders that have it */
    bool holds_local; /* it is made from a pointer to a variable that is kept in cells */
    uint32_t id, count;
    uint64_t key;
    const void *about; /* follows from the key */
    const nt_term *args;
} nt_term_node;

/* Zeroed is empty; free its arena. */
typedef struct nt_terms {
    uint8_t maker; /* of the terms that are asked for now */
    nt_arena arena;
    nt_map by_hash, alu_forms;
    NT_VEC(nt_term) all; /* by id */
} nt_terms;

/* The one term like `model`, with no simplifying. */
nt_term nt_term_make(nt_terms *t, nt_term_node model);
nt_term nt_term_constant(nt_terms *t, uint64_t bits, unsigned size);
nt_term nt_term_apply(nt_terms *t, uint64_t key, unsigned size, const nt_term *args,
                      uint32_t count);
nt_term nt_term_not(nt_terms *t, nt_term a);
nt_term nt_term_and(nt_terms *t, nt_term a, nt_term b);
nt_term nt_term_or(nt_terms *t, nt_term a, nt_term b);
nt_term nt_term_equal(nt_terms *t, nt_term a, nt_term b);
nt_term nt_term_select(nt_terms *t, nt_term condition, nt_term yes, nt_term no);
nt_term nt_term_offset(nt_terms *t, nt_term base, uint64_t offset);
nt_term nt_term_byte(nt_terms *t, nt_term value, unsigned index);
nt_term nt_term_join(nt_terms *t, const nt_term *bytes, uint32_t count);
/* `args` are the channels of each operand in turn. Sets *invalid to the condition under which the
 * result is undefined. Constant operands are folded. */
nt_term nt_term_alu_channel(nt_terms *t, nt_term_alu alu, const nt_term *args, uint32_t count,
                            nt_term *invalid);

static inline nt_term nt_term_truth(nt_terms *t, bool truth) {
    return nt_term_constant(t, truth, 1);
}

static inline bool nt_term_is(nt_term term, uint64_t bits) {
    return term->kind == NT_TERM_CONSTANT && term->key == bits;
}

/* `a` and not `b`. */
static inline nt_term nt_term_without(nt_terms *t, nt_term a, nt_term b) {
    return nt_term_and(t, a, nt_term_not(t, b));
}

/* How many channels of operand `i` one channel of the result reads. */
static inline unsigned nt_term_channels(const nt_op_info *info, unsigned i) {
    return (unsigned)NT_MAX(info->src_components[i], 1);
}

static inline bool nt_term_uses_floats(const nt_op_info *info) {
    bool any = nt_type_base(info->dest_type) == NT_TYPE_float;
    for (unsigned i = 0; i < info->num_srcs; i++)
        any |= nt_type_base(info->src_types[i]) == NT_TYPE_float;
    return any;
}
