/* The search for the arguments that a pass had in a driver. */
#pragma once

#include "mesa/client/replay.h"

typedef struct nt_guess {
    const char **values; /* by argument; NULL for one that is left out */
    unsigned option_set;
    uint64_t distance; /* 0 for the log's own result, UINT64_MAX for none */
} nt_guess;

typedef struct nt_guessing {
    const nt_replay *replay;
    const nt_mesa_arguments *arguments;
    nt_buf wanted;          /* the code of `after` */
    NT_VEC(nt_guess) tried; /* those that changed the shader, or failed */
    unsigned runs;
    const char *obstacle; /* the first error that was no fault of the pass */
    nt_arena arena;
} nt_guessing;

/* Takes the first two fields. The guess that gives the log's dump, if there is one. */
nt_guess nt_guess_arguments(nt_guessing *s);
/* The pass with those arguments. It puts that guess's options in force. */
nt_pipeline *nt_pipeline_of_guess(nt_guessing *s, const nt_guess *g);
