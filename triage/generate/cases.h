/* The cases of a fuzzing campaign. Each follows from the campaign's seed and its own number alone,
 * so any machine can run any of them. */
#pragma once

#include "passes/manager.h"

/* What to give nt_generate. */
typedef struct nt_fuzz_case {
    uint64_t seed;
    uint32_t size;
} nt_fuzz_case;

/* With a `size` of 0, sizes vary. */
nt_fuzz_case nt_fuzz_case_at(uint64_t campaign, uint64_t number, uint32_t size);
/* Appends a pipeline of built-in passes that change code, with random options. */
void nt_fuzz_pipeline(uint64_t seed, nt_buf *out);
