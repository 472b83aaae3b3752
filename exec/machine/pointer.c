/* Pointers and descriptors: how they are made, and where they lead. */
#include "exec/machine/machine.h"

static bool is_place(const nt_world *world, uint32_t pointer) {
    return nt_pointer_tag_of(pointer) == NT_POINTER_PLACE &&
           nt_pointer_offset(pointer) < world->places.count;
}

static uint32_t sibling_of(nt_world *world, uint32_t id, const nt_link *link, int64_t index) {
    nt_place place = *nt_place_at(world, id);
    uint64_t bytes = (uint64_t)index * link->stride;
    if (!index)
        return id;
    if (place.kind == NT_PLACE_ELEMENT)
        return nt_place_element(world, place.parent, place.key + (uint64_t)index);
    if (place.kind == NT_PLACE_HANDLE && place.realm == NT_REALM_GLOBAL)
        return nt_place_by_handle(world, NT_REALM_GLOBAL, place.key + bytes);
    return nt_place_offset(world, id, bytes);
}

uint32_t nt_follow_link(nt_world *world, const nt_link *link, uint32_t pointer, int64_t index) {
    nt_pointer_tag tag = nt_pointer_tag_of(pointer);
    uint32_t at = nt_pointer_offset(pointer);
    bool outside = link->length ? (uint64_t)index >= link->length : index < 0 && !link->is_sibling;
    if (outside || tag == NT_POINTER_INVALID || tag > NT_POINTER_PLACE)
        return 0;
    if (tag != NT_POINTER_PLACE)
        return nt_pointer(tag, at + (link->member ? 1 : (uint64_t)index) * link->stride);
    if (!is_place(world, pointer))
        return 0;
    return nt_pointer(tag, link->member       ? nt_place_member(world, at, nt_span_of(link->member))
                           : link->is_sibling ? sibling_of(world, at, link, index)
                           : link->in_vector
                               ? nt_place_offset(world, at, (uint64_t)index * link->stride)
                               : nt_place_element(world, at, (uint64_t)index));
}

void nt_run_link(nt_machine *m, const nt_uop *uop) {
    const nt_link *link = uop->link;
    nt_foreach_lane(lane, m->active) {
        nt_number doubt = nt_blur(nt_get_word(m, uop->src[0], lane));
        uint64_t index = nt_integer(m, link->operand, 0, lane, &doubt);
        uint32_t pointer = nt_follow_link(m->world, link, (uint32_t)doubt.bits,
                                          index ? nt_sign_extend(index, link->operand.bits) : 0);
        nt_set_word(m, uop->dest, lane, nt_doubted(nt_known(pointer), 32, doubt));
    }
}

/* A descriptor that is an address has its number in the high word, which leaves the low one to the
 * offset. Any other has it in the first component. */
static uint64_t handle_of(const nt_machine *m, nt_rows value, unsigned lane, nt_number *doubt) {
    uint64_t handle = nt_integer(m, value, 0, lane, doubt);
    for (unsigned c = 1; c < value.count; c++) {
        uint64_t part = nt_integer(m, value, c, lane, doubt);
        handle += c == 1 && value.bits == 32 ? part << 32 : part ? nt_mix(part + c) : 0;
    }
    return handle;
}

static uint32_t resource_by_handle(nt_machine *m, unsigned realm, uint64_t handle) {
    return nt_world_resource(m->world, m->side, nt_place_by_handle(m->world, realm, handle));
}

/* One word has no room for the mark. It is a deref that went through a phi, a select or a call if
 * it names a place, or if it has a tag and variables of that realm live in rows or slots. */
static bool is_narrow_pointer(const nt_world *world, unsigned realm, uint32_t word) {
    nt_pointer_tag tag = nt_pointer_tag_of(word);
    if (tag >= NT_POINTER_PLACE)
        return is_place(world, word);
    return tag != NT_POINTER_INVALID && (realm == NT_REALM_MEMORY || realm == NT_REALM_CONSTANT ||
                                         realm == NT_REALM_INPUT || realm == NT_REALM_OUTPUT);
}

void nt_run_cast(nt_machine *m, const nt_uop *uop) {
    nt_rows source = uop->link->operand;
    bool is_wide = source.count > 1 || source.bits == 64;
    source.count = NT_MIN(source.count, 2);
    nt_foreach_lane(lane, m->active) {
        nt_number doubt = {0};
        uint64_t handle = handle_of(m, source, lane, &doubt);
        uint32_t pointer = (uint32_t)handle;
        if (is_wide ? handle >> 32 != NT_POINTER_MARK
                    : !is_narrow_pointer(m->world, uop->link->realm, pointer))
            pointer = nt_pointer(NT_POINTER_PLACE, resource_by_handle(m, uop->link->realm, handle));
        nt_set_word(m, uop->dest, lane, nt_doubted(nt_known(pointer), 32, doubt));
    }
}

static void make_descriptor(nt_machine *m, const nt_uop *uop, unsigned lane) {
    const nt_call_uop *call = uop->call;
    nt_rows result = call->result;
    bool is_new = call->op == NT_INTR_vulkan_resource_index;
    nt_number doubt = {0};
    uint64_t number = 0;
    if (call->op != NT_INTR_load_vulkan_descriptor)
        number = nt_integer(m, call->srcs[!is_new], 0, lane, &doubt) << NT_HANDLE_ELEMENT_SHIFT;
    if (is_new) {
        number += (uint64_t)nt_index_value(uop->instr, NT_IDX_desc_set) << NT_HANDLE_SET_SHIFT;
        number += (uint32_t)nt_index_value(uop->instr, NT_IDX_binding);
    }
    for (unsigned c = 0; c < result.count; c++) {
        uint64_t part = is_new ? 0 : nt_integer(m, call->srcs[0], c, lane, &doubt);
        if (c == (result.count == 4))
            part += result.bits == 64 ? number << 32 : number;
        /* The third of four is the size of the buffer. */
        if (is_new && result.count == 4 && c == 2)
            part = UINT32_C(1) << 30;
        nt_set_result(m, call, c, lane, nt_known(part), doubt);
    }
}

void nt_run_descriptor(nt_machine *m, const nt_uop *uop) {
    const nt_call_uop *call = uop->call;
    if (m->tracking || !nt_rows_are_uniform(m, call->srcs[0]) ||
        !nt_rows_are_uniform(m, call->srcs[call->num_srcs - 1])) {
        nt_foreach_lane(lane, m->active)
            make_descriptor(m, uop, lane);
        return;
    }
    make_descriptor(m, uop, nt_first_lane(m->active));
    for (unsigned i = 0; i < call->result.count * nt_rows_for(call->result.bits); i++)
        nt_broadcast_row(m, call->result.rows[0] + i, nt_first_lane(m->active));
}

uint32_t nt_resolve_resource(nt_machine *m, const nt_resource *resource, unsigned lane,
                             nt_number *doubt) {
    if (resource->is_pointer) {
        uint32_t pointer = (uint32_t)nt_integer(m, resource->handle, 0, lane, doubt);
        if (is_place(m->world, pointer))
            return nt_world_resource(m->world, m->side, nt_pointer_offset(pointer));
        nt_add_doubt(doubt, nt_undefined_number(m, 32));
        return nt_place_by_name(m->world, resource->realm, nt_span_of("invalid"));
    }
    uint64_t handle = handle_of(m, resource->handle, lane, doubt) + resource->index +
                      nt_integer(m, resource->offset, 0, lane, doubt);
    return resource_by_handle(m, resource->realm, handle);
}

bool nt_is_per_invocation(unsigned stage, unsigned realm) {
    bool in_common =
        stage == NT_STAGE_TESS_CTRL || stage == NT_STAGE_MESH || stage == NT_STAGE_TASK;
    return realm == NT_REALM_PAYLOAD || realm == NT_REALM_EFFECT ||
           ((realm == NT_REALM_INPUT || realm == NT_REALM_OUTPUT) && !in_common);
}

/* A geometry shader's outputs go to the vertex that it emits next. */
static void settle_in(const nt_machine *m, nt_spot *spot, uint32_t id, unsigned lane) {
    const nt_place *place = nt_place_at(m->world, id);
    spot->space = NT_POINTER_PLACE;
    spot->place = place->kind == NT_PLACE_OFFSET ? place->parent : id;
    spot->offset += place->kind == NT_PLACE_OFFSET ? place->key : 0;
    if (nt_is_per_invocation(m->program->shader->stage, place->realm))
        spot->owner = nt_lane_index(m, lane) + 1;
    if (place->realm == NT_REALM_OUTPUT)
        spot->offset += (uint64_t)nt_invocation_at(m, lane)->vertices * NT_VERTEX_BYTES;
}

static void follow_pointer(const nt_machine *m, nt_spot *spot, uint32_t pointer, unsigned lane) {
    nt_pointer_tag tag = nt_pointer_tag_of(pointer);
    if (is_place(m->world, pointer)) {
        settle_in(m, spot, nt_pointer_offset(pointer), lane);
        return;
    }
    spot->offset += nt_pointer_offset(pointer);
    if (tag == NT_POINTER_INPUT || tag == NT_POINTER_OUTPUT)
        settle_in(m, spot, m->slots[tag == NT_POINTER_OUTPUT], lane);
    else if (tag == NT_POINTER_PRIVATE || tag == NT_POINTER_SHARED)
        spot->space = tag;
}

static uint64_t texel_offset(const nt_machine *m, const nt_access_uop *access, unsigned lane,
                             nt_number *doubt) {
    uint64_t texel = nt_integer(m, access->extra, 0, lane, doubt) << 48 ^
                     nt_integer(m, access->level, 0, lane, doubt) << 54;
    for (unsigned c = 0; c < access->offset.count; c++)
        texel += (nt_integer(m, access->offset, c, lane, doubt) & UINT16_MAX) << 16 * c;
    return texel * NT_SLOT_BYTES;
}

/* An offset of 32 bits wraps, so that a negative one may cancel the base. */
static uint64_t offset_of(const nt_machine *m, const nt_access_uop *access, unsigned lane,
                          nt_number *doubt) {
    uint64_t offset = (uint64_t)access->base +
                      nt_integer(m, access->offset, 0, lane, doubt) * access->scale +
                      nt_integer(m, access->extra, 0, lane, doubt) * access->extra_scale;
    if ((offset & access->align_mask) != access->align && m->tracking)
        nt_add_doubt(doubt, nt_undefined_number(m, 32));
    return access->offset.bits == 64 ? offset : (uint32_t)offset;
}

nt_spot nt_locate(nt_machine *m, const nt_access_uop *access, unsigned lane) {
    nt_spot spot = {NT_POINTER_INVALID};
    nt_resource resource = {access->handle, .realm = access->realm};
    spot.offset = access->reach == NT_REACH_IMAGE ? texel_offset(m, access, lane, &spot.doubt)
                                                  : offset_of(m, access, lane, &spot.doubt);
    switch ((nt_reach)access->reach) {
    case NT_REACH_POINTER:
        follow_pointer(m, &spot, (uint32_t)nt_integer(m, access->handle, 0, lane, &spot.doubt),
                       lane);
        break;
    case NT_REACH_PRIVATE:
    case NT_REACH_SHARED:
        if (spot.offset < access->size)
            spot.space = access->reach == NT_REACH_SHARED ? NT_POINTER_SHARED : NT_POINTER_PRIVATE;
        spot.offset += access->origin;
        break;
    case NT_REACH_PLACE: settle_in(m, &spot, access->origin, lane); break;
    case NT_REACH_IMAGE:
        resource.realm = NT_REALM_IMAGE;
        resource.is_pointer = access->is_pointer; /* fall through */
    case NT_REACH_BUFFER:
        settle_in(m, &spot, nt_resolve_resource(m, &resource, lane, &spot.doubt), lane);
        break;
    }
    return spot;
}
