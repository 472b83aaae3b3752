/* Writes a shader as nir_builder calls, in the style of Mesa's src/compiler/nir/tests. It is done
 * here, from the real nir_shader, so that every name is spelt as in the user's tree. */
#pragma once

#include "adapter.h"
#include "util/set.h"

/* Functions that a test gets a copy of if it needs them; see frame.c. */
typedef enum nt_helper {
    NT_HELPER_ALU,
    NT_HELPER_IMM,
    NT_HELPER_UNDEF,
    NT_HELPER_LAST,
    NT_HELPER_BLOCK,
    NT_HELPER_PRINTS_AS,
    NT_NUM_HELPERS,
} nt_helper;

typedef struct nt_gtest {
    FILE *out;
    nir_shader *shader;
    unsigned depth; /* of indentation */
    bool uses[NT_NUM_HELPERS];
    struct hash_table *names; /* of types, variables and functions, in the C++ */
    unsigned num_names;
    /* The float flags that the builder now adds. */
    unsigned fp_flags;
    bool exact;
} nt_gtest;

/* Starts a line. */
void nt_line(nt_gtest *g, const char *format, ...) PRINTFLIKE(2, 3);
/* These return C++ expressions. */
const char *nt_string(const char *text);
const char *nt_enum(const nt_enumerator *list, const char *type, int64_t value);
const char *nt_alu_type(nir_alu_type type);
const char *nt_gtest_value(const nir_def *def);
const char *nt_gtest_constant(nt_gtest *g, nir_load_const_instr *load);
const char *nt_name_of(nt_gtest *g, const void *object);
const char *nt_new_name(nt_gtest *g, const void *object, const char *prefix);

const char *nt_location(const nir_shader *shader, nir_variable_mode mode, int location);

/* Each writes the lines that build the thing. A type may need none. */
void nt_gtest_shader(nt_gtest *g);
const char *nt_gtest_type(nt_gtest *g, const glsl_type *type);
void nt_gtest_variable(nt_gtest *g, const nir_variable *var);
void nt_gtest_instr(nt_gtest *g, nir_instr *instr);
void nt_gtest_alu(nt_gtest *g, nir_alu_instr *alu);
/* A statement, which names the value if `def` has uses. */
void nt_gtest_define(nt_gtest *g, nir_def *def, const char *value);
/* Makes the builder add these float flags, unless the instruction heeds none that differs. */
void nt_gtest_builder_flags(nt_gtest *g, unsigned flags, unsigned heeded, bool exact);

#define nt_format(...) ralloc_asprintf(NULL, __VA_ARGS__)
