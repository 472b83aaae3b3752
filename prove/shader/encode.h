/* Puts a condition on terms to the solver, with as much of their meaning as is asked for. Each
 * simpler form allows more than the real one, so a proof in it is a proof. */
#pragma once

#include "prove/shader/term.h"
#include "prove/smt/smt.h"

typedef struct nt_encoding {
    /* Set by the caller; the rest starts zeroed. */
    const nt_terms *terms;
    bool cuts;           /* a term that both shaders have is an input */
    bool defines_floats; /* else a float opcode is an unknown function, one for each set of flags */
    bool is_for_model;   /* buffers lie apart, as the interpreter's do, and no flag matters */

    nt_smt_formula formula;
    uint64_t cost; /* a guess at the solver's work; a 32-bit sum is 1 */
    /* The NT_FP_FLAGS that some defined opcode of BEFORE has, and that some of AFTER lacks. The
     * definitions know no flags, so they prove nothing where the two meet. */
    unsigned promised, unpromised;

    nt_smt_term *encoded; /* by id */
    nt_map functions;
    uint32_t num_functions;
} nt_encoding;

/* The text of a term. One of one bit is a Bool. All terms must exist before the first call. */
const char *nt_encode(nt_encoding *e, nt_term root);
bool nt_is_encoded(const nt_encoding *e, nt_term term);
