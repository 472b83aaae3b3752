#include "ir/builder.h"

#include "ir/query.h"
#include "utils/floats.h"

nt_instr *nt_build_const(nt_builder *b, const uint64_t *values, unsigned bit_size,
                         unsigned num_components) {
    nt_instr *constant = nt_instr_new(b->fn, NT_OP_load_const, 0, bit_size, num_components);
    for (unsigned i = 0; i < num_components; i++)
        nt_const_values(constant)[i] = values[i] & nt_bit_mask(bit_size);
    return nt_build(b, constant);
}

nt_instr *nt_build_int(nt_builder *b, int64_t value, unsigned bit_size) {
    return nt_build_const(b, &(uint64_t){(uint64_t)value}, bit_size, 1);
}

nt_instr *nt_build_float(nt_builder *b, double value, unsigned bit_size) {
    return nt_build_const(b, &(uint64_t){nt_float_bits(value, bit_size)}, bit_size, 1);
}

nt_instr *nt_build_undef(nt_builder *b, unsigned bit_size, unsigned num_components) {
    return nt_build(b, nt_instr_new(b->fn, NT_OP_undefined, 0, bit_size, num_components));
}

nt_instr *nt_build_phi(nt_block *block, unsigned capacity, unsigned bit_size,
                       unsigned num_components) {
    nt_instr *phi = nt_instr_new(block->fn, NT_OP_phi, capacity, bit_size, num_components);
    phi->num_srcs = 0;
    phi->offset = block->cf.offset;
    nt_insert_before(nt_after_phis(block), phi);
    return phi;
}

nt_instr *nt_build_alu(nt_builder *b, nt_op op, const nt_alu_src *srcs, unsigned num_components) {
    const nt_op_info *info = &nt_op_infos[op];
    unsigned bit_size = nt_type_size(info->dest_type);
    for (unsigned i = 0; !bit_size && i < info->num_srcs; i++)
        bit_size = nt_type_size(info->src_types[i]) ? 0 : srcs[i].def->bit_size;
    nt_instr *alu = nt_instr_new(b->fn, op, info->num_srcs, bit_size ? bit_size : 32,
                                 info->dest_components ? info->dest_components : num_components);
    alu->flags = b->fp_flags & info->fp_flags;
    for (unsigned i = 0; i < info->num_srcs; i++) {
        alu->srcs[i].swizzle = srcs[i].swizzle;
        nt_set_src(alu, i, srcs[i].def);
    }
    return nt_build(b, alu);
}

static nt_instr *build_whole(nt_builder *b, nt_op op, nt_instr *const *defs, unsigned count) {
    assert(count == nt_op_infos[op].num_srcs);
    nt_alu_src srcs[3];
    unsigned width = 1;
    for (unsigned i = 0; i < count; i++) {
        srcs[i] = (nt_alu_src){defs[i], defs[i]->num_components == 1 ? 0 : NT_IDENTITY};
        width = NT_MAX(width, defs[i]->num_components);
    }
    return nt_build_alu(b, op, srcs, width);
}

nt_instr *nt_build1(nt_builder *b, nt_op op, nt_instr *x) {
    return build_whole(b, op, &x, 1);
}

nt_instr *nt_build2(nt_builder *b, nt_op op, nt_instr *x, nt_instr *y) {
    return build_whole(b, op, (nt_instr *[]){x, y}, 2);
}

nt_instr *nt_build3(nt_builder *b, nt_op op, nt_instr *x, nt_instr *y, nt_instr *z) {
    return build_whole(b, op, (nt_instr *[]){x, y, z}, 3);
}

nt_instr *nt_build_swizzle(nt_builder *b, nt_alu_src src, unsigned num_components) {
    if (src.def->num_components == num_components &&
        nt_swizzles_equal(src.swizzle, NT_IDENTITY, num_components))
        return src.def;
    return nt_build_alu(b, NT_ALU_mov, &src, num_components);
}

nt_op nt_vec_op(unsigned num_components) {
    switch (num_components) {
    case 2: return NT_ALU_vec2;
    case 3: return NT_ALU_vec3;
    case 4: return NT_ALU_vec4;
    case 5: return NT_ALU_vec5;
    case 8: return NT_ALU_vec8;
    case 16: return NT_ALU_vec16;
    default: assert(num_components == 1); return NT_ALU_mov;
    }
}

nt_instr *nt_build_vec(nt_builder *b, const nt_alu_src *srcs, unsigned num_components) {
    return num_components == 1 ? nt_build_swizzle(b, srcs[0], 1)
                               : nt_build_alu(b, nt_vec_op(num_components), srcs, num_components);
}

/* The value that an intrinsic loads or stores, or NULL. */
static const nt_instr *moved_value(const nt_instr *instr) {
    if (nt_has_def(instr))
        return instr;
    const nt_op_info *info = nt_info(instr);
    for (unsigned i = 0; i < NT_MIN(info->num_srcs, instr->num_srcs); i++) {
        if (info->src_components[i] == 0)
            return nt_src(instr, i);
    }
    return NULL;
}

int32_t nt_default_index(const nt_instr *instr, nt_index_key key) {
    const nt_instr *value = moved_value(instr);
    unsigned bit_size = value ? value->bit_size : 32;
    switch (key) {
    case NT_IDX_write_mask: return (int32_t)nt_bit_mask(value ? value->num_components : 1);
    case NT_IDX_align_mul: return (int32_t)NT_MAX(bit_size / 8, 1);
    case NT_IDX_range: return -1;
    case NT_IDX_num_components: return 1;
    case NT_IDX_bit_size: return 32;
    case NT_IDX_src_type:
    case NT_IDX_dest_type:
        return (int32_t)((bit_size >= 16 ? NT_TYPE_float : NT_TYPE_uint) | bit_size);
    case NT_IDX_reduction_op:
    case NT_IDX_alu_op: return NT_ALU_iadd;
    default: return 0;
    }
}

/* Inserts it with its operands set, and its indices keyed but zero. */
static nt_instr *build_bare(nt_builder *b, nt_op op, nt_instr *const *srcs, unsigned bit_size,
                            unsigned num_components) {
    const nt_op_info *info = nt_op_row(op, b->fn->shader->releases);
    nt_instr *instr =
        nt_intrinsic_new(b->fn, info, info->num_srcs, info->num_indices, bit_size, num_components);
    for (unsigned i = 0; i < info->num_srcs; i++)
        nt_set_src(instr, i, srcs[i]);
    for (unsigned i = 0; i < info->num_indices; i++)
        nt_as_intrinsic(instr)->indices[i].key = info->indices[i];
    return nt_build(b, instr);
}

nt_instr *nt_build_intrinsic(nt_builder *b, nt_op op, nt_instr *const *srcs, unsigned bit_size,
                             unsigned num_components) {
    nt_instr *instr = build_bare(b, op, srcs, bit_size, num_components);
    nt_intrinsic *intrinsic = nt_as_intrinsic(instr);
    for (unsigned i = 0; i < intrinsic->num_indices; i++)
        nt_reset_index(instr, &intrinsic->indices[i]);
    return instr;
}

void nt_reset_index(const nt_instr *instr, nt_index *index) {
    index->value = nt_default_index(instr, index->key);
    switch (index->key) {
    case NT_IDX_io_semantics:
        index->value = nt_io_pack(0, 1, 0);
        index->text = "io location=0 slots=1";
        break;
    case NT_IDX_io_xfb: index->text = "xfb()"; break;
    case NT_IDX_io_xfb2: index->text = "xfb2()"; break;
    default: index->text = nt_index_infos[index->key].form == NT_FORM_TEXT ? "" : NULL;
    }
}

nt_instr *nt_build_decl_reg(nt_builder *b, unsigned bit_size, unsigned num_components,
                            unsigned num_array_elems, bool divergent) {
    nt_instr *reg = build_bare(b, NT_INTR_decl_reg, NULL, 32, 1);
    nt_find_index(reg, NT_IDX_num_components)->value = (int32_t)num_components;
    nt_find_index(reg, NT_IDX_num_array_elems)->value = (int32_t)num_array_elems;
    nt_find_index(reg, NT_IDX_bit_size)->value = (int32_t)bit_size;
    nt_find_index(reg, NT_IDX_divergent)->value = divergent;
    return reg;
}

nt_instr *nt_build_load_reg(nt_builder *b, nt_instr *reg) {
    return build_bare(b, NT_INTR_load_reg, &reg, (unsigned)nt_index_value(reg, NT_IDX_bit_size),
                      (unsigned)nt_index_value(reg, NT_IDX_num_components));
}

nt_instr *nt_build_store_reg(nt_builder *b, nt_instr *value, nt_instr *reg) {
    nt_instr *store = build_bare(b, NT_INTR_store_reg, (nt_instr *[]){value, reg}, 0, 0);
    nt_find_index(store, NT_IDX_write_mask)->value = (int32_t)nt_bit_mask(value->num_components);
    return store;
}

/* As wide a pointer as `parent`, which is its first operand. */
static nt_instr *build_deref(nt_builder *b, nt_op op, nt_instr *parent, const nt_type *type,
                             uint32_t modes) {
    nt_instr *deref =
        nt_instr_new(b->fn, op,
                     !parent                   ? 0
                     : op == NT_OP_deref_array ? 2
                                               : 1,
                     parent ? parent->bit_size : 32, parent ? parent->num_components : 1);
    nt_as_deref(deref)->type = type;
    nt_as_deref(deref)->modes = modes;
    if (parent)
        nt_set_src(deref, 0, parent);
    return nt_build(b, deref);
}

nt_instr *nt_build_deref_var(nt_builder *b, nt_var *var) {
    nt_instr *deref = build_deref(b, NT_OP_deref_var, NULL, var->type, var->mode);
    nt_as_deref(deref)->var = var;
    return deref;
}

nt_instr *nt_build_deref_array(nt_builder *b, nt_instr *parent, nt_instr *index) {
    const nt_deref *outer = nt_as_deref(parent);
    nt_instr *deref = build_deref(b, NT_OP_deref_array, parent, outer->type->element, outer->modes);
    nt_set_src(deref, 1, index);
    return deref;
}

nt_instr *nt_build_deref_cast(nt_builder *b, nt_instr *pointer, const nt_type *type,
                              uint32_t modes) {
    return build_deref(b, NT_OP_deref_cast, pointer, type, modes);
}

nt_instr *nt_build_load_deref(nt_builder *b, nt_instr *deref) {
    const nt_type *type = nt_as_deref(deref)->type;
    return nt_build_intrinsic(b, NT_INTR_load_deref, &deref, nt_type_size(type->scalar),
                              type->components);
}

nt_instr *nt_build_store_deref(nt_builder *b, nt_instr *deref, nt_instr *value) {
    return nt_build_intrinsic(b, NT_INTR_store_deref, (nt_instr *[]){deref, value}, 0, 0);
}
