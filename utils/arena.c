#include "utils/arena.h"

#include <stdlib.h>

#include "utils/out_of_memory.h"

enum { TEXT_CHUNK = 512, FIRST_CHUNK = 16 << 10, LARGEST_CHUNK = 4 << 20 };

struct nt_arena_chunk {
    struct nt_arena_chunk *older;
    size_t size;
    char bytes[];
};

__attribute__((weak)) void nt_out_of_memory(void) {
    abort();
}

void *nt_realloc(void *memory, size_t size) {
    void *grown = realloc(memory, size ? size : 1);
    if (!grown)
        nt_out_of_memory();
    return grown;
}

static void *add_chunk(nt_arena *arena, size_t size, size_t usual) {
    size_t capacity = NT_MAX(usual, size);
    struct nt_arena_chunk *chunk = nt_realloc(NULL, sizeof *chunk + capacity);
    *chunk = (struct nt_arena_chunk){arena->chunks, capacity};
    *arena = (nt_arena){chunk->bytes + size, chunk->bytes + capacity, chunk};
    return chunk->bytes;
}

void *nt_arena_grow(nt_arena *arena, size_t size) {
    /* Doubling would leave up to half of an arena unused. */
    size_t last = arena->chunks ? arena->chunks->size : 0;
    return add_chunk(arena, size, NT_MAX(FIRST_CHUNK, NT_MIN(last + last / 4, LARGEST_CHUNK)));
}

static void free_chunks(struct nt_arena_chunk *chunk) {
    while (chunk) {
        struct nt_arena_chunk *older = chunk->older;
        free(chunk);
        chunk = older;
    }
}

void nt_arena_reset(nt_arena *arena) {
    if (!arena->chunks)
        return;
    free_chunks(arena->chunks->older);
    arena->chunks->older = NULL;
    arena->next = arena->chunks->bytes;
}

void nt_arena_free(nt_arena *arena) {
    free_chunks(arena->chunks);
    *arena = (nt_arena){0};
}

char *nt_arena_text(nt_arena *arena, nt_span text) {
    /* An arena that starts with a text often holds no more, and a log keeps thousands of those. */
    if (!arena->chunks)
        add_chunk(arena, 0, TEXT_CHUNK);
    char *copy = nt_arena_raw(arena, text.length + 1);
    if (text.length)
        memcpy(copy, text.text, text.length);
    copy[text.length] = '\0';
    return copy;
}
