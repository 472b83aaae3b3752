/* What the parts of the checker share.
 *
 * An input is first run plainly, which is fast, and most often both shaders then give the same
 * bits. Only if they do not is it run again with tracking, on the serial schedule, to see whether
 * rounding, undefined values or the order of the invocations explain the difference. */
#pragma once

#include "check/check.h"
#include "exec/machine/bridge.h"
#include "exec/script/scenario.h"

typedef struct nt_difference {
    nt_check_cause cause;
    const nt_instr *writers[2];
    bool expects; /* the rest is set */
    nt_expectation expectation;
    nt_exec_value words[2];
    bool written[2], is_float;
} nt_difference;

typedef NT_VEC(nt_given) nt_givens;

typedef struct nt_checker {
    nt_check_options options;
    nt_environment env;
    nt_layouts layouts;
    nt_program programs[2];
    nt_machine machines[2];
    nt_launch whole;            /* workgroup */
    uint32_t subgroup_sizes[2]; /* by side, if they are not to be those of `whole` */
    bool uses_subgroups, rewrites_subgroups;
    nt_scenario trial;
    nt_difference finding;
    nt_givens givens;
    /* The use of the interface that could explain any difference, and whether it is "after" that
     * has it. */
    const nt_interface_use *interface_change;
    bool interface_change_is_new;
    nt_bridge bridge; /* what might be bridged; the machines have it only on a second attempt */
    uint64_t budget;  /* of one plain run of "before" */
    uint64_t spent;   /* work so far, weighted by what it costs */
    bool met_undefined, let_undefined_out; /* "before" did, in the last trial */
} nt_checker;

static inline bool nt_cause_differs(nt_check_cause cause) {
    return cause != NT_CAUSE_NONE && cause < NT_CAUSE_BEFORE_UNDEFINED;
}

/* As nt_check, on the two shaders just as they are. */
nt_verdict nt_compare_shaders(nt_shader *before, nt_shader *after, const nt_check_options *options,
                              nt_check_result *result);

/* ---- One input (compare.c) */

/* Runs one side on the current trial. False if it did not end. */
bool nt_check_run_side(nt_checker *c, unsigned side, bool tracking, uint64_t budget);
/* Runs both on the environment as it is. NT_CAUSE_NONE if they agree; a cause of "differs", with
 * c->finding; or why the input proves nothing. It may change the trial's schedule and skips. */
nt_check_cause nt_compare_runs(nt_checker *c);

/* ---- Choosing inputs (inputs.c) */

void nt_choose_input(nt_checker *c, uint32_t number, nt_rng *rng, bool steer);
/* Remembers the cells that were generated and are not zero, and starts an environment that has only
 * those. */
void nt_keep_generated(nt_checker *c);
void nt_give_kept(nt_checker *c, nt_input_profile profile);

/* Leaves the environment, the trial and the finding at the smallest input found that still differs.
 */
void nt_shrink_input(nt_checker *c);

/* Sets c->interface_change and c->bridge, and tells the environment and the machines what they must
 * bridge. */
void nt_match_interfaces(nt_checker *c);
void nt_describe_interface_change(const nt_checker *c, nt_buf *out);

/* Whether "after" does some float operation of "before" without its exact mark. */
bool nt_find_lost_exact(nt_checker *c);

/* Fills what a result has for "differs". */
void nt_write_finding(nt_checker *c, nt_check_result *result);
/* Empties `text` into the result's arena. */
const char *nt_keep_text(nt_check_result *result, nt_buf *text);
