/* Instructions. They are inserted directly, since nir_builder adds flags and may fold. */
#include "adapter.h"

/* What every instruction's record starts with. */
typedef struct result {
    unsigned id, components, bit_size;
    const char *flags;
} result;

nir_def *nt_value_of(nt_import *im, int64_t id) {
    if (!im->values[id])
        nt_refuse("a value is used above its definition");
    return im->values[id];
}

static nir_src read_src(nt_import *im) {
    return nir_src_for_ssa(nt_value_of(im, nt_number()));
}

static bool has(const char *flags, char letter) {
    return strchr(flags, letter);
}

unsigned nt_fp_math_ctrl(const char *flags) {
    unsigned bits = 0;
#if HAS_nir_fp_no_contract
    bits |= has(flags, 'c') ? nir_fp_no_contract : 0;
    bits |= has(flags, 'r') ? nir_fp_no_reassoc : 0;
    bits |= has(flags, 't') ? nir_fp_no_transform : 0;
#elif HAS_nir_fp_exact
    bits |= strpbrk(flags, "crt") ? nir_fp_exact : 0;
#endif
#if HAS_nir_fp_preserve_nan
    bits |= has(flags, 'z') ? nir_fp_preserve_signed_zero : 0;
    bits |= has(flags, 'i') ? nir_fp_preserve_inf : 0;
    bits |= has(flags, 'n') ? nir_fp_preserve_nan : 0;
#else
    bits |= has(flags, 'z') ? FLOAT_CONTROLS_SIGNED_ZERO_PRESERVE : 0;
    bits |= has(flags, 'i') ? FLOAT_CONTROLS_INF_PRESERVE : 0;
    bits |= has(flags, 'n') ? FLOAT_CONTROLS_NAN_PRESERVE : 0;
#endif
    return bits;
}

static void set_alu_flags(nir_alu_instr *alu, const char *flags) {
    alu->no_signed_wrap = has(flags, 's');
    alu->no_unsigned_wrap = has(flags, 'u');
#if HAS_nir_alu_instr__exact
    alu->exact = strpbrk(flags, "crt");
#endif
#if HAS_nir_alu_instr__fp_fast_math
    alu->fp_fast_math = nt_fp_math_ctrl(flags);
#else
    alu->fp_math_ctrl = nt_fp_math_ctrl(flags);
#endif
#if HAS_nir_op_info__valid_fp_math_ctrl
    alu->fp_math_ctrl &= nir_op_infos[alu->op].valid_fp_math_ctrl;
#endif
}

static void check_sources(const char *name, unsigned given, unsigned wanted) {
    if (given != wanted)
        nt_refuse("this Mesa's %s has %u sources, not %u", name, wanted, given);
}

static nir_instr *read_alu(nt_import *im, const result *r) {
    const char *name = nt_word();
    nir_alu_instr *alu = nir_alu_instr_create(im->shader, nt_alu_op_named(name));
    check_sources(name, nt_number(), nir_op_infos[alu->op].num_inputs);
    for (unsigned i = 0; i < nir_op_infos[alu->op].num_inputs; i++) {
        alu->src[i].src = read_src(im);
        uint64_t swizzle = nt_number();
        /* As nir_builder does, keep the channels that are not read inside the source too. */
        for (unsigned c = 0; c < NIR_MAX_VEC_COMPONENTS; c++)
            alu->src[i].swizzle[c] =
                MIN2(swizzle >> 4 * c & 15, alu->src[i].src.ssa->num_components - 1U);
    }
    set_alu_flags(alu, r->flags);
    nir_def_init(&alu->instr, &alu->def, r->components, r->bit_size);
    return &alu->instr;
}

static nir_instr *read_intrinsic(nt_import *im, const result *r) {
    nir_intrinsic_op op = nt_intrinsic_named(nt_word());
    const nir_intrinsic_info *info = &nir_intrinsic_infos[op];
    nir_intrinsic_instr *intrinsic = nir_intrinsic_instr_create(im->shader, op);
    const char *variable = nt_word();
#if HAS_nir_intrinsic_instr__name
    intrinsic->name = *variable ? ralloc_strdup(im->shader, variable) : NULL;
#endif
    check_sources(info->name, nt_number(), info->num_srcs);
    for (unsigned i = 0; i < info->num_srcs; i++) {
        intrinsic->src[i] = read_src(im);
        if (info->src_components[i] == 0)
            intrinsic->num_components = intrinsic->src[i].ssa->num_components;
    }
    if (info->has_dest != (r->components != 0))
        nt_refuse("this Mesa's %s has %s result", info->name, info->has_dest ? "a" : "no");
    if (info->has_dest && info->dest_components == 0)
        intrinsic->num_components = r->components;
    if (info->has_dest)
        nir_def_init(&intrinsic->instr, &intrinsic->def, r->components, r->bit_size);
    while (nt_accept("index"))
        nt_import_index(im, intrinsic);
    return &intrinsic->instr;
}

static nir_instr *read_constant(nt_import *im, const result *r) {
    nir_load_const_instr *load =
        nir_load_const_instr_create(im->shader, r->components, r->bit_size);
    for (unsigned i = 0; i < r->components; i++)
        load->value[i] = nir_const_value_for_raw_uint(nt_number(), r->bit_size);
    return &load->instr;
}

static const glsl_type *parent_type(const nir_deref_instr *deref) {
    const nir_deref_instr *parent = nir_src_as_deref(deref->parent);
    if (!parent)
        nt_refuse("the parent of a deref is no deref");
    return parent->type;
}

static void read_member(nir_deref_instr *deref) {
    const char *name = nt_word();
    const glsl_type *type = parent_type(deref);
    int index = glsl_type_is_struct_or_ifc(type) ? glsl_get_field_index(type, name) : -1;
    if (index < 0)
        nt_refuse("the type '%s' cannot have the member '%s'", glsl_get_type_name(type), name);
    deref->strct.index = index;
    deref->type = glsl_get_struct_field(type, index);
}

static nir_instr *read_deref(nt_import *im, const result *r) {
    nir_deref_type kind = nt_enumerator_of(NT_ENUM(nir_deref_type), "nir_deref_type_", nt_word());
    nir_deref_instr *deref = nir_deref_instr_create(im->shader, kind);
    deref->modes = nt_index_value_named(NIR_INTRINSIC_MEMORY_MODES, nt_word());
    if (kind == nir_deref_type_var) {
        deref->var = nt_at(&im->variables, nir_variable *, nt_number());
        deref->type = deref->var->type;
    } else {
        deref->parent = read_src(im);
    }
    if (kind == nir_deref_type_array || kind == nir_deref_type_ptr_as_array) {
        deref->arr.index = read_src(im);
        deref->arr.in_bounds = has(r->flags, 'b');
    }
    if (kind == nir_deref_type_array || kind == nir_deref_type_array_wildcard)
        deref->type = glsl_get_array_element(parent_type(deref));
    if (kind == nir_deref_type_ptr_as_array)
        deref->type = parent_type(deref);
    if (kind == nir_deref_type_struct)
        read_member(deref);
    if (kind == nir_deref_type_cast) {
        deref->type = nt_read_type(im);
        deref->cast.ptr_stride = nt_number();
        deref->cast.align_mul = nt_number();
        deref->cast.align_offset = nt_number();
    }
    nir_def_init(&deref->instr, &deref->def, r->components, r->bit_size);
    return &deref->instr;
}

/* Whether it is an array or a shadow is not printed, but follows from the sizes or the type. */
static void infer_tex_shape(nir_tex_instr *tex) {
    int coord = nir_tex_instr_src_index(tex, nir_tex_src_coord);
    int texture = nir_tex_instr_src_index(tex, nir_tex_src_texture_deref);
    const nir_deref_instr *deref = texture < 0 ? NULL : nir_src_as_deref(tex->src[texture].src);
    bool typed = deref && (glsl_type_is_sampler(deref->type) || glsl_type_is_texture(deref->type));
    tex->coord_components = coord < 0 ? 0 : tex->src[coord].src.ssa->num_components;
    if (tex->op == nir_texop_txs)
        tex->is_array = tex->def.num_components > nir_tex_instr_dest_size(tex);
    else if (coord >= 0 && tex->op != nir_texop_lod)
        tex->is_array = tex->coord_components >
                        (unsigned)glsl_get_sampler_dim_coordinate_components(tex->sampler_dim);
    else
        tex->is_array = typed && glsl_sampler_type_is_array(deref->type);
    /* A cube that has become an array of faces keeps the two derivatives of a face. */
    int derivative = nir_tex_instr_src_index(tex, nir_tex_src_ddx);
    if (derivative >= 0 && tex->src[derivative].src.ssa->num_components < tex->coord_components)
        tex->is_array = true;
    else if (derivative >= 0)
        tex->array_is_lowered_cube = tex->is_array;
    /* A back end may have packed the comparator into a source of its own. */
    bool is_single = tex->def.num_components - tex->is_sparse < nir_tex_instr_result_size(tex);
    tex->is_shadow = is_single || nir_tex_instr_src_index(tex, nir_tex_src_comparator) >= 0;
    tex->is_new_style_shadow = is_single;
}

static nir_instr *read_tex(nt_import *im, const result *r) {
    nir_tex_instr *tex = nir_tex_instr_create(im->shader, nt_number());
    for (unsigned i = 0; i < tex->num_srcs; i++) {
        tex->src[i].src_type =
            nt_enumerator_of(NT_ENUM(nir_tex_src_type), "nir_tex_src_", nt_word());
        tex->src[i].src = read_src(im);
    }
    tex->op = nt_enumerator_of(NT_ENUM(nir_texop), "nir_texop_", nt_word());
    tex->dest_type = nt_alu_type_named(nt_word());
    tex->sampler_dim = nt_index_value_named(NIR_INTRINSIC_IMAGE_DIM, nt_word());
    tex->component = nt_number();
    tex->texture_index = nt_number();
    tex->sampler_index = nt_number();
    tex->backend_flags = nt_number();
    tex->is_gather_implicit_lod = nt_number();
    tex->is_sparse = nt_number();
    tex->texture_non_uniform = nt_number();
    tex->sampler_non_uniform = nt_number();
    UNUSED bool skip_helpers = nt_number();
#if HAS_nir_tex_instr__skip_helpers
    tex->skip_helpers = skip_helpers;
#endif
    if (nt_accept("offsets")) {
        for (unsigned i = 0; i < 8; i++)
            tex->tg4_offsets[i / 2][i % 2] = nt_number();
    }
    nir_def_init(&tex->instr, &tex->def, r->components, r->bit_size);
    infer_tex_shape(tex);
    return &tex->instr;
}

static nir_instr *read_call(nt_import *im) {
    nir_function *callee = nt_at(&im->functions, nir_function *, nt_number());
    nir_call_instr *call = nir_call_instr_create(im->shader, callee);
    check_sources(callee->name, nt_number(), call->num_params);
    for (unsigned i = 0; i < call->num_params; i++)
        call->params[i] = read_src(im);
    if (nt_accept("indirect"))
        call->indirect_callee = read_src(im);
    return &call->instr;
}

static nir_instr *read_jump(nt_import *im) {
    nir_jump_type kind = nt_enumerator_of(NT_ENUM(nir_jump_type), "nir_jump_", nt_word());
    nir_jump_instr *jump = nir_jump_instr_create(im->shader, kind);
    if (kind == nir_jump_goto || kind == nir_jump_goto_if)
        jump->target = im->blocks[nt_number()];
    if (kind == nir_jump_goto_if) {
        jump->else_target = im->blocks[nt_number()];
        jump->condition = read_src(im);
    }
#if !HAS_nir_loop_continue_target
    nir_cf_node *loop = &im->block->cf_node;
    while (loop && loop->type != nir_cf_node_loop)
        loop = loop->parent;
    if (kind == nir_jump_continue && !nir_loop_has_continue_construct(nir_cf_node_as_loop(loop)))
        nt_refuse("this Mesa allows `continue` only in a loop that has a continue construct");
#endif
    return &jump->instr;
}

/* Adding a jump edits the phis of its target, so they wait until the function is whole. */
static nir_instr *read_phi(nt_import *im, const result *r) {
    nt_pending_phi pending = {
        .phi = nir_phi_instr_create(im->shader), .block = im->block, .num_sources = nt_number()};
    pending.sources = rzalloc_array(NULL, struct nt_phi_source, pending.num_sources);
    for (unsigned i = 0; i < pending.num_sources; i++) {
        pending.sources[i].block = nt_number();
        pending.sources[i].value = nt_number();
    }
    nir_def_init(&pending.phi->instr, &pending.phi->def, r->components, r->bit_size);
    nt_append(&im->phis, nt_pending_phi, pending);
    return &pending.phi->instr;
}

void nt_import_instr(nt_import *im, const char *kind) {
    result r = {.id = nt_number()};
    r.components = nt_number();
    r.bit_size = nt_number();
    r.flags = nt_word();
    nir_instr *instr = nt_is(kind, "alu")         ? read_alu(im, &r)
                       : nt_is(kind, "intrinsic") ? read_intrinsic(im, &r)
                       : nt_is(kind, "constant")  ? read_constant(im, &r)
                       : nt_is(kind, "deref")     ? read_deref(im, &r)
                       : nt_is(kind, "phi")       ? read_phi(im, &r)
                       : nt_is(kind, "tex")       ? read_tex(im, &r)
                       : nt_is(kind, "call")      ? read_call(im)
                       : nt_is(kind, "jump")
                           ? read_jump(im)
                           : &nir_undef_instr_create(im->shader, r.components, r.bit_size)->instr;
    if (instr->type != nir_instr_type_phi)
        nir_instr_insert(nir_after_block(im->block), instr);
    if (r.components) {
        im->values[r.id] = nir_instr_def(instr);
        im->values[r.id]->divergent = !has(r.flags, 'k');
    }
}
