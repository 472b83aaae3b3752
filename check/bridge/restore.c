/* Copies expressions of BEFORE into AFTER, and keeps the list of replacements. */
#include "check/bridge/pair.h"

typedef struct nt_edit {
    nt_instr *old;
    nt_instr *whole;                        /* that replaces it, or NULL */
    nt_channel channels[NT_MAX_COMPONENTS]; /* that replace its components; no def for none */
} nt_edit;

static const char *import_text(nt_shader *shader, const char *text) {
    return text ? nt_intern(shader, nt_span_of(text)) : NULL;
}

static nt_var *import_var(nt_shader *shader, const nt_var *var) {
    nt_foreach_var(own, shader) {
        if (own->mode == var->mode && own->binding == var->binding && !strcmp(own->name, var->name))
            return own;
    }
    nt_var copy = *var;
    copy.name = import_text(shader, var->name);
    copy.type = nt_type_named(shader, nt_span_of(var->type->name));
    copy.format = import_text(shader, var->format);
    copy.place = import_text(shader, var->place);
    copy.init = import_text(shader, var->init);
    copy.offset = NT_NO_OFFSET;
    return nt_var_append(shader, NULL, &copy);
}

nt_instr *nt_import_instr(nt_builder *b, const nt_instr *instr) {
    nt_shader *shader = b->fn->shader;
    nt_instr *copy = nt_instr_copy(b->fn, instr);
    if (nt_is_deref(copy)) {
        nt_deref *deref = nt_as_deref(copy);
        deref->type = nt_type_named(shader, nt_span_of(deref->type->name));
        if (copy->op == NT_OP_deref_var)
            deref->var = import_var(shader, deref->var);
        else if (copy->op == NT_OP_deref_struct)
            deref->member = import_text(shader, deref->member);
    }
    for (uint32_t i = 0; copy->kind == NT_KIND_INTRINSIC && i < nt_as_intrinsic(copy)->num_indices;
         i++) {
        nt_index *index = &nt_as_intrinsic(copy)->indices[i];
        index->text = import_text(shader, index->text);
    }
    return copy;
}

void nt_keep_index(nt_instr *copy, const nt_instr *own, nt_index_key key) {
    if (nt_find_index(copy, key) && nt_find_index(own, key))
        *nt_find_index(copy, key) = *nt_find_index(own, key);
}

static nt_alu_src restore_channel(const nt_recipe *recipe, nt_builder *b, nt_channel before);

/* Components `first` and on of operand `i`, as one value. */
static nt_instr *restore_operand(const nt_recipe *recipe, nt_builder *b, const nt_instr *instr,
                                 unsigned i, unsigned first, unsigned count) {
    nt_alu_src parts[NT_MAX_COMPONENTS];
    for (unsigned c = 0; c < count; c++)
        parts[c] = restore_channel(recipe, b, nt_operand_channel(instr, i, first + c));
    return nt_build_vec(b, parts, count);
}

static nt_instr *restore_instr(const nt_recipe *recipe, nt_builder *b, const nt_instr *instr) {
    nt_instr *copy = nt_import_instr(b, instr);
    for (unsigned i = 0; i < instr->num_srcs; i++)
        nt_set_src(copy, i, nt_restore_value(recipe, b, nt_src(instr, i)));
    return nt_build(b, copy);
}

static nt_alu_src restore_channel(const nt_recipe *recipe, nt_builder *b, nt_channel before) {
    const nt_channel *known = nt_recipe_ingredient(recipe, before);
    if (known && !known->def)
        return (nt_alu_src){nt_build_int(b, 0, before.def->bit_size), 0};
    if (known)
        return (nt_alu_src){known->def, nt_splat(known->index)};
    if (!nt_is_alu(before.def))
        return (nt_alu_src){restore_instr(recipe, b, before.def), nt_splat(before.index)};
    nt_alu_src srcs[NT_MAX_SRCS];
    for (unsigned i = 0, first; i < before.def->num_srcs; i++) {
        unsigned count = nt_channels_read(before.def, before.index, i, &first);
        srcs[i] =
            (nt_alu_src){restore_operand(recipe, b, before.def, i, first, count), NT_IDENTITY};
    }
    unsigned index = nt_info(before.def)->dest_components ? before.index : 0;
    return (nt_alu_src){nt_build_alu(b, before.def->op, srcs, 1), nt_splat(index)};
}

nt_instr *nt_restore_value(const nt_recipe *recipe, nt_builder *b, nt_instr *value) {
    if (nt_is_deref(value) || nt_read_kind_of(value) == NT_READ_DESCRIPTOR)
        return restore_instr(recipe, b, value);
    nt_alu_src parts[NT_MAX_COMPONENTS];
    for (unsigned c = 0; c < value->num_components; c++)
        parts[c] = restore_channel(recipe, b, nt_origin((nt_channel){value, c}));
    return nt_build_vec(b, parts, value->num_components);
}

void *nt_first_to_become(nt_pair *pair, uint64_t key, void *thing) {
    void **first = nt_map_slot(&pair->arena, &pair->first_by_fingerprint, key);
    if (!*first)
        *first = thing;
    return *first;
}

void nt_restore_read(nt_pair *pair, nt_renamed_read read) {
    nt_channel before = read.sides[NT_BEFORE], after = read.sides[NT_AFTER];
    /* The components of one load share a copy, so that the order of accesses is kept. */
    uint64_t key = nt_hash_combine((uintptr_t)before.def, (uintptr_t)after.def);
    nt_instr *copy = nt_map_get(&pair->restored, key);
    if (!copy) {
        nt_recipe recipe = {0};
        nt_recipe_add_root(pair, &recipe, after);
        if (!nt_plan_read(pair, &recipe, before.def))
            return;
        nt_builder b = nt_builder_before(after.def);
        copy = restore_instr(&recipe, &b, before.def);
        /* Only the slot of an input is renamed, and not its vertex or its barycentrics. */
        bool is_input = before.def->op == after.def->op && nt_read_kind_of(copy) == NT_READ_INPUT;
        for (unsigned i = 0; is_input && i + 1 < copy->num_srcs; i++)
            nt_set_src(copy, i, nt_src(after.def, i));
        *nt_map_slot(&pair->arena, &pair->restored, key) = copy;
    }
    nt_replace_channel(pair, after, (nt_channel){copy, before.index});
}

/* ---- Replacements */

static nt_edit *edit_of(nt_pair *pair, nt_instr *old) {
    nt_edit **edit = (nt_edit **)nt_map_slot(&pair->arena, &pair->edit_by_instr, (uintptr_t)old);
    if (!*edit) {
        *edit = nt_new(&pair->arena, nt_edit);
        (*edit)->old = old;
        nt_push(&pair->arena, &pair->edits, *edit);
    }
    return *edit;
}

void nt_replace_channel(nt_pair *pair, nt_channel old, nt_channel with) {
    nt_channel *own = &edit_of(pair, old.def)->channels[old.index];
    if (!own->def)
        *own = with;
}

void nt_replace_later(nt_pair *pair, nt_instr *old, nt_instr *with) {
    nt_edit *edit = edit_of(pair, old);
    if (edit->whole)
        nt_remove(edit->whole);
    edit->whole = with;
    with->number = old->number;
    nt_builder b = nt_builder_before(old);
    nt_build(&b, with);
}

nt_instr *nt_latest(const nt_pair *pair, nt_instr *instr) {
    const nt_edit *edit = nt_map_get(&pair->edit_by_instr, (uintptr_t)instr);
    return edit && edit->whole ? edit->whole : instr;
}

static void commit(const nt_edit *edit) {
    nt_instr *old = edit->old, *rest = edit->whole ?: old;
    nt_alu_src parts[NT_MAX_COMPONENTS];
    bool is_mixed = false;
    for (unsigned c = 0; c < old->num_components; c++) {
        nt_channel part = edit->channels[c].def ? edit->channels[c] : (nt_channel){rest, c};
        parts[c] = (nt_alu_src){part.def, nt_splat(part.index)};
        is_mixed |= part.def != rest;
    }
    nt_builder b = nt_builder_after(old);
    nt_instr *with = is_mixed ? nt_build_vec(&b, parts, old->num_components) : rest;
    nt_foreach_use(use, old) {
        if (use->user != with)
            nt_set_use(use, with);
    }
    if (edit->whole)
        nt_remove(old);
}

void nt_commit_edits(nt_pair *pair) {
    nt_foreach_item(edit, &pair->edits)
        commit(*edit);
    pair->edits.count = 0;
    pair->edit_by_instr = (nt_map){0};
}

nt_instr *nt_copy_tex(nt_instr *tex, uint64_t dropped, unsigned count) {
    nt_foreach_operand(use, tex)
        count += !(dropped >> use->tex_src & 1);
    nt_instr *copy =
        nt_instr_new(tex->block->fn, tex->op, count, tex->bit_size, tex->num_components);
    *nt_as_tex(copy) = *nt_as_tex(tex);
    copy->flags = tex->flags;
    nt_use *to = copy->srcs;
    nt_foreach_operand(use, tex) {
        if (dropped >> use->tex_src & 1)
            continue;
        to->tex_src = use->tex_src;
        nt_set_use(to++, use->def);
    }
    return copy;
}
