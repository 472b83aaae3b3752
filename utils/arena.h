/* Bump allocation, freed all at once. A zeroed nt_arena is empty and ready.
 * Running out of memory aborts, here and in every container. */
#pragma once

#include "utils/base.h"

typedef struct nt_arena {
    char *next, *end;
    struct nt_arena_chunk *chunks;
} nt_arena;

void *nt_arena_grow(nt_arena *arena, size_t size);
/* Frees what was allocated but keeps the newest chunk for reuse. */
void nt_arena_reset(nt_arena *arena);
void nt_arena_free(nt_arena *arena);
char *nt_arena_text(nt_arena *arena, nt_span text);
/* realloc that never returns NULL. */
void *nt_realloc(void *memory, size_t size);

/* Not zeroed; aligned to 8 bytes; never NULL. */
static inline void *nt_arena_raw(nt_arena *arena, size_t size) {
    size = (size + 7) & ~(size_t)7;
    if (NT_UNLIKELY(size >= (uintptr_t)arena->end - (uintptr_t)arena->next))
        return nt_arena_grow(arena, size);
    void *memory = arena->next;
    arena->next += size;
    return memory;
}

static inline void *nt_arena_zeroed(nt_arena *arena, size_t size) {
    return memset(nt_arena_raw(arena, size), 0, size);
}

#define nt_new(arena, T) ((T *)nt_arena_zeroed(arena, sizeof(T)))
#define nt_new_array(arena, T, count) ((T *)nt_arena_zeroed(arena, sizeof(T) * (size_t)(count)))
#define nt_raw_array(arena, T, count) ((T *)nt_arena_raw(arena, sizeof(T) * (size_t)(count)))
