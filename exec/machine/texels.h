/* What a texture holds. */
#pragma once

#include "exec/machine/uops.h"

/* The texture and sampler that some lanes use. */
typedef struct nt_surface {
    uint64_t lanes, seed;
    nt_exec_value taint;
    uint32_t texture;
    unsigned dim;
    bool has_floats; /* among the operands */
    bool is_wide;    /* its format holds values outside [0, 1] */
} nt_surface;

/* Gives those lanes the results of a sample or a fetch, but none to the `undefined` ones. */
void nt_sample_surface(nt_machine *m, const nt_uop *uop, nt_surface on, uint64_t undefined);
