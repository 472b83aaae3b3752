/* Sets a check up, tries inputs until it has seen enough, and gives the verdict. */
#include "check/checker.h"
#include "utils/span.h"

/* A check stops at USUAL_TRIALS if it has USUAL_INPUTS by then. A costly one stops sooner, once it
 * has spent USUAL_WORK and compared MIN_COMPARED trials. */
enum { USUAL_TRIALS = 192, USUAL_INPUTS = 512, MAX_TRIALS = 512, MIN_COMPARED = 12 };
enum { DIVERGENCE_TRIALS = 16, COPYING_TRIALS = 32 };
#define USUAL_WORK UINT64_C(12000000)
#define MAX_WORK UINT64_C(200000000)
#define FIRST_BUDGET UINT64_C(500000)
#define LAST_BUDGET UINT64_C(32000000)

static nt_verdict conclude(nt_check_result *result, nt_check_cause cause, const char *reason) {
    result->cause = cause;
    result->reason = reason;
    return result->verdict = !cause                    ? NT_VERDICT_SAME
                             : nt_cause_differs(cause) ? NT_VERDICT_DIFFERS
                                                       : NT_VERDICT_INCONCLUSIVE;
}

static bool refuse(nt_check_result *result, nt_check_cause cause, const char *reason) {
    conclude(result, cause, reason);
    return false;
}

static bool set_up(nt_checker *c, nt_shader *const *shaders, unsigned count, unsigned watches,
                   nt_check_result *result) {
    *result = (nt_check_result){
        .reason = "", .warning = "", .script = "", .output = "", .values = {"", ""}};
    c->budget = FIRST_BUDGET;
    c->layouts.arena = &c->env.arena;
    c->whole = nt_default_launch(shaders[0]);
    c->whole.subgroup_size = NT_MAX(c->whole.subgroup_size, c->subgroup_sizes[0]);
    for (unsigned side = 0; side < count; side++)
        nt_layouts_learn(&c->layouts, shaders[side]);
    for (unsigned side = 0; side < count; side++) {
        nt_program *program = &c->programs[side];
        if (!nt_decode_shader(program, shaders[side], &c->env, &c->layouts, watches))
            return refuse(result, NT_CAUSE_UNSUPPORTED, program->refusal);
        if (!nt_machine_init(&c->machines[side], program, &c->env, side, c->whole.count))
            return refuse(result, NT_CAUSE_UNSUPPORTED, NT_TOO_LARGE);
        nt_env_learn_constants(&c->env, shaders[side], count > 1 ? shaders[!side] : NULL);
    }
    return true;
}

static bool same_launch(const nt_checker *c, nt_check_result *result) {
    const nt_shader *before = c->programs[0].shader, *after = c->programs[1].shader;
    nt_launch other = nt_default_launch(after);
    if (before->info.stage != after->info.stage && before->info.stage != NT_STAGE_UNKNOWN &&
        after->info.stage != NT_STAGE_UNKNOWN)
        return refuse(result, NT_CAUSE_INTERFACE, "the two are of different stages");
    if (memcmp(other.size, c->whole.size, sizeof other.size) != 0)
        return refuse(result, NT_CAUSE_INTERFACE,
                      "the interface changed: the workgroup has another size");
    return true;
}

static void count_trial(const nt_checker *c, nt_check_cause cause, nt_check_result *result) {
    result->trials++;
    result->work = c->spent;
    result->undefined += c->met_undefined;
    result->undefined_outputs += c->let_undefined_out;
    if (cause && !nt_cause_differs(cause))
        return;
    result->compared++;
    for (uint32_t i = 0; i < c->trial.launch.count; i++)
        result->inputs += !nt_scenario_skips(&c->trial, c->trial.launch.first + i);
}

static bool has_seen_enough(const nt_checker *c, const nt_check_result *result) {
    if (c->options.max_work && c->spent >= c->options.max_work)
        return true;
    if (c->options.trials)
        return result->trials >= c->options.trials;
    bool computes = c->programs[0].computes || c->programs[1].computes;
    return (result->trials >= (computes ? USUAL_TRIALS : COPYING_TRIALS) &&
            result->inputs >= USUAL_INPUTS) ||
           result->trials >= MAX_TRIALS || c->spent > MAX_WORK ||
           (c->spent > USUAL_WORK && result->compared >= MIN_COMPARED);
}

/* The first difference; else none if anything was compared; else why the last input was dropped. */
static nt_check_cause try_inputs(nt_checker *c, nt_check_result *result) {
    nt_rng rng = {c->options.seed};
    nt_check_cause cause = NT_CAUSE_NONE;
    for (bool promising = false; !nt_cause_differs(cause) && !has_seen_enough(c, result);) {
        uint32_t number = result->trials, covered = c->machines[0].num_covered;
        bool steer = number >= 8 && !cause && (promising || number % 4 == 3);
        nt_choose_input(c, number, &rng, steer);
        cause = nt_compare_runs(c);
        count_trial(c, cause, result);
        promising = c->machines[0].num_covered > covered;
        /* A shader that is long on every input gets more room. */
        if (cause == NT_CAUSE_BUDGET && number % 2 && 2 * result->compared <= number)
            c->budget = NT_MIN(4 * c->budget, result->compared ? 4 * FIRST_BUDGET : LAST_BUDGET);
    }
    return nt_cause_differs(cause) || !result->compared ? cause : NT_CAUSE_NONE;
}

static nt_check_cause try_given(nt_checker *c, nt_check_result *result) {
    c->trial = (nt_scenario){c->whole};
    c->budget = 4 * FIRST_BUDGET;
    for (nt_span text = c->options.input; text.length;)
        nt_scenario_read_line(&c->trial, &c->env, nt_span_cut(&text, '\n'));
    nt_launch *launch = &c->trial.launch;
    launch->count = NT_MIN(launch->count, c->whole.count);
    nt_check_cause cause = nt_compare_runs(c);
    count_trial(c, cause, result);
    return cause;
}

static const char *why_dropped(nt_check_cause cause) {
    switch (cause) {
    case NT_CAUSE_BEFORE_UNDEFINED:
        return "the first shader has undefined behaviour on every input tried";
    case NT_CAUSE_UNSTABLE: return "rounding or a race decides what happens on every input tried";
    case NT_CAUSE_BUDGET: return "no run ended within the step budget";
    case NT_CAUSE_TRUSTED: return "the two agree if the new offsets are right, which no dump shows";
    default: return "";
    }
}

static void note_coverage(const nt_checker *c, nt_check_result *result) {
    for (unsigned side = 0; side < 2; side++) {
        result->blocks[side] = c->programs[side].num_covers;
        result->blocks_reached[side] = c->machines[side].num_covered;
    }
}

/* The shaders differ as they stand, which their interfaces may explain. */
static nt_check_cause try_bridged(nt_checker *c, nt_check_cause cause, nt_check_result *result) {
    nt_check_result second = *result;
    second.trials = second.compared = second.undefined = second.undefined_outputs = 0;
    second.inputs = c->spent = 0;
    c->machines[0].bridge = c->machines[1].bridge = &c->bridge;
    if (try_inputs(c, &second))
        return cause;
    *result = second;
    return c->bridge.spaces ? NT_CAUSE_TRUSTED : NT_CAUSE_NONE;
}

static void give_verdict(nt_checker *c, nt_check_result *result) {
    nt_match_interfaces(c);
    nt_check_cause cause = c->options.input.length ? try_given(c, result) : try_inputs(c, result);
    if (nt_cause_differs(cause) && (c->bridge.spaces || c->bridge.colour_targets))
        cause = try_bridged(c, cause, result);
    if (!cause && nt_find_lost_exact(c))
        cause = NT_CAUSE_EXACT;
    note_coverage(c, result);
    if (!nt_cause_differs(cause)) {
        conclude(result, cause, why_dropped(cause));
    } else if (c->interface_change && cause != NT_CAUSE_EXACT) {
        nt_buf reason = {0};
        nt_describe_interface_change(c, &reason);
        conclude(result, NT_CAUSE_INTERFACE, nt_keep_text(result, &reason));
    } else {
        if (!c->options.verdict_only && cause != NT_CAUSE_EXACT)
            nt_shrink_input(c);
        conclude(result, cause, "");
        nt_write_finding(c, result);
    }
}

static void check_pair(nt_checker *c, nt_shader *const shaders[2], nt_check_result *result) {
    if (set_up(c, shaders, 2, 0, result) && same_launch(c, result))
        give_verdict(c, result);
    nt_env_free(&c->env);
}

static bool agree_at_sizes(const nt_checker *first, nt_shader *const shaders[2], uint32_t before,
                           uint32_t after) {
    nt_checker c = {first->options, .subgroup_sizes = {before, after}};
    nt_check_result result;
    c.options.verdict_only = true;
    check_pair(&c, shaders, &result);
    nt_check_result_free(&result);
    return result.verdict == NT_VERDICT_SAME;
}

/* A driver lowers subgroup operations for a size that it need not print, and may compile one shader
 * for several. Only a shader that keeps to its own lane does the same at each of them. */
static void try_other_sizes(const nt_checker *c, nt_shader *const shaders[2],
                            nt_check_result *result) {
    bool alone = !c->programs[0].crosses_lanes && !c->programs[1].crosses_lanes;
    for (uint32_t before = NT_LANE_GROUP; before <= NT_MAX_LANES; before *= 2) {
        for (uint32_t after = NT_LANE_GROUP; after <= NT_MAX_LANES; after *= 2) {
            bool possible =
                before != after ? alone : c->rewrites_subgroups && before != c->whole.subgroup_size;
            if (!possible || !agree_at_sizes(c, shaders, before, after))
                continue;
            nt_buf reason = {0};
            nt_buf_printf(&reason, "the two agree if the driver's subgroups have %u lanes", before);
            if (after != before)
                nt_buf_printf(&reason, " in the first and %u in the second", after);
            result->script = result->output = result->values[0] = result->values[1] = "";
            result->writers[0] = result->writers[1] = NULL;
            conclude(result, NT_CAUSE_INTERFACE, nt_keep_text(result, &reason));
            return;
        }
    }
}

nt_verdict nt_compare_shaders(nt_shader *before, nt_shader *after, const nt_check_options *options,
                              nt_check_result *result) {
    nt_checker c = {options ? *options : (nt_check_options){0}};
    nt_shader *const shaders[] = {before, after};
    check_pair(&c, shaders, result);
    if (result->verdict == NT_VERDICT_DIFFERS && c.options.from_driver && c.uses_subgroups &&
        !c.options.input.length)
        try_other_sizes(&c, shaders, result);
    return result->verdict;
}

static void watch_marks(nt_checker *c, nt_check_result *result) {
    nt_rng rng = {c->options.seed};
    nt_machine *m = &c->machines[0];
    uint32_t trials = c->options.trials ? c->options.trials : DIVERGENCE_TRIALS;
    m->whole_subgroups = true;
    while (result->trials < trials && !m->diverged.instr &&
           (c->options.trials || c->spent < MAX_WORK)) {
        nt_choose_input(c, result->trials, &rng, false);
        c->trial.launch.serial = true;
        /* What a run has shown holds even if it does not end. */
        nt_check_run_side(c, 0, true, c->budget);
        count_trial(c, NT_CAUSE_NONE, result);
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
    nt_foreach_body(fn, shader)
        marked |= fn->divergence_info != NT_DIVERGENCE_NONE;
    if (set_up(&c, &shader, marked, NT_WATCH_DIVERGENCE, result) && marked)
        watch_marks(&c, result);
    nt_env_free(&c.env);
    return result->verdict;
}

void nt_check_result_free(nt_check_result *result) {
    nt_arena_free(&result->arena);
}
