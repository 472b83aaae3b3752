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

/* Appends a script that is unsatisfiable if the instance holds, and whose model gives the inputs in
 * order. `f` is empty but for `over_reals`. */
nt_smt_question write_query(nt_smt_formula *f, const instance *in);
