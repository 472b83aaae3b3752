/* A fragment is a few instructions with no `impl` around them, as people paste them. It is read as
 * a function of this name. A value that it uses but does not define, `%17`, is loaded from the
 * input `in__17`, and one that it defines but does not use, `%42`, is stored to the output
 * `out__42`.
 */
#pragma once

#include "ir/ir.h"

#define NT_FRAGMENT_NAME "@fragment"
/* GLSL reserves names with two underscores, so the pasted text has no such variable of its own. */
#define NT_FRAGMENT_INPUT "in__"
#define NT_FRAGMENT_OUTPUT "out__"

/* Stores each value that nothing uses. */
void nt_add_fragment_outputs(nt_function *fn);

/* If both shaders are fragments, gives them the same inputs, and makes their outputs the values
 * that both define. False, after an error, if they cannot be compared. Other shaders are left
 * alone. */
bool nt_pair_fragments(nt_shader *before, nt_shader *after, nt_diags *diags);
