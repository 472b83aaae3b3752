/* Texture instructions: the operation, its labelled sources, and the fields after them. */
#include "printer/internal.h"

static void put_tex_number(nt_buf *out, uint32_t number, const char *label) {
    nt_buf_puts(out, ", ");
    nt_put_unsigned(out, number);
    nt_buf_puts(out, label);
}

static void put_gather_offsets(nt_buf *out, const nt_tex *tex) {
    for (unsigned i = 0; i < 4; i++)
        nt_buf_printf(out, "%s(%d, %d)", i ? ", " : ", { ", tex->offsets[i][0], tex->offsets[i][1]);
    nt_buf_puts(out, " } (offsets)");
}

/* An index that Mesa 26.2 would hide is shown unless it is 0: older releases gave it. */
static void put_tex_bindings(nt_printer *p, const nt_instr *instr) {
    nt_buf *out = p->out;
    const nt_tex *tex = nt_as_tex(instr);
    bool texture = instr->op != NT_TEX_txf_ms_fb;
    bool sampler = nt_op_row(instr->op, nt_printed_releases(p))->flags & NT_NEEDS_SAMPLER;
    nt_foreach_operand(use, instr) {
        sampler &= use->tex_src != NT_TEX_SRC_sampler_deref;
        texture &= use->tex_src != NT_TEX_SRC_texture_deref &&
                   use->tex_src != NT_TEX_SRC_texture_deref_intrinsic &&
                   use->tex_src != NT_TEX_SRC_sampler_deref_intrinsic;
    }
    if (texture || tex->texture_index)
        put_tex_number(out, tex->texture_index, " (texture)");
    if (sampler || tex->sampler_index)
        put_tex_number(out, tex->sampler_index, " (sampler)");
}

static void put_tex_tail(nt_printer *p, const nt_instr *instr) {
    nt_buf *out = p->out;
    const nt_tex *tex = nt_as_tex(instr);
    nt_put_if(out, tex->implicit_lod, ", implicit lod");
    if (instr->op == NT_TEX_tg4)
        put_tex_number(out, tex->gather_component, " (gather_component)");
    if (tex->has_offsets)
        put_gather_offsets(out, tex);
    put_tex_bindings(p, instr);
    nt_put_if(out, tex->texture_non_uniform, ", texture non-uniform");
    nt_put_if(out, tex->sampler_non_uniform, ", sampler non-uniform");
    nt_put_if(out, tex->sparse, ", sparse");
    nt_put_if(out, tex->skip_helpers, ", skip_helpers");
    if (tex->backend_flags)
        nt_buf_printf(out, ", backend_flags=0x%X", tex->backend_flags);
    if (tex->dim != NT_DIM_UNKNOWN) {
        nt_buf_puts(out, ", ");
        nt_put_word(out, NT_NAMES_sampler_dim, tex->dim);
    }
}

void nt_put_tex(nt_printer *p, const nt_instr *instr) {
    nt_buf *out = p->out;
    nt_buf_putc(out, '(');
    nt_put_word(out, NT_NAMES_alu_type, nt_as_tex(instr)->dest_type);
    nt_buf_putc(out, ')');
    nt_put_op_name(out, nt_info(instr));
    nt_buf_putc(out, ' ');
    nt_foreach_operand(use, instr) {
        nt_put_comma(out, use - instr->srcs);
        nt_put_operand(p, use);
        nt_put_optional(out, " (", nt_tex_src_infos[use->tex_src].name, ")");
    }
    put_tex_tail(p, instr);
}
