/* What the parts that build a graph share.
 *
 * The builder runs the shader once, on nodes in place of numbers. All that can be assigned lives in
 * a slot: a component of a phi, a register or a local, and each kind of memory. Every write is
 * logged, so that the builder can walk one arm of an `if`, undo it, walk the other, and join them.
 */
#pragma once

#include "check/graph/graph.h"
#include "ir/query.h"

/* The builder's path after a jump. */
#define NT_NO_PATH UINT32_MAX

enum {
    NT_SLOT_MEMORY, /* all memory that has no slot of its own */
    NT_SLOT_LANES,  /* which lanes have been killed */
    NT_FIRST_FREE_SLOT,
};

typedef struct nt_slot {
    uint32_t node;
    uint32_t depth;       /* of the loop in which it was written */
    uint32_t frame;       /* the serial of the call that it belongs to, or 0 */
    uint32_t stamp, held; /* scratch, for joins */
} nt_slot;

typedef struct nt_slot_value {
    uint32_t slot, node, depth;
} nt_slot_value;

typedef NT_VEC(nt_slot_value) nt_slot_values;

/* One way into a block that has several. */
typedef struct nt_edge {
    uint32_t condition; /* under which it is taken, unless an earlier edge is */
    uint32_t path;
    bool may_be_dead;     /* though the condition is no constant */
    bool returns;         /* out of a loop, so the function's own slots no longer matter */
    const nt_instr *jump; /* the terminator that it starts from */
    nt_slot_values changes;
} nt_edge;

typedef NT_VEC(nt_edge) nt_edges;

typedef struct nt_graph_loop {
    struct nt_graph_loop *outer;
    uint32_t depth, mark;
    nt_slot_values carried;
    nt_map carried_by_slot;
    nt_edges breaks, continues;
    uint32_t running, exit; /* the paths through it, and out of it */
    bool returns, is_closed;
} nt_graph_loop;

typedef struct nt_graph_value {
    uint32_t *nodes;     /* by component; NULL if nothing reaches its definition */
    nt_graph_loop *loop; /* in which the nodes were made */
    bool is_direct;      /* a register that is never indexed or modified */
} nt_graph_value;

/* One inlined call. */
typedef struct nt_graph_frame {
    const nt_function *fn;
    const struct nt_graph_frame *caller;
    const nt_instr *call;
    nt_graph_value *values; /* by id */
    nt_graph_loop *loop;    /* around the call */
    uint32_t serial, depth, mark;
    nt_edges returns;
} nt_graph_frame;

/* How a local variable is reached. */
typedef enum nt_var_reach {
    NT_VAR_DIRECT,  /* by constant paths: each scalar has a slot */
    NT_VAR_INDEXED, /* by loads, stores and copies: it is a memory of its own */
    NT_VAR_ESCAPES, /* it is part of NT_SLOT_MEMORY */
} nt_var_reach;

typedef struct nt_graph_builder {
    nt_graph *graph;
    const nt_graph_options *options;
    nt_arena *arena; /* the graph's */
    nt_arena scratch;
    NT_VEC(nt_slot) slots;
    nt_map slot_by_key;
    nt_slot_values log; /* what the slots held before each write */
    uint32_t stamp;
    uint32_t path;
    uint32_t jumps; /* taken so far, out of what is being walked */
    nt_graph_loop *loop;
    nt_graph_frame *frame;
    uint32_t num_frames;
    uint8_t *reaches;   /* nt_var_reach, by variable */
    uint32_t *ordinals; /* by variable: from 1, in the order of first use */
    uint32_t num_ordinals;
    bool in_preamble;
    uint64_t work;
    bool gave_up;
} nt_graph_builder;

/* ---- Nodes and slots (slots.c) */

/* `node` gives the kind, `what`, the instruction and so on. */
uint32_t nt_add_node(nt_graph_builder *b, nt_graph_node node, const uint32_t *operands,
                     uint32_t count);
uint32_t nt_add_pair(nt_graph_builder *b, nt_graph_node node, uint32_t first, uint32_t second);
/* `arms` are the instructions that deliver the two values. Their nodes come just before it. */
uint32_t nt_add_select(nt_graph_builder *b, const nt_instr *instr, const uint32_t operands[3],
                       const nt_instr *const arms[2]);
uint32_t nt_add_carried(nt_graph_builder *b, nt_graph_loop *loop, uint32_t on_entry);
uint32_t nt_add_exit(nt_graph_builder *b, const nt_graph_loop *loop, uint32_t value);
/* The nodes of an instruction's components, as the current block sees them. */
const uint32_t *nt_nodes_of(nt_graph_builder *b, const nt_graph_frame *frame, const nt_instr *def);
uint32_t *nt_define_nodes(nt_graph_builder *b, const nt_instr *def);

/* `is_local` if it ends with the current call. */
uint32_t nt_slot_for(nt_graph_builder *b, uint64_t key, bool is_local);
uint32_t nt_slot_read(nt_graph_builder *b, uint32_t slot);
void nt_slot_write(nt_graph_builder *b, uint32_t slot, uint32_t node);
/* A mark is the length of the log. */
nt_slot_values nt_changes_since(nt_graph_builder *b, uint32_t mark);
void nt_undo_to(nt_graph_builder *b, uint32_t mark);
/* What the slots hold where the edges meet. They must be as they were where the edges parted. Those
 * that are listed get b->stamp. */
nt_slot_values nt_join_edges(nt_graph_builder *b, const nt_edges *edges, const nt_instr *branch);

/* ---- Instructions (instrs.c) */

void nt_classify_variables(nt_graph_builder *b);
/* Any but a phi, a terminator or a call that can be inlined. */
void nt_build_instr(nt_graph_builder *b, const nt_instr *instr);
void nt_build_effect(nt_graph_builder *b, const nt_instr *instr, uint64_t what,
                     const uint32_t *srcs, uint32_t count);
