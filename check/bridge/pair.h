/* Two shaders whose interfaces differ, and what the files of this folder share to make them alike.
 *
 * A driver's lowering renames what a shader reads and writes: a system value becomes a field of an
 * argument, a binding a handle, a push constant another word. No dump says which became which, but
 * the code around them is unchanged. So we walk back from the effects of both shaders together, see
 * what stands in AFTER where BEFORE has a read, and put BEFORE's read back. The checker then runs
 * two shaders with one interface. Two reads that became one both get the first, so that fault shows
 * as a difference like any other.
 *
 * All edits are to copies. */
#pragma once

#include "check/check.h"
#include "exec/models/accesses.h"
#include "ir/builder.h"
#include "ir/query.h"

/* One component of a value. */
typedef struct nt_channel {
    nt_instr *def;
    unsigned index;
} nt_channel;

typedef enum nt_read_kind {
    NT_READ_NONE,
    NT_READ_SYSVAL,
    NT_READ_MEMORY, /* that no shader writes */
    NT_READ_INPUT,
    NT_READ_SIZE, /* or anything else that is asked of a resource */
    NT_READ_DESCRIPTOR,
} nt_read_kind;

/* What a handle names. */
typedef enum nt_handle_kind {
    NT_HANDLE_OF_BUFFER,
    NT_HANDLE_OF_IMAGE,
    NT_HANDLE_OF_TEXTURE,
    NT_HANDLE_OF_SAMPLER,
} nt_handle_kind;

/* AFTER has another value where BEFORE has a read. */
typedef struct nt_renamed_read {
    nt_channel sides[2];
} nt_renamed_read;

/* Two instructions that do the same to a resource, which they may name differently. */
typedef struct nt_handle_pair {
    nt_instr *users[2];
    nt_handle_kind kind;
} nt_handle_pair;

typedef struct nt_side {
    nt_shader *shader;
    NT_VEC(nt_instr *) instrs;   /* all that are live, in order, with the jumps */
    uint32_t counts[NT_NUM_OPS]; /* of them */
    nt_map fingerprints;         /* by instruction */
} nt_side;

typedef struct nt_pair {
    nt_side sides[2];
    const nt_check_options *options;
    bool restores_paths;
    /* How many more instructions of each operation AFTER's own text has: with dead code, and
     * without models. */
    int32_t growth[NT_NUM_OPS];
    nt_arena arena;

    /* What nt_match_pair has found. */
    NT_VEC(nt_renamed_read) reads;
    NT_VEC(nt_handle_pair) handles;
    NT_VEC(nt_handle_pair)
    lowered; /* accesses through derefs, and those at offsets that they became */
    NT_VEC(nt_renamed_read) pending; /* its list of work */
    nt_map visited;

    /* Edits to AFTER that wait for nt_commit_edits, so that what was found stays true till then. */
    NT_VEC(struct nt_edit *) edits;
    nt_map edit_by_instr, restored, first_by_fingerprint;

    /* If a difference may come of a change that could not be bridged, what that is. */
    const char *doubt;
} nt_pair;

#define nt_foreach_live(instr, pair, side)                                                         \
    for (nt_instr **instr##_at = (pair)->sides[side].instrs.items,                                 \
                  **instr##_end = instr##_at ? instr##_at + (pair)->sides[side].instrs.count : 0,  \
                  *instr;                                                                          \
         instr##_at != instr##_end && (instr = *instr##_at, 1); instr##_at++)

/* Whether AFTER has more live instructions of that operation than BEFORE; or fewer. */
static inline bool nt_became_commoner(const nt_pair *pair, nt_op op) {
    return pair->sides[NT_AFTER].counts[op] > pair->sides[NT_BEFORE].counts[op];
}
static inline bool nt_became_rarer(const nt_pair *pair, nt_op op) {
    return pair->sides[NT_AFTER].counts[op] < pair->sides[NT_BEFORE].counts[op];
}

/* ---- Kinds of instruction (kinds.c) */

nt_read_kind nt_read_kind_of(const nt_instr *instr);
/* Whether it must stay though nothing uses it. */
bool nt_is_effect(const nt_instr *instr);
/* Whether it is a way in which a driver hands a shader its own data. */
bool nt_is_driver_read(const nt_instr *instr);
/* Equal for instructions that do the same, however they name their resource. */
uint64_t nt_family_of(const nt_instr *instr);
/* Whether it is an access, through a deref or at an offset, to memory outside the workgroup. */
bool nt_reaches_buffer(const nt_instr *instr);
bool nt_is_output_store(const nt_instr *instr);
/* Whether it is an access to an image, or a query of one. */
bool nt_is_image_intrinsic(const nt_instr *instr);
/* Whether the operand of that kind names the texture, or the sampler. */
bool nt_tex_src_names(nt_tex_src src, nt_handle_kind kind);
/* The operand that names the buffer of an access, a size query or a cast; else NULL. For an access
 * through a deref it is that of the cast at the root. */
nt_use *nt_buffer_operand(const nt_instr *instr);
/* Whether the log names a pass that is not one of those which all drivers share. */
bool nt_is_drivers_pass(const nt_pair *pair);
/* Whether the step may have linked the inputs, or the outputs, to those of another stage. */
bool nt_is_linking(const nt_pair *pair, bool outputs);
bool nt_header_shows_linking(const nt_shader *before, const nt_shader *after, bool outputs);

/* ---- Cleaning (tidy.c) */

/* Follows moves and vectors to the instruction that computes it. */
nt_channel nt_origin(nt_channel channel);
/* Component `c` of operand `i`, through any swizzle, at its origin. */
nt_channel nt_operand_channel(const nt_instr *instr, unsigned i, unsigned c);
/* The components that result `c` of `instr` reads from operand `i`: from *first, this many. */
unsigned nt_channels_read(const nt_instr *instr, unsigned c, unsigned i, unsigned *first);
bool nt_channel_is_const(nt_channel channel, uint64_t *value);
/* Reads through simple locals, removes dead code and, if it `folds`, folds integer constants. */
void nt_tidy(nt_shader *shader, bool folds);

/* ---- Fingerprints (fingerprint.c) */

typedef struct nt_fingerprint {
    /* Equal if the values are, also between the two shaders as far as they are alike. */
    uint64_t exact;
    /* The same, but without a regard for where a load or a texture instruction reads. */
    uint64_t loose;
} nt_fingerprint;

/* Tidies both shaders, and fills the rest of their nt_side. */
void nt_survey_pair(nt_pair *pair, bool folds);
nt_fingerprint nt_fingerprint_of(const nt_pair *pair, unsigned side, nt_channel channel);
/* Whether AFTER computes the value as BEFORE does, but for one instruction. */
bool nt_is_near_miss(nt_pair *pair, nt_channel before, nt_channel after);
/* Of all components of a value. */
uint64_t nt_value_fingerprint(const nt_pair *pair, unsigned side, nt_instr *def);

/* ---- Finding what became what (match.c) */

void nt_match_pair(nt_pair *pair);

/* ---- What a read depends on (recipe.c) */

/* How an expression of BEFORE is computed again in AFTER, in the place of some values there. */
typedef struct nt_recipe {
    NT_VEC(nt_channel) cone;       /* what those values are computed from */
    NT_VEC(nt_renamed_read) known; /* parts of the expression that the cone has; no def for 0 */
    uint32_t num_roots, steps;
    bool is_cut_short;
} nt_recipe;

void nt_recipe_add_root(nt_pair *pair, nt_recipe *recipe, nt_channel root);
void nt_recipe_add_value(nt_pair *pair, nt_recipe *recipe, nt_instr *root);
/* Adds all that an access of accesses.tsv makes its address of. */
void nt_recipe_add_address(nt_pair *pair, nt_recipe *recipe, const nt_instr *access);
/* These look in the cone for what a read, or a whole value, of BEFORE depends on. They are false if
 * it cannot be computed from what is there. */
bool nt_plan_read(nt_pair *pair, nt_recipe *recipe, nt_instr *read);
bool nt_plan_value(nt_pair *pair, nt_recipe *recipe, nt_instr *value);
/* What stands in AFTER for a part of the expression, or NULL if it is to be copied. */
const nt_channel *nt_recipe_ingredient(const nt_recipe *recipe, nt_channel before);

/* ---- Putting reads back (restore.c) */

/* Builds in AFTER a value of BEFORE that has been planned. */
nt_instr *nt_restore_value(const nt_recipe *recipe, nt_builder *b, nt_instr *value);
/* A copy of an instruction of BEFORE, without operands, that is at home in AFTER. */
nt_instr *nt_import_instr(nt_builder *b, const nt_instr *instr);

/* Gives `copy` that index of `own`, if both have it. */
void nt_keep_index(nt_instr *copy, const nt_instr *own, nt_index_key key);

/* Gives AFTER's side of `read` the value of BEFORE's. */
void nt_restore_read(nt_pair *pair, nt_renamed_read read);
/* The first thing that was registered as having become `key`; `thing`, if it is the first. */
void *nt_first_to_become(nt_pair *pair, uint64_t key, void *thing);
/* These two take effect at nt_commit_edits. They work on either shader. */
void nt_replace_channel(nt_pair *pair, nt_channel old, nt_channel with);
void nt_replace_later(nt_pair *pair, nt_instr *old, nt_instr *with);
/* What `instr` will be replaced by, or itself. */
nt_instr *nt_latest(const nt_pair *pair, nt_instr *instr);
void nt_commit_edits(nt_pair *pair);

/* A copy of `tex`, not yet inserted, without the operands in `dropped` (bits of nt_tex_src) and
 * with `count` more at the end, which the caller sets. */
nt_instr *nt_copy_tex(nt_instr *tex, uint64_t dropped, unsigned count);

/* ---- The kinds of change (changes.c has the table) */

typedef bool nt_change_detector(nt_pair *pair);
typedef void nt_change_bridge(nt_pair *pair);

/* conventions.c */
nt_change_detector nt_ubos_were_renumbered, nt_uniforms_became_ubo, nt_ubos_were_copied,
    nt_instance_includes_base, nt_push_copy_was_added, nt_products_were_narrowed,
    nt_centre_was_dropped;
nt_change_bridge nt_renumber_ubos, nt_read_uniforms_as_ubo, nt_bound_ubo_loads,
    nt_drop_instance_base, nt_drop_push_copy, nt_bound_products, nt_drop_centre;
/* colours.c */
nt_change_detector nt_colour_was_spread;
nt_change_bridge nt_spread_colour;
/* constants.c */
nt_change_detector nt_reads_were_fixed;
nt_change_bridge nt_fix_reads;
/* slots.c */
nt_change_detector nt_variables_were_moved, nt_slots_were_narrowed;
nt_change_bridge nt_move_variables, nt_narrow_slots;
/* textures.c */
nt_change_detector nt_cubes_were_projected, nt_tex_operands_were_packed, nt_lookups_were_prefetched;
nt_change_bridge nt_project_cubes, nt_unpack_tex_operands, nt_unprefetch_lookups;
/* reads.c */
nt_change_detector nt_sysvals_were_moved, nt_memory_was_moved, nt_push_was_packed,
    nt_inputs_were_moved, nt_sizes_were_computed;
nt_change_bridge nt_restore_sysvals, nt_restore_memory, nt_restore_push, nt_restore_inputs,
    nt_share_sizes;
typedef bool nt_read_test(const nt_pair *pair, const nt_renamed_read *read);
bool nt_any_read(const nt_pair *pair, nt_read_test *test);
/* Whether a value of AFTER is made only of constants and of data from the driver, some of it new.
 * Unless it `may_compute`, it only picks bits out of that data. */
bool nt_is_driver_value(const nt_pair *pair, nt_channel after, bool may_compute);
/* handles.c */
nt_change_detector nt_handles_were_renamed;
nt_change_bridge nt_restore_handles;
/* paths.c */
nt_change_detector nt_paths_were_lowered;
nt_change_bridge nt_restore_paths;
/* Whether AFTER still reaches memory by offsets that BEFORE lacks. */
bool nt_has_new_offsets(const nt_pair *pair);
/* outputs.c */
nt_change_detector nt_outputs_were_moved;
nt_change_bridge nt_restore_outputs;
/* leftovers.c */
nt_change_detector nt_slots_were_lowered;
nt_change_bridge nt_doubt_slots;

/* What nt_bridge_pair has done. */
typedef struct nt_bridging {
    nt_shader *shaders[2]; /* the copies, which the caller frees; NULL if nothing was bridged */
    nt_buf trusted;        /* what was taken on trust, as a list in words; may be empty */
    const char *doubt;     /* as in nt_pair */
} nt_bridging;

/* Two shaders as they were given, and with models in the place of their intrinsics. */
typedef struct nt_versions {
    nt_shader *given[2], *modelled[2];
} nt_versions;

/* With `restores_paths`, it gives copies only if all new offsets could be undone; see paths.c. */
nt_bridging nt_bridge_pair(const nt_versions *shaders, const nt_check_options *options,
                           bool restores_paths);
