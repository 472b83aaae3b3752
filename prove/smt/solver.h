/* A solver, as formulas see it. Starting its process is left to the caller. */
#pragma once

#include "utils/buf.h"

typedef enum answer { UNSATISFIABLE, SATISFIABLE, NO_ANSWER, SOLVER_FAILED } answer;

typedef struct solver {
    const char *program; /* NULL for none */
    int64_t seconds;
    /* `reply` gets the model if there is one, and what went wrong if the solver failed. */
    answer (*ask)(const struct solver *s, nt_span script, nt_buf *reply);
} solver;

/* Takes the next value off a model. A real is rounded to a float of that size. */
bool take_model_value(const char **model, unsigned size, uint64_t *bits);
