/* Writes the preamble, and edits the entry point. The preamble gets the chosen values with all that
 * they depend on, in source order. An `if` is rebuilt for a phi, or for a load that it guards;
 * other ifs, and all loops, are flattened. */
#include "ir/reshape.h"
#include "passes/preamble/plan.h"
#include "passes/ssa/ssa.h"

/* By id. The terminator before an `if` stands for it. */
enum { NEEDED = 1 << 0, GUARDS = 1 << 1 };

typedef struct mover {
    nt_arena *scratch;
    uint8_t *states;
    const nt_candidate **chosen; /* by id */
    nt_instr_list work;
    nt_clone_map map;
    nt_builder b; /* in the preamble */
} mover;

/* ---- What the preamble needs */

static nt_instr *branch_of(const nt_cf *nif) {
    return nt_block_before(nif)->last;
}

static void need(mover *m, nt_instr *instr) {
    if (!(m->states[instr->id] & NEEDED))
        nt_push(m->scratch, &m->work, instr);
    m->states[instr->id] |= NEEDED;
}

/* It was found movable, so all that lies around it are ifs whose conditions are. */
static void need_guards(mover *m, const nt_instr *instr) {
    for (const nt_cf *cf = nt_parent(&instr->block->cf);
         cf && !(m->states[branch_of(cf)->id] & GUARDS); cf = nt_parent(cf)) {
        m->states[branch_of(cf)->id] |= GUARDS;
        need(m, branch_of(cf));
    }
}

static void need_dependencies(mover *m) {
    while (m->work.count) {
        const nt_instr *instr = nt_pop(&m->work);
        nt_foreach_operand(use, instr)
            need(m, use->def);
        if (nt_is_phi(instr))
            need(m, branch_of(instr->block->cf.prev));
        else if (nt_needs_guard(instr))
            need_guards(m, instr);
    }
}

/* ---- Copying */

/* The coordinate is the same in all lanes, so its derivatives are zero. */
static nt_instr *copy_as_txd(mover *m, const nt_instr *tex) {
    unsigned count = tex->num_srcs;
    nt_instr *zero = nt_build_const(&m->b, (const uint64_t[3]){0},
                                    nt_tex_operand(tex, NT_TEX_SRC_coord)->def->bit_size,
                                    nt_gradient_width(tex));
    nt_instr *txd =
        nt_instr_new(m->b.fn, NT_TEX_txd, count + 2, tex->bit_size, tex->num_components);
    *nt_as_tex(txd) = *nt_as_tex(tex);
    nt_as_tex(txd)->implicit_lod = false;
    for (unsigned i = 0; i < count + 2; i++) {
        nt_set_src(txd, i, i < count ? m->map.instrs[nt_src(tex, i)->id] : zero);
        txd->srcs[i].tex_src = i < count    ? tex->srcs[i].tex_src
                               : i == count ? NT_TEX_SRC_ddx
                                            : NT_TEX_SRC_ddy;
    }
    return m->map.instrs[tex->id] = txd;
}

static void copy_value(mover *m, const nt_instr *value) {
    m->b.offset = value->offset;
    nt_build(&m->b, value->op == NT_TEX_tex ? copy_as_txd(m, value)
                                            : nt_clone_instr(m->b.fn, value, &m->map));
}

static void store_value(mover *m, const nt_instr *value) {
    nt_instr *store =
        nt_build_intrinsic(&m->b, NT_INTR_store_preamble, &m->map.instrs[value->id], 0, 0);
    nt_set_index(store, NT_IDX_base, (int32_t)m->chosen[value->id]->offset);
}

static void copy_block(mover *m, const nt_block *block) {
    nt_foreach_instr(instr, block) {
        if (m->states[instr->id])
            copy_value(m, instr);
    }
    /* Last, so that none comes between phis. */
    nt_foreach_instr(instr, block) {
        if (m->chosen[instr->id])
            store_value(m, instr);
    }
}

static void copy_list(mover *m, const nt_cf_list *list);

static void copy_arm(mover *m, const nt_cf_list *arm, const nt_cf_list *into) {
    m->b.before = m->map.instrs[nt_last_block(arm)->last->id] = nt_last_block(into)->last;
    copy_list(m, arm);
}

static void rebuild_if(mover *m, const nt_if *nif) {
    nt_instr *end = m->b.before;
    nt_if *copy = nt_insert_if(end, m->map.instrs[nt_if_condition(nif)->def->id]);
    copy->hint = nif->hint;
    copy_arm(m, &nif->then_list, &copy->then_list);
    copy_arm(m, &nif->else_list, &copy->else_list);
    m->b.before = end;
}

static void copy_list(mover *m, const nt_cf_list *list) {
    nt_foreach_cf(cf, list) {
        if (cf->kind == NT_CF_BLOCK) {
            copy_block(m, nt_as_block(cf));
        } else if (m->states[branch_of(cf)->id]) {
            rebuild_if(m, nt_as_if(cf));
        } else {
            copy_list(m, nt_first_list(cf));
            copy_list(m, nt_second_list(cf));
        }
    }
}

static nt_function *preamble_of(nt_function *fn) {
    if (!fn->preamble) {
        nt_buf name = {0};
        nt_buf_puts(&name, "@preamble");
        for (unsigned i = 1; nt_function_named(fn->shader, nt_buf_text(&name)); i++) {
            name.length = 0;
            nt_buf_printf(&name, "@preamble%u", i);
        }
        fn->preamble = nt_function_new(fn->shader, nt_intern(fn->shader, nt_buf_span(&name)));
        nt_buf_free(&name);
        nt_function_add_body(fn->preamble);
    }
    return fn->preamble;
}

/* ---- The entry point */

static void load_chosen(const nt_candidates *candidates) {
    nt_instr *after_phis = NULL;
    nt_foreach_item(candidate, candidates) {
        nt_instr *value = candidate->value;
        if (!candidate->chosen)
            continue;
        if (nt_is_phi(value) && (!after_phis || after_phis->block != value->block))
            after_phis = nt_after_phis(value->block);
        nt_builder b = nt_builder_before(nt_is_phi(value) ? after_phis : value);
        b.offset = value->offset;
        nt_instr *load = nt_build_intrinsic(&b, NT_INTR_load_preamble, NULL, value->bit_size,
                                            value->num_components);
        nt_set_index(load, NT_IDX_base, (int32_t)candidate->offset);
        nt_replace_uses(value, load);
    }
}

static uint32_t remove_dead(const mover *m, const nt_function *fn, uint32_t first_new_id) {
    uint32_t removed = 0;
    nt_foreach_block_reverse(block, fn) {
        nt_foreach_instr_reverse(instr, block) {
            if (!instr->uses && instr->id < first_new_id && m->states[instr->id]) {
                nt_remove(instr);
                removed++;
            }
        }
    }
    return removed;
}

uint32_t nt_move_to_preamble(nt_arena *scratch, nt_function *fn, const nt_candidates *candidates) {
    uint32_t num_ids = fn->num_ids;
    mover m = {.scratch = scratch,
               .states = nt_new_array(scratch, uint8_t, num_ids),
               .chosen = nt_new_array(scratch, const nt_candidate *, num_ids),
               .map.instrs = nt_new_array(scratch, nt_instr *, num_ids)};
    nt_foreach_item(candidate, candidates) {
        if (candidate->chosen) {
            m.chosen[candidate->value->id] = candidate;
            need(&m, candidate->value);
        }
    }
    if (!m.work.count)
        return 0;
    need_dependencies(&m);
    m.b = nt_builder_at_end(nt_last_block(&preamble_of(fn)->body));
    copy_list(&m, &fn->body);
    load_chosen(candidates);
    return remove_dead(&m, fn, num_ids);
}
