/* Restores dominance: a value that no longer dominates a use goes through a register, and the SSA
 * constructor takes it out again. */
#include "passes/ssa/registers.h"

typedef struct repairer {
    nt_arena *scratch;
    const nt_dom *dom;
    const uint32_t *order;
    nt_instr **reg_of; /* by id */
    nt_instr **after_phis;
    nt_instr_list regs;
    nt_instr_list copies; /* whose own operands are still to be looked at */
} repairer;

static bool is_available(const repairer *r, const nt_instr *value, const nt_instr *site) {
    if (value->block == site->block)
        return r->order[value->id] < r->order[site->id];
    return nt_dominates(r->dom, value->block, site->block);
}

static nt_instr *reg_for(repairer *r, nt_instr *value) {
    nt_instr **reg = &r->reg_of[value->id];
    if (!*reg) {
        nt_builder decls = nt_builder_for_decls(value->block->fn);
        decls.offset = value->offset;
        *reg = nt_declare_reg_for(&decls, value);
        nt_push(r->scratch, &r->regs, *reg);
        nt_builder b = nt_builder_before(
            nt_is_phi(value) ? nt_remember_after_phis(r->after_phis, value->block) : value->next);
        nt_build_store_reg(&b, value, *reg);
    }
    return *reg;
}

/* `site` is where the use is, or for a copy the instruction that it was made for. */
static void mend(repairer *r, nt_use *use, const nt_instr *site) {
    nt_instr *value = use->def;
    if (is_available(r, value, site))
        return;
    if (nt_is_const(value) || nt_is_undef(value) || nt_is_deref(value)) {
        nt_push(r->scratch, &r->copies, nt_copy_value_to_use(use));
    } else {
        nt_instr *reg = reg_for(r, value);
        nt_builder b = nt_builder_before(nt_use_site(use));
        nt_set_use(use, nt_build_load_reg(&b, reg));
    }
}

static void mend_operand(repairer *r, nt_use *use) {
    const nt_instr *site = nt_use_site(use);
    mend(r, use, site);
    while (r->copies.count) {
        nt_instr *copy = nt_pop(&r->copies);
        nt_foreach_operand(inner, copy)
            mend(r, inner, site);
    }
}

void nt_repair_ssa(nt_arena *scratch, nt_function *fn) {
    uint32_t num_ids = fn->num_ids;
    repairer r = {.scratch = scratch,
                  .dom = nt_dominance(fn),
                  .order = nt_instr_order(fn),
                  .reg_of = nt_new_array(scratch, nt_instr *, num_ids),
                  .after_phis = nt_new_array(scratch, nt_instr *, nt_cfg(fn)->num_blocks)};
    nt_foreach_block(block, fn) {
        nt_foreach_instr_and_jump(instr, block) {
            if (instr->id >= num_ids)
                continue;
            nt_foreach_operand(use, instr)
                mend_operand(&r, use);
        }
    }
    nt_regs_to_ssa(scratch, fn, &r.regs);
}
