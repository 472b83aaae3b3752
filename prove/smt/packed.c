/* The opcodes that treat a word as several small numbers, and those of single vendors. smt.h
 * explains the templates. */
#include "prove/smt/smt.h"

typedef struct row {
    const char *value, *undefined;
} row;

#define SIGNED_24(x) "(bvashr (bvshl " x " [8]) [8])"
#define NOT_SIGNED_24 "(or (distinct $a " SIGNED_24("$a") ") (distinct $b " SIGNED_24("$b") "))"
#define NOT_UNSIGNED_24 "(bvugt (bvor $a $b) [16777215])"
// clang-format off
#define THEN_COMBINE(shift, value)                           \
    [NT_ALU_##shift##_and_pan] = {"(bvand " value " $c)"},   \
    [NT_ALU_##shift##_or_pan] = {"(bvor " value " $c)"},     \
    [NT_ALU_##shift##_xor_pan] = {"(bvxor " value " $c)"}

static const row rows[NT_LAST_ALU + 1] = {
    THEN_COMBINE(lshift, "(bvshl $a $k)"),
    THEN_COMBINE(rshift, "(bvlshr $a $k)"),
    THEN_COMBINE(arshift, "(bvashr $a $k)"),
    THEN_COMBINE(lrot, "(bvor (bvshl $a $k) (bvlshr $a (bvsub $n $k)))"),
    THEN_COMBINE(rrot, "(bvor (bvlshr $a $k) (bvshl $a (bvsub $n $k)))"),
    // clang-format on
    [NT_ALU_andg_ir3] = {"(bvor (bvand $a $b) $c)"},
    [NT_ALU_shlg_ir3] = {"(bvor (bvshl $a $k) $c)"},
    [NT_ALU_shrg_ir3] = {"(bvor (bvlshr $a $k) $c)"},
    [NT_ALU_shlm_ir3] = {"(bvand (bvshl $a $k) $c)"},
    [NT_ALU_shrm_ir3] = {"(bvand (bvlshr $a $k) $c)"},
    [NT_ALU_lea_nv] = {"(bvadd $a (bvshl $b (bvand $q (bvsub $n [1]))))"},
    [NT_ALU_alignbyte_amd] =
        {"($L (bvlshr (concat $a $b) (concat [0] (bvshl (bvand $c [3]) [3]))))"},
    [NT_ALU_bounds_agx] = {"(ite (bvsle $b $c) $a [0])"},
    [NT_ALU_imadshl_agx] = {"(bvadd (bvmul $a $b) (bvshl $c $r))", "(bvugt $r [4])"},
    [NT_ALU_imsubshl_agx] = {"(bvsub (bvmul $a $b) (bvshl $c $r))", "(bvugt $r [4])"},
    [NT_ALU_extr_agx] = {"(bvand ($L (bvlshr (concat $b $a) (concat [0] (bvand $c [127])))) "
                         "(ite (= $d [0]) [-1] (bvnot (bvshl [-1] $d))))",
                         "(bvugt $d [32])"},

    [NT_ALU_imad24_ir3] = {"(bvadd (bvmul " SIGNED_24("$a") " " SIGNED_24("$b") ") $c)"},
    [NT_ALU_imul24_relaxed] = {"(bvmul $a $b)", NOT_SIGNED_24},
    [NT_ALU_umul24_relaxed] = {"(bvmul $a $b)", NOT_UNSIGNED_24},
    [NT_ALU_umad24_relaxed] = {"(bvadd (bvmul $a $b) $c)", NOT_UNSIGNED_24},
    [NT_ALU_udiv_aligned_4] = {"(bvlshr $a [2])", "(distinct (bvand $a [3]) [0])"},
    [NT_ALU_bf2f] = {"(concat $a [0])"},
};

nt_smt_term nt_smt_piece(nt_smt_formula *f, nt_smt_term value, unsigned index, unsigned bits) {
    return nt_smt_bits_term(
        nt_smt_let(f, "((_ extract %u %u) %s)", (index + 1) * bits - 1, index * bits, value.text),
        bits);
}

static nt_smt_term step(nt_smt_operation *op, nt_op what, nt_smt_term a, nt_smt_term b) {
    return nt_smt_apply(op, what, 0, a, b);
}

/* Of the pieces of a and b, in `size` bits. */
static nt_smt_term dot(nt_smt_operation *op, unsigned bits, bool a_signed, bool b_signed,
                       unsigned size) {
    nt_smt_formula *f = op->f;
    nt_smt_term sum = {0};
    for (unsigned i = 0; i < 32 / bits; i++) {
        nt_smt_term product =
            step(op, NT_ALU_imul, nt_smt_resized(f, nt_smt_piece(f, op->a, i, bits), 32, a_signed),
                 nt_smt_resized(f, nt_smt_piece(f, op->b, i, bits), 32, b_signed));
        product = nt_smt_resized(f, product, size, a_signed);
        sum = i ? step(op, NT_ALU_iadd, sum, product) : product;
    }
    return sum;
}

/* Only here can the sum of the products itself pass 32 bits. */
static nt_smt_term saturated_dot_2x16(nt_smt_operation *op, bool is_signed) {
    nt_smt_formula *f = op->f;
    nt_smt_term sum = dot(op, 16, is_signed, is_signed, 64);
    if (!is_signed) {
        op->undefined = nt_smt_let(f, "(distinct %s (_ bv0 32))", nt_smt_piece(f, sum, 1, 32).text);
        return step(op, NT_ALU_uadd_sat, nt_smt_piece(f, sum, 0, 32), op->c);
    }
    sum = step(op, NT_ALU_iadd, sum, nt_smt_resized(f, op->c, 64, true));
    sum = step(op, NT_ALU_imin, sum, nt_smt_known_bits(f, INT32_MAX, 64));
    sum = step(op, NT_ALU_imax, sum, nt_smt_known_bits(f, (uint64_t)INT32_MIN, 64));
    return nt_smt_piece(f, sum, 0, 32);
}

nt_smt_term nt_smt_byte_distance(nt_smt_operation *op, nt_smt_term a, nt_smt_term b,
                                 nt_smt_term sum, bool masked) {
    nt_smt_formula *f = op->f;
    for (unsigned i = 0; i < 4; i++) {
        nt_smt_term x = nt_smt_piece(f, nt_smt_resized(f, a, 32, false), i, 8);
        nt_smt_term distance =
            step(op, NT_ALU_uabs_usub, x, nt_smt_piece(f, nt_smt_resized(f, b, 32, false), i, 8));
        if (masked)
            distance = nt_smt_choose(f, nt_smt_let(f, "(= %s #x00)", x.text), x, distance);
        sum = step(op, NT_ALU_iadd, sum, nt_smt_resized(f, distance, sum.size, false));
    }
    return sum;
}

/* The byte of the pair `high`:`low` that a selector of 8 bits picks. */
static nt_smt_term permuted_byte(nt_smt_operation *op, nt_smt_term high, nt_smt_term low,
                                 nt_smt_term selector, const char *template) {
    nt_smt_formula *f = op->f;
    nt_smt_operation byte = {.f = f, .size = 8, .a = selector};
    byte.b = nt_smt_bits_term(nt_smt_let(f, "(concat %s %s)", high.text, low.text), 64);
    return nt_smt_bits_term(nt_smt_expand(&byte, template), 8);
}

#define BYTE(index) "((_ extract 7 0) (bvlshr $b ((_ zero_extend 56) (bvshl " index " [3]))))"

static nt_smt_term result_byte(nt_smt_operation *op, unsigned i) {
    nt_smt_formula *f = op->f;
    nt_smt_term x = nt_smt_piece(f, op->a, i, 8), y = nt_smt_piece(f, op->b, i, 8);
    switch (op->family) {
    case NT_ALU_byte_perm_amd:
        return permuted_byte(
            op, op->a, op->b, nt_smt_piece(f, op->c, i, 8),
            "(ite (bvult $a [8]) " BYTE("$a") " (ite (bvult $a [12]) (bvashr " BYTE(
                "(bvsub (bvadd $a $a) [15])") " [7]) (ite (= $a [12]) [0] [-1])))");
    case NT_ALU_prmt_nv:
        return permuted_byte(op, op->c, op->b,
                             nt_smt_resized(f, nt_smt_piece(f, op->a, i, 4), 8, false),
                             "(bvashr " BYTE("(bvand $a [7])") " (ite (bvult $a [8]) [0] [7]))");
    case NT_ALU_pack_4x16_to_4x8_v3d: return nt_smt_piece(f, i < 2 ? op->a : op->b, i % 2 * 2, 8);
    case NT_ALU_usadd_4x8_vc4: return step(op, NT_ALU_uadd_sat, x, y);
    case NT_ALU_ussub_4x8_vc4: return step(op, NT_ALU_usub_sat, x, y);
    case NT_ALU_umin_4x8_vc4: return step(op, NT_ALU_umin, x, y);
    case NT_ALU_umax_4x8_vc4: return step(op, NT_ALU_umax, x, y);
    default: break;
    }
    nt_smt_operation byte = {.f = f, .size = 8, .a = x, .b = y};
    return nt_smt_bits_term(nt_smt_expand(&byte, "($L (bvudiv (bvmul $X $Y) #x00ff))"), 8);
}

static nt_smt_term bytewise(nt_smt_operation *op) {
    const char *bytes = "";
    for (unsigned i = 0; i < 4; i++)
        bytes = nt_smt_text_of(op->f, " %s%s", result_byte(op, i).text, bytes);
    return nt_smt_bits_term(nt_smt_let(op->f, "(concat%s)", bytes), 32);
}

static nt_smt_term interleaved(const nt_smt_operation *op) {
    nt_smt_formula *f = op->f;
    nt_smt_term even = nt_smt_resized(f, op->a, 16, false),
                odd = nt_smt_resized(f, op->b, 16, false);
    const char *bits = "";
    for (unsigned i = 0; i < 16; i++)
        bits = nt_smt_text_of(f, " %s %s%s", nt_smt_piece(f, odd, i, 1).text,
                              nt_smt_piece(f, even, i, 1).text, bits);
    return nt_smt_resized(f, nt_smt_bits_term(nt_smt_let(f, "(concat%s)", bits), 32), op->dest_size,
                          false);
}

static nt_smt_term mixed_product(nt_smt_operation *op) {
    const char *template =
        nt_release_has(op->call->release, NT_FEATURE_imadsh_low_times_high)
            ? "(bvadd (bvshl (bvmul (bvand $a [65535]) (bvlshr $b [16])) [16]) $c)"
            : "(bvadd (bvshl (bvmul (bvlshr $a [16]) (bvand $b [65535])) [16]) $c)";
    return nt_smt_bits_term(nt_smt_expand(op, template), 32);
}

static nt_smt_term scaled_address(nt_smt_operation *op, bool is_signed) {
    nt_smt_operation wide = {.f = op->f, .size = 64, .a = op->a, .c = op->c};
    wide.b = nt_smt_resized(op->f, op->b, 64, is_signed);
    op->undefined = nt_smt_expand(&wide, "(bvugt $q [63])");
    return nt_smt_bits_term(nt_smt_expand(&wide, "(bvadd $a (bvshl $b $q))"), 64);
}

/* Compares as floats, but passes the bits on. */
static nt_smt_term chosen_agx(nt_smt_operation *op, bool wants_less) {
    uint32_t controls = op->call->float_controls;
    nt_smt_term first = nt_smt_apply(op, NT_ALU_flt, controls, wants_less ? op->a : op->b,
                                     wants_less ? op->b : op->a);
    return nt_smt_choose(op->f,
                         nt_smt_let(op->f, "(or (= %s #b1) (fp.isNaN %s))", first.text,
                                    nt_smt_as_number(op->f, op->b).text),
                         op->a, op->b);
}

nt_smt_term nt_smt_define_packed(nt_smt_operation *op) {
    switch (op->family) {
    case NT_ALU_sdot_4x8_iadd: return step(op, NT_ALU_iadd, dot(op, 8, true, true, 32), op->c);
    case NT_ALU_udot_4x8_uadd: return step(op, NT_ALU_iadd, dot(op, 8, false, false, 32), op->c);
    case NT_ALU_sudot_4x8_iadd: return step(op, NT_ALU_iadd, dot(op, 8, true, false, 32), op->c);
    case NT_ALU_sdot_2x16_iadd: return step(op, NT_ALU_iadd, dot(op, 16, true, true, 32), op->c);
    case NT_ALU_udot_2x16_uadd: return step(op, NT_ALU_iadd, dot(op, 16, false, false, 32), op->c);
    case NT_ALU_sdot_4x8_iadd_sat:
        return step(op, NT_ALU_iadd_sat, dot(op, 8, true, true, 32), op->c);
    case NT_ALU_udot_4x8_uadd_sat:
        return step(op, NT_ALU_uadd_sat, dot(op, 8, false, false, 32), op->c);
    case NT_ALU_sudot_4x8_iadd_sat:
        return step(op, NT_ALU_iadd_sat, dot(op, 8, true, false, 32), op->c);
    case NT_ALU_sdot_2x16_iadd_sat: return saturated_dot_2x16(op, true);
    case NT_ALU_udot_2x16_uadd_sat: return saturated_dot_2x16(op, false);
    case NT_ALU_msad_4x8: return nt_smt_byte_distance(op, op->a, op->b, op->c, true);
    case NT_ALU_interleave: return interleaved(op);
    case NT_ALU_imadsh_mix16: return mixed_product(op);
    case NT_ALU_ilea_agx: return scaled_address(op, true);
    case NT_ALU_ulea_agx: return scaled_address(op, false);
    case NT_ALU_fmin_agx: return chosen_agx(op, true);
    case NT_ALU_fmax_agx: return chosen_agx(op, false);
    case NT_ALU_byte_perm_amd:
    case NT_ALU_prmt_nv:
    case NT_ALU_pack_4x16_to_4x8_v3d:
    case NT_ALU_usadd_4x8_vc4:
    case NT_ALU_ussub_4x8_vc4:
    case NT_ALU_umin_4x8_vc4:
    case NT_ALU_umax_4x8_vc4:
    case NT_ALU_umul_unorm_4x8_vc4: return bytewise(op);
    default: break;
    }
    const row *r = &rows[op->family];
    if (!r->value)
        return (nt_smt_term){0};
    op->undefined = r->undefined ? nt_smt_expand(op, r->undefined) : NULL;
    return nt_smt_bits_term(nt_smt_expand(op, r->value), op->dest_size);
}
