/* Works ranges out on demand, from the operands up, and remembers them.
 *
 * A value has one range for all its components, but constants and vecN are looked through, so that
 * a swizzle sees only what it reads. A value that is still being worked out, as round a loop, or
 * that lies too deep, may be anything. */
#include "ir/analysis/range.h"

#include "ir/query.h"

enum { MAX_DEPTH = 200 };

/* Whatever an entry was derived from has an entry too, which lets nt_ranges_forget stop early. */
typedef struct nt_range_entry {
    uint64_t ones;
    uint16_t floats;
    bool known;
} entry;

static nt_range channels_range(nt_ranges *ranges, const nt_instr *def, nt_swizzle swizzle,
                               unsigned channels, unsigned depth);

static entry *entry_of(nt_ranges *ranges, const nt_instr *def) {
    if (def->id >= ranges->capacity) {
        uint32_t capacity = NT_MAX(def->block->fn->num_ids + 64, 2 * ranges->capacity);
        entry *entries = nt_new_array(ranges->arena, entry, capacity);
        if (ranges->capacity)
            memcpy(entries, ranges->entries, ranges->capacity * sizeof(entry));
        ranges->entries = entries;
        ranges->capacity = capacity;
    }
    return &ranges->entries[def->id];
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

static nt_range derive(nt_ranges *ranges, const nt_instr *def, unsigned depth) {
    nt_range range = {0};
    if (nt_is_phi(def)) {
        nt_foreach_operand(use, def) {
            range = nt_range_union(range, channels_range(ranges, use->def, NT_IDENTITY,
                                                         def->num_components, depth + 1));
        }
        return def->num_srcs ? range : nt_range_any(def->bit_size);
    }
    if (nt_is_vec_or_mov(def)) {
        for (unsigned i = 0; i < def->num_srcs; i++)
            range = nt_range_union(range, operand_range(ranges, def, i, depth));
        return range;
    }
    nt_range_operands operands = {.src_size = nt_src(def, 0)->bit_size, .dest_size = def->bit_size};
    for (unsigned i = 0; i < def->num_srcs; i++) {
        operands.srcs[i] =
            nt_src(def, i)->bit_size == 1 ? nt_range_any(1) : operand_range(ranges, def, i, depth);
    }
    if (def->num_srcs > 1)
        describe_second(def, &operands);
    return nt_range_transfer(def->op, &operands);
}

static nt_range whole_range(nt_ranges *ranges, const nt_instr *def, unsigned depth) {
    nt_range range = nt_range_any(def->bit_size);
    bool derivable = nt_is_phi(def) ||
                     (nt_is_alu(def) && (nt_range_understands(def->op) || nt_is_vec_or_mov(def)));
    if (!derivable || depth > MAX_DEPTH)
        return range;
    entry *cached = entry_of(ranges, def);
    if (cached->known)
        return (nt_range){cached->ones, cached->floats};
    *cached = (entry){range.ones, range.floats, true};
    range = derive(ranges, def, depth);
    *entry_of(ranges, def) = (entry){range.ones, range.floats, true};
    return range;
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
    if (def->id >= ranges->capacity || !ranges->entries[def->id].known)
        return false;
    ranges->entries[def->id].known = false;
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
