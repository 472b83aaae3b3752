/* A growing array in an arena. Zeroed is empty:
 *     NT_VEC(nt_instr *) work = {0};
 *     nt_push(scratch, &work, instr); */
#pragma once

#include "utils/arena.h"

#define NT_VEC(T)                                                                                  \
    struct {                                                                                       \
        T *items;                                                                                  \
        uint32_t count, capacity;                                                                  \
    }

void *nt_vec_grow(nt_arena *arena, const void *items, uint32_t *capacity, size_t item_size);

#define nt_push(arena, vec, ...)                                                                   \
    ((void)(NT_UNLIKELY((vec)->count == (vec)->capacity) &&                                        \
            ((vec)->items =                                                                        \
                 nt_vec_grow(arena, (vec)->items, &(vec)->capacity, sizeof *(vec)->items))),       \
     (void)((vec)->items[(vec)->count] = (__VA_ARGS__)), (void)(vec)->count++)
#define nt_pop(vec) ((vec)->items[--(vec)->count])
#define nt_last(vec) ((vec)->items[(vec)->count - 1])

/* `item` points at each element. The array must not grow meanwhile. */
#define nt_foreach_item(item, vec)                                                                 \
    for (__auto_type item = (vec)->items; item && item < (vec)->items + (vec)->count; item++)
