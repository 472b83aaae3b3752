/* Computes each node's samples once. Most nodes have a twin in the other graph, and keep their
 * samples from one round of numbering to the next. */
#include "check/check.h"
#include "check/graph/samples.h"

typedef struct nt_sampled {
    uint64_t key, number, bits;
    bool is_constant;
    nt_samples samples;
} nt_sampled;

nt_sampler nt_sampler_for(const nt_graph graphs[2]) {
    nt_sampler sampler = {0};
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++)
        sampler.own[side] = nt_new_array(&sampler.arena, nt_sampled *, graphs[side].nodes.count);
    sampler.samples =
        nt_new_array(&sampler.arena, const uint64_t *,
                     NT_MAX(graphs[NT_BEFORE].nodes.count, graphs[NT_AFTER].nodes.count));
    return sampler;
}

/* A hash of all that its samples depend on. */
static uint64_t key_of(const nt_graph *graph, const nt_graph_node *node) {
    uint64_t key =
        nt_hash_combine(node->number, node->size + (nt_local_id_range(graph, node) << 8));
    return key + graph->shader->info.float_controls;
}

void nt_sample_node(nt_sampler *sampler, const nt_graph graphs[2], unsigned side, uint32_t id,
                    nt_arena *scratch) {
    nt_graph_node *node = nt_node_at(&graphs[side], id);
    if (node->kind == NT_NODE_ARM || node->kind == NT_NODE_STORED)
        return;
    uint64_t key = key_of(&graphs[side], node);
    nt_sampled **known = (nt_sampled **)nt_map_slot(scratch, &sampler->by_key, key),
               **own = &sampler->own[side][id];
    if (!*known && (!*own || (*own)->key != key)) {
        *own = *own ? *own : nt_raw_array(&sampler->arena, nt_sampled, 1);
        nt_compute_samples(&graphs[side], node, sampler->samples, (*own)->samples);
        (*own)->key = key;
        (*own)->number = node->number;
        (*own)->bits = node->bits;
        (*own)->is_constant = node->is_constant;
    }
    *known = *known ? *known : *own;
    sampler->samples[id] = (*known)->samples;
    node->number = (*known)->number;
    if ((node->is_constant = (*known)->is_constant))
        node->bits = (*known)->bits;
}
