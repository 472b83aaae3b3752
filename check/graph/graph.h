/* A shader as a graph of scalar values, numbered so that equal numbers mean equal values.
 *
 * Moves, vectors, phis, registers, calls and directly addressed locals leave no trace in it, and
 * neither does the place of a pure instruction. An `if` becomes a select for each value that it
 * changes. A loop becomes a carried value for each that it reads, and an exit value for each that
 * outlives it: the gated form of Tate et al., "Equality Saturation", POPL 2009. Memory is a value
 * too: each side effect takes the memory before it and gives the memory after it.
 *
 * The checker asks three things of two such graphs: whether they end in the same memory, so that
 * nothing need be run; if not, which nodes changed; and what a node can reach. */
#pragma once

#include "ir/ir.h"

typedef enum nt_graph_node_kind {
    NT_NODE_PLAIN, /* a function of its operands */
    NT_NODE_CONSTANT,
    NT_NODE_ALU,
    NT_NODE_LANES,   /* it also reads its operands in other lanes */
    NT_NODE_EFFECT,  /* memory, operands: the memory after the instruction */
    NT_NODE_STORED,  /* one component on its way into an effect */
    NT_NODE_SELECT,  /* condition, arm if true, arm if false */
    NT_NODE_ARM,     /* a value on its way into a select */
    NT_NODE_GUARD,   /* path, condition: that path goes on, and the condition equals `component` */
    NT_NODE_EITHER,  /* path, path */
    NT_NODE_GATE,    /* path, value: the value, or NT_NODE_NEVER if the path is false */
    NT_NODE_CARRIED, /* the value on entry to a loop, the value on its back edge */
    NT_NODE_EXIT,    /* the path that leaves a loop, a value in the loop */
    NT_NODE_LOOP,    /* the path through a loop, the path that leaves it: whether it ends */
    NT_NODE_ACCESS,  /* path, kills, address: whether an access stays in bounds, even if it is dead
                      */
} nt_graph_node_kind;

/* Nodes that every graph has. A path is a boolean: whether control gets there. */
enum {
    NT_NODE_UNDEF,
    NT_NODE_NEVER, /* what an edge delivers that is never taken */
    NT_NODE_START, /* memory before any effect */
    NT_NODE_FALSE,
    NT_NODE_TRUE,
    NT_FIRST_FREE_NODE,
};

typedef struct nt_graph_node {
    uint64_t what;         /* a hash of all but its operands */
    uint64_t number;       /* and with them */
    uint64_t bits;         /* of a constant */
    const nt_instr *instr; /* that must run for it to be computed; may be NULL */
    uint32_t first, count; /* of nt_graph.operands, which precede it but for a back edge */
    uint32_t path;         /* on which it runs, or through its loop; no part of its number */
    uint32_t same;         /* the node that it reduces to, or itself */
    uint32_t leader;       /* the first live node with its number */
    uint16_t level;        /* the depth of the innermost loop in which it varies */
    uint8_t kind, component;
    uint8_t size; /* in bits; 0 for memory and for what is undefined */
    bool is_constant, is_path;
    bool is_private; /* an effect on memory that only this invocation sees */
    bool live;       /* it can reach a side effect, or a hazard of the second graph */
    bool matched;    /* the other graph has its number */
    bool changed;    /* it is live and unmatched, and not just because its operands are */
} nt_graph_node;

typedef NT_VEC(uint32_t) nt_node_ids;

/* Zeroed is empty. */
typedef struct nt_graph {
    const nt_shader *shader;
    NT_VEC(nt_graph_node) nodes;
    nt_node_ids operands, carried;
    nt_node_ids hazards; /* the loops and accesses, which may hang or fault */
    uint32_t memory;     /* at the end of the shader */
    /* The shader has gotos or recursion, or is too large. Each instruction is then an effect that
     * stands for its own text, and its operands are not followed. */
    bool is_flat;
    uint32_t subgroup_size, num_subgroups; /* for samples, if the launch fixes them; else 0 */
    bool is_sampled;                       /* a copy that nt_graphs_sample made */
    nt_map live_instrs;                    /* by nt_live_key; arithmetic is left out */
} nt_graph;

typedef struct nt_graph_options {
    /* A load from a buffer and a store to a local array may fault, so their paths matter. */
    bool loads_may_fault;
    /* A driver chooses the unit of a preamble's `base`, so two of its values may overlap. */
    bool preamble_may_overlap;
    bool keeps_ids;     /* of variables: one shader is an edited clone of the other */
    const nt_map *kept; /* by address, the instructions whose results count as outputs */
} nt_graph_options;

/* The graph lives in `arena`. */
void nt_graph_build(nt_graph *graph, const nt_shader *shader, const nt_graph_options *options,
                    nt_arena *arena);

/* Numbers two graphs together, and marks their nodes. True if the second surely does what the
 * first does. */
bool nt_graphs_match(nt_graph graphs[2], nt_arena *arena);

/* Numbers copies of two graphs that have been matched, by the values that their nodes take on
 * samples (samples.h). In the copies, arithmetic counts as changed only if that shows in a use of
 * it. False if the graphs are too large. */
bool nt_graphs_sample(const nt_graph graphs[2], nt_graph copies[2], bool *alike, nt_arena *arena);

static inline nt_graph_node *nt_node_at(const nt_graph *graph, uint32_t id) {
    return &graph->nodes.items[id];
}

/* What operand `i` reduces to. */
static inline uint32_t nt_node_operand(const nt_graph *graph, const nt_graph_node *node,
                                       uint32_t i) {
    return nt_node_at(graph, graph->operands.items[node->first + i])->same;
}

/* All derefs of one variable count as one. */
static inline uintptr_t nt_live_key(const nt_instr *instr) {
    return instr->op == NT_OP_deref_var ? (uintptr_t)nt_as_deref(instr)->var : (uintptr_t)instr;
}

static inline bool nt_is_live(const nt_graph *graph, const nt_instr *instr) {
    return nt_is_alu(instr) || nt_map_get(&graph->live_instrs, nt_live_key(instr));
}

static inline bool nt_has_effects(const nt_graph *graph) {
    return nt_node_at(graph, graph->memory)->same != NT_NODE_START;
}

/* ---- About one instruction (identity.c) */

/* A hash of all that can change what it does, but for its operands. */
uint64_t nt_instr_identity(const nt_shader *shader, const nt_instr *instr);
uint64_t nt_var_identity(const nt_var *var);
bool nt_is_kill(const nt_instr *instr);
bool nt_stores_output(const nt_instr *instr);
/* The operand that a store writes, or -1. */
int nt_stored_operand(const nt_instr *instr);
