/* The typed values of a script line, as little-endian bytes. */
#pragma once

#include "exec/env/environment.h"

typedef struct nt_script_type {
    uint8_t base; /* NT_TYPE_int, _uint or _float */
    uint8_t bits, vregs, columns;
} nt_script_type;

/* A GLSL name: `uint8_t`, `ivec3`, `dmat2x4`. */
bool nt_read_script_type(nt_span name, nt_script_type *type);
/* A decimal number, or `0x` and a bit pattern. */
bool nt_read_scalar(nt_span text, nt_script_type type, uint64_t *bits);
void nt_write_scalar(uint64_t bits, nt_script_type type, nt_buf *out);

/* These take the first side's view. `at.word` is ignored in favour of `byte`. */
void nt_poke(nt_environment *env, nt_address at, uint64_t byte, unsigned bits, uint64_t value);
uint64_t nt_peek(nt_environment *env, nt_address at, uint64_t byte, unsigned bits);
