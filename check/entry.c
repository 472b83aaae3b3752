/* The checker's entry. */
#include "check/checker.h"

nt_verdict nt_check(nt_shader *before, nt_shader *after, const nt_check_options *options,
                    nt_check_result *result) {
    return nt_compare_shaders(before, after, options, result);
}
