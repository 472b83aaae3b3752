/* Passes that are wrong on purpose, each as a real compiler once was or easily could be. They show
 * that nir-fuzz, nir-bisect and nir-reduce find, name and shrink such faults. They use the public
 * API as any plugin does. */
#pragma once

#include <nirtext/nirtext.h>
#include <string.h>

/* The pass `bad-NAME` is the function plant_NAME, with `-` for `_`. */
#define PLANTED_FAULTS(X)                                                                          \
    X(swap, "swap", "The copies of an edge run in sequence")                                       \
    X(lost_copy, "lost-copy", "Users of a phi read its register after the next store")             \
    X(register_size, "register-size", "Registers always have 32 bits")                             \
    X(store_between_phis, "store-between-phis", "The store of a phi comes right after it")         \
    X(zero_trips, "zero-trips", "A load leaves a loop that may not run it")                        \
    X(written_memory, "written-memory", "A load leaves a loop that writes its register")           \
    X(cross_lane, "cross-lane", "A subgroup operation leaves its loop")                            \
    X(both_loops, "both-loops", "What is invariant in the inner loop leaves the outer one too")    \
    X(source_order, "source-order", "A select's operands follow the phi's list")                   \
    X(bounds_check, "bounds-check", "A guarded load is flattened")                                 \
    X(side_effect, "side-effect", "A store is flattened")                                          \
    X(vector_phi, "vector-phi", "The condition of a vector select is not splat")                   \
    X(one_source, "one-source", "A phi after an if is taken to have two operands")                 \
    X(remainder, "remainder", "imod by a negative power of two becomes ior")                       \
    X(shift_sum, "shift-sum", "The counts of two shifts are added")                                \
    X(signed_zero, "signed-zero", "An exact addition of +0 is dropped")                            \
    X(endless_rule, "endless-rule", "A constant moves to the right, even past another")

/* These take the whole shader. */
#define PLANTED_SHADER_FAULTS(X)                                                                   \
    X(preamble_guard, "preamble-guard", "A guarded load moves to the preamble")                    \
    X(preamble_offsets, "preamble-offsets", "Offsets are counted in another unit than sizes")

#define DECLARE(id, name, summary) nt_result plant_##id(nt_pass_ctx *pass, nt_function *fn);
PLANTED_FAULTS(DECLARE)
#undef DECLARE
#define DECLARE(id, name, summary) nt_result plant_##id(nt_pass_ctx *pass, nt_shader *shader);
PLANTED_SHADER_FAULTS(DECLARE)
#undef DECLARE

#define OPERANDS(...)                                                                              \
    (nt_instr *[]){__VA_ARGS__}, sizeof((nt_instr *[]){__VA_ARGS__}) / sizeof(nt_instr *)

#define EACH_BLOCK(block, fn)                                                                      \
    for (nt_block *block = nt_function_get_first_block(fn); block; block = nt_block_get_next(block))
/* But the terminator. The instruction may be moved or removed. */
#define EACH_INSTR(instr, block)                                                                   \
    for (nt_instr *instr = nt_block_get_first_instr(block), *instr##_next;                         \
         (instr##_next = nt_instr_get_next(instr)); instr = instr##_next)

static inline bool is_op(const nt_instr *instr, const char *op) {
    return strcmp(nt_instr_get_op(instr), op) == 0;
}

static inline void replace(nt_instr *instr, nt_instr *with) {
    nt_instr_replace_uses(instr, with);
    nt_instr_remove(instr);
}

/* Moves `instr` to straight after `at`, even among phis. */
void force_after(nt_instr *at, nt_instr *instr);
