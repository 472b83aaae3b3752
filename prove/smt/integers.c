/* The opcodes from integers to integers, as bit vectors. smt.h explains the templates. */
#include "prove/smt/smt.h"

typedef struct row {
    const char *value, *undefined;
    bool is_test;
} row;

#define TEST(condition)                                                                            \
    { condition, NULL, true }
#define SATURATED(sum)                                                                             \
    "(let ((s " sum ")) (ite (= s ((_ sign_extend $N) ($L s))) ($L s) "                            \
    "(ite (bvslt $a [0]) $m (bvnot $m))))"
#define BAD_DIVISOR "(or (= $b [0]) (and (= $a $m) (= $b [-1])))"
#define BAD_FIELD(offset, bits)                                                                    \
    "(and (distinct " bits " (_ bv0 32)) (or (bvugt " offset " (_ bv$N 32)) (bvugt " bits          \
    " (_ bv$N 32)) (bvugt (bvadd " offset " " bits ") (_ bv$N 32))))"
#define FIELD(shift)                                                                               \
    "(ite (= $q [0]) [0] (" shift " (bvshl $a (bvsub $n (bvadd $p $q))) (bvsub $n $q)))"
#define WRAPPING_FIELD(shift)                                                                      \
    "(let ((w (bvand $c [31]))) (ite (= w [0]) [0] (ite (bvult (bvadd $k w) [32]) (" shift         \
    " (bvshl $a (bvsub [32] (bvadd $k w))) (bvsub [32] w)) (" shift " $a $k))))"
#define BLEND(mask, inside, outside)                                                               \
    "(bvor (bvand " mask " " inside ") (bvand (bvnot " mask ") " outside "))"

static const row rows[NT_LAST_ALU + 1] = {
    [NT_ALU_ieq] = TEST("(= $a $b)"),
    [NT_ALU_ine] = TEST("(distinct $a $b)"),
    [NT_ALU_ilt] = TEST("(bvslt $a $b)"),
    [NT_ALU_ige] = TEST("(bvsge $a $b)"),
    [NT_ALU_ult] = TEST("(bvult $a $b)"),
    [NT_ALU_uge] = TEST("(bvuge $a $b)"),
    [NT_ALU_b2b1] = TEST("(distinct $a [0])"),
    [NT_ALU_b2f32] = TEST("(distinct $a [0])"),
    [NT_ALU_bitz] = TEST("(= (bvand (bvlshr $a $k) [1]) [0])"),
    [NT_ALU_bitnz] = TEST("(= (bvand (bvlshr $a $k) [1]) [1])"),

    [NT_ALU_icsel_eqz] = {"(ite (= $a [0]) $b $c)"},
    [NT_ALU_i32csel_gt] = {"(ite (bvsgt $a [0]) $b $c)"},
    [NT_ALU_i32csel_ge] = {"(ite (bvsge $a [0]) $b $c)"},
    [NT_ALU_imin] = {"(ite (bvslt $a $b) $a $b)"},
    [NT_ALU_imax] = {"(ite (bvslt $a $b) $b $a)"},
    [NT_ALU_umin] = {"(ite (bvult $a $b) $a $b)"},
    [NT_ALU_umax] = {"(ite (bvult $a $b) $b $a)"},

    [NT_ALU_ineg] = {"(bvneg $a)"},
    [NT_ALU_iabs] = {"(ite (bvslt $a [0]) (bvneg $a) $a)"},
    [NT_ALU_isign] = {"(ite (bvslt $a [0]) [-1] (ite (= $a [0]) [0] [1]))"},
    [NT_ALU_iadd] = {"(bvadd $a $b)"},
    [NT_ALU_isub] = {"(bvsub $a $b)"},
    [NT_ALU_iadd3] = {"(bvadd $a $b $c)"},
    [NT_ALU_iadd_sat] = {SATURATED("(bvadd $A $B)")},
    [NT_ALU_isub_sat] = {SATURATED("(bvsub $A $B)")},
    [NT_ALU_uadd_sat] = {"(ite (bvult (bvadd $a $b) $a) [-1] (bvadd $a $b))"},
    [NT_ALU_usub_sat] = {"(ite (bvult $a $b) [0] (bvsub $a $b))"},
    [NT_ALU_uadd_carry] = {"($H (bvadd $X $Y))"},
    [NT_ALU_usub_borrow] = {"(ite (bvult $a $b) [1] [0])"},
    [NT_ALU_ihadd] = {"($V (bvadd $A $B))"},
    [NT_ALU_uhadd] = {"($V (bvadd $X $Y))"},
    [NT_ALU_irhadd] = {"($V (bvsub $A (bvnot $B)))"},
    [NT_ALU_urhadd] = {"($V (bvsub $X (bvnot $Y)))"},
    [NT_ALU_uabs_isub] = {"(ite (bvslt $a $b) (bvsub $b $a) (bvsub $a $b))"},
    [NT_ALU_uabs_usub] = {"(ite (bvult $a $b) (bvsub $b $a) (bvsub $a $b))"},

    [NT_ALU_imul] = {"(bvmul $a $b)"},
    [NT_ALU_imad] = {"(bvadd (bvmul $a $b) $c)"},
    [NT_ALU_amul] = {"(bvmul $a $b)",
                     "(distinct (bvmul $A $B) ((_ sign_extend $N) (bvmul $a $b)))"},
    [NT_ALU_imul_high] = {"($H (bvmul $A $B))"},
    [NT_ALU_umul_high] = {"($H (bvmul $X $Y))"},
    [NT_ALU_imul_2x32_64] = {"(bvmul $A $B)"},
    [NT_ALU_umul_2x32_64] = {"(bvmul $X $Y)"},
    [NT_ALU_imul_32x16] = {"(bvmul $a (bvashr (bvshl $b [16]) [16]))"},
    [NT_ALU_umul_32x16] = {"(bvmul $a (bvand $b [65535]))"},
    [NT_ALU_umul_16x16] = {"(bvmul (bvand $a [65535]) (bvand $b [65535]))"},
    [NT_ALU_imul24] = {"(bvmul (bvashr (bvshl $a [8]) [8]) (bvashr (bvshl $b [8]) [8]))"},
    [NT_ALU_umul24] = {"(bvmul (bvand $a [16777215]) (bvand $b [16777215]))"},
    [NT_ALU_umad24] = {"(bvadd (bvmul (bvand $a [16777215]) (bvand $b [16777215])) $c)"},
    [NT_ALU_udiv] = {"(bvudiv $a $b)", "(= $b [0])"},
    [NT_ALU_umod] = {"(bvurem $a $b)", "(= $b [0])"},
    [NT_ALU_idiv] = {"(bvsdiv $a $b)", BAD_DIVISOR},
    [NT_ALU_irem] = {"(bvsrem $a $b)", BAD_DIVISOR},
    [NT_ALU_imod] = {"(bvsmod $a $b)", BAD_DIVISOR},

    [NT_ALU_inot] = {"(bvnot $a)"},
    [NT_ALU_iand] = {"(bvand $a $b)"},
    [NT_ALU_ior] = {"(bvor $a $b)"},
    [NT_ALU_ixor] = {"(bvxor $a $b)"},
    [NT_ALU_bitfield_select] = {BLEND("$a", "$b", "$c")},
    [NT_ALU_ishl] = {"(bvshl $a $k)"},
    [NT_ALU_ishr] = {"(bvashr $a $k)"},
    [NT_ALU_ushr] = {"(bvlshr $a $k)"},
    [NT_ALU_urol] = {"(bvor (bvshl $a $k) (bvlshr $a (bvsub $n $k)))"},
    [NT_ALU_uror] = {"(bvor (bvlshr $a $k) (bvshl $a (bvsub $n $k)))"},
    [NT_ALU_shfr] = {"($L (bvlshr (concat $a $b) (concat [0] (bvand $c [31]))))"},

    [NT_ALU_ubitfield_extract] = {FIELD("bvlshr"), BAD_FIELD("$b", "$c")},
    [NT_ALU_ibitfield_extract] = {FIELD("bvashr"), BAD_FIELD("$b", "$c")},
    [NT_ALU_bitfield_insert] = {"(let ((f (bvshl (bvnot (bvshl [-1] $r)) $q))) " BLEND(
                                    "f", "(bvshl $b $q)", "$a") ")",
                                BAD_FIELD("$c", "$d")},
    [NT_ALU_ubfe] = {WRAPPING_FIELD("bvlshr")},
    [NT_ALU_ibfe] = {WRAPPING_FIELD("bvashr")},
    [NT_ALU_bfm] = {"(bvshl (bvnot (bvshl [-1] (bvand $a [31]))) $k)"},
    [NT_ALU_bfi] = {BLEND("$a", "(bvmul $b (bvand $a (bvneg $a)))", "$c")},

    [NT_ALU_pack_32_2x16_split] = {"(concat $b $a)"},
    [NT_ALU_pack_32_4x8_split] = {"(concat $d $c $b $a)"},
};

static const char *bit_at(const nt_smt_operation *op, nt_smt_term value, unsigned place) {
    return nt_smt_piece(op->f, value, place, 1).text;
}

/* The place of the highest or the lowest one, counted from either end; `none` if there is none. */
static nt_smt_term find_one(const nt_smt_operation *op, nt_smt_term value, bool highest,
                            bool from_top, int none) {
    nt_smt_term found = nt_smt_known_bits(op->f, (uint64_t)none, op->dest_size);
    for (unsigned i = 0, last = op->size - 1; i <= last; i++) {
        unsigned place = highest ? i : last - i;
        found = nt_smt_choose(
            op->f, nt_smt_let(op->f, "(= %s #b1)", bit_at(op, value, place)),
            nt_smt_known_bits(op->f, from_top ? last - place : place, op->dest_size), found);
    }
    return found;
}

static nt_smt_term without_sign(const nt_smt_operation *op) {
    return nt_smt_bits_term(nt_smt_expand(op, "(ite (bvslt $a [0]) (bvnot $a) $a)"), op->size);
}

static nt_smt_term bit_count(const nt_smt_operation *op) {
    enum { COUNT_SIZE = 7 };
    const char *sum = "";
    for (unsigned i = 0; i < op->size; i++)
        sum = nt_smt_text_of(
            op->f, "%s %s", sum,
            nt_smt_resized(op->f, nt_smt_bits_term(bit_at(op, op->a, i), 1), COUNT_SIZE, false)
                .text);
    return nt_smt_resized(
        op->f,
        nt_smt_bits_term(nt_smt_let(op->f, "(bvadd (_ bv0 %d)%s)", COUNT_SIZE, sum), COUNT_SIZE),
        op->dest_size, false);
}

static nt_smt_term reversed(const nt_smt_operation *op) {
    const char *bits = bit_at(op, op->a, 0);
    for (unsigned i = 1; i < op->size; i++)
        bits = nt_smt_let(op->f, "(concat %s %s)", bits, bit_at(op, op->a, i));
    return nt_smt_bits_term(bits, op->size);
}

/* Piece number b of a, cut into pieces of `bits`; or a's lowest piece, put there. */
static nt_smt_term move_piece(nt_smt_operation *op, unsigned bits, bool inserts, bool is_signed) {
    nt_smt_formula *f = op->f;
    unsigned size = NT_MAX(op->size, bits);
    nt_smt_operation wide = {f, .size = size};
    wide.a =
        nt_smt_resized(f, inserts ? nt_smt_resized(f, op->a, bits, false) : op->a, size, false);
    wide.b = nt_smt_resized(f, op->b, size, false);
    op->undefined = nt_smt_expand(&wide, nt_smt_text_of(f, "(bvuge $b [%u])", size / bits));
    const char *template =
        nt_smt_text_of(f, "(%s $a (bvmul $b [%u]))", inserts ? "bvshl" : "bvlshr", bits);
    nt_smt_term moved = nt_smt_bits_term(nt_smt_expand(&wide, template), size);
    return nt_smt_resized(f, inserts ? moved : nt_smt_resized(f, moved, bits, false), op->size,
                          is_signed);
}

static nt_smt_term from_row(nt_smt_operation *op, const row *r) {
    op->undefined = r->undefined ? nt_smt_expand(op, r->undefined) : NULL;
    const char *value = nt_smt_expand(op, r->value);
    return r->is_test ? nt_smt_truth(op, value) : nt_smt_bits_term(value, op->dest_size);
}

nt_smt_term nt_smt_define_integer(nt_smt_operation *op) {
    nt_smt_formula *f = op->f;
    switch (op->family) {
    case NT_ALU_u2u32: return nt_smt_resized(f, op->a, op->dest_size, false);
    case NT_ALU_i2i32: return nt_smt_resized(f, op->a, op->dest_size, true);
    case NT_ALU_b2i32:
        return nt_smt_resized(f, nt_smt_bits_term(nt_smt_expand(op, "(ite (= $a [0]) #b0 #b1)"), 1),
                              op->dest_size, false);
    case NT_ALU_unpack_32_2x16_split_y: return nt_smt_piece(f, op->a, 1, op->dest_size);
    case NT_ALU_bit_count: return bit_count(op);
    case NT_ALU_bitfield_reverse: return reversed(op);
    case NT_ALU_find_lsb: return find_one(op, op->a, false, false, -1);
    case NT_ALU_ufind_msb: return find_one(op, op->a, true, false, -1);
    case NT_ALU_ifind_msb: return find_one(op, without_sign(op), true, false, -1);
    case NT_ALU_ufind_msb_rev: return find_one(op, op->a, true, true, -1);
    case NT_ALU_ifind_msb_rev: return find_one(op, without_sign(op), true, true, -1);
    case NT_ALU_uclz: return find_one(op, op->a, true, true, 32);
    case NT_ALU_extract_u8: return move_piece(op, 8, false, false);
    case NT_ALU_extract_i8: return move_piece(op, 8, false, true);
    case NT_ALU_extract_u16: return move_piece(op, 16, false, false);
    case NT_ALU_extract_i16: return move_piece(op, 16, false, true);
    case NT_ALU_insert_u8: return move_piece(op, 8, true, false);
    case NT_ALU_insert_u16: return move_piece(op, 16, true, false);
    default:
        return rows[op->family].value ? from_row(op, &rows[op->family]) : nt_smt_define_packed(op);
    }
}
