/* Turns an ALU instruction into one micro-operation for each component. */
#include "exec/decode/decoder.h"

enum { INTEGER_USES = NT_USE_INDEX | NT_USE_COUNT | NT_USE_ADDRESS };

static nt_vregs swizzled(nt_decoder *d, unsigned i) {
    nt_vregs whole = nt_operand(d, i);
    unsigned channels = nt_alu_channels(d->instr, i);
    uint32_t *vregs = nt_raw_array(d->arena, uint32_t, channels);
    for (unsigned c = 0; c < channels; c++)
        vregs[c] = whole.vregs[nt_swizzle_at(d->instr->srcs[i].swizzle, c)];
    return (nt_vregs){vregs, channels, whole.bits};
}

/* Whether the result is aligned if the operands are, and seldom otherwise. */
static bool keeps_alignment(nt_op op) {
    switch (op) {
    case NT_ALU_iadd:
    case NT_ALU_isub:
    case NT_ALU_ior:
    case NT_ALU_u2u32:
    case NT_ALU_u2u64:
    case NT_ALU_i2i64:
    case NT_ALU_pack_64_2x32:
    case NT_ALU_pack_64_2x32_split:
    case NT_ALU_unpack_64_2x32:
    case NT_ALU_unpack_64_2x32_split_x: return true;
    default: return false;
    }
}

/* Drivers pass pairs of floats about as 64-bit integers. */
static void note_halves(nt_decoder *d, const nt_uop *uop) {
    const nt_op_info *info = uop->alu->form.call.info;
    for (unsigned half = 0; half < 2; half++) {
        if (info->op == NT_ALU_pack_64_2x32_split || info->op == NT_ALU_pack_64_2x32)
            nt_note_flow(d, uop->dest + half,
                         info->num_srcs > 1 ? uop->src[half] : uop->alu->vregs[0][half],
                         NT_USE_FLOAT);
        else if (info->op == NT_ALU_unpack_64_2x32)
            nt_note_flow(d, uop->dest + half, uop->src[0] + half, NT_USE_FLOAT);
        else if (info->op == (half ? NT_ALU_unpack_64_2x32_split_y : NT_ALU_unpack_64_2x32_split_x))
            nt_note_flow(d, uop->dest, uop->src[0] + half, NT_USE_FLOAT);
    }
}

static void note_operands(nt_decoder *d, const nt_uop *uop) {
    const nt_alu_form *form = &uop->alu->form;
    const nt_op_info *info = form->call.info;
    bool compares = nt_type_base(info->dest_type) == NT_TYPE_bool;
    unsigned passed = INTEGER_USES | (keeps_alignment(info->op) ? NT_USE_ALIGNED : 0);
    for (unsigned i = 0; i < info->num_srcs; i++) {
        nt_vregs operand = {uop->alu->vregs[i], form->channels[i]};
        unsigned base = nt_type_base(info->src_types[i]);
        bool moved = info->flags & NT_SELECTION && i > 0;
        if (!moved && (base == NT_TYPE_float || base == NT_TYPE_bool))
            nt_note_uses(d, operand, base == NT_TYPE_float ? NT_USE_FLOAT : NT_USE_BOOL);
        for (unsigned c = 0; c < operand.count; c++)
            nt_note_flow(d, uop->dest, operand.vregs[c], moved ? UINT8_MAX : passed);
    }
    note_halves(d, uop);
    if (compares && info->num_srcs == 2 && form->src_bits[0] == 32)
        nt_push(d->arena, &d->program->comparisons,
                (nt_comparison){{uop->src[0], uop->src[1]}, d->instr});
}

static nt_vregs emit_form(nt_decoder *d, nt_alu_form form, const nt_vregs *srcs, unsigned count) {
    const nt_op_info *info = form.call.info;
    nt_vregs result = nt_new_value(d, count, form.dest_bits);
    for (unsigned c = 0; c < count; c += form.outputs) {
        nt_alu_uop *alu = nt_new(d->arena, nt_alu_uop);
        alu->form = form;
        nt_uop *uop = nt_add_uop(d, nt_find_kernel(&form));
        uop->track = nt_find_tracker(&form);
        uop->imm = (uint32_t)nt_bit_mask(form.dest_bits);
        uop->dest = result.vregs[c];
        uop->alu = alu;
        for (unsigned i = 0; i < info->num_srcs; i++) {
            alu->vregs[i] = srcs[i].vregs + (info->src_components[i] ? 0 : c);
            if (i < NT_COUNT(uop->src))
                uop->src[i] = alu->vregs[i][0];
        }
        note_operands(d, uop);
    }
    if (nt_type_base(info->dest_type) == NT_TYPE_float)
        nt_note_uses(d, result, NT_USE_FLOAT);
    return result;
}

nt_vregs nt_add_alu(nt_decoder *d, nt_op op, nt_vregs a, nt_vregs b) {
    nt_alu_form form = nt_alu_form_of(op, a.bits, nt_newest_release(d->shader->releases),
                                      d->shader->info.float_controls, 0);
    const nt_vregs srcs[NT_ALU_SRCS] = {a, b};
    return emit_form(d, form, srcs, a.count);
}

static void define_moved(nt_decoder *d, const nt_vregs *srcs) {
    const nt_instr *instr = d->instr;
    uint32_t *vregs = nt_raw_array(d->arena, uint32_t, instr->num_components);
    for (unsigned c = 0; c < instr->num_components; c++)
        vregs[c] = instr->op == NT_ALU_mov ? srcs[0].vregs[c] : srcs[c].vregs[0];
    nt_define(d, (nt_vregs){vregs, instr->num_components, instr->bit_size});
}

void nt_decode_alu(nt_decoder *d) {
    const nt_instr *instr = d->instr;
    nt_vregs *srcs = nt_new_array(d->arena, nt_vregs, instr->num_srcs);
    bool moves = nt_is_vec_or_mov(instr);
    for (unsigned i = 0; i < instr->num_srcs; i++) {
        srcs[i] = swizzled(d, i);
        if (!moves && !(nt_info(instr)->flags & NT_SELECTION) && nt_is_deref(nt_src(instr, i)))
            nt_note_interface_use(d, NT_INTERFACE_POINTER, "arithmetic on a deref", 0);
    }
    if (moves) {
        define_moved(d, srcs);
    } else if (nt_info(instr)->flags & NT_DERIVATIVE) {
        nt_add_call(d, nt_uop_derivative)->srcs = srcs;
        nt_note_derivative(d, srcs[0]);
    } else {
        unsigned flags =
            nt_promised_fp_flags(d->shader, instr) | (instr->flags & (NT_NSW | NT_NUW));
        nt_alu_form form = nt_alu_form_of(instr->op, nt_alu_bit_size(instr),
                                          nt_newest_release(d->shader->releases),
                                          d->shader->info.float_controls, flags);
        form.loosely_exact = !nt_has(d->shader, NT_FEATURE_fp_math_ctrl);
        form.may_split = !nt_has(d->shader, NT_FEATURE_strict_ffma);
        nt_define(d, emit_form(d, form, srcs, instr->num_components));
    }
}
