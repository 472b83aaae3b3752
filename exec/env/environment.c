/* The tree of places and the table of cells. */
#include "exec/env/environment.h"

void nt_world_free(nt_world *world) {
    nt_arena_free(&world->arena);
}

void nt_world_restart(nt_world *world, uint64_t seed, nt_mood mood) {
    nt_foreach_item(cell, &world->cells)
        world->buckets[cell->bucket] = 0;
    world->cells.count = 0;
    world->seed = seed;
    world->mood = mood;
}

void nt_world_forget_deeds(nt_world *world, unsigned side) {
    nt_foreach_item(cell, &world->cells)
        cell->deeds[side] = (nt_deed){0};
}

/* Paths are told apart by their 64-bit hash alone. */
static uint32_t intern(nt_world *world, nt_place_kind kind, uint32_t parent_or_realm, uint64_t key,
                       nt_span name) {
    bool is_root = kind == NT_PLACE_HANDLE || kind == NT_PLACE_NAME;
    uint64_t above = is_root ? parent_or_realm : nt_place_at(world, parent_or_realm)->hash;
    uint64_t hash = nt_hash_combine(nt_mix(above + kind * UINT64_C(0x100)),
                                    name.text ? nt_hash_bytes(name.text, name.length) : key);
    void **slot = nt_map_slot(&world->arena, &world->place_by_hash, hash);
    if (*slot)
        return (uint32_t)((uintptr_t)*slot - 1);
    uint32_t id = world->places.count;
    *slot = (void *)((uintptr_t)id + 1);
    nt_place place = {hash, key, name.text ? nt_arena_text(&world->arena, name) : NULL,
                      .kind = kind};
    place.parent = is_root ? id : parent_or_realm;
    place.root = is_root ? id : nt_place_at(world, place.parent)->root;
    place.realm = is_root ? parent_or_realm : nt_place_at(world, place.parent)->realm;
    nt_push(&world->arena, &world->places, place);
    return id;
}

uint32_t nt_place_by_handle(nt_world *world, nt_realm realm, uint64_t handle) {
    return intern(world, NT_PLACE_HANDLE, realm, handle, (nt_span){0});
}

uint32_t nt_place_by_name(nt_world *world, nt_realm realm, nt_span name) {
    return intern(world, NT_PLACE_NAME, realm, 0, name);
}

uint32_t nt_place_member(nt_world *world, uint32_t parent, nt_span name) {
    return intern(world, NT_PLACE_MEMBER, parent, 0, name);
}

uint32_t nt_place_element(nt_world *world, uint32_t parent, uint64_t index) {
    return intern(world, NT_PLACE_ELEMENT, parent, index, (nt_span){0});
}

uint32_t nt_place_offset(nt_world *world, uint32_t parent, uint64_t bytes) {
    const nt_place *from = nt_place_at(world, parent);
    if (from->kind == NT_PLACE_OFFSET)
        return intern(world, NT_PLACE_OFFSET, from->parent, from->key + bytes, (nt_span){0});
    return intern(world, NT_PLACE_OFFSET, parent, bytes, (nt_span){0});
}

uint32_t nt_world_resource(nt_world *world, unsigned side, uint32_t id) {
    nt_place *place = nt_place_at(world, id);
    unsigned realm = place->realm;
    if (!(world->renamed >> realm & 1))
        return id;
    if (side == 0) {
        if (!place->listed)
            nt_push(&world->arena, &world->resources[realm], id);
        place->listed = true;
        return id;
    }
    if (!place->partner && world->next_resource[realm] < world->resources[realm].count)
        place->partner = world->resources[realm].items[world->next_resource[realm]++] + 1;
    return place->partner ? place->partner - 1 : id;
}

/* The bucket that holds the cell, or the empty one where it belongs. */
static inline uint32_t bucket_of(const nt_world *world, nt_address at) {
    uint64_t key = at.word + ((uint64_t)at.place << 20 ^ (uint64_t)at.owner << 44);
    uint32_t mask = world->num_buckets - 1;
    key *= UINT64_C(0x9e3779b97f4a7c15);
    for (uint32_t i = (key ^ key >> 29) * UINT64_C(0xbf58476d1ce4e5b9) >> 40 & mask;;
         i = (i + 1) & mask) {
        if (!world->buckets[i])
            return i;
        const nt_address *other = &world->cells.items[world->buckets[i] - 1].at;
        if (other->word == at.word && other->place == at.place && other->owner == at.owner)
            return i;
    }
}

static void grow_table(nt_world *world) {
    world->num_buckets = NT_MAX(2 * world->num_buckets, 512);
    world->buckets = nt_new_array(&world->arena, uint32_t, world->num_buckets);
    for (uint32_t i = 0; i < world->cells.count; i++) {
        nt_cell *cell = &world->cells.items[i];
        cell->bucket = bucket_of(world, cell->at);
        world->buckets[cell->bucket] = i + 1;
    }
}

nt_cell *nt_cell_at(nt_world *world, nt_address at) {
    if (2 * world->cells.count >= world->num_buckets)
        grow_table(world);
    uint32_t bucket = bucket_of(world, at);
    if (!world->buckets[bucket]) {
        nt_push(&world->arena, &world->cells, (nt_cell){.at = at, .bucket = bucket});
        world->buckets[bucket] = world->cells.count;
    }
    return &world->cells.items[world->buckets[bucket] - 1];
}

nt_cell *nt_cell_find(const nt_world *world, nt_address at) {
    uint32_t number = world->num_buckets ? world->buckets[bucket_of(world, at)] : 0;
    return number ? &world->cells.items[number - 1] : NULL;
}

void nt_world_give(nt_world *world, const nt_given *given) {
    nt_cell *cell = nt_cell_at(world, given->at);
    cell->deeds[0] = cell->deeds[1] = (nt_deed){0};
    cell->initial = given->bits;
    cell->drawn = true;
}

uint32_t nt_cell_initial(nt_world *world, nt_cell *cell, nt_wish wish) {
    if (!cell->wish.bits)
        cell->wish = wish;
    if (cell->drawn)
        return cell->initial;
    nt_address at = cell->at;
    const nt_place *place = nt_place_at(world, at.place);
    if (place->sized || world->zeroed >> place->realm & 1)
        return 0;
    uint64_t key = place->hash + at.owner * UINT64_C(0x9e3779b97f4a7c15) +
                   (at.word - wish.half) * UINT64_C(0xd1342543de82ef95);
    cell->drawn = true;
    return cell->initial = nt_world_draw(world, key, wish);
}
