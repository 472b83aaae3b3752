/* Passes that are wrong on purpose, each as a real compiler once was or easily could be. They show
 * that nir-fuzz, nir-bisect and nir-reduce find, name and shrink such faults. */
#pragma once

#include "passes/pass.h"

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
    X(endless_rule, "endless-rule", "A constant moves to the right, even past another")            \
    X(preamble_guard, "preamble-guard", "A guarded load moves to the preamble")                    \
    X(preamble_offsets, "preamble-offsets", "Offsets are counted in another unit than sizes")

#define DECLARE(id, name, summary) nt_status plant_##id(nt_pass_ctx *ctx, nt_function *fn);
PLANTED_FAULTS(DECLARE)
#undef DECLARE
