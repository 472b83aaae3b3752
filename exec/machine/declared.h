/* What the text does tell of a layout: the members of a struct, if NIR_DEBUG has
 * print_struct_decls, and a uniform's location. A bridge holds the new offsets to it. */
#pragma once

#include "exec/env/environment.h"

#define NT_UNKNOWN_OFFSET UINT32_MAX

typedef struct nt_declared_member {
    nt_span holder, name;
    uint32_t offset; /* where std140 and std430 both put it, or NT_UNKNOWN_OFFSET */
} nt_declared_member;

typedef struct nt_seen_member {
    uint32_t place;
    uint64_t byte;
} nt_seen_member;

/* Zeroed declares nothing. */
typedef struct nt_declared {
    NT_VEC(nt_declared_member) members; /* in order */
    nt_map var_by_place;
    NT_VEC(nt_seen_member) seen;
    nt_map was_seen; /* by place */
} nt_declared;

typedef enum nt_placement {
    NT_PLACEMENT_CONFIRMED,
    NT_PLACEMENT_POSSIBLE,
    NT_PLACEMENT_UNUSUAL, /* only explicit offsets in SPIR-V could give it */
    NT_PLACEMENT_WRONG,
} nt_placement;

void nt_declared_read_structs(nt_declared *declared, const nt_shader *shader, nt_arena *arena);
/* Judges that what was byte `old.word` of `old.place` is now byte `own.word` of `own.place`. */
nt_placement nt_declared_judge(nt_declared *declared, nt_environment *env, nt_address old,
                               nt_address own);
