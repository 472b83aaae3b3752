/* Operations across the lanes of a subgroup or a quad. Reading a lane that is not active gives an
 * undefined value. */
#include <math.h>

#include "exec/machine/uops.h"
#include "utils/floats.h"

static unsigned group_size(const nt_machine *m) {
    return NT_MIN(m->launch.subgroup_size, m->width);
}

static uint64_t peers_of(const nt_machine *m, unsigned lane, unsigned size) {
    return m->active & nt_lanes_around(lane, size);
}

#define foreach_group(peers, m, size)                                                              \
    for (uint64_t left = (m)->active, peers;                                                       \
         left && (peers = peers_of(m, nt_first_lane(left), size)); left &= ~peers)

static unsigned cluster_size(const nt_machine *m, const nt_uop *uop) {
    uint32_t cluster = (uint32_t)nt_index_value(uop->instr, NT_IDX_cluster_size);
    return nt_is_pow2(cluster) ? NT_MIN(cluster, group_size(m)) : group_size(m);
}

static nt_exec_value from_lane(const nt_machine *m, nt_vregs value, unsigned c, uint64_t lane) {
    if (lane >= m->width || !(m->active >> lane & 1))
        return nt_undefined_number(m, value.bits);
    return nt_component(m, value, c, (unsigned)lane);
}

/* An operand that the shader promises to be uniform, and is not, makes the result undefined. */
static uint64_t uniform_operand(const nt_machine *m, nt_vregs value, unsigned lane, unsigned size,
                                nt_exec_value *taint) {
    uint64_t own = nt_integer(m, value, 0, lane, taint);
    nt_foreach_lane(peer, peers_of(m, lane, size)) {
        if (nt_integer(m, value, 0, peer, taint) != own)
            nt_add_taint(taint, nt_undefined_number(m, 32));
    }
    return own;
}

/* UINT64_MAX if it is outside the subgroup. */
static uint64_t source_lane(const nt_machine *m, const nt_uop *uop, unsigned lane,
                            nt_exec_value *taint) {
    const nt_call_uop *call = uop->call;
    unsigned size = group_size(m), own = lane & (size - 1);
    uint64_t at, operand = call->num_srcs > 1 ? nt_integer(m, call->srcs[1], 0, lane, taint) : 0;
    switch (call->op) {
    case NT_INTR_read_first_invocation: return nt_first_lane(peers_of(m, lane, size));
    case NT_INTR_quad_swap_horizontal: return lane ^ 1;
    case NT_INTR_quad_swap_vertical: return lane ^ 2;
    case NT_INTR_quad_swap_diagonal: return lane ^ 3;
    case NT_INTR_quad_broadcast:
        at = uniform_operand(m, call->srcs[1], lane, 4, taint);
        return at < 4 ? (lane & ~3U) + at : UINT64_MAX;
    case NT_INTR_rotate:
        at = uniform_operand(m, call->srcs[1], lane, size, taint);
        size = cluster_size(m, uop);
        return (lane & ~(size - 1)) + ((lane + at) & (size - 1));
    case NT_INTR_read_invocation: at = uniform_operand(m, call->srcs[1], lane, size, taint); break;
    case NT_INTR_shuffle_xor: at = own ^ operand; break;
    case NT_INTR_shuffle_up: at = (uint32_t)(own - operand); break;
    case NT_INTR_shuffle_down: at = (uint32_t)(own + operand); break;
    default: at = operand; break;
    }
    return at < size ? lane - own + at : UINT64_MAX;
}

/* How many lanes in a row surely get the same result, which is then computed once. */
static unsigned lanes_alike(const nt_machine *m, nt_op op) {
    bool is_uniform = op == NT_INTR_read_invocation || op == NT_INTR_read_first_invocation ||
                      op == NT_INTR_vote_any || op == NT_INTR_vote_all || op == NT_INTR_vote_ieq ||
                      op == NT_INTR_vote_feq;
    return is_uniform ? group_size(m) : 1;
}

static void set_results(nt_machine *m, const nt_call_uop *call, unsigned c, uint64_t lanes,
                        nt_exec_value number, nt_exec_value taint) {
    number = nt_tainted(number, call->result.bits, taint);
    nt_foreach_lane(lane, lanes)
        nt_lane_set(m, call->result.vregs[c], call->result.bits, lane, number);
}

static void run_shuffle(nt_machine *m, const nt_uop *uop) {
    const nt_call_uop *call = uop->call;
    /* Lanes that break the promise to read one lane each read their own. */
    bool is_kept = call->num_srcs < 2 || nt_vregs_are_uniform(m, call->srcs[1]);
    foreach_group(peers, m, is_kept ? lanes_alike(m, call->op) : 1) {
        nt_exec_value taint = {0};
        uint64_t source = source_lane(m, uop, nt_first_lane(peers), &taint);
        for (unsigned c = 0; c < call->result.count; c++)
            set_results(m, call, c, peers, from_lane(m, call->srcs[0], c, source), taint);
    }
}

/* The active lanes of the group where the operand is true, counted from the group's first. */
static uint64_t ballot_of(const nt_machine *m, nt_vregs value, unsigned lane, unsigned size,
                          nt_exec_value *taint) {
    uint64_t ballot = 0;
    nt_foreach_lane(peer, peers_of(m, lane, size))
        ballot |= (uint64_t)(nt_integer(m, value, 0, peer, taint) != 0) << (peer & (size - 1));
    return ballot;
}

static void run_ballot(nt_machine *m, const nt_uop *uop) {
    const nt_call_uop *call = uop->call;
    foreach_group(peers, m, group_size(m)) {
        nt_exec_value taint = {0};
        uint64_t ballot = ballot_of(m, call->srcs[0], nt_first_lane(peers), group_size(m), &taint);
        for (unsigned c = 0, shift = 0; c < call->result.count; c++, shift += call->result.bits)
            set_results(m, call, c, peers, nt_known(shift < 64 ? ballot >> shift : 0), taint);
    }
}

static bool all_equal(const nt_machine *m, const nt_call_uop *call, unsigned lane,
                      nt_exec_value *taint) {
    nt_vregs value = call->srcs[0];
    uint64_t peers = peers_of(m, lane, group_size(m));
    nt_alu_form form =
        nt_binary_form(m, call->op == NT_INTR_vote_feq ? NT_ALU_feq : NT_ALU_ieq, value.bits);
    bool equal = true;
    nt_foreach_lane(peer, peers) {
        for (unsigned c = 0; c < value.count; c++) {
            nt_exec_value same = nt_combine(m, &form, nt_component(m, value, c, peer),
                                            nt_component(m, value, c, nt_first_lane(peers)));
            nt_add_taint(taint, same);
            equal &= same.bits != 0;
        }
    }
    return equal;
}

static nt_exec_value vote(const nt_machine *m, const nt_call_uop *call, unsigned lane,
                          nt_exec_value *taint) {
    bool in_quad = call->op == NT_INTR_quad_vote_any || call->op == NT_INTR_quad_vote_all;
    unsigned size = in_quad ? 4 : group_size(m), first = lane & ~(size - 1);
    uint64_t peers = peers_of(m, lane, size) >> first;
    switch (call->op) {
    case NT_INTR_elect: return nt_boolean(lane - first == nt_first_lane(peers));
    case NT_INTR_first_invocation: return nt_known(nt_first_lane(peers));
    case NT_INTR_last_invocation: return nt_known(63 - (unsigned)__builtin_clzll(peers));
    case NT_INTR_vote_ieq:
    case NT_INTR_vote_feq: return nt_boolean(all_equal(m, call, lane, taint));
    case NT_INTR_vote_any:
    case NT_INTR_quad_vote_any: return nt_boolean(ballot_of(m, call->srcs[0], lane, size, taint));
    default: return nt_boolean(ballot_of(m, call->srcs[0], lane, size, taint) == peers);
    }
}

static nt_exec_value read_mask(const nt_machine *m, const nt_call_uop *call, unsigned lane,
                               nt_exec_value *taint) {
    nt_vregs value = call->srcs[0];
    unsigned size = group_size(m);
    uint64_t mask = 0, own = lane & (size - 1);
    for (unsigned c = 0; c < value.count && c * value.bits < size; c++)
        mask |= nt_integer(m, value, c, lane, taint) << c * value.bits;
    /* Drivers disagree on whether the bits past the subgroup count. */
    bool stray = mask & ~nt_bit_mask(size);
    mask &= nt_bit_mask(size);
    switch (call->op) {
    case NT_INTR_ballot_bit_count_inclusive: mask &= nt_bit_mask(own + 1); break;
    case NT_INTR_ballot_bit_count_exclusive: mask &= nt_bit_mask(own); break;
    case NT_INTR_ballot_bitfield_extract:
        own = nt_integer(m, call->srcs[1], 0, lane, taint); /* fall through */
    case NT_INTR_inverse_ballot:
        return own < size ? nt_boolean(mask >> own & 1) : nt_undefined_number(m, 32);
    default:
        if (stray)
            nt_add_taint(taint, nt_undefined_number(m, 32));
    }
    if (call->op != NT_INTR_ballot_find_lsb && call->op != NT_INTR_ballot_find_msb)
        return nt_known((unsigned)__builtin_popcountll(mask));
    if (!mask)
        return nt_undefined_number(m, 32);
    return nt_known(call->op == NT_INTR_ballot_find_lsb ? nt_first_lane(mask)
                                                        : 63 - (unsigned)__builtin_clzll(mask));
}

static void run_scalar(nt_machine *m, const nt_call_uop *call,
                       nt_exec_value (*compute)(const nt_machine *, const nt_call_uop *, unsigned,
                                                nt_exec_value *)) {
    foreach_group(peers, m, lanes_alike(m, call->op)) {
        nt_exec_value taint = {0}, result = compute(m, call, nt_first_lane(peers), &taint);
        set_results(m, call, 0, peers, result, taint);
    }
}

static void run_vote(nt_machine *m, const nt_uop *uop) {
    run_scalar(m, uop->call, vote);
}

static void run_mask_query(nt_machine *m, const nt_uop *uop) {
    run_scalar(m, uop->call, read_mask);
}

static uint64_t identity_of(nt_op op, unsigned bits) {
    switch (op) {
    case NT_ALU_imul: return 1;
    case NT_ALU_iand:
    case NT_ALU_umin: return nt_bit_mask(bits);
    case NT_ALU_imin: return nt_bit_mask(bits - 1);
    case NT_ALU_imax: return UINT64_C(1) << (bits - 1);
    case NT_ALU_fmul: return nt_float_bits(1, bits);
    case NT_ALU_fmin: return nt_float_bits(INFINITY, bits);
    case NT_ALU_fmax: return nt_float_bits(-INFINITY, bits);
    default: return 0;
    }
}

static void scan_cluster(nt_machine *m, const nt_call_uop *call, nt_op op, unsigned c,
                         uint64_t peers) {
    unsigned bits = call->result.bits;
    nt_alu_form form = nt_binary_form(m, op, bits);
    nt_exec_value total = nt_known(identity_of(op, bits)), sure = {0};
    nt_foreach_lane(lane, peers) {
        nt_exec_value earlier = total, own = nt_component(m, call->srcs[0], c, lane);
        total = lane == nt_first_lane(peers) ? own : nt_combine(m, &form, total, own);
        nt_set_result(m, call, c, lane, call->op == NT_INTR_exclusive_scan ? earlier : total, sure);
    }
    if (call->op == NT_INTR_reduce)
        set_results(m, call, c, peers, total, sure);
}

static void run_scan(nt_machine *m, const nt_uop *uop) {
    nt_op op = (nt_op)nt_index_value(uop->instr, NT_IDX_reduction_op);
    if (!nt_eval_supports(op) || nt_op_infos[op].num_srcs != 2 || nt_op_infos[op].dest_components ||
        !(nt_op_infos[op].bit_sizes & uop->call->result.bits))
        op = NT_ALU_ixor;
    foreach_group(peers, m, cluster_size(m, uop)) {
        for (unsigned c = 0; c < uop->call->result.count; c++)
            scan_cluster(m, uop->call, op, c, peers);
    }
}

/* A plain derivative may be coarse or fine, and is taken as fine. */
void nt_uop_derivative(nt_machine *m, const nt_uop *uop) {
    const nt_call_uop *call = uop->call;
    const char *name = nt_info(uop->instr)->name;
    unsigned step = strstr(name, "ddx") ? 1 : 2, kept = strstr(name, "coarse") ? ~3U : ~step;
    nt_vregs value = call->srcs[0];
    nt_alu_form form = nt_binary_form(m, value.bits >= 16 ? NT_ALU_fsub : NT_ALU_ixor, value.bits);
    nt_foreach_lane(lane, m->active) {
        for (unsigned c = 0; c < call->result.count; c++) {
            nt_exec_value near = from_lane(m, value, c, lane & kept);
            nt_exec_value far = from_lane(m, value, c, (lane & kept) + step);
            nt_set_result(m, call, c, lane, nt_combine(m, &form, far, near), (nt_exec_value){0});
        }
    }
}

nt_uop_fn *nt_find_subgroup_uop(nt_op op) {
    switch (op) {
    case NT_INTR_read_first_invocation:
    case NT_INTR_read_invocation:
    case NT_INTR_shuffle:
    case NT_INTR_shuffle_xor:
    case NT_INTR_shuffle_up:
    case NT_INTR_shuffle_down:
    case NT_INTR_rotate:
    case NT_INTR_quad_broadcast:
    case NT_INTR_quad_swap_horizontal:
    case NT_INTR_quad_swap_vertical:
    case NT_INTR_quad_swap_diagonal: return run_shuffle;
    case NT_INTR_ballot:
    case NT_INTR_ballot_relaxed: return run_ballot;
    case NT_INTR_elect:
    case NT_INTR_first_invocation:
    case NT_INTR_last_invocation:
    case NT_INTR_vote_any:
    case NT_INTR_vote_all:
    case NT_INTR_vote_ieq:
    case NT_INTR_vote_feq:
    case NT_INTR_quad_vote_any:
    case NT_INTR_quad_vote_all: return run_vote;
    case NT_INTR_ballot_bit_count_reduce:
    case NT_INTR_ballot_bit_count_inclusive:
    case NT_INTR_ballot_bit_count_exclusive:
    case NT_INTR_ballot_bitfield_extract:
    case NT_INTR_ballot_find_lsb:
    case NT_INTR_ballot_find_msb:
    case NT_INTR_inverse_ballot: return run_mask_query;
    case NT_INTR_reduce:
    case NT_INTR_inclusive_scan:
    case NT_INTR_exclusive_scan: return run_scan;
    default:
        return op < NT_NUM_OPS && nt_op_infos[op].flags & NT_DERIVATIVE ? nt_uop_derivative : NULL;
    }
}
