/* The opcodes whose sources have fixed widths: building vectors, reductions, dot products, packing
 * and cube maps. */
#include "ir/eval/operands.h"

#include <math.h>

static unsigned width_of(const nt_operands *in) {
    return in->call->info->src_components[0];
}

static bool all_equal(const nt_operands *in, nt_eval_vec *src) {
    bool is_float = in->call->info->src_types[0] & NT_TYPE_float;
    for (unsigned i = 0; i < width_of(in); i++) {
        uint64_t a = src[0][i], b = src[1][i];
        if (is_float ? nt_float_value(a, in->size) != nt_float_value(b, in->size) : a != b)
            return false;
    }
    return true;
}

/* ---- Sums. They start from -0, which is the one value that adding leaves no trace of. */

static double product_at(const nt_operands *in, nt_eval_vec *src, unsigned i) {
    return nt_eval_step(in,
                        nt_float_value(src[0][i], in->size) * nt_float_value(src[1][i], in->size));
}

static uint64_t dot(const nt_operands *in, nt_eval_vec *src) {
    double sum = -0.0;
    for (unsigned i = width_of(in); i-- > 0;)
        sum = nt_eval_step(in, sum + product_at(in, src, i));
    return nt_eval_result(in, sum);
}

static uint64_t homogeneous_dot(const nt_operands *in, nt_eval_vec *src) {
    double sum = -0.0;
    for (unsigned i = 0; i < 3; i++)
        sum = nt_eval_step(in, sum + product_at(in, src, i));
    return nt_eval_result(in, nt_eval_step(in, sum + nt_float_value(src[1][3], in->size)));
}

static uint64_t sum_of(const nt_operands *in, const uint64_t *terms) {
    double sum = -0.0;
    for (unsigned i = 0; i < width_of(in); i++)
        sum = nt_eval_step(in, sum + nt_float_value(terms[i], in->size));
    return nt_eval_result(in, sum);
}

static uint64_t bfloat_dot(const nt_operands *in, nt_eval_vec *src) {
    float sum = -0.0F;
    for (unsigned i = width_of(in); i-- > 0;)
        sum += (float)(nt_eval_bfloat_value(src[0][i]) * nt_eval_bfloat_value(src[1][i]));
    return nt_eval_bfloat_bits(sum);
}

typedef double decoder(uint64_t bits);

static double half_value(uint64_t bits) {
    return nt_float_value(bits, 16);
}

static double fused_pair(nt_eval_vec *src, decoder *value, double start) {
    float sum = (float)start;
    for (unsigned i = 0; i < 2; i++)
        sum = fmaf((float)value(src[0][i]), (float)value(src[1][i]), sum);
    return sum;
}

static uint64_t fused_bytes(nt_eval_vec *src, decoder *a_value, decoder *b_value) {
    float sum = (float)nt_float_value(src[2][0], 32);
    for (unsigned i = 0; i < 4; i++)
        sum = fmaf((float)a_value(nt_eval_piece(src[0][0], i, 8)),
                   (float)b_value(nt_eval_piece(src[1][0], i, 8)), sum);
    return nt_float_bits(sum, 32);
}

/* ---- Packing */

static uint64_t packed_piece(nt_operands *in, uint64_t value, unsigned bits) {
    switch (in->family) {
    case NT_ALU_pack_unorm_2x16:
        return nt_eval_to_norm(in, nt_float_value(value, in->size), bits, false);
    case NT_ALU_pack_snorm_2x16:
        return nt_eval_to_norm(in, nt_float_value(value, in->size), bits, true);
    case NT_ALU_pack_uint_2x16: return NT_MIN(value, UINT16_MAX);
    case NT_ALU_pack_sint_2x16: return NT_MAX(INT16_MIN, NT_MIN((int32_t)value, INT16_MAX));
    case NT_ALU_pack_half_2x16:
    case NT_ALU_pack_half_2x16_split: return nt_float_bits(nt_float_value(value, 32), 16);
    case NT_ALU_pack_half_2x16_rtz_split:
        return nt_eval_round(nt_float_value(value, 32), 16, NT_ROUND_ZERO);
    default: return value;
    }
}

static uint64_t pack(nt_operands *in, nt_eval_vec *src) {
    const nt_op_info *info = in->call->info;
    bool split = info->num_srcs > 1;
    unsigned count = split ? info->num_srcs : width_of(in), bits = in->dest_size / count;
    /* Before 26.2 Mesa folded pack_uvec4_to_uint without this mask, but lowered it with it. The
     * folder was at fault. */
    uint64_t result = 0, mask = nt_bit_mask(bits);
    for (unsigned i = 0; i < count; i++)
        result |= (packed_piece(in, split ? src[i][0] : src[0][i], bits) & mask) << i * bits;
    return result;
}

static uint64_t unpacked_piece(const nt_operands *in, uint64_t piece, unsigned bits) {
    switch (in->family) {
    case NT_ALU_unpack_unorm_2x16: return nt_eval_from_norm(piece, bits, false);
    case NT_ALU_unpack_snorm_2x16: return nt_eval_from_norm(piece, bits, true);
    case NT_ALU_unpack_half_2x16: return nt_float_bits(nt_eval_packed_half(in, piece), 32);
    case NT_ALU_unpack_half_2x16_flush_to_zero:
        return nt_float_bits(half_value(nt_eval_flush(piece, 16)), 32);
    default: return piece;
    }
}

static unsigned unpack(const nt_operands *in, uint64_t value, uint64_t *dest) {
    unsigned count = in->call->info->dest_components, bits = in->size / count;
    for (unsigned i = 0; i < count; i++)
        dest[i] = unpacked_piece(in, nt_eval_piece(value, i, bits), bits);
    return count;
}

static unsigned low_and_high(uint64_t value, uint64_t *dest) {
    dest[0] = value;
    dest[1] = value >> 32;
    return 2;
}

/* ---- Cube maps */

typedef struct {
    float t, s, major, face;
} cube_point;

static cube_point cube_point_of(nt_operands *in, const uint64_t *direction) {
    float x = (float)nt_float_value(direction[0], 32), y = (float)nt_float_value(direction[1], 32);
    float z = (float)nt_float_value(direction[2], 32);
    in->unspecified = isnan(x) || isnan(y) || isnan(z);
    if (fabsf(z) >= fabsf(x) && fabsf(z) >= fabsf(y))
        return z >= 0 ? (cube_point){-y, x, 2 * z, 4} : (cube_point){-y, -x, 2 * z, 5};
    if (fabsf(y) >= fabsf(x))
        return y >= 0 ? (cube_point){z, x, 2 * y, 2} : (cube_point){-z, x, 2 * y, 3};
    return x >= 0 ? (cube_point){-y, -z, 2 * x, 0} : (cube_point){-y, z, 2 * x, 1};
}

static unsigned cube(nt_operands *in, const uint64_t *direction, uint64_t *dest) {
    cube_point at = cube_point_of(in, direction);
    float values[] = {at.t, at.s, at.major, at.face};
    if (in->family == NT_ALU_cube_face_index_amd)
        values[0] = at.face;
    if (in->family == NT_ALU_cube_face_coord_amd) {
        values[0] = at.s / at.major + 0.5F;
        values[1] = at.t / at.major + 0.5F;
    }
    for (unsigned i = 0; i < NT_COUNT(values); i++)
        dest[i] = nt_float_bits(values[i], 32);
    return NT_COUNT(values);
}

/* ---- By opcode */

static uint64_t reduce(nt_operands *in, nt_eval_vec *src) {
    switch (in->family) {
    case NT_ALU_ball_iequal2:
    case NT_ALU_ball_fequal2: return nt_eval_truth(all_equal(in, src));
    case NT_ALU_bany_inequal2:
    case NT_ALU_bany_fnequal2: return nt_eval_truth(!all_equal(in, src));
    case NT_ALU_fall_equal2: return nt_float_bits(all_equal(in, src), 32);
    case NT_ALU_fany_nequal2: return nt_float_bits(!all_equal(in, src), 32);

    case NT_ALU_fdot2: return dot(in, src);
    case NT_ALU_fdph: return homogeneous_dot(in, src);
    case NT_ALU_fsum2: return sum_of(in, src[0]);
    case NT_ALU_bfdot2: return bfloat_dot(in, src);
    case NT_ALU_bfdot2_fadd:
        return nt_float_bits(fused_pair(src, nt_eval_bfloat_value, nt_float_value(src[2][0], 32)),
                             32);
    case NT_ALU_bfdot2_bfadd:
        return nt_eval_bfloat_bits(
            fused_pair(src, nt_eval_bfloat_value, nt_eval_bfloat_value(src[2][0])));
    case NT_ALU_f16dot2_fadd:
        return nt_eval_result(in, fused_pair(src, half_value, nt_float_value(src[2][0], in->size)));
    case NT_ALU_e4m3fn_dot4_fadd: return fused_bytes(src, nt_eval_e4m3_value, nt_eval_e4m3_value);
    case NT_ALU_e5m2_dot4_fadd: return fused_bytes(src, nt_eval_e5m2_value, nt_eval_e5m2_value);
    case NT_ALU_e4m3fn_e5m2_dot4_fadd:
        return fused_bytes(src, nt_eval_e4m3_value, nt_eval_e5m2_value);
    case NT_ALU_sad_u8x4: return nt_eval_byte_distance(src[0][0], src[1][0], false) + src[2][0];
    default: return pack(in, src);
    }
}

unsigned nt_eval_vector(nt_operands *in, nt_eval_vec *src, uint64_t *dest) {
    switch (in->family) {
    case NT_ALU_vec2:
        for (unsigned i = 0; i < in->call->info->num_srcs; i++)
            dest[i] = src[i][0];
        return in->call->info->num_srcs;
    case NT_ALU_mqsad_4x8:
        for (unsigned i = 0; i < 4; i++)
            dest[i] = src[2][i] + nt_eval_byte_distance(
                                      src[0][0], (src[1][1] << 32 | src[1][0]) >> 8 * i, true);
        return 4;
    case NT_ALU_uadd64_32: return low_and_high((src[1][0] << 32 | src[0][0]) + src[2][0], dest);
    case NT_ALU_umad64_32:
        return low_and_high(src[0][0] * src[1][0] + (src[3][0] << 32 | src[2][0]), dest);
    case NT_ALU_unpack_32_2x16:
    case NT_ALU_unpack_unorm_2x16:
    case NT_ALU_unpack_snorm_2x16:
    case NT_ALU_unpack_half_2x16:
    case NT_ALU_unpack_half_2x16_flush_to_zero: return unpack(in, src[0][0], dest);
    case NT_ALU_cube_amd:
    case NT_ALU_cube_face_index_amd:
    case NT_ALU_cube_face_coord_amd: return cube(in, src[0], dest);
    default: dest[0] = reduce(in, src); return 1;
    }
}
