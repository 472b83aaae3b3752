/* The opcodes of random expressions. */
#include "triage/generate/generator.h"

#define OP(name) NT_ALU_##name

/* An opcode that is listed twice is chosen twice as often. */
static const nt_op int_ops[] = {OP(iadd),
                                OP(iadd),
                                OP(iadd),
                                OP(iadd),
                                OP(isub),
                                OP(isub),
                                OP(imul),
                                OP(imul),
                                OP(ineg),
                                OP(iabs),
                                OP(iand),
                                OP(iand),
                                OP(iand),
                                OP(ior),
                                OP(ior),
                                OP(ixor),
                                OP(ixor),
                                OP(inot),
                                OP(ishl),
                                OP(ishl),
                                OP(ishl),
                                OP(ishr),
                                OP(ushr),
                                OP(ushr),
                                OP(imin),
                                OP(imax),
                                OP(umin),
                                OP(umax),
                                OP(idiv),
                                OP(udiv),
                                OP(imod),
                                OP(irem),
                                OP(umod),
                                OP(bcsel),
                                OP(bcsel),
                                OP(bcsel),
                                OP(mov),
                                OP(mov),
                                OP(vec2),
                                OP(vec3),
                                OP(vec4),
                                OP(isign),
                                OP(uadd_sat),
                                OP(usub_sat),
                                OP(iadd_sat),
                                OP(isub_sat),
                                OP(uadd_carry),
                                OP(usub_borrow),
                                OP(imul_high),
                                OP(umul_high),
                                OP(urol),
                                OP(uror),
                                OP(bit_count),
                                OP(find_lsb),
                                OP(ufind_msb),
                                OP(bitfield_reverse),
                                OP(ubfe),
                                OP(ibfe),
                                OP(bfm),
                                OP(bfi),
                                OP(bitfield_select),
                                OP(extract_u8),
                                OP(extract_i8),
                                OP(extract_u16),
                                OP(extract_i16),
                                OP(b2i8),
                                OP(b2i16),
                                OP(b2i32),
                                OP(b2i32),
                                OP(b2i64),
                                OP(i2i8),
                                OP(i2i16),
                                OP(i2i32),
                                OP(i2i64),
                                OP(u2u8),
                                OP(u2u16),
                                OP(u2u32),
                                OP(u2u64),
                                OP(f2i16),
                                OP(f2i32),
                                OP(f2u32),
                                OP(f2i64),
                                OP(pack_64_2x32),
                                OP(pack_64_2x32_split),
                                OP(pack_32_2x16_split),
                                OP(unpack_64_2x32),
                                OP(unpack_64_2x32_split_x),
                                OP(unpack_64_2x32_split_y),
                                OP(unpack_32_2x16),
                                OP(unpack_32_4x8)};

static const nt_op bool_ops[] = {OP(ieq),  OP(ine),   OP(ilt),           OP(ilt),         OP(ige),
                                 OP(ige),  OP(ult),   OP(ult),           OP(uge),         OP(uge),
                                 OP(flt),  OP(flt),   OP(fge),           OP(fge),         OP(feq),
                                 OP(fneu), OP(iand),  OP(ior),           OP(ixor),        OP(inot),
                                 OP(inot), OP(bcsel), OP(bany_inequal2), OP(ball_iequal3)};

static const nt_op float_ops[] = {OP(fadd),
                                  OP(fadd),
                                  OP(fadd),
                                  OP(fsub),
                                  OP(fmul),
                                  OP(fmul),
                                  OP(fmul),
                                  OP(ffma),
                                  OP(fneg),
                                  OP(fneg),
                                  OP(fabs),
                                  OP(fsat),
                                  OP(fmin),
                                  OP(fmin),
                                  OP(fmax),
                                  OP(fmax),
                                  OP(ffloor),
                                  OP(fceil),
                                  OP(ftrunc),
                                  OP(fround_even),
                                  OP(fsign),
                                  OP(bcsel),
                                  OP(bcsel),
                                  OP(mov),
                                  OP(vec2),
                                  OP(vec4),
                                  OP(b2f16),
                                  OP(b2f32),
                                  OP(b2f32),
                                  OP(b2f64),
                                  OP(i2f32),
                                  OP(u2f32),
                                  OP(i2f64),
                                  OP(f2f16),
                                  OP(f2f32),
                                  OP(f2f64),
                                  OP(unpack_half_2x16)};

/* These round inside, or are approximate. */
static const nt_op loose_ops[] = {OP(fdiv),   OP(frcp),  OP(fsqrt), OP(frsq), OP(fexp2),
                                  OP(flog2),  OP(fpow),  OP(fsin),  OP(fcos), OP(flrp),
                                  OP(ffract), OP(fdot2), OP(fdot3), OP(fdot4)};

/* Where arithmetic is not the aim, it should lose few bits, so that a wrong operand shows. */
static const nt_op plain_ops[] = {OP(iadd), OP(iadd), OP(ixor), OP(isub), OP(imul), OP(mov)};

static bool can_make(const nt_generator *g, const nt_op_info *info, nt_gen_type type) {
    unsigned fixed = nt_type_size(info->dest_type);
    unsigned source = nt_type_size(info->src_types[0]);
    if (!fixed && type.bits > 1 && !nt_gen_is_made_at(info, type.bits))
        return false;
    if (source > 1 && !(source & g->sizes))
        return false;
    return fixed ? fixed == type.bits : (info->bit_sizes & type.bits) != 0;
}

const nt_op_info *nt_gen_choose_op(nt_generator *g, nt_gen_type type) {
    for (;;) {
        nt_op op = type.bits == 1                    ? nt_gen_pick(g, bool_ops)
                   : g->aim && !type.is_float        ? nt_gen_pick(g, plain_ops)
                   : !type.is_float                  ? nt_gen_pick(g, int_ops)
                   : g->loose && nt_gen_one_in(g, 4) ? nt_gen_pick(g, loose_ops)
                                                     : nt_gen_pick(g, float_ops);
        if (can_make(g, &nt_op_infos[op], type))
            return &nt_op_infos[op];
    }
}

bool nt_gen_is_made_at(const nt_op_info *info, unsigned bits) {
    unsigned source = nt_type_base(info->src_types[0]);
    if (info->flags & NT_CONVERSION && info->dest_type == (source | bits))
        return false;
    if (source == NT_TYPE_float && !strncmp(info->name, "pack_", 5))
        return bits == 32;
    switch (info->op) {
    case OP(iand):
    case OP(ior):
    case OP(ixor):
    case OP(inot):
    case OP(ieq):
    case OP(ine):
    case OP(mov): return true;
    case OP(extract_u8):
    case OP(extract_i8):
    case OP(insert_u8): return bits > 8;
    case OP(extract_u16):
    case OP(extract_i16):
    case OP(insert_u16): return bits > 16;
    /* No driver has these for doubles, and Mesa folds them as floats. */
    case OP(fsin_normalized_2_pi):
    case OP(fcos_normalized_2_pi): return bits == 16 || bits == 32;
    default: return bits != 1 || source == NT_TYPE_bool || info->src_components[0];
    }
}
