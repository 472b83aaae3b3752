/* Instructions of an exported test. %3 is called v3, or deref3 or phi3 where its instruction is
 * needed too. The usual nir_builder call is used wherever it builds just this instruction. */
#include "gtest.h"
#include "nir_builder.h"

static nir_instr *instr_of(const nir_def *def) {
#if HAS_nir_def__parent_instr
    return def->parent_instr;
#else
    return nir_def_instr((nir_def *)def);
#endif
}

const char *nt_gtest_value(const nir_def *def) {
    nir_instr_type type = instr_of(def)->type;
    return nt_format(type == nir_instr_type_deref ? "&deref%u->def"
                     : type == nir_instr_type_phi ? "&phi%u->def"
                     : type == nir_instr_type_tex ? "&tex%u->def"
                                                  : "v%u",
                     def->index);
}

void nt_gtest_define(nt_gtest *g, nir_def *def, const char *value) {
    if (def && !nir_def_is_unused(def))
        nt_line(g, "nir_def *v%u = %s;", def->index, value);
    else
        nt_line(g, "%s;", value);
}

/* ---- Intrinsics */

static const char *io_semantics(nt_gtest *g, const nir_intrinsic_instr *intrinsic) {
    nir_io_semantics io = nir_intrinsic_io_semantics(intrinsic);
    const char *name = nt_format("io%u", g->num_names++),
               *op = nir_intrinsic_infos[intrinsic->intrinsic].name;
    nir_variable_mode mode = strstr(op, "output")  ? nir_var_shader_out
                             : strstr(op, "input") ? nir_var_shader_in
                                                   : 0;
    nt_line(g, "nir_io_semantics %s = {};", name);
    nt_line(g, "%s.location = %s;", name, nt_location(g->shader, mode, io.location));
#define FIELD(spelling, field)                                                                     \
    if (io.field)                                                                                  \
        nt_line(g, "%s." #field " = %u;", name, io.field);
    FIELD(, num_slots)
    FIELD(, gs_streams)
    NT_IO_FLAGS(FIELD)
#undef FIELD
    return name;
}

static const nt_index_type *type_of_index(const char *index) {
    const nt_index_type *row = nt_index_types;
    while (row->index && !nt_is(row->index, index))
        row++;
    return row;
}

/* NULL for a struct, which is set from its bits afterwards. */
static const char *index_value(nir_intrinsic_index_flag index, uint32_t value) {
    const nt_index_type *row = type_of_index(nir_intrinsic_index_names[index]);
    if (index == NIR_INTRINSIC_REDUCTION_OP || index == NIR_INTRINSIC_ALU_OP)
        return nt_format("nir_op_%s", nir_op_infos[value].name);
    if (!row->index || strstr(row->type, "struct ") || strstr(row->type, "xfb"))
        return NULL;
    if (nt_is(row->type, "nir_alu_type"))
        return nt_alu_type(value);
    if (row->enumerators)
        return nt_enum(row->enumerators, row->type, value);
    return nt_format(nt_is(row->type, "int")                                  ? "%d"
                     : value > INT16_MAX || index == NIR_INTRINSIC_WRITE_MASK ? "0x%x"
                                                                              : "%u",
                     value);
}

static bool is_among(const char *const *names, const char *name) {
    while (*names && !nt_is(*names, name))
        names++;
    return *names;
}

/* Without a macro, the function behind it takes the indices as a struct. */
static bool lacks_macro(const nir_intrinsic_info *info) {
    return is_among(nt_replaced_builders, info->name) &&
           !is_among(nt_prefixed_builders, info->name);
}

/* A builder takes the sizes that its sources do not give. */
static char *start_call(const nir_intrinsic_instr *intrinsic) {
    const nir_intrinsic_info *info = &nir_intrinsic_infos[intrinsic->intrinsic];
    const char *prefix = lacks_macro(info)                            ? "_nir_build"
                         : is_among(nt_prefixed_builders, info->name) ? "nir_build"
                                                                      : "nir";
    char *call = nt_format("%s_%s(b", prefix, info->name);
    if (info->has_dest && !info->dest_components &&
        !memchr(info->src_components, 0, info->num_srcs))
        ralloc_asprintf_append(&call, ", %u", intrinsic->def.num_components);
    if (info->has_dest && util_bitcount(info->dest_bit_sizes) != 1 && info->bit_size_src < 0)
        ralloc_asprintf_append(&call, ", %u", intrinsic->def.bit_size);
    for (unsigned i = 0; i < info->num_srcs; i++)
        ralloc_asprintf_append(&call, ", %s", nt_gtest_value(intrinsic->src[i].ssa));
    return call;
}

static unsigned end_of_index(const nir_intrinsic_info *info, unsigned i) {
    return i + 1 < info->num_indices ? info->index_map[info->indices[i + 1]] - 1U
                                     : NIR_INTRINSIC_MAX_CONST_INDEX;
}

/* The builders take a zero in these for "left out", and put in a default. */
static bool has_default(const nir_intrinsic_info *info, nir_intrinsic_index_flag index) {
    bool is_type = index == NIR_INTRINSIC_SRC_TYPE || index == NIR_INTRINSIC_DEST_TYPE;
    return index == NIR_INTRINSIC_WRITE_MASK || index == NIR_INTRINSIC_ALIGN_MUL ||
           (is_type && info->index_map[NIR_INTRINSIC_IO_SEMANTICS]);
}

static void write_intrinsic(nt_gtest *g, nir_intrinsic_instr *intrinsic) {
    const nir_intrinsic_info *info = &nir_intrinsic_infos[intrinsic->intrinsic];
    char *call = start_call(intrinsic), *fixes = ralloc_strdup(NULL, "");
    bool has_struct = lacks_macro(info) && info->num_indices;
    if (has_struct)
        ralloc_asprintf_append(&call, ", _nir_%s_indices{._ = 0", info->name);
    /* C++ wants designated initialisers in the order of the fields, which is this one. */
    for (unsigned i = 0; i < info->num_indices; i++) {
        nir_intrinsic_index_flag index = info->indices[i];
        const char *name = nir_intrinsic_index_names[index];
        unsigned slot = info->index_map[index] - 1;
        uint32_t bits = intrinsic->const_index[slot];
        const char *value = index == NIR_INTRINSIC_IO_SEMANTICS ? io_semantics(g, intrinsic)
                                                                : index_value(index, bits);
        if (nt_is(name, "fp_math_ctrl"))
            nt_gtest_builder_flags(g, bits, ~0U, g->exact);
        else if (value && (bits || index == NIR_INTRINSIC_IO_SEMANTICS))
            ralloc_asprintf_append(&call, ", .%s = %s", name, value);
        else if (value && has_default(info, index))
            ralloc_asprintf_append(&fixes, "nir_intrinsic_set_%s(last(b), %s);\n", name, value);
        for (; !value && slot < end_of_index(info, i); slot++) {
            if (intrinsic->const_index[slot])
                ralloc_asprintf_append(&fixes, "last(b)->const_index[%u] = 0x%x; /* %s */\n", slot,
                                       intrinsic->const_index[slot], name);
        }
    }
#if HAS_nir_intrinsic_instr__name
    if (intrinsic->name)
        ralloc_asprintf_append(&fixes, "last(b)->name = %s;\n", nt_string(intrinsic->name));
#endif
    nt_gtest_define(g, info->has_dest ? &intrinsic->def : NULL,
                    nt_format("%s%s)", call, has_struct ? "}" : ""));
    g->uses[NT_HELPER_LAST] |= *fixes != '\0';
    for (const char *fix; *(fix = strsep(&fixes, "\n"));)
        nt_line(g, "%s", fix);
}

/* ---- The rest */

static const char *deref_call(nt_gtest *g, const nir_deref_instr *deref) {
    if (deref->deref_type == nir_deref_type_var)
        return nt_format("var(b, %s)", nt_name_of(g, deref->var));
    unsigned parent = deref->parent.ssa->index;
    switch (deref->deref_type) {
    case nir_deref_type_array:
        return nt_format("array(b, deref%u, %s)", parent, nt_gtest_value(deref->arr.index.ssa));
    case nir_deref_type_ptr_as_array:
        return nt_format("ptr_as_array(b, deref%u, %s)", parent,
                         nt_gtest_value(deref->arr.index.ssa));
    case nir_deref_type_array_wildcard: return nt_format("array_wildcard(b, deref%u)", parent);
    case nir_deref_type_struct:
        return nt_format("struct(b, deref%u, %u)", parent, deref->strct.index);
    default:
        return nt_format("cast_with_alignment(b, %s, %s, %s, %u, %u, %u)",
                         nt_gtest_value(deref->parent.ssa),
                         nt_enum(NT_ENUM(nir_variable_mode), "nir_variable_mode", deref->modes),
                         nt_gtest_type(g, deref->type), deref->cast.ptr_stride,
                         deref->cast.align_mul, deref->cast.align_offset);
    }
}

static void write_deref(nt_gtest *g, nir_deref_instr *deref) {
    nir_def *def = &deref->def;
    nt_line(g, "%snir_deref_instr *deref%u = nir_build_deref_%s;",
            nir_def_is_unused(def) ? "UNUSED " : "", def->index, deref_call(g, deref));
    /* The builder gives a deref the size of its parent, or of a plain pointer. */
    nir_def usual = deref->deref_type == nir_deref_type_var
                        ? (nir_def){.num_components = 1, .bit_size = nir_get_ptr_bitsize(g->shader)}
                        : *deref->parent.ssa;
    if (def->num_components != usual.num_components)
        nt_line(g, "deref%u->def.num_components = %u;", def->index, def->num_components);
    if (def->bit_size != usual.bit_size)
        nt_line(g, "deref%u->def.bit_size = %u;", def->index, def->bit_size);
    bool is_indexed = deref->deref_type == nir_deref_type_array ||
                      deref->deref_type == nir_deref_type_ptr_as_array;
    if (is_indexed && deref->arr.in_bounds)
        nt_line(g, "deref%u->arr.in_bounds = true;", def->index);
}

static void write_tex(nt_gtest *g, const nir_tex_instr *tex) {
    const char *name = nt_format("tex%u", tex->def.index);
    nt_line(g, "nir_tex_instr *%s = nir_tex_instr_create(b->shader, %u);", name, tex->num_srcs);
    nt_line(g, "%s->op = %s;", name, nt_enum(NT_ENUM(nir_texop), "nir_texop", tex->op));
    nt_line(g, "%s->sampler_dim = %s;", name,
            nt_enum(NT_ENUM(glsl_sampler_dim), "enum glsl_sampler_dim", tex->sampler_dim));
    nt_line(g, "%s->dest_type = %s;", name, nt_alu_type(tex->dest_type));
#define FIELD(field)                                                                               \
    if (tex->field)                                                                                \
        nt_line(g, "%s->" #field " = %u;", name, tex->field);
    FIELD(coord_components)
    FIELD(is_array)
    FIELD(is_shadow)
    FIELD(is_new_style_shadow)
    FIELD(is_sparse)
    FIELD(component)
    FIELD(array_is_lowered_cube)
    FIELD(is_gather_implicit_lod)
    FIELD(texture_non_uniform)
    FIELD(sampler_non_uniform)
    FIELD(texture_index)
    FIELD(sampler_index)
    FIELD(backend_flags)
#if HAS_nir_tex_instr__skip_helpers
    FIELD(skip_helpers)
#endif
#undef FIELD
    for (unsigned i = 0; i < 8 && nir_tex_instr_has_explicit_tg4_offsets((nir_tex_instr *)tex); i++)
        nt_line(g, "%s->tg4_offsets[%u][%u] = %d;", name, i / 2, i % 2,
                tex->tg4_offsets[i / 2][i % 2]);
    for (unsigned i = 0; i < tex->num_srcs; i++)
        nt_line(g, "%s->src[%u] = nir_tex_src_for_ssa(%s, %s);", name, i,
                nt_enum(NT_ENUM(nir_tex_src_type), "nir_tex_src_type", tex->src[i].src_type),
                nt_gtest_value(tex->src[i].src.ssa));
    nt_line(g, "nir_def_init(&%s->instr, &%s->def, %u, %u);", name, name, tex->def.num_components,
            tex->def.bit_size);
    nt_line(g, "nir_builder_instr_insert(b, &%s->instr);", name);
}

static void write_call(nt_gtest *g, const nir_call_instr *call) {
    const char *name = nt_new_name(g, call, "call");
    nt_line(g, "nir_call_instr *%s = nir_call_instr_create(b->shader, %s);", name,
            nt_name_of(g, call->callee));
    for (unsigned i = 0; i < call->num_params; i++)
        nt_line(g, "%s->params[%u] = nir_src_for_ssa(%s);", name, i,
                nt_gtest_value(call->params[i].ssa));
    if (call->indirect_callee.ssa)
        nt_line(g, "%s->indirect_callee = nir_src_for_ssa(%s);", name,
                nt_gtest_value(call->indirect_callee.ssa));
    nt_line(g, "nir_builder_instr_insert(b, &%s->instr);", name);
}

void nt_gtest_instr(nt_gtest *g, nir_instr *instr) {
    nir_def *def = nir_instr_def(instr);
    switch (instr->type) {
    case nir_instr_type_alu: nt_gtest_alu(g, nir_instr_as_alu(instr)); break;
    case nir_instr_type_load_const:
        nt_gtest_define(g, def, nt_gtest_constant(g, nir_instr_as_load_const(instr)));
        break;
    case nir_instr_type_intrinsic: write_intrinsic(g, nir_instr_as_intrinsic(instr)); break;
    case nir_instr_type_deref: write_deref(g, nir_instr_as_deref(instr)); break;
    case nir_instr_type_tex: write_tex(g, nir_instr_as_tex(instr)); break;
    case nir_instr_type_call: write_call(g, nir_instr_as_call(instr)); break;
    case nir_instr_type_undef:
        g->uses[NT_HELPER_UNDEF] = true;
        nt_gtest_define(g, def, nt_format("undef(b, %u, %u)", def->num_components, def->bit_size));
        break;
    case nir_instr_type_phi:
        nt_line(g, "nir_phi_instr *phi%u = nir_phi_instr_create(b->shader);", def->index);
        nt_line(g, "nir_def_init(&phi%u->instr, &phi%u->def, %u, %u);", def->index, def->index,
                def->num_components, def->bit_size);
        break;
    case nir_instr_type_jump:
        nt_line(g, "nir_jump(b, %s);",
                nt_enum(NT_ENUM(nir_jump_type), "nir_jump_type", nir_instr_as_jump(instr)->type));
        break;
    default: nt_give_up("usage", "%s cannot be written as a gtest", nir_instr_as_str(instr, NULL));
    }
}
