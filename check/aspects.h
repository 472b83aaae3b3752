/* What the checker knows of each thing that a shader's text can say beside its instructions and
 * their operands: every index, texture field, qualifier and line of the header. aspects.c declares
 * them, and whatever it does not declare is unmodelled. */
#pragma once

#include "ir/ir.h"

typedef enum nt_aspect_role {
    NT_UNDECLARED, /* and so unmodelled */
    NT_MODELLED,   /* a run shows what it does */
    NT_NO_EFFECT,  /* a name, a hint, or a summary of the code */
    NT_UNMODELLED, /* two shaders that differ in it are never called the same */
} nt_aspect_role;

static inline bool nt_is_unmodelled(nt_aspect_role role) {
    return role == NT_UNDECLARED || role == NT_UNMODELLED;
}

/* The things that have names. */
typedef enum nt_aspect_kind {
    NT_ASPECT_HEADER, /* by its key */
    NT_ASPECT_QUALIFIER,
    NT_ASPECT_ACCESS,
    NT_ASPECT_IO_FLAG,
} nt_aspect_kind;

nt_aspect_role nt_aspect_role_of(nt_aspect_kind kind, const char *name);
/* `intrinsic` may be NULL, for the role that the index has on most. */
nt_aspect_role nt_index_role(const nt_instr *intrinsic, nt_index_key key);

typedef struct nt_tex_field {
    char name[24];
    uint8_t offset, size; /* in nt_tex */
    uint8_t role;
} nt_tex_field;

const nt_tex_field *nt_tex_fields(unsigned *count);
