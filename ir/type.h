/* Types and variables. Mesa prints a type as a name only, so a type is what its name tells. */
#pragma once

#include "ir/ops/ops.h"

typedef struct nt_shader nt_shader;
typedef struct nt_function nt_function;

typedef enum nt_type_class {
    NT_CLASS_VECTOR, /* scalars too */
    NT_CLASS_MATRIX,
    NT_CLASS_ARRAY,
    NT_CLASS_STRUCT, /* any name that is not built in; its members are not known */
    NT_CLASS_SAMPLER,
    NT_CLASS_TEXTURE,
    NT_CLASS_IMAGE,
    NT_CLASS_COOPMAT,
    NT_CLASS_OTHER, /* void, error, atomic_uint */
} nt_type_class;

/* One per name in a shader and its clones, so pointers compare there. */
typedef struct nt_type {
    const char *name;              /* as printed, with any `#N` or layout suffix */
    const struct nt_type *bare;    /* the same without those; may be itself */
    const struct nt_type *element; /* of an array, a column, a component; else NULL */
    nt_type_class cls;
    /* Sized nt_alu_type of the scalars, or of what a texture or image yields (0: untyped).
     * bfloat16 and the 8-bit floats count as uint. */
    uint8_t scalar;
    uint8_t components; /* of a vector or a column */
    uint32_t length;    /* number of elements; 0 for an unsized array or a scalar */
    uint8_t dim;        /* samplers, textures and images: nt_sampler_dim */
    bool arrayed, shadow;
} nt_type;

const nt_type *nt_type_named(nt_shader *shader, nt_span name);
/* `scalar` is a sized nt_alu_type. */
const nt_type *nt_vector_type(nt_shader *shader, unsigned scalar, unsigned components);
const nt_type *nt_array_type(nt_shader *shader, const nt_type *element, uint32_t length);
const nt_type *nt_type_without_arrays(const nt_type *type);
/* How many scalars a value holds; 0 when that is not known (structs, unsized arrays, handles). */
uint64_t nt_type_scalars(const nt_type *type);

#define NT_NO_LOCATION (-1)

/* Texts are interned in the shader. */
typedef struct nt_var {
    struct nt_var *next;
    nt_function *fn;  /* NULL for a global */
    uint32_t id;      /* dense in the shader */
    uint32_t offset;  /* in the source */
    const char *name; /* unique; may be empty */
    const nt_type *type;
    uint32_t mode;       /* nt_mode */
    uint32_t access;     /* nt_access bits */
    uint16_t qualifiers; /* nt_var_qualifier bits */
    uint8_t interp;      /* nt_interp_mode */
    uint8_t precision;   /* nt_precision, or 0 */
    const char *format;  /* of an image; else NULL */
    /* What stands between the parentheses, or NULL. The next four fields are read from it. */
    const char *place;
    int32_t location; /* the number of the slot or system value, or NT_NO_LOCATION */
    uint32_t component, driver_location, binding;
    bool compact;
    bool undeclared;  /* known from its derefs only, and not printed */
    const char *init; /* what follows ` = `, or NULL */
} nt_var;

/* Adds a variable, local if `fn` is given. A name that is taken gets a `#N`. */
nt_var *nt_var_new(nt_shader *shader, nt_function *fn, const char *name, const nt_type *type,
                   nt_mode mode);
/* Adds a copy of `model` under its very name, taken or not. Its texts must be interned. */
nt_var *nt_var_append(nt_shader *shader, nt_function *fn, const nt_var *model);
/* A copy of `var`, which may be of a clone of `shader`. */
nt_var *nt_var_copy(nt_shader *shader, nt_function *fn, const nt_var *var);
/* Removes the variables of `fn`, or else the globals, whose entry in `dead`, by id, is set. */
void nt_vars_remove(nt_shader *shader, nt_function *fn, const bool *dead);

typedef enum nt_init_result {
    NT_INIT_OK,
    NT_INIT_OPAQUE, /* a struct, an address, a sampler, or values that Mesa does not print */
    NT_INIT_MISSHAPEN,
} nt_init_result;

/* Reads `var->init` into nt_type_scalars(var->type) bit patterns; `scalars` may be NULL. */
nt_init_result nt_var_read_init(const nt_var *var, uint64_t *scalars);
