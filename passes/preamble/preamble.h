/* opt-preamble as a library call, with the target described by callbacks. */
#pragma once

#include "passes/pass.h"

/* All four are needed. Sizes and offsets are in whatever unit the target's store has. */
typedef struct nt_preamble_model {
    /* What running the instruction costs; not asked for constants and undefs. */
    float (*instr_cost)(const nt_instr *instr, void *data);
    /* What the load_preamble that replaces the value costs. */
    float (*load_cost)(const nt_instr *value, void *data);
    /* The room that the value takes. Zero counts as one. exact_knapsack is exact when each
     * alignment is a power of two that divides its size. */
    void (*size)(const nt_instr *value, unsigned *size, unsigned *align, void *data);
    /* Whether the value must not be stored; its users still may be. */
    bool (*avoid)(const nt_instr *value, void *data);
    void *data;
} nt_preamble_model;

typedef struct nt_preamble_options {
    int64_t size;  /* the store's capacity */
    int64_t start; /* its first free offset */
    int model;     /* unit, adreno or apple; ignored when callbacks are given */
    bool drawid_uniform, subgroup_size_uniform, workgroup_size, exact_knapsack;
} nt_preamble_options;

/* Runs the pass on the entry point. `model` may be NULL. `*first_free`, if wanted, is the first
 * offset that is free afterwards. */
nt_status nt_opt_preamble(nt_pass_ctx *ctx, nt_shader *shader, const nt_preamble_options *options,
                          const nt_preamble_model *model, uint32_t *first_free);
