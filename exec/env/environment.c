/* The tree of places and the table of cells. */
#include "exec/env/environment.h"

enum { SPARSE_BUCKETS = 1 << 14 };

void nt_env_free(nt_environment *env) {
    nt_arena_free(&env->arena);
}

void nt_env_restart(nt_environment *env, uint64_t seed, nt_input_profile profile) {
    nt_foreach_item(cell, &env->cells)
        env->buckets[cell->bucket] = 0;
    env->cells.count = env->cells_left = env->pages.count = 0;
    env->page_by_key = (nt_map){0};
    env->seed = seed;
    env->profile = profile;
}

void nt_env_forget_accesses(nt_environment *env, unsigned side) {
    nt_foreach_item(cell, &env->cells)
        cell->accesses[side] = (nt_word_access){0};
}

/* Paths are told apart by their 64-bit hash alone. */
static uint32_t intern(nt_environment *env, nt_place_kind kind, uint32_t parent_or_space,
                       uint64_t key, nt_span name) {
    bool is_root = kind == NT_PLACE_HANDLE || kind == NT_PLACE_NAME;
    uint64_t above = is_root ? parent_or_space : nt_place_at(env, parent_or_space)->hash;
    uint64_t hash = nt_hash_combine(nt_mix(above + kind * UINT64_C(0x100)),
                                    name.text ? nt_hash_bytes(name.text, name.length) : key);
    void **slot = nt_map_slot(&env->arena, &env->place_by_hash, hash);
    if (*slot)
        return (uint32_t)((uintptr_t)*slot - 1);
    uint32_t id = env->places.count;
    *slot = (void *)((uintptr_t)id + 1);
    nt_mem_place place = {hash, key, name.text ? nt_arena_text(&env->arena, name) : NULL,
                          .kind = kind};
    place.parent = is_root ? id : parent_or_space;
    place.root = is_root ? id : nt_place_at(env, place.parent)->root;
    place.space = is_root ? parent_or_space : nt_place_at(env, place.parent)->space;
    nt_push(&env->arena, &env->places, place);
    return id;
}

uint32_t nt_place_by_handle(nt_environment *env, nt_mem_space space, uint64_t handle) {
    return intern(env, NT_PLACE_HANDLE, space, handle, (nt_span){0});
}

uint32_t nt_place_by_name(nt_environment *env, nt_mem_space space, nt_span name) {
    return intern(env, NT_PLACE_NAME, space, 0, name);
}

uint32_t nt_place_member(nt_environment *env, uint32_t parent, nt_span name) {
    return intern(env, NT_PLACE_MEMBER, parent, 0, name);
}

uint32_t nt_place_element(nt_environment *env, uint32_t parent, uint64_t index) {
    return intern(env, NT_PLACE_ELEMENT, parent, index, (nt_span){0});
}

uint32_t nt_place_offset(nt_environment *env, uint32_t parent, uint64_t bytes) {
    const nt_mem_place *from = nt_place_at(env, parent);
    if (from->kind == NT_PLACE_OFFSET)
        return intern(env, NT_PLACE_OFFSET, from->parent, from->key + bytes, (nt_span){0});
    return intern(env, NT_PLACE_OFFSET, parent, bytes, (nt_span){0});
}

uint32_t nt_env_resource(nt_environment *env, unsigned side, uint32_t id) {
    nt_mem_place *place = nt_place_at(env, id);
    unsigned space = place->space;
    if (!(env->renamed >> space & 1))
        return id;
    if (side == 0) {
        if (!place->listed)
            nt_push(&env->arena, &env->resources[space], id);
        place->listed = true;
        return id;
    }
    if (!place->partner && env->next_resource[space] < env->resources[space].count)
        place->partner = env->resources[space].items[env->next_resource[space]++] + 1;
    env->has_paired |= place->partner && place->partner - 1 != id;
    return place->partner ? place->partner - 1 : id;
}

/* The bucket that holds the cell, or the empty one where it belongs. */
static inline uint32_t bucket_of(const nt_environment *env, nt_address at) {
    uint64_t key = at.word + ((uint64_t)at.place << 20 ^ (uint64_t)at.owner << 44);
    uint32_t mask = env->num_buckets - 1;
    key *= UINT64_C(0x9e3779b97f4a7c15);
    for (uint32_t i = (key ^ key >> 29) * UINT64_C(0xbf58476d1ce4e5b9) >> 38 & mask;;
         i = (i + 1) & mask) {
        if (!env->buckets[i])
            return i;
        if (nt_same_address(env->cells.items[env->buckets[i] - 1].at, at))
            return i;
    }
}

void nt_env_index_cells(nt_environment *env) {
    memset(env->buckets, 0, env->num_buckets * sizeof *env->buckets);
    for (uint32_t i = 0; i < env->cells.count; i++) {
        nt_cell *cell = &env->cells.items[i];
        cell->bucket = bucket_of(env, cell->at);
        env->buckets[cell->bucket] = i + 1;
    }
}

static void grow_table(nt_environment *env) {
    env->num_buckets = NT_MAX(2 * env->num_buckets, 2048);
    env->buckets = nt_raw_array(&env->arena, uint32_t, env->num_buckets);
    nt_env_index_cells(env);
}

nt_cell *nt_cell_look_up(nt_environment *env, nt_address at) {
    /* A sparse table seldom has a second bucket tried, which the processor would mispredict. */
    if (NT_UNLIKELY(env->cells.count >=
                    env->num_buckets / (env->num_buckets < SPARSE_BUCKETS ? 8 : 2)))
        grow_table(env);
    uint32_t bucket = bucket_of(env, at);
    if (!env->buckets[bucket]) {
        nt_push(&env->arena, &env->cells, (nt_cell){.at = at, .bucket = bucket});
        env->buckets[bucket] = env->cells.count;
        if (env->pages.count)
            nt_cell_page_in(env, &env->cells.items[env->cells.count - 1]);
    }
    env->next_cell = env->buckets[bucket];
    return &env->cells.items[env->next_cell - 1];
}

nt_cell *nt_cell_find(const nt_environment *env, nt_address at) {
    uint32_t number = env->num_buckets ? env->buckets[bucket_of(env, at)] : 0;
    return number ? &env->cells.items[number - 1] : NULL;
}

void nt_env_give(nt_environment *env, const nt_given *given) {
    nt_cell *cell = nt_cell_at(env, given->at);
    cell->accesses[0] = cell->accesses[1] = (nt_word_access){0};
    cell->initial = given->bits;
    cell->generated = true;
}

uint32_t nt_cell_initial(nt_environment *env, nt_cell *cell, nt_input_hint hint) {
    if (!cell->hint.bits)
        cell->hint = hint;
    if (cell->generated)
        return cell->initial;
    nt_address at = cell->at;
    const nt_mem_place *place = nt_place_at(env, at.place);
    if (place->sized || env->zeroed >> place->space & 1)
        return 0;
    uint64_t key = place->hash + at.owner * UINT64_C(0x9e3779b97f4a7c15) +
                   (at.word - hint.half) * UINT64_C(0xd1342543de82ef95);
    key += place->space == NT_SPACE_OPAQUE ? env->guess : 0;
    cell->generated = true;
    return cell->initial = nt_env_generate(env, key, hint);
}
