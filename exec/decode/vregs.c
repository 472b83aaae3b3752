/* Hands out rows, appends micro-operations, and notes how values are used. */
#include "exec/decode/decoder.h"

void nt_cannot_run(nt_decoder *d, const char *reason) {
    if (!d->program->refusal) {
        d->program->refusal = reason;
        d->program->refused = d->instr;
    }
}

uint32_t nt_new_rows(nt_decoder *d, uint64_t count) {
    uint32_t first = d->program->rows.count;
    if (first + count > NT_MAX_ROWS) {
        nt_cannot_run(d, "it needs too much memory for each invocation");
        count = NT_MIN(count, 2 * (uint64_t)NT_MAX_COMPONENTS);
    }
    while (count--)
        nt_push(d->arena, &d->program->rows, (nt_row_info){0});
    return first;
}

static nt_rows spaced_value(nt_decoder *d, uint32_t first, unsigned spacing, unsigned count,
                            unsigned bits) {
    uint32_t *rows = nt_raw_array(d->arena, uint32_t, count);
    for (unsigned c = 0; c < count; c++)
        rows[c] = first + c * spacing;
    return (nt_rows){rows, count, bits};
}

nt_rows nt_new_value(nt_decoder *d, unsigned count, unsigned bits) {
    unsigned spacing = nt_rows_for(bits);
    return spaced_value(d, nt_new_rows(d, (uint64_t)count * spacing), spacing, count, bits);
}

nt_rows nt_scalar_value(nt_decoder *d, uint32_t row, unsigned bits) {
    return spaced_value(d, row, 0, 1, bits);
}

nt_rows nt_junk_value(nt_decoder *d, unsigned count, unsigned bits) {
    uint32_t row = bits == 1    ? NT_ROW_JUNK1
                   : bits == 8  ? NT_ROW_JUNK8
                   : bits == 16 ? NT_ROW_JUNK16
                                : NT_ROW_JUNK;
    return spaced_value(d, row, 0, count, bits);
}

uint32_t nt_constant_row(nt_decoder *d, uint64_t bits, unsigned size) {
    void **slot = nt_map_slot(&d->scratch, &d->constants[size == 64], bits);
    if (!*slot) {
        uint32_t row = nt_new_rows(d, nt_rows_for(size));
        for (unsigned half = 0; half < nt_rows_for(size); half++)
            d->program->rows.items[row + half] =
                (nt_row_info){(uint32_t)(bits >> 32 * half), .is_constant = true};
        *slot = (void *)(uintptr_t)row;
    }
    return (uint32_t)(uintptr_t)*slot;
}

nt_rows nt_constant_value(nt_decoder *d, uint64_t bits, unsigned size) {
    return nt_scalar_value(d, nt_constant_row(d, bits, size), size);
}

bool nt_constant_of(const nt_decoder *d, nt_rows value, uint64_t *bits) {
    *bits = 0;
    if (!value.count)
        return true;
    const nt_row_info *row = &d->program->rows.items[value.rows[0]];
    *bits = value.bits == 64 ? (uint64_t)row[1].bits << 32 | row->bits : row->bits;
    return row->is_constant;
}

nt_rows nt_value_of(nt_decoder *d, const nt_instr *def) {
    nt_rows value = d->frame->values[def->id];
    return value.count ? value : nt_junk_value(d, def->num_components, def->bit_size);
}

nt_rows nt_operand(nt_decoder *d, unsigned i) {
    return nt_value_of(d, nt_src(d->instr, i));
}

void nt_define(nt_decoder *d, nt_rows value) {
    if (value.count != d->instr->num_components || value.bits != d->instr->bit_size) {
        nt_cannot_run(d, "a value is read at another size than it was written");
        return;
    }
    d->frame->values[d->instr->id] = value;
}

nt_rows nt_new_result(nt_decoder *d) {
    nt_rows value = nt_new_value(d, d->instr->num_components, d->instr->bit_size);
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
    for (unsigned half = 0; half < nt_rows_for(bits); half++) {
        nt_uop *uop = nt_add_uop(d, nt_run_copy);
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
    nt_rows *srcs = nt_new_array(d->arena, nt_rows, instr->num_srcs);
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

void nt_note_uses(nt_decoder *d, nt_rows value, unsigned uses) {
    for (unsigned c = 0; c < value.count; c++)
        d->program->rows.items[value.rows[c]].uses |= uses;
}

void nt_note_flow(nt_decoder *d, uint32_t from, uint32_t to, unsigned uses) {
    nt_push(&d->scratch, &d->flows, (nt_use_flow){from, to, uses});
}

/* Each round crosses one more back edge. The result only steers inputs, so a few will do. */
void nt_spread_uses(nt_decoder *d) {
    nt_row_info *rows = d->program->rows.items;
    for (unsigned round = 0; round < 3; round++) {
        for (uint32_t i = d->flows.count; i--;) {
            const nt_use_flow *flow = &d->flows.items[i];
            rows[flow->to].uses |= rows[flow->from].uses & flow->uses;
        }
    }
}

nt_trait *nt_note_trait(nt_decoder *d, nt_trait_kind kind, const char *what, uint64_t detail) {
    uint64_t key = nt_hash_combine(nt_hash_bytes(what, strlen(what)) + kind, detail);
    nt_trait **slot = (nt_trait **)nt_map_slot(d->arena, &d->program->trait_by_key, key);
    if (!*slot) {
        *slot = nt_new(d->arena, nt_trait);
        **slot = (nt_trait){key, what, .kind = kind};
        nt_push(d->arena, &d->program->traits, *slot);
    }
    (*slot)->count++;
    return *slot;
}

void nt_note_size_query(nt_decoder *d) {
    nt_note_trait(d, NT_TRAIT_SIZE, "a size query", 0);
}

void nt_note_naming(nt_decoder *d, nt_realm realm, const char *what, uint64_t detail) {
    bool by_descriptor = d->has_descriptors && (realm == NT_REALM_UBO || realm == NT_REALM_SSBO);
    detail = nt_hash_combine(detail, 2 * realm + by_descriptor);
    nt_note_trait(d, NT_TRAIT_NAMING, what, detail)->realm = realm;
}
