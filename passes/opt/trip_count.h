/* Finds how often a loop goes round, by running the part of it that is known at compile time. */
#pragma once

#include "passes/pass.h"

typedef struct nt_trips {
    /* The arm, of an if directly in the body, that ends the loop if nothing else has before. NULL
     * when the body itself ends in a break. */
    nt_cf_list *exit_arm;
    uint32_t count; /* how often the back edge is taken before that */
    bool is_bound;  /* the exit may also be taken on an earlier trip */
} nt_trips;

typedef enum nt_trips_result {
    NT_TRIPS_FOUND,
    NT_TRIPS_UNKNOWN,
    NT_TRIPS_TOO_MANY
} nt_trips_result;

/* The loop has no continue and no continue construct. `values` is an array by id that is all NULL
 * before and after; a pass shares it among its loops. */
nt_trips_result nt_count_trips(const nt_loop *loop, uint32_t most, const uint64_t **values,
                               nt_trips *trips);

/* The most trips before that arm is taken, if its condition compares a rising counter with a
 * limit (trip_bound.c). */
bool nt_bound_trips(const nt_loop *loop, const nt_cf_list *exit_arm, uint64_t *trips);
