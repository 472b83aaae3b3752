/* The SSA constructor. For each register, phis may stand in the iterated dominance frontier of its
 * stores (Cytron et al.), and a load takes the nearest store or phi that dominates it. Two things
 * keep that near-linear. A phi is made only when something reads it. And the frontier is searched
 * only below the block that dominates all the register's accesses, until a read is found that needs
 * the value from above: a register that is local to a deep loop never looks at the loops around. */
#include "ir/analysis/liveness.h"
#include "passes/ssa/registers.h"

/* A store, or a block where a phi may stand. */
typedef struct definition {
    nt_block *block;
    nt_instr *value; /* NULL for a phi, which is kept with its block */
} definition;

typedef struct block_state {
    nt_block *skip; /* a dominator, so placed that any other is a logarithmic climb away */
    nt_instr *phi;
    const nt_instr *phi_reg; /* whose phi that is */
} block_state;

typedef NT_VEC(uint64_t) key_list; /* each a point, above an index into `defs` */
enum { NO_DEF = INT32_MAX };
enum { MODES_BARRED_FROM_PHIS = NT_MODE_shader_in | NT_MODE_shader_out | NT_MODE_uniform };

typedef struct constructor {
    nt_arena *arena;
    nt_function *fn;
    nt_liveness *live;
    block_state *blocks;
    nt_instr **after_phis;
    nt_instr **replacement; /* by id, of the loads */
    uint32_t num_ids;
    /* For the register in hand. */
    const nt_instr *reg;
    nt_instr *undef;
    NT_VEC(definition) defs;
    key_list keys, open;
    key_list reaching; /* from each point on, the definition that reaches */
    uint32_t min_depth;
    nt_instr_list empty_phis;
} constructor;

static bool is_store(const nt_use *use) {
    return use->user->op == NT_INTR_store_reg;
}

bool nt_reg_is_plain(const nt_instr *reg) {
    nt_foreach_use(use, reg) {
        bool is_handle =
            is_store(use) ? use == &use->user->srcs[1] : use->user->op == NT_INTR_load_reg;
        if (!is_handle || nt_index_value(use->user, NT_IDX_base))
            return false;
    }
    return !nt_index_value(reg, NT_IDX_num_array_elems);
}

/* ---- Modifiers and write masks become instructions, leaving whole loads and stores */

static void simplify_load(nt_instr *load) {
    bool absolute = nt_index_value(load, NT_IDX_legacy_fabs);
    bool negated = nt_index_value(load, NT_IDX_legacy_fneg);
    if (!absolute && !negated)
        return;
    nt_builder b = nt_builder_before(load);
    nt_instr *value = nt_build_load_reg(&b, nt_src(load, 0));
    value = absolute ? nt_build1(&b, NT_ALU_fabs, value) : value;
    nt_replace(load, negated ? nt_build1(&b, NT_ALU_fneg, value) : value);
}

static void simplify_store(nt_instr *store) {
    nt_builder b = nt_builder_before(store);
    if (nt_index_value(store, NT_IDX_legacy_fsat))
        nt_set_src(store, 0, nt_build1(&b, NT_ALU_fsat, nt_src(store, 0)));
    nt_instr *value = nt_src(store, 0);
    if (nt_is_deref(value) && nt_as_deref(value)->modes & MODES_BARRED_FROM_PHIS) {
        value = nt_build1(&b, NT_ALU_mov, value);
        nt_set_src(store, 0, value);
    }
    uint32_t mask = nt_index_value(store, NT_IDX_write_mask);
    if (!(~mask & nt_bit_mask(value->num_components)))
        return;
    nt_instr *old = nt_build_load_reg(&b, nt_src(store, 1));
    nt_alu_src channels[NT_MAX_COMPONENTS];
    for (unsigned i = 0; i < value->num_components; i++)
        channels[i] = (nt_alu_src){mask >> i & 1 ? value : old, nt_splat(i)};
    nt_set_src(store, 0, nt_build_vec(&b, channels, value->num_components));
}

/* ---- Where definitions reach */

static const nt_dom_node *dom_node(const constructor *c, const nt_block *block) {
    return &c->live->dom->nodes[block->index];
}

/* Myers's skew-binary jump pointers. */
static void find_skips(constructor *c) {
    const nt_frontiers *frontiers = &c->live->frontiers;
    c->blocks[0].skip = frontiers->preorder[0];
    for (uint32_t i = 1; i < frontiers->num_reachable; i++) {
        const nt_block *block = frontiers->preorder[i];
        nt_block *parent = dom_node(c, block)->idom, *once = c->blocks[parent->index].skip;
        nt_block *twice = c->blocks[once->index].skip;
        bool even = dom_node(c, parent)->depth - dom_node(c, once)->depth ==
                    dom_node(c, once)->depth - dom_node(c, twice)->depth;
        c->blocks[block->index].skip = even ? twice : parent;
    }
}

static const nt_block *common_dominator(const constructor *c, const nt_block *a,
                                        const nt_block *b) {
    while (!nt_dominates(c->live->dom, a, b)) {
        const nt_block *skip = c->blocks[a->index].skip;
        a = nt_dominates(c->live->dom, skip, b) ? dom_node(c, a)->idom : skip;
    }
    return a;
}

static void add_definition(constructor *c, nt_point point, definition def) {
    nt_push(c->arena, &c->keys, (uint64_t)point << 32 | c->defs.count);
    nt_push(c->arena, &c->defs, def);
}

/* Ends the scopes of the open definitions that do not dominate `point`. */
static void close_scopes(constructor *c, nt_point point) {
    while (c->open.count) {
        nt_point end = c->live->spans[c->defs.items[nt_last(&c->open)].block->index].end;
        if (end > point)
            return;
        c->open.count--;
        nt_push(c->arena, &c->reaching,
                (uint64_t)end << 32 | (c->open.count ? nt_last(&c->open) : NO_DEF));
    }
}

static void find_definitions(constructor *c) {
    nt_liveness *live = c->live;
    c->defs.count = c->keys.count = c->reaching.count = 0;
    nt_frontier_search(&live->frontiers, c->min_depth);
    nt_foreach_use(use, c->reg) {
        nt_instr *store = use->user;
        if (is_store(use) && nt_is_reachable(live->dom, store->block)) {
            add_definition(c, live->rows[store->id], (definition){store->block, nt_src(store, 0)});
            nt_frontier_add(&live->frontiers, store->block);
        }
    }
    for (nt_block *join; (join = nt_frontier_next(&live->frontiers));)
        add_definition(c, live->spans[join->index].start, (definition){join, NULL});
    nt_sort_keys(c->keys.items, c->keys.count);
    nt_foreach_item(key, &c->keys) {
        close_scopes(c, *key >> 32);
        nt_push(c->arena, &c->open, (uint32_t)*key);
        nt_push(c->arena, &c->reaching, *key);
    }
    close_scopes(c, UINT32_MAX);
}

/* ---- Reading */

static nt_instr *undefined(constructor *c) {
    if (!c->undef) {
        c->undef = nt_new_undef(c->fn, nt_index_value(c->reg, NT_IDX_bit_size),
                                nt_index_value(c->reg, NT_IDX_num_components));
    }
    return c->undef;
}

static nt_instr *phi_in(constructor *c, nt_block *block) {
    block_state *state = &c->blocks[block->index];
    if (state->phi_reg != c->reg) {
        state->phi_reg = c->reg;
        state->phi = nt_new_phi_for(block, nt_index_value(c->reg, NT_IDX_bit_size),
                                    nt_index_value(c->reg, NT_IDX_num_components));
        state->phi->offset = c->reg->offset;
        nt_insert_before(nt_remember_after_phis(c->after_phis, block), state->phi);
        nt_push(c->arena, &c->empty_phis, state->phi);
    }
    return state->phi;
}

static nt_instr *value_before(constructor *c, const nt_instr *at) {
    if (!nt_is_reachable(c->live->dom, at->block))
        return undefined(c);
    /* Where several entries have one point the last counts, and this finds it. */
    uint64_t after = (uint64_t)(c->live->rows[at->id] + 1) << 32;
    uint32_t below = nt_keys_below(c->reaching.items, c->reaching.count, after);
    uint32_t index = below ? (uint32_t)c->reaching.items[below - 1] : NO_DEF;
    if (index != NO_DEF) {
        const definition *def = &c->defs.items[index];
        return def->value ? def->value : phi_in(c, def->block);
    }
    if (c->min_depth <= 1)
        return undefined(c);
    c->min_depth = 1;
    find_definitions(c);
    return value_before(c, at);
}

static void resolve_reg(constructor *c, const nt_instr *reg) {
    const nt_block *top = NULL;
    nt_foreach_use(use, reg) {
        const nt_block *block = use->user->block;
        if (nt_is_reachable(c->live->dom, block))
            top = top ? common_dominator(c, top, block) : block;
    }
    c->reg = reg;
    c->undef = NULL;
    c->min_depth = top ? dom_node(c, top)->depth + 1 : 1;
    find_definitions(c);
    nt_foreach_use(use, reg) {
        if (!is_store(use))
            c->replacement[use->user->id] = value_before(c, use->user);
    }
    while (c->empty_phis.count) {
        nt_instr *phi = nt_pop(&c->empty_phis);
        nt_foreach_operand(use, phi)
            nt_set_use(use, value_before(c, use->edge));
    }
}

/* A load may stand for another. Following such chains first moves each use only once. */
static nt_instr *final_value(const constructor *c, nt_instr *load) {
    nt_instr *value = load;
    while (value->id < c->num_ids && c->replacement[value->id])
        value = c->replacement[value->id];
    while (load != value) {
        nt_instr *next = c->replacement[load->id];
        c->replacement[load->id] = value;
        load = next;
    }
    return value;
}

void nt_regs_to_ssa(nt_arena *scratch, nt_function *fn, const nt_instr_list *regs) {
    if (!regs->count)
        return;
    nt_foreach_item(reg, regs) {
        nt_foreach_use(use, *reg)
            (is_store(use) ? simplify_store : simplify_load)(use->user);
    }
    uint32_t num_blocks = nt_cfg(fn)->num_blocks;
    constructor c = {.arena = scratch,
                     .fn = fn,
                     .live = nt_liveness_of(fn),
                     .blocks = nt_new_array(scratch, block_state, num_blocks),
                     .after_phis = nt_new_array(scratch, nt_instr *, num_blocks),
                     .replacement = nt_new_array(scratch, nt_instr *, fn->num_ids),
                     .num_ids = fn->num_ids};
    find_skips(&c);
    nt_foreach_item(reg, regs)
        resolve_reg(&c, *reg);
    nt_foreach_item(reg, regs) {
        while ((*reg)->uses) {
            nt_instr *access = (*reg)->uses->user;
            if (access->uses)
                nt_replace_uses(access, final_value(&c, access));
            nt_remove(access);
        }
        nt_remove(*reg);
    }
}
