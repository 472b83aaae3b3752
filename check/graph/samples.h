/* Evaluates the arithmetic of a graph on samples, with no regard for control flow.
 *
 * Whatever is not arithmetic, such as a load or a carried value, gets samples that depend on its
 * number alone. A node is then numbered by its samples, so `x * 2` and `x << 1` get one number, and
 * `x == x` is a constant, even in code that no input reaches. This is a test and no proof. */
#pragma once

#include "check/graph/graph.h"
#include "ir/eval/eval.h"

enum { NT_SAMPLES = 128 };

typedef uint64_t nt_samples[NT_SAMPLES];

/* Fills `out` from the samples of the node's operands. It may change the node's number, or make it
 * a constant. */
void nt_compute_samples(const nt_graph *graph, nt_graph_node *node, const uint64_t *const *samples,
                        uint64_t *out);
/* How many values a local id or index can have, or 0 for any other node. */
uint64_t nt_local_id_range(const nt_graph *graph, const nt_graph_node *node);
/* The opcode as that instruction uses it, on one component. */
nt_alu_call nt_alu_call_of(const nt_shader *shader, const nt_instr *alu);

/* ---- Keeping them (sampler.c) */

typedef struct nt_sampler {
    struct nt_sampled **own[2]; /* by side and node; NULL until it is first computed */
    const uint64_t **samples;   /* by node, for the graph that is being numbered */
    nt_map by_key;              /* of this round */
    nt_arena arena;
} nt_sampler;

nt_sampler nt_sampler_for(const nt_graph graphs[2]);
/* As nt_compute_samples, unless that has been done. `by_key` grows in `scratch`. */
void nt_sample_node(nt_sampler *sampler, const nt_graph graphs[2], unsigned side, uint32_t id,
                    nt_arena *scratch);

/* ---- Numbers (numbers.c) */

/* By structure alone if `sampler` is NULL. It may reset `scratch`. */
void nt_number_graphs(nt_graph graphs[2], nt_sampler *sampler, nt_arena *scratch);
/* Of what it is and of its operands' numbers. `loosely` takes all unmatched operands for one. */
uint64_t nt_hash_node(const nt_graph *graph, const nt_graph_node *node, bool loosely);
