/* Puts a rule's claim to the solver. */
#pragma once

#include "prove/instance.h"
#include "prove/smt/smt.h"

/* ---- assume.c */

/* Whether the value is in one of these NT_FLOAT_ classes; NULL if it cannot be. */
const char *in_classes(nt_smt_formula *f, nt_smt_term value, unsigned classes);
/* Over the reals, this may be weaker than the test. */
const char *passes_test(nt_smt_formula *f, nt_smt_term value, const nt_value_test *test);
const char *does_not_wrap(nt_smt_formula *f, nt_op op, nt_smt_term a, nt_smt_term b,
                          bool is_signed);

/* ---- query.c */

typedef enum query_kind {
    BREAKS,    /* whether some input breaks the instance */
    FAR_APART, /* likewise, with no NaN or infinity among the inputs, and zeros alike */
    FIRES,     /* whether some input meets its conditions and has a defined result */
} query_kind;

/* What the model calls a channel of a variable. */
#define VARIABLE_FORMAT "v%u.%u"

/* `f` is empty but for `over_reals` and `abstracts`. */
nt_smt_question write_query(nt_smt_formula *f, const instance *in, query_kind kind);
