/* Works ranges out on demand, from the operands up, and remembers them.
 *
 * A value has one range for all its components, but constants and vecN are looked through, so that
 * a swizzle sees only what it reads. A value that is still being worked out, as round a loop, or
 * that lies too deep, may be anything. */
#include "ir/analysis/range.h"

#include "ir/query.h"

enum { MAX_DEPTH = 200, KNOWN = NT_FLOAT_ANY + 1 };

static nt_range channels_range(nt_ranges *ranges, const nt_instr *def, nt_swizzle swizzle,
                               unsigned channels, unsigned depth);

static void make_room(nt_ranges *ranges, uint32_t num_ids) {
    uint32_t capacity = num_ids + num_ids / 2 + 16;
    uint16_t *floats = nt_new_array(ranges->arena, uint16_t, capacity);
    uint64_t *ones = nt_raw_array(ranges->arena, uint64_t, capacity);
    if (ranges->capacity) {
        memcpy(floats, ranges->floats, ranges->capacity * sizeof *floats);
        memcpy(ones, ranges->ones, ranges->capacity * sizeof *ones);
    }
    *ranges = (nt_ranges){ranges->arena, floats, ones, capacity};
}

static nt_range remember(nt_ranges *ranges, const nt_instr *def, nt_range range) {
    ranges->floats[def->id] = range.floats | KNOWN;
    ranges->ones[def->id] = range.ones;
    return range;
}

/* Whether a float of which nothing is known, as any operand, leaves next to nothing to know of the
 * result. Most arithmetic is such, and giving up there spares the walk over the other operands. */
static bool spreads_ignorance(const nt_instr *alu) {
    switch (alu->op) {
    case NT_ALU_fneg:
    case NT_ALU_fadd:
    case NT_ALU_fsub: return true;
    case NT_ALU_fmul:
    case NT_ALU_ffma:
    case NT_ALU_ffma_weak:
    case NT_ALU_fmad:
    case NT_ALU_fdot2:
    case NT_ALU_fdot3:
    case NT_ALU_fdot4: return nt_src(alu, 0) != nt_src(alu, 1);
    default: return false;
    }
}

static nt_range operand_range(nt_ranges *ranges, const nt_instr *alu, unsigned i, unsigned depth) {
    return channels_range(ranges, nt_src(alu, i), alu->srcs[i].swizzle, nt_alu_channels(alu, i),
                          depth + 1);
}

static void describe_second(const nt_instr *alu, nt_range_operands *operands) {
    const nt_use *first = &alu->srcs[0], *second = &alu->srcs[1];
    unsigned channels = nt_alu_channels(alu, 1);
    operands->same =
        first->def == second->def && nt_swizzles_equal(first->swizzle, second->swizzle, channels);
    if (!nt_is_const(second->def))
        return;
    const uint64_t *values = nt_const_values(second->def);
    operands->second = values[nt_swizzle_at(second->swizzle, 0)];
    operands->second_known = true;
    for (unsigned i = 1; i < channels; i++)
        operands->second_known &= values[nt_swizzle_at(second->swizzle, i)] == operands->second;
}

static nt_range phi_range(nt_ranges *ranges, const nt_instr *phi, unsigned depth) {
    nt_range range = {0}, any = nt_range_any(phi->bit_size);
    for (unsigned i = 0; i < phi->num_srcs && !nt_range_within(any, range); i++) {
        range = nt_range_union(range, channels_range(ranges, nt_src(phi, i), NT_IDENTITY,
                                                     phi->num_components, depth + 1));
    }
    return phi->num_srcs ? range : any;
}

static nt_range derive(nt_ranges *ranges, const nt_instr *def, unsigned depth) {
    if (nt_is_phi(def))
        return phi_range(ranges, def, depth);
    if (nt_is_vec_or_mov(def)) {
        nt_range range = {0};
        for (unsigned i = 0; i < def->num_srcs; i++)
            range = nt_range_union(range, operand_range(ranges, def, i, depth));
        return range;
    }
    bool spreads = spreads_ignorance(def);
    if (!spreads && !nt_range_understands(def->op))
        return nt_range_any(def->bit_size);
    nt_range_operands operands = {.src_size = nt_src(def, 0)->bit_size, .dest_size = def->bit_size};
    for (unsigned i = 0; i < def->num_srcs; i++) {
        operands.srcs[i] =
            nt_src(def, i)->bit_size == 1 ? nt_range_any(1) : operand_range(ranges, def, i, depth);
        if (spreads && operands.srcs[i].floats == NT_FLOAT_ANY)
            return nt_range_any(def->bit_size);
    }
    if (def->num_srcs > 1)
        describe_second(def, &operands);
    return nt_range_transfer(def->op, &operands);
}

static nt_range whole_range(nt_ranges *ranges, const nt_instr *def, unsigned depth) {
    if ((!nt_is_alu(def) && !nt_is_phi(def)) || depth > MAX_DEPTH)
        return nt_range_any(def->bit_size);
    if (def->id >= ranges->capacity)
        make_room(ranges, def->block->fn->num_ids);
    if (ranges->floats[def->id])
        return (nt_range){ranges->ones[def->id], ranges->floats[def->id] & NT_FLOAT_ANY};
    remember(ranges, def, nt_range_any(def->bit_size));
    return remember(ranges, def, derive(ranges, def, depth));
}

static nt_range channels_range(nt_ranges *ranges, const nt_instr *def, nt_swizzle swizzle,
                               unsigned channels, unsigned depth) {
    nt_range range = {0};
    if (nt_is_const(def)) {
        for (unsigned i = 0; i < channels; i++) {
            uint64_t bits = nt_const_values(def)[nt_swizzle_at(swizzle, i)];
            range = nt_range_union(range, nt_range_of_value(bits, def->bit_size));
        }
        return range;
    }
    nt_range whole = whole_range(ranges, def, depth);
    if (depth > MAX_DEPTH || def->num_srcs < 2 || !nt_is_vec_or_mov(def))
        return whole;
    for (unsigned i = 0; i < channels; i++) {
        const nt_use *part = &def->srcs[nt_swizzle_at(swizzle, i)];
        range =
            nt_range_union(range, nt_is_const(part->def)
                                      ? channels_range(ranges, part->def, part->swizzle, 1, depth)
                                      : whole_range(ranges, part->def, depth + 1));
    }
    return range;
}

nt_range nt_range_of(nt_ranges *ranges, const nt_instr *def, nt_swizzle swizzle,
                     unsigned channels) {
    return channels_range(ranges, def, swizzle, channels, 0);
}

static bool drop(nt_ranges *ranges, const nt_instr *def) {
    if (def->id >= ranges->capacity || !ranges->floats[def->id])
        return false;
    ranges->floats[def->id] = 0;
    return true;
}

void nt_ranges_forget(nt_ranges *ranges, const nt_instr *def) {
    /* The users of `def` are visited even if it has no entry: its replacement may tell more. */
    for (drop(ranges, def); def; def = ranges->stale.count ? nt_pop(&ranges->stale) : NULL) {
        nt_foreach_use(use, def) {
            if (drop(ranges, use->user))
                nt_push(ranges->arena, &ranges->stale, use->user);
        }
    }
}
