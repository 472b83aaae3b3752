/* Hash tables in an arena. Zeroed is empty. There is no iteration, so no order can leak out. */
#pragma once

#include "utils/arena.h"

/* From a 64-bit number to a pointer. */
typedef struct nt_map {
    struct nt_map_entry *entries;
    uint32_t count, capacity;
} nt_map;

/* NULL if absent. */
void *nt_map_get(const nt_map *map, uint64_t key);
/* The place of the key's value, NULL at first; good until the next call. */
void **nt_map_slot(nt_arena *arena, nt_map *map, uint64_t key);
/* Makes room for that many keys in all. */
void nt_map_reserve(nt_arena *arena, nt_map *map, uint32_t count);

/* A set of strings, each stored once, so that equal texts have equal addresses. */
typedef struct nt_strings {
    nt_map by_hash;
} nt_strings;

const char *nt_strings_add(nt_arena *arena, nt_strings *strings, nt_span text);

uint64_t nt_hash_bytes(const void *bytes, size_t length);

/* NULL is a text too. */
static inline uint64_t nt_hash_text(const char *text) {
    return text ? nt_hash_bytes(text, strlen(text)) : 0;
}
