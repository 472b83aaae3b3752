/* Texture instructions. The text does not say whether a texture is an array or a shadow texture,
 * nor, before 26.2, what its dimension is; so every width that one of those explains is accepted.
 */
#include "ir/query.h"
#include "verifier/internal.h"

static bool op_takes(const nt_verifier *v, nt_op op, nt_tex_src kind) {
    bool is_block_match = op == NT_TEX_block_match_sad_qcom || op == NT_TEX_block_match_ssd_qcom;
    switch (kind) {
    case NT_TEX_SRC_bias:
        return op == NT_TEX_txb || op == NT_TEX_tg4 || op == NT_TEX_sparse_residency_intel ||
               (op == NT_TEX_lod && nt_may_have(v->shader, NT_FEATURE_lod_query_bias));
    case NT_TEX_SRC_lod:
        return op != NT_TEX_tex && op != NT_TEX_txb && op != NT_TEX_txd && op != NT_TEX_lod;
    case NT_TEX_SRC_ddx:
    case NT_TEX_SRC_ddy: return op == NT_TEX_txd || op == NT_TEX_sparse_residency_intel;
    case NT_TEX_SRC_block_size: return is_block_match;
    case NT_TEX_SRC_box_size: return op == NT_TEX_box_filter_qcom;
    default: return true;
    }
}

/* Offsets and derivatives are as wide as the coordinate without its layer; a cube takes two. */
static bool fits_coordinate(const nt_instr *instr, const nt_use *use) {
    const nt_use *coord = nt_tex_operand(instr, NT_TEX_SRC_coord);
    if (!coord)
        return true;
    unsigned width = use->def->num_components, whole = coord->def->num_components;
    unsigned dim = nt_as_tex(instr)->dim;
    bool has_no_layer = (dim == NT_DIM_2D && whole == 2) || (dim == NT_DIM_3D && whole == 3);
    bool may_be_cube = dim == NT_DIM_Cube || dim == NT_DIM_UNKNOWN;
    return width == whole || (width + 1 == whole && !has_no_layer) ||
           (width == 2 && whole == 4 && may_be_cube && use->tex_src == NT_TEX_SRC_offset);
}

static bool check_handle(nt_verifier *v, const nt_instr *instr, const nt_use *use) {
    bool is_sampler = use->tex_src == NT_TEX_SRC_sampler_deref;
    nt_type_class cls = nt_is_deref(use->def) ? nt_as_deref(use->def)->type->cls : NT_CLASS_OTHER;
    return cls == NT_CLASS_SAMPLER ||
           (!is_sampler && (cls == NT_CLASS_TEXTURE || cls == NT_CLASS_IMAGE)) ||
           nt_reject(v, instr, "tex-deref", "%s must be a deref of a sampler%s",
                     nt_name(use->def).text, is_sampler ? "" : ", a texture or an image");
}

static bool check_operand(nt_verifier *v, const nt_instr *instr, const nt_use *use) {
    const nt_tex_src_info *kind = &nt_tex_src_infos[use->tex_src];
    if (use->tex_src == NT_TEX_SRC_texture_deref || use->tex_src == NT_TEX_SRC_sampler_deref)
        return check_handle(v, instr, use);
    if (kind->components > 0 && use->def->num_components != kind->components)
        return nt_reject(v, instr, "tex-operand-width", "(%s) is %d wide, but %s is %s", kind->name,
                         kind->components, nt_name(use->def).text, nt_sizes_of(use->def).text);
    if (!kind->components && !fits_coordinate(instr, use))
        return nt_reject(v, instr, "tex-operand-width",
                         "(%s) is as wide as the coordinate without its layer, but %s is %s",
                         kind->name, nt_name(use->def).text, nt_sizes_of(use->def).text);
    return true;
}

static void check_operands(nt_verifier *v, const nt_instr *instr) {
    static_assert(NT_NUM_TEX_SRCS <= 64, "the kinds of operand fit a mask");
    uint64_t seen = 0;
    nt_foreach_operand(use, instr) {
        const char *kind = nt_tex_src_infos[use->tex_src].name;
        if (seen >> use->tex_src & 1) {
            nt_reject(v, instr, "tex-duplicate", "there are two (%s) operands", kind);
            return;
        }
        seen |= UINT64_C(1) << use->tex_src;
        if (!op_takes(v, instr->op, use->tex_src))
            nt_reject(v, instr, "tex-operand-op", "`%s` takes no (%s)", nt_info(instr)->name, kind);
        else if (!check_operand(v, instr, use))
            nt_point_at_def(v, use->def);
    }
}

static void check_gather_options(nt_verifier *v, const nt_instr *instr) {
    const nt_tex *tex = nt_as_tex(instr);
    if ((tex->has_offsets || tex->implicit_lod) && instr->op != NT_TEX_tg4)
        nt_reject(v, instr, "tex-gather", "only `tg4` takes %s",
                  tex->has_offsets ? "four offsets" : "`implicit lod`");
    else if (tex->has_offsets && nt_tex_operand(instr, NT_TEX_SRC_offset))
        nt_reject(v, instr, "tex-gather", "(offset) and (offsets) exclude each other");
}

static void check_multisampling(nt_verifier *v, const nt_instr *instr, unsigned dim) {
    bool multisampled = dim == NT_DIM_2D_MSAA || dim == NT_DIM_Subpass_MSAA;
    if (dim != NT_DIM_UNKNOWN && nt_enforces(v, NT_FEATURE_multisample_validation) &&
        instr->op == (multisampled ? NT_TEX_txf : NT_TEX_txf_ms))
        nt_reject(v, instr, "tex-multisample", "a %s texture is fetched with `%s`",
                  nt_spelling(NT_NAMES_sampler_dim, dim), multisampled ? "txf_ms" : "txf");
}

static bool is_integer(unsigned type) {
    return nt_type_base(type) == NT_TYPE_int || nt_type_base(type) == NT_TYPE_uint;
}

/* What the result's type should have been, or NULL if it is right. */
static const char *wanted_type(nt_op op, unsigned type, const nt_type *texture) {
    switch (op) {
    case NT_TEX_lod:
    case NT_TEX_lod_bias:
    case NT_TEX_lod_bias_agx: return nt_type_base(type) == NT_TYPE_float ? NULL : "a float";
    case NT_TEX_samples_identical: return nt_type_base(type) == NT_TYPE_bool ? NULL : "a boolean";
    case NT_TEX_txs:
    case NT_TEX_query_levels:
    case NT_TEX_texture_samples:
    case NT_TEX_fragment_mask_fetch_amd:
    case NT_TEX_txf_ms_mcs_intel: return is_integer(type) ? NULL : "an integer";
    default:
        /* The operations that do not give texels read descriptors, in a vendor's own way. */
        if (nt_op_infos[op].dest_components != NT_TEX_4_OR_1 || !texture->scalar ||
            is_integer(type) == is_integer(texture->scalar))
            return NULL;
        return is_integer(type) ? "a float" : "an integer";
    }
}

static bool is_result_width(const nt_instr *instr, unsigned width, unsigned dim) {
    switch (nt_info(instr)->dest_components) {
    case NT_TEX_4_OR_1: return width == 4 || width == 1;
    case NT_TEX_DESCRIPTOR:
        return dim == NT_DIM_UNKNOWN ? width == 4 || width == 8
                                     : width == (dim == NT_DIM_Buf ? 4 : 8);
    case NT_TEX_BY_DIM: {
        unsigned sides = dim == NT_DIM_1D || dim == NT_DIM_Buf ? 1 : dim == NT_DIM_3D ? 3 : 2;
        return dim == NT_DIM_UNKNOWN ? width <= 4 : width == sides || width == sides + 1;
    }
    default: return width == nt_info(instr)->dest_components;
    }
}

static void check_result(nt_verifier *v, const nt_instr *instr) {
    const nt_tex *tex = nt_as_tex(instr);
    unsigned bits = nt_type_size(tex->dest_type) ? nt_type_size(tex->dest_type) : 32;
    if (!is_result_width(instr, instr->num_components - tex->sparse, tex->dim))
        nt_reject(v, instr, "result-width", "the result of this %s`%s` cannot be %u wide",
                  tex->sparse ? "sparse " : "", nt_info(instr)->name, instr->num_components);
    if (instr->bit_size != bits)
        nt_reject(v, instr, "result-size", "the result must be %u-bit like its type, not %u-bit",
                  bits, instr->bit_size);
}

void nt_check_tex(nt_verifier *v, const nt_instr *instr) {
    const nt_tex *tex = nt_as_tex(instr);
    unsigned faults = v->faults;
    check_operands(v, instr);
    check_gather_options(v, instr);
    check_multisampling(v, instr, tex->dim);
    check_result(v, instr);
    const nt_use *handle = nt_tex_operand(instr, NT_TEX_SRC_texture_deref);
    if (!handle || v->faults != faults)
        return;
    const nt_type *texture = nt_as_deref(handle->def)->type;
    const char *wanted = wanted_type(instr->op, tex->dest_type, texture);
    if (wanted) {
        nt_reject(v, instr, "tex-result-type", "`%s` on %s gives %s type", nt_info(instr)->name,
                  texture->name, wanted);
        nt_point_at_def(v, handle->def);
    }
}
