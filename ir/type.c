/* Works out what a type is from its name. */
#include "ir/ir.h"
#include "utils/span.h"

static const struct family {
    char scalar_name[12], prefix[8];
    uint8_t scalar;
} families[] = {
    {"float", "", NT_TYPE_float32},         {"int", "i", NT_TYPE_int32},
    {"uint", "u", NT_TYPE_uint32},          {"bool", "b", NT_TYPE_bool1},
    {"double", "d", NT_TYPE_float64},       {"float16_t", "f16", NT_TYPE_float16},
    {"int8_t", "i8", NT_TYPE_int8},         {"uint8_t", "u8", NT_TYPE_uint8},
    {"int16_t", "i16", NT_TYPE_int16},      {"uint16_t", "u16", NT_TYPE_uint16},
    {"int64_t", "i64", NT_TYPE_int64},      {"uint64_t", "u64", NT_TYPE_uint64},
    {"bfloat16_t", "bf16", NT_TYPE_uint16}, {"e4m3fn_t", "e4m3fn", NT_TYPE_uint8},
    {"e5m2_t", "e5m2", NT_TYPE_uint8},      {"", "v", 0},
};

static uint32_t take_number(nt_span *text) {
    uint64_t value = 0;
    for (; text->length && nt_is_digit(*text->text); text->text++, text->length--)
        value = NT_MIN(value * 10 + (uint64_t)(*text->text - '0'), UINT32_MAX);
    return (uint32_t)value;
}

static bool drop(nt_span *text, char last) {
    if (!text->length || text->text[text->length - 1] != last)
        return false;
    text->length--;
    return true;
}

static bool drop_digits(nt_span *text) {
    size_t length = text->length;
    while (text->length && nt_is_digit(text->text[text->length - 1]))
        text->length--;
    return text->length < length;
}

/* `#3` tells apart two types of one name; `x16a0BRM` is a stride, an alignment and row-major. */
static nt_span without_suffix(nt_span name) {
    nt_span rest = name;
    if (drop_digits(&rest) && drop(&rest, '#') && rest.length)
        return nt_span_is(rest, "type") ? (nt_span){rest.text, 0} : rest; /* it had no name */
    rest = name;
    if (drop(&rest, 'M') && !drop(&rest, 'R'))
        return name;
    bool layout = drop(&rest, 'B') && drop_digits(&rest) && drop(&rest, 'a') &&
                  drop_digits(&rest) && drop(&rest, 'x') && rest.length;
    return layout ? rest : name;
}

/* Where the run of `[N]` at the end of a name starts. */
static size_t dimensions_at(nt_span name) {
    for (nt_span rest = name; drop(&rest, ']'); name = rest) {
        drop_digits(&rest);
        if (!drop(&rest, '['))
            break;
    }
    return name.length;
}

static const nt_type *named(nt_shader *shader, const char *format, ...) NT_PRINTF(2, 3);

static const nt_type *named(nt_shader *shader, const char *format, ...) {
    nt_buf name = {0};
    va_list args;
    va_start(args, format);
    nt_buf_vprintf(&name, format, args);
    va_end(args);
    const nt_type *type = nt_type_named(shader, nt_buf_span(&name));
    nt_buf_free(&name);
    return type;
}

static bool read_array(nt_shader *shader, nt_type *type, nt_span name) {
    size_t at = dimensions_at(name);
    if (at == name.length)
        return false;
    nt_span rest = {name.text + at + 1, name.length - at - 1};
    type->cls = NT_CLASS_ARRAY;
    type->length = take_number(&rest);
    nt_span_take(&rest, "]");
    type->element = named(shader, "%.*s%.*s", (int)at, name.text, NT_SPAN_ARGS(rest));
    if (type->element->bare != type->element)
        type->bare = nt_array_type(shader, type->element->bare, type->length);
    return true;
}

static bool read_numeric(nt_shader *shader, nt_type *type, nt_span name,
                         const struct family *family) {
    bool matrix = nt_span_take(&name, "mat");
    if (!family->scalar || (!matrix && !nt_span_take(&name, "vec")))
        return false;
    uint32_t length = take_number(&name);
    uint32_t components = matrix && nt_span_take(&name, "x") ? take_number(&name) : length;
    uint32_t most = matrix ? 4 : NT_MAX_COMPONENTS;
    if (name.length || length < 2 || length > most || components < 2 || components > most)
        return false;
    type->cls = matrix ? NT_CLASS_MATRIX : NT_CLASS_VECTOR;
    type->length = length;
    type->components = (uint8_t)components;
    type->element = matrix ? named(shader, "%svec%u", family->prefix, components)
                           : nt_type_named(shader, nt_span_of(family->scalar_name));
    return true;
}

static uint8_t take_dim(nt_span *name) {
    static const struct {
        char word[16];
        uint8_t dim;
    } dims[] = {
        {"1D", NT_DIM_1D},
        {"2DRect", NT_DIM_Rect},
        {"2DMS", NT_DIM_2D_MSAA},
        {"2D", NT_DIM_2D},
        {"3D", NT_DIM_3D},
        {"Cube", NT_DIM_Cube},
        {"Buffer", NT_DIM_Buf},
        {"buffer", NT_DIM_Buf},
        {"ExternalOES", NT_DIM_External},
        {"SubpassInputMS", NT_DIM_Subpass_MSAA},
        {"SubpassInput", NT_DIM_Subpass},
        {"subpassInputMS", NT_DIM_Subpass_MSAA},
        {"subpassInput", NT_DIM_Subpass},
    };
    for (size_t i = 0; i < NT_COUNT(dims); i++) {
        if (nt_span_take(name, dims[i].word))
            return dims[i].dim;
    }
    return NT_DIM_UNKNOWN;
}

static bool read_handle(nt_type *type, nt_span name, const struct family *family) {
    nt_type_class cls = nt_span_take(&name, "sampler")   ? NT_CLASS_SAMPLER
                        : nt_span_take(&name, "texture") ? NT_CLASS_TEXTURE
                                                         : NT_CLASS_IMAGE;
    if (cls == NT_CLASS_IMAGE && !nt_span_take(&name, "image") &&
        !nt_span_starts(name, "subpassInput") && (family->scalar || !nt_span_is(name, "buffer")))
        return false;
    uint8_t dim = take_dim(&name);
    bool arrayed = nt_span_take(&name, "Array"), shadow = nt_span_take(&name, "Shadow");
    if (name.length || (dim == NT_DIM_UNKNOWN && (cls != NT_CLASS_SAMPLER || *family->prefix)))
        return false;
    type->cls = cls;
    type->dim = dim;
    type->arrayed = arrayed;
    type->shadow = shadow;
    return true;
}

static void read_name(nt_shader *shader, nt_type *type, nt_span name) {
    if (read_array(shader, type, name))
        return;
    for (const struct family *family = families; family < families + NT_COUNT(families); family++) {
        nt_span rest = name;
        if (name.length && nt_span_is(name, family->scalar_name)) {
            type->cls = NT_CLASS_VECTOR;
            type->components = 1;
        } else if (!nt_span_take(&rest, family->prefix) ||
                   !(read_numeric(shader, type, rest, family) || read_handle(type, rest, family))) {
            continue;
        }
        type->scalar = type->dim == NT_DIM_UNKNOWN ? 0 : family->scalar;
        return;
    }
    if (nt_span_take(&name, "coopmat<")) {
        const char *comma = memchr(name.text, ',', name.length);
        type->cls = NT_CLASS_COOPMAT;
        type->element =
            nt_type_named(shader, (nt_span){name.text, comma ? (size_t)(comma - name.text) : 0});
        type->scalar = type->element->scalar;
        return;
    }
    bool other =
        nt_span_is(name, "void") || nt_span_is(name, "error") || nt_span_is(name, "atomic_uint");
    type->cls = other ? NT_CLASS_OTHER : NT_CLASS_STRUCT;
}

const nt_type *nt_type_named(nt_shader *shader, nt_span name) {
    nt_pool *pool = shader->pool;
    uint64_t key = nt_hash_bytes(name.text, name.length);
    for (const nt_type *known; (known = nt_map_get(&pool->types, key)); key++) {
        if (nt_span_is(name, known->name))
            return known;
    }
    nt_type *type = *nt_map_slot(&pool->arena, &pool->types, key) = nt_new(&pool->arena, nt_type);
    const char *text = type->name = nt_arena_text(&pool->arena, name);
    nt_span stem = without_suffix(name);
    if (stem.length < name.length) {
        *type = *nt_type_named(shader, stem);
        type->name = text;
    } else {
        type->bare = type;
        read_name(shader, type, name);
    }
    return type;
}

const nt_type *nt_vector_type(nt_shader *shader, unsigned scalar, unsigned components) {
    const struct family *family = families;
    if (nt_type_base(scalar) == NT_TYPE_bool || nt_type_size(scalar) == 1)
        scalar = NT_TYPE_bool1;
    while (family->scalar && family->scalar != scalar)
        family++;
    assert(family->scalar);
    return components == 1 ? nt_type_named(shader, nt_span_of(family->scalar_name))
                           : named(shader, "%svec%u", family->prefix, components);
}

const nt_type *nt_array_type(nt_shader *shader, const nt_type *element, uint32_t length) {
    const char *name = element->bare->name;
    int at = (int)dimensions_at(nt_span_of(name));
    /* A precision of 0 prints nothing for the length 0. */
    return named(shader, "%.*s[%.0u]%s", at, name, length, name + at);
}

const nt_type *nt_type_without_arrays(const nt_type *type) {
    while (type->cls == NT_CLASS_ARRAY)
        type = type->element;
    return type;
}

uint64_t nt_type_scalars(const nt_type *type) {
    if (type->cls == NT_CLASS_VECTOR)
        return type->components;
    if (type->cls != NT_CLASS_MATRIX && type->cls != NT_CLASS_ARRAY)
        return 0;
    uint64_t count;
    return __builtin_mul_overflow(nt_type_scalars(type->element), type->length, &count) ? 0 : count;
}
