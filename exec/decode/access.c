/* Turns the intrinsics that reach memory into loads, stores and atomics. */
#include "exec/decode/decoder.h"
#include "utils/span.h"

enum { RISKY_MODES = NT_MODE_ubo | NT_MODE_ssbo | NT_MODE_global };

static nt_access_uop shaped(nt_access_uop access, unsigned count, unsigned bits) {
    access.count = count;
    access.bits = bits;
    access.mask &= nt_bit_mask(count);
    access.stride = NT_MAX(access.stride, nt_scalar_bytes(bits));
    return access;
}

nt_access_uop nt_pointer_access(nt_vregs pointer, uint32_t modes, unsigned count, unsigned bits) {
    bool in_slots = modes == NT_MODE_shader_in || modes == NT_MODE_shader_out;
    nt_access_uop access = {pointer, .mask = UINT16_MAX, .stride = in_slots ? 4 : 0};
    return count ? shaped(access, count, bits) : access;
}

/* The vreg at which the access starts, if that is known and each component has vregs of its own. */
static bool fixed_vreg(const nt_decoder *d, const nt_access_uop *access, uint32_t *vreg) {
    uint64_t at, size = (uint64_t)access->count * access->stride;
    if (access->reach == NT_REACH_POINTER) {
        if (!nt_constant_of(d, access->handle, &at) ||
            nt_pointer_tag_of((uint32_t)at) != NT_POINTER_PRIVATE)
            return false;
        at = nt_pointer_offset((uint32_t)at);
    } else {
        if (access->reach != NT_REACH_PRIVATE || !nt_constant_of(d, access->offset, &at))
            return false;
        at = at * access->scale + (uint64_t)access->base;
        if (at > access->size || at + size > access->size)
            return false;
        at += access->origin;
    }
    *vreg = (uint32_t)(at / 4);
    for (uint64_t word = at / 4; word < (at + size) / 4; word++) {
        if (word >= d->program->vregs.count || !d->program->vregs.items[word].is_memory)
            return false;
    }
    return at % 4 == 0 && access->stride >= 4;
}

static void emit_access(nt_decoder *d, nt_uop_fn *run, nt_access_uop access, nt_vregs result) {
    nt_access_uop *kept = nt_new(d->arena, nt_access_uop);
    *kept = access;
    nt_uop *uop = nt_add_uop(d, run);
    uop->access = kept;
    uop->stores = run == nt_uop_store;
    uop->dest = result.count ? result.vregs[0] : 0;
    nt_note_uses(d, access.offset, access.offset.bits == 64 ? NT_USE_ADDRESS : NT_USE_INDEX);
    nt_note_uses(d, access.extra, NT_USE_INDEX);
    if (access.align_mask && access.scale == 1)
        nt_note_uses(d, access.offset, NT_USE_ALIGNED);
    if (access.align_mask && access.extra_scale == 1)
        nt_note_uses(d, access.extra, NT_USE_ALIGNED);
    if (access.reach == NT_REACH_BUFFER)
        nt_note_uses(d, access.handle, NT_USE_INDEX);
}

nt_vregs nt_add_load(nt_decoder *d, nt_access_uop access) {
    nt_vregs result = nt_new_value(d, access.count, access.bits);
    uint32_t vreg;
    if (!fixed_vreg(d, &access, &vreg)) {
        emit_access(d, nt_uop_load, access, result);
        return result;
    }
    for (unsigned c = 0; c < access.count; c++)
        nt_add_copy(d, result.vregs[c], vreg + c * access.stride / 4, access.bits);
    return result;
}

void nt_add_store(nt_decoder *d, nt_access_uop access, nt_vregs value) {
    uint32_t vreg;
    access.value = value;
    if (!fixed_vreg(d, &access, &vreg)) {
        nt_note_uses(d, value, access.uses);
        emit_access(d, nt_uop_store, access, (nt_vregs){0});
        return;
    }
    for (unsigned c = 0; c < access.count; c++) {
        if (access.mask >> c & 1)
            nt_add_copy(d, vreg + c * access.stride / 4, value.vregs[c], access.bits);
    }
}

static unsigned uses_of_type(unsigned alu_type) {
    return nt_type_base(alu_type) == NT_TYPE_float ? NT_USE_FLOAT : 0;
}

static void finish_atomic(nt_decoder *d, nt_access_uop access, unsigned data) {
    bool swaps = access.atomic == NT_ATOMIC_cmpxchg || access.atomic == NT_ATOMIC_fcmpxchg;
    if (data + swaps >= d->instr->num_srcs) {
        nt_decode_opaque(d);
        return;
    }
    access.compare = nt_operand(d, data);
    access.value = nt_operand(d, data + swaps);
    access.blind = !d->instr->uses;
    if (nt_atomic_is_float(access.atomic))
        access.uses = NT_USE_FLOAT;
    access =
        shaped(access, NT_MIN(access.value.count, d->instr->num_components), access.value.bits);
    emit_access(d, nt_uop_atomic, access, nt_new_result(d));
}

void nt_finish_access(nt_decoder *d, nt_access_uop access, unsigned data) {
    const nt_instr *instr = d->instr;
    const nt_index *mask = nt_find_index(instr, NT_IDX_write_mask);
    unsigned flags = (unsigned)nt_index_value(instr, NT_IDX_access);
    access.mask = mask ? (uint16_t)mask->value : access.mask ?: UINT16_MAX;
    access.uses |= uses_of_type((unsigned)nt_index_value(instr, NT_IDX_dest_type));
    access.risky &= !(flags & NT_ACCESS_speculatable);
    if (nt_read_atomic_op(instr, &access.atomic)) {
        finish_atomic(d, access, data);
    } else if (nt_has_def(instr)) {
        access.frozen = nt_can_reorder(instr);
        nt_define(d, nt_add_load(d, shaped(access, instr->num_components, instr->bit_size)));
    } else {
        nt_vregs value = nt_operand(d, data);
        nt_add_store(d, shaped(access, value.count, value.bits), value);
    }
}

static void decode_through_pointer(nt_decoder *d) {
    const nt_instr *pointer = nt_src(d->instr, 0);
    const nt_deref *deref = nt_is_deref(pointer) ? nt_as_deref(pointer) : NULL;
    uint32_t modes = deref ? deref->modes : 0;
    nt_access_uop access = nt_pointer_access(nt_operand(d, 0), modes, 0, 0);
    access.uses = deref ? uses_of_type(deref->type->scalar) : 0;
    access.risky = modes & RISKY_MODES;
    bool stores_pointer = d->instr->op == NT_INTR_store_deref && nt_is_deref(nt_src(d->instr, 1));
    if (stores_pointer && modes & ~NT_LOCAL_MODES)
        nt_note_interface_use(d, NT_INTERFACE_POINTER, "a deref stored in memory", 0);
    nt_finish_access(d, access, 1);
}

static bool goes_through_pointer(const nt_instr *instr) {
    nt_span name = nt_span_of(nt_info(instr)->name);
    uint8_t atomic;
    return instr->op == NT_INTR_load_deref || instr->op == NT_INTR_store_deref ||
           (instr->op != NT_INTR_unknown &&
            (nt_span_starts(name, "interp_deref_at_") ||
             (nt_span_starts(name, "deref_atomic") && nt_read_atomic_op(instr, &atomic))));
}

bool nt_decode_pointer_access(nt_decoder *d) {
    if (!goes_through_pointer(d->instr))
        return false;
    decode_through_pointer(d);
    return true;
}

/* A name that is in no table gets a slot past all that Mesa has. Without a name, `base` is all. */
static unsigned slot_without_number(const nt_instr *instr, const nt_index *semantics) {
    enum { FIRST_SPARE = 160, SPARE = 89 };
    const char *name = semantics && semantics->text ? strchr(semantics->text, '=') : NULL;
    if (!name || nt_is_digit(name[1]))
        return (unsigned)nt_index_value(instr, NT_IDX_base);
    return FIRST_SPARE + nt_hash_bytes(name, strcspn(name, " ")) % SPARE;
}

bool nt_decode_slot_access(nt_decoder *d) {
    const nt_instr *instr = d->instr;
    nt_mem_space space = NT_SPACE_OUTPUT;
    bool has_vertex = false;
    switch (instr->op) {
    case NT_INTR_load_per_vertex_input:
    case NT_INTR_load_input_vertex: has_vertex = true; /* fall through */
    case NT_INTR_load_input:
    case NT_INTR_load_per_primitive_input:
    case NT_INTR_load_interpolated_input: space = NT_SPACE_INPUT; break;
    case NT_INTR_load_output:
    case NT_INTR_store_output: break;
    case NT_INTR_load_per_vertex_output:
    case NT_INTR_load_per_primitive_output:
    case NT_INTR_load_per_view_output:
    case NT_INTR_store_per_vertex_output:
    case NT_INTR_store_per_primitive_output:
    case NT_INTR_store_per_view_output: has_vertex = true; break;
    default: return false;
    }
    const nt_index *semantics = nt_find_index(instr, NT_IDX_io_semantics);
    int32_t io = semantics ? semantics->value : nt_io_pack(NT_IO_UNKNOWN_LOCATION, 1, 0);
    unsigned location = nt_io_location(io), flags = nt_io_flags(io);
    unsigned component = (unsigned)nt_index_value(instr, NT_IDX_component);
    if (location == NT_IO_UNKNOWN_LOCATION)
        location = slot_without_number(instr, semantics);
    /* The levels are compact arrays in one slot, whose index nir_lower_io leaves as the offset. */
    unsigned stage = d->shader->info.stage;
    bool is_tess_level = (stage == NT_STAGE_TESS_CTRL || stage == NT_STAGE_TESS_EVAL) &&
                         (location == NT_VARYING_SLOT_TESS_LEVEL_OUTER ||
                          location == NT_VARYING_SLOT_TESS_LEVEL_INNER);
    nt_access_uop access = {
        .offset = nt_operand(d, instr->num_srcs - 1),
        .extra = has_vertex ? nt_operand(d, instr->num_srcs - 2) : (nt_vregs){0},
        .base = (int64_t)location * NT_SLOT_BYTES + 4 * (int64_t)component +
                (flags & NT_IO_high_dvec2 ? NT_SLOT_BYTES : 0) +
                (flags & NT_IO_high_16bits ? 2 : 0) + (flags & NT_IO_dualsrc ? NT_VERTEX_BYTES : 0),
        .scale = is_tess_level ? 4 : NT_SLOT_BYTES,
        .extra_scale = NT_VERTEX_BYTES,
        .origin = nt_place_by_handle(d->env, space, 0),
        .reach = NT_REACH_PLACE,
        .stride = 4,
    };
    nt_note_slot(d, space, location, component);
    nt_note_naming(d, space, "slots", 0);
    nt_finish_access(d, access, 0);
    return true;
}
