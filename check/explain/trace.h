/* What the parts of the explanation share: a record of every value that the two shaders compute on
 * the failing input, and a few samples of each value on other inputs.
 *
 * The record says which values differ. The samples say which values are meant to be the same, for
 * the shaders' numbers and even their operations need not match. */
#pragma once

#include "check/checker.h"
#include "check/explain/explanation.h"

/* So many invocations of each run are sampled. The first run is the failing one. */
enum { NT_SAMPLED_LANES = 4, NT_SAMPLED_RUNS = 9, NT_SAMPLES = NT_SAMPLED_LANES * NT_SAMPLED_RUNS };
#define NT_NO_EVENT UINT32_MAX

/* One component of a value. */
typedef struct nt_traced_scalar {
    uint32_t first[NT_SAMPLES], last[NT_SAMPLES]; /* hashes of what it was, where it ran */
    uint32_t class;                               /* as in nt_traced_value */
    bool is_surplus; /* its class has more members in its own shader than in the other */
    bool varies, is_float;
} nt_traced_scalar;

/* An operand. A deref stands for the indices along its chain. */
typedef struct nt_traced_operand {
    const nt_use *use;
    struct nt_site *site; /* NULL if its value is not traced */
} nt_traced_operand;

/* An instruction that has a result or an effect. */
typedef struct nt_site {
    const nt_instr *instr;
    nt_traced_scalar *scalars;
    NT_VEC(nt_traced_operand) operands;
    uint32_t runs[NT_SAMPLES]; /* how often it ran */
    uint64_t sampled;          /* a bit for each sample in which it did */
    uint32_t *latest;          /* by invocation, its last event plus one */
} nt_site;

/* One execution of an instruction by one invocation, on the failing input. */
typedef struct nt_event {
    nt_site *site;
    uint32_t invocation; /* counted from the launch's first */
    uint32_t turn;       /* how often it had run the instruction before */
    uint32_t values;     /* where its components start among the trace's values */
    uint32_t sources;    /* where the events of its operands start among the trace's sources */
} nt_event;

typedef struct nt_trace {
    nt_arena *arena;
    NT_VEC(nt_site *) sites;
    nt_map site_by_instr;
    NT_VEC(nt_site *) conditions; /* of the branches, in their order */
    NT_VEC(nt_event) events;
    NT_VEC(nt_exec_value) values;
    NT_VEC(uint32_t) sources;
    uint32_t invocations;
    uint32_t run; /* 0 while the events are recorded */
    bool overflowed;
} nt_trace;

/* One component of one event. */
typedef struct nt_moment {
    uint32_t event;
    uint8_t component;
} nt_moment;

static inline const nt_event *nt_event_at(const nt_trace *trace, nt_moment moment) {
    return &trace->events.items[moment.event];
}

static inline const nt_instr *nt_instr_at(const nt_trace *trace, nt_moment moment) {
    return nt_event_at(trace, moment)->site->instr;
}

static inline nt_exec_value nt_value_at(const nt_trace *trace, nt_moment moment) {
    return trace->values.items[nt_event_at(trace, moment)->values + moment.component];
}

static inline nt_traced_scalar *nt_scalar_at(const nt_trace *trace, nt_moment moment) {
    return &nt_event_at(trace, moment)->site->scalars[moment.component];
}

/* Sets the result's explanation, if the failing run is short enough to be recorded. Nothing more
 * can be asked of the checker afterwards. */
void nt_explain(nt_checker *c, nt_check_result *result);

/* ---- record.c. */

/* Runs the checker's present input. False if that cannot be traced. */
bool nt_record_failure(nt_checker *c, nt_trace traces[2]);
/* Samples that run, with `invocation` among those chosen, and then others. */
void nt_record_samples(nt_checker *c, nt_trace traces[2], uint32_t invocation);

/* ---- classes.c */

void nt_find_classes(nt_trace traces[2]);
/* In how many samples the two agree; 0 if that could be chance. */
unsigned nt_count_agreements(const nt_site *a, unsigned a_component, const nt_site *b,
                             unsigned b_component);
/* Whether two instructions do the same with their operands. */
bool nt_same_operation(const nt_instr *a, const nt_instr *b);

/* ---- moments.c */

typedef struct nt_moments {
    nt_moment items[4 * NT_MAX_COMPONENTS];
    uint32_t count;
} nt_moments;

/* What operand `index` of the event's site read, for one component of the result. */
nt_moments nt_operand_moments(const nt_trace *trace, nt_moment moment, unsigned index);
/* All that it read. Of a select, that is the condition and the chosen value. */
nt_moments nt_direct_inputs(const nt_trace *trace, nt_moment moment);
/* The same, past moves and vectors. */
nt_moments nt_inputs_of_moment(const nt_trace *trace, nt_moment moment);
nt_moment nt_skip_moves(const nt_trace *trace, nt_moment moment);
/* The value that a phi, a select or a load only hands on; else its event is NT_NO_EVENT. */
nt_moment nt_handed_on(const nt_trace *trace, nt_moment moment);
/* Whether it loads or stores what only its own invocation can see. */
bool nt_is_private_access(const nt_instr *access);
/* The position, among the operands of a site, of the value that it stores. */
unsigned nt_site_stored_operand(const nt_site *store);

/* ---- walk.c */

/* A moment of each side; one event may be NT_NO_EVENT. */
typedef struct nt_moment_pair {
    nt_moment at[2];
} nt_moment_pair;

typedef NT_VEC(nt_moment_pair) nt_moment_path;

bool nt_moments_agree(const nt_trace traces[2], nt_moment_pair pair);
/* Whether the other shader computes this very value too, so that it is right in itself. */
bool nt_is_shared(const nt_trace traces[2], unsigned side, nt_moment moment);
/* Appends `start`, and then each earlier wrong value that explains the last. */
void nt_walk_back(const nt_trace traces[2], nt_moment_pair start, nt_moment_path *path);

/* ---- start.c */

/* The invocation that made the difference. */
uint32_t nt_find_invocation(const nt_checker *c, const nt_trace traces[2]);
/* Where to walk back from. False if there is no such place. */
bool nt_find_last_wrong(const nt_difference *finding, const nt_trace traces[2], uint32_t invocation,
                        nt_moment_pair *start);
