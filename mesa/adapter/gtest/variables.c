/* Types and variables of an exported test. */
#include <inttypes.h>

#include "gtest.h"

static const char *struct_type(nt_gtest *g, const glsl_type *type) {
    const char **members = rzalloc_array(NULL, const char *, type->length);
    for (unsigned i = 0; i < type->length; i++)
        members[i] = nt_gtest_type(g, type->fields.structure[i].type);
    const char *fields = nt_format("fields%u", g->num_names);
    nt_line(g, "glsl_struct_field %s[%u];", fields, MAX2(type->length, 1));
    for (unsigned i = 0; i < type->length; i++) {
        const glsl_struct_field *field = &type->fields.structure[i];
        nt_line(g, "%s[%u] = glsl_struct_field(%s, %s);", fields, i, members[i],
                nt_string(field->name));
        if (field->offset != -1)
            nt_line(g, "%s[%u].offset = %d;", fields, i, field->offset);
        if (field->location != -1)
            nt_line(g, "%s[%u].location = %d;", fields, i, field->location);
        if (field->flags)
            nt_line(g, "%s[%u].flags = 0x%x;", fields, i, field->flags);
    }
    const char *name = nt_string(glsl_get_type_name(type));
    if (glsl_type_is_interface(type))
        return nt_format("glsl_interface_type(%s, %u, (enum glsl_interface_packing)%u, %u, %s)",
                         fields, type->length, type->interface_packing, type->interface_row_major,
                         name);
    return nt_format("glsl_struct_type_with_explicit_alignment(%s, %u, %s, %s, %u)", fields,
                     type->length, name, type->packed ? "true" : "false", type->explicit_alignment);
}

static const char *matrix_description(nt_gtest *g, const struct glsl_cmat_description *matrix) {
    const char *name = nt_format("description%u", g->num_names++);
    nt_line(g, "const glsl_cmat_description %s = {%s, %s, %u, %u, %s};", name,
            nt_enum(NT_ENUM(glsl_base_type), "int", matrix->element_type),
            nt_enum(NT_ENUM(mesa_scope), "int", matrix->scope), matrix->rows, matrix->cols,
            nt_enum(NT_ENUM(glsl_cmat_use), "int", matrix->use));
    return name;
}

const char *nt_gtest_type(nt_gtest *g, const glsl_type *type) {
    for (const glsl_type *const *builtin = nt_builtin_types; *builtin; builtin++) {
        if (*builtin == type)
            return nt_format("&glsl_type_builtin_%s", glsl_get_type_name(type));
    }
    if (nt_name_of(g, type))
        return nt_name_of(g, type);
    const char *value;
    if (glsl_type_is_array(type))
        value = nt_format("glsl_array_type(%s, %u, %u)", nt_gtest_type(g, type->fields.array),
                          type->length, type->explicit_stride);
    else if (glsl_type_is_struct_or_ifc(type))
        value = struct_type(g, type);
    else if (glsl_type_is_cmat(type))
        value = nt_format("glsl_cmat_type(&%s)", matrix_description(g, &type->cmat_desc));
    else
        value = nt_format("glsl_simple_explicit_type(%s, %u, %u, %u, %u, %u)",
                          nt_enum(NT_ENUM(glsl_base_type), "int", type->base_type),
                          type->vector_elements, type->matrix_columns, type->explicit_stride,
                          type->interface_row_major, type->explicit_alignment);
    const char *name = nt_new_name(g, type, "type");
    nt_line(g, "const glsl_type *%s = %s;", name, value);
    return name;
}

static void write_constant(nt_gtest *g, const char *place, const nir_constant *constant) {
    nt_line(g, "%s = rzalloc(b->shader, nir_constant);", place);
    if (constant->is_null_constant)
        nt_line(g, "%s->is_null_constant = true;", place);
    for (unsigned i = 0; i < NIR_MAX_VEC_COMPONENTS; i++) {
        if (constant->values[i].u64)
            nt_line(g, "%s->values[%u].u64 = 0x%" PRIx64 ";", place, i, constant->values[i].u64);
    }
    if (!constant->num_elements)
        return;
    nt_line(g, "%s->num_elements = %u;", place, constant->num_elements);
    nt_line(g, "%s->elements = ralloc_array(b->shader, nir_constant *, %u);", place,
            constant->num_elements);
    for (unsigned i = 0; i < constant->num_elements; i++)
        write_constant(g, nt_format("%s->elements[%u]", place, i), constant->elements[i]);
}

static const nt_enumerator *locations_of(const nir_shader *shader, nir_variable_mode mode) {
    if (mode == nir_var_system_value)
        return NT_ENUM(gl_system_value);
    if (mode == nir_var_shader_in && shader->info.stage == MESA_SHADER_VERTEX)
        return NT_ENUM(gl_vert_attrib);
    if (mode == nir_var_shader_out && shader->info.stage == MESA_SHADER_FRAGMENT)
        return NT_ENUM(gl_frag_result);
    return mode & (nir_var_shader_in | nir_var_shader_out) ? NT_ENUM(gl_varying_slot) : NULL;
}

const char *nt_location(const nir_shader *shader, nir_variable_mode mode, int location) {
    for (const nt_enumerator *item = locations_of(shader, mode); item && item->name; item++) {
        if (item->value == location)
            return item->name;
    }
    return nt_format("%d", location);
}

/* The fields that Mesa prints, and those that spirv_to_nir sets for passes to read. */
static void write_data(nt_gtest *g, const char *place, const struct nir_variable_data *data) {
    nir_variable_mode mode = data->mode;
    if (!(mode & (nir_var_function_temp | nir_var_shader_temp | nir_var_mem_shared)))
        nt_line(g, "%s.location = %s;", place, nt_location(g->shader, mode, data->location));
    if (data->interpolation || mode & (nir_var_shader_in | nir_var_shader_out))
        nt_line(g, "%s.interpolation = %s;", place,
                nt_enum(NT_ENUM(glsl_interp_mode), "int", data->interpolation));
    if (data->access)
        nt_line(g, "%s.access = %s;", place,
                nt_enum(NT_ENUM(gl_access_qualifier), "unsigned", data->access));
#define FIELD(name)                                                                                \
    if (data->name)                                                                                \
        nt_line(g, "%s." #name " = %u;", place, data->name);
    NT_QUALIFIERS(FIELD)
    FIELD(precision)
    FIELD(location_frac)
    FIELD(compact)
    FIELD(driver_location)
    FIELD(descriptor_set)
    FIELD(binding)
    FIELD(index)
    FIELD(offset)
    FIELD(stream)
#undef FIELD
}

void nt_gtest_variable(nt_gtest *g, const nir_variable *var) {
    const char *type = nt_gtest_type(g, var->type), *name = nt_new_name(g, var, "var");
    if (var->data.mode == nir_var_function_temp)
        nt_line(g, "UNUSED nir_variable *%s = nir_local_variable_create(b->impl, %s, %s);", name,
                type, nt_string(var->name));
    else
        nt_line(g, "UNUSED nir_variable *%s = nir_variable_create(b->shader, %s, %s, %s);", name,
                nt_enum(NT_ENUM(nir_variable_mode), "nir_variable_mode", var->data.mode), type,
                nt_string(var->name));
    write_data(g, nt_format("%s->data", name), &var->data);
    if (glsl_type_is_image(glsl_without_array(var->type)) && var->data.image.format)
        nt_line(g, "%s->data.image.format = %s;", name,
                nt_enum(NT_ENUM(pipe_format), "enum pipe_format", var->data.image.format));
    if (var->interface_type)
        nt_line(g, "%s->interface_type = %s;", name, nt_gtest_type(g, var->interface_type));
    if (var->num_members) {
        nt_line(g, "%s->num_members = %u;", name, var->num_members);
        nt_line(g, "%s->members = rzalloc_array(b->shader, decltype(%s->data), %u);", name, name,
                var->num_members);
    }
    for (unsigned i = 0; i < var->num_members; i++) {
        nt_line(g, "%s->members[%u].mode = %s->data.mode;", name, i, name);
        write_data(g, nt_format("%s->members[%u]", name, i), &var->members[i]);
    }
    if (var->constant_initializer)
        write_constant(g, nt_format("%s->constant_initializer", name), var->constant_initializer);
    if (var->pointer_initializer)
        nt_line(g, "%s->pointer_initializer = %s;", name, nt_name_of(g, var->pointer_initializer));
}
