#include "utils/vec.h"

void *nt_vec_grow(nt_arena *arena, const void *items, uint32_t *capacity, size_t item_size) {
    size_t used = *capacity * item_size;
    *capacity = *capacity ? *capacity * 2 : 8;
    void *grown = nt_arena_raw(arena, *capacity * item_size);
    return used ? memcpy(grown, items, used) : grown;
}
