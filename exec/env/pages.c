/* Keeps the words of large buffers in little room while no workgroup runs.
 *
 * A cell has what a comparison needs to know of both shaders, which is some twenty times the word.
 * A dispatch of many workgroups needs only the word, so between two of them cells move to pages. */
#include "exec/env/environment.h"

enum { PAGE_WORDS = 64, MAX_PAGES = 1 << 20, CELLS_WORTH_MOVING = 4096 };

struct nt_page {
    nt_address first;
    uint64_t present, written, is_float; /* a bit for each word */
    uint32_t words[PAGE_WORDS];
};

/* Pages are told apart by their 64-bit hash alone, as places are. */
static uint64_t page_key(nt_address at) {
    return nt_hash_combine(at.word / PAGE_WORDS, at.place);
}

static bool is_in_buffer(const nt_environment *env, const nt_cell *cell) {
    unsigned space = nt_place_at(env, cell->at.place)->space;
    return !cell->at.owner && (nt_space_has_descriptors(space) || space == NT_SPACE_GLOBAL);
}

/* False if there is no room for it. */
static bool move_to_page(nt_environment *env, nt_cell *cell) {
    const nt_word_access *access = &cell->accesses[0];
    if (!access->written && !cell->generated)
        return true;
    nt_page *page = nt_map_get(&env->page_by_key, page_key(cell->at));
    if (!page) {
        if (env->pages.count == MAX_PAGES)
            return false;
        page = nt_new(&env->arena, nt_page);
        page->first = (nt_address){cell->at.word / PAGE_WORDS * PAGE_WORDS, cell->at.place};
        *nt_map_slot(&env->arena, &env->page_by_key, page_key(cell->at)) = page;
        nt_push(&env->arena, &env->pages, page);
    }
    uint64_t bit = UINT64_C(1) << cell->at.word % PAGE_WORDS;
    page->words[cell->at.word % PAGE_WORDS] =
        nt_cell_value(env, cell, 0, (nt_input_hint){.bits = 32});
    page->present |= bit;
    page->written = (page->written & ~bit) | (access->written ? bit : 0);
    page->is_float = (page->is_float & ~bit) | (access->is_float ? bit : 0);
    return true;
}

void nt_env_page_out(nt_environment *env) {
    if (env->cells.count < 2 * env->cells_left + CELLS_WORTH_MOVING)
        return;
    env->cells_left = 0;
    nt_foreach_item(cell, &env->cells) {
        if (!is_in_buffer(env, cell) || !move_to_page(env, cell))
            env->cells.items[env->cells_left++] = *cell;
    }
    env->cells.count = env->cells_left;
    nt_env_index_cells(env);
}

void nt_cell_page_in(const nt_environment *env, nt_cell *cell) {
    const nt_page *page = cell->at.owner ? NULL : nt_map_get(&env->page_by_key, page_key(cell->at));
    unsigned i = cell->at.word % PAGE_WORDS;
    if (!page || !(page->present >> i & 1))
        return;
    cell->initial = page->words[i];
    cell->generated = true;
    if (page->written >> i & 1)
        cell->accesses[0] =
            (nt_word_access){page->words[i], UINT32_MAX, .is_float = page->is_float >> i & 1};
}

void nt_env_page_in_written(nt_environment *env) {
    nt_foreach_item(page, &env->pages) {
        for (unsigned i = 0; i < PAGE_WORDS; i++) {
            if ((*page)->written >> i & 1)
                nt_cell_at(env, (nt_address){(*page)->first.word + i, (*page)->first.place});
        }
    }
}
