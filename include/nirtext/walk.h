/* Looks at the IR. A function that returns a pointer returns NULL when there is no such thing:
 *
 *     for (nt_block *b = nt_function_get_first_block(fn); b; b = nt_block_get_next(b))
 *         for (nt_instr *i = nt_block_get_first_instr(b); i; i = nt_instr_get_next(i))
 *             puts(nt_instr_get_op(i));
 *
 * Every block ends in a jump, its terminator. Where the text shows none it is the jump "fall". The
 * condition of an if is the one operand of the terminator before it. */
#pragma once

#include <nirtext/types.h>

NT_BEGIN_DECLARATIONS

/* ---- Functions */

NT_API nt_function *nt_shader_get_entry_point(const nt_shader *shader);
NT_API nt_function *nt_shader_get_first_function(const nt_shader *shader);
NT_API nt_function *nt_function_get_next(const nt_function *fn);
NT_API nt_shader *nt_function_get_shader(const nt_function *fn);
NT_API const char *nt_function_get_name(const nt_function *fn);
/* NULL if the function is only declared. */
NT_API nt_block *nt_function_get_first_block(const nt_function *fn);
NT_API nt_block *nt_function_get_last_block(const nt_function *fn);
/* False if it has `goto`s in place of ifs and loops. */
NT_API bool nt_function_is_structured(const nt_function *fn);
/* The function that runs once before this one, for the whole draw. */
NT_API nt_function *nt_function_get_preamble(const nt_function *fn);
NT_API unsigned nt_function_get_num_params(const nt_function *fn);
/* False if there is no such parameter, or the text did not give its size. */
NT_API bool nt_function_get_param_size(const nt_function *fn, unsigned param, unsigned *bit_size,
                                       unsigned *num_components);
/* One more than the highest nt_instr_get_id so far. */
NT_API uint32_t nt_function_get_num_ids(const nt_function *fn);

/* ---- Variables */

NT_API nt_var *nt_shader_get_first_var(const nt_shader *shader);
NT_API nt_var *nt_function_get_first_var(const nt_function *fn);
NT_API nt_var *nt_var_get_next(const nt_var *var);
NT_API const char *nt_var_get_name(const nt_var *var);
/* As printed: "vec4[3]", "shader_in". */
NT_API const char *nt_var_get_type(const nt_var *var);
NT_API const char *nt_var_get_mode(const nt_var *var);

/* ---- Control flow */

/* In the order of the text, into and out of ifs and loops. */
NT_API nt_block *nt_block_get_next(const nt_block *block);
NT_API nt_block *nt_block_get_previous(const nt_block *block);
/* Its position in that order, from 0. An edit to control flow changes it. */
NT_API uint32_t nt_block_get_index(const nt_block *block);
NT_API nt_function *nt_block_get_function(const nt_block *block);
NT_API nt_instr *nt_block_get_first_instr(const nt_block *block);
NT_API nt_instr *nt_block_get_terminator(const nt_block *block);
/* From 0. The function's end is not a block, and is not counted. */
NT_API nt_block *nt_block_get_successor(const nt_block *block, unsigned index);
NT_API nt_block *nt_block_get_predecessor(const nt_block *block, unsigned index);
/* Of one function. A block dominates itself. */
NT_API bool nt_block_dominates(const nt_block *a, const nt_block *b);
/* The if, or the loop, that comes straight after the block. */
NT_API nt_if *nt_block_get_next_if(const nt_block *block);
NT_API nt_loop *nt_block_get_next_loop(const nt_block *block);
/* The innermost if, or the innermost loop, around the block. */
NT_API nt_if *nt_block_get_if(const nt_block *block);
NT_API nt_loop *nt_block_get_loop(const nt_block *block);

/* The block before the if. Its terminator reads the condition. */
NT_API nt_block *nt_if_get_head(const nt_if *nif);
NT_API nt_instr *nt_if_get_condition(const nt_if *nif);
/* The first block of each arm, and the block after both. */
NT_API nt_block *nt_if_get_then(const nt_if *nif);
NT_API nt_block *nt_if_get_else(const nt_if *nif);
NT_API nt_block *nt_if_get_merge(const nt_if *nif);

/* The block before the loop, its first block, the block after it, and the loop around it. */
NT_API nt_block *nt_loop_get_preheader(const nt_loop *loop);
NT_API nt_block *nt_loop_get_header(const nt_loop *loop);
NT_API nt_block *nt_loop_get_exit(const nt_loop *loop);
NT_API nt_loop *nt_loop_get_parent(const nt_loop *loop);
/* The first block of its continue construct. */
NT_API nt_block *nt_loop_get_continue(const nt_loop *loop);

/* ---- Instructions */

/* Later releases may add kinds. */
typedef enum nt_instr_type {
    NT_INSTR_ALU,
    NT_INSTR_INTRINSIC, /* also any operation that the library does not know */
    NT_INSTR_CONST,
    NT_INSTR_UNDEF,
    NT_INSTR_PHI,
    NT_INSTR_DEREF,
    NT_INSTR_TEX,
    NT_INSTR_CALL,
    NT_INSTR_JUMP,
} nt_instr_type;

/* Within the block. */
NT_API nt_instr *nt_instr_get_next(const nt_instr *instr);
NT_API nt_instr *nt_instr_get_previous(const nt_instr *instr);
/* NULL once it has been removed. */
NT_API nt_block *nt_instr_get_block(const nt_instr *instr);
NT_API nt_instr_type nt_instr_get_type(const nt_instr *instr);
/* As printed, without any `@`: "iadd", "load_ubo", "phi", "txl", "break". */
NT_API const char *nt_instr_get_op(const nt_instr *instr);
/* Small, unique in the function and never reused: an index for your own arrays. */
NT_API uint32_t nt_instr_get_id(const nt_instr *instr);
/* Of the text that it was read from, or that what it replaces was; else 0. */
NT_API uint64_t nt_instr_get_line(const nt_instr *instr);
/* Of the result. There are no components when there is no result. */
NT_API unsigned nt_instr_get_bit_size(const nt_instr *instr);
NT_API unsigned nt_instr_get_num_components(const nt_instr *instr);
NT_API bool nt_instr_is_exact(const nt_instr *instr);
/* Whether it may be removed when nothing uses its result. */
NT_API bool nt_instr_can_eliminate(const nt_instr *instr);

NT_API unsigned nt_instr_get_num_operands(const nt_instr *instr);
NT_API nt_instr *nt_instr_get_operand(const nt_instr *instr, unsigned operand);
/* The component of an operand that feeds `channel`. Only ALU instructions swizzle. */
NT_API unsigned nt_instr_get_swizzle(const nt_instr *instr, unsigned operand, unsigned channel);
/* The block from which a phi's operand comes. */
NT_API nt_block *nt_instr_get_phi_source(const nt_instr *phi, unsigned operand);
/* The bits of one component, zero-extended. False if it is not a constant, or not that wide. */
NT_API bool nt_instr_get_constant(const nt_instr *instr, unsigned component, uint64_t *bits);
/* A field that is a plain number, a boolean or a write mask, such as an intrinsic's index "base".
 * False if it has no such field. fields.h reads those that are words. */
NT_API bool nt_instr_get_index(const nt_instr *instr, const char *name, int32_t *value);
/* The variable at the root of a deref. */
NT_API nt_var *nt_instr_get_var(const nt_instr *deref);
/* The function that a call names. The operands are the arguments, and then the pointer if the call
 * is indirect. */
NT_API nt_function *nt_instr_get_callee(const nt_instr *call);

/* One operand that reads a value. It is good until the next edit. */
typedef struct nt_use nt_use;

/* In no particular order. */
NT_API nt_use *nt_instr_get_first_use(const nt_instr *instr);
NT_API nt_use *nt_use_get_next(const nt_use *use);
NT_API nt_instr *nt_use_get_user(const nt_use *use);
NT_API unsigned nt_use_get_operand_index(const nt_use *use);

NT_END_DECLARATIONS
