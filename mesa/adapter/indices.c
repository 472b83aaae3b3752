/* The constant indices of intrinsics. Most are a number or words that names.c finds; the rest have
 * a syntax of their own. */
#include "adapter.h"

static nir_io_semantics read_io(const nir_shader *shader, char *text) {
    nir_io_semantics io = {.location = nt_location_named(shader, strsep(&text, " ")),
                           .num_slots = 1};
    unsigned number, x, y, z, w;
    const char *streams = text ? strstr(text, "gs_streams(") : NULL;
    if (streams && sscanf(streams, "gs_streams(x=%u y=%u z=%u w=%u)", &x, &y, &z, &w) == 4)
        io.gs_streams = x | y << 2 | z << 4 | w << 6;
    for (const char *word; (word = strsep(&text, " "));) {
        if (sscanf(word, "slots=%u", &number) == 1)
            io.num_slots = number;
#define FLAG(spelling, field) else if (nt_is(word, spelling)) io.field = true;
        NT_IO_FLAGS(FLAG)
#undef FLAG
        /* A Mesa without these three only knows less about the slot. */
        else if (*word && !strchr(word, '=') && !nt_is(word, "invariant") &&
                 !nt_is(word, "no_validate") && !nt_is(word, "no_signed_zero"))
            nt_refuse("the I/O flag '%s' is not known", word);
    }
    return io;
}

/* `xfb(components=0..2 buffer=1 offset=16, component=3 ...)`. The four components are one index
 * or two, whichever of the two forms the text has. */
static void set_xfb(nir_intrinsic_instr *intrinsic, char *text) {
    while ((text = strstr(text, "component"))) {
        unsigned first = strtoul(text + strcspn(text, "0123456789"), &text, 10), buffer, offset;
        unsigned last = *text == '.' ? strtoul(text + 2, &text, 10) : first;
        if (first > 3 || sscanf(text, " buffer=%u offset=%u", &buffer, &offset) != 2 ||
            !nir_intrinsic_has_io_xfb(intrinsic))
            nt_refuse("this Mesa cannot hold the transform feedback of an output");
        nir_io_xfb xfb = nir_intrinsic_io_xfb(intrinsic);
#if HAS_nir_intrinsic_io_xfb2
        xfb = first < 2 ? xfb : nir_intrinsic_io_xfb2(intrinsic);
#endif
        unsigned slot = first % ARRAY_SIZE(xfb.out);
        xfb.out[slot].num_components = last - first + 1;
        xfb.out[slot].buffer = buffer;
        xfb.out[slot].offset = offset / 4;
#if HAS_nir_intrinsic_io_xfb2
        if (first >= 2)
            nir_intrinsic_set_io_xfb2(intrinsic, xfb);
        else
#endif
            nir_intrinsic_set_io_xfb(intrinsic, xfb);
    }
}

static unsigned read_swizzle_mask(nir_intrinsic_op op, const char *text) {
    unsigned a, b, c, d;
    if (sscanf(text, "((id & %u) | %u) ^ %u", &a, &b, &c) == 3)
        return a | b << 5 | c << 10;
    if (op == nir_intrinsic_quad_swizzle_amd && sscanf(text, "%1u%1u%1u%1u", &a, &b, &c, &d) == 4)
        return a | b << 2 | c << 4 | d << 6;
    return atoi(text);
}

static uint32_t read_value(const nir_intrinsic_instr *intrinsic, nir_intrinsic_index_flag index,
                           char *text) {
    const char *name = nir_intrinsic_index_names[index];
    if (strstr(name, "cmat_desc")) {
        union {
            struct glsl_cmat_description description;
            uint32_t bits;
        } matrix = {nt_matrix_named(text)};
        return matrix.bits;
    }
    if (nt_is(name, "fp_math_ctrl"))
        return nt_fp_math_ctrl(text);
    if (nt_is(name, "preamble_class"))
        return nt_enumerator_of(NT_ENUM(nir_preamble_class), "nir_preamble_class_", text);
    switch (index) {
    case NIR_INTRINSIC_FORMAT: return nt_format_named(text);
    case NIR_INTRINSIC_REDUCTION_OP:
    case NIR_INTRINSIC_ALU_OP: return nt_alu_op_named(text);
    case NIR_INTRINSIC_SRC_TYPE:
    case NIR_INTRINSIC_DEST_TYPE: return nt_alu_type_named(text);
    case NIR_INTRINSIC_SWIZZLE_MASK: return read_swizzle_mask(intrinsic->intrinsic, text);
    default: return nt_index_value_named(index, text);
    }
}

void nt_import_index(nt_import *im, nir_intrinsic_instr *intrinsic) {
    const nir_intrinsic_info *info = &nir_intrinsic_infos[intrinsic->intrinsic];
    const char *name = nt_word();
    char *text = nt_word();
    bool can_be_dropped = nt_number();
    if (strncmp(name, "io_xfb", 6) == 0) {
        set_xfb(intrinsic, text);
        return;
    }
    for (unsigned i = 0; i < info->num_indices; i++) {
        nir_intrinsic_index_flag index = info->indices[i];
        if (!nt_is(nir_intrinsic_index_names[index], name))
            continue;
        if (index == NIR_INTRINSIC_IO_SEMANTICS)
            nir_intrinsic_set_io_semantics(intrinsic, read_io(im->shader, text));
        else
            intrinsic->const_index[info->index_map[index] - 1] = read_value(intrinsic, index, text);
        return;
    }
    if (!can_be_dropped)
        nt_refuse("this Mesa's @%s has no index %s", info->name, name);
}
