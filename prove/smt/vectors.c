/* The opcodes whose sources have fixed widths, in terms of those on one component. */
#include "prove/smt/smt.h"

static unsigned width_of(const nt_smt_operation *op) {
    return (unsigned)op->call->info->src_components[0];
}

static nt_smt_term compare_all(nt_smt_operation *op, const nt_smt_term_vector *srcs,
                               bool wants_equal) {
    nt_op equal = srcs[0].at[0].is_number ? NT_ALU_feq : NT_ALU_ieq;
    const char *all = NULL;
    for (unsigned i = 0; i < width_of(op); i++)
        all =
            nt_smt_both(op->f, all,
                        nt_smt_let(op->f, "(= %s #b1)",
                                   nt_smt_apply(op, equal, 0, srcs[0].at[i], srcs[1].at[i]).text));
    return nt_smt_truth(op, wants_equal ? all : nt_smt_let(op->f, "(not %s)", all));
}

/* A dot product adds from the last component down; fdph and fsum add from the first up. */
static nt_smt_term sum_of(nt_smt_operation *op, const nt_smt_term_vector *srcs) {
    nt_smt_term sum = {0};
    unsigned count = op->family == NT_ALU_fdph ? 4 : width_of(op);
    for (unsigned step = 0; step < count; step++) {
        unsigned i = op->family == NT_ALU_fdot2 ? count - 1 - step : step;
        nt_smt_term next = nt_smt_widened_for_steps(op, srcs[op->family != NT_ALU_fsum2].at[i]);
        if (op->family != NT_ALU_fsum2 && i < width_of(op))
            next =
                nt_smt_apply(op, NT_ALU_fmul, 0, nt_smt_widened_for_steps(op, srcs[0].at[i]), next);
        sum = step ? nt_smt_apply(op, NT_ALU_fadd, 0, sum, next) : next;
    }
    return nt_smt_after_steps(op, sum);
}

/* Each component goes through `narrow` first. */
static nt_smt_term pack(nt_smt_operation *op, const nt_smt_term_vector *srcs, nt_op narrow) {
    bool split = op->call->info->num_srcs > 1;
    unsigned count = split ? op->call->info->num_srcs : width_of(op);
    const char *pieces = "";
    for (unsigned i = 0; i < count; i++) {
        nt_smt_term piece = split ? srcs[i].at[0] : srcs[0].at[i];
        piece = nt_smt_as_bits(op->f, nt_smt_apply(op, narrow, 0, piece, piece));
        pieces =
            nt_smt_text_of(op->f, " %s%s",
                           nt_smt_resized(op->f, piece, op->dest_size / count, false).text, pieces);
    }
    return nt_smt_bits_term(nt_smt_let(op->f, "(concat%s)", pieces), op->dest_size);
}

static unsigned unpack(const nt_smt_operation *op, nt_smt_term value, nt_smt_term *dest) {
    unsigned count = op->call->info->dest_components, bits = op->size / count;
    for (unsigned i = 0; i < count; i++)
        dest[i] = nt_smt_bits_term(
            nt_smt_let(op->f, "((_ extract %u %u) %s)", (i + 1) * bits - 1, i * bits, value.text),
            bits);
    return count;
}

static unsigned unpack_halves(nt_smt_operation *op, nt_smt_term value, nt_smt_term *dest) {
    dest[0] =
        nt_smt_apply(op, NT_ALU_unpack_half_2x16_split_x, op->call->float_controls, value, value);
    dest[1] =
        nt_smt_apply(op, NT_ALU_unpack_half_2x16_split_y, op->call->float_controls, value, value);
    return 2;
}

static nt_smt_term reduce(nt_smt_operation *op, const nt_smt_term_vector *srcs) {
    switch (op->family) {
    case NT_ALU_ball_iequal2:
    case NT_ALU_ball_fequal2:
    case NT_ALU_fall_equal2: return compare_all(op, srcs, true);
    case NT_ALU_bany_inequal2:
    case NT_ALU_bany_fnequal2:
    case NT_ALU_fany_nequal2: return compare_all(op, srcs, false);
    case NT_ALU_fdot2:
    case NT_ALU_fdph:
    case NT_ALU_fsum2: return sum_of(op, srcs);
    case NT_ALU_pack_32_2x16: return pack(op, srcs, NT_ALU_mov);
    case NT_ALU_pack_half_2x16:
    case NT_ALU_pack_half_2x16_split: return pack(op, srcs, NT_ALU_f2f16_rtne);
    case NT_ALU_pack_half_2x16_rtz_split: return pack(op, srcs, NT_ALU_f2f16_rtz);
    default: return (nt_smt_term){0};
    }
}

unsigned nt_smt_define_vector(nt_smt_operation *op, const nt_smt_term_vector *srcs,
                              nt_smt_term *dest) {
    if (op->family == NT_ALU_unpack_32_2x16)
        return unpack(op, srcs[0].at[0], dest);
    if (op->family == NT_ALU_unpack_half_2x16)
        return unpack_halves(op, srcs[0].at[0], dest);
    dest[0] = reduce(op, srcs);
    return dest[0].text != NULL;
}
