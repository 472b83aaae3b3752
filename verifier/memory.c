/* Intrinsics that touch memory: through derefs, at explicit offsets, and image atomics. */
#include <stdlib.h>

#include "verifier/internal.h"

enum {
    READ_ONLY_MODES =
        NT_MODE_shader_in | NT_MODE_uniform | NT_MODE_system | NT_MODE_constant | NT_MODE_ubo,
    MAX_ARRAY_DEPTH = 64, /* ends the search for an image's variable on a cycle of derefs */
};

/* ---- Through derefs */

/* NULL after a fault. */
static const nt_deref *pointer_operand(nt_verifier *v, const nt_instr *instr, unsigned i) {
    const nt_instr *pointer = nt_src(instr, i);
    if (nt_is_deref(pointer))
        return nt_as_deref(pointer);
    nt_reject(v, instr, "access-pointer", "@%s takes a deref, which %s is not",
              nt_info(instr)->name, nt_name(pointer).text);
    nt_point_at_def(v, pointer);
    return NULL;
}

static bool check_writable(nt_verifier *v, const nt_instr *instr, const nt_deref *target) {
    uint32_t modes = target->modes & READ_ONLY_MODES;
    return !modes || nt_reject(v, instr, "access-read-only", "%s memory cannot be written",
                               nt_spelling(NT_NAMES_mode, modes & -modes));
}

static bool check_pointee(nt_verifier *v, const nt_instr *instr, const nt_deref *pointer,
                          const nt_instr *value) {
    const nt_type *type = pointer->type;
    /* A subroutine type cannot be told from a struct. */
    bool is_subroutine =
        value == instr && pointer->modes == NT_MODE_uniform && value->num_components == 1;
    if (type->cls == NT_CLASS_ARRAY || type->cls == NT_CLASS_MATRIX ||
        type->cls == NT_CLASS_COOPMAT || (type->cls == NT_CLASS_STRUCT && !is_subroutine))
        return nt_reject(v, instr, "access-type", "@%s moves a scalar or a vector, not %s",
                         nt_info(instr)->name, type->name);
    if (type->cls != NT_CLASS_VECTOR)
        return true; /* the driver chooses the size of a handle */
    unsigned bits = nt_type_size(type->scalar);
    if (nt_type_base(type->scalar) == NT_TYPE_bool)
        bits = value->bit_size == 32 ? 32 : 1;
    return nt_has_sizes(value, bits, type->components) ||
           nt_reject(v, instr, "access-size", "%s is %s, but %s is %s", type->name,
                     nt_sizes(bits, type->components).text, nt_name(value).text,
                     nt_sizes_of(value).text);
}

static void check_load_or_store(nt_verifier *v, const nt_instr *instr) {
    const nt_deref *pointer = pointer_operand(v, instr, 0);
    const nt_instr *value = nt_has_def(instr) ? instr : nt_src(instr, 1);
    if (pointer && !(check_pointee(v, instr, pointer, value) &&
                     (value == instr || check_writable(v, instr, pointer))))
        nt_point_at_def(v, nt_src(instr, 0));
}

/* Structs with one set of members may go by different names. */
static bool alike_but_for_layout(const nt_type *a, const nt_type *b) {
    for (; a->cls == NT_CLASS_ARRAY && b->cls == NT_CLASS_ARRAY; a = a->element, b = b->element) {
        if (a->length != b->length)
            return false;
    }
    return a->bare == b->bare || (a->cls == NT_CLASS_STRUCT && b->cls == NT_CLASS_STRUCT);
}

static void check_copy(nt_verifier *v, const nt_instr *instr) {
    const nt_deref *to = pointer_operand(v, instr, 0), *from = pointer_operand(v, instr, 1);
    if (!to || !from)
        return;
    if (!alike_but_for_layout(to->type, from->type))
        nt_reject(v, instr, "copy-type", "%s cannot be copied to %s", from->type->name,
                  to->type->name);
    else if (check_writable(v, instr, to))
        return;
    nt_point_at_def(v, nt_src(instr, 0));
}

/* ---- At explicit offsets */

void nt_check_whole_bytes(nt_verifier *v, const nt_instr *instr) {
    if (nt_moved_value(instr)->bit_size < 8)
        nt_reject(v, instr, "access-boolean", "@%s cannot move 1-bit values", nt_info(instr)->name);
}

static void check_alignment(nt_verifier *v, const nt_instr *instr) {
    const nt_index *mul = nt_find_index(instr, NT_IDX_align_mul);
    uint32_t offset = nt_index_value(instr, NT_IDX_align_offset);
    if (mul && (!nt_is_pow2((uint32_t)mul->value) || offset >= (uint32_t)mul->value))
        nt_reject(v, instr, "access-alignment",
                  "align_mul must be a power of two above align_offset");
}

static void check_offset_shift(nt_verifier *v, const nt_instr *instr) {
    uint32_t shift = nt_index_value(instr, NT_IDX_offset_shift);
    if (!shift || !nt_enforces(v, NT_FEATURE_offset_shift_validation))
        return;
    uint32_t known =
        nt_index_value(instr, NT_IDX_align_mul) | nt_index_value(instr, NT_IDX_align_offset);
    if (known && (uint32_t)__builtin_ctz(known) < shift)
        nt_reject(v, instr, "access-offset-shift",
                  "offset_shift=%u needs more than an alignment of %u", shift, known & -known);
}

static void check_ubo_range(nt_verifier *v, const nt_instr *instr) {
    const nt_index *range = nt_find_index(instr, NT_IDX_range);
    if (range && !range->value)
        nt_reject(v, instr, "ubo-range", "the range cannot be 0; write -1 if it is not known");
}

static void check_ubo_vec4(nt_verifier *v, const nt_instr *instr) {
    uint64_t first = (uint32_t)nt_index_value(instr, NT_IDX_component);
    if ((first + instr->num_components) * instr->bit_size > 128)
        nt_reject(v, instr, "ubo-vec4-range", "the load goes past the end of its 16-byte slot");
}

/* ---- Image atomics */

/* NULL if it is not known. */
static const char *image_format(const nt_instr *instr) {
    int32_t format = nt_index_value(instr, NT_IDX_format);
    if (format != NT_FORMAT_none)
        return nt_spelling(NT_NAMES_format, format);
    const nt_instr *image = nt_src(instr, 0);
    for (int i = 0; i < MAX_ARRAY_DEPTH && image->op == NT_OP_deref_array && image->num_srcs; i++)
        image = nt_src(image, 0);
    const nt_var *var = image->op == NT_OP_deref_var ? nt_as_deref(image)->var : NULL;
    return var && var->format && strcmp(var->format, "none") != 0 ? var->format : NULL;
}

static bool format_allows(const nt_verifier *v, const char *format, nt_atomic_op op) {
    bool is_min_max = op == NT_ATOMIC_fmin || op == NT_ATOMIC_fmax;
    bool is_float = is_min_max || op == NT_ATOMIC_fadd || op == NT_ATOMIC_fcmpxchg;
    const nt_word *word = nt_lookup(NT_NAMES_format, nt_span_of(format));
    switch (word ? word->value : NT_FORMAT_none) {
    case NT_FORMAT_none: return true; /* of a later release */
    case NT_FORMAT_r32_uint:
    case NT_FORMAT_r32_sint:
    case NT_FORMAT_r64_uint:
    case NT_FORMAT_r64_sint: return !is_float;
    case NT_FORMAT_r16g16_float:
    case NT_FORMAT_r16g16b16a16_float:
        return (is_float || op == NT_ATOMIC_xchg) &&
               nt_may_have(v->shader, NT_FEATURE_half_vector_atomics);
    case NT_FORMAT_r32_float: return is_float || op == NT_ATOMIC_xchg;
    case NT_FORMAT_r16_float:
    case NT_FORMAT_r64_float: return is_min_max;
    default: return false;
    }
}

static void check_image_atomic(nt_verifier *v, const nt_instr *instr, nt_atomic_op op) {
    const char *format = image_format(instr);
    if (!format)
        return;
    /* The name of each format that is allowed starts with `r` and the size of a channel. */
    unsigned long bits = format[0] == 'r' ? strtoul(format + 1, NULL, 10) : 0;
    if (!format_allows(v, format, op))
        nt_reject(v, instr, "image-atomic-format", "an image of format %s cannot take this atomic",
                  format);
    else if (bits && bits != instr->bit_size)
        nt_reject(v, instr, "image-atomic-size", "an atomic on %s gives %lu bits, not %u", format,
                  bits, instr->bit_size);
}

/* Mesa 22.3 has an intrinsic for each operation, whose name ends in it. */
static void check_if_image_atomic(nt_verifier *v, const nt_instr *instr) {
    if (!nt_has_def(instr) || instr->num_srcs < 4 || !nt_find_index(instr, NT_IDX_format))
        return;
    const char *rest = strstr(nt_info(instr)->name, "_atomic");
    if (!rest || nt_info(instr)->flags & NT_VENDOR)
        return;
    const nt_index *index = nt_find_index(instr, NT_IDX_atomic_op);
    const nt_word *word = nt_lookup(NT_NAMES_atomic_op, nt_span_of(strrchr(rest, '_') + 1));
    if (index && !index->text)
        check_image_atomic(v, instr, index->value);
    else if (!index)
        check_image_atomic(v, instr,
                           word                       ? word->value
                           : strstr(rest, "exchange") ? NT_ATOMIC_xchg
                                                      : NT_ATOMIC_iadd);
}

void nt_check_memory_access(nt_verifier *v, const nt_instr *instr) {
    switch (instr->op) {
    case NT_INTR_load_deref:
    case NT_INTR_store_deref: check_load_or_store(v, instr); return;
    case NT_INTR_copy_deref: check_copy(v, instr); return;
    case NT_INTR_load_ubo: check_ubo_range(v, instr); /* fall through */
    case NT_INTR_load_ssbo:
    case NT_INTR_load_shared:
    case NT_INTR_load_global:
    case NT_INTR_load_global_constant:
    case NT_INTR_load_scratch:
    case NT_INTR_load_constant:
    case NT_INTR_store_ssbo:
    case NT_INTR_store_shared:
    case NT_INTR_store_global:
    case NT_INTR_store_scratch: check_alignment(v, instr); /* fall through */
    case NT_INTR_load_uniform:
    case NT_INTR_load_push_constant: nt_check_whole_bytes(v, instr); break;
    case NT_INTR_load_ubo_vec4:
        nt_check_whole_bytes(v, instr);
        check_ubo_vec4(v, instr);
        return;
    default: check_if_image_atomic(v, instr);
    }
    check_offset_shift(v, instr);
}
