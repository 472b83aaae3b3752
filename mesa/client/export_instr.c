/* One instruction of the request; mesa/adapter/instrs.c and indices.c read it. */
#include "ir/query.h"
#include "mesa/client/wire.h"

static void put_flags(nt_buf *out, unsigned flags) {
    static const struct {
        unsigned flag;
        char letter;
    } letters[] = {
        {NT_NO_CONTRACT, 'c'}, {NT_NO_REASSOC, 'r'},   {NT_NO_TRANSFORM, 't'},
        {NT_PRESERVE_SZ, 'z'}, {NT_PRESERVE_INF, 'i'}, {NT_PRESERVE_NAN, 'n'},
        {NT_NSW, 's'},         {NT_NUW, 'u'},          {NT_IN_BOUNDS, 'b'},
    };
    for (size_t i = 0; i < NT_COUNT(letters); i++) {
        if (flags & letters[i].flag)
            nt_buf_putc(out, letters[i].letter);
    }
}

static void put_head(nt_export *e, const char *kind, const nt_instr *instr) {
    nt_put_text(e->out, kind);
    nt_put_number(e->out, instr->id);
    nt_put_number(e->out, instr->num_components);
    nt_put_number(e->out, instr->bit_size);
    put_flags(e->out, instr->flags | (nt_is_alu(instr) ? nt_fp_flags(e->shader, instr) : 0));
    nt_put_text(e->out,
                instr->block->fn->divergence_info && !(instr->flags & NT_DIVERGENT) ? "k" : "");
}

static void put_sources(nt_export *e, const nt_instr *instr, uint32_t count) {
    nt_put_number(e->out, count);
    for (uint32_t i = 0; i < count; i++)
        nt_put_number(e->out, nt_src(instr, i)->id);
}

/* `ffma` keeps its name where its meaning changes: what may be split became `ffma_weak`. */
static const char *alu_name(nt_export *e, const nt_instr *alu) {
    bool is_strict = nt_has(e->shader, NT_FEATURE_strict_ffma);
    bool stays_strict = nt_all_have(e->target, NT_FEATURE_strict_ffma);
    if (alu->op == NT_ALU_ffma && is_strict && !stays_strict)
        nt_cannot_import(e, alu->offset, "this ffma must be fused, and this Mesa's may be split");
    if (alu->op == NT_ALU_ffma && stays_strict && !nt_may_have(e->shader, NT_FEATURE_strict_ffma))
        return "ffma_weak";
    return alu->op == NT_ALU_ffma_weak && !(e->target & NT_FEATURE_strict_ffma)
               ? "ffma"
               : nt_info(alu)->name;
}

static void put_alu(nt_export *e, const nt_instr *alu) {
    put_head(e, "alu", alu);
    nt_put_text(e->out, alu_name(e, alu));
    nt_put_number(e->out, alu->num_srcs);
    nt_foreach_operand(use, alu) {
        nt_put_number(e->out, use->def->id);
        nt_put_number(e->out, use->swizzle);
    }
}

/* ---- Intrinsics */

static void put_index_value(nt_buf *out, const nt_index_info *info, const nt_index *index) {
    uint32_t value = (uint32_t)index->value;
    const char *equals = index->text && info->key_length ? strchr(index->text, '=') : NULL;
    bool is_number = info->form == NT_FORM_MASK || info->form == NT_FORM_BOOL;
    if (index->text && !is_number) {
        bool is_keyed = equals && index->key != NT_IDX_io_xfb && index->key != NT_IDX_io_xfb2;
        nt_put_text(out, is_keyed ? equals + 1 : index->text);
    } else if (info->form == NT_FORM_FP) {
        put_flags(out, value);
        nt_put_text(out, "");
    } else if (info->form == NT_FORM_BITS) {
        nt_put_bits(out, info->names, value);
    } else if (info->form == NT_FORM_ALU_OP) {
        nt_put_text(out, nt_spelling(NT_NAMES_alu, value));
    } else if (info->form == NT_FORM_ENUM && nt_spelling(info->names, value)) {
        nt_put_text(out, nt_spelling(info->names, value));
    } else {
        nt_put_number(out, value);
    }
}

/* Whether a Mesa without that index loses nothing, or only a hint. */
static bool can_be_dropped(const nt_instr *instr, const nt_index *index) {
    const uint32_t hints = NT_ACCESS_reorderable | NT_ACCESS_speculatable;
    switch (index->key) {
    case NT_IDX_resource_type:
    case NT_IDX_arg_num_lsb_zero:
    case NT_IDX_fp_math_ctrl: return true;
    case NT_IDX_access: return !index->text && !((uint32_t)index->value & ~hints);
    case NT_IDX_range:
    case NT_IDX_align_mul:
    case NT_IDX_align_offset: return instr->op != NT_INTR_unknown;
    default: return !index->text && !index->value;
    }
}

static void put_index(nt_export *e, const nt_instr *instr, const nt_index *index) {
    const nt_index_info *info = &nt_index_infos[index->key];
    if (index->text ? !*index->text : info->form == NT_FORM_TEXT)
        return;
    nt_put_text(e->out, "index");
    if (index->key == NT_IDX_unknown) {
        /* An index that is newer than our tables is printed under its own name. */
        nt_span value = nt_span_of(index->text);
        nt_put_span(e->out, nt_span_cut(&value, '='));
        nt_put_span(e->out, value);
    } else {
        nt_put_text(e->out, info->name);
        put_index_value(e->out, info, index);
    }
    nt_put_number(e->out, can_be_dropped(instr, index));
}

static void put_intrinsic(nt_export *e, const nt_instr *instr) {
    const nt_intrinsic *intrinsic = nt_as_intrinsic(instr);
    put_head(e, "intrinsic", instr);
    nt_put_text(e->out, intrinsic->info->name);
    nt_put_text(e->out, nt_notes_of(instr->block->fn, instr)->variable);
    put_sources(e, instr, instr->num_srcs);
    for (uint32_t i = 0; i < intrinsic->num_indices; i++)
        put_index(e, instr, &intrinsic->indices[i]);
}

/* ---- Derefs and textures */

static void put_deref(nt_export *e, const nt_instr *instr) {
    const nt_deref *deref = nt_as_deref(instr);
    put_head(e, "deref", instr);
    nt_put_text(e->out, instr->op == NT_OP_deref_array_wildcard
                            ? "array_wildcard"
                            : nt_info(instr)->name + strlen("deref_"));
    nt_put_bits(e->out, NT_NAMES_mode, deref->modes);
    nt_foreach_operand(use, instr)
        nt_put_number(e->out, use->def->id);
    if (instr->op == NT_OP_deref_var) {
        nt_put_number(e->out, e->variables[deref->var->id]);
    } else if (instr->op == NT_OP_deref_struct) {
        nt_put_text(e->out, deref->member);
    } else if (instr->op == NT_OP_deref_cast) {
        nt_put_type(e, deref->type);
        nt_put_number(e->out, deref->ptr_stride);
        nt_put_number(e->out, deref->align_mul);
        nt_put_number(e->out, deref->align_offset);
    }
}

/* Older releases do not print it. It is that of the texture's type, or else as the coordinate says.
 */
static unsigned dimension_of(const nt_instr *instr) {
    unsigned dim = nt_as_tex(instr)->dim, coordinates = 2;
    bool is_multisampled = false;
    nt_foreach_operand(use, instr) {
        if (dim == NT_DIM_UNKNOWN && use->tex_src == NT_TEX_SRC_texture_deref &&
            nt_is_deref(use->def))
            dim = nt_as_deref(use->def)->type->dim;
        coordinates = use->tex_src == NT_TEX_SRC_coord ? use->def->num_components : coordinates;
        is_multisampled |= use->tex_src == NT_TEX_SRC_ms_index;
    }
    return dim != NT_DIM_UNKNOWN ? dim
           : is_multisampled     ? NT_DIM_2D_MSAA
           : coordinates == 1    ? NT_DIM_1D
           : coordinates == 2    ? NT_DIM_2D
           : coordinates == 3    ? NT_DIM_3D
                                 : NT_DIM_Cube;
}

static void put_tex(nt_export *e, const nt_instr *instr) {
    const nt_tex *tex = nt_as_tex(instr);
    put_head(e, "tex", instr);
    nt_put_number(e->out, instr->num_srcs);
    /* But for these two, Mesa prints the names of its enumerators. */
    nt_foreach_operand(use, instr) {
        nt_put_text(e->out, use->tex_src == NT_TEX_SRC_ref_sampler_handle
                                ? "sampler_2_handle"
                                : nt_tex_src_infos[use->tex_src].name);
        nt_put_number(e->out, use->def->id);
    }
    nt_put_text(e->out, strchr(nt_info(instr)->name, '(') ? "tex_prefetch" : nt_info(instr)->name);
    nt_put_text(e->out, nt_spelling(NT_NAMES_alu_type, tex->dest_type));
    nt_put_text(e->out, nt_spelling(NT_NAMES_sampler_dim, dimension_of(instr)));
    const uint32_t numbers[] = {
        tex->gather_component,    tex->texture_index,       tex->sampler_index,
        tex->backend_flags,       tex->implicit_lod,        tex->sparse,
        tex->texture_non_uniform, tex->sampler_non_uniform, tex->skip_helpers,
    };
    for (size_t i = 0; i < NT_COUNT(numbers); i++)
        nt_put_number(e->out, numbers[i]);
    if (!tex->has_offsets)
        return;
    nt_put_text(e->out, "offsets");
    for (unsigned i = 0; i < 8; i++)
        nt_put_number(e->out, (uint8_t)tex->offsets[i / 2][i % 2]);
}

/* ---- The rest */

static void put_call(nt_export *e, const nt_instr *instr) {
    const nt_call *call = nt_as_call(instr);
    put_head(e, "call", instr);
    nt_put_number(e->out, e->functions[call->callee->id]);
    put_sources(e, instr, instr->num_srcs - call->indirect);
    if (call->indirect) {
        nt_put_text(e->out, "indirect");
        nt_put_number(e->out, nt_src(instr, instr->num_srcs - 1)->id);
    }
}

static void put_jump(nt_export *e, const nt_instr *jump) {
    put_head(e, "jump", jump);
    nt_put_text(e->out, jump->op == NT_JUMP_goto_if ? "goto_if" : nt_info(jump)->name);
    if (jump->op == NT_JUMP_goto_if)
        nt_put_number(e->out, jump->block->targets[1]->index);
    if (jump->op == NT_JUMP_goto_if || jump->op == NT_JUMP_goto)
        nt_put_number(e->out, jump->block->targets[0]->index);
    if (jump->op == NT_JUMP_goto_if)
        nt_put_number(e->out, nt_src(jump, 0)->id);
}

static void put_phi(nt_export *e, const nt_instr *phi) {
    put_head(e, "phi", phi);
    nt_put_number(e->out, phi->num_srcs);
    nt_foreach_operand(use, phi) {
        nt_put_number(e->out, use->edge->block->index);
        nt_put_number(e->out, use->def->id);
    }
}

void nt_export_instr(nt_export *e, const nt_instr *instr) {
    switch ((nt_kind)nt_info(instr)->kind) {
    case NT_KIND_ALU: put_alu(e, instr); break;
    case NT_KIND_INTRINSIC: put_intrinsic(e, instr); break;
    case NT_KIND_CONST:
        put_head(e, "constant", instr);
        for (unsigned i = 0; i < instr->num_components; i++)
            nt_put_number(e->out, nt_const_values(instr)[i]);
        break;
    case NT_KIND_UNDEF: put_head(e, "undef", instr); break;
    case NT_KIND_PHI: put_phi(e, instr); break;
    case NT_KIND_DEREF: put_deref(e, instr); break;
    case NT_KIND_TEX: put_tex(e, instr); break;
    case NT_KIND_CALL: put_call(e, instr); break;
    case NT_KIND_JUMP: put_jump(e, instr); break;
    }
}
