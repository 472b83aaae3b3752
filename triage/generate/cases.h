/* The cases of a fuzzing campaign, and the feedback that steers it.
 *
 * The first cases are a survey, in a few rounds. After each round, the aims that made a pass fire
 * are favoured for that pass. Every shard runs the passes on the whole survey, so all learn the
 * same, and a case follows from the campaign's flags and its own number alone. */
#pragma once

#include "triage/generate/pass_table.h"
#include "triage/harness/failure.h"

/* A bit for each pass of the plan. */
typedef struct nt_fuzz_firing {
    uint64_t ran[NT_FUZZ_MAX_PASSES / 64], fired[NT_FUZZ_MAX_PASSES / 64];
} nt_fuzz_firing;

typedef struct nt_fuzz_count {
    uint64_t ran, fired; /* in how many shaders */
} nt_fuzz_count;

typedef struct nt_fuzz_stats {
    nt_fuzz_count total; /* over this shard's cases */
    nt_fuzz_count surveyed[NT_NUM_AIMS];
    /* What the last round made of those: how often it fires, in 256ths, and how often to choose. */
    uint32_t rate[NT_NUM_AIMS], affinity[NT_NUM_AIMS];
} nt_fuzz_stats;

typedef struct nt_fuzz_plan {
    /* Set by the caller. */
    uint64_t seed;
    const nt_registry *registry;
    nt_gen_request shaders; /* what all have in common; a size of 0 varies */
    uint32_t aims;          /* a bit for each that may be used; 0 for all */
    nt_fuzz_passes
        passes;           /* to choose from, or the table in which to look up those of `pipeline` */
    const char *pipeline; /* the user's, or NULL for random ones */
    nt_span drivers;      /* a pattern for the name of a set of compiler options; may be empty */

    nt_fuzz_stats *stats; /* by pass */
} nt_fuzz_plan;

typedef struct nt_fuzz_case {
    nt_gen_request request;
    nt_shader *shader; /* NULL if it would break an assumption of the user's pipeline */
    nt_buf pipeline;
    nt_buf driver, options; /* `field=value;` for each */
} nt_fuzz_case;

/* Leaves in `passes` those of `pipeline`, the parsed form of plan->pipeline, or without one those
 * that the registry can run. */
void nt_plan_start(nt_fuzz_plan *plan, const nt_pipeline *pipeline, nt_arena *arena);
/* The number of the first case after the round that holds `number`; UINT64_MAX after the survey. */
uint64_t nt_plan_round_end(uint64_t number);
/* To be called when all cases of a round have been counted, and no other has been made. */
void nt_plan_learn(nt_fuzz_plan *plan);

nt_fuzz_case nt_plan_case(const nt_fuzz_plan *plan, uint64_t number);
void nt_fuzz_case_free(nt_fuzz_case *made);

bool nt_plan_is_mesa_pass(const nt_fuzz_plan *plan, const char *name);
/* Whether the failure is no finding: Mesa could not take the shader, or the pass means to do it. */
bool nt_plan_excuses(const nt_fuzz_plan *plan, const nt_failure *failure);
void nt_plan_note_step(const nt_fuzz_plan *plan, const char *pass, bool fired,
                       nt_fuzz_firing *firing);
/* `is_own` is false for a case of the survey that belongs to another shard. */
void nt_plan_count(nt_fuzz_plan *plan, nt_aim aim, const nt_fuzz_firing *steps,
                   const nt_failure *failure, bool is_own);
/* A table of the counts, with a warning line for the passes that never fired. */
void nt_plan_describe(const nt_fuzz_plan *plan, nt_buf *out);
/* The same, as the member `passes` of a JSON object. */
void nt_plan_json(const nt_fuzz_plan *plan, nt_buf *out);
