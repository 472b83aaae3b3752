/* The cuts of a pair to effects and to control flow. Those to values are in pair_values.c. */
#include "ir/query.h"
#include "passes/manager.h"
#include "triage/reduce/pair_cut.h"

typedef NT_VEC(nt_instr *) instrs;

static bool is_on_path(const nt_pair_cut *pair, unsigned side, const nt_instr *instr) {
    nt_foreach_item(wrong, &pair->explanation->path) {
        if (nt_is_instr(instr, wrong->instrs[side]))
            return true;
    }
    return false;
}

/* A store to a local variable or a register is no effect, but a step on the way to one. */
static bool is_visible(const nt_instr *instr) {
    if (instr->uses || nt_can_eliminate(instr) || instr->op == NT_INTR_store_reg ||
        instr->op == NT_INTR_store_reg_indirect || instr->kind == NT_KIND_CALL)
        return false;
    return !instr->num_srcs || !nt_is_deref(nt_src(instr, 0)) ||
           nt_as_deref(nt_src(instr, 0))->modes & ~(NT_MODE_function_temp | NT_MODE_shader_temp);
}

static instrs find_effects(const nt_pair_cut *pair, unsigned side, bool only_visible) {
    instrs found = {0};
    nt_foreach_body(fn, pair->shaders[side]) {
        nt_foreach_block(block, fn) {
            nt_foreach_instr(instr, block) {
                if (!instr->uses && !nt_can_eliminate(instr) &&
                    (!only_visible || is_visible(instr)))
                    nt_push(pair->cut.scratch, &found, instr);
            }
        }
    }
    return found;
}

enum { UNUSED_BUFFER = 63 };

/* An earlier cut's store need not stand at the same place among the effects of both. */
static void remove_stored_value(const nt_pair_cut *pair, unsigned side) {
    instrs effects = find_effects(pair, side, true);
    nt_foreach_item(effect, &effects) {
        const nt_instr *buffer = (*effect)->op == NT_INTR_store_ssbo ? nt_src(*effect, 1) : NULL;
        if (buffer && nt_is_const(buffer) && nt_const_values(buffer)[0] == UNUSED_BUFFER)
            nt_remove(*effect);
    }
}

static void store_value(nt_instr *value, unsigned component, bool by_invocation) {
    enum { LOG_STRIDE = 3 };
    nt_builder b = nt_builder_before(nt_is_phi(value) ? nt_after_phis(value->block) : value->next);
    if (value->num_components > 1)
        value = nt_build_swizzle(&b, (nt_alu_src){value, nt_splat(component)}, 1);
    if (value->bit_size == 1)
        value = nt_build1(&b, NT_ALU_b2i32, value);
    nt_instr *offset = nt_build_int(&b, by_invocation ? LOG_STRIDE : 0, 32);
    if (by_invocation) {
        nt_op id = b.fn->shader->info.has_workgroup_size ? NT_INTR_load_local_invocation_index
                                                         : NT_INTR_load_subgroup_invocation;
        offset = nt_build2(&b, NT_ALU_ishl, nt_build_intrinsic(&b, id, NULL, 32, 1), offset);
    }
    nt_instr *srcs[] = {value, nt_build_int(&b, UNUSED_BUFFER, 32), offset};
    nt_build_intrinsic(&b, NT_INTR_store_ssbo, srcs, 0, 0);
}

/* In a loop, what stands below a value also runs before it. */
static bool stands_above(const nt_instr *effect, const nt_instr *value) {
    const nt_loop *loop = nt_enclosing_loop(&value->block->cf);
    if (effect->block->fn != value->block->fn ||
        (loop && nt_enclosing_loop(&effect->block->cf) == loop))
        return true;
    for (const nt_block *block = effect->block; block && block != value->block;) {
        if ((block = nt_block_next(block)) == value->block)
            return true;
    }
    while (effect && effect != value)
        effect = effect->next;
    return effect;
}

void nt_pair_cut_to_wrong_value(nt_pair_cut *pair) {
    enum { MAX_SITES = 6 };
    const nt_explanation *explanation = pair->explanation;
    nt_instr *values[2] = {0};
    const nt_wrong_value *chosen = NULL;
    for (uint32_t i = explanation->path.count; i-- && !chosen && pair->cut.num_sites < MAX_SITES;) {
        const nt_wrong_value *wrong = &explanation->path.items[i];
        bool can_store = wrong->in_step;
        for (unsigned side = NT_BEFORE; side <= NT_AFTER && can_store; side++) {
            values[side] = nt_find_instr(pair->shaders[side], wrong->instrs[side]);
            can_store = values[side] && wrong->components[side] < values[side]->num_components;
        }
        if (can_store && nt_take(&pair->cut))
            chosen = wrong;
    }
    if (!chosen)
        return;
    remove_stored_value(pair, NT_BEFORE);
    remove_stored_value(pair, NT_AFTER);
    /* A pass may have moved the value past an effect, which must then stay in both. */
    instrs effects[2] = {find_effects(pair, NT_BEFORE, true), find_effects(pair, NT_AFTER, true)};
    uint32_t kept = 0;
    for (unsigned side = NT_BEFORE; side <= NT_AFTER && pair->cut.variant & 2; side++) {
        for (uint32_t i = kept; i < effects[side].count; i++)
            kept = stands_above(effects[side].items[i], values[side]) ? i + 1 : kept;
    }
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
        for (uint32_t i = kept; i < effects[side].count; i++)
            nt_remove(effects[side].items[i]);
        store_value(values[side], chosen->components[side], pair->cut.variant & 1);
        /* An output that only one of them declares would count as a change of interface. */
        nt_foreach_body(fn, pair->shaders[side])
            nt_remove_dead(fn, pair->cut.scratch);
        nt_cut_variables(&(nt_cut){
            .shader = pair->shaders[side], .scratch = pair->cut.scratch, .end = UINT32_MAX});
    }
}

/* Stores to different outputs or variables are of different kinds. */
static uint64_t kind_of(const nt_instr *effect) {
    if (effect->kind != NT_KIND_INTRINSIC)
        return effect->op;
    const nt_var *var =
        effect->num_srcs && nt_is_deref(nt_src(effect, 0)) ? nt_deref_var(nt_src(effect, 0)) : NULL;
    return nt_hash_combine(effect->op,
                           var ? nt_hash_bytes(var->name, strlen(var->name))
                               : nt_io_location(nt_index_value(effect, NT_IDX_io_semantics)));
}

/* Effects that go or stay together. */
typedef struct group {
    instrs members[2];
    bool is_kept;
} group;

typedef struct grouping {
    NT_VEC(group *) list;
    nt_map by_key;
} grouping;

static void add_to_group(const nt_pair_cut *pair, grouping *groups, uint64_t key, unsigned side,
                         nt_instr *effect) {
    void **slot = nt_map_slot(pair->cut.scratch, &groups->by_key, key);
    if (!*slot)
        nt_push(pair->cut.scratch, &groups->list, *slot = nt_new(pair->cut.scratch, group));
    group *found = *slot;
    nt_push(pair->cut.scratch, &found->members[side], effect);
    found->is_kept |= is_on_path(pair, side, effect);
}

static void remove_members(const group *doomed) {
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
        nt_foreach_item(effect, &doomed->members[side])
            nt_remove(*effect);
    }
}

static void cut_one_by_one(nt_pair_cut *pair, const group *kind) {
    const instrs *before = &kind->members[NT_BEFORE], *after = &kind->members[NT_AFTER];
    for (uint32_t i = 0; before->count == after->count && i < before->count; i++) {
        if (!is_on_path(pair, NT_BEFORE, before->items[i]) &&
            !is_on_path(pair, NT_AFTER, after->items[i]) && nt_take(&pair->cut)) {
            nt_remove(before->items[i]);
            nt_remove(after->items[i]);
        }
    }
}

void nt_pair_cut_effects(nt_pair_cut *pair) {
    grouping kinds = {0};
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
        instrs effects = find_effects(pair, side, false);
        nt_foreach_item(effect, &effects)
            add_to_group(pair, &kinds, kind_of(*effect), side, *effect);
    }
    /* Kinds that only one shader has were lowered to each other, so they are one site. */
    bool takes_lowered = !pair->cut.variant && nt_take(&pair->cut);
    nt_foreach_item(each, &kinds.list) {
        const group *kind = *each;
        bool lowered = !kind->members[NT_BEFORE].count || !kind->members[NT_AFTER].count;
        if (pair->cut.variant)
            cut_one_by_one(pair, kind);
        else if (!kind->is_kept && (lowered ? takes_lowered : nt_take(&pair->cut)))
            remove_members(kind);
    }
}

/* Makes a cut of one shader to both, with the same window. */
static void cut_both(nt_pair_cut *pair, unsigned variant, void (*on_shader)(nt_cut *),
                     void (*on_function)(nt_cut *, nt_function *), bool sites_must_match) {
    nt_cut cuts[2] = {pair->cut, pair->cut};
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
        cuts[side].shader = pair->shaders[side];
        cuts[side].variant = variant;
        if (on_shader)
            on_shader(&cuts[side]);
        nt_foreach_body(fn, pair->shaders[side]) {
            if (on_function)
                on_function(&cuts[side], fn);
        }
    }
    bool match = cuts[NT_BEFORE].num_sites == cuts[NT_AFTER].num_sites;
    pair->cut.num_sites = match || !sites_must_match
                              ? NT_MAX(cuts[NT_BEFORE].num_sites, cuts[NT_AFTER].num_sites)
                              : 0;
}

void nt_pair_cut_constructs(nt_pair_cut *pair) {
    unsigned variant = pair->cut.variant;
    cut_both(pair, variant ? variant - 1 : 0, NULL, variant ? nt_cut_unwrap : nt_cut_constructs,
             true);
}

void nt_pair_cut_variables(nt_pair_cut *pair) {
    cut_both(pair, 0, nt_cut_variables, NULL, false);
}

void nt_pair_cut_functions(nt_pair_cut *pair) {
    cut_both(pair, 0, nt_cut_functions, NULL, true);
}

/* None of these folds arithmetic, which could fold the fault into a constant. */
void nt_pair_cut_by_pass(nt_pair_cut *pair) {
    static const char passes[][24] = {"inline",  "vars-to-ssa", "regs-to-ssa", "copy-prop",
                                      "dead-cf", "remove-phis", "cse"};
    for (unsigned i = 0; i < NT_COUNT(passes); i++) {
        if (!nt_take(&pair->cut))
            continue;
        nt_diags diags = {0};
        nt_pipeline *pipeline = nt_pipeline_parse(NULL, passes[i], &diags);
        for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
            nt_run run = nt_run_defaults(&diags);
            pair->refused |= nt_run_pipeline(&run, pipeline, pair->shaders[side]) != NT_OK;
            nt_run_free(&run);
        }
        nt_pipeline_free(pipeline);
        nt_diags_clear(&diags);
    }
}
