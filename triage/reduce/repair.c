/* Tidies up after a cut. The reducer has its own sweep, as the pass that does this job may be the
 * very one at fault. */
#include "ir/analysis/cfg.h"
#include "ir/query.h"
#include "triage/reduce/cut.h"

nt_instr *nt_top_constant(nt_function *fn, const nt_instr *like, uint64_t value) {
    uint64_t values[NT_MAX_COMPONENTS];
    for (unsigned i = 0; i < like->num_components; i++)
        values[i] = value;
    nt_builder b = nt_builder_before(nt_after_phis(nt_first_block(&fn->body)));
    return nt_build_const(&b, values, like->bit_size, like->num_components);
}

static bool is_out_of_reach(const nt_dom *dom, const nt_use *use) {
    const nt_block *site = nt_use_site(use)->block;
    return site && !nt_dominates(dom, use->def->block, site);
}

bool *nt_find_broken_users(nt_function *fn, nt_arena *scratch) {
    const nt_dom *dom = nt_dominance(fn);
    bool *broken = nt_new_array(scratch, bool, fn->num_ids);
    nt_foreach_block(block, fn) {
        nt_foreach_instr_and_jump(instr, block) {
            nt_foreach_operand(use, instr)
                broken[instr->id] |= is_out_of_reach(dom, use);
        }
    }
    return broken;
}

void nt_zero_broken_uses(nt_function *fn, uint32_t first_new_id, const bool *spared) {
    const nt_dom *dom = nt_dominance(fn);
    nt_foreach_block(block, fn) {
        nt_foreach_instr_and_jump(instr, block) {
            nt_foreach_operand(use, instr) {
                nt_instr *def = use->def;
                bool is_spared = spared && instr->id < first_new_id && spared[instr->id];
                if (!def->block || (nt_is_undef(def) && def->id >= first_new_id) ||
                    (!is_spared && is_out_of_reach(dom, use)))
                    nt_set_use(use, nt_top_constant(fn, def, 0));
            }
        }
    }
    nt_foreach_instr(instr, nt_first_block(&fn->body)) {
        if (nt_is_undef(instr) && instr->id >= first_new_id)
            nt_remove(instr);
    }
}

void nt_remove_dead(nt_function *fn, nt_arena *scratch) {
    bool *needed = nt_new_array(scratch, bool, fn->num_ids);
    NT_VEC(nt_instr *) work = {0};
    nt_foreach_block(block, fn) {
        nt_foreach_instr_and_jump(instr, block) {
            if (instr == block->last || !nt_can_eliminate(instr))
                nt_push(scratch, &work, instr);
        }
    }
    while (work.count) {
        nt_instr *instr = nt_pop(&work);
        if (needed[instr->id])
            continue;
        needed[instr->id] = true;
        nt_foreach_operand(use, instr)
            nt_push(scratch, &work, use->def);
    }
    nt_foreach_block(block, fn) {
        nt_foreach_instr(instr, block) {
            if (!needed[instr->id])
                nt_remove(instr);
        }
    }
}
