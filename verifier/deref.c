/* Each deref against its variable or its parent. Types compare without their `#N`, which stands for
 * a layout that the text does not show. */
#include "verifier/internal.h"

enum {
    GENERIC_MODES = NT_MODE_shader_temp | NT_MODE_function_temp | NT_MODE_shared | NT_MODE_global,
    /* Where a component of a vector has an address. */
    INDEXED_VECTOR_MODES =
        NT_MODE_ubo | NT_MODE_ssbo | NT_MODE_shared | NT_MODE_global | NT_MODE_push_const,
    INDEXED_VECTOR_MODES_24_0 = NT_MODE_task_payload | NT_MODE_shader_out | NT_MODE_shader_temp |
                                NT_MODE_function_temp | NT_MODE_system,
};

static bool check_against_var(nt_verifier *v, const nt_instr *instr, const nt_var *var) {
    const nt_deref *deref = nt_as_deref(instr);
    if (var->fn && var->fn != v->fn)
        return nt_reject(v, instr, "deref-scope", "`%s` is local to `%s`", var->name,
                         var->fn->name);
    if (deref->modes != var->mode)
        return nt_reject(v, instr, "deref-var-mode", "the deref must have the mode of `%s`",
                         var->name);
    if (deref->type->bare != var->type->bare)
        return nt_reject(v, instr, "deref-var-type", "`%s` is %s, not %s", var->name,
                         var->type->name, deref->type->name);
    return true;
}

static void check_var(nt_verifier *v, const nt_instr *instr) {
    const nt_var *var = nt_as_deref(instr)->var;
    if (!var || var->id >= v->shader->num_var_ids || v->vars[var->id] != var)
        nt_reject(v, instr, "ir-variable", "the variable is not in this shader");
    else if (!check_against_var(v, instr, var))
        nt_point_at(v, var->offset, "`%s` is declared here", var->name);
}

static uint32_t modes_castable_from(uint32_t modes) {
    if (modes & NT_MODE_resource_heap)
        modes |= NT_MODE_image | NT_MODE_uniform | NT_MODE_ubo | NT_MODE_ssbo;
    return modes & NT_MODE_sampler_heap ? modes | NT_MODE_uniform : modes;
}

static void check_cast(nt_verifier *v, const nt_instr *instr) {
    const nt_deref *cast = nt_as_deref(instr);
    const nt_instr *from = nt_src(instr, 0);
    if (!nt_is_pow2(cast->modes) && (!cast->modes || cast->modes & ~GENERIC_MODES)) {
        nt_reject(
            v, instr, "cast-modes",
            "a cast has one mode, or several of shader_temp, function_temp, shared and global");
    } else if (nt_is_deref(from) &&
               !(cast->modes & modes_castable_from(nt_as_deref(from)->modes))) {
        nt_reject(v, instr, "cast-source-mode", "the cast shares no mode with %s",
                  nt_name(from).text);
        nt_point_at_def(v, from);
    }
    if (cast->align_mul ? !nt_is_pow2(cast->align_mul) || cast->align_offset >= cast->align_mul
                        : cast->align_offset)
        nt_reject(v, instr, "cast-alignment",
                  "align_mul must be a power of two above align_offset, or both must be 0");
}

/* The text has no struct bodies, so a member's type is what its first deref says. Before 25.2
 * different structs could print alike. */
static void check_member_type(nt_verifier *v, const nt_instr *instr, const nt_type *owner) {
    const nt_deref *deref = nt_as_deref(instr);
    if (!deref->member[0] ||
        (!nt_enforces(v, NT_FEATURE_unique_type_names) && nt_header_get(v->shader, "shader")))
        return;
    uint64_t key = nt_hash_combine(nt_hash_bytes(owner->name, strlen(owner->name)),
                                   nt_hash_bytes(deref->member, strlen(deref->member)));
    void **slot = nt_map_slot(&v->arena, &v->members, key);
    const nt_instr *first = *slot;
    if (!first) {
        *slot = (void *)instr;
    } else if (nt_as_deref(first)->type->bare != deref->type->bare) {
        nt_reject(v, instr, "deref-member-type", "the member `%s` of %s is %s elsewhere, not %s",
                  deref->member, owner->name, nt_as_deref(first)->type->name, deref->type->name);
        nt_point_at_def(v, first);
    }
}

static bool can_be_indexed(const nt_verifier *v, const nt_instr *instr, const nt_deref *parent) {
    if (parent->type->cls != NT_CLASS_VECTOR)
        return parent->type->cls == NT_CLASS_ARRAY || parent->type->cls == NT_CLASS_MATRIX;
    uint32_t modes =
        INDEXED_VECTOR_MODES |
        (nt_may_have(v->shader, NT_FEATURE_indexed_vectors) ? INDEXED_VECTOR_MODES_24_0 : 0);
    return instr->op == NT_OP_deref_array && parent->type->components > 1 &&
           !(parent->modes & ~modes);
}

static bool check_element(nt_verifier *v, const nt_instr *instr, const nt_deref *parent) {
    const nt_type *whole = parent->type, *type = nt_as_deref(instr)->type;
    if (whole->cls == NT_CLASS_COOPMAT)
        return true;
    if (!can_be_indexed(v, instr, parent))
        return nt_reject(v, instr, "deref-not-array", "%s cannot be indexed%s", whole->name,
                         whole->components > 1 ? " in this mode" : "");
    if (whole->element->bare != type->bare)
        return nt_reject(v, instr, "deref-element-type", "an element of %s is %s, not %s",
                         whole->name, whole->element->name, type->name);
    return true;
}

static bool check_against_parent(nt_verifier *v, const nt_instr *instr, const nt_instr *parent) {
    if (!nt_is_deref(parent))
        return nt_reject(v, instr, "deref-parent", "%s is not a deref; cast it first",
                         nt_name(parent).text);
    const nt_deref *above = nt_as_deref(parent);
    if (nt_as_deref(instr)->modes != above->modes)
        return nt_reject(v, instr, "deref-parent-mode", "the deref must have the modes of %s",
                         nt_name(parent).text);
    if (!nt_has_sizes(instr, parent->bit_size, parent->num_components))
        return nt_reject(v, instr, "deref-parent-size", "the deref is %s, but its parent %s is %s",
                         nt_sizes_of(instr).text, nt_name(parent).text, nt_sizes_of(parent).text);
    switch (instr->op) {
    case NT_OP_deref_struct:
        if (above->type->cls != NT_CLASS_STRUCT)
            return nt_reject(v, instr, "deref-not-struct", "%s has no members", above->type->name);
        check_member_type(v, instr, above->type);
        return true;
    case NT_OP_deref_ptr_as_array:
        return parent->op == NT_OP_deref_cast || parent->op == NT_OP_deref_array ||
               parent->op == NT_OP_deref_ptr_as_array ||
               nt_reject(v, instr, "deref-pointer-step",
                         "deref_ptr_as_array steps a cast or an array element, not a %s",
                         nt_info(parent)->name);
    default: return check_element(v, instr, above);
    }
}

static void check_step(nt_verifier *v, const nt_instr *instr) {
    if (!check_against_parent(v, instr, nt_src(instr, 0)))
        nt_point_at_def(v, nt_src(instr, 0));
    const nt_instr *index = instr->num_srcs > 1 ? nt_src(instr, 1) : NULL;
    if (index && !nt_has_sizes(index, instr->bit_size, 1)) {
        nt_reject(v, instr, "deref-index", "the index must be a %u-bit scalar, but %s is %s",
                  instr->bit_size, nt_name(index).text, nt_sizes_of(index).text);
        nt_point_at_def(v, index);
    }
}

void nt_check_deref(nt_verifier *v, const nt_instr *instr) {
    bool has_index = instr->op == NT_OP_deref_array || instr->op == NT_OP_deref_ptr_as_array;
    unsigned operands = (instr->op != NT_OP_deref_var) + has_index;
    if (instr->num_srcs != operands)
        nt_reject(v, instr, "operand-count", "`%s` takes %u operands, not %u", nt_info(instr)->name,
                  operands, instr->num_srcs);
    else if (instr->op == NT_OP_deref_var)
        check_var(v, instr);
    else if (instr->op == NT_OP_deref_cast)
        check_cast(v, instr);
    else
        check_step(v, instr);
}
