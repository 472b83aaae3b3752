/* Aligns two sequences whose items can be alike to several degrees. */
#pragma once

#include "utils/arena.h"

enum { NT_ALIGN_LEVELS = 3 };
#define NT_NO_PARTNER UINT32_MAX

typedef struct nt_align_item {
    /* From the most telling to the least. Items equal in one key are equal in all later ones. */
    uint64_t keys[NT_ALIGN_LEVELS];
    uint32_t partner; /* the result: a position in the other sequence, or NT_NO_PARTNER */
} nt_align_item;

/* Pairs items that are equal in at least their last key, without crossings, in near-linear time. */
void nt_align(nt_align_item *a, uint32_t a_count, nt_align_item *b, uint32_t b_count);
