/* The generator's state.
 *
 * It writes SSA directly, in source order. Operands come from a stack of the values that dominate
 * the cursor, and from a few slots, which are assigned like variables: each edge carries a copy of
 * the slots, and phis are made where copies that differ meet.
 *
 * Integers and floats never share bits, so no NaN's payload can be seen. Floats are exact, except
 * inside a "loose" expression or a shape (aims/shapes.c), whose result is stored.
 *
 * C leaves the order of arguments open, so no call may have two that draw random numbers. */
#pragma once

#include "ir/builder.h"
#include "triage/generate/generate.h"

enum { NT_GEN_SLOTS = 8, NT_GEN_OUTPUTS = 8, NT_GEN_FLOAT_OUTPUTS = 2 };
enum { NT_GEN_MIXED_FLAGS = 1 << 15 };
/* The bindings of the storage buffers; see effects.c. */
enum { NT_GEN_RESULTS, NT_GEN_WORKING, NT_GEN_READ_ONLY, NT_GEN_TOTAL, NT_GEN_FREE_BINDING };

/* Booleans are integers of one bit. */
typedef struct nt_gen_type {
    bool is_float;
    uint8_t bits;
} nt_gen_type;

#define NT_GEN_BOOL ((nt_gen_type){false, 1})
#define NT_GEN_INT ((nt_gen_type){false, 32})
#define NT_GEN_FLOAT ((nt_gen_type){true, 32})

typedef struct nt_gen_value {
    nt_instr *def;
    bool is_float;
    bool draw_wide; /* a hint only: nothing's validity rests on it */
} nt_gen_value;

typedef struct nt_gen_slots {
    nt_gen_value at[NT_GEN_SLOTS];
} nt_gen_slots;

typedef struct nt_gen_edge {
    nt_instr *jump;
    nt_gen_slots slots;
} nt_gen_edge;

typedef NT_VEC(nt_gen_edge) nt_gen_edges;

typedef struct nt_gen_loop {
    nt_gen_edges breaks, continues;
    bool may_continue;
    nt_instr *index; /* a counter that stays below 4, or NULL */
    /* What nt_gen_end_loop needs. */
    nt_loop *loop;
    struct nt_gen_loop *outer;
    nt_instr *entry;
    nt_gen_slots phis;
    uint32_t num_values;
} nt_gen_loop;

typedef struct nt_generator nt_generator;

/* One kind of statement. A list of them ends with a zeroed row. */
typedef struct nt_gen_statement {
    void (*write)(nt_generator *g);
    unsigned weight; /* at most 16 */
} nt_gen_statement;

/* A generator of the shapes that one family of passes looks for. */
typedef struct nt_gen_aim {
    const nt_gen_statement *statements;
    /* Either may be NULL. They run before the first statement and after the last. */
    void (*begin)(nt_generator *g);
    void (*end)(nt_generator *g);
    unsigned nesting; /* one statement in this many is an if, and one in twice as many a loop */
    unsigned lanes;   /* in the workgroup */
    unsigned size;    /* the usual number of instructions */
    nt_stage stage;
} nt_gen_aim;

struct nt_generator {
    const nt_gen_request *request;
    const nt_gen_aim *aim; /* NULL for the general mix */
    void *aim_state;
    /* Values that are still to be observed. Their loads and their uses end up far apart. */
    NT_VEC(nt_gen_value) pending;
    unsigned fp_flags; /* of the shapes; NT_GEN_MIXED_FLAGS for other ones on each instruction */
    bool lowered_io;

    nt_rng rng;
    nt_arena arena;
    nt_shader *shader;
    /* Each shader leaves out some kinds of statement and some sizes, which packs the others more
     * densely (Groce et al., "Swarm Testing", ISSTA 2012). */
    uint64_t omitted;
    unsigned sizes;
    unsigned num_slots;
    nt_var *outputs[NT_GEN_OUTPUTS], *inputs[2], *table;
    NT_VEC(nt_function *) callees;
    unsigned num_stores;

    /* Of the function being written. */
    nt_builder b;
    NT_VEC(nt_gen_value) values;
    nt_gen_slots slots;
    nt_instr *lane;   /* differs between invocations */
    nt_instr *region; /* the offset of this invocation's part of the output buffer */
    nt_instr *result; /* a callee's deref to write before it returns */
    nt_instr *reg;
    NT_VEC(nt_var *) locals;
    nt_gen_loop *loop;
    unsigned depth, loop_depth, num_exits;
    bool in_continue;
    bool partial; /* some invocations may have left, so barriers and derivatives are over */

    /* Of the expression being written. */
    bool draw_wide, loose;
};

static inline unsigned nt_gen_below(nt_generator *g, unsigned bound) {
    return nt_rng_below(&g->rng, bound);
}

static inline bool nt_gen_one_in(nt_generator *g, unsigned n) {
    return nt_gen_below(g, n) == 0;
}

#define nt_gen_pick(g, array) ((array)[nt_gen_below(g, NT_COUNT(array))])

static inline nt_gen_type nt_gen_type_of(nt_gen_value value) {
    return (nt_gen_type){value.is_float, value.def->bit_size};
}

static inline bool nt_gen_is_fragment(const nt_generator *g) {
    return g->shader->info.stage == NT_STAGE_FRAGMENT;
}

static inline bool nt_gen_is_compute(const nt_generator *g) {
    return g->shader->info.stage == NT_STAGE_COMPUTE;
}

static inline bool nt_gen_avoids(const nt_generator *g, nt_traits traits) {
    return (g->request->avoid | nt_traits_lacking_in(g->request->releases)) & traits;
}

static inline bool nt_gen_has_op(const nt_generator *g, nt_op op) {
    nt_releases releases = g->request->releases ?: NT_DEFAULT_RELEASES;
    return nt_op_row(op, releases)->releases & releases;
}

/* Whether every invocation gets here, and gets here together. */
static inline bool nt_gen_all_are_here(const nt_generator *g) {
    return g->b.fn->is_entrypoint && !g->depth && !g->partial;
}

static inline nt_instr *nt_gen_number(nt_generator *g, int64_t value) {
    return nt_build_int(&g->b, value, 32);
}

/* `op` of `x` and a constant of its size. */
static inline nt_instr *nt_gen_with_int(nt_generator *g, nt_op op, nt_instr *x, int64_t constant) {
    return nt_build2(&g->b, op, x, nt_build_int(&g->b, constant, x->bit_size));
}

/* ---- opcodes.c */

/* One that can give `type`. */
const nt_op_info *nt_gen_choose_op(nt_generator *g, nt_gen_type type);

/* Whether a front end makes the opcode with operands of that size. The validator allows more, on
 * which no pass has to be right. */
bool nt_gen_is_made_at(const nt_op_info *info, unsigned bits);

/* ---- expressions.c */

nt_gen_type nt_gen_any_type(nt_generator *g);
unsigned nt_gen_any_width(nt_generator *g);
nt_instr *nt_gen_constant(nt_generator *g, nt_gen_type type, unsigned width);
/* `def` through a random swizzle, which is often the identity. */
nt_alu_src nt_gen_swizzled(nt_generator *g, nt_instr *def, unsigned channels);
/* A tree of up to `depth` levels of ALU instructions. */
nt_instr *nt_gen_expr(nt_generator *g, nt_gen_type type, unsigned width, unsigned depth);
/* The same, made of draw-wide values only if `draw_wide`. */
nt_gen_value nt_gen_compute(nt_generator *g, nt_gen_type type, unsigned width, bool draw_wide);
/* Makes a value available as an operand, and often puts it in a slot of its shape. */
void nt_gen_offer(nt_generator *g, nt_gen_value value);

/* ---- effects.c */

void nt_gen_declare_interface(nt_generator *g);
/* A workgroup barrier that orders the memory of `modes`. */
nt_instr *nt_gen_barrier(nt_generator *g, unsigned modes);
/* Starts a function: the lane, the locals and the register. */
void nt_gen_prologue(nt_generator *g);
/* A value that the shader cannot predict; not for booleans. */
nt_instr *nt_gen_input(nt_generator *g, nt_gen_type type, unsigned width);
/* Writes a value where the checker sees it. */
void nt_gen_observe(nt_generator *g, nt_gen_value value);
/* A load that is in bounds only where `*guard`, made now, holds; nt_gen_guarded_load makes it. */
nt_instr *nt_gen_unchecked_address(nt_generator *g, nt_instr **guard);
nt_instr *nt_gen_guarded_load(nt_generator *g, nt_instr *address);
/* Statements. Each does nothing where it would not be legal. */
void nt_gen_access_buffer(nt_generator *g);
void nt_gen_access_local(nt_generator *g);
void nt_gen_access_register(nt_generator *g);
void nt_gen_access_shared(nt_generator *g);
void nt_gen_cross_lanes(nt_generator *g);
void nt_gen_sample(nt_generator *g);
void nt_gen_discard(nt_generator *g);

/* ---- varyings.c: the inputs and outputs of the stages that are not compute. */

void nt_gen_declare_varyings(nt_generator *g);
/* Has 32 bits and at least `width` components. */
nt_instr *nt_gen_read_varying(nt_generator *g, bool is_float, unsigned width);
/* The components from `first` on go to the next output of their kind. */
void nt_gen_write_varying(nt_generator *g, nt_gen_value value, unsigned first);

/* ---- statements.c */

/* Fills the body of `fn` with about `size` instructions. */
void nt_gen_function(nt_generator *g, nt_function *fn, uint32_t size);
