/* A shader in the flat form that the machine runs.
 *
 * Every component of every value is a row: one 32-bit word for each lane, or two such rows side by
 * side at 64 bits. Registers, local variables and scratch memory are rows too. Calls are inlined,
 * and moves and constants cost nothing, for they only name rows. Blocks stand in source order. */
#pragma once

#include "exec/world/world.h"

typedef struct nt_machine nt_machine;
typedef struct nt_step nt_step;
typedef void nt_step_fn(nt_machine *m, const nt_step *step);

/* The rows of a value, one for each component. */
typedef struct nt_value {
    const uint32_t *rows;
    uint8_t count, bits;
} nt_value;

/* Rows that every program has. Those of junk stand for `undefined`, by size. */
enum {
    NT_ROW_ZERO = 0, /* and 1 */
    NT_ROW_JUNK = 2, /* and 3 */
    NT_ROW_JUNK16 = 4,
    NT_ROW_JUNK8,
    NT_ROW_JUNK1,
    NT_FIRST_FREE_ROW,
};

/* A pointer is one word: a tag, and below it a byte offset or the number of a place. Where its value
 * is wider, the second word is NT_POINTER_MARK, which tells it from a descriptor or an address. */
enum { NT_POINTER_SHIFT = 29, NT_POINTER_MARK = 0x5eadf00d };

typedef enum nt_pointer_tag {
    NT_POINTER_NONE, /* a plain integer */
    NT_POINTER_PRIVATE, /* into the rows */
    NT_POINTER_SHARED,
    NT_POINTER_INPUT, /* into the slots */
    NT_POINTER_OUTPUT,
    NT_POINTER_PLACE,
    NT_POINTER_INVALID, /* an index was out of range */
} nt_pointer_tag;

static inline uint32_t nt_pointer(nt_pointer_tag tag, uint32_t offset) {
    return (uint32_t)tag << NT_POINTER_SHIFT | offset;
}

static inline nt_pointer_tag nt_pointer_tag_of(uint32_t pointer) {
    return (nt_pointer_tag)(pointer >> NT_POINTER_SHIFT);
}

static inline uint32_t nt_pointer_offset(uint32_t pointer) {
    return pointer & ((1U << NT_POINTER_SHIFT) - 1);
}

/* ---- What steps carry beside their rows */

typedef struct nt_alu_step {
    nt_alu_form form;
    const uint32_t *rows[NT_ALU_SRCS]; /* swizzled */
    bool by_component;                 /* nothing has a fixed width */
    bool trivial;                      /* known operands give a known result */
} nt_alu_step;

/* One link of a deref chain. */
typedef struct nt_link {
    const char *member; /* or NULL for an element */
    uint32_t stride;    /* in bytes; a member's offset */
    uint32_t length;    /* 0 when any index will do */
    uint8_t index_bits;
    bool in_vector;   /* the element is a component */
    bool is_sibling;  /* deref_ptr_as_array */
    bool known_size;  /* the stride holds in real memory too */
    uint8_t realm;    /* of a cast */
    nt_value source;  /* of a cast */
} nt_link;

typedef enum nt_reach {
    NT_REACH_POINTER, /* `handle` is a pointer */
    NT_REACH_PRIVATE, /* `size` bytes from `origin` on */
    NT_REACH_SHARED,
    NT_REACH_PLACE,  /* the place `origin` */
    NT_REACH_BUFFER, /* `handle` is a descriptor in `realm` */
    NT_REACH_IMAGE,  /* `handle` is a pointer or a descriptor, and `offset` the coordinate */
} nt_reach;

/* A load, a store or an atomic, at base + offset * scale + extra * extra_scale. */
typedef struct nt_access_step {
    nt_value handle, offset, extra, value, compare; /* have no `count` when absent */
    nt_value level;                                 /* of an image, whose `extra` is the sample */
    int64_t base;
    uint32_t scale, extra_scale, origin, size;
    uint16_t mask;                /* of the components */
    uint8_t reach, realm;
    uint8_t count, bits, stride;  /* of the components; the stride is in bytes */
    uint8_t uses;                 /* NT_USE_ bits that the type gives away */
    uint8_t atomic;               /* nt_atomic_op */
    bool is_pointer;              /* for NT_REACH_IMAGE */
    bool risky, result_used, is_half_float;
} nt_access_step;

/* A texture or an image, as an instruction names it. */
typedef struct nt_resource {
    nt_value handle, offset;
    uint32_t index;
    uint8_t realm;
    bool is_pointer;
} nt_resource;

typedef struct nt_tex_step {
    nt_resource texture;
    nt_value srcs[NT_NUM_TEX_SRCS];
    bool layered; /* the last size is a count of layers */
} nt_tex_step;

/* Any other operation, with the rows of its operands. */
typedef struct nt_call_step {
    const nt_value *srcs;
    uint32_t num_srcs;
    uint32_t pointers; /* the operands that are pointers, as bits */
    nt_value result;
    nt_op op;
    uint32_t place; /* where its results are drawn, or its effects written */
    bool per_invocation, is_effect;
    uint8_t uses;
} nt_call_step;

typedef enum nt_step_kind { NT_STEP_ALU, NT_STEP_COPY, NT_STEP_ACCESS, NT_STEP_LINK, NT_STEP_OTHER } nt_step_kind;

struct nt_step {
    nt_step_fn *run;
    uint32_t dest, src[3];
    uint32_t imm;
    uint8_t kind;
    const nt_instr *instr;
    union {
        const nt_alu_step *alu;
        const nt_link *link;
        const nt_access_step *access;
        const nt_tex_step *tex;
        const nt_call_step *call;
    };
};

typedef enum nt_exit { NT_EXIT_JUMP, NT_EXIT_BRANCH, NT_EXIT_BARRIER, NT_EXIT_END } nt_exit;

#define NT_NO_COVER UINT32_MAX

typedef struct nt_flat_block {
    uint32_t first, end; /* steps */
    uint32_t targets[2]; /* of a branch: for false, then for true */
    uint32_t condition;
    uint32_t instructions; /* of the shader that it stands for */
    uint32_t cover;        /* the number of the shader's block that it starts, or NT_NO_COVER */
    uint8_t exit;
    bool leaves_loop;      /* one side of the branch does */
    const nt_instr *jump;  /* or the barrier */
} nt_flat_block;

typedef struct nt_fixed_row {
    uint32_t row, bits;
} nt_fixed_row;

/* One way in which a shader meets the outside, and how often; see judge/interface.c. */
typedef enum nt_trait_kind {
    NT_TRAIT_PLAIN,    /* nothing is known of what it stands for */
    NT_TRAIT_FRAGILE,  /* a pass may also replace it by something that the text does not show */
    NT_TRAIT_NAMING,   /* how the resources of `realm` are named */
    NT_TRAIT_SAMPLING, /* how the level of detail is given */
    NT_TRAIT_SUBGROUP,
} nt_trait_kind;

typedef struct nt_trait {
    uint64_t key;
    const char *what, *detail;
    uint32_t count;
    uint8_t kind, realm;
} nt_trait;

typedef struct nt_program {
    nt_shader *shader;
    NT_VEC(nt_step) steps;
    NT_VEC(nt_flat_block) blocks;
    NT_VEC(nt_fixed_row) constants;
    NT_VEC(nt_trait *) traits;
    nt_map trait_by_key;
    uint32_t num_rows, num_covers;
    uint8_t *uses; /* NT_USE_ bits, by row */
    uint32_t shared_bytes;
    bool has_barrier, crosses_lanes, writes_memory;
    const char *refusal; /* why it cannot be run, or NULL */
    const nt_instr *refused;
} nt_program;

/* The members of the structs of one or two shaders, as far as their derefs tell. */
typedef struct nt_layouts {
    nt_arena *arena;
    nt_map structs;
} nt_layouts;

void nt_layouts_learn(nt_layouts *layouts, const nt_shader *shader);

enum { NT_WATCH_TRACE = 1, NT_WATCH_DIVERGENCE = 2 };

/* All that it makes lives in the world's arena. False if it has set program->refusal. */
bool nt_decode(nt_program *program, nt_shader *shader, nt_world *world, nt_layouts *layouts,
               unsigned watches);

/* The name by which a script and the other shader know a variable. */
const char *nt_variable_label(nt_arena *arena, const nt_shader *shader, const nt_var *var);
/* The slots that an input or output covers; 0 if it is known by name only. */
uint32_t nt_variable_slots(const nt_shader *shader, const nt_var *var);
/* A number from the header, under whichever of the two keys it has; else 0. */
uint32_t nt_header_number(const nt_shader *shader, const char *key, const char *older_key);
