/* Turns copies that happen at once into loads and stores that happen in turn. */
#pragma once

#include "passes/ssa/registers.h"

typedef struct nt_copy {
    nt_instr *reg;
    nt_instr *source; /* a register if `from_reg`, else a value */
    bool from_reg;
} nt_copy;

typedef struct nt_parallel_copy {
    NT_VEC(nt_copy) copies; /* each to a different register */
    /* What follows is kept between uses, to spare allocation. */
    nt_arena *arena;
    struct nt_copy_state *states; /* by the register's id, less first_id */
    uint32_t first_id;
} nt_parallel_copy;

/* For copies between the registers whose ids run from `first_id` up to the function's newest. */
nt_parallel_copy nt_parallel_copy_new(nt_arena *arena, const nt_function *fn, uint32_t first_id);
/* Emits the copies and empties the list. `decls` is where temporaries are declared. */
void nt_emit_parallel_copy(nt_parallel_copy *parallel, nt_builder *b, nt_builder *decls);
