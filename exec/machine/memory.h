/* How a micro-operation reaches memory (pointer.c, memory.c, words.c, races.c, access.c). */
#pragma once

#include "exec/machine/lanes.h"

/* Where an access lands. */
typedef struct nt_spot {
    nt_pointer_tag tag; /* private, shared, place or invalid */
    uint32_t place, owner;
    uint64_t offset; /* in bytes */
    nt_exec_value taint;
} nt_spot;

uint32_t nt_follow_link(nt_environment *env, const nt_link *link, uint32_t pointer, int64_t index);
nt_uop_fn nt_uop_link, nt_uop_cast, nt_uop_descriptor;
uint32_t nt_resolve_resource(nt_machine *m, const nt_resource *resource, unsigned lane,
                             nt_exec_value *taint);
nt_spot nt_locate(nt_machine *m, const nt_access_uop *access, unsigned lane);

typedef enum nt_spread {
    NT_SPREAD_UNSURE, /* some lane's address is unknown, or is no whole word of a place */
    NT_SPREAD_NONE,   /* all lanes reach one word */
    NT_SPREAD_APART,
} nt_spread;

bool nt_has_one_address(const nt_machine *m, const nt_access_uop *access);
/* Fills `at` for the active lanes. */
nt_spread nt_locate_words(nt_machine *m, const nt_access_uop *access, nt_address *at);
/* Whether each invocation has a `space` of its own. */
bool nt_is_per_invocation(unsigned stage, unsigned space);

/* Who is at the memory, and how. */
typedef struct nt_visit {
    const nt_instr *instr;
    unsigned lane;
    nt_input_hint hint;
    bool risky, frozen;
    uint8_t blind_atomic; /* as nt_history.atomic */
    uint8_t component;
    bool is_atomic;
} nt_visit;

/* `offset` is added to the spot's. The size is visit->hint.bits. */
nt_exec_value nt_mem_read(nt_machine *m, const nt_spot *spot, uint64_t offset,
                          const nt_visit *visit);
void nt_mem_write(nt_machine *m, const nt_spot *spot, uint64_t offset, const nt_visit *visit,
                  nt_exec_value value);
/* Into the vregs visits[i].hint.vreg, from components that are `stride` bytes apart. */
void nt_mem_load(nt_machine *m, const nt_spot *spot, nt_visit *visits, unsigned count,
                 unsigned stride, unsigned lane);
/* The same for whole words of places, from `at[lane]` on. Components are `stride` words
 * apart. Only a load may be tracked. */
void nt_load_words(nt_machine *m, const nt_address *at, uint64_t lanes, nt_visit *visits,
                   unsigned count, unsigned stride);
void nt_store_words(nt_machine *m, const nt_address *at, const nt_visit *visits, unsigned count,
                    unsigned stride);
/* What the last run left in a cell. */
nt_exec_value nt_final_word(nt_machine *m, nt_cell *cell);
/* What the last run, a tracked one, knows of a cell. */
nt_history *nt_cell_history(nt_machine *m, const nt_cell *cell);
/* Notes for the barriers that these lanes wrote to the memory on which `fences` bear. */
void nt_note_write(nt_machine *m, uint64_t lanes, unsigned fences);
/* False for an output of an invocation that was discarded, or of a vertex that was not emitted. */
bool nt_is_observed(const nt_machine *m, const nt_cell *cell);
nt_uop_fn nt_uop_load, nt_uop_store, nt_uop_atomic, nt_uop_memcpy;
bool nt_atomic_is_float(unsigned atomic_op);
