/* Loads, stores and atomics. */
#include "exec/machine/uops.h"

enum { MAX_COPIED_BYTES = 1 << 16 };

static nt_visit visit_of(const nt_machine *m, const nt_uop *uop, uint32_t vreg, unsigned lane) {
    const nt_access_uop *access = uop->access;
    nt_input_hint hint = {access->uses | m->program->vregs.items[vreg].uses, access->bits,
                          .vreg = vreg};
    return (nt_visit){uop->instr, lane, hint, access->risky, access->frozen && m->side == 0};
}

static nt_spread locate_words(nt_machine *m, const nt_access_uop *access, nt_address *at) {
    return access->bits == 32 && access->stride % 4 == 0 && !m->bridge
               ? nt_locate_words(m, access, at)
               : NT_SPREAD_UNSURE;
}

static void broadcast_loaded(nt_machine *m, const nt_uop *uop) {
    for (unsigned i = 0; i < uop->access->count * nt_vregs_for(uop->access->bits); i++)
        nt_broadcast_vreg(m, uop->dest + i, nt_first_lane(m->active));
}

static bool load_words(nt_machine *m, const nt_uop *uop, nt_visit *visits) {
    const nt_access_uop *access = uop->access;
    nt_address at[NT_MAX_LANES];
    nt_spread spread = locate_words(m, access, at);
    if (spread == NT_SPREAD_UNSURE)
        return false;
    /* One lane reads for all. If strands overlap, two do, so that a later write will collide. */
    uint64_t spared = spread == NT_SPREAD_NONE ? m->active & (m->active - 1) : 0;
    if (m->tracking)
        spared &= m->overlaps ? spared - 1 : 0;
    nt_load_words(m, at, m->active & ~spared, visits, access->count, access->stride / 4);
    if (m->tracking)
        m->work += (uint64_t)NT_WORD_COST * access->count * (unsigned)__builtin_popcountll(spared);
    if (spared)
        broadcast_loaded(m, uop);
    return true;
}

/* Whether every lane reaches whole words of shared memory; `end` is then past the last of them. */
static bool reaches_shared_words(const nt_machine *m, const nt_access_uop *access, uint32_t *end) {
    if (access->reach != NT_REACH_SHARED || !m->dense || m->tracking || access->bits != 32 ||
        access->offset.bits != 32 || access->scale != 1 || access->base < 0 ||
        m->env->shared_is_outside)
        return false;
    const uint32_t *offsets = nt_vreg(m, access->offset.vregs[0]);
    uint32_t seen[NT_LANE_GROUP] = {0}, all = 0;
    for (size_t first = m->low; first < m->high; first += NT_LANE_GROUP) {
        for (unsigned i = 0; i < NT_LANE_GROUP; i++)
            seen[i] |= offsets[first + i];
    }
    for (unsigned i = 0; i < NT_LANE_GROUP; i++)
        all |= seen[i];
    /* The OR of the offsets is no less than any of them. */
    *end = (uint32_t)((all + (uint64_t)access->base) / 4) + access->count;
    return (all | access->base) % 4 == 0 && all + (uint64_t)access->base < access->size &&
           *end <= access->size / 4;
}

static void gather(const uint32_t *memory, const uint32_t *offsets, uint32_t *restrict dest,
                   size_t count) {
    for (size_t first = 0; first < count; first += NT_LANE_GROUP) {
#pragma GCC unroll 8
        for (unsigned i = 0; i < NT_LANE_GROUP; i++)
            memcpy(&dest[first + i], (const char *)memory + offsets[first + i], sizeof *dest);
    }
}

void nt_uop_load(nt_machine *m, const nt_uop *uop) {
    const nt_access_uop *access = uop->access;
    uint32_t end;
    if (reaches_shared_words(m, access, &end)) {
        for (unsigned c = 0; c < access->count; c++)
            gather(m->shared + access->base / 4 + c, nt_vreg(m, access->offset.vregs[0]) + m->low,
                   nt_vreg(m, uop->dest + c) + m->low, m->high - m->low);
        return;
    }
    nt_visit visits[NT_MAX_COMPONENTS];
    for (unsigned c = 0; c < access->count; c++)
        visits[c] = visit_of(m, uop, uop->dest + c * nt_vregs_for(access->bits), 0);
    if (load_words(m, uop, visits))
        return;
    nt_foreach_lane(lane, m->active) {
        nt_spot spot = nt_locate(m, access, lane);
        nt_mem_load(m, &spot, visits, access->count, access->stride, lane);
        if (lane == nt_first_lane(m->active) && !m->tracking && !m->bridge &&
            spot.tag == NT_POINTER_PLACE && !spot.owner && nt_has_one_address(m, access)) {
            broadcast_loaded(m, uop);
            return;
        }
    }
}

static void scatter(nt_machine *m, const nt_access_uop *access) {
    const uint32_t *offsets = nt_vreg(m, access->offset.vregs[0]);
    nt_foreach_lane(c, access->mask) {
        const uint32_t *values = nt_vreg(m, access->value.vregs[c]);
        uint32_t *memory = m->shared + access->base / 4 + c;
        for (size_t lane = m->low, end = m->high; lane < end; lane++)
            memory[offsets[lane] / 4] = values[lane];
    }
    nt_note_write(m, m->active, NT_SHARED_FENCES);
}

void nt_uop_store(nt_machine *m, const nt_uop *uop) {
    const nt_access_uop *access = uop->access;
    uint32_t end;
    if (reaches_shared_words(m, access, &end)) {
        m->shared_dirty = NT_MAX(m->shared_dirty, end);
        scatter(m, access);
        return;
    }
    nt_address at[NT_MAX_LANES];
    nt_visit visits[NT_MAX_COMPONENTS];
    unsigned count = 0;
    nt_foreach_lane(c, access->mask & nt_bit_mask(access->count)) {
        visits[count] = visit_of(m, uop, access->value.vregs[c], 0);
        visits[count++].component = (uint8_t)c;
    }
    if (!m->tracking && locate_words(m, access, at) != NT_SPREAD_UNSURE) {
        nt_store_words(m, at, visits, count, access->stride / 4);
        return;
    }
    nt_foreach_lane(lane, m->active) {
        nt_spot spot = nt_locate(m, access, lane);
        for (nt_visit *visit = visits; visit < visits + count; visit++) {
            visit->lane = lane;
            nt_mem_write(m, &spot, (uint64_t)visit->component * access->stride, visit,
                         nt_lane_get(m, visit->hint.vreg, access->bits, lane));
        }
    }
}

bool nt_atomic_is_float(unsigned atomic_op) {
    return atomic_op == NT_ATOMIC_fadd || atomic_op == NT_ATOMIC_fmin ||
           atomic_op == NT_ATOMIC_fmax || atomic_op == NT_ATOMIC_fcmpxchg;
}

/* The opcode of an atomic that gives the same total in any order, or else NT_ALU_mov. */
static nt_op commuting_opcode(unsigned atomic_op) {
    switch (atomic_op) {
    case NT_ATOMIC_iadd: return NT_ALU_iadd;
    case NT_ATOMIC_isub: return NT_ALU_isub;
    case NT_ATOMIC_imin: return NT_ALU_imin;
    case NT_ATOMIC_umin: return NT_ALU_umin;
    case NT_ATOMIC_imax: return NT_ALU_imax;
    case NT_ATOMIC_umax: return NT_ALU_umax;
    case NT_ATOMIC_iand: return NT_ALU_iand;
    case NT_ATOMIC_ior: return NT_ALU_ior;
    case NT_ATOMIC_ixor: return NT_ALU_ixor;
    case NT_ATOMIC_fadd: return NT_ALU_fadd;
    case NT_ATOMIC_fmin: return NT_ALU_fmin;
    case NT_ATOMIC_fmax: return NT_ALU_fmax;
    default: return NT_ALU_mov;
    }
}

static nt_exec_value updated(const nt_machine *m, const nt_access_uop *access,
                             const nt_alu_form *form, nt_exec_value old, nt_exec_value compare,
                             nt_exec_value data) {
    unsigned bits = access->bits;
    if (commuting_opcode(access->atomic) != NT_ALU_mov)
        return nt_combine(m, form, old, data);
    if (access->atomic == NT_ATOMIC_xchg)
        return data;
    nt_exec_value taint = {0};
    if (access->atomic == NT_ATOMIC_cmpxchg || access->atomic == NT_ATOMIC_fcmpxchg) {
        taint = nt_combine(m, form, old, compare);
        return nt_tainted(taint.bits ? data : old, bits, taint);
    }
    nt_add_taint(&taint, old);
    nt_add_taint(&taint, data);
    uint64_t next = old.bits + data.bits;
    if (access->atomic == NT_ATOMIC_inc_wrap)
        next = old.bits >= data.bits ? 0 : old.bits + 1;
    else if (access->atomic == NT_ATOMIC_dec_wrap)
        next = !old.bits || old.bits > data.bits ? data.bits : old.bits - 1;
    return nt_tainted(nt_known(next & nt_bit_mask(bits)), bits, taint);
}

void nt_uop_atomic(nt_machine *m, const nt_uop *uop) {
    const nt_access_uop *access = uop->access;
    nt_op op = commuting_opcode(access->atomic);
    bool blind = access->blind && op != NT_ALU_mov;
    if (op == NT_ALU_mov)
        op = access->atomic == NT_ATOMIC_fcmpxchg ? NT_ALU_feq : NT_ALU_ieq;
    nt_alu_form form = nt_binary_form(m, op, access->bits);
    nt_foreach_lane(lane, m->active) {
        nt_spot spot = nt_locate(m, access, lane);
        for (unsigned c = 0; c < access->count; c++) {
            uint32_t vreg = uop->dest + c * nt_vregs_for(access->bits);
            uint64_t offset = (uint64_t)c * access->stride;
            nt_visit visit = visit_of(m, uop, vreg, lane);
            visit.is_atomic = true;
            visit.blind_atomic = blind ? access->atomic + 1 : 0;
            nt_exec_value old = nt_mem_read(m, &spot, offset, &visit);
            nt_mem_write(m, &spot, offset, &visit,
                         updated(m, access, &form, old, nt_component(m, access->compare, c, lane),
                                 nt_component(m, access->value, c, lane)));
            bool is_helper = m->wave->demoted >> lane & 1;
            nt_lane_set(m, vreg, access->bits, lane,
                        is_helper ? nt_undefined_number(m, access->bits) : old);
        }
    }
}

void nt_uop_memcpy(nt_machine *m, const nt_uop *uop) {
    const nt_vregs *srcs = uop->call->srcs;
    nt_foreach_lane(lane, m->active) {
        nt_spot to = nt_locate(m, &(nt_access_uop){srcs[0]}, lane);
        nt_spot from = nt_locate(m, &(nt_access_uop){srcs[1]}, lane);
        uint64_t bytes = nt_integer(m, srcs[2], 0, lane, &to.taint);
        bytes = NT_MIN(bytes, MAX_COPIED_BYTES);
        m->work += bytes;
        for (uint64_t at = 0; at < bytes;) {
            nt_visit visit = {uop->instr, lane, {.bits = at + 4 <= bytes ? 32 : 8}};
            nt_mem_write(m, &to, at, &visit, nt_mem_read(m, &from, at, &visit));
            at += visit.hint.bits / 8;
        }
    }
}
