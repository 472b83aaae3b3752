/* ALU instructions against their row: operand count, swizzles, bit sizes and flags. */
#include "verifier/internal.h"

static bool check_swizzle(nt_verifier *v, const nt_use *use, unsigned channels) {
    for (unsigned i = 0; i < channels; i++) {
        unsigned component = nt_swizzle_at(use->swizzle, i), width = use->def->num_components;
        if (component >= width) {
            nt_reject(v, use->user, "alu-swizzle", "component %c is read, but %s has only %u",
                      (width <= 4 && component < 4 ? "xyzw" : "abcdefghijklmnop")[component],
                      nt_name(use->def).text, width);
            return nt_point_at_def(v, use->def);
        }
    }
    return true;
}

static bool blame(nt_verifier *v, const nt_instr *instr, const nt_instr *value) {
    return value != instr && nt_point_at_def(v, value);
}

/* `value` is an operand or the result. `*unsized` is the first one whose type has no size. A
 * table of -ops may leave types and widths out. */
static inline bool check_size(nt_verifier *v, const nt_instr *instr, const nt_instr *value,
                              unsigned type, const nt_instr **unsized) {
    unsigned bits = value->bit_size, wanted = nt_type_size(type);
    if (!type)
        return true;
    if (wanted) {
        if (bits == wanted)
            return true;
        nt_reject(v, instr, "alu-size", "`%s` needs %s to be %u-bit, not %u-bit",
                  nt_info(instr)->name, nt_name(value).text, wanted, bits);
        return blame(v, instr, value);
    }
    if (*unsized && (*unsized)->bit_size != bits) {
        nt_reject(v, instr, "alu-size-mismatch",
                  "`%s` works at one bit size, but %s is %u-bit and %s is %u-bit",
                  nt_info(instr)->name, nt_name(*unsized).text, (*unsized)->bit_size,
                  nt_name(value).text, bits);
        return nt_point_at_def(v, value == instr ? *unsized : value);
    }
    if (type == NT_TYPE_float && bits < 16) {
        nt_reject(v, instr, "alu-float-size", "a float has 16, 32 or 64 bits, but %s has %u",
                  nt_name(value).text, bits);
        return blame(v, instr, value);
    }
    *unsized = value;
    return true;
}

static bool check_signature(nt_verifier *v, const nt_instr *instr, const nt_op_info *row) {
    if (instr->num_srcs != row->num_srcs)
        return nt_reject(v, instr, "operand-count", "`%s` takes %u operand%s, not %u", row->name,
                         row->num_srcs, nt_plural(row->num_srcs), instr->num_srcs);
    if (row->dest_components && row->dest_components != instr->num_components)
        return nt_reject(v, instr, "result-width", "the result of `%s` is %u wide, not %u",
                         row->name, row->dest_components, instr->num_components);
    const nt_instr *unsized = NULL;
    for (unsigned i = 0; i < row->num_srcs; i++) {
        const nt_use *use = &instr->srcs[i];
        unsigned channels =
            row->src_components[i] ? NT_MAX(row->src_components[i], 0) : instr->num_components;
        if (!check_swizzle(v, use, channels) ||
            !check_size(v, instr, use->def, row->src_types[i], &unsized))
            return false;
    }
    return check_size(v, instr, instr, row->dest_type, &unsized);
}

static const char *flag_name(unsigned flags) {
    return flags & NT_EXACT          ? "exact, no-contract, no-reassoc or no-transform"
           : flags & NT_PRESERVE_SZ  ? "preserve:sz"
           : flags & NT_PRESERVE_INF ? "preserve:inf"
                                     : "preserve:nan";
}

void nt_check_taught_alu(nt_verifier *v, const nt_instr *instr, const nt_op_info *row) {
    if (!(row->flags & NT_OPAQUE))
        check_signature(v, instr, row);
}

/* Those that some release of the shader's lets the opcode carry. One that has no such opcode
 * forbids none. */
static unsigned allowed_flags(const nt_verifier *v, nt_op op) {
    unsigned flags = 0;
    nt_foreach_op_row(row, op)
        flags |= row->releases & v->shader->releases ? row->fp_flags : 0;
    return nt_op_releases(op) & v->shader->releases ? flags : NT_FP_FLAGS;
}

void nt_check_alu(nt_verifier *v, const nt_instr *instr, const nt_op_info *row) {
    if (!(row->older ? nt_check_any_row(v, instr, check_signature)
                     : check_signature(v, instr, row)))
        return;
    unsigned stray = instr->flags & NT_FP_FLAGS & ~row->fp_flags;
    if (stray && nt_enforces(v, NT_FEATURE_fp_math_ctrl) && (stray &= ~allowed_flags(v, instr->op)))
        nt_reject(v, instr, "alu-flags", "`%s` cannot be marked %s", row->name, flag_name(stray));
    if ((instr->op == NT_ALU_ufind_msb || instr->op == NT_ALU_ufind_msb_rev) &&
        nt_src(instr, 0)->bit_size < 32 && nt_enforces(v, NT_FEATURE_wide_find_msb)) {
        nt_reject(v, instr, "alu-find-msb-size", "`%s` takes 32 or 64 bits, but %s has %u",
                  row->name, nt_name(nt_src(instr, 0)).text, nt_src(instr, 0)->bit_size);
        nt_point_at_def(v, nt_src(instr, 0));
    }
}
