/* The actions for what only people write: the short form, fragments, and slips. */
#pragma once

#include "parser/state.h"

/* ---- literals.c. Each function leaves alone an operand that is not a constant in waiting. */
bool nt_is_decimal(nt_span text);
/* Inserts at the top of the function, after what was put there before. */
void nt_parse_put_first(nt_parser *p, nt_instr *instr);
/* `type` is an nt_alu_type, of which the base, the size or both may be 0. */
void nt_parse_literal(nt_parser *p, operand *source, unsigned type, unsigned num_components);
/* The line has as many operands as the row. */
void nt_parse_alu_literals(nt_parser *p, const nt_op_info *info);
void nt_parse_intrinsic_literals(nt_parser *p, const nt_op_info *row);

/* ---- short_form.c. These first three give the line's result a size, if it has none. */
void nt_parse_size_like_operand(nt_parser *p);
void nt_parse_size_intrinsic(nt_parser *p, const nt_op_info *row);
void nt_parse_complete_tex(nt_parser *p, nt_op op, nt_tex *tex);
/* The nt_alu_type of a texture operation's operand, or 0. */
unsigned nt_tex_source_type(const nt_op_info *info, nt_tex_src role);
/* Gives each operand a role, and each constant among them a size. */
void nt_parse_tex_operands(nt_parser *p, const nt_op_info *info);
unsigned nt_parse_pointer_size(const nt_parser *p);
/* `&name`, `[index]` after it, and a line that is just such an address. */
nt_instr *nt_parse_address(nt_parser *p, nt_span name);
nt_instr *nt_parse_element(nt_parser *p, nt_instr *parent, operand index);
void nt_parse_named_address(nt_parser *p, nt_instr *deref);

/* ---- slips.c */
/* For the comment of an ALU instruction, which did not read as flags; and for any other line's. */
void nt_parse_check_flag_comment(nt_parser *p, nt_span comment);
void nt_parse_check_plain_comment(nt_parser *p);
void nt_parse_note_integer(nt_parser *p, nt_instr *constant, unsigned component, nt_span text);
/* At the end of a function. */
void nt_parse_check_integers(nt_parser *p);
void nt_parse_check_var_name(nt_parser *p, const nt_type *type, nt_span name);

/* ---- fragment_inputs.c, fragment_sizes.c */
/* Opens the function of a fragment, if `line` is its first. */
bool nt_parse_begin_fragment(nt_parser *p, nt_span line);
void nt_parse_define_inputs(nt_parser *p);
void nt_parse_size_inputs(nt_parser *p);
/* By its dimension alone. */
unsigned nt_coordinate_count(const nt_instr *tex);

/* ---- old_indices.c */
bool nt_has_commented_indices(nt_span text);
/* Whether they are numbers, and not all followed by a comment with a name. */
bool nt_has_bare_indices(nt_span text);
/* The next comment that spells an index out; empty if it spells none. */
nt_span nt_take_index_comment(nt_span *text);
/* `io location` was `location`, and `type` stood for either type. Else NT_IDX_unknown. */
nt_index_key nt_renamed_index_key(const nt_op_info *row, nt_span key);

/* ---- lookahead.re */
/* What stands between the parentheses of the `(0x3)` after a use of a constant; else empty. */
nt_span nt_parse_repeated_constant(const char *at);
