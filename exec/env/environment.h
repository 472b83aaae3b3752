/* Everything outside a shader: what it reads, and what it leaves behind.
 *
 * A place is something that can be addressed by bytes: a buffer, the input slots, or, since printed
 * NIR has no layouts, one leaf of an access path such as `ssbo 1.items[3].size`. Places form a tree
 * and are numbered as they are met. A cell is one 32-bit word of a place. It is generated when it
 * is first read and then remembered, so both sides of a comparison see one environment, and an
 * input is simply the list of the cells that were generated. */
#pragma once

#include "exec/env/value.h"
#include "ir/ir.h"

typedef enum nt_mem_space {
    NT_SPACE_UBO,
    NT_SPACE_SSBO,
    NT_SPACE_PUSH,
    NT_SPACE_UNIFORM,
    NT_SPACE_CONSTANT,
    NT_SPACE_GLOBAL,
    NT_SPACE_IMAGE,
    NT_SPACE_TEXTURE,
    NT_SPACE_MEMORY,  /* any other mode that invocations share */
    NT_SPACE_PAYLOAD, /* any other mode of which each has its own */
    NT_SPACE_INPUT,
    NT_SPACE_OUTPUT,
    NT_SPACE_SYSVAL,
    NT_SPACE_OPAQUE, /* the results of operations that are not modelled */
    NT_SPACE_EFFECT, /* and their side effects */
    NT_NUM_SPACES,
} nt_mem_space;

/* Whether a word that was not written holds nothing, rather than an input. */
static inline bool nt_space_starts_empty(unsigned space) {
    return space == NT_SPACE_OUTPUT || space == NT_SPACE_EFFECT;
}

static inline bool nt_space_has_descriptors(unsigned space) {
    return space == NT_SPACE_UBO || space == NT_SPACE_SSBO || space == NT_SPACE_IMAGE ||
           space == NT_SPACE_TEXTURE;
}

typedef enum nt_place_kind {
    NT_PLACE_HANDLE,  /* a root: `key` is a descriptor or an index */
    NT_PLACE_NAME,    /* a root */
    NT_PLACE_MEMBER,  /* of `parent`, by `name` */
    NT_PLACE_ELEMENT, /* of `parent`, number `key` */
    NT_PLACE_OFFSET,  /* a pointer `key` bytes into `parent`; it has no cells of its own */
} nt_place_kind;

/* A descriptor as one number, such that set 0 gives the bare binding. */
enum { NT_HANDLE_ELEMENT_SHIFT = 12, NT_HANDLE_SET_SHIFT = 24 };
/* Lowered inputs and outputs are the bytes of handle 0: slots, vertex by vertex. */
enum { NT_SLOT_BYTES = 16, NT_VERTEX_BYTES = 256 * NT_SLOT_BYTES };
/* A texel is a slot of its image. An effect is a run of words of its invocation. */
enum { NT_EFFECT_WORDS = 256 };

typedef struct nt_mem_place {
    uint64_t hash; /* of the whole path; the same in every run */
    uint64_t key;
    const char *name;
    uint32_t parent, root;
    uint8_t kind, space;
    uint8_t dim; /* of a texture, plus one, once an instruction has told it */
    bool listed, sized;
    uint32_t partner; /* see nt_env_resource; its number plus one, or 0 */
    uint32_t size;    /* in bytes, if a script has `sized` it */
} nt_mem_place;

/* How a value is used, which steers what is generated for it. */
enum {
    NT_USE_FLOAT = 1 << 0,
    NT_USE_INDEX = 1 << 1,
    NT_USE_COUNT = 1 << 2, /* it decides when a loop ends */
    NT_USE_ADDRESS = 1 << 3,
    NT_USE_BOOL = 1 << 4,
    NT_USE_TAME = 1 << 5, /* a driver may know a bound for it */
    NT_USE_PIXEL = 1 << 6,
    NT_USE_ALIGNED = 1 << 7, /* it is a term of an address that promises an alignment */
    /* Bit fields are taken out of it. No value is both of these, so they spare a bit. */
    NT_USE_FIELDS = NT_USE_TAME | NT_USE_PIXEL,
};

typedef struct nt_input_hint {
    uint8_t uses, bits;
    uint8_t half;  /* of a 64-bit value */
    uint32_t vreg; /* that the value is read into */
} nt_input_hint;

typedef struct nt_address {
    uint64_t word;
    uint32_t place;
    uint32_t owner; /* the invocation plus one, or 0 if they all share it */
} nt_address;

/* What one shader did to a cell. */
typedef struct nt_word_access {
    uint32_t bits, written; /* `written` masks `bits` */
    const nt_instr *by;     /* the last writer, or else the reader that set `risky` */
    bool read;
    bool risky; /* read by a load that may not be speculated */
    bool is_float;
    uint8_t component; /* of the value that the last writer stored */
} nt_word_access;

typedef struct nt_cell {
    nt_address at;
    uint32_t initial;
    bool generated;
    nt_input_hint hint; /* of its first reader; has no `bits` before that */
    uint32_t bucket;
    nt_word_access accesses[2];
} nt_cell;

typedef struct nt_given {
    nt_address at;
    uint32_t bits;
    nt_input_hint hint;
} nt_given;

/* Constants worth trying as inputs. */
typedef struct nt_constants {
    NT_VEC(uint64_t) integers; /* sign-extended */
    NT_VEC(double) floats;
} nt_constants;

typedef enum nt_input_profile {
    NT_PROFILE_MIXED,
    NT_PROFILE_TAME,   /* small integers and floats with few digits */
    NT_PROFILE_SMOOTH, /* small integers, and floats with many digits */
    NT_PROFILE_EDGY,
    NT_PROFILE_ALIKE,   /* a handful of values, over and over */
    NT_PROFILE_SPARSE,  /* mostly zero */
    NT_PROFILE_SPECIAL, /* many of the floats are zeros, infinities and NaNs */
    NT_PROFILE_ZERO,
} nt_input_profile;

typedef struct nt_page nt_page;

/* Zeroed is empty. */
typedef struct nt_environment {
    nt_arena arena;
    NT_VEC(nt_mem_place) places;
    nt_map place_by_hash;
    NT_VEC(nt_cell) cells;
    uint32_t *buckets, num_buckets;
    uint32_t next_cell; /* after the one that was asked for last */
    NT_VEC(nt_page *) pages;
    nt_map page_by_key;
    uint32_t cells_left; /* by the last nt_env_page_out */

    uint64_t seed;
    nt_input_profile profile;
    nt_constants constants;
    /* The memory spaces, as bits, in which nothing is generated; nor is it in a sized place. */
    uint32_t zeroed;
    uint64_t guess; /* picks other results for the operations that are not modelled */

    /* Choices of the model. Both shaders of a check are run under the same ones. */
    bool ignores_lod;       /* texels do not depend on the level of detail */
    bool rounds_layers;     /* a layer halfway between two may be either */
    bool interpolates;      /* an input depends on where and how it is interpolated */
    bool buffers_alias;     /* all storage buffers are one */
    bool shared_is_outside; /* shared memory is how one stage hands values to the next */
    bool zero_base_workgroup, zero_base_invocation; /* the dispatch starts at 0 */
    nt_map kept; /* by address, the names of the instructions whose results count as outputs */

    /* The memory spaces, as bits, whose resources the second shader names in another way. */
    uint32_t renamed;
    bool has_paired; /* some resource was taken for one of another name */
    NT_VEC(uint32_t) resources[NT_NUM_SPACES];
    uint32_t next_resource[NT_NUM_SPACES];
} nt_environment;

enum { NT_MAX_CELLS = 1 << 22 };

void nt_env_free(nt_environment *env);
/* Forgets the cells, but not the places. */
void nt_env_restart(nt_environment *env, uint64_t seed, nt_input_profile profile);
void nt_env_forget_accesses(nt_environment *env, unsigned side);

uint32_t nt_place_by_handle(nt_environment *env, nt_mem_space space, uint64_t handle);
uint32_t nt_place_by_name(nt_environment *env, nt_mem_space space, nt_span name);
uint32_t nt_place_member(nt_environment *env, uint32_t parent, nt_span name);
uint32_t nt_place_element(nt_environment *env, uint32_t parent, uint64_t index);
uint32_t nt_place_offset(nt_environment *env, uint32_t parent, uint64_t bytes);

static inline nt_mem_place *nt_place_at(const nt_environment *env, uint32_t place) {
    return &env->places.items[place];
}

/* The buffer, image or texture that place `id` stands for on that side. Where a step has renumbered
 * descriptors, the second shader's resources are paired with the first's in order of first use. */
uint32_t nt_env_resource(nt_environment *env, unsigned side, uint32_t id);

static inline bool nt_same_address(nt_address a, nt_address b) {
    return a.word == b.word && a.place == b.place && a.owner == b.owner;
}

nt_cell *nt_cell_look_up(nt_environment *env, nt_address at);

/* Cell pointers are good until the next cell is made. The second shader mostly asks for cells in
 * the order in which the first made them, which spares it the table. */
static inline nt_cell *nt_cell_at(nt_environment *env, nt_address at) {
    if (env->next_cell < env->cells.count &&
        nt_same_address(env->cells.items[env->next_cell].at, at))
        return &env->cells.items[env->next_cell++];
    return nt_cell_look_up(env, at);
}

/* NULL if there is none yet. */
nt_cell *nt_cell_find(const nt_environment *env, nt_address at);
void nt_env_give(nt_environment *env, const nt_given *given);
/* Generates the cell's first value if that has not happened yet. */
uint32_t nt_cell_initial(nt_environment *env, nt_cell *cell, nt_input_hint hint);

static inline uint32_t nt_cell_value(nt_environment *env, nt_cell *cell, unsigned side,
                                     nt_input_hint hint) {
    const nt_word_access *access = &cell->accesses[side];
    if (access->written == UINT32_MAX)
        return access->bits;
    return (access->bits & access->written) | (nt_cell_initial(env, cell, hint) & ~access->written);
}

/* Fills the table anew, after cells have moved. */
void nt_env_index_cells(nt_environment *env);
/* If there are many cells, those of buffers move to pages, and come back as they are asked for.
 * Only side 0's words are kept, and cells get new numbers, so this is for plain runs of one shader.
 */
void nt_env_page_out(nt_environment *env);
void nt_env_page_in_written(nt_environment *env);
void nt_cell_page_in(const nt_environment *env, nt_cell *cell);

/* A word for `hint`: a pure function of `key` and of the environment's seed, profile and constants.
 */
uint32_t nt_env_generate(const nt_environment *env, uint64_t key, nt_input_hint hint);
/* Adds the constants of `shader`; those that `other` (or NULL) lacks count for more. */
void nt_env_learn_constants(nt_environment *env, const nt_shader *shader, const nt_shader *other);
