/* Lets two shaders that reach one memory in different ways see the same memory.
 *
 * No dump tells that `lights[3].colour` is byte 112. But a lowering keeps the accesses of each
 * invocation in their order, so the first shader's are logged, and the second's are sent to the
 * same cells. Its own addresses are taken on trust, as far as they can be a layout at all: one
 * address for each scalar over all inputs, no overlap, and vectors placed as Vulkan allows. */
#pragma once

#include "exec/machine/declared.h"
#include "exec/machine/memory.h"

typedef struct nt_scalar_access {
    uint64_t byte;
    uint32_t place;
    uint32_t next; /* of the same invocation: its number plus one, or 0 */
    uint8_t size;
    bool writes;
} nt_scalar_access;

typedef struct nt_access_chain {
    uint32_t first, last; /* numbers plus one; for the second shader, `last` moves along */
    uint64_t own_byte;    /* where the second shader meant its last access to go */
} nt_access_chain;

/* Zeroed bridges nothing. */
typedef struct nt_bridge {
    uint32_t spaces; /* as bits, in which accesses are paired */

    NT_VEC(nt_scalar_access) log;
    NT_VEC(nt_access_chain) chains; /* by invocation */
    bool incomplete;                /* the log is */
    bool broken;                    /* the last run of the second shader did not fit the log */
    bool misplaced;                 /* because of where it has `culprit` */
    nt_address culprit;
    nt_declared declared;
    bool contradicts; /* that place is one that the text rules out */
    bool has_guessed; /* some place is one that the text does not confirm */

    /* What all runs have shown, between hashes of addresses. */
    nt_map new_by_old, old_by_new, home_by_root;
} nt_bridge;

/* Before each run of either shader. */
void nt_bridge_start(nt_machine *m);

/* Moves `spot` to where the scalar really is. */
void nt_bridge_access(nt_machine *m, nt_spot *spot, const nt_visit *visit, bool writes);
