/* What the steps of opt-preamble tell each other: what can move, what is worth moving and where it
 * is stored, and then the edits. */
#pragma once

#include "passes/preamble/preamble.h"

typedef struct nt_candidate {
    nt_instr *value;
    float worth, benefit;
    uint32_t size, align; /* at least 1 */
    uint32_t position;    /* in program order */
    uint32_t offset;      /* if chosen */
    bool chosen;
} nt_candidate;

typedef NT_VEC(nt_candidate) nt_candidates;

/* ---- kinds.c */

/* Why a value that is no phi must stay whatever its operands are, or NULL. The reason is empty
 * where nobody would expect it to move. */
const char *nt_preamble_obstacle(const nt_preamble_options *options, const nt_instr *instr);
/* Whether it may run only where it would have. */
bool nt_needs_guard(const nt_instr *instr);
/* The width of the gradients of a `tex`; 0 if the text does not tell. */
unsigned nt_gradient_width(const nt_instr *tex);

/* ---- The steps */

/* By id, the values that the preamble could compute. (movable.c) */
bool *nt_find_movable(nt_pass_ctx *ctx, nt_function *fn, const nt_preamble_options *options);

/* The built-in model of that number. (models.c) */
const nt_preamble_model *nt_builtin_preamble_model(int model);

/* Chooses candidates and gives them offsets from `start` up to `end`. They come, and are left, in
 * program order. False if `exact` was asked for, but the problem is too large or an alignment is no
 * power of two; the choice is then the greedy one. (packing.c) */
bool nt_pack_candidates(nt_arena *scratch, nt_candidates *candidates, uint32_t start, uint32_t end,
                        bool exact);

/* Copies the chosen values to the end of the preamble of `fn` and loads them in `fn`. Returns how
 * many instructions, those values included, have left `fn`. (rebuild.c) */
uint32_t nt_move_to_preamble(nt_arena *scratch, nt_function *fn, const nt_candidates *candidates);
