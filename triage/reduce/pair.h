/* Makes two shaders that differ smaller together, so that they still differ for the same reason. */
#pragma once

#include "check/check.h"

/* Indexed by NT_BEFORE and NT_AFTER. */
typedef struct nt_reduced_pair {
    nt_buf texts[2];
    uint32_t num_instrs[2];
    nt_buf input; /* a script for nir-run, which the first passes and the second fails */
    uint64_t num_tried;
} nt_reduced_pair;

typedef struct nt_pair_options {
    nt_check_options check;
    bool guess_origin; /* dumps of a Mesa are compared as a driver's, if they then still differ */
    bool (*interrupted)(void); /* ends the search with the best so far; may be NULL */
} nt_pair_options;

/* The shaders are not edited, but are cloned. Unless the verdict on them is "differs", which is
 * returned, `reduced` stays empty. */
nt_verdict nt_reduce_pair(nt_shader *before, nt_shader *after, const nt_pair_options *options,
                          nt_reduced_pair *reduced);
void nt_reduced_pair_free(nt_reduced_pair *reduced);
