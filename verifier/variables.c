/* Declarations of variables: mode against place and stage, qualifiers against type. */
#include "verifier/internal.h"

/* As bits. */
static unsigned stages_with_mode(uint32_t mode) {
    const unsigned hit =
        1 << NT_STAGE_ANY_HIT | 1 << NT_STAGE_CLOSEST_HIT | 1 << NT_STAGE_INTERSECTION;
    switch (mode) {
    case NT_MODE_shader_call_data: return hit | 1 << NT_STAGE_MISS | 1 << NT_STAGE_CALLABLE;
    case NT_MODE_ray_hit_attrib: return hit;
    case NT_MODE_task_payload: return 1 << NT_STAGE_TASK | 1 << NT_STAGE_MESH;
    case NT_MODE_node_payload:
    case NT_MODE_node_payload_in: return 1 << NT_STAGE_COMPUTE;
    default: return ~0U;
    }
}

static void check_mode(nt_verifier *v, const nt_var *var, const nt_function *owner) {
    if (!nt_is_pow2(var->mode))
        nt_reject_at(v, var->offset, "var-mode", "`%s` must have exactly one mode", var->name);
    else if ((var->mode == NT_MODE_function_temp) != (owner != NULL))
        nt_reject_at(v, var->offset, "var-mode", "`%s` is %s, so it must be declared %s an `impl`",
                     var->name, nt_spelling(NT_NAMES_mode, var->mode),
                     owner ? "outside" : "inside");
    else if (nt_stage_outside(v, stages_with_mode(var->mode)))
        nt_reject_at(v, var->offset, "var-stage", "%s has no %s variables",
                     nt_spelling(NT_NAMES_stage, v->shader->info.stage),
                     nt_spelling(NT_NAMES_mode, var->mode));
}

/* Per-vertex inputs and outputs have one more dimension. */
static bool is_array_of_scalars(const nt_type *type) {
    if (type->cls != NT_CLASS_ARRAY)
        return false;
    type = type->element->cls == NT_CLASS_ARRAY ? type->element->element : type->element;
    return type->cls == NT_CLASS_VECTOR && type->components == 1;
}

static void check_qualifiers(nt_verifier *v, const nt_var *var) {
    const char *name = var->name, *type = var->type->name;
    if (var->compact && !is_array_of_scalars(var->type))
        nt_reject_at(v, var->offset, "var-compact",
                     "`%s` is compact, so it must be an array of scalars, not %s", name, type);
    if (var->qualifiers & NT_QUALIFIER_per_view && var->type->cls != NT_CLASS_ARRAY)
        nt_reject_at(v, var->offset, "var-per-view",
                     "`%s` is per_view, so it must be an array, not %s", name, type);
    if (var->qualifiers & NT_QUALIFIER_per_vertex &&
        nt_enforces(v, NT_FEATURE_per_vertex_variables) &&
        nt_stage_outside(v, 1 << NT_STAGE_FRAGMENT))
        nt_reject_at(v, var->offset, "var-per-vertex",
                     "`%s` is per_vertex, which is for fragment shaders only", name);
    if (var->mode != NT_MODE_image)
        return;
    if (nt_type_without_arrays(var->type)->cls != NT_CLASS_IMAGE)
        nt_reject_at(v, var->offset, "var-image",
                     "`%s` has the mode image, so it needs an image type, not %s", name, type);
    else if (var->qualifiers & NT_QUALIFIER_bindless)
        nt_reject_at(v, var->offset, "var-image",
                     "`%s` has the mode image, so it cannot be bindless", name);
}

static void check_list(nt_verifier *v, const nt_var *first, const nt_function *owner) {
    for (const nt_var *var = first; var; var = var->next) {
        if (var->id >= v->shader->num_var_ids || v->vars[var->id] || var->fn != owner) {
            nt_reject_at(v, var->offset, "ir-links", "`%s` is not linked into its list", var->name);
            return;
        }
        v->vars[var->id] = var;
        check_mode(v, var, owner);
        check_qualifiers(v, var);
        if (var->init && nt_var_read_init(var, NULL) == NT_INIT_MISSHAPEN)
            nt_reject_at(v, var->offset, "var-init",
                         "the initialiser of `%s` does not have the shape of %s", var->name,
                         var->type->name);
    }
}

void nt_check_variables(nt_verifier *v) {
    v->vars = nt_new_array(&v->arena, const nt_var *, v->shader->num_var_ids);
    check_list(v, v->shader->vars, NULL);
    nt_foreach_function(fn, v->shader)
        check_list(v, fn->vars, fn);
}
