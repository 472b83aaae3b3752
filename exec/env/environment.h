/* Everything outside a shader: what it reads, and what it leaves behind.
 *
 * A place is something that can be addressed by bytes: a buffer, the input slots, or, since printed
 * NIR has no layouts, one leaf of an access path such as `ssbo 1.items[3].size`. Places form a tree
 * and are numbered as they are met. A cell is one 32-bit word of a place. It is drawn when it is
 * first read and then remembered, so both sides of a comparison see one world, and an input is
 * simply the list of the cells that were drawn. */
#pragma once

#include "exec/env/value.h"
#include "ir/ir.h"

typedef enum nt_realm {
    NT_REALM_UBO,
    NT_REALM_SSBO,
    NT_REALM_PUSH,
    NT_REALM_UNIFORM,
    NT_REALM_CONSTANT,
    NT_REALM_GLOBAL,
    NT_REALM_IMAGE,
    NT_REALM_TEXTURE,
    NT_REALM_MEMORY,  /* any other mode that invocations share */
    NT_REALM_PAYLOAD, /* any other mode of which each has its own */
    NT_REALM_INPUT,
    NT_REALM_OUTPUT,
    NT_REALM_SYSVAL,
    NT_REALM_OPAQUE, /* the results of operations that are not modelled */
    NT_REALM_EFFECT, /* and their side effects */
    NT_NUM_REALMS,
} nt_realm;

/* Whether a word that was not written holds nothing, rather than an input. */
static inline bool nt_realm_starts_empty(unsigned realm) {
    return realm == NT_REALM_OUTPUT || realm == NT_REALM_EFFECT;
}

static inline bool nt_realm_has_descriptors(unsigned realm) {
    return realm == NT_REALM_UBO || realm == NT_REALM_SSBO || realm == NT_REALM_IMAGE ||
           realm == NT_REALM_TEXTURE;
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
enum { NT_SLOT_BYTES = 16, NT_VERTEX_BYTES = 256 * NT_SLOT_BYTES, NT_MAX_VERTICES = 1024 };
/* A texel is a slot of its image. An effect is a run of words of its invocation. */
enum { NT_EFFECT_WORDS = 256 };

typedef struct nt_place {
    uint64_t hash; /* of the whole path; the same in every run */
    uint64_t key;
    const char *name;
    uint32_t parent, root;
    uint8_t kind, realm;
    uint8_t dim; /* of a texture, plus one, once an instruction has told it */
    bool listed, sized;
    uint32_t partner; /* see nt_world_resource; its number plus one, or 0 */
    uint32_t size;    /* in bytes, if a script has `sized` it */
} nt_place;

/* How a value is used, which steers what is drawn for it. */
enum {
    NT_USE_FLOAT = 1 << 0,
    NT_USE_INDEX = 1 << 1,
    NT_USE_COUNT = 1 << 2, /* it decides when a loop ends */
    NT_USE_ADDRESS = 1 << 3,
    NT_USE_BOOL = 1 << 4,
    NT_USE_TAME = 1 << 5, /* a driver may know a bound for it */
    NT_USE_PIXEL = 1 << 6,
};

typedef struct nt_wish {
    uint8_t uses, bits;
    uint8_t half; /* of a 64-bit value */
    uint32_t row; /* that the value is read into */
} nt_wish;

typedef struct nt_address {
    uint64_t word;
    uint32_t place;
    uint32_t owner; /* the invocation plus one, or 0 if they all share it */
} nt_address;

/* What one shader did to a cell. */
typedef struct nt_deed {
    uint32_t bits, written; /* `written` masks `bits` */
    const nt_instr *by;     /* the last writer, or else the reader that set `risky` */
    bool read;
    bool risky; /* read by a load that may not be speculated */
    bool is_float;
} nt_deed;

typedef struct nt_cell {
    nt_address at;
    uint32_t initial;
    bool drawn;
    nt_wish wish; /* of its first reader; has no `bits` before that */
    uint32_t bucket;
    nt_deed deeds[2];
} nt_cell;

typedef struct nt_given {
    nt_address at;
    uint32_t bits;
    nt_wish wish;
} nt_given;

/* Constants worth trying as inputs. */
typedef struct nt_constants {
    NT_VEC(uint64_t) integers; /* sign-extended */
    NT_VEC(double) floats;
} nt_constants;

typedef enum nt_mood {
    NT_MOOD_MIXED,
    NT_MOOD_TAME,   /* small integers and floats with few digits */
    NT_MOOD_SMOOTH, /* small integers, and floats with many digits */
    NT_MOOD_EDGY,
    NT_MOOD_ALIKE,  /* a handful of values, over and over */
    NT_MOOD_SPARSE, /* mostly zero */
    NT_MOOD_ZERO,
} nt_mood;

/* Zeroed is empty. */
typedef struct nt_world {
    nt_arena arena;
    NT_VEC(nt_place) places;
    nt_map place_by_hash;
    NT_VEC(nt_cell) cells;
    uint32_t *buckets, num_buckets;

    uint64_t seed;
    nt_mood mood;
    nt_constants constants;
    /* The realms, as bits, in which nothing is drawn; nor is it in a sized place. */
    uint32_t zeroed;
    bool ignores_lod; /* texels do not depend on the level of detail */

    /* The realms, as bits, whose resources the second shader names in another way. */
    uint32_t renamed;
    NT_VEC(uint32_t) resources[NT_NUM_REALMS];
    uint32_t next_resource[NT_NUM_REALMS];
} nt_world;

enum { NT_MAX_CELLS = 1 << 22 };

void nt_world_free(nt_world *world);
/* Forgets the cells, but not the places. */
void nt_world_restart(nt_world *world, uint64_t seed, nt_mood mood);
void nt_world_forget_deeds(nt_world *world, unsigned side);

uint32_t nt_place_by_handle(nt_world *world, nt_realm realm, uint64_t handle);
uint32_t nt_place_by_name(nt_world *world, nt_realm realm, nt_span name);
uint32_t nt_place_member(nt_world *world, uint32_t parent, nt_span name);
uint32_t nt_place_element(nt_world *world, uint32_t parent, uint64_t index);
uint32_t nt_place_offset(nt_world *world, uint32_t parent, uint64_t bytes);

static inline nt_place *nt_place_at(const nt_world *world, uint32_t place) {
    return &world->places.items[place];
}

/* The buffer, image or texture that place `id` stands for on that side. Where a step has renumbered
 * descriptors, the second shader's resources are paired with the first's in order of first use. */
uint32_t nt_world_resource(nt_world *world, unsigned side, uint32_t id);

/* Cell pointers are good until the next cell is made. */
nt_cell *nt_cell_at(nt_world *world, nt_address at);
nt_cell *nt_cell_find(const nt_world *world, nt_address at);
void nt_world_give(nt_world *world, const nt_given *given);
/* Draws the cell's first value if that has not happened yet. */
uint32_t nt_cell_initial(nt_world *world, nt_cell *cell, nt_wish wish);

static inline uint32_t nt_cell_value(nt_world *world, nt_cell *cell, unsigned side, nt_wish wish) {
    const nt_deed *deed = &cell->deeds[side];
    if (deed->written == UINT32_MAX)
        return deed->bits;
    return (deed->bits & deed->written) | (nt_cell_initial(world, cell, wish) & ~deed->written);
}

/* A word for `wish`: a pure function of `key` and of the world's seed, mood and constants. */
uint32_t nt_world_draw(const nt_world *world, uint64_t key, nt_wish wish);
/* Adds the constants of `shader`; those that `other` (or NULL) lacks count for more. */
void nt_world_learn_constants(nt_world *world, const nt_shader *shader, const nt_shader *other);
