/* Decodes texture and image instructions. */
#include "exec/decode/decoder.h"
#include "utils/span.h"

static unsigned coordinates_of(unsigned dim, bool arrayed) {
    switch (dim) {
    case NT_DIM_1D:
    case NT_DIM_Buf: return 1 + arrayed;
    case NT_DIM_3D:
    case NT_DIM_Cube: return 3;
    default: return 2 + arrayed;
    }
}

/* How many channels a format has whose name starts with red, as r32g32_uint does; else all. */
static unsigned channels_of(const nt_index *format) {
    const char *name = format ? nt_spelling(NT_NAMES_format, (uint32_t)format->value) : NULL;
    unsigned count = 0;
    while (name && count < 4 && name[0] == "rgba"[count] && nt_is_digit(name[1])) {
        name += 1 + strspn(name + 1, "0123456789");
        count++;
    }
    return count && *name == '_' ? count : NT_MAX_COMPONENTS;
}

static void decode_texel(nt_decoder *d, nt_resource image) {
    const nt_instr *instr = d->instr;
    const nt_type *type = image.is_pointer ? nt_as_deref(nt_src(instr, 0))->type : NULL;
    bool typed = type && type->cls == NT_CLASS_IMAGE;
    unsigned dim = typed ? type->dim : (unsigned)nt_index_value(instr, NT_IDX_image_dim);
    bool arrayed = typed ? type->arrayed : nt_index_value(instr, NT_IDX_image_array);
    nt_access_uop access = {image.handle, nt_operand(d, 1), .reach = NT_REACH_IMAGE, .stride = 4,
                            .is_pointer = image.is_pointer};
    access.offset.count = NT_MIN(access.offset.count, coordinates_of(dim, arrayed));
    if (dim == NT_DIM_2D_MSAA || dim == NT_DIM_Subpass_MSAA)
        access.extra = nt_operand(d, 2);
    const nt_instr *texel = nt_has_def(instr) ? instr : nt_src(instr, 3);
    if (!strstr(nt_info(instr)->name, "atomic"))
        access.level = nt_operand(d, instr->num_srcs - 1);
    const nt_index *format = nt_find_index(instr, NT_IDX_format);
    /* A store drops the components that the format has no channels for. */
    unsigned count = nt_has_def(instr) ? texel->num_components
                                       : NT_MIN(texel->num_components, channels_of(format));
    access.mask = (uint16_t)nt_bit_mask(count);
    /* The format is not modelled otherwise, so texels of another form are other texels. */
    uint64_t form = texel->bit_size + 256U * (count + 32U * dim);
    nt_note_interface_use(d, NT_INTERFACE_OPERATION, "an image access of that form",
                          nt_hash_combine(form, format ? nt_hash_index(format) : 0));
    nt_finish_access(d, access, 3);
}

bool nt_decode_image(nt_decoder *d) {
    const nt_instr *instr = d->instr;
    nt_span name = nt_span_of(nt_info(instr)->name);
    bool bindless = nt_span_take(&name, "bindless_");
    if (nt_info(instr)->flags & (NT_VENDOR | NT_OPAQUE) || !nt_span_take(&name, "image_"))
        return false;
    bool by_heap = nt_span_take(&name, "heap_");
    nt_resource image = {nt_operand(d, 0), .space = NT_SPACE_IMAGE,
                         .is_pointer =
                             nt_span_take(&name, "deref_") && nt_is_deref(nt_src(instr, 0))};
    nt_note_naming(d, NT_SPACE_IMAGE, "images", bindless + 2 * by_heap + 4 * image.is_pointer);
    if (nt_span_is(name, "size") || nt_span_is(name, "samples") || nt_span_is(name, "levels")) {
        nt_note_size_query(d);
        nt_add_call(d, nt_uop_image_size)->resource = image;
        return true;
    }
    if (!nt_span_is(name, "load") && !nt_span_is(name, "store") && !nt_span_starts(name, "atomic"))
        return false;
    decode_texel(d, image);
    return true;
}

static nt_resource texture_of(nt_decoder *d, const nt_vregs *srcs) {
    nt_resource texture = {srcs[NT_TEX_SRC_texture_deref], srcs[NT_TEX_SRC_texture_offset],
                           .space = NT_SPACE_TEXTURE, .is_pointer = true};
    unsigned naming = 0;
    const nt_use *deref = nt_tex_operand(d->instr, NT_TEX_SRC_texture_deref);
    texture.dim = nt_as_tex(d->instr)->dim;
    if (texture.dim == NT_DIM_UNKNOWN && deref && nt_is_deref(deref->def))
        texture.dim = nt_as_deref(deref->def)->type->dim;
    if (!texture.handle.count) {
        naming = srcs[NT_TEX_SRC_texture_handle].count        ? NT_TEX_SRC_texture_handle
                 : srcs[NT_TEX_SRC_texture_heap_offset].count ? NT_TEX_SRC_texture_heap_offset
                                                              : NT_TEX_SRC_texture_offset;
        texture.is_pointer = false;
        if (naming == NT_TEX_SRC_texture_offset)
            texture.index = nt_as_tex(d->instr)->texture_index;
        else
            texture.handle = srcs[naming];
    }
    nt_note_uses(d, texture.offset, NT_USE_INDEX);
    nt_note_naming(d, NT_SPACE_TEXTURE, "textures", naming);
    return texture;
}

void nt_decode_texture(nt_decoder *d) {
    const nt_instr *instr = d->instr;
    nt_vregs *srcs = nt_new_array(d->arena, nt_vregs, NT_NUM_TEX_SRCS);
    uint64_t axes = 0, names = 0, level_srcs = 0, other_srcs = 0;
    for (unsigned i = 0; i < instr->num_srcs; i++) {
        nt_tex_src kind = instr->srcs[i].tex_src;
        if (kind >= NT_NUM_TEX_SRCS)
            continue;
        if (kind == NT_TEX_SRC_texture_deref_intrinsic)
            kind = NT_TEX_SRC_texture_deref;
        else if (kind == NT_TEX_SRC_sampler_deref_intrinsic)
            kind = NT_TEX_SRC_sampler_deref;
        srcs[kind] = nt_operand(d, i);
        nt_note_uses(d, srcs[kind], nt_tex_src_is_float(instr, kind) ? NT_USE_FLOAT : NT_USE_INDEX);
        nt_texel_role role = nt_texel_role_of(instr, kind);
        if (role == NT_TEXEL_AXIS || (role == NT_TEXEL_NOTHING && kind == NT_TEX_SRC_lod))
            axes |= UINT64_C(1) << kind;
        else if (role == NT_TEXEL_NOTHING && kind != NT_TEX_SRC_projector)
            names |= UINT64_C(1) << kind;
        if (role == NT_TEXEL_LEVEL)
            level_srcs |= UINT64_C(1) << kind;
        else if (role == NT_TEXEL_AXIS)
            other_srcs = other_srcs +
                         nt_mix(((uint64_t)kind * 32 + srcs[kind].count) * 128 + srcs[kind].bits);
    }
    bool samples = nt_tex_samples(instr->op);
    d->program->has_derivatives |= nt_takes_derivatives(d->shader, instr);
    if (instr->op == NT_TEX_txs) {
        nt_note_size_query(d);
    } else {
        nt_note_interface_use(
            d, NT_INTERFACE_OPERATION, samples ? "that kind of sampling" : nt_info(instr)->name,
            nt_hash_combine(other_srcs, instr->bit_size + 256U * nt_as_tex(instr)->dim));
    }
    nt_resource texture = texture_of(d, srcs);
    bool asks_size = instr->op == NT_TEX_txs || instr->op == NT_TEX_query_levels ||
                     instr->op == NT_TEX_texture_samples;
    nt_call_uop *call = nt_add_call(d, asks_size ? nt_uop_texture_size : nt_uop_texture);
    call->srcs = srcs;
    call->resource = texture;
    if (nt_type_base(nt_as_tex(instr)->dest_type) == NT_TYPE_float)
        nt_note_uses(d, call->result, NT_USE_FLOAT);
    call->takes_derivatives = nt_takes_derivatives(d->shader, instr);
    for (nt_tex_src kind = 0; kind < NT_NUM_TEX_SRCS; kind++)
        call->floats |= (uint64_t)nt_tex_src_is_float(instr, kind) << kind;
    call->names = names;
    call->axes[0] = axes;
    call->axes[1] = axes | level_srcs;
}
