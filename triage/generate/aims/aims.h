/* The aimed generators, and what they share. Each makes what one family of passes looks for, with
 * its edge cases and near misses. */
#pragma once

#include "triage/generate/flow.h"

extern const nt_gen_aim nt_aim_ranges, nt_aim_floats, nt_aim_opcodes, nt_aim_vectors, nt_aim_rules,
    nt_aim_loops, nt_aim_branches, nt_aim_variables, nt_aim_memory, nt_aim_subgroups,
    nt_aim_fragment, nt_aim_vertex;

/* ---- shapes.c */

/* An expression being written from a text. The letters that it has met keep their values, so that
 * several texts can share operands. */
typedef struct nt_gen_shape {
    nt_gen_type type; /* of operands whose opcode leaves it open */
    unsigned width;
    unsigned depth; /* of ranged values inside ranged values */
    nt_alu_src letters['z' - 'A' + 1];
} nt_gen_shape;

static inline void nt_gen_bind(nt_gen_shape *shape, char letter, nt_instr *def) {
    shape->letters[letter - 'A'] = (nt_alu_src){def, def->num_components > 1 ? NT_IDENTITY : 0};
}

/* With a random size, among those that the shader has, and a width of 1. */
nt_gen_shape nt_gen_any_shape(nt_generator *g, bool is_float);
/* Likewise, but now and then a vector. */
nt_gen_shape nt_gen_sometimes_wide(nt_generator *g, bool is_float);
/* Writes an expression of whatever type its outermost opcode gives. */
nt_gen_value nt_gen_write(nt_generator *g, nt_gen_shape *shape, const char *text);
/* Likewise, converted to the shape's type if need be. */
nt_instr *nt_gen_write_typed(nt_generator *g, nt_gen_shape *shape, const char *text);
/* Of 32-bit integers, with `x` bound unless it is NULL. */
nt_instr *nt_gen_write_int(nt_generator *g, const char *text, nt_instr *x);
void nt_gen_observe_shape(nt_generator *g, nt_gen_shape *shape, const char *text);
/* An ALU instruction with the shader's float flags. */
nt_instr *nt_gen_alu(nt_generator *g, nt_op op, const nt_alu_src *srcs, unsigned width);

/* ---- operands.c */

unsigned nt_gen_any_fp_flags(nt_generator *g);
/* What a letter stands for; the list is at the top of shapes.c. */
nt_alu_src nt_gen_operand(nt_generator *g, char letter, nt_gen_type type, unsigned width,
                          unsigned depth);
/* A condition that is often true and often false. */
nt_instr *nt_gen_likely_condition(nt_generator *g);

/* Values to take for some instructions while an expression is evaluated. */
typedef struct nt_gen_sample_point {
    const nt_instr *defs[2];
    uint64_t values[2][2];
    uint64_t seed; /* decides the other values that are not known */
} nt_gen_sample_point;

/* One value that a component of `def` may have. */
uint64_t nt_gen_evaluate(const nt_instr *def, unsigned component, const nt_gen_sample_point *at);

/* ---- counted.c */

void nt_gen_counted_loop(nt_generator *g);

/* ---- floats.c */

/* Now and then, has one size flush or keep its denormals, or round to zero. */
void nt_gen_choose_float_mode(nt_generator *g);
