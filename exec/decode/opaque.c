/* Decodes system values, and the operations of which only the name and the flags are known. */
#include "exec/decode/decoder.h"
#include "utils/span.h"

enum { MAX_POINTEE_BYTES = 4096 };

/* The name, and a number for the indices that can change the result. */
static uint32_t place_of(nt_decoder *d, nt_mem_space space, const char *name) {
    uint32_t place = nt_place_by_name(d->env, space, nt_span_of(name));
    if (d->instr->kind != NT_KIND_INTRINSIC)
        return place;
    const nt_intrinsic *intrinsic = nt_as_intrinsic(d->instr);
    uint64_t hash = 0;
    for (uint32_t i = 0; i < intrinsic->num_indices; i++) {
        const nt_index *index = &intrinsic->indices[i];
        switch (index->key) {
        case NT_IDX_access:
        case NT_IDX_src_access:
        case NT_IDX_dst_access:
        case NT_IDX_align_mul:
        case NT_IDX_align_offset:
        case NT_IDX_range:
        case NT_IDX_range_base: continue;
        default: break;
        }
        if (index->text || index->value)
            hash = nt_hash_combine(hash + index->key, nt_hash_index(index));
    }
    return hash ? nt_place_element(d->env, place, hash >> 40) : place;
}

static bool is_per_invocation(const nt_op_info *info) {
    return info->uniformity == NT_UNIFORM_NEVER || info->uniformity == NT_UNIFORM_SPECIAL;
}

static const char *sysval_name(const char *name) {
    nt_span rest = nt_span_of(name);
    nt_span_take(&rest, "load_");
    return rest.text;
}

static bool holds_fields(const nt_instr *read) {
    if (read->kind != NT_KIND_INTRINSIC || !(nt_info(read)->flags & NT_VENDOR) ||
        nt_index_value(read, NT_IDX_arg_upper_bound_u32_amd))
        return false;
    nt_foreach_use(use, read) {
        nt_op op = use->user->op;
        if (op == NT_ALU_ubfe || op == NT_ALU_ushr || op == NT_ALU_iand ||
            op == NT_ALU_extract_u8 || op == NT_ALU_extract_u16)
            return true;
    }
    return false;
}

nt_vregs nt_add_sysval(nt_decoder *d, nt_op op, const char *name, unsigned count, unsigned bits) {
    if (op == NT_INTR_load_frag_coord) {
        nt_note_slot(d, NT_SPACE_INPUT, NT_VARYING_SLOT_POS, 0);
        uint32_t at = nt_pointer(NT_POINTER_INPUT, (uint64_t)NT_VARYING_SLOT_POS * NT_SLOT_BYTES);
        return nt_add_load(
            d, nt_pointer_access(nt_constant_value(d, at, 32), NT_MODE_shader_in, count, bits));
    }
    bool has_vreg = op != NT_INTR_unknown && op != NT_SYSVAL_INSTANCE_INDEX;
    name = has_vreg ? nt_op_infos[op].name : name;
    nt_call_uop *call = nt_new(d->arena, nt_call_uop);
    *call = (nt_call_uop){.result = nt_new_value(d, count, bits), .op = op, .is_pure = true};
    bool modelled = nt_is_modelled_sysval(op, d->shader->info.stage);
    nt_add_uop(d, modelled ? nt_uop_sysval : nt_uop_opaque)->call = call;
    if (!modelled) {
        call->place = place_of(d, NT_SPACE_SYSVAL, sysval_name(name));
        call->per_invocation = !has_vreg || is_per_invocation(&nt_op_infos[op]);
        call->uses = holds_fields(d->instr) ? NT_USE_FIELDS : NT_USE_TAME;
        nt_note_interface_use(d, NT_INTERFACE_SYSVAL, name, nt_place_at(d->env, call->place)->hash);
    } else if (nt_driver_may_fix(op)) {
        nt_note_interface_use(d, NT_INTERFACE_FIXED, name, 0);
    }
    if (modelled && strstr(name, "subgroup"))
        nt_note_interface_use(d, NT_INTERFACE_SUBGROUP, name, 0);
    return call->result;
}

/* These give a value that follows from that of their one operand, whatever their table says. */
static bool is_function_of_operands(const nt_instr *instr) {
    return instr->op == NT_INTR_convert_alu_types || nt_info(instr)->kind == NT_KIND_ALU ||
           (instr->num_srcs && nt_info(instr)->uniformity != NT_UNIFORM_SPECIAL);
}

/* A pointer to where operand `i` of this effect has its pointee, outside the shader. */
static uint32_t outside_pointee(nt_decoder *d, nt_mem_space space, const char *name, unsigned i) {
    uint32_t vreg = nt_new_vregs(d, 1);
    nt_uop *uop = nt_add_uop(d, nt_uop_effect_pointer);
    uop->dest = vreg;
    uop->imm = nt_place_element(d->env, nt_place_by_name(d->env, space, nt_span_of(name)), i);
    return vreg;
}

/* A callee or another shader sees the locals that it is given, and may change them. Of other
 * operations it is not known which pointees they read and which they write. */
static void exchange_pointees(nt_decoder *d, const char *name) {
    const nt_instr *instr = d->instr;
    bool writes = instr->kind == NT_KIND_CALL || instr->op == NT_INTR_trace_ray ||
                  instr->op == NT_INTR_execute_callable;
    for (unsigned i = 0; i < instr->num_srcs; i++) {
        const nt_instr *deref = nt_src(instr, i);
        if (!nt_is_deref(deref) || nt_as_deref(deref)->modes & ~(NT_LOCAL_MODES | NT_MODE_shared))
            continue;
        if ((!writes && instr->op != NT_INTR_printf) ||
            nt_as_deref(deref)->modes & NT_MODE_shared ||
            nt_size_of(d->layouts, nt_as_deref(deref)->type) > MAX_POINTEE_BYTES) {
            *nt_map_slot(d->arena, &d->program->unseen_pointees, (uintptr_t)instr) = d->program;
            continue;
        }
        uint32_t local = nt_operand(d, i).vregs[0];
        nt_copy_pointee(d, deref, outside_pointee(d, NT_SPACE_EFFECT, name, i), local);
        if (writes)
            nt_copy_pointee(d, deref, local, outside_pointee(d, NT_SPACE_PAYLOAD, name, i));
        nt_note_interface_use(d, NT_INTERFACE_OPERATION, name,
                              nt_size_of(d->layouts, nt_as_deref(deref)->type) + i);
    }
}

void nt_decode_opaque(nt_decoder *d) {
    const nt_instr *instr = d->instr;
    const nt_op_info *info = nt_info(instr);
    bool is_call = instr->kind == NT_KIND_CALL;
    const char *name = is_call ? nt_as_call(instr)->callee->name : info->name;
    bool is_effect = is_call || !nt_can_eliminate(instr);
    bool is_pure = !is_effect && (info->kind == NT_KIND_ALU || nt_can_reorder(instr));
    if (is_pure && !instr->num_srcs && instr->op != NT_INTR_unknown && nt_has_def(instr)) {
        nt_define(d, nt_add_sysval(d, instr->op, name, instr->num_components, instr->bit_size));
        return;
    }
    nt_call_uop *call = nt_add_call(d, nt_uop_opaque);
    call->is_effect = is_effect;
    call->is_pure = is_pure;
    call->per_invocation = is_per_invocation(info) && !(is_pure && is_function_of_operands(instr));
    call->place = place_of(d, NT_SPACE_OPAQUE, name);
    call->trail = place_of(d, NT_SPACE_EFFECT, name);
    uint64_t shape = nt_place_at(d->env, call->place)->hash;
    for (unsigned i = 0; i < instr->num_srcs; i++)
        shape = nt_hash_combine(shape, call->srcs[i].count + 32U * call->srcs[i].bits);
    nt_note_interface_use(d, NT_INTERFACE_OPAQUE, name, shape + instr->bit_size)->counted =
        !is_pure;
    exchange_pointees(d, name);
}
