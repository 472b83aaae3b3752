/* Random shaders for testing passes. Each is valid, ends, and has no undefined behaviour or race on
 * any input, so that whatever a pass changes in its results is the pass's fault. An aimed one may
 * store a value that is undefined for some inputs, and takes the lanes' atomics to run in order. */
#pragma once

#include "rules/rules.h"
#include "triage/generate/traits.h"

enum { NT_GENERATE_DEFAULT_SIZE = 200, NT_GENERATE_MAX_SIZE = 10000000 };

/* What a shader is made to exercise. */
typedef enum nt_aim {
    NT_AIM_GENERAL,
    NT_AIM_RANGES,
    NT_AIM_FLOATS,
    NT_AIM_OPCODES,
    NT_AIM_VECTORS,
    NT_AIM_RULES,
    NT_AIM_LOOPS,
    NT_AIM_BRANCHES,
    NT_AIM_VARIABLES,
    NT_AIM_MEMORY,
    NT_AIM_SUBGROUPS,
    NT_AIM_FRAGMENT,
    NT_AIM_VERTEX,
    NT_AIM_TABLES,
    NT_AIM_RESOURCES,
    NT_AIM_ADDRESSES,
    NT_AIM_VARYINGS,
    NT_AIM_CORPUS, /* a mutant of a real shader */
    NT_NUM_AIMS,
    NT_FIRST_TEMPLATE_AIM = NT_AIM_TABLES,
} nt_aim;

/* In the same order, as NT_CHOICE wants them. */
#define NT_AIM_NAMES                                                                               \
    "general|ranges|floats|opcodes|vectors|rules|loops|branches|variables|memory|subgroups|"       \
    "fragment|vertex|tables|resources|addresses|varyings|corpus"

/* What the user gives the generators to start from. Zeroed is nothing. */
typedef struct nt_gen_material {
    nt_rule_set rules;       /* beside the built-in ones */
    NT_VEC(nt_span) shaders; /* the texts of valid shaders */
} nt_gen_material;

typedef struct nt_gen_request {
    uint64_t seed;
    uint32_t size; /* about how many instructions; 0 for a random size that suits the aim */
    nt_aim aim;
    nt_traits avoid;                 /* left out, where the aim allows it */
    nt_releases releases;            /* that must be able to hold the shader; 0 for no such limit */
    const nt_gen_material *material; /* may be NULL, except for NT_AIM_CORPUS */
} nt_gen_request;

/* Equal requests give the same shader on every machine. */
nt_shader *nt_generate_aimed(const nt_gen_request *request);
/* A general one of about `size` instructions, but no fewer than a few dozen. */
nt_shader *nt_generate(uint64_t seed, uint32_t size);
