/* How a micro-operation reads and writes the lanes of vregs. */
#pragma once

#include "exec/machine/machine.h"

#define nt_foreach_lane(lane, mask)                                                                \
    for (uint64_t lane##_left = (mask), lane;                                                      \
         lane##_left && (lane = (uint64_t)__builtin_ctzll(lane##_left), 1);                        \
         lane##_left &= lane##_left - 1)

static inline unsigned nt_first_lane(uint64_t mask) {
    return (unsigned)__builtin_ctzll(mask);
}

static inline uint32_t *nt_vreg(const nt_machine *m, uint32_t vreg) {
    return m->vregs + (size_t)vreg * m->width;
}

static inline nt_shadow *nt_shadow_vreg(const nt_machine *m, uint32_t vreg) {
    return m->shadows + (size_t)vreg * m->width;
}

static inline nt_exec_value nt_lane_get_word(const nt_machine *m, uint32_t vreg, unsigned lane) {
    uint32_t bits = nt_vreg(m, vreg)[lane];
    return m->tracking ? nt_with_shadow(bits, nt_shadow_vreg(m, vreg)[lane]) : nt_known(bits);
}

static inline void nt_lane_set_word(nt_machine *m, uint32_t vreg, unsigned lane,
                                    nt_exec_value word) {
    nt_vreg(m, vreg)[lane] = (uint32_t)word.bits;
    if (m->tracking)
        nt_shadow_vreg(m, vreg)[lane] = nt_shadow_of(word);
}

static inline bool nt_lanes_are_alike(const nt_machine *m, uint32_t vreg, unsigned a, unsigned b) {
    if (nt_vreg(m, vreg)[a] != nt_vreg(m, vreg)[b])
        return false;
    if (!m->tracking)
        return true;
    nt_shadow x = nt_shadow_vreg(m, vreg)[a], y = nt_shadow_vreg(m, vreg)[b];
    return x.unknown == y.unknown && x.error == y.error && x.flags == y.flags &&
           x.float_size == y.float_size;
}

static inline nt_exec_value nt_lane_get(const nt_machine *m, uint32_t vreg, unsigned bits,
                                        unsigned lane) {
    nt_exec_value low = nt_lane_get_word(m, vreg, lane);
    if (bits != 64)
        return low;
    nt_exec_value high = nt_lane_get_word(m, vreg + 1, lane);
    return m->tracking ? nt_join_halves(low, high) : nt_known(high.bits << 32 | low.bits);
}

static inline void nt_lane_set(nt_machine *m, uint32_t vreg, unsigned bits, unsigned lane,
                               nt_exec_value n) {
    if (bits == 64) {
        nt_lane_set_word(m, vreg, lane, nt_half_of(n, 0));
        nt_lane_set_word(m, vreg + 1, lane, nt_half_of(n, 1));
    } else {
        n.bits &= nt_bit_mask(bits);
        n.unknown &= nt_bit_mask(bits);
        nt_lane_set_word(m, vreg, lane, n);
    }
}

static inline nt_exec_value nt_component(const nt_machine *m, nt_vregs value, unsigned c,
                                         unsigned lane) {
    return nt_lane_get(m, value.vregs[c], value.bits, lane);
}

/* Adds what is not known of `number` to `taint`. */
static inline void nt_add_taint(nt_exec_value *taint, nt_exec_value number) {
    number = nt_error_to_bits(number);
    taint->unknown |= number.unknown;
    taint->flags |= number.flags;
}

/* A component as an integer, or 0 if there is none; what is not known of it is added to `taint`. */
static inline uint64_t nt_integer(const nt_machine *m, nt_vregs value, unsigned c, unsigned lane,
                                  nt_exec_value *taint) {
    if (c >= value.count)
        return 0;
    if (!m->tracking) {
        const uint32_t *low = nt_vreg(m, value.vregs[c]) + lane;
        return value.bits == 64 ? (uint64_t)low[m->width] << 32 | *low : *low;
    }
    nt_exec_value number = nt_component(m, value, c, lane);
    nt_add_taint(taint, number);
    return number.bits;
}

/* `number`, or all of it unknown if there is any `taint`. */
static inline nt_exec_value nt_tainted(nt_exec_value number, unsigned bits, nt_exec_value taint) {
    if (taint.unknown)
        number = (nt_exec_value){number.bits, nt_bit_mask(bits)};
    number.flags |= taint.flags & NT_SHADOW_UNDEFINED;
    return number;
}

static inline void nt_set_result(nt_machine *m, const nt_call_uop *call, unsigned c, unsigned lane,
                                 nt_exec_value number, nt_exec_value taint) {
    nt_vregs result = call->result;
    nt_lane_set(m, result.vregs[c], result.bits, lane, nt_tainted(number, result.bits, taint));
}

/* A true boolean is all ones at any size. */
static inline nt_exec_value nt_boolean(bool truth) {
    return nt_known(truth ? UINT64_MAX : 0);
}

static inline nt_exec_value nt_undefined_number(const nt_machine *m, unsigned bits) {
    uint64_t mask = nt_bit_mask(bits);
    return (nt_exec_value){((uint64_t)m->undef_fill << 32 | m->undef_fill) & mask,
                           m->side ? 0 : mask, .flags = NT_SHADOW_UNDEFINED};
}

static inline nt_invocation *nt_invocation_at(const nt_machine *m, unsigned lane) {
    return &m->invocations.items[m->wave->first + lane];
}

/* The local invocation index. */
static inline uint32_t nt_lane_index(const nt_machine *m, unsigned lane) {
    return m->launch.first + m->wave->first + lane;
}

/* Excludes the lane if `taint` has unknown bits. */
static inline void nt_exclude_if_tainted(nt_machine *m, unsigned lane, nt_exec_value taint) {
    if (taint.unknown) {
        nt_exclude(m, m->wave->first + lane,
                   taint.flags & NT_SHADOW_UNDEFINED ? NT_EXCLUDED_UNDEFINED
                                                     : NT_EXCLUDED_UNSTABLE);
    }
}

/* The aligned group of `size` lanes that holds `lane`. */
static inline uint64_t nt_lanes_around(unsigned lane, unsigned size) {
    return nt_bit_mask(size) << (lane & ~(size - 1));
}
