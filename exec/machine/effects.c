/* Kills, vertices, fences, and operations that are not modelled.
 *
 * Such an operation's result is generated from the environment, by its name and its operands. If it
 * has a side effect, its operands are written to a trail that is compared like an output. */
#include "exec/machine/uops.h"

enum { RESULT_WORDS = 2 * NT_MAX_COMPONENTS };

/* Where a local variable lies differs from one shader to the next, so that is left out. */
static nt_exec_value operand_part(const nt_machine *m, const nt_call_uop *call, unsigned i,
                                  unsigned c, unsigned lane) {
    nt_exec_value part = nt_component(m, call->srcs[i], c, lane);
    if (i >= 32 || !(call->pointers >> i & 1))
        return part;
    uint32_t pointer = (uint32_t)part.bits, at = nt_pointer_offset(pointer);
    nt_pointer_tag tag = nt_pointer_tag_of(pointer);
    if (c || tag == NT_POINTER_PRIVATE || tag == NT_POINTER_SHARED)
        return nt_known(0);
    if (tag == NT_POINTER_PLACE && at < m->env->places.count)
        part.bits = nt_place_at(m->env, at)->hash & nt_bit_mask(call->srcs[i].bits);
    return tag == NT_POINTER_INVALID ? nt_undefined_number(m, call->srcs[i].bits) : part;
}

static uint64_t first_result_word(nt_machine *m, const nt_call_uop *call, unsigned lane,
                                  nt_exec_value *taint) {
    *taint = (nt_exec_value){0};
    uint64_t hash = call->is_pure ? 0 : nt_invocation_at(m, lane)->effects;
    for (unsigned i = 0; i < call->num_srcs; i++) {
        for (unsigned c = 0; c < call->srcs[i].count; c++) {
            nt_exec_value part = operand_part(m, call, i, c, lane);
            nt_add_taint(taint, part);
            hash = nt_hash_combine(hash, part.bits) >> 16;
        }
    }
    return hash * RESULT_WORDS;
}

static void generate_results(nt_machine *m, const nt_uop *uop) {
    const nt_call_uop *call = uop->call;
    unsigned bits = call->result.bits;
    nt_address at[NT_MAX_LANES];
    nt_visit visits[NT_MAX_COMPONENTS];
    for (unsigned c = 0; c < call->result.count; c++) {
        uint32_t vreg = call->result.vregs[c];
        unsigned uses = m->program->vregs.items[vreg].uses | (bits == 1 ? NT_USE_BOOL : call->uses);
        visits[c] = (nt_visit){.instr = uop->instr, .hint = {uses, bits, .vreg = vreg}};
    }
    uint64_t whole = 0;
    bool is_uniform = call->is_pure && nt_call_is_uniform(m, call);
    uint64_t lanes = nt_lanes_to_run(m, is_uniform && !call->per_invocation), word = 0;
    nt_exec_value taint = {0};
    nt_foreach_lane(lane, lanes) {
        if (!is_uniform || lane == nt_first_lane(lanes))
            word = first_result_word(m, call, lane, &taint);
        at[lane] =
            (nt_address){word, call->place, call->per_invocation ? nt_lane_index(m, lane) + 1 : 0};
        if (bits == 32 && !taint.unknown && !taint.flags) {
            whole |= UINT64_C(1) << lane;
            continue;
        }
        nt_spot spot = {.tag = NT_POINTER_PLACE,
                        .place = call->place,
                        .owner = at[lane].owner,
                        .offset = 4 * at[lane].word,
                        .taint = taint};
        nt_mem_load(m, &spot, visits, call->result.count, 4 * nt_vregs_for(bits), lane);
    }
    nt_load_words(m, at, whole, visits, call->result.count, 1);
    if (lanes != m->active)
        nt_broadcast_result(m, call);
}

static void record_effect(nt_machine *m, const nt_uop *uop, unsigned lane) {
    const nt_call_uop *call = uop->call;
    nt_spot spot = {NT_POINTER_PLACE, call->trail, nt_lane_index(m, lane) + 1,
                    4 * (uint64_t)NT_EFFECT_WORDS * nt_invocation_at(m, lane)->effects++};
    nt_visit visit = {uop->instr, lane, {.bits = 32}};
    nt_mem_write(m, &spot, 0, &visit, nt_known(1));
    uint64_t word = 1;
    for (unsigned i = 0; i < call->num_srcs; i++) {
        visit.hint.bits = call->srcs[i].bits;
        for (unsigned c = 0; c < call->srcs[i].count && word + 2 <= NT_EFFECT_WORDS; c++) {
            nt_mem_write(m, &spot, 4 * word, &visit, operand_part(m, call, i, c, lane));
            word += nt_vregs_for(visit.hint.bits);
        }
    }
}

void nt_uop_opaque(nt_machine *m, const nt_uop *uop) {
    const nt_call_uop *call = uop->call;
    if (call->result.count)
        generate_results(m, uop);
    nt_foreach_lane(lane, call->is_effect ? m->active : 0)
        record_effect(m, uop, lane);
}

void nt_uop_effect_pointer(nt_machine *m, const nt_uop *uop) {
    nt_foreach_lane(lane, m->active) {
        uint32_t place = nt_place_element(m->env, uop->imm, nt_invocation_at(m, lane)->effects - 1);
        nt_lane_set_word(m, uop->dest, lane, nt_known(nt_pointer(NT_POINTER_PLACE, place)));
    }
}

/* A demoted lane runs on only if some other lane could notice. `discard` may be either. */
void nt_uop_kill(nt_machine *m, const nt_uop *uop) {
    const nt_call_uop *call = uop->call;
    bool ends = call->op == NT_INTR_terminate || call->op == NT_INTR_terminate_if ||
                !(m->program->crosses_lanes || m->whole_quads);
    nt_foreach_lane(lane, m->active) {
        nt_exec_value taint = {0};
        bool kills = !call->num_srcs || nt_integer(m, call->srcs[0], 0, lane, &taint);
        nt_invocation *invocation = nt_invocation_at(m, lane);
        if (!invocation->killed)
            nt_exclude_if_tainted(m, lane, taint);
        if (!kills)
            continue;
        invocation->killer = invocation->killed ? invocation->killer : uop->instr;
        invocation->killed = true;
        m->wave->demoted |= UINT64_C(1) << lane;
        m->wave->stopped |= (uint64_t)ends << lane;
    }
}

void nt_uop_next_vertex(nt_machine *m, const nt_uop *uop) {
    (void)uop;
    nt_foreach_lane(lane, m->active)
        nt_invocation_at(m, lane)->vertices++;
}

/* The nt_fence bits of a barrier. Up to 22.3 its name tells the memory. */
static unsigned fences_of(const nt_instr *barrier) {
    enum {
        BUFFER_MODES = NT_MODE_ssbo | NT_MODE_global | NT_MODE_task_payload,
        ACQUIRES = 1 << NT_ACQUIRE_SHARED | 1 << NT_ACQUIRE_BUFFERS | 1 << NT_ACQUIRE_IMAGES,
    };
    unsigned fences = NT_SHARED_FENCES | NT_BUFFER_FENCES | NT_IMAGE_FENCES;
    if (nt_find_index(barrier, NT_IDX_memory_modes)) {
        int32_t modes = nt_index_value(barrier, NT_IDX_memory_modes);
        fences = (modes & NT_MODE_shared ? NT_SHARED_FENCES : 0) |
                 (modes & BUFFER_MODES ? NT_BUFFER_FENCES : 0) |
                 (modes & NT_MODE_image ? NT_IMAGE_FENCES : 0);
    } else if (barrier->op == NT_INTR_control_barrier) {
        fences = 0;
    } else if (barrier->op == NT_INTR_memory_barrier_shared) {
        fences = NT_SHARED_FENCES;
    }
    const nt_index *semantics = nt_find_index(barrier, NT_IDX_memory_semantics);
    const nt_index *scope = nt_find_index(barrier, NT_IDX_memory_scope);
    if (semantics && !(semantics->value & NT_MEM_SEMANTICS_REL))
        fences &= ACQUIRES;
    if (semantics && !(semantics->value & NT_MEM_SEMANTICS_ACQ))
        fences &= ~ACQUIRES;
    if (scope ? scope->value <= NT_SCOPE_WORKGROUP : barrier->op == NT_INTR_group_memory_barrier)
        fences &= ~NT_DEVICE_FENCES;
    return fences | 1 << NT_ANY_FENCE;
}

void nt_uop_fence(nt_machine *m, const nt_uop *uop) {
    unsigned fences = fences_of(uop->instr);
    m->tick++;
    m->fence_pending |= fences & (NT_BUFFER_FENCES | NT_IMAGE_FENCES) ||
                        (fences & 1 << NT_RELEASE_SHARED && m->env->shared_is_outside);
    nt_foreach_lane(fence, fences) {
        uint64_t useful = m->active & m->wave->wrote[fence];
        if (useful && !m->useful_fences[fence])
            m->first_fences[fence] = uop->instr;
        m->fences[fence] += (unsigned)__builtin_popcountll(m->active);
        m->useful_fences[fence] += (unsigned)__builtin_popcountll(useful);
        m->wave->wrote[fence] &= ~m->active;
    }
    nt_foreach_lane(lane, m->active) {
        nt_invocation_at(m, lane)->has_released[false] |= fences >> NT_RELEASE_BUFFERS & 1;
        nt_invocation_at(m, lane)->has_released[true] |= fences >> NT_RELEASE_IMAGES & 1;
    }
}
