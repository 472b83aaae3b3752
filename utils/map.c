#include "utils/map.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

struct nt_map_entry {
    uint64_t key;
    void *value;
    bool used;
};

uint64_t nt_hash_bytes(const void *bytes, size_t length) {
    return XXH3_64bits(bytes, length);
}

static struct nt_map_entry *probe(const nt_map *map, uint64_t key) {
    uint32_t at = (uint32_t)nt_mix(key);
    for (;; at++) {
        struct nt_map_entry *entry = &map->entries[at & (map->capacity - 1)];
        if (!entry->used || entry->key == key)
            return entry;
    }
}

static void grow(nt_arena *arena, nt_map *map) {
    nt_map old = *map;
    map->capacity = old.capacity ? old.capacity * 2 : 32;
    map->entries = nt_new_array(arena, struct nt_map_entry, map->capacity);
    for (uint32_t i = 0; i < old.capacity; i++) {
        if (old.entries[i].used)
            *probe(map, old.entries[i].key) = old.entries[i];
    }
}

void *nt_map_get(const nt_map *map, uint64_t key) {
    return map->count ? probe(map, key)->value : NULL;
}

void **nt_map_slot(nt_arena *arena, nt_map *map, uint64_t key) {
    if (map->count * 2 >= map->capacity)
        grow(arena, map);
    struct nt_map_entry *entry = probe(map, key);
    map->count += !entry->used;
    entry->used = true;
    entry->key = key;
    return &entry->value;
}

const char *nt_strings_add(nt_arena *arena, nt_strings *strings, nt_span text) {
    /* Two texts with one hash take neighbouring keys. */
    for (uint64_t key = nt_hash_bytes(text.text, text.length);; key++) {
        void **slot = nt_map_slot(arena, &strings->by_hash, key);
        if (!*slot)
            return *slot = nt_arena_text(arena, text);
        if (nt_span_is(text, *slot))
            return *slot;
    }
}
