/* Makes a shader smaller while it stays interesting. Candidates are handed over as text, since it
 * is the text that must show the failure in the end; each has passed the verifier, or, if the
 * input is invalid, has its first error and no more others. */
#pragma once

#include "check/check.h"

enum { NT_REDUCE_MAX_BATCH = 64 };

typedef struct nt_reduce_options {
    /* The position of the first interesting candidate, or `count` if none is; negative to stop.
     * It may try them side by side. The result does not depend on `batch`. */
    int (*first_interesting)(void *data, const nt_span *candidates, unsigned count);
    /* Told of each better result; may be NULL. */
    void (*on_better)(void *data, nt_span text, uint32_t num_instrs);
    void *data;
    unsigned batch; /* the most candidates to hand over at once; 0 for one */
    /* Otherwise a candidate is refused if the checker finds undefined behaviour, an undefined
     * result or an endless loop in it, and found none in the input. */
    bool allow_undefined;
} nt_reduce_options;

/* `shader` must be interesting. The result is a new shader. */
nt_shader *nt_reduce(const nt_shader *shader, const nt_reduce_options *options);
/* The checker's max_work for candidates, if the input took `work`. Many a cut makes a loop endless,
 * and the checker would otherwise wait long for it. */
static inline uint64_t nt_patience_after(uint64_t work) {
    return 2 * work + 400000;
}
/* Renumbers the shader, and prints it so that it will be read with the meaning that it has. */
void nt_print_reduced(nt_shader *shader, nt_buf *out);
/* What a cut must lower: mostly instructions, then how complex they are. */
uint64_t nt_reduction_cost(const nt_shader *shader);
/* The instructions that are printed, jumps included. */
uint32_t nt_count_instrs(const nt_shader *shader);
