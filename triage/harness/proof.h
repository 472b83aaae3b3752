/* The checker and the prover together. The checker tests first. Unless it finds a difference, the
 * prover then tries for a proof, or for an input that the checker missed. */
#pragma once

#include "check/check.h"
#include "prove/shader/shader.h"

typedef struct nt_prover {
    nt_smt_solver solver;
    bool is_demanded; /* without a proof, the verdict is not "same" */
} nt_prover;

/* The effort for each of the few questions about one pair, unasked and under -prove. */
enum {
    NT_USUAL_PROOF_EFFORT = NT_SMT_EFFORT_PER_SECOND,
    NT_DEMANDED_PROOF_EFFORT = 3 * NT_SMT_EFFORT_PER_SECOND,
};

/* As nt_check, which is all that it is if `prover` is NULL. */
nt_verdict nt_check_and_prove(nt_shader *before, nt_shader *after, const nt_check_options *options,
                              const nt_prover *prover, nt_check_result *result);

/* Appends a model as an input for the checker. What we cannot name is left at zero. */
void nt_write_model_script(const nt_shader *shader, const nt_model_reads *reads, nt_buf *out);
