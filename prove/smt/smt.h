/* Formulas in SMT-LIB, and what the opcodes mean there. These definitions are written apart from
 * the evaluator, and facts.c holds the two against each other.
 *
 * A formula is one assertion inside a chain of `let`s. Every term gets a name of ours, so no text
 * of the user's reaches the solver, and equal terms get the same name. */
#pragma once

#include "prove/instance.h"
#include "utils/map.h"

/* A value keeps the sort in which it was made until a user needs the other. */
typedef struct term {
    const char *text;
    uint8_t size;
    bool is_number; /* a float, or in a formula over the reals a real; else a bit vector */
    bool is_known;
    uint64_t bits;   /* if known */
    bool is_flushed; /* so that flushing it again adds nothing for the solver to see through */
} term;

typedef struct term_vector {
    term at[NT_MAX_COMPONENTS];
    const char *undefined[NT_MAX_COMPONENTS]; /* conditions */
} term_vector;

/* Zeroed is empty, and about floats. */
typedef struct formula {
    bool over_reals;
    bool failed;        /* it needed the bits of a real */
    const char *opaque; /* an opcode that stands for any function, or NULL */
    const char *axioms; /* or NULL */
    nt_arena arena;
    nt_buf declarations, bindings;
    nt_map names;
    unsigned num_bindings;
} formula;

/* ---- formula.c */

/* Binds the text to a name, and returns that. */
const char *let(formula *f, const char *format, ...) NT_PRINTF(2, 3);
/* Declares a function, or a constant if `domain` is empty, unless that is done. */
const char *declare(formula *f, const char *name, const char *domain, const char *range);
const char *text_of(formula *f, const char *format, ...) NT_PRINTF(2, 3);
const char *sort_of(formula *f, unsigned size, bool is_number);
/* Appends a script that asks whether `goal` can hold, and for the values of the names in `wanted`.
 */
void write_script(formula *f, const char *goal, const char *wanted, nt_buf *out);
void free_formula(formula *f);

/* Conditions; NULL is false for `either` and true for `both`. */
const char *either(formula *f, const char *a, const char *b);
const char *both(formula *f, const char *a, const char *b);

term bits_term(const char *text, unsigned size);
term number_term(const char *text, unsigned size);
term known_bits(formula *f, uint64_t bits, unsigned size);
term known_number(formula *f, double value, unsigned size);
term as_bits(formula *f, term value);
term as_number(formula *f, term value);
term resized(formula *f, term value, unsigned size, bool is_signed);
term choose(formula *f, const char *condition, term yes, term no);
/* The head of a conversion to the float of that size: `(_ to_fp 8 24)`. */
const char *to_float(formula *f, const char *name, unsigned size);
/* A zero of the same sign for a denormal. */
term flushed(formula *f, term value);

/* ---- assume.c */

/* Whether the value is in one of these NT_FLOAT_ classes; NULL if it cannot be. */
const char *in_classes(formula *f, term value, unsigned classes);
/* Over the reals, this may be weaker than the test. */
const char *passes_test(formula *f, term value, const nt_value_test *test);
const char *does_not_wrap(formula *f, nt_op op, term a, term b, bool is_signed);

/* ---- operations.c */

/* One component of one opcode. Operands have the sorts of their types, and are flushed. */
typedef struct operation {
    formula *f;
    const nt_alu_call *call;
    nt_op family;
    unsigned size, dest_size; /* as in nt_operands */
    term a, b, c, d;
    const char *undefined;
} operation;

/* What nt_eval_alu does, with poison and unspecified results both undefined. */
void encode_alu(formula *f, const nt_alu_call *call, const term_vector *srcs, term_vector *dest);
/* A step of `outer` that is itself an opcode, of up to two operands, under those controls. */
term apply(operation *outer, nt_op op, uint32_t controls, term a, term b);
/* All ones or zero, or 1.0 or 0.0 if the result is a float. */
term truth(const operation *op, const char *condition);
/* Fills in a template:
 *     $a $b $c $d  the operands           $p $q $r  the second to fourth, cut or widened to N bits
 *     $A $B        a and b in 2N bits     $X $Y     likewise, unsigned
 *     $L $H $V     of 2N bits, take the low half, the high half, bits N to 1
 *     $k           b as a shift count     $m        the most negative number
 *     $N           N, as an index         $n        N, as an operand
 *     $R           the rounding mode      $Q        that of the opcodes that heed it only at 16
 * bits $F           the conversion to the result's float format [2]          a constant, of a's
 * sort and size */
const char *expand(const operation *op, const char *template);

/* ---- integers.c, floats.c, vectors.c. Without a definition, they give no text, or 0. */

term define_integer(operation *op);
term define_float(operation *op);
/* Returns the number of components written. */
unsigned define_vector(operation *op, const term_vector *srcs, term *dest);
/* For vectors.c: binary16 does the inner steps of an opcode in binary32. */
term widened_for_steps(operation *op, term value);
term after_steps(operation *op, term value);

/* ---- query.c */

/* Appends a script that is unsatisfiable if the instance holds, and whose model gives the inputs in
 * order. `f` is empty but for `over_reals`. */
void write_query(formula *f, const instance *in, nt_buf *out);
