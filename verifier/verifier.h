/* Checks a shader against the rules of Mesa's validator, and against the IR's own invariants. */
#pragma once

#include "ir/ir.h"

/* True if it is valid; otherwise each fault is an error in `diags`. */
bool nt_verify(nt_shader *shader, nt_diags *diags);
