/* Turns the intrinsics that reach memory into loads, stores and atomics. */
#include "exec/decode/decoder.h"
#include "exec/models/accesses.h"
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
    access.mask = mask ? (uint16_t)mask->value : UINT16_MAX;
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

/* The index of a record is taken to step over more than any offset within one. */
enum { RECORD_BYTES = 1 << 12 };

static const struct {
    uint8_t reach, space;
} memories[] = {
    [NT_MEMORY_UBO] = {NT_REACH_BUFFER, NT_SPACE_UBO},
    [NT_MEMORY_SSBO] = {NT_REACH_BUFFER, NT_SPACE_SSBO},
    [NT_MEMORY_SHARED] = {NT_REACH_SHARED},
    [NT_MEMORY_SCRATCH] = {NT_REACH_PRIVATE},
    [NT_MEMORY_PUSH] = {NT_REACH_PLACE, NT_SPACE_PUSH},
    [NT_MEMORY_UNIFORM] = {NT_REACH_PLACE, NT_SPACE_UNIFORM},
    [NT_MEMORY_CONSTANT] = {NT_REACH_PLACE, NT_SPACE_CONSTANT},
    [NT_MEMORY_TASK_PAYLOAD] = {NT_REACH_PLACE, NT_SPACE_MEMORY},
    [NT_MEMORY_GLOBAL] = {NT_REACH_PLACE, NT_SPACE_GLOBAL},
};

static nt_vregs joined_halves(nt_decoder *d, nt_vregs halves) {
    return nt_add_alu(d, NT_ALU_pack_64_2x32_split, nt_scalar_value(d, halves.vregs[0], 32),
                      nt_scalar_value(d, halves.vregs[1], 32));
}

static nt_access_uop address_by_columns(nt_decoder *d, const nt_access_info *info) {
    nt_address_formula formula = nt_address_formula_of(d->instr, info);
    nt_access_uop access = {.offset = nt_operand(d, (unsigned)info->offset_src),
                            .base = formula.base,
                            .scale = formula.offset_scale,
                            .extra_scale = formula.extra_scale,
                            .reach = memories[info->memory].reach,
                            .space = memories[info->memory].space};
    if (access.offset.count == 2 && access.offset.bits == 32)
        access.offset = joined_halves(d, access.offset);
    if (info->handle_src != NT_NO_SRC)
        access.handle = nt_operand(d, (unsigned)info->handle_src);
    if (info->extra_src != NT_NO_SRC)
        access.extra = nt_operand(d, (unsigned)info->extra_src);
    if (formula.extra_is_signed)
        access.extra = nt_add_alu(d, NT_ALU_i2i64, access.extra, access.extra);
    if (info->is_indexed) {
        access.offset = nt_add_alu(d, NT_ALU_iadd, access.offset, access.extra);
        access.extra = nt_operand(d, (unsigned)info->extra_src + 1);
        access.extra_scale = RECORD_BYTES;
    }
    return access;
}

/* A hand-written access has an alignment whether or not its author meant one. */
static void note_alignment(const nt_decoder *d, const nt_access_info *info, nt_access_uop *access) {
    uint32_t align_mul = info->kind == NT_ACCESS_KIND_ATOMIC
                             ? nt_scalar_bytes(d->instr->bit_size)
                             : (uint32_t)nt_index_value(d->instr, NT_IDX_align_mul);
    if (!access->risky || !align_mul || nt_is_hand_written(d->shader))
        return;
    access->align_mask = NT_MIN(align_mul, NT_SLOT_BYTES) - 1;
    access->align = nt_index_value(d->instr, NT_IDX_align_offset) & access->align_mask;
}

/* Each component that does not lie wholly below the bound is zero. */
static void apply_bound(nt_decoder *d, const nt_access_info *info) {
    nt_vregs loaded = nt_value_of(d, d->instr), offset = nt_operand(d, (unsigned)info->extra_src);
    nt_vregs bound = nt_operand(d, (unsigned)info->extra_src + 1);
    nt_vregs room = nt_add_alu(d, NT_ALU_usub_sat, bound, offset);
    nt_op to_size = loaded.bits == 8    ? NT_ALU_b2i8
                    : loaded.bits == 16 ? NT_ALU_b2i16
                    : loaded.bits == 32 ? NT_ALU_b2i32
                                        : NT_ALU_b2i64;
    uint32_t *vregs = nt_raw_array(d->arena, uint32_t, loaded.count);
    for (unsigned c = 0; c < loaded.count; c++) {
        nt_vregs end = nt_constant_value(d, (c + 1) * (uint64_t)loaded.bits / 8, room.bits);
        nt_vregs fits = nt_add_alu(d, NT_ALU_uge, room, end);
        nt_vregs part = nt_scalar_value(d, loaded.vregs[c], loaded.bits);
        vregs[c] = nt_add_alu(d, NT_ALU_imul, part, nt_add_alu(d, to_size, fits, fits)).vregs[0];
    }
    loaded.vregs = vregs;
    nt_define(d, loaded);
}

static void decode_by_offset(nt_decoder *d, const nt_access_info *info) {
    const nt_instr *instr = d->instr;
    nt_access_uop access = address_by_columns(d, info);
    if (access.reach == NT_REACH_PRIVATE) {
        access.origin = d->scratch_origin;
        access.size = d->scratch_bytes;
    } else if (access.reach == NT_REACH_SHARED) {
        access.size = d->explicit_shared_bytes;
    } else if (info->is_apart) {
        nt_span name = nt_span_of(nt_info(instr)->name);
        nt_span_take(&name, "load_");
        access.origin = nt_place_by_name(d->env, access.space, name);
        nt_note_naming(d, access.space, "offsets", instr->op);
    } else {
        access.origin = nt_place_by_handle(d->env, access.space, 0);
        access.risky = access.reach == NT_REACH_BUFFER ||
                       (access.space == NT_SPACE_GLOBAL && !info->is_bounded);
        nt_note_naming(d, access.space, info->is_bounded ? "bounded offsets" : "offsets",
                       access.handle.count);
        note_alignment(d, info, &access);
    }
    /* How much such a load covers is for the driver to say, so it may not be split or merged. */
    if (instr->op == NT_INTR_load_uniform)
        nt_note_interface_use(d, NT_INTERFACE_OPERATION, "load_uniform", 0)->counted = true;
    nt_finish_access(d, access, (unsigned)NT_MAX(info->value_src, 0));
    if (info->is_bounded && instr->bit_size != 1)
        apply_bound(d, info);
}

static bool goes_through_pointer(const nt_instr *instr) {
    nt_span name = nt_span_of(nt_info(instr)->name);
    uint8_t atomic;
    return instr->op == NT_INTR_load_deref || instr->op == NT_INTR_store_deref ||
           (instr->op != NT_INTR_unknown &&
            (nt_span_starts(name, "interp_deref_at_") ||
             (nt_span_starts(name, "deref_atomic") && nt_read_atomic_op(instr, &atomic))));
}

bool nt_decode_access(nt_decoder *d) {
    const nt_access_info *info = nt_access_of(d->instr);
    if (info)
        decode_by_offset(d, info);
    else if (goes_through_pointer(d->instr))
        decode_through_pointer(d);
    else
        return false;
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
