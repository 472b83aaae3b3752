/* Readers of single fields, for those who edit IR by the words of the print. */
#pragma once

#include "ir/ir.h"

enum {
    /* The modes whose variables print a location. */
    NT_PLACED_MODES = NT_MODE_shader_in | NT_MODE_shader_out | NT_MODE_uniform | NT_MODE_ubo |
                      NT_MODE_ssbo | NT_MODE_image | NT_MODE_system,
};

/* The number of a slot or system value, by its name or in digits; else NT_NO_LOCATION. */
int32_t nt_location_number(nt_span name);

/* Each of these returns false, and then changes nothing, if the text is not such a field. */

/* Gives the index the value that would follow its `key=`. */
bool nt_read_index_value(nt_shader *shader, nt_span text, nt_index *index);
/* What stands between a variable's parentheses. It does not set `var->place`. */
bool nt_read_var_place(nt_span place, nt_var *var);
/* Four pairs of numbers. This one may leave some of them read. */
bool nt_read_gather_offsets(nt_span text, nt_tex *tex);
