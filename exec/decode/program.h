/* A shader in the flat form that the machine runs.
 *
 * Every component of every value is a virtual register, or vreg: one 32-bit word for each lane, or
 * two such vregs side by side at 64 bits. Registers, local variables and scratch memory are vregs
 * too. Calls are inlined, and moves and constants cost nothing, for they only name vregs. Blocks
 * stand in source order. */
#pragma once

#include "exec/env/environment.h"

typedef struct nt_machine nt_machine;
typedef struct nt_uop nt_uop;
typedef void nt_uop_fn(nt_machine *m, const nt_uop *uop);

/* The vregs of a value, one for each component. It has no `count` when it is absent. */
typedef struct nt_vregs {
    const uint32_t *vregs;
    uint8_t count, bits;
} nt_vregs;

static inline unsigned nt_vregs_for(unsigned bits) {
    return bits == 64 ? 2 : 1;
}

/* The bytes that a scalar takes in memory. */
static inline unsigned nt_scalar_bytes(unsigned bits) {
    return bits == 1 ? 4 : bits / 8;
}

/* Vregs that every program has. The first stand for `undefined`, by size. */
enum {
    NT_VREG_UNDEF = 0, /* and 1 */
    NT_VREG_UNDEF16 = 2,
    NT_VREG_UNDEF8,
    NT_VREG_UNDEF1,
    NT_FIRST_FREE_VREG,
};

typedef struct nt_vreg_info {
    const nt_instr *def; /* that was being decoded when the vreg was made */
    uint32_t bits;       /* of a constant */
    uint8_t uses;        /* NT_USE_ bits */
    bool is_constant;
    bool is_memory; /* a pointer may reach it */
} nt_vreg_info;

/* A pointer is one word: a tag, and below it a byte offset or the number of a place. Where its
 * value is wider, the second word is NT_POINTER_MARK, which tells it from a descriptor or an
 * address. */
enum { NT_POINTER_SHIFT = 29, NT_POINTER_MARK = 0x5eadf00d };

typedef enum nt_pointer_tag {
    NT_POINTER_INVALID, /* an index was out of range, or it is a plain integer */
    NT_POINTER_PRIVATE, /* into the vregs */
    NT_POINTER_SHARED,
    NT_POINTER_INPUT, /* into the slots */
    NT_POINTER_OUTPUT,
    NT_POINTER_PLACE,
} nt_pointer_tag;

static inline uint32_t nt_pointer(nt_pointer_tag tag, uint64_t offset) {
    return offset >> NT_POINTER_SHIFT ? 0 : (uint32_t)tag << NT_POINTER_SHIFT | (uint32_t)offset;
}

static inline nt_pointer_tag nt_pointer_tag_of(uint32_t pointer) {
    return (nt_pointer_tag)(pointer >> NT_POINTER_SHIFT);
}

static inline uint32_t nt_pointer_offset(uint32_t pointer) {
    return pointer & ((1U << NT_POINTER_SHIFT) - 1);
}

/* ---- What micro-operations carry beside their vregs */

/* One evaluation of an opcode. The results are the vregs from `dest` on. */
typedef struct nt_alu_uop {
    nt_alu_form form;
    const uint32_t *vregs[NT_ALU_SRCS]; /* swizzled */
} nt_alu_uop;

/* One link of a deref chain. */
typedef struct nt_link {
    const char *member; /* or NULL for an element */
    uint32_t stride;    /* in bytes; a member's offset */
    uint32_t length;    /* 0 when any index will do */
    bool in_vector;     /* the element is a component */
    bool is_sibling;    /* deref_ptr_as_array */
    uint8_t space;      /* of a cast */
    nt_vregs operand;   /* the index, or what is cast */
} nt_link;

typedef enum nt_reach {
    NT_REACH_POINTER, /* `handle` is a pointer */
    NT_REACH_PRIVATE, /* `size` bytes from `origin` on */
    NT_REACH_SHARED,
    NT_REACH_PLACE,  /* the place `origin` */
    NT_REACH_BUFFER, /* `handle` is a descriptor in `space` */
    NT_REACH_IMAGE,  /* `handle` is a pointer or a descriptor, and `offset` the coordinate */
} nt_reach;

/* A load, a store or an atomic, at base + offset * scale + extra * extra_scale. What is read goes
 * to the vregs from `dest` on. */
typedef struct nt_access_uop {
    nt_vregs handle, offset, extra, value, compare;
    nt_vregs level; /* of an image, whose `extra` is the sample */
    int64_t base;
    uint32_t scale, extra_scale, origin, size;
    uint16_t mask; /* of the components */
    uint8_t reach, space;
    uint8_t count, bits, stride; /* of the components; the stride is in bytes */
    uint8_t uses;                /* NT_USE_ bits that the type gives away */
    uint8_t atomic;              /* nt_atomic_op */
    uint8_t align_mask, align;   /* the low bits that the address is promised to have */
    bool is_pointer;             /* for NT_REACH_IMAGE */
    bool risky;                  /* a load that may not be speculated */
    bool frozen;                 /* a load which promises that nothing writes there */
    bool blind;                  /* an atomic whose result is not used */
} nt_access_uop;

/* A texture, an image or a buffer, as an instruction names it. */
typedef struct nt_resource {
    nt_vregs handle, offset;
    uint32_t index;
    uint8_t space;
    uint8_t dim; /* of a texture, or NT_DIM_UNKNOWN */
    bool is_pointer;
} nt_resource;

/* Any other operation. The operands of a texture operation are indexed by nt_tex_src. */
typedef struct nt_call_uop {
    const nt_vregs *srcs;
    uint32_t num_srcs;
    uint64_t axes[2];  /* the texture operands that move the texel: without, and with, the level */
    uint64_t floats;   /* the kinds of texture operand that are floats, as bits */
    uint64_t names;    /* and the operands that may choose the texture or the sampler */
    uint32_t pointers; /* the operands that are pointers, as bits */
    nt_vregs result;
    nt_resource resource;
    nt_op op;
    uint32_t place; /* where its results are generated */
    uint32_t trail; /* where its effects are written */
    bool per_invocation, is_effect, is_pure, takes_derivatives;
    uint8_t uses;
} nt_call_uop;

struct nt_uop {
    nt_uop_fn *run;
    nt_uop_fn *track; /* what a tracked run calls instead */
    uint32_t dest, src[3];
    uint32_t imm;
    bool stores; /* `access` is that of a store */
    const nt_instr *instr;
    union {
        const nt_alu_uop *alu;
        const nt_link *link;
        const nt_access_uop *access;
        const nt_call_uop *call;
    };
};

typedef enum nt_exit { NT_EXIT_JUMP, NT_EXIT_BRANCH, NT_EXIT_BARRIER, NT_EXIT_END } nt_exit;

#define NT_NO_COVER UINT32_MAX

typedef struct nt_flat_block {
    uint32_t first, end; /* micro-operations */
    uint32_t targets[2]; /* of a branch: for false, then for true */
    uint32_t condition;
    uint32_t instructions;  /* of the shader that it stands for */
    uint32_t cover;         /* the number of the shader's block that it starts, or NT_NO_COVER */
    uint32_t comparisons;   /* how many the program has up to its end */
    const nt_instr *branch; /* the terminator that it branches for */
    uint8_t exit;
} nt_flat_block;

/* Two 32-bit vregs that are compared, for steering. */
typedef struct nt_comparison {
    uint32_t vregs[2];
    const nt_instr *instr;
} nt_comparison;

/* One way in which a shader meets the outside; check/interface.c has the consequences. */
typedef enum nt_interface_use_kind {
    NT_INTERFACE_OPAQUE,    /* an operation that is not modelled */
    NT_INTERFACE_FIXED,     /* a system value that is modelled, and that a driver may fix */
    NT_INTERFACE_SYSVAL,    /* a system value, which a driver may know */
    NT_INTERFACE_OPERATION, /* one whose model tells it from all others, though it may equal one */
    NT_INTERFACE_NAMING,    /* how the resources of `space` are named and laid out */
    NT_INTERFACE_SLOT,      /* an input or an output, at `location` */
    NT_INTERFACE_BLOCK,     /* one whose slots are not printed */
    NT_INTERFACE_SUBGROUP,  /* an operation whose result depends on the size of the subgroup */
    NT_INTERFACE_SIZE,      /* the size of a resource is asked for, as a bounds check does */
    NT_INTERFACE_POINTER,   /* the bits of a pointer are looked at */
} nt_interface_use_kind;

typedef struct nt_interface_use {
    uint64_t key;
    const char *what;
    NT_VEC(const nt_instr *) instrs; /* none for a variable that is only declared */
    uint32_t location;
    uint8_t kind, space;
    bool counted; /* a driver may merge or split these, so that their number matters */
} nt_interface_use;

typedef struct nt_word_range {
    uint32_t first, end;
} nt_word_range;

typedef struct nt_program {
    nt_shader *shader;
    NT_VEC(nt_uop) uops;
    NT_VEC(nt_flat_block) blocks;
    NT_VEC(nt_vreg_info) vregs;
    NT_VEC(nt_comparison) comparisons;
    NT_VEC(nt_interface_use *) interface_uses;
    nt_map interface_use_by_key;
    nt_map unseen_pointees; /* by address, the opaque operations that are given locals */
    uint32_t num_covers;
    nt_map cover_by_block; /* the number plus one */
    uint32_t shared_bytes;
    NT_VEC(nt_word_range) zeroed_shared; /* the variables that start as `null` */
    bool has_barrier, crosses_lanes;
    bool has_derivatives; /* of texture coordinates */
    bool branches;        /* or kills, so that a quad may lose lanes */
    bool emits_vertices, reads_framebuffer, uses_explicit_shared;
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
/* Past these a shader is refused. */
enum { NT_MAX_UOPS = 1 << 22, NT_MAX_VREGS = 1 << 22, NT_MAX_SHARED_BYTES = 1 << 22 };

/* All that it makes lives in the environment's arena. False if it has set program->refusal. */
bool nt_decode_shader(nt_program *program, nt_shader *shader, nt_environment *env,
                      nt_layouts *layouts, unsigned watches);

/* The place that holds a variable which is known by its name. */
uint32_t nt_variable_place(nt_environment *env, const nt_var *var);
/* Whether its result is one that a preamble, which runs once for all invocations, cannot have. */
bool nt_is_invocations_own(const nt_instr *instr);
