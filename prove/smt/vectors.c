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

static nt_smt_term packed_piece(nt_smt_operation *op, nt_smt_term value, unsigned bits) {
    nt_smt_formula *f = op->f;
    switch (op->family) {
    case NT_ALU_pack_unorm_2x16: return nt_smt_to_norm(op, value, bits, false);
    case NT_ALU_pack_snorm_2x16: return nt_smt_to_norm(op, value, bits, true);
    case NT_ALU_pack_uint_2x16:
        return nt_smt_apply(op, NT_ALU_umin, 0, value, nt_smt_known_bits(f, UINT16_MAX, 32));
    case NT_ALU_pack_sint_2x16:
        value = nt_smt_apply(op, NT_ALU_imin, 0, value, nt_smt_known_bits(f, INT16_MAX, 32));
        return nt_smt_apply(op, NT_ALU_imax, 0, value,
                            nt_smt_known_bits(f, (uint64_t)INT16_MIN, 32));
    case NT_ALU_pack_half_2x16:
    case NT_ALU_pack_half_2x16_split: return nt_smt_apply(op, NT_ALU_f2f16_rtne, 0, value, value);
    case NT_ALU_pack_half_2x16_rtz_split:
        return nt_smt_apply(op, NT_ALU_f2f16_rtz, 0, value, value);
    default: return value;
    }
}

static nt_smt_term pack(nt_smt_operation *op, const nt_smt_term_vector *srcs) {
    bool split = op->call->info->num_srcs > 1;
    unsigned count = split ? op->call->info->num_srcs : width_of(op);
    const char *pieces = "";
    for (unsigned i = 0; i < count; i++) {
        nt_smt_term piece = split ? srcs[i].at[0] : srcs[0].at[i];
        piece = nt_smt_as_bits(op->f, packed_piece(op, piece, op->dest_size / count));
        pieces =
            nt_smt_text_of(op->f, " %s%s",
                           nt_smt_resized(op->f, piece, op->dest_size / count, false).text, pieces);
    }
    return nt_smt_bits_term(nt_smt_let(op->f, "(concat%s)", pieces), op->dest_size);
}

static unsigned unpack(nt_smt_operation *op, nt_smt_term value, nt_smt_term *dest) {
    unsigned count = op->call->info->dest_components;
    for (unsigned i = 0; i < count; i++) {
        dest[i] = nt_smt_piece(op->f, value, i, value.size / count);
        if (op->family == NT_ALU_unpack_unorm_2x16 || op->family == NT_ALU_unpack_snorm_2x16)
            dest[i] = nt_smt_from_norm(op, dest[i], op->family == NT_ALU_unpack_snorm_2x16);
    }
    return count;
}

/* uadd64_32 and umad64_32 add something to a pair of words, and give a pair. */
static unsigned add_to_pair(nt_smt_operation *op, const nt_smt_term_vector *pair,
                            nt_smt_term addend, nt_smt_term *dest) {
    nt_smt_term whole =
        nt_smt_apply(op, NT_ALU_pack_64_2x32_split, 0, pair[0].at[0], pair[1].at[0]);
    return unpack(op,
                  nt_smt_apply(op, NT_ALU_iadd, 0, whole, nt_smt_resized(op->f, addend, 64, false)),
                  dest);
}

static unsigned quad_distance(nt_smt_operation *op, const nt_smt_term_vector *srcs,
                              nt_smt_term *dest) {
    nt_smt_term bytes =
        nt_smt_apply(op, NT_ALU_pack_64_2x32_split, 0, srcs[1].at[0], srcs[1].at[1]);
    for (unsigned i = 0; i < 4; i++) {
        const char *window =
            nt_smt_let(op->f, "((_ extract %u %u) %s)", 8 * i + 31, 8 * i, bytes.text);
        dest[i] = nt_smt_byte_distance(op, srcs[0].at[0], nt_smt_bits_term(window, 32),
                                       srcs[2].at[i], true);
    }
    return 4;
}

static unsigned unpack_halves(nt_smt_operation *op, nt_smt_term value, uint32_t controls,
                              nt_smt_term *dest) {
    dest[0] = nt_smt_apply(op, NT_ALU_unpack_half_2x16_split_x, controls, value, value);
    dest[1] = nt_smt_apply(op, NT_ALU_unpack_half_2x16_split_y, controls, value, value);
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
    case NT_ALU_sad_u8x4:
        return nt_smt_byte_distance(op, srcs[0].at[0], srcs[1].at[0], srcs[2].at[0], false);
    case NT_ALU_pack_32_2x16:
    case NT_ALU_pack_unorm_2x16:
    case NT_ALU_pack_snorm_2x16:
    case NT_ALU_pack_uint_2x16:
    case NT_ALU_pack_sint_2x16:
    case NT_ALU_pack_half_2x16:
    case NT_ALU_pack_half_2x16_split:
    case NT_ALU_pack_half_2x16_rtz_split: return pack(op, srcs);
    default: return (nt_smt_term){0};
    }
}

unsigned nt_smt_define_vector(nt_smt_operation *op, const nt_smt_term_vector *srcs,
                              nt_smt_term *dest) {
    nt_smt_term first = srcs[0].at[0];
    switch (op->family) {
    case NT_ALU_unpack_32_2x16:
    case NT_ALU_unpack_unorm_2x16:
    case NT_ALU_unpack_snorm_2x16: return unpack(op, first, dest);
    case NT_ALU_unpack_half_2x16: return unpack_halves(op, first, op->call->float_controls, dest);
    case NT_ALU_unpack_half_2x16_flush_to_zero:
        return unpack_halves(op, first, flush_controls(16), dest);
    case NT_ALU_uadd64_32: return add_to_pair(op, srcs, srcs[2].at[0], dest);
    case NT_ALU_umad64_32:
        return add_to_pair(op, srcs + 2,
                           nt_smt_apply(op, NT_ALU_umul_2x32_64, 0, first, srcs[1].at[0]), dest);
    case NT_ALU_mqsad_4x8: return quad_distance(op, srcs, dest);
    default: dest[0] = reduce(op, srcs); return dest[0].text != NULL;
    }
}
