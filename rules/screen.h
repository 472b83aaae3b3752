/* Two quick tests that a rule must pass before the matcher is given it. They cover what the
 * automaton cannot see and what fails nine of its candidates in ten: a variable that stands twice,
 * and a float predicate on an operand of the root. Passing says nothing; failing is final. */
#pragma once

#include "rules/rules.h"

typedef struct nt_screen {
    /* The float classes that the root's first two operands must lie within. */
    uint16_t floats[2];
    /* One value must stand this deep in each of these two operands. They are equal if none must. */
    uint8_t twin_srcs[2], twin_depths[2];
    uint16_t swaps; /* 1 if the first two operands may be the other way round */
} nt_screen;

/* By rule. */
const nt_screen *nt_build_screens(const nt_rule_set *set, nt_arena *arena);

/* An instruction that is being screened. Set the first two, and zero the rest. */
typedef struct nt_screened {
    const nt_instr *root;
    nt_ranges *ranges;
    uint16_t floats[2]; /* of the operands, once asked for */
} nt_screened;

/* Values stand for themselves by one bit of 64, so that a set of them is one word. */
static inline uint64_t nt_value_bit(const nt_instr *value) {
    return UINT64_C(1) << (value->id & 63);
}

static inline uint64_t nt_operand_bits(const nt_instr *value) {
    uint64_t set = 0;
    nt_foreach_operand(use, value)
        set |= nt_value_bit(use->def);
    return set;
}

/* The values that are `depth` steps below `value`, for a depth of 2 or more. */
uint64_t nt_values_below(const nt_instr *value, unsigned depth);

static inline uint64_t nt_twins_at(const nt_screen *screen, const nt_instr *root, unsigned side,
                                   unsigned swapped) {
    unsigned src = screen->twin_srcs[side], depth = screen->twin_depths[side];
    const nt_instr *value = nt_src(root, src < 2 ? src ^ swapped : src);
    return depth == 0   ? nt_value_bit(value)
           : depth == 1 ? nt_operand_bits(value)
                        : nt_values_below(value, depth);
}

static inline bool nt_operand_within(nt_screened *s, unsigned i, unsigned floats) {
    if (floats == NT_FLOAT_ANY)
        return true;
    const nt_use *use = &s->root->srcs[i];
    if (!s->floats[i])
        s->floats[i] =
            nt_range_of(s->ranges, use->def, use->swizzle, nt_alu_channels(s->root, i)).floats;
    return !(s->floats[i] & ~floats);
}

static inline bool nt_passes_screen(const nt_screen *screen, nt_screened *s) {
    for (unsigned swapped = 0; swapped <= screen->swaps; swapped++) {
        if ((screen->twin_srcs[0] == screen->twin_srcs[1] ||
             nt_twins_at(screen, s->root, 0, swapped) & nt_twins_at(screen, s->root, 1, swapped)) &&
            nt_operand_within(s, swapped, screen->floats[0]) &&
            nt_operand_within(s, !swapped, screen->floats[1]))
            return true;
    }
    return false;
}
