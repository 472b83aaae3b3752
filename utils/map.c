#include "utils/map.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* An entry with the key 0 is free. That key has an entry of its own, past the others. */
struct nt_map_entry {
    uint64_t key;
    void *value;
};

uint64_t nt_hash_bytes(const void *bytes, size_t length) {
    return XXH3_64bits(bytes, length);
}

static inline struct nt_map_entry *probe(const nt_map *map, uint64_t key) {
    if (!key)
        return &map->entries[map->capacity];
    for (uint32_t at = (uint32_t)nt_mix(key);; at++) {
        struct nt_map_entry *entry = &map->entries[at & (map->capacity - 1)];
        if (entry->key == key || !entry->key)
            return entry;
    }
}

void nt_map_reserve(nt_arena *arena, nt_map *map, uint32_t count) {
    nt_map old = *map;
    if (2 * (uint64_t)count <= old.capacity)
        return;
    for (map->capacity = NT_MAX(2 * old.capacity, 32); map->capacity / 2 < count;)
        map->capacity *= 2;
    map->entries = nt_new_array(arena, struct nt_map_entry, map->capacity + (size_t)1);
    for (uint32_t i = 0; i < old.capacity; i++) {
        if (old.entries[i].key)
            *probe(map, old.entries[i].key) = old.entries[i];
    }
    if (old.capacity)
        *probe(map, 0) = *probe(&old, 0);
}

void *nt_map_get(const nt_map *map, uint64_t key) {
    return map->count ? probe(map, key)->value : NULL;
}

void **nt_map_slot(nt_arena *arena, nt_map *map, uint64_t key) {
    if (NT_UNLIKELY(map->count * 2 >= map->capacity))
        nt_map_reserve(arena, map, map->count + 1);
    struct nt_map_entry *entry = probe(map, key);
    map->count += !entry->key;
    entry->key = key ? key : 1;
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
