/* Gives the nodes of two graphs their numbers.
 *
 * A node's number is a 64-bit hash of what it is and of its operands' numbers. Loops make that
 * circular, so all carried values start with one number, and each round tells apart those whose
 * back edges differed in the last. Once a round parts no two, equal numbers mean equal values in
 * every iteration: the congruence of Alpern, Wegman and Zadeck, POPL 1988. */
#include <math.h>

#include "check/check.h"
#include "check/graph/samples.h"
#include "ir/query.h"
#include "utils/floats.h"

enum { MAX_ROUNDS = 64, MAX_SAMPLED_ROUNDS = 12, MAX_ATTEMPTS = 6 };

static nt_graph_node *operand(const nt_graph *graph, const nt_graph_node *node, uint32_t i) {
    return nt_node_at(graph, nt_node_operand(graph, node, i));
}

static void make_constant(nt_graph_node *node, uint64_t bits, unsigned size) {
    node->is_constant = true;
    node->bits = bits;
    node->size = (uint8_t)size;
    node->level = 0;
    node->number = nt_hash_combine(size, bits);
}

/* An undefined result is left alone, and so is a NaN, whose bits are not promised. */
static void fold(const nt_graph *graph, nt_graph_node *node) {
    const nt_instr *alu = node->instr;
    uint64_t values[NT_MAX_SRCS * NT_MAX_COMPONENTS], results[NT_MAX_COMPONENTS];
    for (uint32_t i = 0; i < node->count; i++) {
        if (!operand(graph, node, i)->is_constant)
            return;
        values[i] = operand(graph, node, i)->bits;
    }
    nt_alu_call call = nt_alu_call_of(graph->shader, alu);
    const uint64_t *srcs[NT_MAX_SRCS];
    for (unsigned i = 0, at = 0; i < alu->num_srcs; i++) {
        srcs[i] = values + at;
        at += NT_MAX(nt_info(alu)->src_components[i], 1);
    }
    nt_undefined undefined = nt_eval_alu(&call, srcs, results);
    uint64_t bits = results[node->component];
    bool is_nan = nt_type_base(call.info->dest_type) == NT_TYPE_float && alu->bit_size >= 16 &&
                  isnan(nt_float_value(bits, alu->bit_size));
    if (!undefined.poison && !undefined.unspecified && !is_nan)
        make_constant(node, bits, alu->bit_size);
}

/* The node that it reduces to without any arithmetic, or itself. */
static uint32_t reduced(const nt_graph *graph, const nt_graph_node *node, uint32_t id) {
    if (node->kind < NT_NODE_SELECT || node->kind == NT_NODE_ARM)
        return id;
    uint32_t first = nt_node_operand(graph, node, 0), second = nt_node_operand(graph, node, 1);
    const nt_graph_node *a = nt_node_at(graph, first), *b = nt_node_at(graph, second);
    switch (node->kind) {
    case NT_NODE_SELECT: {
        uint32_t yes = nt_node_operand(graph, b, 0);
        uint32_t no = nt_node_operand(graph, operand(graph, node, 2), 0);
        if (a->is_constant)
            return a->bits ? yes : no;
        if (yes == NT_NODE_NEVER || no == NT_NODE_NEVER)
            return yes == NT_NODE_NEVER ? no : yes;
        if (graph->is_sampled && (yes == NT_NODE_UNDEF || no == NT_NODE_UNDEF))
            return yes == NT_NODE_UNDEF ? no : yes;
        return nt_node_at(graph, yes)->number == nt_node_at(graph, no)->number ? yes : id;
    }
    case NT_NODE_GUARD:
        if (first == NT_NODE_FALSE || !b->is_constant)
            return first == NT_NODE_FALSE ? first : id;
        return (b->bits != 0) == node->component ? first : NT_NODE_FALSE;
    case NT_NODE_EITHER:
        return first == NT_NODE_FALSE ? second : second == NT_NODE_FALSE ? first : id;
    case NT_NODE_GATE: return first == NT_NODE_FALSE ? NT_NODE_NEVER : second;
    case NT_NODE_CARRIED:
        return graph->operands.items[node->first + 1] == id ||
                       (node->is_path && first == NT_NODE_FALSE)
                   ? first
                   : id;
    case NT_NODE_EXIT: {
        const nt_graph_node *running = nt_node_at(graph, node->path);
        return running->same != node->path || b->level < running->level ? second : id;
    }
    default: return first == NT_NODE_FALSE ? first : id;
    }
}

static bool commutes(const nt_graph_node *node) {
    return node->kind == NT_NODE_ALU && nt_info(node->instr)->flags & NT_COMMUTATIVE &&
           !nt_info(node->instr)->src_components[0];
}

uint64_t nt_hash_node(const nt_graph *graph, const nt_graph_node *node, bool loosely) {
    uint64_t hash = nt_hash_combine(node->kind, node->what);
    for (uint32_t i = 0, unordered = commutes(node) ? 2 : 0; i < node->count; i++) {
        const nt_graph_node *src = operand(graph, node, i);
        uint64_t number = loosely && !src->matched ? 0 : src->number;
        hash = i < unordered ? hash + nt_mix(number) : nt_hash_combine(hash, number);
    }
    return nt_mix(hash);
}

/* A carried value has in `bits` what the earlier rounds learnt of its back edge. */
static void number_node(const nt_graph *graph, uint32_t id) {
    nt_graph_node *node = nt_node_at(graph, id);
    node->is_constant = false;
    node->same = id;
    if (node->kind == NT_NODE_CONSTANT)
        make_constant(node, node->bits, (unsigned)node->what);
    else if (node->kind == NT_NODE_ALU)
        fold(graph, node);
    if (node->is_constant || (node->same = reduced(graph, node, id)) != id)
        return;
    node->level = 0;
    for (uint32_t i = 0; i < node->count; i++)
        node->level = NT_MAX(node->level, operand(graph, node, i)->level);
    node->number = nt_hash_node(graph, node, false);
    switch (node->kind) {
    case NT_NODE_CARRIED:
        /* A loop is one deeper than the path into it. */
        node->level = operand(graph, nt_node_at(graph, node->path), 0)->level + 1;
        node->size = NT_MAX(operand(graph, node, 0)->size, operand(graph, node, 1)->size);
        node->number = nt_hash_combine(node->bits + node->level, operand(graph, node, 0)->number);
        break;
    case NT_NODE_EXIT:
        node->level = nt_node_at(graph, node->path)->level - 1;
        node->number = nt_hash_combine(node->number, node->level);
        node->size = operand(graph, node, 1)->size;
        break;
    case NT_NODE_ARM: node->size = operand(graph, node, 0)->size; break;
    case NT_NODE_SELECT:
        node->size = NT_MAX(operand(graph, node, 1)->size, operand(graph, node, 2)->size);
        break;
    case NT_NODE_GUARD:
    case NT_NODE_EITHER: node->size = 1; break;
    default: break;
    }
}

/* Returns how many different carried values there are. */
static uint32_t number_once(nt_graph graphs[2], bool gives_up, nt_sampler *sampler,
                            nt_arena *scratch) {
    nt_map classes = {0};
    nt_arena_reset(scratch);
    if (sampler) {
        sampler->by_key = (nt_map){0};
        nt_map_reserve(scratch, &sampler->by_key, graphs[NT_BEFORE].nodes.count);
    }
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
        const nt_graph *graph = &graphs[side];
        for (uint32_t id = 0; id < graph->nodes.count; id++) {
            number_node(graph, id);
            if (sampler && nt_node_at(graph, id)->same == id)
                nt_sample_node(sampler, graphs, side, id, scratch);
        }
        nt_foreach_item(id, &graph->carried) {
            nt_graph_node *node = nt_node_at(graph, *id);
            if (node->same != *id)
                continue;
            *nt_map_slot(scratch, &classes, node->number) = node;
            node->bits = gives_up ? nt_mix(2 * (uint64_t)*id + side + 1)
                                  : nt_hash_combine(node->number, operand(graph, node, 1)->number);
        }
    }
    return classes.count;
}

/* A carried value is what it was on entry if the back edge brings that or itself, or is never
 * taken. Returns whether any was found to be. */
static bool untie_invariants(const nt_graph *graph) {
    bool found = false;
    for (uint32_t i = graph->carried.count; i--;) {
        uint32_t id = graph->carried.items[i];
        nt_graph_node *node = nt_node_at(graph, id);
        uint64_t back = operand(graph, node, 1)->number;
        node->bits = 0;
        if (node->same != id)
            continue;
        if (nt_node_operand(graph, nt_node_at(graph, node->path), 1) == NT_NODE_FALSE ||
            (!node->is_path && (back == node->number || back == operand(graph, node, 0)->number))) {
            graph->operands.items[node->first + 1] = id;
            found = true;
        }
    }
    return found;
}

void nt_number_graphs(nt_graph graphs[2], nt_sampler *sampler, nt_arena *scratch) {
    uint32_t rounds = sampler ? MAX_SAMPLED_ROUNDS : MAX_ROUNDS;
    for (unsigned attempt = 1;; attempt++) {
        for (uint32_t round = 0, classes = 0; round < rounds; round++) {
            uint32_t earlier = classes;
            /* If they have not settled by the last round, no two are taken for equal in it. */
            if ((classes = number_once(graphs, round + 2 == rounds, sampler, scratch)) == earlier &&
                round + 2 != rounds)
                break;
        }
        if (attempt == MAX_ATTEMPTS)
            return;
        bool found = untie_invariants(&graphs[NT_BEFORE]);
        if (!untie_invariants(&graphs[NT_AFTER]) && !found)
            return;
    }
}
