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

enum { NT_MAX_LANES = 64, NT_LANE_GROUP = 8, NT_MAX_INVOCATIONS = 4096 };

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
    /* Its stores to buffers are numbered by the releases between them. */
    uint16_t epoch;
    bool has_released;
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
    NT_ANY_FENCE,         /* every barrier is one */
    NT_NUM_FENCES,
} nt_fence;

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

/* ---- Running (machine.c) */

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

/* ---- For micro-operations */

#define nt_foreach_lane(lane, mask)                                                                \
    for (uint64_t lane##_left = (mask), lane;                                                      \
         lane##_left && (lane = (uint64_t)__builtin_ctzll(lane##_left), 1);                        \
         lane##_left &= lane##_left - 1)

static inline unsigned nt_first_lane(uint64_t mask) {
    return (unsigned)__builtin_ctzll(mask);
}

static inline uint32_t *nt_vreg(const nt_machine *m, uint32_t vreg) {
    return m->vregs + (size_t)vreg * m->width;
}

static inline nt_shadow *nt_shadow_vreg(const nt_machine *m, uint32_t vreg) {
    return m->shadows + (size_t)vreg * m->width;
}

static inline nt_exec_value nt_lane_get_word(const nt_machine *m, uint32_t vreg, unsigned lane) {
    uint32_t bits = nt_vreg(m, vreg)[lane];
    return m->tracking ? nt_with_shadow(bits, nt_shadow_vreg(m, vreg)[lane]) : nt_known(bits);
}

static inline void nt_lane_set_word(nt_machine *m, uint32_t vreg, unsigned lane,
                                    nt_exec_value word) {
    nt_vreg(m, vreg)[lane] = (uint32_t)word.bits;
    if (m->tracking)
        nt_shadow_vreg(m, vreg)[lane] = nt_shadow_of(word);
}

static inline bool nt_lanes_are_alike(const nt_machine *m, uint32_t vreg, unsigned a, unsigned b) {
    if (nt_vreg(m, vreg)[a] != nt_vreg(m, vreg)[b])
        return false;
    if (!m->tracking)
        return true;
    nt_shadow x = nt_shadow_vreg(m, vreg)[a], y = nt_shadow_vreg(m, vreg)[b];
    return x.unknown == y.unknown && x.error == y.error && x.flags == y.flags &&
           x.float_size == y.float_size;
}

static inline nt_exec_value nt_lane_get(const nt_machine *m, uint32_t vreg, unsigned bits,
                                        unsigned lane) {
    nt_exec_value low = nt_lane_get_word(m, vreg, lane);
    return bits == 64 ? nt_join_halves(low, nt_lane_get_word(m, vreg + 1, lane)) : low;
}

static inline void nt_lane_set(nt_machine *m, uint32_t vreg, unsigned bits, unsigned lane,
                               nt_exec_value n) {
    if (bits == 64) {
        nt_lane_set_word(m, vreg, lane, nt_half_of(n, 0));
        nt_lane_set_word(m, vreg + 1, lane, nt_half_of(n, 1));
    } else {
        n.bits &= nt_bit_mask(bits);
        n.unknown &= nt_bit_mask(bits);
        nt_lane_set_word(m, vreg, lane, n);
    }
}

static inline nt_exec_value nt_component(const nt_machine *m, nt_vregs value, unsigned c,
                                         unsigned lane) {
    return nt_lane_get(m, value.vregs[c], value.bits, lane);
}

/* Adds what is not known of `number` to `taint`. */
static inline void nt_add_taint(nt_exec_value *taint, nt_exec_value number) {
    number = nt_error_to_bits(number);
    taint->unknown |= number.unknown;
    taint->flags |= number.flags;
}

/* A component as an integer, or 0 if there is none; what is not known of it is added to `taint`. */
static inline uint64_t nt_integer(const nt_machine *m, nt_vregs value, unsigned c, unsigned lane,
                                  nt_exec_value *taint) {
    if (c >= value.count)
        return 0;
    if (!m->tracking) {
        const uint32_t *low = nt_vreg(m, value.vregs[c]) + lane;
        return value.bits == 64 ? (uint64_t)low[m->width] << 32 | *low : *low;
    }
    nt_exec_value number = nt_component(m, value, c, lane);
    nt_add_taint(taint, number);
    return number.bits;
}

/* `number`, or all of it unknown if there is any `taint`. */
static inline nt_exec_value nt_tainted(nt_exec_value number, unsigned bits, nt_exec_value taint) {
    if (taint.unknown)
        number = (nt_exec_value){number.bits, nt_bit_mask(bits)};
    number.flags |= taint.flags & NT_SHADOW_UNDEFINED;
    return number;
}

static inline void nt_set_result(nt_machine *m, const nt_call_uop *call, unsigned c, unsigned lane,
                                 nt_exec_value number, nt_exec_value taint) {
    nt_vregs result = call->result;
    nt_lane_set(m, result.vregs[c], result.bits, lane, nt_tainted(number, result.bits, taint));
}

/* A true boolean is all ones at any size. */
static inline nt_exec_value nt_truth(bool truth) {
    return nt_known(truth ? UINT64_MAX : 0);
}

static inline nt_exec_value nt_undefined_number(const nt_machine *m, unsigned bits) {
    uint64_t mask = nt_bit_mask(bits);
    return (nt_exec_value){((uint64_t)m->undef_fill << 32 | m->undef_fill) & mask,
                           m->side ? 0 : mask, .flags = NT_SHADOW_UNDEFINED};
}

static inline nt_invocation *nt_invocation_at(const nt_machine *m, unsigned lane) {
    return &m->invocations.items[m->wave->first + lane];
}

/* The local invocation index. */
static inline uint32_t nt_lane_index(const nt_machine *m, unsigned lane) {
    return m->launch.first + m->wave->first + lane;
}

/* Excludes the lane if `taint` has unknown bits. */
static inline void nt_exclude_if_tainted(nt_machine *m, unsigned lane, nt_exec_value taint) {
    if (taint.unknown) {
        nt_exclude(m, m->wave->first + lane,
                   taint.flags & NT_SHADOW_UNDEFINED ? NT_EXCLUDED_UNDEFINED
                                                     : NT_EXCLUDED_UNSTABLE);
    }
}

/* The aligned group of `size` lanes that holds `lane`. */
static inline uint64_t nt_lanes_around(unsigned lane, unsigned size) {
    return nt_bit_mask(size) << (lane & ~(size - 1));
}

/* ---- Vregs (kernels.c, tracked.c, alu.c) */

/* A loop for that opcode at those sizes, or else nt_uop_alu. */
nt_uop_fn *nt_find_kernel(const nt_alu_form *form);
/* Of whole groups of lanes, in place. They are within 1e-11, and the same on every processor. */
void nt_take_sines(double *values, size_t count);
/* The active lanes in which the vreg is not zero. */
uint64_t nt_true_lanes(const nt_machine *m, uint32_t vreg);
/* Whether all active lanes hold one value, with one shadow. */
bool nt_vreg_is_uniform(const nt_machine *m, uint32_t vreg);

static inline bool nt_vregs_are_uniform(const nt_machine *m, nt_vregs value) {
    for (unsigned c = 0; c < value.count; c++) {
        uint32_t vreg = value.vregs[c];
        if (!nt_vreg_is_uniform(m, vreg) || (value.bits == 64 && !nt_vreg_is_uniform(m, vreg + 1)))
            return false;
    }
    return true;
}

/* Gives every active lane what `lane` has. */
void nt_broadcast_vreg(nt_machine *m, uint32_t vreg, unsigned lane);
/* Whether the operands are uniform, so that the first lane can stand for all. */
bool nt_call_is_uniform(const nt_machine *m, const nt_call_uop *call);
void nt_broadcast_result(nt_machine *m, const nt_call_uop *call);
nt_uop_fn nt_uop_copy, nt_track_copy; /* dest = src[0] & imm */
nt_uop_fn nt_uop_undefine;            /* imm vregs from dest on */
nt_uop_fn nt_uop_mark_printed_float;  /* marks dest as a float of imm bits that was printed with six
                                         decimals */
nt_uop_fn nt_uop_alu;
/* What a tracked run calls. It needs the kernel, and in `imm` the mask of the result, as that does.
 */
nt_uop_fn *nt_find_tracker(const nt_alu_form *form);
/* Any opcode on any operands, tracked if the run is. */
void nt_evaluate_lanes(nt_machine *m, const nt_uop *uop, uint64_t lanes);

static inline unsigned nt_tracked_flags(const nt_machine *m, const nt_uop *uop) {
    bool loses = m->removed_flags && !nt_map_get(&m->keeps_flags, (uintptr_t)uop->instr);
    return (uop->alu->form.flags | m->added_flags) & ~(loses ? m->removed_flags : 0U);
}

nt_alu_form nt_binary_form(const nt_machine *m, nt_op op, unsigned bits);
/* Such an opcode on two numbers, tracked if the run is. */
nt_exec_value nt_combine(const nt_machine *m, const nt_alu_form *form, nt_exec_value a,
                         nt_exec_value b);

/* ---- Memory (pointer.c, memory.c, words.c, access.c) */

/* Where an access lands. */
typedef struct nt_spot {
    nt_pointer_tag tag; /* private, shared, place or invalid */
    uint32_t place, owner;
    uint64_t offset; /* in bytes */
    nt_exec_value taint;
} nt_spot;

uint32_t nt_follow_link(nt_environment *env, const nt_link *link, uint32_t pointer, int64_t index);
nt_uop_fn nt_uop_link, nt_uop_cast, nt_uop_descriptor;
uint32_t nt_resolve_resource(nt_machine *m, const nt_resource *resource, unsigned lane,
                             nt_exec_value *taint);
nt_spot nt_locate(nt_machine *m, const nt_access_uop *access, unsigned lane);

typedef enum nt_spread {
    NT_SPREAD_UNSURE, /* some lane's address is unknown, or is no whole word of a place */
    NT_SPREAD_NONE,   /* all lanes reach one word */
    NT_SPREAD_APART,
} nt_spread;

bool nt_has_one_address(const nt_machine *m, const nt_access_uop *access);
/* Fills `at` for the active lanes. */
nt_spread nt_locate_words(nt_machine *m, const nt_access_uop *access, nt_address *at);
/* Whether each invocation has a `space` of its own. */
bool nt_is_per_invocation(unsigned stage, unsigned space);

/* Who is at the memory, and how. */
typedef struct nt_visit {
    const nt_instr *instr;
    unsigned lane;
    nt_input_hint hint;
    bool risky, frozen;
    uint8_t blind_atomic; /* as nt_history.atomic */
    uint8_t component;
    bool is_atomic;
} nt_visit;

/* `offset` is added to the spot's. The size is visit->hint.bits. */
nt_exec_value nt_mem_read(nt_machine *m, const nt_spot *spot, uint64_t offset,
                          const nt_visit *visit);
void nt_mem_write(nt_machine *m, const nt_spot *spot, uint64_t offset, const nt_visit *visit,
                  nt_exec_value value);
/* Into the vregs visits[i].hint.vreg, from components that are `stride` bytes apart. */
void nt_mem_load(nt_machine *m, const nt_spot *spot, nt_visit *visits, unsigned count,
                 unsigned stride, unsigned lane);
/* The same for whole words of places, from `at[lane]` on. Components are `stride` words
 * apart. Only a load may be tracked. */
void nt_load_words(nt_machine *m, const nt_address *at, uint64_t lanes, nt_visit *visits,
                   unsigned count, unsigned stride);
void nt_store_words(nt_machine *m, const nt_address *at, const nt_visit *visits, unsigned count,
                    unsigned stride);
/* What the last run left in a cell. */
nt_exec_value nt_final_word(nt_machine *m, nt_cell *cell);
/* What the last run, a tracked one, knows of a cell. */
nt_history *nt_cell_history(nt_machine *m, const nt_cell *cell);
/* Notes for the barriers that these lanes wrote to shared memory, or else to buffers. */
void nt_note_write(nt_machine *m, uint64_t lanes, bool shared);
/* False for an output of an invocation that was discarded, or of a vertex that was not emitted. */
bool nt_is_observed(const nt_machine *m, const nt_cell *cell);
nt_uop_fn nt_uop_load, nt_uop_store, nt_uop_atomic, nt_uop_memcpy;
bool nt_atomic_is_float(unsigned atomic_op);

/* ---- Between lanes (subgroup.c) */

/* What runs `op`, or NULL. */
nt_uop_fn *nt_find_subgroup_uop(nt_op op);
nt_uop_fn nt_uop_derivative;

/* ---- System values (sysval.c) */

/* Stands for gl_InstanceIndex, which has no intrinsic. */
#define NT_SYSVAL_INSTANCE_INDEX NT_NUM_OPS
/* Whether the value follows from the launch and from other values. */
bool nt_is_modelled_sysval(nt_op op, unsigned stage);
/* Whether a driver may know it when it compiles. */
bool nt_driver_may_fix(nt_op op);
nt_uop_fn nt_uop_sysval;
nt_uop_fn nt_uop_interpolate; /* an input, and the barycentrics, offset or sample */

/* ---- Textures and sizes (texture.c, sizes.c) */

/* What an operand of a texture instruction does to the texel. */
typedef enum nt_texel_role {
    NT_TEXEL_NOTHING, /* it names the texture or the sampler, or is the projector */
    NT_TEXEL_AXIS,
    NT_TEXEL_LEVEL, /* an axis unless nt_environment.ignores_lod */
} nt_texel_role;

static inline unsigned nt_axes_of(unsigned dim) {
    return dim == NT_DIM_1D || dim == NT_DIM_Buf ? 1 : dim == NT_DIM_3D ? 3 : 2;
}

nt_texel_role nt_texel_role_of(const nt_instr *tex, nt_tex_src kind);
bool nt_tex_src_is_float(const nt_instr *tex, nt_tex_src kind);
/* Whether it filters: the operations that differ only in how they give the level. */
bool nt_tex_samples(nt_op op);
/* Whether it finds the level from the other lanes of its quad, which only some stages have. */
bool nt_takes_derivatives(const nt_shader *shader, const nt_instr *tex);
nt_uop_fn nt_uop_texture, nt_uop_texture_size, nt_uop_image_size, nt_uop_buffer_size;

/* ---- The rest (effects.c, watch.c) */

nt_uop_fn nt_uop_opaque, nt_uop_kill, nt_uop_next_vertex, nt_uop_fence;
nt_uop_fn
    nt_uop_effect_pointer; /* to the element of place imm that the last effect's number gives */
/* `taken` are the lanes for which the condition holds. */
void nt_trace_branch(const nt_machine *m, const nt_flat_block *block, uint64_t taken);
nt_uop_fn nt_uop_trace, nt_uop_watch_divergence;
/* `0x3f800000 (1)`, `true` or `undefined`. */
void nt_describe_number(nt_exec_value number, unsigned bits, bool is_float, nt_buf *out);
