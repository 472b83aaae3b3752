/* The constant parts of instructions and variables, by name and in the words of Mesa's print:
 *
 *     if (nt_instr_field_has(load, "access", "readonly"))
 *         nt_instr_set_field(load, "access", "readonly|reorderable");
 *
 * An intrinsic's fields are its indices, under Mesa's name ("write_mask") or the printed one
 * ("wrmask"). One with "io_semantics" also has "location", which is the slot alone.
 *
 * A texture instruction has "dest_type", "sampler_dim", "component", "texture_index",
 * "sampler_index", "texture_non_uniform", "sampler_non_uniform", "implicit_lod", "is_sparse",
 * "skip_helpers", "backend_flags" and "tg4_offsets".
 *
 * A deref has "type" and "modes". A deref_struct also has "member", and a deref_cast has
 * "ptr_stride", "align_mul" and "align_offset".
 *
 * The texts that these functions return live as long as the shader. A setter refuses an unknown
 * name or value, as build.h describes. For fields that are plain numbers, see also
 * nt_instr_get_index and nt_instr_set_index. */
#pragma once

#include <nirtext/types.h>

NT_BEGIN_DECLARATIONS

/* ---- Fields of instructions */

/* From 0; NULL past the last. */
NT_API const char *nt_instr_get_field_name(const nt_instr *instr, unsigned index);
/* "16", "iadd", "readonly|reorderable", "xyz". NULL if there is no such field. */
NT_API const char *nt_instr_get_field(const nt_instr *instr, const char *name);
/* Whether `word` is one of the field's words, which are separated by `|` or by blanks. */
NT_API bool nt_instr_field_has(const nt_instr *instr, const char *name, const char *word);
NT_API bool nt_instr_set_field(nt_instr *instr, const char *name, const char *value);

/* ---- Flags
 *
 * On ALU instructions: "exact", "no-contract", "no-reassoc", "no-transform", "preserve:sz",
 * "preserve:inf", "preserve:nan", "nsw" and "nuw". On array derefs: "in-bounds". */

/* Also true if the flag binds the instruction through the shader's float controls. */
NT_API bool nt_instr_has_flag(const nt_instr *instr, const char *flag);
NT_API bool nt_instr_set_flag(nt_instr *instr, const char *flag, bool on);

/* ---- What operands are for */

/* Of a texture instruction's operand: "coord", "lod", "texture_deref". Else NULL. */
NT_API const char *nt_instr_get_operand_role(const nt_instr *tex, unsigned operand);
/* The operand with that role, or NULL. */
NT_API nt_instr *nt_instr_find_operand(const nt_instr *tex, const char *role);
/* Of an ALU instruction: how it reads an operand and what it gives, as "float", "int", "uint" or
 * "bool". NULL for other instructions. */
NT_API const char *nt_instr_get_operand_type(const nt_instr *alu, unsigned operand);
NT_API const char *nt_instr_get_result_type(const nt_instr *alu);

/* ---- Fields of variables
 *
 * "name", "type", "mode", "qualifiers", "interpolation", "access", "format", "precision",
 * "location", "component", "driver_location", "binding", "compact" and "initializer". The print
 * does not show a descriptor set. */

/* NULL if there is no such field, or the text gave this variable none. */
NT_API const char *nt_var_get_field(const nt_shader *shader, const nt_var *var, const char *name);
/* For "location", "component", "driver_location", "binding" and "compact". A named location gives
 * its number in Mesa 26.2. */
NT_API bool nt_var_get_number(const nt_var *var, const char *name, int64_t *value);
/* For all but "name", "type" and "mode". The components go with the location, as in
 * "VARYING_SLOT_VAR0.zw". */
NT_API bool nt_var_set_field(nt_shader *shader, nt_var *var, const char *name, const char *value);

/* ---- Hints
 *
 * On an if: "flatten", "don't flatten" or "divergent always taken". On a loop: "unroll" or "don't
 * unroll". Empty for none. */

NT_API const char *nt_if_get_hint(const nt_if *nif);
NT_API const char *nt_loop_get_hint(const nt_loop *loop);
NT_API bool nt_if_set_hint(nt_if *nif, const char *hint);
NT_API bool nt_loop_set_hint(nt_loop *loop, const char *hint);

NT_END_DECLARATIONS
