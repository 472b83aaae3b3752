/* Adds to the IR and edits it.
 *
 * A place in the code is "before this instruction"; the end of a block is before its terminator.
 * An `nt_emit_` function inserts what it makes at the place `before`, and returns it.
 *
 * A request that makes no sense changes nothing and returns NULL or false: an unknown name, the
 * wrong number of operands, a size that NIR does not have, a place among phis, or a value that has
 * been removed or is of another function. An instruction that is NULL counts as such a request, so
 * calls may be nested and only the last result tested. Whether sizes agree and definitions dominate
 * their uses is left to nt_shader_verify.
 *
 * Such a request also leaves a diagnostic, "refused-request", that names the call and the reason.
 * In a pass it is a warning, or in strict mode an error that ends the pipeline. Elsewhere it is an
 * error in the shader's context. Only the first refusal of each call is reported, and not those
 * that follow from it. A request whose instructions are all NULL has nowhere to report. */
#pragma once

#include <nirtext/types.h>

NT_BEGIN_DECLARATIONS

/* ---- Values */

/* A bit pattern for each component, cut to the size. */
NT_API nt_instr *nt_emit_constant(nt_instr *before, const uint64_t *bits, unsigned bit_size,
                                  unsigned num_components);
NT_API nt_instr *nt_emit_int(nt_instr *before, int64_t value, unsigned bit_size);
NT_API nt_instr *nt_emit_float(nt_instr *before, double value, unsigned bit_size);
NT_API nt_instr *nt_emit_undef(nt_instr *before, unsigned bit_size, unsigned num_components);
/* The result's size is inferred. Scalar operands are repeated to the width of the widest. */
NT_API nt_instr *nt_emit_alu(nt_instr *before, const char *op, nt_instr *const *operands,
                             unsigned num_operands);
/* A `mov` of the components at `channels`. */
NT_API nt_instr *nt_emit_swizzle(nt_instr *before, nt_instr *value, const unsigned *channels,
                                 unsigned num_components);
/* With default indices. Both sizes are 0 for an intrinsic that has no result. */
NT_API nt_instr *nt_emit_intrinsic(nt_instr *before, const char *op, nt_instr *const *operands,
                                   unsigned num_operands, unsigned bit_size,
                                   unsigned num_components);
/* A texture instruction such as "txl", with a result such as "float32". Each operand has a role:
 * "coord", "lod". Set its other fields, "sampler_dim" among them, with nt_instr_set_field. */
NT_API nt_instr *nt_emit_tex(nt_instr *before, const char *op, nt_instr *const *operands,
                             const char *const *roles, unsigned num_operands, const char *dest_type,
                             unsigned num_components);
/* Another instruction like `model`, on the same operands. Not for phis and jumps. */
NT_API nt_instr *nt_emit_copy(nt_instr *before, const nt_instr *model);

/* ---- Variables. Load and store with the intrinsics "load_deref" and "store_deref". */

/* `type` and `mode` are as printed. The mode "function_temp" makes it local to `fn`; any other adds
 * it to the shader. A name that is taken gets a suffix. */
NT_API nt_var *nt_function_add_var(nt_function *fn, const char *name, const char *type,
                                   const char *mode);
NT_API nt_instr *nt_emit_deref_var(nt_instr *before, nt_var *var);
NT_API nt_instr *nt_emit_deref_array(nt_instr *before, nt_instr *parent, nt_instr *index);
NT_API nt_instr *nt_emit_deref_array_wildcard(nt_instr *before, nt_instr *parent);
NT_API nt_instr *nt_emit_deref_ptr_as_array(nt_instr *before, nt_instr *parent, nt_instr *index);
/* The print does not list a struct's members, so you give the member's type. */
NT_API nt_instr *nt_emit_deref_struct(nt_instr *before, nt_instr *parent, const char *member,
                                      const char *type);
NT_API nt_instr *nt_emit_deref_cast(nt_instr *before, nt_instr *pointer, const char *type,
                                    const char *mode);
/* False while a deref names it. */
NT_API bool nt_shader_remove_var(nt_shader *shader, nt_var *var);

/* ---- Functions. Add and remove them outside a pass, or in one that takes the whole shader. */

/* With one empty block, and no parameters yet. The name must be free. */
NT_API nt_function *nt_shader_add_function(nt_shader *shader, const char *name);
/* Read it with the intrinsic "load_param". */
NT_API bool nt_function_add_param(nt_function *fn, unsigned bit_size, unsigned num_components);
NT_API nt_instr *nt_emit_call(nt_instr *before, nt_function *callee, nt_instr *const *arguments,
                              unsigned num_arguments);
/* False while anything calls it. Take its `next` first, if you are walking. */
NT_API bool nt_shader_remove_function(nt_shader *shader, nt_function *fn);

/* ---- Control flow, in functions without `goto` */

/* With an empty block in each arm. */
NT_API nt_if *nt_emit_if(nt_instr *before, nt_instr *condition);
/* With one empty block, and no way out yet. */
NT_API nt_loop *nt_emit_loop(nt_instr *before);
/* Each deletes the construct with all that is in it. Remove the phis that follow it first. Any
 * other use of its values reads an undef from now on. */
NT_API bool nt_if_remove(nt_if *nif);
NT_API bool nt_loop_remove(nt_loop *loop);
/* Ends the block in "break", "continue", "return", "halt" or "fall". The phis that it used to reach
 * lose their operand for it, and those that it now reaches get an undef. */
NT_API bool nt_block_set_jump(nt_block *block, const char *jump);
/* After the block's other phis, with no operands yet. */
NT_API nt_instr *nt_block_add_phi(nt_block *block, unsigned bit_size, unsigned num_components);
/* Adds or replaces the phi's operand for that predecessor. */
NT_API bool nt_instr_set_phi_operand(nt_instr *phi, nt_block *source, nt_instr *value);

/* ---- Edits */

NT_API bool nt_instr_set_operand(nt_instr *instr, unsigned operand, nt_instr *value);
NT_API bool nt_instr_set_swizzle(nt_instr *alu, unsigned operand, unsigned channel,
                                 unsigned component);
/* For the fields that nt_instr_get_index reads. See also nt_instr_set_field. */
NT_API bool nt_instr_set_index(nt_instr *intrinsic, const char *name, int32_t value);
NT_API bool nt_instr_set_exact(nt_instr *alu, bool exact);
/* Not for phis and jumps. */
NT_API bool nt_instr_move(nt_instr *instr, nt_instr *before);
/* Every user of `value` but `with` itself reads `with` from now on. */
NT_API bool nt_instr_replace_uses(nt_instr *value, nt_instr *with);
/* False for a jump, and while anything else uses it. Take its `next` first, if you are walking. */
NT_API bool nt_instr_remove(nt_instr *instr);

NT_END_DECLARATIONS
