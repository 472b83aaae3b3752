/* Gives the verdict. */
#include "check/checker.h"

enum { DIVERGENCE_TRIALS = 16, FIRST_OVERLAPS = 4 };
#define DIVERGENCE_WORK UINT64_C(200000000)

static nt_check_result empty_result(void) {
    return (nt_check_result){
        .reason = "", .warning = "", .script = "", .output = "", .values = {"", ""}};
}

static void conclude(nt_check_result *result, nt_check_cause cause, const char *reason) {
    result->cause = cause;
    result->reason = reason;
    result->verdict = !cause                    ? NT_VERDICT_SAME
                      : nt_cause_differs(cause) ? NT_VERDICT_DIFFERS
                                                : NT_VERDICT_INCONCLUSIVE;
}

static const char *why_dropped(const nt_checker *c, nt_check_cause cause) {
    if (cause == NT_CAUSE_BEFORE_UNDEFINED)
        return "the first shader has undefined behaviour on every input tried";
    if (cause == NT_CAUSE_UNSTABLE)
        return "rounding or a race decides what happens on every input tried";
    return c->machines[NT_BEFORE].out_of_words || c->machines[NT_AFTER].out_of_words
               ? "every run reaches more than 4194304 words of memory"
               : "no run ended within the step budget";
}

static void note_coverage(const nt_checker *c, nt_check_result *result) {
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
        result->blocks[side] = c->programs[side].num_covers;
        result->blocks_reached[side] = c->machines[side].num_covered;
    }
}

/* The second shader has the last word on a uniform's location, which is assigned late. */
static void read_declarations(nt_checker *c) {
    nt_declared *declared = &c->bridge.declared;
    nt_declared_read_structs(declared, c->programs[NT_BEFORE].shader, &c->env.arena);
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
        nt_foreach_var(var, c->programs[side].shader) {
            uint32_t place = nt_variable_place(&c->env, var);
            if (side == NT_AFTER || var->mode != NT_MODE_uniform)
                *nt_map_slot(&c->env.arena, &declared->var_by_place, place) = var;
        }
    }
}

/* The shaders differ as they stand, which a layout that is not printed may explain. The second
 * attempt has no excuses. False if it fails too. */
static bool agree_when_bridged(nt_checker *c, nt_check_result *result) {
    if (!c->bridge.spaces)
        return false;
    nt_check_result second = empty_result();
    c->spent = c->overruns = c->schedule_conflicts = 0;
    c->excused[NT_BEFORE] = c->excused[NT_AFTER] = (nt_excused){0};
    c->may_alias = false;
    read_declarations(c);
    c->machines[NT_BEFORE].bridge = c->machines[NT_AFTER].bridge = &c->bridge;
    if (nt_try_inputs(c, &second))
        return false;
    *result = second;
    if (c->bridge.has_guessed)
        c->on_trust = "the new offsets are right, which no dump shows";
    return true;
}

static nt_check_cause find_unreached(const nt_checker *c, nt_buf *reason) {
    const nt_graph_node *node = nt_evidence_lacking(c, NT_AFTER);
    node = node ? node : nt_evidence_lacking(c, NT_BEFORE);
    if (!node)
        return NT_CAUSE_NONE;
    nt_buf_puts(reason, c->overruns
                            ? "no run that ended within the step budget shows the effect of "
                            : "no input tried shows the effect of ");
    if (node->instr)
        nt_describe_instr(node->instr, reason);
    else
        nt_buf_puts(reason, "a change to a loop");
    return c->overruns ? NT_CAUSE_BUDGET : NT_CAUSE_UNREACHED;
}

/* No run told the two apart. That is "same" only if the runs could have. */
static nt_check_cause find_doubt(nt_checker *c, const nt_check_result *result, nt_buf *reason) {
    if (nt_find_unmodelled(c, reason))
        return NT_CAUSE_UNMODELLED;
    if (c->weakened_barrier) {
        nt_buf_puts(reason, "only the driver knows whether it still needs ");
        nt_describe_instr(c->weakened_barrier, reason);
        return NT_CAUSE_UNMODELLED;
    }
    if (c->schedule_conflicts > result->compared) {
        nt_buf_puts(reason, "the invocations race, and the two agree on one schedule only");
        return NT_CAUSE_UNSTABLE;
    }
    /* One given input is asked only whether it shows a difference. */
    bool needs_evidence = !c->is_settled && !c->options.input.length;
    nt_check_cause cause = needs_evidence ? find_unreached(c, reason) : NT_CAUSE_NONE;
    if (!cause && needs_evidence && !nt_has_compared_bits(&c->evidence) &&
        nt_has_effects(&c->graphs[NT_BEFORE])) {
        nt_buf_puts(reason, "the first shader leaves nothing defined behind on any input tried");
        return NT_CAUSE_BEFORE_UNDEFINED;
    }
    if (!cause && !c->on_trust && c->env.has_paired)
        c->on_trust = "the new handles are right, which no dump shows";
    if (cause || !c->on_trust)
        return cause;
    nt_buf_printf(reason, "the two agree if %s", c->on_trust);
    return NT_CAUSE_TRUSTED;
}

static void conclude_alike(nt_checker *c, nt_check_result *result) {
    nt_buf reason = {0};
    nt_check_cause cause = find_doubt(c, result, &reason);
    conclude(result, cause, nt_keep_text(result, &reason));
    if (!cause && !nt_has_effects(&c->graphs[NT_BEFORE]))
        result->warning = "the shader has no effect, so nothing was compared";
}

static void run_pair(nt_checker *c, nt_check_result *result) {
    nt_match_interfaces(c);
    c->overlap_credit = FIRST_OVERLAPS;
    nt_check_cause cause =
        c->options.input.length ? nt_try_given(c, result) : nt_try_inputs(c, result);
    if (c->was_cut_short)
        return;
    c->stops_at_trust = false;
    bool is_excused = c->met_excused && !nt_cause_differs(cause);
    if (is_excused && agree_when_bridged(c, result)) {
        is_excused = false;
        cause = NT_CAUSE_NONE;
    }
    if (!cause && !is_excused && nt_find_lost_flag(c))
        cause = NT_CAUSE_EXACT;
    /* What is explained to the user runs on the schedule that the script states. */
    c->overlap_credit = 0;
    note_coverage(c, result);
    if (is_excused) {
        nt_buf reason = {0};
        nt_describe_interface_change(c, &reason);
        conclude(result, c->bridge.contradicts ? NT_CAUSE_LAYOUT : NT_CAUSE_INTERFACE,
                 nt_keep_text(result, &reason));
    } else if (nt_cause_differs(cause)) {
        if (!c->options.verdict_only && cause != NT_CAUSE_EXACT)
            nt_shrink_input(c);
        conclude(result, cause, "");
        nt_write_finding(c, result);
    } else if (cause) {
        conclude(result, cause, why_dropped(c, cause));
    } else {
        conclude_alike(c, result);
    }
}

static void check_pair(nt_checker *c, nt_shader *const shaders[2], nt_check_result *result) {
    const char *reason;
    nt_check_cause cause;
    *result = empty_result();
    nt_number_shaders(c, shaders);
    if (c->is_settled && !c->options.always_track) {
        conclude_alike(c, result);
        result->settled = result->verdict == NT_VERDICT_SAME;
    } else if (shaders[NT_BEFORE]->info.float_controls !=
               shaders[NT_BEFORE]->info.possible_float_controls) {
        conclude(result, NT_CAUSE_UNSUPPORTED,
                 "the releases that this dump may be of read its float controls differently");
    } else if ((cause = nt_prepare_machines(c, shaders, 2, 0, &reason))) {
        conclude(result, cause, reason);
    } else {
        run_pair(c, result);
    }
    nt_env_free(&c->env);
}

static bool agree_at_sizes(const nt_checker *first, nt_shader *const shaders[2], uint32_t before,
                           uint32_t after) {
    nt_checker c = {first->options, .subgroup_sizes = {before, after}};
    nt_check_result result;
    c.options.verdict_only = true;
    check_pair(&c, shaders, &result);
    nt_check_result_free(&result);
    return result.verdict != NT_VERDICT_DIFFERS && result.compared;
}

/* A driver lowers subgroup operations for a size that it need not print, and may compile one shader
 * for several. Only a shader that keeps to its own lane does the same at each of them. */
static void try_other_sizes(const nt_checker *c, nt_shader *const shaders[2],
                            nt_check_result *result) {
    bool alone = !c->programs[NT_BEFORE].crosses_lanes && !c->programs[NT_AFTER].crosses_lanes;
    const nt_shader_info *info = &shaders[NT_AFTER]->info;
    uint32_t least = NT_MAX(info->min_subgroup_size, NT_LANE_GROUP);
    uint32_t most =
        info->max_subgroup_size ? NT_MIN(info->max_subgroup_size, NT_MAX_LANES) : NT_MAX_LANES;
    for (uint32_t before = least; before <= most; before *= 2) {
        for (uint32_t after = least; after <= most; after *= 2) {
            bool possible = before != after
                                ? alone
                                : c->rewrites_subgroups && before != c->trial.launch.subgroup_size;
            if (!possible || !agree_at_sizes(c, shaders, before, after))
                continue;
            nt_buf reason = {0};
            nt_buf_printf(&reason, "the two agree if the driver's subgroups have %u lanes", before);
            if (after != before)
                nt_buf_printf(&reason, " in the first and %u in the second", after);
            result->script = result->output = "";
            result->values[NT_BEFORE] = result->values[NT_AFTER] = "";
            result->writers[NT_BEFORE] = result->writers[NT_AFTER] = NULL;
            conclude(result, NT_CAUSE_INTERFACE, nt_keep_text(result, &reason));
            return;
        }
    }
}

bool nt_compare_shaders(nt_shader *before, nt_shader *after, const nt_check_options *options,
                        bool stops_at_trust, nt_check_result *result) {
    nt_checker c = {*options, .stops_at_trust = stops_at_trust};
    nt_shader *const shaders[] = {before, after};
    check_pair(&c, shaders, result);
    if (result->verdict == NT_VERDICT_DIFFERS && c.options.from_driver && c.uses_subgroups &&
        !c.options.input.length)
        try_other_sizes(&c, shaders, result);
    return !c.was_cut_short;
}

/* ---- Divergence marks */

static void watch_marks(nt_checker *c, nt_check_result *result) {
    nt_rng rng = {c->options.seed};
    nt_machine *m = &c->machines[NT_BEFORE];
    uint32_t trials = c->options.trials ? c->options.trials : DIVERGENCE_TRIALS;
    m->whole_subgroups = true;
    while (result->trials < trials && !m->diverged.instr &&
           (c->options.trials || c->spent < DIVERGENCE_WORK)) {
        nt_choose_input(c, result->trials, &rng, false);
        c->trial.launch.serial = true;
        /* What a run has shown holds even if it does not end. */
        nt_check_run_side(c, NT_BEFORE, true, c->budget);
        nt_count_trial(c, NT_CAUSE_NONE, result);
    }
    note_coverage(c, result);
    if (!m->diverged.instr)
        return;
    c->finding = (nt_difference){NT_CAUSE_DIVERGENCE, {NULL, m->diverged.instr}};
    conclude(result, NT_CAUSE_DIVERGENCE, "");
    nt_write_finding(c, result);
}

nt_verdict nt_check_divergence(nt_shader *shader, const nt_check_options *options,
                               nt_check_result *result) {
    nt_checker c = {options ? *options : (nt_check_options){0}};
    bool marked = false;
    *result = empty_result();
    nt_foreach_body(fn, shader)
        marked |= fn->divergence_info != NT_DIVERGENCE_NONE;
    const char *reason = "";
    nt_check_cause cause =
        marked ? nt_prepare_machines(&c, &shader, 1, NT_WATCH_DIVERGENCE, &reason) : NT_CAUSE_NONE;
    if (cause)
        conclude(result, cause, reason);
    else if (marked)
        watch_marks(&c, result);
    nt_env_free(&c.env);
    return result->verdict;
}

void nt_check_result_free(nt_check_result *result) {
    nt_arena_free(&result->arena);
}
