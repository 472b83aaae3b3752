/* What a hand-written line may leave out: the size of its result, the type and the roles of a
 * texture instruction, and the derefs on the way to `&table[%i]`. */
#include "parser/hand_written.h"

/* ---- Sizes */

static void give_size(nt_parser *p, unsigned bit_size, unsigned num_components) {
    if (!p->line.bit_size && p->line.result.text.length)
        nt_parse_size(p, line_start(p), bit_size, num_components);
}

void nt_parse_size_like_operand(nt_parser *p) {
    nt_foreach_item(source, &p->operands) {
        if (!is_stand_in(source->def))
            give_size(p, source->def->bit_size, source->def->num_components);
    }
    give_size(p, 32, 1);
}

void nt_parse_size_intrinsic(nt_parser *p, const nt_op_info *row) {
    if (p->line.bit_size || (row->flags & NT_OPAQUE))
        return;
    const nt_instr *first = row->num_srcs ? p->operands.items[0].def : NULL;
    if (row->op == NT_INTR_load_deref && nt_is_deref(first)) {
        const nt_type *type = nt_as_deref(first)->type;
        if (type->cls == NT_CLASS_VECTOR)
            give_size(p, nt_type_size(type->scalar), type->components);
        return;
    }
    if (row->op == NT_INTR_load_reg && first->op == NT_INTR_decl_reg) {
        give_size(p, (unsigned)nt_index_value(first, NT_IDX_bit_size),
                  (unsigned)nt_index_value(first, NT_IDX_num_components));
        return;
    }
    /* Where 1 bit is one of a few sizes, the result is a boolean; else 32 bits are the usual. */
    unsigned sizes = row->bit_sizes, width = row->dest_components;
    unsigned bit_size = sizes & 1 && __builtin_popcount(sizes) <= 2 ? 1
                        : !sizes || sizes & 32                      ? 32
                                                                    : sizes & -sizes;
    if (row->dest_size_src >= 0)
        bit_size = p->operands.items[row->dest_size_src].def->bit_size;
    for (unsigned i = 0; i < row->num_srcs && !width; i++)
        width = row->src_components[i] ? 0 : p->operands.items[i].def->num_components;
    give_size(p, bit_size, NT_MAX(width, 1));
}

/* ---- Textures */

/* The roles of the operands that name none, in order. */
static const char *usual_roles(nt_op op) {
    switch (op) {
    case NT_TEX_txb: return "coord bias";
    case NT_TEX_txl:
    case NT_TEX_txf: return "coord lod";
    case NT_TEX_txd: return "coord ddx ddy";
    case NT_TEX_txf_ms: return "coord ms_index";
    case NT_TEX_txs: return "lod";
    case NT_TEX_query_levels:
    case NT_TEX_texture_samples: return "";
    default: return "coord";
    }
}

unsigned nt_tex_source_type(const nt_op_info *info, nt_tex_src role) {
    if (role == NT_TEX_SRC_coord || role == NT_TEX_SRC_lod)
        return info->src_types[role == NT_TEX_SRC_lod];
    return nt_tex_src_infos[role].type;
}

void nt_parse_tex_operands(nt_parser *p, const nt_op_info *info) {
    nt_span roles = nt_span_of(usual_roles(info->op));
    unsigned coord_width = 1, derefs = 0;
    nt_foreach_item(source, &p->operands) {
        if (!source->tag.length && nt_is_deref(source->def))
            source->tag = nt_span_of(derefs++ ? "sampler_deref" : "texture_deref");
        if (!source->tag.length && !(source->tag = nt_span_word(&roles)).length) {
            nt_parse_error(p, p->text + source->offset, "tex-source",
                           "say what this operand is for, as in '%%x (comparator)'");
        }
        const nt_word *role = nt_lookup(NT_NAMES_tex_src, source->tag);
        if (!role)
            continue;
        const nt_tex_src_info *kind = &nt_tex_src_infos[role->value];
        unsigned type = nt_tex_source_type(info, role->value);
        nt_parse_literal(p, source, type,
                         kind->components > 0 ? (unsigned)kind->components
                         : kind->components   ? 1
                                              : coord_width);
        if (role->value == NT_TEX_SRC_coord)
            coord_width = source->def->num_components;
    }
}

static const nt_instr *operand_for(const nt_parser *p, const char *role) {
    nt_foreach_item(source, &p->operands) {
        if (nt_span_is(source->tag, role))
            return source->def;
    }
    return NULL;
}

static unsigned size_components(unsigned dim) {
    return dim == NT_DIM_1D || dim == NT_DIM_Buf ? 1 : dim == NT_DIM_3D ? 3 : 2;
}

void nt_parse_complete_tex(nt_parser *p, nt_op op, nt_tex *tex) {
    const nt_instr *texture = operand_for(p, "texture_deref"), *coord = operand_for(p, "coord");
    const nt_type *type = texture && nt_is_deref(texture) ? nt_as_deref(texture)->type : NULL;
    if (tex->dim == NT_DIM_UNKNOWN) {
        unsigned width = coord && !is_stand_in(coord) ? coord->num_components : 2;
        tex->dim = type                  ? type->dim
                   : op == NT_TEX_txf_ms ? NT_DIM_2D_MSAA
                   : width == 1          ? NT_DIM_1D
                   : width == 2          ? NT_DIM_2D
                                         : NT_DIM_3D;
    }
    bool counts = op == NT_TEX_txs || op == NT_TEX_query_levels || op == NT_TEX_texture_samples;
    unsigned width = op == NT_TEX_txs   ? size_components(tex->dim) + (type && type->arrayed)
                     : counts           ? 1
                     : op == NT_TEX_lod ? 2
                     : op != NT_TEX_tg4 && operand_for(p, "comparator") ? 1
                                                                        : 4;
    give_size(p, tex->dest_type ? nt_type_size(tex->dest_type) : 32, width + tex->sparse);
    unsigned base = counts                                     ? NT_TYPE_int
                    : type && type->scalar && op != NT_TEX_lod ? nt_type_base(type->scalar)
                                                               : NT_TYPE_float;
    if (p->line.bit_size < 16)
        nt_parse_error(p, line_start(p), "result", "a texel has 16, 32 or 64 bits");
    if (!tex->dest_type)
        tex->dest_type = (uint8_t)(base | p->line.bit_size);
}

/* ---- Addresses */

nt_instr *nt_parse_address(nt_parser *p, nt_span name) {
    nt_var *var = nt_parse_find_var(p, name, 0, 0, NULL);
    if (!var)
        return nt_parse_stand_in(p);
    nt_builder b = nt_parse_builder(p);
    nt_instr *deref = nt_build_deref_var(&b, var);
    deref->bit_size = (uint8_t)nt_parse_pointer_size(p);
    return nt_parse_extra(p, deref, false);
}

nt_instr *nt_parse_element(nt_parser *p, nt_instr *parent, operand index) {
    if (is_stand_in(parent))
        return parent;
    if (!nt_as_deref(parent)->type->element) {
        nt_parse_error(p, p->text + index.offset, "deref-type", "a '%s' has no elements",
                       nt_as_deref(parent)->type->name);
        return nt_parse_stand_in(p);
    }
    nt_parse_literal(p, &index, NT_TYPE_int | parent->bit_size, 1);
    nt_builder b = nt_parse_builder(p);
    return nt_parse_extra(p, nt_build_deref_array(&b, parent, index.def), true);
}

void nt_parse_named_address(nt_parser *p, nt_instr *deref) {
    if (is_stand_in(deref))
        return;
    give_size(p, deref->bit_size, deref->num_components);
    if (p->line.bit_size != deref->bit_size || p->line.num_components != deref->num_components)
        nt_parse_error(p, line_start(p), "result", "an address has %u bits here", deref->bit_size);
    /* It was the last to be made. It stands for this line after all. */
    p->unnumbered.count--;
    deref->flags = 0;
    nt_unlink(deref);
    nt_parse_emit(p, deref);
}

unsigned nt_parse_pointer_size(const nt_parser *p) {
    const char *stated = nt_header_get(p->shader, "ptr_size");
    return stated && !strcmp(stated, "64") ? 64 : 32;
}
