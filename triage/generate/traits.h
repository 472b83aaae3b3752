/* The properties of a shader that some pass assumes to be absent. */
#pragma once

#include "ir/ir.h"

typedef uint32_t nt_traits;

enum {
    NT_TRAIT_CALLS = 1 << 0, /* or any second function */
    NT_TRAIT_RETURN = 1 << 1,
    NT_TRAIT_HALT = 1 << 2,
    NT_TRAIT_CONTINUE_CONSTRUCT = 1 << 3,
    /* A `continue` without a continue construct, or a `break` inside one. Mesa 26.1 has neither. */
    NT_TRAIT_FREE_CONTINUE = 1 << 4,
    NT_TRAIT_REGISTERS = 1 << 5,
    NT_TRAIT_COPIES = 1 << 6,         /* @copy_deref */
    NT_TRAIT_VECTOR_INDEX = 1 << 7,   /* an array deref of a vector */
    NT_TRAIT_MEMORY_DEREFS = 1 << 8,  /* of buffers or shared memory, whose layouts text lacks */
    NT_TRAIT_WIDE_VECTORS = 1 << 9,   /* more than four components */
    NT_TRAIT_FLOAT_FLAGS = 1 << 10,   /* some of an instruction's float flags, but not all */
    NT_TRAIT_WIDE_BOOLEANS = 1 << 11, /* only ever added by a pass */
    NT_TRAIT_IO_VARIABLES = 1 << 12,
    NT_TRAIT_LOWERED_IO = 1 << 13,
    NT_TRAIT_INITIALIZERS = 1 << 14,
    NT_TRAIT_GOTO = 1 << 15,
    NT_TRAIT_COMPUTE = 1 << 16,
    NT_TRAIT_FRAGMENT = 1 << 17,
    NT_TRAIT_OTHER_STAGE = 1 << 18,
    NT_TRAIT_WHOLE_COPIES = 1 << 19,  /* of structs or arrays */
    NT_TRAIT_VECTOR_IO = 1 << 20,     /* a lowered input or output of several components */
    NT_TRAIT_SIZED_BALLOTS = 1 << 21, /* of the driver's size; only ever added by a pass */
    NT_TRAIT_VECTOR_ALU = 1 << 22,
    NT_TRAIT_LOWERED_MEMORY = 1 << 23, /* a write to a buffer or to shared memory without a deref */
    NT_TRAIT_MERGED_VARYINGS = 1 << 24, /* whose slots overlap; only ever added by a pass */
    NT_TRAIT_MEMCPY = 1 << 25,
    NT_TRAIT_NEW_COMPARISONS = 1 << 26, /* that only some drivers ask for, such as ford and bitz */

    /* What a driver lowers before it optimises. */
    NT_EARLY_TRAITS = NT_TRAIT_CALLS | NT_TRAIT_RETURN | NT_TRAIT_CONTINUE_CONSTRUCT |
                      NT_TRAIT_INITIALIZERS | NT_TRAIT_GOTO,
    /* What it makes last. */
    NT_LATE_TRAITS = NT_TRAIT_REGISTERS | NT_TRAIT_WIDE_BOOLEANS,
};

nt_traits nt_traits_of(const nt_shader *shader);
/* Those that are invalid, or cannot be said, in one of `releases`. */
nt_traits nt_traits_lacking_in(nt_releases releases);
/* Reads names such as `calls,continue-construct`; `-` is none, and `early` and `late` are
 * the sets above. False if one is unknown. */
bool nt_traits_parse(nt_span names, nt_traits *traits);
/* The reverse. */
void nt_traits_print(nt_traits traits, nt_buf *out);
