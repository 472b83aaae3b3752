/* Groups the opcodes that compute the same thing. Whoever gives opcodes a meaning (the evaluator,
 * the prover) then does so once for a family, and reads sizes and widths from the signature. */
#include "ir/eval/eval.h"

// clang-format off
#define AS(name, head) [NT_ALU_##name] = NT_ALU_##head
#define BOOLS(name) AS(name##8, name), AS(name##16, name), AS(name##32, name)
#define COMPARISON(name) BOOLS(name), AS(name##_pan, name)
#define WIDTHS(name, suffix, head) \
    AS(name##2##suffix, head), AS(name##3##suffix, head), AS(name##4##suffix, head), \
    AS(name##5##suffix, head), AS(name##8##suffix, head), AS(name##16##suffix, head)
#define REDUCTION(name) \
    WIDTHS(b##name, , b##name##2), WIDTHS(b8##name, , b##name##2), \
    WIDTHS(b16##name, , b##name##2), WIDTHS(b32##name, , b##name##2)
#define TO_FLOAT(name) AS(name##16, name##32), AS(name##64, name##32)
#define TO_INT(name) AS(name##1, name##32), AS(name##8, name##32), TO_FLOAT(name)
#define TO_BOOL(name) AS(name##8, name##1), AS(name##16, name##1), AS(name##32, name##1)
#define DERIVATIVE(name) \
    AS(name##_fine, fddx), AS(name##_coarse, fddx), AS(name##_must_abs_mali, fddx)

static const uint16_t heads[NT_LAST_ALU + 1] = {
    COMPARISON(flt), COMPARISON(fge), COMPARISON(feq), COMPARISON(fneu),
    COMPARISON(ilt), COMPARISON(ige), COMPARISON(ieq), COMPARISON(ine),
    COMPARISON(ult), COMPARISON(uge), BOOLS(bitz), BOOLS(bitnz),
    COMPARISON(fltu), COMPARISON(fgeu), COMPARISON(fequ), COMPARISON(fneo),
    COMPARISON(ford), COMPARISON(funord), AS(fisfinite32, fisfinite),
    REDUCTION(all_iequal), REDUCTION(any_inequal), REDUCTION(all_fequal), REDUCTION(any_fnequal),
    WIDTHS(fall_equal, , fall_equal2), WIDTHS(fany_nequal, , fany_nequal2),

    AS(b8csel, bcsel), AS(b16csel, bcsel), AS(b32csel, bcsel), AS(bcsel_pan, bcsel),
    AS(b32fcsel_mdg, bcsel),
    WIDTHS(vec, , vec2), WIDTHS(fdot, , fdot2), WIDTHS(fdot, _replicated, fdot2),
    WIDTHS(bfdot, , bfdot2), AS(fdph_replicated, fdph), AS(fsum3, fsum2), AS(fsum4, fsum2),
    DERIVATIVE(fddx), DERIVATIVE(fddy), AS(fddy, fddx),

    TO_INT(i2i), TO_INT(u2u), TO_INT(b2i), TO_INT(f2i), TO_INT(f2u),
    TO_FLOAT(i2f), TO_FLOAT(u2f), TO_FLOAT(b2f), TO_FLOAT(f2f),
    TO_BOOL(b2b), TO_BOOL(f2b), AS(i2b1, b2b1), AS(i2b8, b2b1), AS(i2b16, b2b1), AS(i2b32, b2b1),
    AS(f2i8_sat, f2i32_sat), AS(f2i16_sat, f2i32_sat),
    AS(f2u8_sat, f2u32_sat), AS(f2u16_sat, f2u32_sat),
    AS(f2fmp, f2f32), AS(i2imp, i2i32), AS(f2imp, f2i32), AS(f2ump, f2u32),
    AS(i2fmp, i2f32), AS(u2fmp, u2f32),

    AS(pack_32_4x8, pack_32_2x16), AS(pack_64_2x32, pack_32_2x16), AS(pack_64_4x16, pack_32_2x16),
    AS(pack_double_2x32_dxil, pack_32_2x16),
    AS(pack_uvec2_to_uint, pack_32_2x16), AS(pack_uvec4_to_uint, pack_32_2x16),
    AS(unpack_32_4x8, unpack_32_2x16), AS(unpack_64_2x32, unpack_32_2x16),
    AS(unpack_64_4x16, unpack_32_2x16), AS(unpack_double_2x32_dxil, unpack_32_2x16),
    AS(pack_64_2x32_split, pack_32_2x16_split),
    AS(unpack_32_2x16_split_x, u2u32), AS(unpack_64_2x32_split_x, u2u32),
    AS(unpack_64_2x32_split_y, unpack_32_2x16_split_y),
    AS(pack_unorm_4x8, pack_unorm_2x16), AS(pack_snorm_4x8, pack_snorm_2x16),
    AS(unpack_unorm_4x8, unpack_unorm_2x16), AS(unpack_snorm_4x8, unpack_snorm_2x16),
    AS(unpack_half_x_dxil, unpack_half_2x16_split_x),

    AS(ffma_weak, ffma), AS(ldexp16_pan, ldexp), AS(cube_r600, cube_amd),
    AS(fsat_signed_mali, fsat_signed), AS(fclamp_pos_mali, fclamp_pos),
    AS(fsin_amd, fsin_normalized_2_pi), AS(fcos_amd, fcos_normalized_2_pi),
    AS(umul_low, umul_16x16), AS(interleave_agx, interleave),
};
// clang-format on

nt_op nt_eval_family(nt_op op) {
    return op <= NT_LAST_ALU && heads[op] ? heads[op] : op;
}

bool nt_eval_is_approximate(nt_op op) {
    switch (nt_eval_family(op)) {
    case NT_ALU_frsq:
    case NT_ALU_fexp2:
    case NT_ALU_flog2:
    case NT_ALU_fpow:
    case NT_ALU_fsin:
    case NT_ALU_fcos:
    case NT_ALU_fsin_normalized_2_pi:
    case NT_ALU_fcos_normalized_2_pi:
    case NT_ALU_fsin_mdg:
    case NT_ALU_fcos_mdg:
    case NT_ALU_fsin_agx: return true;
    default: return false;
    }
}
