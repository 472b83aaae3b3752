/* System values that must agree with each other, since passes compute some from the others. */
#include <math.h>

#include "exec/machine/uops.h"
#include "utils/floats.h"

bool nt_is_modelled_sysval(nt_op op, unsigned stage) {
    switch ((unsigned)op) {
    case NT_INTR_load_invocation_id: return stage == NT_STAGE_TESS_CTRL;
    case NT_INTR_load_local_invocation_id:
    case NT_INTR_load_local_invocation_index:
    case NT_INTR_load_global_invocation_id:
    case NT_INTR_load_global_invocation_index:
    case NT_INTR_load_base_global_invocation_id:
    case NT_INTR_load_workgroup_id:
    case NT_INTR_load_base_workgroup_id:
    case NT_INTR_load_num_workgroups:
    case NT_INTR_load_subgroup_invocation:
    case NT_INTR_load_subgroup_eq_mask:
    case NT_INTR_load_subgroup_ge_mask:
    case NT_INTR_load_subgroup_gt_mask:
    case NT_INTR_load_subgroup_le_mask:
    case NT_INTR_load_subgroup_lt_mask:
    case NT_INTR_load_vertex_id:
    case NT_INTR_load_vertex_id_zero_base:
    case NT_INTR_load_instance_id:
    case NT_INTR_load_helper_invocation:
    case NT_SYSVAL_INSTANCE_INDEX: return true;
    default: return nt_driver_may_fix(op);
    }
}

bool nt_driver_may_fix(nt_op op) {
    return op == NT_INTR_load_subgroup_size || op == NT_INTR_load_num_subgroups ||
           op == NT_INTR_load_subgroup_id || op == NT_INTR_load_workgroup_size ||
           op == NT_INTR_load_first_vertex || op == NT_INTR_load_base_instance;
}

static uint64_t input(nt_machine *m, nt_sysval_input which, unsigned c, uint32_t owner) {
    static const char names[NT_NUM_SYSVAL_INPUTS][26] = {
        "vertex_id_zero_base", "first_vertex",
        "instance_id",         "base_instance",
        "workgroup_id",        "later_workgroups",
        "base_workgroup_id",   "base_global_invocation_id"};
    if (!m->sysvals[which])
        m->sysvals[which] = nt_place_by_name(m->env, NT_SPACE_SYSVAL, nt_span_of(names[which])) + 1;
    uint32_t place = m->sysvals[which] - 1;
    nt_cell *cell = nt_cell_at(m->env, (nt_address){c, place, owner});
    return nt_cell_initial(m->env, cell, (nt_input_hint){owner ? NT_USE_INDEX : NT_USE_TAME, 32});
}

/* A vertex's number is small enough that no sum with it wraps. */
static uint64_t vertex_number(nt_machine *m, unsigned lane) {
    return input(m, NT_INPUT_vertex_id_zero_base, 0, nt_lane_index(m, lane) + 1) & 0xfffff;
}

static uint64_t group_id(nt_machine *m, unsigned c) {
    return m->launch.in_grid ? m->launch.group[c] : input(m, NT_INPUT_workgroup_id, c, 0);
}

static uint64_t group_count(nt_machine *m, unsigned c) {
    return m->launch.in_grid ? m->launch.groups[c]
                             : group_id(m, c) + 1 + input(m, NT_INPUT_later_workgroups, c, 0);
}

static uint64_t dispatch_base(nt_machine *m, nt_sysval_input which, bool is_zero, unsigned c) {
    return is_zero || m->launch.in_grid ? 0 : input(m, which, c, 0);
}

static uint64_t base_group(nt_machine *m, unsigned c) {
    return dispatch_base(m, NT_INPUT_base_workgroup_id, m->env->zero_base_workgroup, c);
}

/* Four lanes in a row are a quad. Where the header makes a quad a square of local ids, the squares
 * are dealt out row by row. */
static uint32_t local_index(const nt_machine *m, unsigned lane) {
    uint32_t index = nt_lane_index(m, lane), width = m->launch.size[0];
    if (m->program->shader->info.derivative_group != NT_DERIVATIVE_GROUP_quads || width % 2 ||
        m->launch.size[1] % 2)
        return index;
    uint32_t quad = index / 4, x = quad % (width / 2) * 2 + (index & 1);
    return (quad / (width / 2) * 2 + (index >> 1 & 1)) * width + x;
}

static uint64_t local_id(const nt_machine *m, unsigned c, unsigned lane) {
    const uint32_t *size = m->launch.size;
    uint32_t index = local_index(m, lane);
    /* Most workgroups are a row, and divisions are slow. */
    if (index < size[0])
        return c ? 0 : index;
    return c == 0   ? index % size[0]
           : c == 1 ? index / size[0] % size[1]
                    : index / size[0] / size[1];
}

static uint64_t global_id(nt_machine *m, unsigned c, unsigned lane) {
    return (group_id(m, c) + base_group(m, c)) * m->launch.size[c] + local_id(m, c, lane);
}

static uint64_t global_index(nt_machine *m, unsigned lane) {
    uint64_t index = 0;
    for (unsigned c = 3; c--;)
        index = index * group_count(m, c) * m->launch.size[c] + global_id(m, c, lane);
    return index;
}

static uint64_t lane_mask(nt_op op, unsigned own, unsigned size) {
    switch (op) {
    case NT_INTR_load_subgroup_eq_mask: return UINT64_C(1) << own;
    case NT_INTR_load_subgroup_ge_mask: return nt_bit_mask(size) & ~nt_bit_mask(own);
    case NT_INTR_load_subgroup_gt_mask: return nt_bit_mask(size) & ~nt_bit_mask(own + 1);
    case NT_INTR_load_subgroup_le_mask: return nt_bit_mask(own + 1);
    case NT_INTR_load_subgroup_lt_mask: return nt_bit_mask(own);
    default: return 0;
    }
}

static uint64_t value_of(nt_machine *m, const nt_call_uop *call, unsigned c, unsigned lane) {
    const uint32_t *size = m->launch.size;
    uint32_t index = nt_lane_index(m, lane), subgroup = m->launch.subgroup_size;
    unsigned axis = NT_MIN(c, 2), shift = c * call->result.bits;
    switch ((unsigned)call->op) {
    case NT_INTR_load_invocation_id: return index;
    case NT_INTR_load_local_invocation_index: return local_index(m, lane);
    case NT_INTR_load_base_workgroup_id: return base_group(m, axis);
    case NT_INTR_load_base_global_invocation_id:
        return dispatch_base(m, NT_INPUT_base_global_invocation_id, m->env->zero_base_invocation,
                             axis);
    case NT_INTR_load_local_invocation_id: return local_id(m, axis, lane);
    case NT_INTR_load_global_invocation_id: return global_id(m, axis, lane);
    case NT_INTR_load_global_invocation_index: return global_index(m, lane);
    case NT_INTR_load_workgroup_id: return group_id(m, axis);
    case NT_INTR_load_num_workgroups: return group_count(m, axis);
    case NT_INTR_load_workgroup_size: return size[axis];
    case NT_INTR_load_subgroup_size: return subgroup;
    case NT_INTR_load_subgroup_invocation: return index % subgroup;
    case NT_INTR_load_subgroup_id: return index / subgroup;
    case NT_INTR_load_num_subgroups: return (size[0] * size[1] * size[2] + subgroup - 1) / subgroup;
    case NT_INTR_load_first_vertex: return input(m, NT_INPUT_first_vertex, 0, 0);
    case NT_INTR_load_base_instance: return input(m, NT_INPUT_base_instance, 0, 0);
    case NT_INTR_load_instance_id: return input(m, NT_INPUT_instance_id, 0, 0);
    case NT_INTR_load_vertex_id_zero_base: return vertex_number(m, lane);
    case NT_INTR_load_vertex_id:
        return vertex_number(m, lane) + input(m, NT_INPUT_first_vertex, 0, 0);
    case NT_SYSVAL_INSTANCE_INDEX:
        return input(m, NT_INPUT_instance_id, 0, 0) + input(m, NT_INPUT_base_instance, 0, 0);
    case NT_INTR_load_helper_invocation:
    case NT_INTR_is_helper_invocation: return nt_boolean(m->wave->demoted >> lane & 1).bits;
    default: return shift < 64 ? lane_mask(call->op, index % subgroup, subgroup) >> shift : 0;
    }
}

static bool is_uniform(nt_op op) {
    return op == NT_INTR_load_workgroup_id || op == NT_INTR_load_base_workgroup_id ||
           op == NT_INTR_load_num_workgroups || op == NT_INTR_load_instance_id ||
           op == NT_SYSVAL_INSTANCE_INDEX || op == NT_INTR_load_base_global_invocation_id ||
           (nt_driver_may_fix(op) && op != NT_INTR_load_subgroup_id);
}

void nt_uop_sysval(nt_machine *m, const nt_uop *uop) {
    const nt_call_uop *call = uop->call;
    bool is_id = call->op == NT_INTR_load_global_invocation_id;
    bool has_base = is_id || is_uniform(call->op);
    unsigned first = nt_first_lane(m->active);
    for (unsigned c = 0; c < call->result.count; c++) {
        unsigned axis = NT_MIN(c, 2);
        uint64_t base = has_base ? value_of(m, call, c, first) : 0;
        base -= is_id ? local_id(m, axis, first) : 0;
        nt_foreach_lane(lane, m->active) {
            uint64_t value = !has_base ? value_of(m, call, c, lane)
                             : is_id   ? base + local_id(m, axis, lane)
                                       : base;
            nt_lane_set(m, call->result.vregs[c], call->result.bits, lane, nt_known(value));
        }
    }
}

/* An input is a plane over the primitive, with one slope for all inputs. */
void nt_uop_interpolate(nt_machine *m, const nt_uop *uop) {
    const nt_call_uop *call = uop->call;
    nt_vregs input = call->srcs[0], where = call->srcs[1];
    if (!m->env->interpolates || input.bits < 16) {
        for (unsigned i = 0; i < input.count * nt_vregs_for(input.bits); i++) {
            nt_uop copy = {
                .dest = call->result.vregs[0] + i, .src = {input.vregs[0] + i}, .imm = ~0U};
            (m->tracking ? nt_track_copy : nt_uop_copy)(m, &copy);
        }
        return;
    }
    nt_foreach_lane(lane, m->active) {
        nt_exec_value taint = {0};
        double shift = where.count ? 0 : 0.25;
        for (unsigned c = 0; c < where.count; c++) {
            uint64_t bits = nt_integer(m, where, c, lane, &taint);
            double at =
                call->uses && where.bits >= 16 ? nt_float_value(bits, where.bits) : (double)bits;
            /* The slope is kept to few digits, and the shift small, so that sums stay exact. */
            shift += fabs(at) <= 8 ? rint(at * 16) / 16 * (c ? -0.5 : 1) : 0;
        }
        for (unsigned c = 0; c < input.count; c++) {
            nt_exec_value value = nt_component(m, input, c, lane);
            if (shift != 0)
                value.bits =
                    nt_float_bits(nt_float_value(value.bits, input.bits) + shift, input.bits);
            nt_set_result(m, call, c, lane, value, taint);
        }
    }
}
