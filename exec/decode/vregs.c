/* Hands out vregs, appends micro-operations, and notes how values are used. */
#include "exec/decode/decoder.h"

void nt_cannot_run(nt_decoder *d, const char *reason) {
    if (!d->program->refusal) {
        d->program->refusal = reason;
        d->program->refused = d->instr;
    }
}

uint32_t nt_new_vregs(nt_decoder *d, uint64_t count) {
    uint32_t first = d->program->vregs.count;
    if (first + count > NT_MAX_VREGS) {
        nt_cannot_run(d, "it needs too much memory for each invocation");
        count = NT_MIN(count, 2 * (uint64_t)NT_MAX_COMPONENTS);
    }
    while (count--)
        nt_push(d->arena, &d->program->vregs, (nt_vreg_info){.def = d->instr});
    return first;
}

static nt_vregs spaced_value(nt_decoder *d, uint32_t first, unsigned spacing, unsigned count,
                             unsigned bits) {
    uint32_t *vregs = nt_raw_array(d->arena, uint32_t, count);
    for (unsigned c = 0; c < count; c++)
        vregs[c] = first + c * spacing;
    return (nt_vregs){vregs, count, bits};
}

nt_vregs nt_new_value(nt_decoder *d, unsigned count, unsigned bits) {
    unsigned spacing = nt_vregs_for(bits);
    return spaced_value(d, nt_new_vregs(d, (uint64_t)count * spacing), spacing, count, bits);
}

nt_vregs nt_scalar_value(nt_decoder *d, uint32_t vreg, unsigned bits) {
    return spaced_value(d, vreg, 0, 1, bits);
}

nt_vregs nt_undef_value(nt_decoder *d, unsigned count, unsigned bits) {
    uint32_t vreg = bits == 1    ? NT_VREG_UNDEF1
                    : bits == 8  ? NT_VREG_UNDEF8
                    : bits == 16 ? NT_VREG_UNDEF16
                                 : NT_VREG_UNDEF;
    return spaced_value(d, vreg, 0, count, bits);
}

uint32_t nt_constant_vreg(nt_decoder *d, uint64_t bits, unsigned size) {
    void **slot = nt_map_slot(&d->scratch, &d->constants[size == 64], bits);
    if (!*slot) {
        uint32_t vreg = nt_new_vregs(d, nt_vregs_for(size));
        for (unsigned half = 0; half < nt_vregs_for(size); half++)
            d->program->vregs.items[vreg + half] =
                (nt_vreg_info){.bits = (uint32_t)(bits >> 32 * half), .is_constant = true};
        *slot = (void *)(uintptr_t)vreg;
    }
    return (uint32_t)(uintptr_t)*slot;
}

nt_vregs nt_constant_value(nt_decoder *d, uint64_t bits, unsigned size) {
    return nt_scalar_value(d, nt_constant_vreg(d, bits, size), size);
}

bool nt_constant_of(const nt_decoder *d, nt_vregs value, uint64_t *bits) {
    *bits = 0;
    if (!value.count)
        return true;
    const nt_vreg_info *vreg = &d->program->vregs.items[value.vregs[0]];
    *bits = value.bits == 64 ? (uint64_t)vreg[1].bits << 32 | vreg->bits : vreg->bits;
    return vreg->is_constant;
}

nt_vregs nt_value_of(nt_decoder *d, const nt_instr *def) {
    nt_vregs value = d->frame->values[def->id];
    return value.count ? value : nt_undef_value(d, def->num_components, def->bit_size);
}

nt_vregs nt_operand(nt_decoder *d, unsigned i) {
    return nt_value_of(d, nt_src(d->instr, i));
}

void nt_define(nt_decoder *d, nt_vregs value) {
    if (value.count != d->instr->num_components || value.bits != d->instr->bit_size) {
        nt_cannot_run(d, "a value is read at another size than it was written");
        return;
    }
    d->frame->values[d->instr->id] = value;
}

nt_vregs nt_new_result(nt_decoder *d) {
    nt_vregs value = nt_new_value(d, d->instr->num_components, d->instr->bit_size);
    nt_define(d, value);
    return value;
}

nt_uop *nt_add_uop(nt_decoder *d, nt_uop_fn *run) {
    if (d->program->uops.count >= NT_MAX_UOPS)
        nt_cannot_run(d, "it is too long once its calls and copies are expanded");
    nt_push(d->arena, &d->program->uops, (nt_uop){run, run, .instr = d->instr});
    return &nt_last(&d->program->uops);
}

void nt_add_copy(nt_decoder *d, uint32_t dest, uint32_t src, unsigned bits) {
    for (unsigned half = 0; half < nt_vregs_for(bits); half++) {
        nt_uop *uop = nt_add_uop(d, nt_uop_copy);
        uop->track = nt_track_copy;
        uop->dest = dest + half;
        uop->src[0] = src + half;
        uop->imm = (uint32_t)nt_bit_mask(bits);
    }
    nt_note_flow(d, dest, src, UINT8_MAX);
}

nt_call_uop *nt_add_call(nt_decoder *d, nt_uop_fn *run) {
    const nt_instr *instr = d->instr;
    nt_call_uop *call = nt_new(d->arena, nt_call_uop);
    nt_vregs *srcs = nt_new_array(d->arena, nt_vregs, instr->num_srcs);
    for (unsigned i = 0; i < instr->num_srcs; i++) {
        srcs[i] = nt_operand(d, i);
        if (i < 32 && nt_is_deref(nt_src(instr, i)))
            call->pointers |= 1U << i;
    }
    call->srcs = srcs;
    call->num_srcs = instr->num_srcs;
    call->op = instr->op;
    if (nt_has_def(instr))
        call->result = nt_new_result(d);
    nt_add_uop(d, run)->call = call;
    return call;
}

void nt_note_uses(nt_decoder *d, nt_vregs value, unsigned uses) {
    for (unsigned c = 0; c < value.count; c++)
        d->program->vregs.items[value.vregs[c]].uses |= uses;
}

void nt_note_flow(nt_decoder *d, uint32_t from, uint32_t to, unsigned uses) {
    nt_push(&d->scratch, &d->flows, (nt_use_flow){from, to, uses});
}

/* Each round crosses one more back edge. The result only steers inputs, so a few will do. */
void nt_spread_uses(nt_decoder *d) {
    nt_vreg_info *vregs = d->program->vregs.items;
    for (unsigned round = 0; round < 3; round++) {
        for (uint32_t i = d->flows.count; i--;) {
            const nt_use_flow *flow = &d->flows.items[i];
            vregs[flow->to].uses |= vregs[flow->from].uses & flow->uses;
        }
    }
}

nt_interface_use *nt_note_interface_use(nt_decoder *d, nt_interface_use_kind kind, const char *what,
                                        uint64_t detail) {
    uint64_t key = nt_hash_combine(nt_hash_bytes(what, strlen(what)) + kind, detail);
    nt_interface_use **slot =
        (nt_interface_use **)nt_map_slot(d->arena, &d->program->interface_use_by_key, key);
    if (!*slot) {
        *slot = nt_new(d->arena, nt_interface_use);
        **slot = (nt_interface_use){.key = key, .what = what, .kind = kind};
        nt_push(d->arena, &d->program->interface_uses, *slot);
    }
    if (d->instr)
        nt_push(d->arena, &(*slot)->instrs, d->instr);
    return *slot;
}

void nt_note_size_query(nt_decoder *d) {
    nt_note_interface_use(d, NT_INTERFACE_SIZE, "a size query", 0);
}

void nt_note_naming(nt_decoder *d, nt_mem_space space, const char *what, uint64_t detail) {
    bool by_descriptor = d->has_descriptors && (space == NT_SPACE_UBO || space == NT_SPACE_SSBO);
    detail = nt_hash_combine(detail, 2 * space + by_descriptor);
    nt_note_interface_use(d, NT_INTERFACE_NAMING, what, detail)->space = space;
}

/* A driver may take a plain derivative for coarse, where the machine takes it for fine. */
void nt_note_derivative(nt_decoder *d, nt_vregs value) {
    nt_note_uses(d, value, NT_USE_FLOAT);
    if (strstr(nt_info(d->instr)->name, "coarse"))
        nt_note_interface_use(d, NT_INTERFACE_OPERATION, "a coarse derivative", 0)->counted = true;
    d->program->crosses_lanes = true;
}
