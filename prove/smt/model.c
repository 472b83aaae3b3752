/* Reads the values that a solver found. */
#include <stdlib.h>

#include "prove/smt/solver.h"
#include "utils/floats.h"

/* A model is a list of `(v0.0 #x1f)`, `(v1.0 #b1)` or `(v2.0 (- 0.33?))`. */
bool take_model_value(const char **model, unsigned size, uint64_t *bits) {
    const char *at = strstr(*model, "(v");
    if (!at)
        return false;
    at += strcspn(at, " \n");
    at += strspn(at, " \n");
    bool is_bits = at[0] == '#' && at[1], negative = at[0] == '(' && at[1] == '-';
    const char *digits = is_bits || negative ? at + 2 : at;
    char *end;
    if (is_bits)
        *bits = strtoull(digits, &end, at[1] == 'x' ? 16 : 2) & nt_bit_mask(size);
    else
        *bits = nt_float_bits(strtod(digits, &end) * (negative ? -1 : 1), NT_MAX(size, 16));
    *model = end;
    return end != digits;
}
