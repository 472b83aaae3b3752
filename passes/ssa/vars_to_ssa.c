/* Replaces private variables by values. Copies are split first; then each scalar or vector that
 * only constant indices can reach becomes a register, which the SSA constructor takes away.
 *
 * Private are the function_temp variables, and the shader_temp ones that only the entry point
 * names, since nothing calls it a second time. */
#include "passes/ssa/places.h"
#include "passes/ssa/registers.h"

typedef struct place_state {
    bool decided;
    nt_instr *reg;     /* of a leaf that is promoted */
    uint64_t *initial; /* of a root that has an initialiser, once it has been read */
} place_state;

typedef struct promoter {
    nt_pass_ctx *ctx;
    nt_function *fn;
    const bool *is_private;
    bool *is_gone; /* by the variable's id */
    nt_places places;
    place_state *states; /* by the place's id */
    nt_builder decls;
    nt_instr_list regs;
} promoter;

/* ---- Leaves become registers */

static void initialise(promoter *p, const nt_place *leaf, nt_instr *reg) {
    uint64_t **initial = &p->states[leaf->root->id].initial;
    if (!*initial) {
        *initial = nt_raw_array(p->ctx->scratch, uint64_t, nt_type_scalars(leaf->var->type));
        nt_var_read_init(leaf->var, *initial);
    }
    nt_instr *value = nt_build_const(&p->decls, *initial + leaf->first_scalar,
                                     nt_type_size(leaf->type->scalar), leaf->type->components);
    nt_build_store_reg(&p->decls, value, reg);
}

/* NULL if the leaf stays in memory, which is settled at its first access. */
static nt_instr *reg_of(promoter *p, const nt_place *leaf, const nt_instr *access) {
    place_state *state = &p->states[leaf->id];
    if (state->decided)
        return state->reg;
    state->decided = true;
    const char *why = nt_why_pinned(leaf);
    if (why) {
        nt_missed(p->ctx, access, "`%s` stays in memory: %s", leaf->var->name, why);
    } else if (nt_should_rewrite(p->ctx, access, "promoted")) {
        p->decls.offset = access->offset;
        state->reg = nt_declare_reg(&p->decls, nt_type_size(leaf->type->scalar),
                                    leaf->type->components, true);
        nt_push(p->ctx->scratch, &p->regs, state->reg);
        if (leaf->var->init && !leaf->out_of_bounds)
            initialise(p, leaf, state->reg);
    }
    return state->reg;
}

/* ---- Single components of a vector */

static nt_instr *component(nt_builder *b, nt_instr *vector, unsigned i) {
    return nt_build_swizzle(b, (nt_alu_src){vector, nt_splat(i)}, 1);
}

/* `picked` if the index is `i`, else `other`. */
static nt_instr *pick(nt_builder *b, nt_instr *index, unsigned i, nt_instr *picked,
                      nt_instr *other) {
    nt_instr *is_it = nt_build2(b, NT_ALU_ieq, index, nt_build_int(b, i, index->bit_size));
    return nt_build3(b, NT_ALU_bcsel, is_it, picked, other);
}

static nt_instr *extract(nt_builder *b, nt_instr *vector, nt_instr *index) {
    if (nt_is_const(index))
        return component(b, vector, nt_const_values(index)[0] % vector->num_components);
    nt_instr *value = component(b, vector, 0);
    for (unsigned i = 1; i < vector->num_components; i++)
        value = pick(b, index, i, component(b, vector, i), value);
    return value;
}

static nt_instr *insert(nt_builder *b, nt_instr *vector, nt_instr *index, nt_instr *scalar) {
    nt_alu_src channels[NT_MAX_COMPONENTS];
    for (unsigned i = 0; i < vector->num_components; i++) {
        if (!nt_is_const(index))
            channels[i] = (nt_alu_src){pick(b, index, i, scalar, component(b, vector, i)), 0};
        else if (nt_const_values(index)[0] == i)
            channels[i] = (nt_alu_src){scalar, 0};
        else
            channels[i] = (nt_alu_src){vector, nt_splat(i)};
    }
    return nt_build_vec(b, channels, vector->num_components);
}

/* ---- Loads and stores */

static void lower_access(nt_instr *access, nt_instr *reg) {
    nt_builder b = nt_builder_before(access);
    const nt_instr *deref = nt_src(access, 0);
    nt_instr *index = nt_is_component_deref(deref) ? nt_src(deref, 1) : NULL;
    if (nt_has_def(access)) {
        nt_instr *value = nt_build_load_reg(&b, reg);
        nt_replace_uses(access, index ? extract(&b, value, index) : value);
    } else if (!index) {
        nt_set_index(nt_build_store_reg(&b, nt_src(access, 1), reg), NT_IDX_write_mask,
                     nt_index_value(access, NT_IDX_write_mask));
    } else if (nt_index_value(access, NT_IDX_write_mask)) {
        nt_instr *value = insert(&b, nt_build_load_reg(&b, reg), index, nt_src(access, 1));
        nt_build_store_reg(&b, value, reg);
    }
    nt_remove(access);
}

static void lower_accesses(promoter *p) {
    nt_foreach_block(block, p->fn) {
        nt_foreach_instr(instr, block) {
            if (instr->op != NT_INTR_load_deref && instr->op != NT_INTR_store_deref)
                continue;
            const nt_place *leaf = p->places.of[nt_src(instr, 0)->id];
            nt_instr *reg = leaf ? reg_of(p, leaf, instr) : NULL;
            if (reg)
                lower_access(instr, reg);
        }
    }
}

/* A variable goes with the last of its derefs. */
static void remove_unused_derefs(const promoter *p) {
    nt_instr_list kept = {0};
    nt_foreach_block_reverse(block, p->fn) {
        nt_foreach_instr_reverse(instr, block) {
            const nt_place *place = nt_is_deref(instr) ? p->places.of[instr->id] : NULL;
            if (place)
                p->is_gone[place->var->id] = true;
            if (nt_is_deref(instr) && !instr->uses)
                nt_remove(instr);
            else if (instr->op == NT_OP_deref_var)
                nt_push(p->ctx->scratch, &kept, instr);
        }
    }
    nt_foreach_item(deref, &kept)
        p->is_gone[nt_as_deref(*deref)->var->id] = false;
}

static void promote(promoter *p) {
    uint64_t epoch = p->fn->epoch;
    p->places = nt_find_places(p->ctx->scratch, p->fn, p->is_private);
    if (p->places.copies.count)
        nt_split_copies(p->ctx, p->fn, &p->places);
    if (p->fn->epoch != epoch)
        p->places = nt_find_places(p->ctx->scratch, p->fn, p->is_private);
    nt_foreach_item(copy, &p->places.copies) {
        nt_foreach_operand(use, *copy) {
            nt_place *place = p->places.of[use->def->id];
            if (place && !nt_why_pinned(place))
                place->pinned = "it is copied whole, and its parts are not known or too many";
        }
    }
    p->states = nt_new_array(p->ctx->scratch, place_state, p->places.count);
    p->decls = nt_builder_for_decls(p->fn);
    lower_accesses(p);
    if (p->fn->epoch == epoch)
        return;
    remove_unused_derefs(p);
    nt_regs_to_ssa(p->ctx->scratch, p->fn, &p->regs);
    nt_vars_remove(p->fn->shader, p->fn, p->is_gone);
}

/* ---- Which variables are private */

static void mark_globals(const nt_shader *shader, bool *is_private, bool value) {
    nt_foreach_var(var, shader)
        is_private[var->id] = value && var->mode == NT_MODE_shader_temp;
}

static bool *find_private_vars(nt_arena *arena, const nt_shader *shader) {
    bool *is_private = nt_new_array(arena, bool, shader->num_var_ids);
    const nt_function *entry = nt_entrypoint(shader);
    bool globals_leak = false;
    mark_globals(shader, is_private, true);
    nt_foreach_var(var, shader)
        globals_leak |= var->init && var->init[0] == '&';
    nt_foreach_body(fn, shader) {
        nt_foreach_var(var, fn)
            is_private[var->id] = true;
        nt_foreach_block(block, fn) {
            nt_foreach_instr(instr, block) {
                if (instr->op == NT_OP_deref_var && fn != entry && !nt_as_deref(instr)->var->fn)
                    is_private[nt_as_deref(instr)->var->id] = false;
                if (instr->kind == NT_KIND_CALL) {
                    const nt_function *callee = nt_as_call(instr)->callee;
                    globals_leak |= callee == entry || !callee->body.first;
                }
            }
        }
    }
    if (globals_leak)
        mark_globals(shader, is_private, false);
    return is_private;
}

static nt_status run(nt_pass_ctx *ctx, nt_shader *shader) {
    const bool *is_private = find_private_vars(ctx->scratch, shader);
    bool *is_gone = nt_new_array(ctx->scratch, bool, shader->num_var_ids);
    nt_foreach_body(fn, shader)
        promote(&(promoter){.ctx = ctx, .fn = fn, .is_private = is_private, .is_gone = is_gone});
    nt_vars_remove(shader, NULL, is_gone);
    return NT_OK;
}

const nt_pass nt_pass_vars_to_ssa = {
    .name = "vars-to-ssa",
    .summary = "Replace local variables by values and phis",
    .alias = "nir_lower_vars_to_ssa",
    .run_shader = run,
};
