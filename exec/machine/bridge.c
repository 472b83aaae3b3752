#include "exec/machine/bridge.h"

/* An index past MAX_INDEX may wrap once it is an offset. */
enum { COST = 8, MAX_LOG = 1 << 21, MAX_BYTES = 1 << 20, MAX_INDEX = 1 << 16, VECTOR_BYTES = 16 };

void nt_bridge_start(nt_machine *m) {
    nt_bridge *bridge = m->bridge;
    if (m->side == 0) {
        bridge->log.count = bridge->chains.count = 0;
        bridge->incomplete = false;
        while (bridge->chains.count < m->launch.count)
            nt_push(&m->env->arena, &bridge->chains, (nt_access_chain){0});
    }
    nt_foreach_item(chain, &bridge->chains)
        chain->last = 0;
    bridge->broken = bridge->incomplete;
    bridge->misplaced = bridge->contradicts = false;
}

static bool is_path(const nt_mem_place *place) {
    return place->kind != NT_PLACE_HANDLE;
}

static bool is_far_out(const nt_environment *env, const nt_spot *spot) {
    const nt_mem_place *place = nt_place_at(env, spot->place);
    if (place->space == NT_SPACE_UNIFORM && spot->offset > MAX_INDEX)
        return true;
    for (; place != nt_place_at(env, place->root); place = nt_place_at(env, place->parent)) {
        if (place->kind == NT_PLACE_ELEMENT && place->key > MAX_INDEX)
            return true;
    }
    return false;
}

/* An access outside its array lands somewhere only once it is lowered. */
static void give_up_on(nt_machine *m, unsigned lane) {
    m->bridge->incomplete = true;
    nt_exclude(m, m->wave->first + lane, NT_EXCLUDED_UNDEFINED);
}

static void log_access(nt_machine *m, nt_access_chain *chain, nt_scalar_access access) {
    nt_bridge *bridge = m->bridge;
    if (bridge->log.count == MAX_LOG) {
        bridge->incomplete = true;
        return;
    }
    nt_push(&m->env->arena, &bridge->log, access);
    *(chain->last ? &bridge->log.items[chain->last - 1].next : &chain->first) = bridge->log.count;
    chain->last = bridge->log.count;
}

static uint64_t hash_of(uint32_t place, uint64_t byte) {
    return nt_hash_combine(nt_mix(place), byte) | 1;
}

/* Whether `key` has always led to `value`. */
static bool keeps_to(nt_machine *m, nt_map *map, uint64_t key, uint64_t value) {
    void *known = nt_map_get(map, key);
    if (!known && map->count < MAX_BYTES)
        *nt_map_slot(&m->env->arena, map, key) = (void *)(uintptr_t)value;
    return !known || known == (void *)(uintptr_t)value;
}

/* Pointers into global memory may alias, so there two paths may meet. */
static bool has_own_bytes(nt_machine *m, const nt_scalar_access *old, const nt_scalar_access *own) {
    nt_bridge *bridge = m->bridge;
    bool may_alias = nt_place_at(m->env, old->place)->space == NT_SPACE_GLOBAL;
    if (nt_map_get(&bridge->new_by_old, hash_of(old->place, old->byte)) ==
        (void *)(uintptr_t)hash_of(own->place, own->byte))
        return true;
    for (unsigned i = 0; i < old->size; i++) {
        uint64_t from = hash_of(old->place, old->byte + i), to = hash_of(own->place, own->byte + i);
        if ((!may_alias && !keeps_to(m, &bridge->old_by_new, to, from)) ||
            !keeps_to(m, &bridge->new_by_old, from, to))
            return false;
    }
    return true;
}

/* The components of a vector ascend, and in a buffer its first 16 bytes cross no such boundary
 * unless they are strided, as a vreg-major matrix's are. */
static bool continues_vector(const nt_environment *env, const nt_access_chain *chain,
                             const nt_scalar_access *previous, const nt_scalar_access *old,
                             const nt_scalar_access *own) {
    const nt_mem_place *place = nt_place_at(env, old->place);
    if (!previous || previous->place != old->place || previous->byte + old->size != old->byte ||
        !is_path(place))
        return true;
    bool in_buffer = place->space == NT_SPACE_UBO || place->space == NT_SPACE_SSBO ||
                     place->space == NT_SPACE_PUSH;
    bool straddles = in_buffer && own->byte == chain->own_byte + own->size &&
                     own->byte % VECTOR_BYTES == 0 && old->byte < VECTOR_BYTES;
    return own->byte > chain->own_byte && !straddles;
}

/* Memory that had offsets already may move only as a whole, and slots and paths not at all. */
static bool moves_legally(nt_machine *m, const nt_scalar_access *old, const nt_scalar_access *own) {
    const nt_mem_place *from = nt_place_at(m->env, old->place);
    bool in_slots = old->place == m->slots[0] || old->place == m->slots[1];
    if (in_slots || is_path(nt_place_at(m->env, own->place)))
        return old->place == own->place && old->byte == own->byte;
    bool has_offsets = !is_path(from) && from->space != NT_SPACE_UNIFORM;
    uint64_t shift = has_offsets ? (uint32_t)(own->byte - old->byte) : 0;
    return keeps_to(m, &m->bridge->home_by_root, has_offsets ? old->place : ~(uint64_t)from->root,
                    hash_of(own->place, shift));
}

/* Whether the second shader has dropped this load, as it does one whose value it has already. */
static bool is_passed_over(const nt_bridge *bridge, const nt_scalar_access *old,
                           const nt_scalar_access *own) {
    void *known = nt_map_get(&bridge->new_by_old, hash_of(old->place, old->byte));
    return !old->writes && known &&
           (own->writes || known != (void *)(uintptr_t)hash_of(own->place, own->byte));
}

static void follow_log(nt_machine *m, nt_access_chain *chain, nt_spot *spot, nt_scalar_access own) {
    nt_bridge *bridge = m->bridge;
    const nt_scalar_access *previous = chain->last ? &bridge->log.items[chain->last - 1] : NULL;
    uint32_t number = previous ? previous->next : chain->first;
    while (number && is_passed_over(bridge, &bridge->log.items[number - 1], &own))
        number = bridge->log.items[number - 1].next;
    const nt_scalar_access *old = number ? &bridge->log.items[number - 1] : NULL;
    if (!old || old->size != own.size || old->writes != own.writes) {
        bridge->broken = true;
        return;
    }
    nt_placement placement = bridge->broken ? NT_PLACEMENT_POSSIBLE
                                            : nt_declared_judge(&bridge->declared, m->env,
                                                                (nt_address){old->byte, old->place},
                                                                (nt_address){own.byte, own.place});
    bridge->has_guessed |= placement != NT_PLACEMENT_CONFIRMED;
    bridge->contradicts |= placement == NT_PLACEMENT_WRONG;
    if (!bridge->broken &&
        !(placement <= NT_PLACEMENT_POSSIBLE && moves_legally(m, old, &own) &&
          continues_vector(m->env, chain, previous, old, &own) && has_own_bytes(m, old, &own))) {
        bridge->broken = bridge->misplaced = true;
        bridge->culprit = (nt_address){old->byte / 4, old->place};
    }
    chain->last = number;
    chain->own_byte = own.byte;
    spot->place = old->place;
    spot->offset = old->byte;
}

void nt_bridge_access(nt_machine *m, nt_spot *spot, const nt_visit *visit, bool writes) {
    nt_bridge *bridge = m->bridge;
    if (bridge->spaces && m->side == 0 && spot->tag == NT_POINTER_INVALID)
        give_up_on(m, visit->lane);
    if (spot->tag != NT_POINTER_PLACE ||
        !(bridge->spaces >> nt_place_at(m->env, spot->place)->space & 1))
        return;
    nt_access_chain *chain = &bridge->chains.items[m->wave->first + visit->lane];
    nt_scalar_access access = {spot->offset, spot->place, .writes = writes,
                               .size = (uint8_t)nt_scalar_bytes(visit->hint.bits)};
    m->work += COST;
    if (m->side) {
        follow_log(m, chain, spot, access);
        return;
    }
    if (is_far_out(m->env, spot))
        give_up_on(m, visit->lane);
    log_access(m, chain, access);
}
