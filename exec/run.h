/* Runs one shader, which must have passed the verifier. docs/checker.md has the script syntax. */
#pragma once

#include "ir/ir.h"

/* Zeroed gives the defaults. */
typedef struct nt_exec_options {
    uint64_t seed;  /* for whatever the script does not give */
    uint64_t steps; /* the most instructions that one dispatch may execute; 0 for the default */
    /* Report all that one invocation does: `traced` if `names_traced`, or else the one behind the
     * first probe that fails. */
    bool trace, names_traced;
    uint32_t traced;
    bool check_divergence; /* a `con` value that differs between lanes is an error */
} nt_exec_options;

typedef struct nt_exec_result {
    uint32_t probes, failed_probes;
    uint32_t unjudged_probes; /* that did not hold, but read a value that was made up */
    uint64_t instructions;    /* executed, counted once for each invocation */
} nt_exec_result;

/* Runs `script`, or, if that is NULL, one dispatch on seeded inputs. Appends to `out` the trace
 * and, when there is no probe, the outputs. Each failed probe is an error in `diags`.
 * NT_BAD_INPUT: the script is wrong. NT_DIFFERS: a probe or a divergence mark failed.
 * NT_INCONCLUSIVE: the shader cannot be run or does not end, or a probe could not be judged.
 * `options` and `result` may be NULL.
 */
nt_status nt_exec_script(nt_shader *shader, const nt_source *script, const nt_exec_options *options,
                         nt_exec_result *result, nt_buf *out, nt_diags *diags);
