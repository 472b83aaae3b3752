/* New variables, and the derefs that lead into them. */
#include "api/request.h"

nt_var *nt_function_add_var(nt_function *fn, const char *name, const char *type, const char *mode) {
    nt_request r = NT_REQUEST_IN(fn->shader);
    const nt_word *word = nt_need_word(&r, NT_NAMES_mode, nt_span_of(mode), "mode");
    if (!word || !(nt_is_pow2(word->value) || nt_deny(&r, "'%s' is several modes", mode)) ||
        (*name && !nt_need_name(&r, name, "the name")))
        return NULL;
    const nt_type *named = nt_need_type(&r, type);
    if (!named)
        return NULL;
    return nt_var_new(fn->shader, word->value == NT_MODE_function_temp ? fn : NULL, name, named,
                      (nt_mode)word->value);
}

static const nt_instr *find_deref_of(const nt_function *fn, const nt_var *var) {
    nt_foreach_block(block, fn) {
        nt_foreach_instr(instr, block) {
            if (instr->op == NT_OP_deref_var && nt_as_deref(instr)->var == var)
                return instr;
        }
    }
    return NULL;
}

bool nt_shader_remove_var(nt_shader *shader, nt_var *var) {
    nt_request r = NT_REQUEST_IN(shader);
    const nt_var *listed = var->fn && var->fn->shader == shader ? var->fn->vars : shader->vars;
    while (listed && listed != var)
        listed = listed->next;
    if (!listed)
        return nt_deny(&r, "'%s' is not a variable of this shader", var->name);
    r.is_probe = true;
    nt_foreach_body(fn, shader) {
        if ((r.at = find_deref_of(fn, var)))
            return nt_deny(&r, "a deref still names '%s'", var->name);
    }
    nt_arena arena = {0};
    bool *dead = nt_new_array(&arena, bool, shader->num_var_ids);
    dead[var->id] = true;
    nt_vars_remove(shader, var->fn, dead);
    nt_arena_free(&arena);
    return true;
}

nt_instr *nt_emit_deref_var(nt_instr *before, nt_var *var) {
    nt_request r = NT_REQUEST(before);
    bool sound = nt_need_place(&r) && (var || nt_need_live(&r, NULL, "the variable")) &&
                 (!var->fn || var->fn == before->block->fn ||
                  nt_deny(&r, "'%s' is local to another function", var->name));
    return sound ? nt_build_deref_var(NT_AT(before), var) : NULL;
}

static bool need_parent(const nt_request *r, const nt_instr *parent) {
    return nt_need_place(r) && nt_need_value(r, parent, "the parent") &&
           (nt_is_deref(parent) || nt_deny(r, "the parent is not a deref"));
}

static bool need_array(const nt_request *r, const nt_instr *parent) {
    return need_parent(r, parent) &&
           (nt_as_deref(parent)->type->element ||
            nt_deny(r, "a '%s' has no elements", nt_as_deref(parent)->type->name));
}

/* One step from `parent`, in its modes. `index` may be NULL. */
static nt_instr *emit_step(nt_instr *before, nt_op op, nt_instr *parent, nt_instr *index,
                           const nt_type *type) {
    nt_instr *deref = nt_instr_new(before->block->fn, op, index ? 2 : 1, parent->bit_size,
                                   parent->num_components);
    nt_as_deref(deref)->type = type;
    nt_as_deref(deref)->modes = nt_as_deref(parent)->modes;
    nt_set_src(deref, 0, parent);
    if (index)
        nt_set_src(deref, 1, index);
    return nt_build(NT_AT(before), deref);
}

nt_instr *nt_emit_deref_array(nt_instr *before, nt_instr *parent, nt_instr *index) {
    nt_request r = NT_REQUEST(before);
    if (!need_array(&r, parent) || !nt_need_value(&r, index, "the index"))
        return NULL;
    return nt_build_deref_array(NT_AT(before), parent, index);
}

nt_instr *nt_emit_deref_array_wildcard(nt_instr *before, nt_instr *parent) {
    nt_request r = NT_REQUEST(before);
    if (!need_array(&r, parent))
        return NULL;
    return emit_step(before, NT_OP_deref_array_wildcard, parent, NULL,
                     nt_as_deref(parent)->type->element);
}

nt_instr *nt_emit_deref_ptr_as_array(nt_instr *before, nt_instr *parent, nt_instr *index) {
    nt_request r = NT_REQUEST(before);
    if (!need_parent(&r, parent) || !nt_need_value(&r, index, "the index"))
        return NULL;
    return emit_step(before, NT_OP_deref_ptr_as_array, parent, index, nt_as_deref(parent)->type);
}

nt_instr *nt_emit_deref_struct(nt_instr *before, nt_instr *parent, const char *member,
                               const char *type) {
    nt_request r = NT_REQUEST(before);
    bool sound = need_parent(&r, parent) && nt_need_name(&r, member, "the member");
    const nt_type *named = sound ? nt_need_type(&r, type) : NULL;
    if (!named)
        return NULL;
    nt_instr *deref = emit_step(before, NT_OP_deref_struct, parent, NULL, named);
    nt_as_deref(deref)->member = nt_intern(r.shader, nt_span_of(member));
    return deref;
}

nt_instr *nt_emit_deref_cast(nt_instr *before, nt_instr *pointer, const char *type,
                             const char *mode) {
    nt_request r = NT_REQUEST(before);
    uint32_t modes = 0;
    bool sound = nt_need_place(&r) && nt_need_value(&r, pointer, "the pointer") &&
                 nt_need_bits(&r, NT_NAMES_mode, mode, &modes) &&
                 (modes || nt_deny(&r, "a deref needs a mode"));
    const nt_type *named = sound ? nt_need_type(&r, type) : NULL;
    return named ? nt_build_deref_cast(NT_AT(before), pointer, named, modes) : NULL;
}
