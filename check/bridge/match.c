/* Pairs the effects and branches of two shaders in their order, and walks back from each pair for
 * as long as the two compute alike. Where BEFORE reads its interface and AFTER has something else,
 * or both use a resource, that is noted. Whether it counts as a renaming is for changes.c to say.
 */
#include "check/bridge/pair.h"

/* Past this many cells of the table, only the effects at both ends are paired. */
enum { MAX_ALIGNED = 1 << 22 };

static bool is_first_visit(nt_pair *pair, nt_channel before, nt_channel after) {
    uint64_t key = nt_hash_combine(nt_mix((uintptr_t)before.def) + before.index,
                                   nt_mix((uintptr_t)after.def) + after.index);
    void **seen = nt_map_slot(&pair->arena, &pair->visited, key);
    bool is_first = !*seen;
    *seen = pair;
    return is_first;
}

static void expect_alike(nt_pair *pair, nt_channel before, nt_channel after) {
    if (after.def && is_first_visit(pair, before, after))
        nt_push(&pair->arena, &pair->pending, (nt_renamed_read){{before, after}});
}

static void pair_operands(nt_pair *pair, const nt_use *before, const nt_use *after) {
    if (!before || !after || before->def->num_components != after->def->num_components)
        return;
    for (unsigned c = 0; c < before->def->num_components; c++)
        expect_alike(pair, nt_origin((nt_channel){before->def, c}),
                     nt_origin((nt_channel){after->def, c}));
}

static void follow_recipe(nt_pair *pair, const nt_recipe *recipe) {
    nt_foreach_item(part, &recipe->known)
        expect_alike(pair, part->sides[NT_BEFORE], part->sides[NT_AFTER]);
}

/* AFTER computes `after` in a new way, but from what `before` depends on. */
static void pair_ingredients(nt_pair *pair, nt_instr *before, nt_instr *after) {
    nt_recipe recipe = {0};
    nt_recipe_add_value(pair, &recipe, after);
    nt_plan_value(pair, &recipe, before);
    follow_recipe(pair, &recipe);
}

static void note_handles(nt_pair *pair, nt_instr *before, nt_instr *after, nt_handle_kind kind) {
    nt_push(&pair->arena, &pair->handles, (nt_handle_pair){{before, after}, kind});
}

static void pair_names(nt_pair *pair, nt_instr *before, nt_instr *after, nt_handle_kind kind) {
    note_handles(pair, before, after, kind);
    nt_foreach_operand(use, before) {
        nt_foreach_operand(other, after) {
            if (nt_tex_src_names(use->tex_src, kind) && nt_tex_src_names(other->tex_src, kind))
                pair_ingredients(pair, use->def, other->def);
        }
    }
}

static void pair_textures(nt_pair *pair, nt_instr *before, nt_instr *after) {
    pair_names(pair, before, after, NT_HANDLE_OF_TEXTURE);
    pair_names(pair, before, after, NT_HANDLE_OF_SAMPLER);
    nt_foreach_operand(use, before) {
        if (!nt_tex_src_names(use->tex_src, NT_HANDLE_OF_TEXTURE) &&
            !nt_tex_src_names(use->tex_src, NT_HANDLE_OF_SAMPLER))
            pair_operands(pair, use, nt_tex_operand(after, use->tex_src));
    }
}

/* An access through a deref may have become one at an offset. */
static void pair_with_lowered(nt_pair *pair, nt_instr *before, nt_instr *after) {
    const nt_access_info *own = nt_access_of(before), *other = nt_access_of(after);
    if (nt_is_output_store(before) && nt_is_output_store(after))
        pair_operands(pair, &before->srcs[before->op == NT_INTR_store_deref],
                      &after->srcs[after->op == NT_INTR_store_deref]);
    if (!other)
        return;
    nt_recipe recipe = {0};
    nt_recipe_add_address(pair, &recipe, after);
    nt_plan_value(pair, &recipe, nt_src(before, own ? (unsigned)own->offset_src : 0));
    follow_recipe(pair, &recipe);
    if (!own && nt_reaches_buffer(before))
        nt_push(&pair->arena, &pair->lowered, (nt_handle_pair){{before, after}});
    if (other->value_src != NT_NO_SRC)
        pair_operands(pair, &before->srcs[own ? own->value_src : 1],
                      &after->srcs[other->value_src]);
}

static void pair_instrs(nt_pair *pair, nt_instr *before, nt_instr *after) {
    if (!is_first_visit(pair, (nt_channel){before, NT_MAX_COMPONENTS}, (nt_channel){after, 0}))
        return;
    if (before->kind == NT_KIND_TEX) {
        pair_textures(pair, before, after);
        return;
    }
    bool is_image = nt_is_image_intrinsic(before);
    const nt_use *handle = is_image ? before->srcs : nt_buffer_operand(before);
    const nt_use *other = is_image ? after->srcs : nt_buffer_operand(after);
    if (handle && other) {
        note_handles(pair, before, after, is_image ? NT_HANDLE_OF_IMAGE : NT_HANDLE_OF_BUFFER);
        pair_ingredients(pair, handle->def, other->def);
    }
    if (before->op != after->op && !is_image) {
        pair_with_lowered(pair, before, after);
        return;
    }
    bool is_root = before->op == NT_OP_deref_cast &&
                   nt_as_deref(before)->modes & (NT_MODE_ubo | NT_MODE_ssbo) &&
                   !nt_is_deref(nt_src(before, 0));
    for (unsigned i = 0; i < NT_MIN(before->num_srcs, after->num_srcs) && !is_root; i++) {
        if (&before->srcs[i] != handle || !other)
            pair_operands(pair, &before->srcs[i], &after->srcs[i]);
    }
}

static uint64_t loose_operand(const nt_pair *pair, unsigned side, nt_channel of, unsigned i) {
    unsigned first;
    nt_channels_read(of.def, of.index, i, &first);
    return nt_fingerprint_of(pair, side, nt_operand_channel(of.def, i, first)).loose;
}

static unsigned operands_in_common(const nt_pair *pair, nt_channel before, nt_channel after,
                                   bool swapped) {
    unsigned count = 0;
    for (unsigned i = 0; i < before.def->num_srcs; i++)
        count += loose_operand(pair, NT_BEFORE, before, i) ==
                 loose_operand(pair, NT_AFTER, after, i < 2 ? i ^ swapped : i);
    return count;
}

static bool takes_floats(const nt_instr *alu) {
    return nt_is_alu(alu) && nt_type_base(nt_info(alu)->src_types[0]) == NT_TYPE_float;
}

/* For ALU instructions and phis. A wrong opcode must not hide the renamings above it, or it would
 * be excused by them. */
static void pair_channels(nt_pair *pair, nt_channel before, nt_channel after) {
    if (before.def->num_srcs != after.def->num_srcs || before.def->bit_size != after.def->bit_size)
        return;
    unsigned straight = operands_in_common(pair, before, after, false);
    if (before.def->op != after.def->op && !straight &&
        !(takes_floats(before.def) && takes_floats(after.def)))
        return;
    bool swapped = nt_info(before.def)->flags & NT_COMMUTATIVE &&
                   operands_in_common(pair, before, after, true) > straight;
    for (unsigned i = 0, own, other; i < before.def->num_srcs; i++) {
        unsigned k = i < 2 ? i ^ swapped : i;
        unsigned count = nt_channels_read(before.def, before.index, i, &own);
        if (count != nt_channels_read(after.def, after.index, k, &other))
            continue;
        for (unsigned c = 0; c < count; c++)
            expect_alike(pair, nt_operand_channel(before.def, i, own + c),
                         nt_operand_channel(after.def, k, other + c));
    }
}

/* Offsets are added to that of a descriptor, which is mostly 0 once descriptors are lowered. */
static nt_channel without_descriptor(const nt_pair *pair, nt_channel sum) {
    if (sum.def->op != NT_ALU_iadd || pair->sides[NT_AFTER].counts[NT_INTR_load_vulkan_descriptor])
        return (nt_channel){0};
    for (unsigned i = 0; i < 2; i++) {
        if (nt_read_kind_of(nt_operand_channel(sum.def, i, sum.index).def) == NT_READ_DESCRIPTOR)
            return nt_operand_channel(sum.def, !i, sum.index);
    }
    return (nt_channel){0};
}

static void visit(nt_pair *pair, nt_renamed_read found) {
    nt_channel before = found.sides[NT_BEFORE], after = found.sides[NT_AFTER];
    nt_channel offset = without_descriptor(pair, before);
    if (offset.def &&
        (after.def->op != NT_ALU_iadd || nt_fingerprint_of(pair, NT_BEFORE, offset).loose ==
                                             nt_fingerprint_of(pair, NT_AFTER, after).loose)) {
        expect_alike(pair, offset, after);
        return;
    }
    if (nt_is_alu(before.def) || nt_is_phi(before.def)) {
        if (before.def->kind == after.def->kind)
            pair_channels(pair, before, after);
        return;
    }
    if (before.def->bit_size != after.def->bit_size && !nt_is_deref(before.def))
        return;
    if (nt_read_kind_of(before.def))
        nt_push(&pair->arena, &pair->reads, found);
    if (nt_family_of(before.def) == nt_family_of(after.def) ||
        (before.def->op == NT_INTR_load_deref && nt_reaches_buffer(before.def) &&
         nt_reaches_buffer(after.def) && nt_can_eliminate(after.def))) {
        pair_instrs(pair, before.def, after.def);
    } else if (nt_read_kind_of(before.def)) {
        nt_recipe recipe = {0};
        nt_recipe_add_root(pair, &recipe, after);
        nt_plan_read(pair, &recipe, before.def);
        follow_recipe(pair, &recipe);
    }
}

/* ---- Effects, by their longest common subsequence */

typedef struct effect {
    nt_instr *instr;
    uint64_t key;
} effect;

typedef NT_VEC(effect) effects;

static const nt_var *stored_variable(const nt_instr *instr) {
    bool has_deref = instr->op == NT_INTR_store_deref && nt_is_deref(nt_src(instr, 0));
    return has_deref ? nt_deref_var(nt_src(instr, 0)) : NULL;
}

/* A store to an output has one key, through a variable or not. */
static uint64_t slot_key(unsigned location, unsigned component) {
    return nt_hash_combine(location, component);
}

static uint64_t effect_key(const nt_instr *instr) {
    uint64_t key = nt_family_of(instr);
    if (instr->kind != NT_KIND_INTRINSIC)
        return key;
    /* A lowering may move a store or an atomic to any other kind of buffer. */
    if (nt_reaches_buffer(instr))
        return 2U * nt_has_def(instr) + nt_read_atomic_op(instr, &(uint8_t){0});
    const nt_var *var = stored_variable(instr);
    if (var && var->mode == NT_MODE_shader_out && var->location >= 0)
        return slot_key((unsigned)var->location, var->component);
    if (var)
        return key + nt_hash_bytes(var->name, strcspn(var->name, "#"));
    if (!nt_is_output_store(instr))
        return key;
    return slot_key(nt_io_location(nt_index_value(instr, NT_IDX_io_semantics)),
                    (unsigned)nt_index_value(instr, NT_IDX_component));
}

static effects effects_of(nt_pair *pair, unsigned side) {
    effects found = {0};
    nt_foreach_live(instr, pair, side) {
        if (nt_is_effect(instr) || (instr->kind == NT_KIND_JUMP && instr->num_srcs))
            nt_push(&pair->arena, &found, (effect){instr, effect_key(instr)});
    }
    return found;
}

static void align(nt_pair *pair, const effect *a, size_t rows, const effect *b, size_t columns) {
    size_t width = columns + 1;
    /* Each cell has the length of the best alignment of what follows it. */
    uint16_t *best = nt_new_array(&pair->arena, uint16_t, (rows + 1) * width);
    for (size_t i = rows; i--;) {
        for (size_t k = columns; k--;)
            best[i * width + k] = a[i].key == b[k].key
                                      ? best[(i + 1) * width + k + 1] + 1
                                      : NT_MAX(best[(i + 1) * width + k], best[i * width + k + 1]);
    }
    for (size_t i = 0, k = 0; i < rows && k < columns;) {
        if (a[i].key == b[k].key)
            pair_instrs(pair, a[i++].instr, b[k++].instr);
        else if (best[(i + 1) * width + k] >= best[i * width + k + 1])
            i++;
        else
            k++;
    }
}

static void pair_effects(nt_pair *pair) {
    effects before = effects_of(pair, NT_BEFORE), after = effects_of(pair, NT_AFTER);
    size_t first = 0;
    for (; first < NT_MIN(before.count, after.count); first++) {
        if (before.items[first].key != after.items[first].key)
            break;
        pair_instrs(pair, before.items[first].instr, after.items[first].instr);
    }
    while (first < NT_MIN(before.count, after.count) && nt_last(&before).key == nt_last(&after).key)
        pair_instrs(pair, nt_pop(&before).instr, nt_pop(&after).instr);
    size_t rows = before.count - first, columns = after.count - first;
    if (rows && columns && rows * columns <= MAX_ALIGNED)
        align(pair, before.items + first, rows, after.items + first, columns);
}

void nt_match_pair(nt_pair *pair) {
    pair->reads.count = pair->handles.count = pair->lowered.count = pair->pending.count = 0;
    pair->visited = pair->restored = pair->first_by_fingerprint = (nt_map){0};
    pair_effects(pair);
    /* Unrelated shaders could pair each value with many others. */
    uint64_t most = 64 * (uint64_t)pair->sides[NT_BEFORE].instrs.count;
    for (uint32_t i = 0; i < NT_MIN(pair->pending.count, most); i++)
        visit(pair, pair->pending.items[i]);
}
