/* Decodes the loads, stores and atomics that exec/models/accesses.tsv describes. */
#include "exec/decode/decoder.h"
#include "utils/span.h"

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

bool nt_decode_offset_access(nt_decoder *d) {
    const nt_instr *instr = d->instr;
    const nt_access_info *info = nt_access_of(instr);
    if (!info)
        return false;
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
    return true;
}
