/* What the parts of the decoder share. */
#pragma once

#include "exec/machine/uops.h"
#include "exec/models/accesses.h"
#include "ir/query.h"

enum { NT_LOCAL_MODES = NT_MODE_function_temp | NT_MODE_shader_temp };

typedef struct nt_struct_member {
    const char *name;
    const nt_type *type;
    uint64_t offset;
} nt_struct_member;

typedef struct nt_struct {
    NT_VEC(nt_struct_member) members;
    uint64_t size;
    bool placed, placing;
} nt_struct;

/* What is wanted of vreg `from` is wanted of vreg `to`, as far as `uses` lets it through. */
typedef struct nt_use_flow {
    uint32_t from, to;
    uint8_t uses;
} nt_use_flow;

/* One inlined call. */
typedef struct nt_frame {
    nt_function *fn;
    const struct nt_frame *caller;
    const nt_vregs *arguments;
    uint32_t num_arguments, depth;
    nt_vregs *values; /* by id */
    nt_map locals;    /* pointers, by variable */
    nt_map labels;    /* by block or loop */
} nt_frame;

typedef struct nt_decoder {
    nt_program *program;
    nt_shader *shader;
    nt_environment *env;
    nt_arena *arena; /* the environment's */
    nt_arena scratch;
    nt_layouts *layouts;
    unsigned watches;

    nt_frame *frame;
    const nt_instr *instr; /* that is being decoded */
    nt_map globals;        /* pointers, by variable */
    nt_map constants[2];   /* vregs, by their narrow or wide value */
    nt_map preamble;       /* vregs, by base */
    NT_VEC(nt_use_flow) flows;
    NT_VEC(struct nt_label *) labels;
    uint32_t scratch_origin, scratch_bytes, explicit_shared_bytes;
    bool in_preamble, has_descriptors;
} nt_decoder;

/* ---- Vregs and micro-operations (vregs.c) */

/* The first reason is kept. Decoding goes on harmlessly until the next instruction. */
void nt_cannot_run(nt_decoder *d, const char *reason);
uint32_t nt_new_vregs(nt_decoder *d, uint64_t count);
/* Adjacent vregs for each component. */
nt_vregs nt_new_value(nt_decoder *d, unsigned count, unsigned bits);
nt_vregs nt_scalar_value(nt_decoder *d, uint32_t vreg, unsigned bits);
nt_vregs nt_constant_value(nt_decoder *d, uint64_t bits, unsigned size);
nt_vregs nt_undef_value(nt_decoder *d, unsigned count, unsigned bits);
uint32_t nt_constant_vreg(nt_decoder *d, uint64_t bits, unsigned size);
/* Whether the first component is a constant. */
bool nt_constant_of(const nt_decoder *d, nt_vregs value, uint64_t *bits);
nt_vregs nt_value_of(nt_decoder *d, const nt_instr *def);
/* Of the current instruction. */
nt_vregs nt_operand(nt_decoder *d, unsigned i);
nt_vregs nt_new_result(nt_decoder *d);
void nt_define(nt_decoder *d, nt_vregs value);

/* The pointer is good until the next one is made. */
nt_uop *nt_add_uop(nt_decoder *d, nt_uop_fn *run);
void nt_add_copy(nt_decoder *d, uint32_t dest, uint32_t src, unsigned bits);
/* A call with the operands of the current instruction, and with new vregs for its result. */
nt_call_uop *nt_add_call(nt_decoder *d, nt_uop_fn *run);

void nt_note_uses(nt_decoder *d, nt_vregs value, unsigned uses);
void nt_note_flow(nt_decoder *d, uint32_t from, uint32_t to, unsigned uses);
void nt_spread_uses(nt_decoder *d);
/* `what` tells uses apart, together with `detail`. */
nt_interface_use *nt_note_interface_use(nt_decoder *d, nt_interface_use_kind kind, const char *what,
                                        uint64_t detail);
void nt_note_size_query(nt_decoder *d);
void nt_note_derivative(nt_decoder *d, nt_vregs value);
void nt_note_naming(nt_decoder *d, nt_mem_space space, const char *what, uint64_t detail);

static inline uint64_t nt_hash_index(const nt_index *index) {
    return index->text ? nt_hash_bytes(index->text, strlen(index->text)) : (uint32_t)index->value;
}

/* ---- Types (layout.c) */

const nt_struct *nt_struct_of(nt_layouts *layouts, const nt_type *type);
uint64_t nt_size_of(nt_layouts *layouts, const nt_type *type);
uint64_t nt_member_offset(nt_layouts *layouts, const nt_type *type, const char *name,
                          const nt_type *member_type);

/* ---- Variables (variables.c) */

/* Gives the variables of `fn`, or else the globals, their memory and their first values. */
void nt_decode_variables(nt_decoder *d, nt_function *fn);
uint32_t nt_variable_pointer(nt_decoder *d, const nt_var *var);
/* The first of that many undefined vregs, which pointers may reach. */
uint32_t nt_new_memory(nt_decoder *d, uint64_t bytes);
nt_mem_space nt_space_of(uint32_t modes, const nt_type *type);
/* How far apart the elements of `array`, a deref of an input or output, lie among the slots. */
uint32_t nt_slot_stride(const nt_decoder *d, const nt_instr *array, const nt_type *type);
/* The first byte of a member of gl_PerVertex or the like, among the slots. False for other types.
 */
bool nt_builtin_offset(const nt_type *block, const char *member, uint32_t *offset);
void nt_note_slot(nt_decoder *d, nt_mem_space space, unsigned location, unsigned component);

/* ---- Instructions (alu.c, derefs.c, access.c, offsets.c, instrs.c, opaque.c, textures.c) */

void nt_decode_instr(nt_decoder *d);
void nt_decode_alu(nt_decoder *d);
/* A unary or binary opcode on whole values. */
nt_vregs nt_add_alu(nt_decoder *d, nt_op op, nt_vregs a, nt_vregs b);
void nt_decode_deref(nt_decoder *d);
void nt_decode_copy(nt_decoder *d);
/* Copies a value of the deref's type between the pointers in two vregs. */
void nt_copy_pointee(nt_decoder *d, const nt_instr *deref, uint32_t to, uint32_t from);
/* An access to all of a value behind a pointer. */
nt_access_uop nt_pointer_access(nt_vregs pointer, uint32_t modes, unsigned count, unsigned bits);
nt_vregs nt_add_load(nt_decoder *d, nt_access_uop access);
void nt_add_store(nt_decoder *d, nt_access_uop access, nt_vregs value);
/* These are false if the intrinsic is not of their kind. */
bool nt_decode_offset_access(nt_decoder *d);
bool nt_decode_pointer_access(nt_decoder *d);
bool nt_decode_slot_access(nt_decoder *d);
bool nt_decode_image(nt_decoder *d);
/* Finishes a load, a store of operand `data` or an atomic whose operands start there. */
void nt_finish_access(nt_decoder *d, nt_access_uop access, unsigned data);
nt_vregs nt_add_sysval(nt_decoder *d, nt_op op, const char *name, unsigned count, unsigned bits);
void nt_decode_opaque(nt_decoder *d);
void nt_decode_texture(nt_decoder *d);

/* ---- Control flow (flow.c) */

/* Ends the current block, and goes on in a new one unless the exit is NT_EXIT_END. */
void nt_split_block(nt_decoder *d, nt_exit exit);
void nt_decode_call(nt_decoder *d);
