/* Texts with random parts, for the shapes of expressions and the arguments of passes. */
#pragma once

#include "utils/buf.h"

/* Appends `pattern`, in which `{a|b|c}` becomes one of the three, `[a|b|c]` at least one of them
 * separated by `|`, `(?a|b|c)` any of them with a `;` after each, and `$` what the last braces
 * became. They nest. */
void nt_expand_choices(nt_rng *rng, nt_span pattern, nt_buf *out);
/* A position in `weights`, each as likely as its weight; `count` if all are zero. */
unsigned nt_choose_weighted(nt_rng *rng, const uint32_t *weights, unsigned count);
