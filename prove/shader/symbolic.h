/* Runs one invocation of a shader on unknown inputs, and so turns it into terms.
 *
 * Both arms of an `if` are walked, and their states are merged by its condition. Calls are walked
 * in place, and loops are unrolled. What the walk cannot express is refused, never guessed. */
#pragma once

#include "ir/query.h"
#include "prove/shader/term.h"

/* One component, with what is undefined about it.
 *
 * An undefined value is any value, so BEFORE may have whichever suits AFTER. But `iand(undef, 0)`
 * is 0, so that freedom ends at the first operation, and only `undefined` grants it. A result that
 * is computed from one is `tainted`, and is an unknown function of its operands' bits: it agrees
 * only with the same computation on the other side. */
typedef struct nt_symbol {
    nt_term bits, undefined,
        tainted; /* the last two are conditions, and the first implies the second */
} nt_symbol;

/* What can change as the shader runs: a component of a register, of a local or of an output, the
 * value that a phi is about to take, and memory as a whole. */
typedef struct nt_state_cell {
    uint64_t key; /* the same in both shaders, for an output */
    nt_symbol first;
    bool is_output;
} nt_state_cell;

enum { NT_CELL_MEMORY, NT_CELL_KILLED };

/* One way through the shader, or several merged. Zeroed is one that cannot be taken. */
typedef struct nt_path {
    nt_term guard;
    nt_term guard_tainted;
    NT_VEC(nt_symbol) cells; /* those past the end, or without bits, hold their first value */
} nt_path;

/* An operation that is not harmless merely because its result is unused: a load may fault or claim
 * an alignment, and a derivative needs its neighbours. AFTER may do only what BEFORE did. */
typedef struct nt_guarded_use {
    nt_term what, guard;
    bool is_derivative;
} nt_guarded_use;

/* A read of the outside, for turning a model into an input. `operands` are the first components of
 * the values that its address is made from, derefs and descriptors included. */
typedef struct nt_symbolic_read {
    const nt_instr *instr;
    nt_term values[NT_MAX_COMPONENTS];
    NT_VEC(const nt_instr *) operands;
    NT_VEC(nt_term) operand_values;
} nt_symbolic_read;

typedef struct nt_call_frame {
    const nt_symbol **arguments; /* of the call, if there is one */
    const nt_instr *call;
    uint64_t key;
    unsigned depth;
    nt_symbol **values; /* by id */
    bool *leaves_loop;  /* by id: it is used after its loop, and so has a cell */
    nt_path returned, *broken, *continued;
} nt_call_frame;

typedef struct nt_walk {
    nt_terms *terms;
    nt_shader *shader;
    const char *refusal; /* what is out of reach, or NULL */
    const nt_instr *instr;
    uint64_t work, num_frames, num_exits;
    uint32_t stored_bytes;
    nt_call_frame *frame;
    nt_path path, ended;
    nt_map cell_by_key, reads_of_memory;
    NT_VEC(nt_state_cell) cells;
    uint8_t output_forms; /* a bit for variables, and one for store_output */

    /* Conditions. */
    nt_term unfinished;    /* a loop goes on past the bound */
    nt_term out_of_bounds; /* a store misses its array */
    nt_term strays;        /* a branch depends on something undefined */
    NT_VEC(nt_guarded_use) uses;
    NT_VEC(nt_symbolic_read *) reads;
} nt_walk;

/* ---- flow.c */

/* Leaves the end of the invocation in w->path, unless there is a refusal. */
void nt_walk_shader(nt_walk *w);
void nt_walk_refuse(nt_walk *w, const char *what);
/* The components of a value that the current instruction uses. */
const nt_symbol *nt_walk_value(nt_walk *w, const nt_instr *def);
/* Ends the invocation where the condition holds. */
void nt_walk_kill(nt_walk *w, nt_symbol condition);

/* ---- symbol.c */

nt_symbol nt_symbol_of(nt_terms *t, nt_term bits);
nt_symbol nt_symbol_undefined(nt_terms *t, unsigned size);
nt_symbol nt_symbol_select(nt_terms *t, nt_symbol condition, nt_symbol yes, nt_symbol no);
nt_symbol nt_symbol_apply(nt_terms *t, uint64_t key, unsigned size, const nt_symbol *args,
                          uint32_t count);
/* An integer opcode of one or two operands. */
nt_symbol nt_symbol_integer(nt_terms *t, nt_op op, nt_symbol a, nt_symbol b);
void nt_walk_alu(nt_walk *w, nt_symbol *result);

/* ---- cells.c */

/* The number of the cell, which is made if it is new. */
uint32_t nt_cell_for(nt_walk *w, nt_state_cell model);
nt_symbol nt_path_get(const nt_walk *w, const nt_path *path, uint32_t cell);
void nt_path_set(nt_walk *w, nt_path *path, uint32_t cell, nt_symbol value);
void nt_walk_deref(nt_walk *w, nt_symbol *result);
/* False if the intrinsic is no access to a register, a local variable or an output. */
bool nt_walk_cell_access(nt_walk *w, nt_symbol *result);

/* ---- operations.c */

/* Of all the indices of an intrinsic but those two. */
uint64_t nt_hash_indices(const nt_instr *instr, nt_index_key left_out, nt_index_key also_left_out);
/* Any other intrinsic, and texture operations. */
void nt_walk_operation(nt_walk *w, nt_symbol *result);
/* Keeps the instruction for nt_walk.reads, with its result. */
void nt_note_read(nt_walk *w, const nt_symbol *result);
/* Adds to nt_walk.uses. A load that may be speculated has no guard to keep to. */
void nt_note_access(nt_walk *w, nt_term what);

/* ---- memory.c */

/* False if the intrinsic is no plain load or store at a byte offset. */
bool nt_walk_byte_access(nt_walk *w, nt_symbol *result);
/* The condition that the memory that `after` leaves is not one that `before` allows. */
nt_term nt_memory_differs(nt_walk *before, nt_walk *after);

/* ---- refine.c */

/* The condition that `after` is not among the values that `before` allows. */
nt_term nt_symbol_differs(nt_terms *t, nt_symbol before, nt_symbol after);
/* Likewise for whole invocations, on inputs for which every loop ends within the bound. */
nt_term nt_walks_differ(nt_walk *before, nt_walk *after);
/* The condition that something undefined decides what the invocation does. */
nt_term nt_walk_is_tainted(nt_walk *w);
