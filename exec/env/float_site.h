/* One tracked evaluation of a float opcode, as track_float.c and float_error.c both see it. */
#pragma once

#include <float.h>
#include <math.h>

#include "exec/env/value.h"

typedef enum nt_float_shape {
    NT_SHAPE_OTHER, /* continuous, and computed in steps that drivers choose */
    NT_SHAPE_SUM,   /* these four are correctly rounded */
    NT_SHAPE_PRODUCT,
    NT_SHAPE_FUSED,
    NT_SHAPE_CONVERT,
    NT_SHAPE_DOT,
    NT_SHAPE_BLEND,
    NT_SHAPE_QUOTIENT, /* has a pole where its last operand is zero */
    NT_SHAPE_REMAINDER,
    NT_SHAPE_FRACTION,
    NT_SHAPE_WAVE,
    NT_SHAPE_PASS,   /* gives an operand, its negation or a constant */
    NT_SHAPE_STAIRS, /* exact, but jumps */
    NT_SHAPE_ZERO_TEST,
} nt_float_shape;

typedef struct nt_float_site {
    const nt_alu_form *form;
    nt_alu_sources *srcs;
    nt_op op;
    nt_float_shape shape;
    unsigned num_srcs;
    double values[NT_ALU_SRCS][NT_MAX_COMPONENTS]; /* 0 for what is not a float */
    bool any_float, nan, infinite, zero, denormal, loose_sign;
    bool rounded; /* some operand is */
    bool simple;  /* no operand is rounded, or has many digits */
} nt_float_site;

static inline double nt_least_normal(unsigned size) {
    return size == 16 ? 0x1p-14 : size == 32 ? FLT_MIN : DBL_MIN;
}

/* Few enough digits that no folded constant it meets is likely to have been rounded. */
static inline bool nt_has_few_digits(double value, unsigned size) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return !(bits & nt_bit_mask(52 - (size == 16 ? 8 : 19)));
}

static inline bool nt_is_float_type(unsigned alu_type) {
    return nt_type_base(alu_type) == NT_TYPE_float;
}

/* How far the operand may really be from where it is. */
static inline double nt_site_reach(const nt_float_site *s, unsigned i, unsigned c) {
    return s->srcs->at[i][c].flags & NT_SHADOW_ROUNDED ? NT_SAFETY * s->srcs->at[i][c].error : 0;
}

static inline bool nt_site_is_old(const nt_float_site *s) {
    return s->form->loosely_exact;
}

/* The result over the reals where that is easy to have (else NaN), the error that the operands
 * bring, and the size of the terms that get rounded. */
typedef struct nt_estimate {
    double real, carried, magnitude;
} nt_estimate;

static inline nt_estimate nt_term_of(double value, double error) {
    return (nt_estimate){value, error, fabs(value)};
}

static inline nt_estimate nt_sum_of(nt_estimate a, nt_estimate b) {
    double sum = a.real + b.real;
    /* Even a double absorbs a term that is tiny enough. */
    bool is_real = sum - a.real == b.real && sum - b.real == a.real;
    return (nt_estimate){is_real ? sum : NAN, a.carried + b.carried, a.magnitude + b.magnitude};
}

static inline nt_estimate nt_product_of(double a, double a_error, double b, double b_error) {
    return (nt_estimate){a * b, fabs(a) * b_error + fabs(b) * a_error + a_error * b_error,
                         fabs(a * b)};
}

/* It does not become 0. */
static inline float nt_error_as_float(double error) {
    return NT_MAX((float)error, FLT_TRUE_MIN);
}

/* How output `output` moves over the operands' intervals: the sum of the distances if it is a
 * float, and in `changed` the bits that flip. */
double nt_sample_intervals(const nt_float_site *s, unsigned output, uint64_t centre,
                           uint64_t *changed);
/* Whether every driver must give our very bits when the instruction is exact. */
bool nt_is_correctly_rounded(const nt_float_site *s);
/* False if the error has no bound. */
bool nt_bound_error(const nt_float_site *s, unsigned output, double result, nt_exec_value *dest);
