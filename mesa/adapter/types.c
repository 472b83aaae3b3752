/* Types, with the layouts that the text lacks.
 *
 * Mesa prints no strides and no offsets, and of a struct only the members that are used. Most
 * passes need none of that, but nothing in the headers tells which do. So the client runs the
 * passes twice if it could matter: once with the plain layout, which packs buffers tightly and
 * leaves the rest without one, and once with the other, which spaces everything out and reverses
 * the members. A pass that gives two results depends on what we made up, and is refused. */
#include "adapter.h"

enum { OTHER_GAP = 48, OPAQUE_BYTES = 8, MAX_BYTES = 1 << 28 };

typedef struct sized_type {
    const glsl_type *type;
    unsigned size, align;
} sized_type;

static sized_type read_sized(nt_import *im) {
    return nt_at(&im->types, sized_type, nt_number());
}

const glsl_type *nt_read_type(nt_import *im) {
    return read_sized(im).type;
}

static const glsl_type *builtin_named(const char *name) {
    for (const glsl_type *const *type = nt_builtin_types; *type; type++) {
        if (nt_is(glsl_get_type_name(*type), name))
            return *type;
    }
    nt_refuse("this Mesa has no type '%s'", name);
}

/* `coopmat<float16_t, SCOPE_SUBGROUP, 16, 16, A>` */
struct glsl_cmat_description nt_matrix_named(char *name) {
    char element[32], scope[32], use[32];
    unsigned rows, columns;
    if (sscanf(name, "coopmat<%31[^,], %31[^,], %u, %u, %31[^>]", element, scope, &rows, &columns,
               use) != 5)
        nt_refuse("'%s' is no cooperative matrix", name);
    return (struct glsl_cmat_description){
        .element_type = glsl_get_base_type(builtin_named(element)),
        .scope = nt_enumerator_of(NT_ENUM(mesa_scope), "", scope),
        .rows = rows,
        .cols = columns,
        .use = nt_enumerator_of(NT_ENUM(glsl_cmat_use), "GLSL_CMAT_USE_", use),
    };
}

/* Matrices and their columns do show their layout: `x16a0BRM` is stride, alignment and row-major.
 */
static sized_type read_builtin(void) {
    char *name = nt_word();
    const char *suffix = nt_word();
    const glsl_type *type =
        strncmp(name, "coopmat<", 8) == 0
            ? glsl_cmat_type((struct glsl_cmat_description[]){nt_matrix_named(name)})
            : builtin_named(name);
    if (!glsl_type_is_vector_or_scalar(type) && !glsl_type_is_matrix(type))
        return (sized_type){.type = type, .size = OPAQUE_BYTES, .align = OPAQUE_BYTES};
    unsigned size, align, stride, alignment;
    glsl_get_natural_size_align_bytes(type, &size, &align);
    if (sscanf(suffix, "x%ua%uB", &stride, &alignment) == 2) {
        type =
            glsl_simple_explicit_type(type->base_type, type->vector_elements, type->matrix_columns,
                                      stride, strstr(suffix, "RM") != NULL, alignment);
        size = MAX2(size, stride * MAX2(type->vector_elements, type->matrix_columns));
    }
    return (sized_type){.type = type, .size = size, .align = align};
}

/* `uint[8]` and `uint[8]#3` differ in something that is not printed, and must stay two types. */
static bool is_taken(nt_import *im, const glsl_type *type) {
    util_dynarray_foreach(&im->types, sized_type, known) {
        if (known->type == type)
            return true;
    }
    return false;
}

static sized_type read_array(nt_import *im) {
    bool has_layout = nt_number();
    sized_type element = read_sized(im);
    unsigned length = nt_number();
    unsigned natural = ALIGN_POT(MAX2(element.size, 1), element.align);
    unsigned stride = has_layout ? natural + (im->other_layout ? OTHER_GAP : 0) : 0;
    while (is_taken(im, glsl_array_type(element.type, length, stride)))
        stride += stride ? element.align : natural;
    return (sized_type){
        .type = glsl_array_type(element.type, length, stride),
        .size = MIN2((uint64_t)MAX2(stride, natural) * MAX2(length, 1), MAX_BYTES),
        .align = element.align,
    };
}

static sized_type read_struct(nt_import *im) {
    bool has_layout = nt_number();
    const char *name = nt_word();
    unsigned count = nt_number();
    glsl_struct_field *fields = rzalloc_array(NULL, glsl_struct_field, count);
    sized_type *members = rzalloc_array(NULL, sized_type, count);
    for (unsigned i = 0; i < count; i++) {
        const char *member = nt_word();
        members[i] = read_sized(im);
        fields[i] = (glsl_struct_field){
            .type = members[i].type, .name = member, .location = -1, .component = -1, .offset = -1};
    }
    sized_type result = {.align = 1};
    for (unsigned n = 0; n < count; n++) {
        unsigned i = im->other_layout ? count - 1 - n : n;
        unsigned offset = ALIGN_POT(result.size, members[i].align) + im->other_layout * OTHER_GAP;
        fields[i].offset = has_layout ? (int)offset : -1;
        result.size = MIN2(offset + members[i].size, MAX_BYTES);
        result.align = MAX2(result.align, members[i].align);
    }
    /* The alignment is not printed either, and unlike a member it is there in an empty struct. */
    unsigned alignment = 0;
    while (is_taken(im, result.type = glsl_struct_type_with_explicit_alignment(fields, count, name,
                                                                               false, alignment)))
        alignment = alignment ? 2 * alignment : 1;
    return result;
}

void nt_import_type(nt_import *im) {
    sized_type type = nt_accept("array")    ? read_array(im)
                      : nt_accept("struct") ? read_struct(im)
                                            : read_builtin();
    nt_append(&im->types, sized_type, type);
}
