/* Proves that one shader refines another, for one invocation and every input, or looks for an input
 * on which it does not. docs/proving-shaders.md says what is in reach. */
#pragma once

#include "ir/ir.h"
#include "prove/smt/solver.h"

/* How often a loop is unrolled, not counting the trips on which no exit can be taken. */
enum { NT_PROOF_TRIPS = 8 };

/* What one read of the outside gave, in the solver's model. `operands` are the first components of
 * the values that its address is made from, those of derefs and descriptors included. */
typedef struct nt_model_read {
    const nt_instr *instr;
    uint32_t mask; /* of the components that matter */
    uint64_t values[NT_MAX_COMPONENTS];
    uint32_t num_operands;
    const nt_instr *const *operands;
    uint64_t *operand_values;
} nt_model_read;

typedef NT_VEC(nt_model_read) nt_model_reads;

typedef struct nt_proof_request {
    nt_shader *before, *after;   /* valid */
    const nt_smt_solver *solver; /* without a `program`, only equal terms make a proof */
    /* Tries a model on the interpreter, since most of the outside is unknown functions here, and so
     * a model may be false. True if the two shaders do differ. May be NULL. */
    bool (*replay)(void *data, const nt_model_reads *reads);
    void *data;
} nt_proof_request;

typedef enum nt_proof { NT_PROOF_FOUND, NT_PROOF_REFUTED, NT_PROOF_OPEN } nt_proof;

/* Appends the reason if the result is NT_PROOF_OPEN. The headers are the caller's to compare. */
nt_proof nt_prove_shaders(const nt_proof_request *request, nt_buf *reason);
