/* Runs z3 on one script. */
#pragma once

#include "utils/buf.h"

typedef struct solver {
    const char *program; /* NULL for none */
    int64_t seconds;
} solver;

typedef enum answer { UNSATISFIABLE, SATISFIABLE, NO_ANSWER, SOLVER_FAILED } answer;

/* `reply` gets the model if there is one, and what went wrong if the solver failed. */
answer solve(const solver *s, nt_span script, nt_buf *reply);
/* Takes the next value off a model. A real is rounded to a float of that size. */
bool take_model_value(const char **model, unsigned size, uint64_t *bits);
