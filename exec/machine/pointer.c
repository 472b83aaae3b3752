/* Pointers and descriptors: how they are made, and where they lead. */
#include "exec/machine/uops.h"

static bool is_place(const nt_environment *env, uint32_t pointer) {
    return nt_pointer_tag_of(pointer) == NT_POINTER_PLACE &&
           nt_pointer_offset(pointer) < env->places.count;
}

static uint32_t sibling_of(nt_environment *env, uint32_t id, const nt_link *link, int64_t index) {
    nt_mem_place place = *nt_place_at(env, id);
    uint64_t bytes = (uint64_t)index * link->stride;
    if (!index)
        return id;
    if (place.kind == NT_PLACE_ELEMENT)
        return nt_place_element(env, place.parent, place.key + (uint64_t)index);
    if (place.kind == NT_PLACE_HANDLE && place.space == NT_SPACE_GLOBAL)
        return nt_place_by_handle(env, NT_SPACE_GLOBAL, place.key + bytes);
    return nt_place_offset(env, id, bytes);
}

uint32_t nt_follow_link(nt_environment *env, const nt_link *link, uint32_t pointer, int64_t index) {
    nt_pointer_tag tag = nt_pointer_tag_of(pointer);
    uint32_t at = nt_pointer_offset(pointer);
    bool outside = link->length ? (uint64_t)index >= link->length : index < 0 && !link->is_sibling;
    if (outside || tag == NT_POINTER_INVALID || tag > NT_POINTER_PLACE)
        return 0;
    if (tag != NT_POINTER_PLACE)
        return nt_pointer(tag, at + (link->member ? 1 : (uint64_t)index) * link->stride);
    if (!is_place(env, pointer))
        return 0;
    return nt_pointer(tag, link->member       ? nt_place_member(env, at, nt_span_of(link->member))
                           : link->is_sibling ? sibling_of(env, at, link, index)
                           : link->in_vector
                               ? nt_place_offset(env, at, (uint64_t)index * link->stride)
                               : nt_place_element(env, at, (uint64_t)index));
}

void nt_uop_link(nt_machine *m, const nt_uop *uop) {
    const nt_link *link = uop->link;
    nt_vregs parent = {.vregs = uop->src, .count = 1, .bits = 32};
    bool is_uniform = nt_vregs_are_uniform(m, parent) && nt_vregs_are_uniform(m, link->operand);
    nt_foreach_lane(lane, nt_lanes_to_run(m, is_uniform)) {
        nt_exec_value taint = nt_error_to_bits(nt_lane_get_word(m, uop->src[0], lane));
        uint64_t index = nt_integer(m, link->operand, 0, lane, &taint);
        uint32_t pointer = nt_follow_link(m->env, link, (uint32_t)taint.bits,
                                          index ? nt_sign_extend(index, link->operand.bits) : 0);
        nt_lane_set_word(m, uop->dest, lane, nt_tainted(nt_known(pointer), 32, taint));
    }
    if (is_uniform)
        nt_broadcast_vreg(m, uop->dest, nt_first_lane(m->active));
}

/* A descriptor that is an address has its number in the high word, which leaves the low one to the
 * offset. Any other has it in the first component. */
static uint64_t handle_of(const nt_machine *m, nt_vregs value, unsigned lane,
                          nt_exec_value *taint) {
    uint64_t handle = nt_integer(m, value, 0, lane, taint);
    for (unsigned c = 1; c < value.count; c++) {
        uint64_t part = nt_integer(m, value, c, lane, taint);
        handle += c == 1 && value.bits == 32 ? part << 32 : part ? nt_mix(part + c) : 0;
    }
    return handle;
}

static uint32_t resource_by_handle(nt_machine *m, unsigned space, uint64_t handle) {
    return nt_env_resource(m->env, m->side, nt_place_by_handle(m->env, space, handle));
}

/* One word has no room for the mark. It is a deref that went through a phi, a select or a call if
 * it names a place, or if it has a tag and variables of that memory space live in vregs or slots.
 */
static bool is_narrow_pointer(const nt_environment *env, unsigned space, uint32_t word) {
    nt_pointer_tag tag = nt_pointer_tag_of(word);
    if (tag >= NT_POINTER_PLACE)
        return is_place(env, word);
    return tag != NT_POINTER_INVALID && (space == NT_SPACE_MEMORY || space == NT_SPACE_CONSTANT ||
                                         space == NT_SPACE_INPUT || space == NT_SPACE_OUTPUT);
}

void nt_uop_cast(nt_machine *m, const nt_uop *uop) {
    nt_vregs source = uop->link->operand;
    bool is_wide = source.count > 1 || source.bits == 64;
    source.count = NT_MIN(source.count, 2);
    bool is_uniform = nt_vregs_are_uniform(m, source);
    nt_foreach_lane(lane, nt_lanes_to_run(m, is_uniform)) {
        nt_exec_value taint = {0};
        uint64_t handle = handle_of(m, source, lane, &taint);
        uint32_t pointer = (uint32_t)handle;
        if (is_wide ? handle >> 32 != NT_POINTER_MARK
                    : !is_narrow_pointer(m->env, uop->link->space, pointer))
            pointer = nt_pointer(NT_POINTER_PLACE, resource_by_handle(m, uop->link->space, handle));
        nt_lane_set_word(m, uop->dest, lane, nt_tainted(nt_known(pointer), 32, taint));
    }
    if (is_uniform)
        nt_broadcast_vreg(m, uop->dest, nt_first_lane(m->active));
}

static void make_descriptor(nt_machine *m, const nt_uop *uop, unsigned lane) {
    const nt_call_uop *call = uop->call;
    nt_vregs result = call->result;
    bool is_new = call->op == NT_INTR_vulkan_resource_index;
    nt_exec_value taint = {0};
    uint64_t number = 0;
    if (call->op != NT_INTR_load_vulkan_descriptor)
        number = nt_integer(m, call->srcs[!is_new], 0, lane, &taint) << NT_HANDLE_ELEMENT_SHIFT;
    if (is_new) {
        number += (uint64_t)nt_index_value(uop->instr, NT_IDX_desc_set) << NT_HANDLE_SET_SHIFT;
        number += (uint32_t)nt_index_value(uop->instr, NT_IDX_binding);
    }
    for (unsigned c = 0; c < result.count; c++) {
        uint64_t part = is_new ? 0 : nt_integer(m, call->srcs[0], c, lane, &taint);
        if (c == (result.count == 4))
            part += result.bits == 64 ? number << 32 : number;
        /* The third of four is the size of the buffer. */
        if (is_new && result.count == 4 && c == 2)
            part = UINT32_C(1) << 30;
        nt_set_result(m, call, c, lane, nt_known(part), taint);
    }
}

void nt_uop_descriptor(nt_machine *m, const nt_uop *uop) {
    const nt_call_uop *call = uop->call;
    if (!nt_call_is_uniform(m, call)) {
        nt_foreach_lane(lane, m->active)
            make_descriptor(m, uop, lane);
        return;
    }
    make_descriptor(m, uop, nt_first_lane(m->active));
    nt_broadcast_result(m, call);
}

uint32_t nt_resolve_resource(nt_machine *m, const nt_resource *resource, unsigned lane,
                             nt_exec_value *taint) {
    if (resource->is_pointer) {
        uint32_t pointer = (uint32_t)nt_integer(m, resource->handle, 0, lane, taint);
        if (is_place(m->env, pointer))
            return nt_env_resource(m->env, m->side, nt_pointer_offset(pointer));
        nt_add_taint(taint, nt_undefined_number(m, 32));
        return nt_place_by_name(m->env, resource->space, nt_span_of("invalid"));
    }
    uint64_t handle = handle_of(m, resource->handle, lane, taint) + resource->index +
                      nt_integer(m, resource->offset, 0, lane, taint);
    return resource_by_handle(m, resource->space, handle);
}

bool nt_is_per_invocation(unsigned stage, unsigned space) {
    bool in_common =
        stage == NT_STAGE_TESS_CTRL || stage == NT_STAGE_MESH || stage == NT_STAGE_TASK;
    return space == NT_SPACE_PAYLOAD || space == NT_SPACE_EFFECT ||
           ((space == NT_SPACE_INPUT || space == NT_SPACE_OUTPUT) && !in_common);
}

/* A geometry shader's outputs go to the vertex that it emits next. */
static void settle_in(const nt_machine *m, nt_spot *spot, uint32_t id, unsigned lane) {
    const nt_mem_place *place = nt_place_at(m->env, id);
    spot->tag = NT_POINTER_PLACE;
    spot->place = place->kind == NT_PLACE_OFFSET ? place->parent : id;
    spot->offset += place->kind == NT_PLACE_OFFSET ? place->key : 0;
    if (nt_is_per_invocation(m->program->shader->info.stage, place->space))
        spot->owner = nt_lane_index(m, lane) + 1;
    if (place->space == NT_SPACE_OUTPUT)
        spot->offset += (uint64_t)nt_invocation_at(m, lane)->vertices * NT_VERTEX_BYTES;
}

static void follow_pointer(const nt_machine *m, nt_spot *spot, uint32_t pointer, unsigned lane) {
    nt_pointer_tag tag = nt_pointer_tag_of(pointer);
    if (is_place(m->env, pointer)) {
        settle_in(m, spot, nt_pointer_offset(pointer), lane);
        return;
    }
    spot->offset += nt_pointer_offset(pointer);
    if (tag == NT_POINTER_INPUT || tag == NT_POINTER_OUTPUT)
        settle_in(m, spot, m->slots[tag == NT_POINTER_OUTPUT], lane);
    else if (tag == NT_POINTER_PRIVATE || tag == NT_POINTER_SHARED)
        spot->tag = tag;
}

static uint64_t texel_offset(const nt_machine *m, const nt_access_uop *access, unsigned lane,
                             nt_exec_value *taint) {
    uint64_t texel = nt_integer(m, access->extra, 0, lane, taint) << 48 ^
                     nt_integer(m, access->level, 0, lane, taint) << 54;
    for (unsigned c = 0; c < access->offset.count; c++)
        texel += (nt_integer(m, access->offset, c, lane, taint) & UINT16_MAX) << 16 * c;
    return texel * NT_SLOT_BYTES;
}

/* An offset of 32 bits wraps, so that a negative one may cancel the base. */
static inline uint64_t offset_of(const nt_machine *m, const nt_access_uop *access, unsigned lane,
                                 nt_exec_value *taint) {
    uint64_t offset = (uint64_t)access->base +
                      nt_integer(m, access->offset, 0, lane, taint) * access->scale +
                      nt_integer(m, access->extra, 0, lane, taint) * access->extra_scale;
    if ((offset & access->align_mask) != access->align && m->tracking)
        nt_add_taint(taint, nt_undefined_number(m, 32));
    return access->offset.bits == 64 ? offset : (uint32_t)offset;
}

static inline uint64_t offset_in_place(const nt_machine *m, const nt_access_uop *access,
                                       unsigned lane, nt_exec_value *taint) {
    return access->reach == NT_REACH_IMAGE ? texel_offset(m, access, lane, taint)
                                           : offset_of(m, access, lane, taint);
}

nt_spot nt_locate(nt_machine *m, const nt_access_uop *access, unsigned lane) {
    nt_spot spot = {NT_POINTER_INVALID};
    nt_resource resource = {access->handle, .space = access->space};
    spot.offset = offset_in_place(m, access, lane, &spot.taint);
    switch ((nt_reach)access->reach) {
    case NT_REACH_POINTER:
        follow_pointer(m, &spot, (uint32_t)nt_integer(m, access->handle, 0, lane, &spot.taint),
                       lane);
        break;
    case NT_REACH_SHARED:
        if (m->env->shared_is_outside) {
            settle_in(m, &spot, m->outside_shared, lane);
            break;
        } /* fall through */
    case NT_REACH_PRIVATE:
        if (spot.offset < access->size)
            spot.tag = access->reach == NT_REACH_SHARED ? NT_POINTER_SHARED : NT_POINTER_PRIVATE;
        spot.offset += access->origin;
        break;
    case NT_REACH_PLACE: settle_in(m, &spot, access->origin, lane); break;
    case NT_REACH_IMAGE:
        resource.space = NT_SPACE_IMAGE;
        resource.is_pointer = access->is_pointer; /* fall through */
    case NT_REACH_BUFFER:
        if (resource.space == NT_SPACE_SSBO && m->env->buffers_alias)
            resource.handle.count = 0;
        settle_in(m, &spot, nt_resolve_resource(m, &resource, lane, &spot.taint), lane);
        break;
    }
    return spot;
}

bool nt_has_one_address(const nt_machine *m, const nt_access_uop *access) {
    return nt_vregs_are_uniform(m, access->offset) && nt_vregs_are_uniform(m, access->handle) &&
           nt_vregs_are_uniform(m, access->extra) && nt_vregs_are_uniform(m, access->level);
}

static bool is_sure_word(const nt_spot *spot) {
    return spot->tag == NT_POINTER_PLACE && spot->offset % 4 == 0 && !spot->taint.unknown &&
           !spot->taint.flags;
}

nt_spread nt_locate_words(nt_machine *m, const nt_access_uop *access, nt_address *at) {
    unsigned first = nt_first_lane(m->active);
    nt_spot spot = nt_locate(m, access, first);
    if (!is_sure_word(&spot))
        return NT_SPREAD_UNSURE;
    at[first] = (nt_address){spot.offset / 4, spot.place, spot.owner};
    bool has_own_vertex = m->program->emits_vertices && spot.owner;
    uint64_t others = m->active & (m->active - 1);
    if (!has_own_vertex && nt_has_one_address(m, access)) {
        nt_foreach_lane(lane, others) {
            at[lane] = at[first];
            at[lane].owner += spot.owner ? lane - first : 0;
        }
        return spot.owner ? NT_SPREAD_APART : NT_SPREAD_NONE;
    }
    bool has_one_place = !has_own_vertex && nt_vregs_are_uniform(m, access->handle);
    uint64_t origin = spot.offset - offset_in_place(m, access, first, &spot.taint);
    nt_foreach_lane(lane, others) {
        if (has_one_place) {
            spot.offset = origin + offset_in_place(m, access, lane, &spot.taint);
            spot.owner = spot.owner ? nt_lane_index(m, lane) + 1 : 0;
        } else {
            spot = nt_locate(m, access, lane);
        }
        if (!is_sure_word(&spot))
            return NT_SPREAD_UNSURE;
        at[lane] = (nt_address){spot.offset / 4, spot.place, spot.owner};
    }
    return NT_SPREAD_APART;
}
