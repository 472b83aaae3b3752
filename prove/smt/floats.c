/* The opcodes that read or give floats, both as IEEE arithmetic and over the reals. smt.h explains
 * the templates. */
#include "prove/smt/smt.h"

typedef struct row {
    const char *as_float, *as_real;
    const char *singular; /* where the real result does not exist */
    bool is_test;
} row;

#define TEST(as_float, as_real)                                                                    \
    { as_float, as_real, NULL, true }
#define UNORDERED "(or (fp.isNaN $a) (fp.isNaN $b))"
#define HAS_ZERO "(or (fp.isZero $a) (fp.isZero $b))"
/* Of two zeros, the negative one is the less. */
#define LESS(x, y)                                                                                 \
    "(or (fp.lt " x " " y ") (and (fp.eq " x " " y ") (fp.isNegative " x ") (fp.isPositive " y ")" \
    ")"                                                                                            \
    ")"
#define FLOOR(x) "(to_real (to_int " x "))"
#define CEILING "(- " FLOOR("(- $a)") ")"

static const row rows[NT_LAST_ALU + 1] = {
    [NT_ALU_flt] = TEST("(fp.lt $a $b)", "(< $a $b)"),
    [NT_ALU_fge] = TEST("(fp.geq $a $b)", "(>= $a $b)"),
    [NT_ALU_feq] = TEST("(fp.eq $a $b)", "(= $a $b)"),
    [NT_ALU_fneo] = TEST("(or (fp.lt $a $b) (fp.gt $a $b))", "(distinct $a $b)"),
    [NT_ALU_fltu] = TEST("(not (fp.geq $a $b))", "(< $a $b)"),
    [NT_ALU_fgeu] = TEST("(not (fp.lt $a $b))", "(>= $a $b)"),
    [NT_ALU_fequ] = TEST("(not (or (fp.lt $a $b) (fp.gt $a $b)))", "(= $a $b)"),
    [NT_ALU_fneu] = TEST("(not (fp.eq $a $b))", "(distinct $a $b)"),
    [NT_ALU_ford] = TEST("(not " UNORDERED ")", "true"),
    [NT_ALU_funord] = TEST(UNORDERED, "false"),
    [NT_ALU_slt] = TEST("(fp.lt $a $b)", "(< $a $b)"),
    [NT_ALU_sge] = TEST("(fp.geq $a $b)", "(>= $a $b)"),
    [NT_ALU_seq] = TEST("(fp.eq $a $b)", "(= $a $b)"),
    [NT_ALU_sne] = TEST("(not (fp.eq $a $b))", "(distinct $a $b)"),
    [NT_ALU_f2b1] = TEST("(not (fp.isZero $a))", "(distinct $a 0.0)"),
    [NT_ALU_fisfinite] = TEST("(not (or (fp.isNaN $a) (fp.isInfinite $a)))", "true"),
    [NT_ALU_fisnormal] = TEST("(fp.isNormal $a)", "(distinct $a 0.0)"),

    [NT_ALU_fcsel] = {"(ite (fp.isZero $a) $c $b)", "(ite (= $a 0.0) $c $b)"},
    [NT_ALU_fcsel_gt] = {"(ite (fp.gt $a [0]) $b $c)", "(ite (> $a 0.0) $b $c)"},
    [NT_ALU_fcsel_ge] = {"(ite (fp.geq $a [0]) $b $c)", "(ite (>= $a 0.0) $b $c)"},
    [NT_ALU_fmin] = {"(ite (or (fp.isNaN $b) " LESS("$a", "$b") ") $a $b)",
                     "(ite (< $a $b) $a $b)"},
    [NT_ALU_fmax] = {"(ite (or (fp.isNaN $b) " LESS("$b", "$a") ") $a $b)",
                     "(ite (< $b $a) $a $b)"},
    [NT_ALU_fsat] = {"(ite (fp.gt $a [1]) [1] (ite (fp.gt $a [0]) $a [0]))",
                     "(ite (> $a 1.0) 1.0 (ite (> $a 0.0) $a 0.0))"},
    [NT_ALU_fsat_signed] = {"(ite (fp.gt $a [1]) [1] (ite (fp.gt $a [-1]) $a [-1]))",
                            "(ite (> $a 1.0) 1.0 (ite (> $a [-1]) $a [-1]))"},
    [NT_ALU_fclamp_pos] = {"(ite (fp.gt $a [0]) $a [0])", "(ite (> $a 0.0) $a 0.0)"},
    [NT_ALU_fsign] =
        {"(ite (fp.gt $a [0]) [1] (ite (fp.lt $a [0]) [-1] (ite (fp.isNaN $a) [0] $a)))",
         "(ite (> $a 0.0) 1.0 (ite (< $a 0.0) [-1] 0.0))"},
    [NT_ALU_fcanonicalize] = {"$a", "$a"},
    [NT_ALU_fneg] = {"(fp.neg $a)", "(- $a)"},
    [NT_ALU_fcopysign_pco] = {"(ite (fp.isNegative $b) (fp.neg (fp.abs $a)) (fp.abs $a))"},
    [NT_ALU_fabs] = {"(fp.abs $a)", "(ite (< $a 0.0) (- $a) $a)"},

    [NT_ALU_fadd] = {"(fp.add $R $a $b)", "(+ $a $b)"},
    [NT_ALU_fsub] = {"(fp.add $R $a (fp.neg $b))", "(- $a $b)"},
    [NT_ALU_fmul] = {"(fp.mul $R $a $b)", "(* $a $b)"},
    [NT_ALU_fmulz] = {"(ite " HAS_ZERO " [0] (fp.mul $R $a $b))", "(* $a $b)"},
    [NT_ALU_fmul_rtz] = {"(fp.mul RTZ $a $b)", "(* $a $b)"},
    [NT_ALU_ffma] = {"(fp.fma $R $a $b $c)", "(+ (* $a $b) $c)"},
    [NT_ALU_ffmaz] = {"(ite " HAS_ZERO " (fp.add $R [0] $c) (fp.fma $R $a $b $c))",
                      "(+ (* $a $b) $c)"},
    [NT_ALU_fdiv] = {"(fp.div $Q $a $b)", "(/ $a $b)", "(= $b 0.0)"},
    [NT_ALU_frcp] = {"(fp.div $Q [1] $a)", "(/ 1.0 $a)", "(= $a 0.0)"},
    [NT_ALU_fsqrt] = {"(fp.sqrt $Q $a)"},

    [NT_ALU_ffloor] = {"(fp.roundToIntegral RTN $a)", FLOOR("$a")},
    [NT_ALU_fceil] = {"(fp.roundToIntegral RTP $a)", CEILING},
    [NT_ALU_ftrunc] = {"(fp.roundToIntegral RTZ $a)",
                       "(ite (< $a 0.0) " CEILING " " FLOOR("$a") ")"},
    [NT_ALU_fround_even] = {"(fp.roundToIntegral RNE $a)",
                            "(let ((n (to_int (+ $a 0.5)))) (to_real (ite (and (= (to_real n) "
                            "(+ $a 0.5)) (= (mod n 2) 1)) (- n 1) n)))"},
    [NT_ALU_ffract] = {"(fp.add $Q $a (fp.neg (fp.roundToIntegral RTN $a)))",
                       "(- $a " FLOOR("$a") ")"},

    [NT_ALU_f2f32] = {"($F $R $a)", "$a"},
    [NT_ALU_f2f16_rtne] = {"($F RNE $a)", "$a"},
    [NT_ALU_f2f16_rtz] = {"($F RTZ $a)", "$a"},
    [NT_ALU_f2f16_ru] = {"($F RTP $a)", "$a"},
    [NT_ALU_f2f16_rd] = {"($F RTN $a)", "$a"},
    [NT_ALU_i2f32] = {"($F $Q ((_ sign_extend 1) $a))",
                      "(to_real (ite (bvslt $a [0]) (- (bv2nat (bvneg $a))) (bv2nat $a)))"},
    [NT_ALU_u2f32] = {"($F $Q (concat #b0 $a))", "(to_real (bv2nat $a))"},
};

/* Whether the result needs no flushing. Knowing this here makes many modes give one formula. */
static bool gives_no_denormal(const nt_smt_operation *op) {
    switch (op->family) {
    case NT_ALU_fneg:
    case NT_ALU_fabs:
    case NT_ALU_fsat:
    case NT_ALU_fsign:
    case NT_ALU_fcanonicalize: return op->a.is_flushed;
    case NT_ALU_fmin:
    case NT_ALU_fmax: return op->a.is_flushed && op->b.is_flushed;
    case NT_ALU_f2f32: return op->dest_size > op->size;
    case NT_ALU_ffloor:
    case NT_ALU_fceil:
    case NT_ALU_ftrunc:
    case NT_ALU_fround_even:
    case NT_ALU_i2f32:
    case NT_ALU_u2f32: return true;
    default: return false;
    }
}

nt_smt_term nt_smt_from_table(nt_smt_operation *op, nt_op row_op) {
    const row *r = &rows[row_op];
    const char *template = op->f->over_reals ? r->as_real : r->as_float;
    if (!template)
        return (nt_smt_term){0};
    if (op->f->over_reals && r->singular)
        op->undefined = nt_smt_expand(op, r->singular);
    const char *value = nt_smt_expand(op, template);
    nt_smt_term made =
        r->is_test ? nt_smt_truth(op, value) : nt_smt_number_term(value, op->dest_size);
    made.is_flushed = r->is_test || gives_no_denormal(op);
    return made;
}

/* ---- Opcodes made of several steps */

nt_smt_term nt_smt_widened_for_steps(nt_smt_operation *op, nt_smt_term value) {
    return value.size == 16 ? nt_smt_apply(op, NT_ALU_f2f32, 0, value, value) : value;
}

nt_smt_term nt_smt_after_steps(nt_smt_operation *op, nt_smt_term value) {
    uint32_t controls = op->call->float_controls & truncating_controls(16);
    return op->dest_size == 16 ? nt_smt_apply(op, NT_ALU_f2f16, controls, value, value) : value;
}

static nt_smt_term remainder_by(nt_smt_operation *op, nt_op whole) {
    nt_smt_term a = nt_smt_widened_for_steps(op, op->a), b = nt_smt_widened_for_steps(op, op->b);
    nt_smt_term times = nt_smt_apply(op, whole, 0, nt_smt_apply(op, NT_ALU_fdiv, 0, a, b), b);
    return nt_smt_after_steps(
        op, nt_smt_apply(op, NT_ALU_fsub, 0, a, nt_smt_apply(op, NT_ALU_fmul, 0, b, times)));
}

static nt_smt_term interpolate(nt_smt_operation *op) {
    nt_smt_term c = nt_smt_widened_for_steps(op, op->c);
    nt_smt_term rest = nt_smt_apply(op, NT_ALU_fsub, 0, nt_smt_known_number(op->f, 1, c.size), c);
    nt_smt_term left = nt_smt_apply(op, NT_ALU_fmul, 0, nt_smt_widened_for_steps(op, op->a), rest);
    nt_smt_term right = nt_smt_apply(op, NT_ALU_fmul, 0, nt_smt_widened_for_steps(op, op->b), c);
    return nt_smt_after_steps(op, nt_smt_apply(op, NT_ALU_fadd, 0, left, right));
}

static nt_smt_term multiply_add(nt_smt_operation *op, nt_op multiply) {
    uint32_t controls = op->call->float_controls;
    return nt_smt_apply(op, NT_ALU_fadd, controls,
                        nt_smt_apply(op, multiply, controls, op->a, op->b), op->c);
}

/* In a format with room for any such product, it is exact. */
static nt_smt_term scaled(nt_smt_operation *op) {
    nt_smt_formula *f = op->f;
    nt_smt_term count = nt_smt_resized(f, op->b, 32, true);
    count = nt_smt_apply(op, NT_ALU_imin, 0, count, nt_smt_known_bits(f, 4096, 32));
    count = nt_smt_apply(op, NT_ALU_imax, 0, count, nt_smt_known_bits(f, (uint64_t)-4096, 32));
    unsigned places = nt_fraction_bits(op->size);
    const char *template = nt_smt_text_of(
        f, "($F $Q (fp.mul RNE ((_ to_fp 15 %u) RNE $a) (fp #b0 (bvadd %s (_ bv16383 15)) %s)))",
        places + 1, nt_smt_resized(f, count, 15, false).text, nt_smt_known_bits(f, 0, places).text);
    return nt_smt_number_term(nt_smt_expand(op, template), op->size);
}

nt_smt_term nt_smt_define_float(nt_smt_operation *op) {
    bool over_reals = op->f->over_reals;
    switch (op->family) {
    case NT_ALU_fmod: return remainder_by(op, NT_ALU_ffloor);
    case NT_ALU_frem: return remainder_by(op, NT_ALU_ftrunc);
    case NT_ALU_flrp: return interpolate(op);
    case NT_ALU_fmad: return multiply_add(op, NT_ALU_fmul);
    case NT_ALU_fmadz: return multiply_add(op, NT_ALU_fmulz);
    case NT_ALU_ldexp: return over_reals ? (nt_smt_term){0} : scaled(op);
    case NT_ALU_fcopysign_pco:
        op->undefined = over_reals ? NULL : nt_smt_expand(op, "(fp.isNaN $b)");
        return nt_smt_from_table(op, op->family);
    default: return nt_smt_define_conversion(op);
    }
}
