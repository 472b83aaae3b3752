/* See select_cost.h. Each why_not_ function returns NULL for an instruction that may move. */
#include "passes/opt/select_cost.h"

#include "passes/opt/values.h"

/* `flatten` lifts the limit, but unlike limit=all it lets no other kinds of instruction move. */
#define UNLIMITED (NT_SELECT_ALL - 1)

enum { MOST_MODIFIERS = 8 };

static const char at_limit_0[] = "is work, and the limit is 0";
static const char indirect[] = "has a variable index, and needs indirect-load-ok";

/* ---- ALU instructions */

static bool is_expensive(nt_op op) {
    switch (op) {
    case NT_ALU_fcos:
    case NT_ALU_fsin:
    case NT_ALU_fdiv:
    case NT_ALU_fexp2:
    case NT_ALU_flog2:
    case NT_ALU_fpow:
    case NT_ALU_fmod:
    case NT_ALU_frem:
    case NT_ALU_frcp:
    case NT_ALU_frsq:
    case NT_ALU_idiv:
    case NT_ALU_irem:
    case NT_ALU_udiv: return true;
    default: return false;
    }
}

static bool feeds_only_phis(const nt_instr *instr, const nt_block *join) {
    nt_foreach_use(use, instr) {
        if (!nt_is_phi(use->user) || use->user->block != join)
            return false;
    }
    return true;
}

/* Such a product is expected to fuse with its sums, also through so many source modifiers. */
static bool feeds_only_fadds(const nt_instr *value, unsigned modifiers) {
    nt_foreach_use(use, value) {
        nt_op op = use->user->op;
        bool is_modifier = modifiers && (op == NT_ALU_fneg || op == NT_ALU_fabs);
        if (is_modifier ? !feeds_only_fadds(use->user, modifiers - 1) : op != NT_ALU_fadd)
            return false;
    }
    return true;
}

static const char *why_not_alu(nt_select_cost *cost, const nt_instr *alu, const nt_block *join) {
    if (!cost->opts.limit)
        return nt_is_move_like(alu) && feeds_only_phis(alu, join) ? NULL : at_limit_0;
    if (is_expensive(alu->op) && !cost->opts.expensive_alu_ok)
        return "is expensive, and needs expensive-alu-ok";
    if (alu->op == NT_ALU_fmul ? !feeds_only_fadds(alu, MOST_MODIFIERS)
                               : alu->op != NT_ALU_fsat && !nt_is_move_like(alu))
        cost->counted++;
    return NULL;
}

/* ---- Intrinsics */

static bool has_variable_index(const nt_instr *deref) {
    for (; deref->op != NT_OP_deref_var; deref = nt_src(deref, 0)) {
        if (deref->op == NT_OP_deref_cast ||
            (deref->num_srcs > 1 && !nt_is_const(nt_src(deref, 1))))
            return true;
    }
    return false;
}

static const char *why_not_load_deref(const nt_select_options *opts, const nt_instr *load) {
    const nt_instr *deref = nt_src(load, 0);
    uint32_t modes = nt_as_deref(deref)->modes;
    if ((modes != NT_MODE_shader_in && modes != NT_MODE_uniform) || !nt_can_reorder(load))
        return "reads neither an input nor a uniform";
    return opts->indirect_load_ok || !has_variable_index(deref) ? NULL : indirect;
}

/* The operands from `first` on say where in the buffer or among the inputs it reads. */
static const char *why_not_load(const nt_select_options *opts, const nt_instr *load,
                                unsigned first) {
    if (!nt_is_speculatable(load) || !nt_can_eliminate(load))
        return "may fault";
    for (unsigned i = first; i < load->num_srcs && !opts->indirect_load_ok; i++) {
        if (!nt_is_const(nt_src(load, i)))
            return indirect;
    }
    return NULL;
}

static bool is_system_value(const nt_instr *instr) {
    return !instr->num_srcs && nt_has_def(instr) && nt_can_reorder(instr);
}

/* For those that count as work, though not against the limit. */
static const char *why_not_cheap(const nt_select_options *opts, const nt_instr *instr) {
    switch (instr->op) {
    case NT_INTR_load_helper_invocation:
    case NT_INTR_is_helper_invocation:
    case NT_INTR_is_sparse_texels_resident:
    case NT_INTR_sparse_residency_code_and:
    case NT_INTR_quad_swap_horizontal:
    case NT_INTR_quad_swap_vertical:
    case NT_INTR_quad_swap_diagonal: return NULL;
    case NT_INTR_load_uniform:
        return opts->indirect_load_ok || nt_is_const(nt_src(instr, 0)) ? NULL : indirect;
    case NT_INTR_quad_broadcast:
    case NT_INTR_read_invocation:
        return nt_is_const(nt_src(instr, 1)) ? NULL : "reads a lane that is not constant";
    default: break;
    }
    unsigned flags = nt_info(instr)->flags;
    if (flags & NT_DERIVATIVE || is_system_value(instr))
        return NULL;
    return !(flags & NT_CAN_ELIMINATE)            ? "has a side effect"
           : flags & (NT_SUBGROUP | NT_QUADGROUP) ? "depends on which lanes are active"
                                                  : "may not be speculated";
}

static const char *why_not_intrinsic(nt_select_cost *cost, const nt_instr *instr) {
    const nt_select_options *opts = &cost->opts;
    if (nt_conditional_kill(instr->op) != NT_INTR_unknown) {
        cost->has_kills = true;
        return opts->discard_ok ? NULL : "needs discard-ok";
    }
    if (opts->limit == NT_SELECT_ALL && nt_can_reorder(instr)) {
        cost->has_guarded_loads |= !nt_is_speculatable(instr);
        return NULL;
    }
    switch (instr->op) {
    case NT_INTR_load_deref: return why_not_load_deref(opts, instr);
    case NT_INTR_load_ubo:
    case NT_INTR_load_ubo_vec4:
    case NT_INTR_load_ssbo:
    case NT_INTR_load_interpolated_input: return why_not_load(opts, instr, 1);
    case NT_INTR_load_input:
    case NT_INTR_load_per_primitive_input:
    case NT_INTR_load_per_vertex_input:
    case NT_INTR_load_input_vertex:
    case NT_INTR_load_constant:
    case NT_INTR_load_global_constant: return why_not_load(opts, instr, 0);
    default: break;
    }
    const char *why = why_not_cheap(opts, instr);
    return why || opts->limit ? why : at_limit_0;
}

/* ---- Arms */

static const char *why_not(nt_select_cost *cost, const nt_instr *instr, const nt_block *join) {
    switch (instr->kind) {
    case NT_KIND_ALU: return why_not_alu(cost, instr, join);
    case NT_KIND_INTRINSIC: return why_not_intrinsic(cost, instr);
    case NT_KIND_TEX: return cost->opts.limit == NT_SELECT_ALL ? NULL : "needs limit=all";
    case NT_KIND_CALL: return "has a side effect";
    case NT_KIND_PHI: return "starts an arm";
    default: return NULL;
    }
}

nt_select_cost nt_select_cost_of(const nt_if *nif, const nt_select_options *opts) {
    nt_select_cost cost = {*opts};
    if (nif->hint == NT_HINT_DONT_FLATTEN) {
        cost.opts.limit = 0;
    } else if (nif->hint == NT_HINT_FLATTEN || opts->limit == NT_SELECT_ALL) {
        cost.opts.limit = NT_MAX(opts->limit, UNLIMITED);
        cost.opts.indirect_load_ok = cost.opts.expensive_alu_ok = true;
    }
    return cost;
}

bool nt_select_add_arm(nt_select_cost *cost, const nt_block *arm, const nt_block *join,
                       const nt_select_run *known) {
    for (const nt_instr *instr = arm->first; instr != arm->last; instr = instr->next) {
        if (known && instr == known->first && known->counted <= cost->opts.limit - cost->counted) {
            cost->counted += known->counted;
            instr = known->last;
            continue;
        }
        const char *why = why_not(cost, instr, join);
        if (why || cost->counted > cost->opts.limit) {
            cost->why = why ? why : "takes the arms past the limit";
            cost->culprit = instr;
            return false;
        }
    }
    return true;
}
