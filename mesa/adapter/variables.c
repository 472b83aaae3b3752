/* Variables and their initialisers. */
#include "adapter.h"

/* Far enough apart that no two variables seem to overlap. */
enum { OTHER_VARIABLE_BYTES = 1 << 16 };

static void set_qualifiers(nir_variable *var, char *words) {
    for (const char *word; (word = strsep(&words, "|"));) {
#define QUALIFIER(name) var->data.name |= nt_is(word, #name);
        NT_QUALIFIERS(QUALIFIER)
#undef QUALIFIER
    }
}

static nir_constant *read_constant(nir_shader *shader, const glsl_type *type, bool is_null) {
    nir_constant *constant = rzalloc(shader, nir_constant);
    constant->is_null_constant = is_null;
    if (glsl_type_is_vector_or_scalar(type)) {
        for (unsigned i = 0; !is_null && i < glsl_get_vector_elements(type); i++)
            constant->values[i] =
                nir_const_value_for_raw_uint(nt_number(), glsl_get_bit_size(type));
        return constant;
    }
    constant->num_elements = glsl_get_length(type);
    constant->elements = rzalloc_array(shader, nir_constant *, constant->num_elements);
    for (unsigned i = 0; i < constant->num_elements; i++) {
        const glsl_type *element = glsl_type_is_struct_or_ifc(type) ? glsl_get_struct_field(type, i)
                                                                    : glsl_get_array_element(type);
        constant->elements[i] = read_constant(shader, element, is_null);
    }
    return constant;
}

/* Mesa's own constructors also set defaults, which the text overrides. */
static nir_variable *create(nt_import *im, nir_variable_mode mode, const glsl_type *type,
                            const char *name) {
    if (mode == nir_var_function_temp && im->impl)
        return nir_local_variable_create(im->impl, type, name);
    return nir_variable_create(im->shader, mode, type, name);
}

void nt_import_variable(nt_import *im) {
    const char *name = nt_word();
    const glsl_type *type = nt_read_type(im);
    nir_variable_mode mode = nt_index_value_named(NIR_INTRINSIC_MEMORY_MODES, nt_word());
    nir_variable *var = create(im, mode, type, *name ? name : NULL);
    set_qualifiers(var, nt_word());
    var->data.interpolation = nt_enumerator_of(NT_ENUM(glsl_interp_mode), "", nt_word());
    var->data.access = nt_index_value_named(NIR_INTRINSIC_ACCESS, nt_word());
    var->data.precision = nt_number();
    const char *format = nt_word();
    if (*format)
        var->data.image.format = nt_format_named(format);
    var->data.location = nt_location_named(im->shader, nt_word());
    var->data.location_frac = nt_number();
    var->data.driver_location = nt_number();
    var->data.descriptor_set = nt_number();
    var->data.binding = nt_number();
    var->data.compact = nt_number();
    /* Where a variable lies in shared or scratch memory is not printed either. */
    if (nt_number())
        var->data.driver_location =
            OTHER_VARIABLE_BYTES * (util_dynarray_num_elements(&im->variables, nir_variable *) + 1);
    if (mode & (nir_var_mem_ubo | nir_var_mem_ssbo))
        var->interface_type = glsl_without_array(type);
    if (nt_accept("null"))
        var->constant_initializer = read_constant(im->shader, type, true);
    else if (nt_accept("values"))
        var->constant_initializer = read_constant(im->shader, type, false);
    else if (nt_accept("address"))
        var->pointer_initializer = nt_at(&im->variables, nir_variable *, nt_number());
    else
        nt_accept("none");
    nt_append(&im->variables, nir_variable *, var);
}
