/* What is generated from the headers of the user's Mesa, by nirtext_mesa/tables.py. Every list ends
 * with a row of zeros. */
#pragma once

#include <stdio.h>

#include "mesa_features.h"
#include "nir.h"

typedef struct nt_enumerator {
    const char *name;
    int64_t value;
} nt_enumerator;

/* The enumerators of a type of Mesa's; none if this Mesa lacks it. The generator looks for the uses
 * of this macro. */
#define NT_ENUM(type)                                                                              \
    __extension__({                                                                                \
        extern const nt_enumerator nt_enum_##type[];                                               \
        nt_enum_##type;                                                                            \
    })

typedef struct nt_callback {
    void (*function)(void);
    const char *name;
    const char *source; /* its definitions, separated by form feeds; empty for Mesa's own */
} nt_callback;

typedef struct nt_choice {
    const char *name; /* as the user spells it */
    const nt_callback *callback;
} nt_choice;

/* NT_MODEL is no value of its own: it picks the callbacks of that name for the other arguments. */
typedef enum nt_kind { NT_FLAG, NT_NUMBER, NT_REAL, NT_ENUM, NT_CALLBACK, NT_MODEL } nt_kind;

/* A parameter of a pass, a field of its options, or a field of nir_shader_compiler_options. */
typedef struct nt_argument {
    const char *name;
    nt_kind kind;
    bool is_list;
    const char *place, *type; /* in C */
    const nt_enumerator *enumerators;
    const nt_choice *choices;
    const char *default_choice;
} nt_argument;

typedef union nt_item {
    int64_t number;
    double real;
    void (*callback)(void);
} nt_item;

/* What was given for one argument. Zeroed is nothing. */
typedef struct nt_value {
    unsigned count;
    nt_item *items;
    const char *text;
    const nt_callback *callback;
} nt_value;

typedef struct nt_pass_row {
    const char *name;
    /* Takes a value for each argument. */
    bool (*run)(nir_shader *shader, const nt_value *values);
    bool returns_progress;
    /* In C: the variables that the arguments are assigned to, and what follows the shader in the
     * call. */
    const char *declarations, *operands;
    const nt_argument *arguments;
} nt_pass_row;

extern const nt_pass_row nt_passes[];

extern const nt_argument *const nt_option_fields;
void nt_set_options(nir_shader_compiler_options *options, const nt_value *values);
/* Fills the entries of the fields that are single whole numbers. */
void nt_get_options(const nir_shader_compiler_options *options, int64_t *numbers);

typedef struct nt_index_type {
    const char *index, *type;
    const nt_enumerator *enumerators; /* or NULL */
} nt_index_type;

extern const nt_index_type nt_index_types[];
extern const glsl_type *const nt_builtin_types[];
/* The intrinsics for which nir_NAME is a helper that does more than build them, and those for which
 * there is nir_build_NAME in its place. */
extern const char *const nt_replaced_builders[], *const nt_prefixed_builders[];

/* Both do nothing for a key that this Mesa does not print. The second writes C++. */
void nt_set_header_field(nir_shader *shader, const char *key, char *text);
void nt_write_header_field(nir_shader *shader, const char *key, FILE *out);
