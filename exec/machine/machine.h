/* Runs a program over one workgroup, or over one batch of vertices or fragments.
 *
 * Invocations are the lanes of waves, and a micro-operation works on a whole wave under a mask.
 * Each block collects the lanes that wait for it, and the earliest waiting block always runs next;
 * as blocks are in source order, lanes meet again after each if and each loop.
 *
 * A strand is the lanes that run together as far as their next barrier: a whole wave, or, on the
 * serial schedule, the least that the program allows. Strands that keep to words of their own give
 * the same in any order, so a tracked run may overlap them, and give up if two collide. */
#pragma once

#include "exec/decode/program.h"

enum { NT_MAX_LANES = 64, NT_LANE_GROUP = 8, NT_QUAD = 4, NT_MAX_INVOCATIONS = 4096 };

/* In units of nt_machine.work. */
enum { NT_WORD_COST = 4, NT_TEXTURE_COST = 16 };

typedef struct nt_launch {
    uint32_t size[3];      /* of the workgroup */
    uint32_t first, count; /* the invocations to run */
    uint32_t subgroup_size;
    bool serial;
    bool in_grid; /* else these two are inputs like any other */
    uint32_t group[3], groups[3];
} nt_launch;

/* Why nothing can be said of an invocation. It stops there. */
typedef enum nt_exclusion {
    NT_NOT_EXCLUDED,
    NT_EXCLUDED_UNDEFINED,
    NT_EXCLUDED_UNSTABLE
} nt_exclusion;

typedef struct nt_invocation {
    uint8_t exclusion;
    bool killed;
    uint32_t effects, vertices; /* so far */
    const nt_instr *killer;
    uint64_t lone_textures; /* a Bloom filter of those sampled without the rest of the quad */
    /* Its stores to buffers, and those to images, are numbered by the releases between them. */
    uint16_t epochs[2];
    bool has_released[2];
} nt_invocation;

/* What a tracked run keeps beside a word of memory. Invocations count from 1 here. */
typedef struct nt_history {
    nt_shadow shadow;
    uint32_t write_tick, read_tick;
    uint16_t writer, reader, frozen_by;
    uint16_t visitor; /* the only one so far, or UINT16_MAX for several */
    uint16_t epoch;   /* of the writer */
    bool is_initialised;
    uint8_t atomic; /* the nt_atomic_op of its last write plus one, if its result went unused */
} nt_history;

/* What a barrier can do to memory. */
typedef enum nt_fence {
    NT_RELEASE_SHARED,
    NT_ACQUIRE_SHARED,
    NT_RELEASE_BUFFERS,
    NT_ACQUIRE_BUFFERS,
    NT_RELEASE_TO_DEVICE, /* buffers, to other workgroups too */
    NT_RELEASE_IMAGES,    /* these three are in the same order */
    NT_ACQUIRE_IMAGES,
    NT_RELEASE_IMAGES_TO_DEVICE,
    NT_ANY_FENCE, /* every barrier is one */
    NT_NUM_FENCES,
} nt_fence;

/* The fences that bear on one kind of memory, as bits. */
enum {
    NT_SHARED_FENCES = 3 << NT_RELEASE_SHARED,
    NT_BUFFER_FENCES = 7 << NT_RELEASE_BUFFERS,
    NT_IMAGE_FENCES = 7 << NT_RELEASE_IMAGES,
    NT_DEVICE_FENCES = 1 << NT_RELEASE_TO_DEVICE | 1 << NT_RELEASE_IMAGES_TO_DEVICE,
};

typedef struct nt_wave {
    uint32_t *vregs;
    nt_shadow *shadows; /* made by the first tracked run */
    uint64_t *waiting;  /* lanes, by block */
    uint64_t *awaited;  /* a bit for each block that has any */
    uint64_t launched, stopped, demoted;
    uint64_t wrote[NT_NUM_FENCES]; /* to such memory, since their last such fence */
    uint64_t *forced;              /* by block, the lanes that have been forced there */
    uint32_t first;                /* counted from the launch's first */
} nt_wave;

typedef struct nt_strand {
    nt_wave *wave;
    uint64_t lanes;
    uint32_t cursor; /* none of its lanes waits before this block */
    bool done;
} nt_strand;

/* The system values that are inputs, and from which the others follow. */
typedef enum nt_sysval_input {
    NT_INPUT_vertex_id_zero_base,
    NT_INPUT_first_vertex,
    NT_INPUT_instance_id,
    NT_INPUT_base_instance,
    NT_INPUT_workgroup_id,
    NT_INPUT_later_workgroups,
    NT_INPUT_base_workgroup_id,
    NT_INPUT_base_global_invocation_id,
    NT_NUM_SYSVAL_INPUTS,
} nt_sysval_input;

/* Something that one run noticed, with the first instruction that did it. */
typedef struct nt_sighting {
    const nt_instr *instr;
    uint32_t invocation;
    uint64_t values[2];
} nt_sighting;

struct nt_machine {
    /* Of the block that is running. Pure operations may work on all lanes from `low` to `high`:
     * in a lane that is waiting elsewhere they compute again what they computed before. */
    uint32_t *vregs;
    nt_shadow *shadows;
    uint32_t width; /* the lanes of a vreg */
    uint32_t low, high;
    uint64_t active;
    bool dense; /* all lanes from `low` to `high` are active */
    nt_wave *wave;

    const nt_program *program;
    nt_environment *env;
    unsigned side; /* 0 is the reference */
    bool tracking;
    bool whole_subgroups;        /* even the serial schedule runs whole subgroups */
    bool whole_quads;            /* or at least whole quads */
    bool never_excludes;         /* no invocation is ever excluded */
    bool overlaps;               /* the strands of a wave run together; only if tracking */
    const nt_machine *reference; /* side 0, for side 1 */
    /* By block, or NULL: one more than the way that each lane's first branch there must go. */
    const uint8_t *forced;
    /* For finding lost float flags: side 1 is tracked as side 0 is, with these flags changed. */
    bool tracks_freedom;
    uint16_t added_flags, removed_flags;
    nt_map keeps_flags; /* by address, the instructions from which none are removed */
    nt_launch launch;
    uint32_t undef_fill;
    uint64_t budget;          /* of `work` */
    struct nt_bridge *bridge; /* which both sides share, or NULL */

    NT_VEC(nt_wave) waves;
    NT_VEC(nt_strand) strands;
    uint32_t strand_size;
    NT_VEC(nt_invocation) invocations;
    uint32_t *shared, shared_dirty; /* the words below that one may have been written */
    uint32_t shared_fill;           /* what the others hold */
    nt_history *shared_history;
    NT_VEC(nt_history) history; /* by cell */
    /* A tick passes when a strand starts or meets a barrier. These are the ticks at which the
     * running strand did so last, at which the workgroup last passed a barrier, and at which that
     * last ordered its accesses to buffers. */
    uint32_t tick, phase_tick, fence_tick;
    bool fence_pending;
    uint32_t sysvals[NT_NUM_SYSVAL_INPUTS]; /* the places of those, plus one, once they are met */
    uint32_t slots[2];                      /* the places of the lowered inputs and outputs */
    uint32_t outside_shared; /* and the one that is shared memory, if that is outside */

    /* What the last run did. */
    uint64_t work; /* about one unit for each operation or word in each lane */
    uint64_t instructions;
    /* Passed, summed over the lanes. A fence is useful after a write that it orders. */
    uint64_t fences[NT_NUM_FENCES], useful_fences[NT_NUM_FENCES];
    const nt_instr *first_fences[NT_NUM_FENCES]; /* that were useful */
    uint64_t *ran;                               /* by cover: the lanes, of any wave */
    bool out_of_words;     /* it did not end because the environment is full */
    bool collided;         /* or because overlapping strands met in memory */
    bool unsure_addresses; /* some load's address was not known */
    nt_sighting out_of_bounds, diverged;
    uint8_t *covered; /* by cover, over all runs */
    uint32_t num_covered;
    nt_buf *trace;
    uint32_t traced;
};

/* ---- Running (machine.c, launch.c) */

#define NT_TOO_LARGE "its workgroup needs too much memory"
/* `lanes` is the most invocations that a launch will have. False if the vregs would not fit. */
bool nt_machine_init(nt_machine *m, const nt_program *program, nt_environment *env, unsigned side,
                     uint32_t lanes);
/* Sets m->invocations up; the caller may then stop some. The environment stays as it is. */
void nt_machine_prepare(nt_machine *m, const nt_launch *launch, bool tracking);
/* False if it ran out of budget. */
bool nt_machine_run(nt_machine *m);
/* A whole workgroup; for other stages, or a shader that gives no size, a batch. */
nt_launch nt_default_launch(const nt_shader *shader);
bool nt_gives_workgroup_size(const nt_shader *shader);
/* The subgroup sizes that the header allows and the machine can run, as bits. */
uint32_t nt_subgroup_sizes(const nt_shader *shader);
/* Whether it is of a stage that has no shared memory of its own, but may be lowered to some. */
bool nt_shares_with_other_stages(const nt_shader *shader);
/* These stop an invocation, which need not be active, at the end of its block. */
void nt_stop_invocation(nt_machine *m, uint32_t invocation);
void nt_exclude(nt_machine *m, uint32_t invocation, nt_exclusion exclusion);
