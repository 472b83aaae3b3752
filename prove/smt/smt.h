/* Formulas in SMT-LIB, and what the opcodes mean there. These definitions are written apart from
 * the evaluator, and facts.c holds the two against each other.
 *
 * A formula is one assertion inside a chain of `let`s. Every term gets a name of ours, so no
 * text of the user's reaches the solver, and equal terms get the same name. */
#pragma once

#include "prove/smt/sizes.h"
#include "prove/smt/solver.h"
#include "utils/map.h"

/* A value keeps the sort in which it was made until a user needs the other. */
typedef struct nt_smt_term {
    const char *text;
    uint8_t size;
    bool is_number; /* a float, or in a formula over the reals a real; else a bit vector */
    bool is_known;
    uint64_t bits;   /* if known */
    bool is_flushed; /* so that flushing it again adds nothing for the solver to see through */
    /* SMT-LIB has one NaN. A term that only converts or selects others keeps them here, so that the
     * bits of a NaN that was merely passed on are not lost. NULL for any other term. */
    struct nt_smt_origin *origin;
} nt_smt_term;

typedef struct nt_smt_term_vector {
    nt_smt_term at[NT_MAX_COMPONENTS];
    const char *undefined[NT_MAX_COMPONENTS]; /* conditions */
} nt_smt_term_vector;

/* Zeroed is empty, and about floats. */
typedef struct nt_smt_formula {
    bool over_reals;
    /* Sums, products, quotients and roots are unknown functions with laws: see abstract.c. Once one
     * has been made, `has_abstracted` is set, and then a model may be false. */
    bool abstracts, has_abstracted;
    /* Set this as well as `abstracts` for the quickest proofs: see keys.c. A model means nothing.
     * If the formula rounds or converts a float, nt_smt_pose sets `failed`. */
    bool over_keys, has_keys;
    bool failed;        /* it needed the bits of a real, or more than a key can tell */
    const char *opaque; /* an opcode that stands for any function, or NULL */
    const char *axioms; /* or NULL */
    bool has_functions;
    nt_arena arena;
    nt_buf declarations, bindings;
    nt_map names;
    unsigned num_bindings;
} nt_smt_formula;

/* ---- formula.c */

/* Binds the text to a name, and returns that. */
const char *nt_smt_let(nt_smt_formula *f, const char *format, ...) NT_PRINTF(2, 3);
/* Declares a function, or a constant if `domain` is empty, unless that is done. */
const char *nt_smt_declare(nt_smt_formula *f, const char *name, const char *domain,
                           const char *range);
const char *nt_smt_text_of(nt_smt_formula *f, const char *format, ...) NT_PRINTF(2, 3);
const char *nt_smt_sort_of(nt_smt_formula *f, unsigned size, bool is_number);
/* The question whether `goal` can hold, and for which values of the names in `wanted`. */
nt_smt_question nt_smt_pose(nt_smt_formula *f, const char *goal, const char *wanted);
/* Adds to the axioms. */
void nt_smt_assume(nt_smt_formula *f, const char *condition);
void nt_smt_free_formula(nt_smt_formula *f);

/* Conditions; NULL is false for `nt_smt_either` and true for `nt_smt_both`. */
const char *nt_smt_either(nt_smt_formula *f, const char *a, const char *b);
const char *nt_smt_both(nt_smt_formula *f, const char *a, const char *b);

nt_smt_term nt_smt_bits_term(const char *text, unsigned size);
nt_smt_term nt_smt_number_term(const char *text, unsigned size);
nt_smt_term nt_smt_known_bits(nt_smt_formula *f, uint64_t bits, unsigned size);
nt_smt_term nt_smt_known_number(nt_smt_formula *f, double value, unsigned size);
/* Every NaN of one size that a float opcode makes has the same bits, which the solver chooses. */
nt_smt_term nt_smt_as_bits(nt_smt_formula *f, nt_smt_term value);
/* The condition that a float opcode made the value, so that a NaN in it may have any bits. */
const char *nt_smt_is_computed(nt_smt_formula *f, nt_smt_term value);
nt_smt_term nt_smt_as_number(nt_smt_formula *f, nt_smt_term value);
nt_smt_term nt_smt_resized(nt_smt_formula *f, nt_smt_term value, unsigned size, bool is_signed);
nt_smt_term nt_smt_choose(nt_smt_formula *f, const char *condition, nt_smt_term yes,
                          nt_smt_term no);
/* The head of a conversion to the float of that size: `(_ to_fp 8 24)`. */
const char *nt_smt_to_float(nt_smt_formula *f, const char *name, unsigned size);
/* A zero of the same sign for a denormal. */
nt_smt_term nt_smt_flushed(nt_smt_formula *f, nt_smt_term value);

/* A place to keep a fact about a term, NULL at first; good until the next term is made. */
const char **nt_smt_note(nt_smt_formula *f, const char *kind, nt_smt_term about);

/* ---- keys.c */

const char *nt_smt_key_of(nt_smt_formula *f, uint64_t bits, unsigned size);
/* Call this on every term of a float's sort that is left to the solver. Returns `value`. */
const char *nt_smt_some_float(nt_smt_formula *f, const char *value);
/* Appends a problem that was written for floats. False if it uses a function that keys lack. */
bool nt_smt_write_with_keys(nt_span text, nt_buf *out);

/* ---- operations.c */

/* One component of one opcode. Operands have the sorts of their types, and are flushed. */
typedef struct nt_smt_operation {
    nt_smt_formula *f;
    const nt_alu_call *call;
    nt_op family;
    unsigned size, dest_size; /* as in nt_operands */
    nt_smt_term a, b, c, d;
    const char *undefined;
} nt_smt_operation;

/* What nt_eval_alu does, with poison and unspecified results both undefined. */
void nt_smt_encode_alu(nt_smt_formula *f, const nt_alu_call *call, const nt_smt_term_vector *srcs,
                       nt_smt_term_vector *dest);
/* Likewise, but as an unknown function, whether or not the opcode has a definition. */
void nt_smt_encode_unknown(nt_smt_formula *f, const nt_alu_call *call,
                           const nt_smt_term_vector *srcs, nt_smt_term_vector *dest);
/* A step of `outer` that is itself an opcode, of up to two operands, under those controls. */
nt_smt_term nt_smt_apply(nt_smt_operation *outer, nt_op op, uint32_t controls, nt_smt_term a,
                         nt_smt_term b);
/* All ones or zero, or 1.0 or 0.0 if the result is a float. */
nt_smt_term nt_smt_truth(const nt_smt_operation *op, const char *condition);
// clang-format off
/* Fills in a template:
 *     $a $b $c $d  the operands           $p $q $r  the second to fourth, cut or widened to N bits
 *     $A $B        a and b in 2N bits     $X $Y     likewise, unsigned
 *     $L $H $V     of 2N bits, take the low half, the high half, bits N to 1
 *     $k           b as a shift count     $m        the most negative number
 *     $N           N, as an index         $n        N, as an operand
 *     $R           the rounding mode      $Q        that of opcodes that heed it at 16 bits
 *     $F           the conversion to the result's float format
 *     [2]          a constant, of a's sort and size */
// clang-format on
const char *nt_smt_expand(const nt_smt_operation *op, const char *template);

/* ---- The definitions, a file for each. Where they have none, they give no text, or 0. */

nt_smt_term nt_smt_define_integer(nt_smt_operation *op);
nt_smt_term nt_smt_define_float(nt_smt_operation *op);
nt_smt_term nt_smt_define_conversion(nt_smt_operation *op);
/* By the template that floats.c has for `row_op`. */
nt_smt_term nt_smt_from_table(nt_smt_operation *op, nt_op row_op);
nt_smt_term nt_smt_define_packed(nt_smt_operation *op);
nt_smt_term nt_smt_define_abstract(const nt_smt_operation *op);
/* Roots, powers and logarithms, over the reals. */
nt_smt_term nt_smt_define_real(nt_smt_operation *op);
/* Returns the number of components written. */
unsigned nt_smt_define_vector(nt_smt_operation *op, const nt_smt_term_vector *srcs,
                              nt_smt_term *dest);
/* Piece number `index` of the value, cut into pieces of `bits`. */
nt_smt_term nt_smt_piece(nt_smt_formula *f, nt_smt_term value, unsigned index, unsigned bits);
/* `sum` plus the four absolute byte differences; if `masked`, only where a's byte is not 0. */
nt_smt_term nt_smt_byte_distance(nt_smt_operation *op, nt_smt_term a, nt_smt_term b,
                                 nt_smt_term sum, bool masked);
/* Between a float and a normalised integer of `bits`. */
nt_smt_term nt_smt_to_norm(nt_smt_operation *op, nt_smt_term value, unsigned bits, bool is_signed);
nt_smt_term nt_smt_from_norm(nt_smt_operation *op, nt_smt_term piece, bool is_signed);
/* For vectors.c: binary16 does the inner steps of an opcode in binary32. */
nt_smt_term nt_smt_widened_for_steps(nt_smt_operation *op, nt_smt_term value);
nt_smt_term nt_smt_after_steps(nt_smt_operation *op, nt_smt_term value);
