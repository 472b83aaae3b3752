/* Clears away what a lowering leaves lying about, so that only live code is matched. The checker
 * may not lean on the passes that it judges, so these are small versions of its own. */
#include "check/bridge/pair.h"
#include "ir/eval/eval.h"

nt_channel nt_origin(nt_channel channel) {
    while (nt_is_vec_or_mov(channel.def)) {
        bool is_mov = channel.def->op == NT_ALU_mov;
        const nt_use *use = &channel.def->srcs[is_mov ? 0 : channel.index];
        channel = (nt_channel){use->def, nt_swizzle_at(use->swizzle, is_mov ? channel.index : 0)};
    }
    return channel;
}

static unsigned through_swizzle(const nt_instr *instr, unsigned i, unsigned c) {
    return nt_is_alu(instr) ? nt_swizzle_at(instr->srcs[i].swizzle, c) : c;
}

nt_channel nt_operand_channel(const nt_instr *instr, unsigned i, unsigned c) {
    return nt_origin((nt_channel){nt_src(instr, i), through_swizzle(instr, i, c)});
}

unsigned nt_channels_read(const nt_instr *instr, unsigned c, unsigned i, unsigned *first) {
    *first = 0;
    if (nt_is_vec_or_mov(instr) && instr->op != NT_ALU_mov)
        return i == c;
    if (nt_is_phi(instr) || (nt_is_alu(instr) && !nt_info(instr)->src_components[i])) {
        *first = c;
        return 1;
    }
    return nt_is_alu(instr) ? nt_alu_channels(instr, i) : nt_src(instr, i)->num_components;
}

bool nt_channel_is_const(nt_channel channel, uint64_t *value) {
    channel = nt_origin(channel);
    *value = nt_is_const(channel.def) ? nt_const_values(channel.def)[channel.index] : 0;
    return nt_is_const(channel.def);
}

/* ---- Constants */

static bool is_integer_scalar(const nt_instr *alu) {
    const nt_op_info *info = nt_info(alu);
    for (unsigned i = 0; i < alu->num_srcs; i++) {
        if (nt_type_base(info->src_types[i]) == NT_TYPE_float || nt_alu_channels(alu, i) != 1)
            return false;
    }
    return alu->num_components == 1 && nt_type_base(info->dest_type) != NT_TYPE_float &&
           !nt_is_vec_or_mov(alu) && alu->num_srcs <= 3;
}

static void replace_by_operand(nt_instr *alu, unsigned i) {
    nt_builder b = nt_builder_before(alu);
    nt_replace(alu, nt_build_swizzle(&b, (nt_alu_src){nt_src(alu, i), alu->srcs[i].swizzle}, 1));
}

static void fold(nt_instr *alu) {
    uint64_t values[3] = {0}, result;
    unsigned known = 0;
    for (unsigned i = 0; i < alu->num_srcs; i++)
        known |= (unsigned)nt_channel_is_const(nt_operand_channel(alu, i, 0), &values[i]) << i;
    if (known == nt_bit_mask(alu->num_srcs)) {
        nt_alu_call call = {.info = nt_info(alu),
                            .bit_size = (uint8_t)nt_alu_bit_size(alu),
                            .num_components = 1,
                            .release = nt_newest_release(alu->block->fn->shader->releases)};
        nt_undefined undefined =
            nt_eval_alu(&call, (const uint64_t *[]){values, values + 1, values + 2}, &result);
        nt_builder b = nt_builder_before(alu);
        if (!undefined.poison && !undefined.unspecified && !(alu->flags & (NT_NSW | NT_NUW)))
            nt_replace(alu, nt_build_const(&b, &result, alu->bit_size, 1));
    } else if (alu->op == NT_ALU_bcsel && known & 1) {
        replace_by_operand(alu, values[0] ? 1 : 2);
    } else if (alu->op == NT_ALU_iadd && known && !values[known >> 1]) {
        replace_by_operand(alu, known & 1);
    }
}

/* ---- Locals. ANV fills tables of descriptors, and PanVK gathers outputs, in variables. */

typedef struct local {
    bool is_read;
    bool is_tangled; /* it is written under control flow, or at a place that is not fixed */
} local;

typedef struct locals {
    local *vars;     /* by id */
    nt_map contents; /* by place: an nt_alu_src for each component, as far as the walk has come */
    nt_arena *arena;
} locals;

/* A key for `var` or `var[N]`, if that is what the deref is and it holds a vector; else 0. */
static uint64_t place_of(const nt_instr *deref) {
    uint64_t index = 0;
    if (nt_as_deref(deref)->type->cls != NT_CLASS_VECTOR)
        return 0;
    if (deref->op == NT_OP_deref_array) {
        if (nt_as_deref(nt_src(deref, 0))->type->cls != NT_CLASS_ARRAY ||
            !nt_channel_is_const(nt_operand_channel(deref, 1, 0), &index))
            return 0;
        deref = nt_src(deref, 0);
    }
    return deref->op == NT_OP_deref_var ? nt_hash_combine(nt_as_deref(deref)->var->id + 1, index)
                                        : 0;
}

static nt_var *local_behind(const nt_instr *def) {
    nt_var *var = nt_is_deref(def) ? nt_deref_var(def) : NULL;
    return var && var->mode == NT_MODE_function_temp ? var : NULL;
}

static void note_local_uses(locals *all, nt_instr *instr) {
    bool extends = nt_is_deref(instr) && instr->op != NT_OP_deref_cast;
    for (unsigned i = 0; i < instr->num_srcs && !extends; i++) {
        nt_var *var = local_behind(nt_src(instr, i));
        if (!var)
            continue;
        bool is_store = instr->op == NT_INTR_store_deref && i == 0;
        bool is_plain = is_store && place_of(nt_src(instr, i)) && !nt_parent(&instr->block->cf);
        all->vars[var->id].is_read |= !is_store;
        all->vars[var->id].is_tangled |= instr->op != NT_INTR_load_deref && !is_plain;
    }
}

static locals survey_locals(nt_function *fn, nt_arena *arena) {
    locals all = {.vars = nt_new_array(arena, local, fn->shader->num_var_ids), .arena = arena};
    nt_foreach_block(block, fn) {
        nt_foreach_instr(instr, block)
            note_local_uses(&all, instr);
    }
    return all;
}

/* Stores outside all control flow run once, in the order in which they stand. */
static void forward(locals *all, nt_instr *access) {
    nt_var *var = local_behind(nt_src(access, 0));
    uint64_t place = var ? place_of(nt_src(access, 0)) : 0;
    if (!place || all->vars[var->id].is_tangled || var->init || access->block->fn->unstructured)
        return;
    nt_alu_src **held = (nt_alu_src **)nt_map_slot(all->arena, &all->contents, place);
    if (!*held)
        *held = nt_new_array(all->arena, nt_alu_src, NT_MAX_COMPONENTS);
    for (unsigned c = 0; !nt_has_def(access) && c < nt_src(access, 1)->num_components; c++) {
        if (nt_index_value(access, NT_IDX_write_mask) >> c & 1)
            (*held)[c] = (nt_alu_src){nt_src(access, 1), nt_splat(c)};
    }
    nt_builder b = nt_builder_before(access);
    nt_alu_src parts[NT_MAX_COMPONENTS];
    for (unsigned c = 0; c < access->num_components; c++) {
        parts[c] = (*held)[c];
        if (!parts[c].def)
            parts[c].def = nt_build_undef(&b, access->bit_size, 1);
        if (parts[c].def->bit_size != access->bit_size)
            return;
    }
    if (nt_has_def(access))
        nt_replace(access, nt_build_vec(&b, parts, access->num_components));
}

static void simplify(nt_function *fn, bool folds, nt_arena *arena) {
    locals all = survey_locals(fn, arena);
    nt_foreach_block(block, fn) {
        nt_foreach_instr(instr, block) {
            if (instr->op == NT_INTR_load_deref || instr->op == NT_INTR_store_deref)
                forward(&all, instr);
            else if (folds && nt_is_alu(instr) && is_integer_scalar(instr))
                fold(instr);
        }
    }
}

/* ---- Dead code, component by component */

typedef struct liveness {
    uint16_t *masks; /* by id */
    NT_VEC(nt_channel) work;
    nt_arena *arena;
} liveness;

static void keep_operands(liveness *live, nt_channel of) {
    for (unsigned i = 0, first; i < of.def->num_srcs; i++) {
        unsigned count = nt_channels_read(of.def, of.index, i, &first);
        for (unsigned c = first; c < first + count; c++) {
            nt_channel read = {nt_src(of.def, i), through_swizzle(of.def, i, c)};
            if (!(live->masks[read.def->id] >> read.index & 1))
                nt_push(live->arena, &live->work, read);
            live->masks[read.def->id] |= 1U << read.index;
        }
    }
}

static bool has_effect(const locals *all, const nt_instr *instr) {
    const nt_var *var = instr->op == NT_INTR_store_deref ? local_behind(nt_src(instr, 0)) : NULL;
    if (var)
        return all->vars[var->id].is_read;
    return instr->kind == NT_KIND_JUMP || nt_is_effect(instr);
}

static void sweep(nt_function *fn, const uint16_t *masks) {
    uint32_t num_ids = fn->num_ids;
    nt_foreach_block(block, fn) {
        nt_foreach_instr(instr, block) {
            if (instr->id >= num_ids)
                continue;
            if (!masks[instr->id]) {
                nt_remove(instr);
                continue;
            }
            /* Only a dead component of a vector can have a dead operand. */
            nt_foreach_operand(use, instr) {
                if (!masks[use->def->id]) {
                    use->swizzle = 0;
                    nt_set_use(use, nt_new_undef(fn, use->def->bit_size, 1));
                }
            }
        }
    }
}

static void remove_dead(nt_function *fn, nt_arena *arena) {
    locals all = survey_locals(fn, arena);
    liveness live = {.masks = nt_new_array(arena, uint16_t, fn->num_ids), .arena = arena};
    nt_foreach_block(block, fn) {
        nt_foreach_instr_and_jump(instr, block) {
            if (has_effect(&all, instr)) {
                live.masks[instr->id] = UINT16_MAX;
                nt_push(arena, &live.work, (nt_channel){instr, 0});
            }
        }
    }
    while (live.work.count)
        keep_operands(&live, nt_pop(&live.work));
    sweep(fn, live.masks);
}

void nt_tidy(nt_shader *shader, bool folds) {
    nt_arena arena = {0};
    nt_foreach_body(fn, shader) {
        simplify(fn, folds, &arena);
        /* The first round may take the last load of a local, and so free its stores. */
        remove_dead(fn, &arena);
        remove_dead(fn, &arena);
    }
    nt_arena_free(&arena);
}
