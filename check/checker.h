/* What the parts of the checker share.
 *
 * The two shaders are first numbered (graph/graph.h). That settles many steps, and for the others
 * tells which values changed. An input is then run plainly, which is fast, and most often both
 * shaders give the same bits. It is run again with tracking if they do not, to see whether
 * rounding, undefined values or the order of the invocations explain the difference; or if it
 * reached a changed value, to see whether it counts as evidence. */
#pragma once

#include "check/check.h"
#include "check/graph/graph.h"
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

/* How many live instructions of some kinds a shader has. */
typedef struct nt_census {
    uint32_t gradients, implicit_levels, explicit_levels, level_queries,
        level_clamps; /* textures */
    uint32_t interpolated_loads, interpolated_derefs, input_derefs, system_derefs;
    uint32_t base_workgroups, base_invocations;
    uint32_t buffer_stores; /* and atomics */
    uint32_t unaliased;     /* accesses that are `restrict`, or reach buffers through pointers */
    uint32_t subgroup_operations;
} nt_census;

/* What the interface changes of one shader reach. */
typedef struct nt_excused {
    nt_map sources; /* by nt_live_key */
    nt_map stores;  /* by address, the components whose values they reach */
    /* They decide where or whether it writes these, or whether it discards. */
    bool outputs, memory, fates;
    bool loops; /* or whether a loop ends */
} nt_excused;

/* What the runs have shown of one node. */
typedef struct nt_witness {
    uint32_t cover;         /* of its block */
    uint8_t reached;        /* the agreeing runs in which it reached an effect, up to 255 */
    bool counted;           /* one of those was tracked, and what it reached was defined */
    bool counted_if_forced; /* the same, in a run whose branches were forced */
    bool misled;            /* it was reached in a forced run that differed, so none counts */
    bool counted_if_exact;  /* the same but for rounding or a race, and the bits agreed anyway */
    bool is_required, is_dead;
    bool may_be_undefined;
} nt_witness;

typedef struct nt_evidence {
    nt_witness *witnesses[2];     /* by node */
    NT_VEC(uint32_t) wanted[2];   /* the nodes that have not been reached often enough */
    uint64_t *lanes[2];           /* scratch, two for each node */
    const nt_node_ids *users[2];  /* by node; made when they are first needed */
    uint8_t *forced[2];           /* for nt_machine.forced */
    nt_map unsure;                /* of the last tracked run: the lanes, by store and component */
    nt_map undefined_stores;      /* of "before", which may store `undefined` itself */
    bool compared_bits;           /* some run that counted compared defined bits */
    bool compared_exact_bits;     /* or bits that agreed, as for counted_if_exact */
    bool has_forgiven;            /* bits differed in some run, where nothing was known of them */
    NT_VEC(nt_witness *) hopeful; /* lacking, and reached by the last plain run */
    uint32_t fruitless;           /* tracked runs that counted for no node */
} nt_evidence;

static inline bool nt_has_compared_bits(const nt_evidence *e) {
    return e->compared_bits || (e->compared_exact_bits && !e->has_forgiven);
}

typedef struct nt_checker {
    nt_check_options options;
    nt_environment env;
    nt_layouts layouts;
    nt_graph graphs[2];
    nt_census census[2];
    bool is_settled; /* the graphs show that "after" does what "before" does */
    bool is_linked;  /* the caller or the dumps say that the step links stages */
    nt_program programs[2];
    nt_machine machines[2];
    nt_launch whole;            /* workgroup */
    uint32_t sizes;             /* of subgroups to try, as bits */
    uint32_t subgroup_sizes[2]; /* by side, if they are not to be those of the trial */
    bool uses_subgroups, rewrites_subgroups;
    bool may_alias, may_run_alone;
    const char *on_trust; /* what the model takes on trust for this pair, or NULL */
    bool stops_at_trust, was_cut_short;
    nt_scenario trial;
    nt_difference finding;
    nt_givens givens;
    nt_evidence evidence;

    nt_excused excused[2];
    /* The first use of the interface that may excuse a difference, and whether "after" has it. */
    const nt_interface_use *interface_change;
    bool interface_change_is_new;
    bool met_excused; /* a tracked run differed where that is excused */
    nt_bridge bridge; /* what might be bridged; the machines have it only on a second attempt */

    uint64_t budget;             /* of one plain run of "before" */
    uint64_t spent;              /* work so far, weighted by what it costs */
    uint32_t overruns;           /* trials that did not end */
    uint32_t schedule_conflicts; /* trials that agreed on one schedule only */
    int32_t overlap_credit; /* while there is some, tracked runs try to overlap their strands */
    const nt_instr *weakened_barrier; /* that a driver may know it does not need */

    /* Of the last comparison. */
    bool met_undefined, let_undefined_out; /* "before" did */
    bool was_tolerant;                     /* bits differed, but were allowed to */
    bool compared_defined, compared_undefined;
    bool skipped_excused;
} nt_checker;

/* In units of nt_machine.work. */
#define NT_FIRST_BUDGET UINT64_C(500000)

static inline bool nt_cause_differs(nt_check_cause cause) {
    return cause != NT_CAUSE_NONE && cause < NT_CAUSE_BEFORE_UNDEFINED;
}

/* As nt_check, on the two shaders just as they are. With `stops_at_trust`, it gives up once the
 * verdict cannot be "same"; it then returns false, and `result` is only to be freed. */
bool nt_compare_shaders(nt_shader *before, nt_shader *after, const nt_check_options *options,
                        bool stops_at_trust, nt_check_result *result);

/* ---- Setting up (setup.c) */

/* Numbers both shaders, and sets c->is_settled. */
void nt_number_shaders(nt_checker *c, nt_shader *const shaders[2]);
/* Decodes one shader or both, and chooses the launch and the model. NT_CAUSE_NONE, or why they
 * cannot be run. */
nt_check_cause nt_prepare_machines(nt_checker *c, nt_shader *const *shaders, unsigned count,
                                   unsigned watches, const char **reason);

/* ---- One input (compare.c, differences.c) */

/* Runs one side on the current trial. False if it did not end. */
bool nt_check_run_side(nt_checker *c, unsigned side, bool tracking, uint64_t budget);
/* Runs both on the environment as it is. NT_CAUSE_NONE if they agree; a cause of "differs", with
 * c->finding; or why the input proves nothing. It may change the trial's schedule and skips. The
 * machines are left as the last runs left them, which may have been tracked. */
nt_check_cause nt_compare_runs(nt_checker *c);
/* The same, but always tracked. */
nt_check_cause nt_compare_tracked(nt_checker *c);
/* Whether the last runs of the two left something different behind; if so, sets c->finding. */
bool nt_runs_differ(nt_checker *c);

/* ---- Many inputs (trials.c, inputs.c, steer.c, invert.c, shrink.c) */

/* The first difference; else none if anything was compared; else why the last input was dropped. */
nt_check_cause nt_try_inputs(nt_checker *c, nt_check_result *result);
/* Only c->options.input. */
nt_check_cause nt_try_given(nt_checker *c, nt_check_result *result);
void nt_count_trial(const nt_checker *c, nt_check_cause cause, nt_check_result *result);
void nt_choose_input(nt_checker *c, uint32_t number, nt_rng *rng, bool steer);
/* Changes the last input so that some branch may go its other way. False if it finds none. */
bool nt_steer_input(nt_checker *c, nt_rng *rng);
/* The load that `node` is computed from by steps with constants, or NULL. `*value`, which is wanted
 * of the node, becomes what that must load. */
const nt_graph_node *nt_invert(const nt_graph *graph, const nt_graph_node *node, uint32_t *value);
/* Remembers the cells that were generated and are not zero, and starts an environment that has only
 * those. */
void nt_keep_generated(nt_checker *c);
void nt_give_kept(nt_checker *c, nt_input_profile profile);
/* Leaves the environment, the trial and the finding at the smallest input found that still differs.
 */
void nt_shrink_input(nt_checker *c);

/* ---- Evidence (evidence.c, force.c) */

void nt_evidence_start(nt_checker *c);
/* Takes in the last runs, which agreed. Returns whether plain ones are worth tracking. */
bool nt_evidence_note(nt_checker *c);
/* The last tracked runs compared nothing in that cell. */
void nt_evidence_doubt(nt_checker *c, const nt_cell *cell, bool is_undefined);
/* The last plain run agreed bit for bit, and tracking found nothing undefined in it. Even if
 * rounding or a race could have changed it, it counts, for as long as no run needs that excuse. */
void nt_evidence_note_exact(nt_checker *c);
void nt_evidence_forgive(nt_checker *c);
/* The last runs were forced and differed, so no forced run counts for what they reached. */
void nt_evidence_distrust(nt_checker *c);
/* Stops wanting the nodes that samples show to be dead, or to equal the other shader's. Returns
 * whether that leaves the two alike. */
bool nt_evidence_sample(nt_checker *c);
/* A changed node of that side for which no run counts yet, or NULL. */
const nt_graph_node *nt_evidence_lacking(const nt_checker *c, unsigned side);
static inline bool nt_evidence_is_in(const nt_checker *c) {
    return !c->evidence.wanted[NT_BEFORE].count && !c->evidence.wanted[NT_AFTER].count;
}

typedef NT_VEC(const nt_graph_node *) nt_guards;
/* The guards on a way to some node that is wanted, or to a use of it, innermost first. */
nt_guards nt_guards_to_wanted(nt_checker *c, nt_rng *rng, unsigned *side, nt_arena *arena);
/* Has both machines take such a way, whatever the conditions. False if there is none. */
bool nt_force_branches(nt_checker *c, nt_rng *rng);

/* ---- What runs cannot show (interface.c, excuses.c, unmodelled.c, flags.c) */

/* Finds the interface changes and what they excuse, and tells the environment and c->bridge what
 * they must bridge. */
void nt_match_interfaces(nt_checker *c);
void nt_describe_interface_change(const nt_checker *c, nt_buf *out);
/* Follows c->excused[side].sources to the effects that they reach. */
void nt_spread_excuses(nt_checker *c, unsigned side);
bool nt_is_excused(const nt_checker *c, const nt_cell *cell);
/* Appends what it is, if the two differ in something unmodelled. */
bool nt_find_unmodelled(nt_checker *c, nt_buf *reason);
/* The key of a header line that differs, and is unmodelled or else modelled; or NULL. */
const char *nt_changed_header_line(const nt_checker *c, bool unmodelled);
/* Whether "after" has lost a float flag, and with it an output's fixed value. */
bool nt_find_lost_flag(nt_checker *c);

/* ---- Words (describe.c) */

/* Fills what a result has for "differs". */
void nt_write_finding(nt_checker *c, nt_check_result *result);
/* `%3 = iadd %1, %2 (a.nir:7)` */
void nt_describe_instr(const nt_instr *instr, nt_buf *out);
/* Empties `text` into the result's arena. */
const char *nt_keep_text(nt_check_result *result, nt_buf *text);
