/* Sets a check up, tries inputs until it has seen enough, and gives the verdict. */
#include "exec/judge/judge.h"
#include "utils/span.h"

/* A check stops at USUAL_TRIALS if it has USUAL_INPUTS by then. A costly one stops sooner, once it
 * has spent USUAL_WORK and compared MIN_COMPARED trials. */
enum { USUAL_TRIALS = 192, USUAL_INPUTS = 512, MAX_TRIALS = 512, MIN_COMPARED = 12 };
enum { DIVERGENCE_TRIALS = 16 };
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

static bool set_up(nt_judge *j, nt_shader *const *shaders, unsigned count, unsigned watches,
                   nt_check_result *result) {
    *result = (nt_check_result){.reason = "", .script = "", .output = "", .values = {"", ""}};
    j->budget = FIRST_BUDGET;
    j->layouts.arena = &j->world.arena;
    j->whole = nt_default_launch(shaders[0]);
    for (unsigned side = 0; side < count; side++)
        nt_layouts_learn(&j->layouts, shaders[side]);
    for (unsigned side = 0; side < count; side++) {
        nt_program *program = &j->programs[side];
        if (!nt_decode_shader(program, shaders[side], &j->world, &j->layouts, watches))
            return refuse(result, NT_CAUSE_UNSUPPORTED, program->refusal);
        if (!nt_machine_init(&j->machines[side], program, &j->world, side, j->whole.count))
            return refuse(result, NT_CAUSE_UNSUPPORTED, NT_TOO_LARGE);
        nt_world_learn_constants(&j->world, shaders[side], count > 1 ? shaders[!side] : NULL);
    }
    return true;
}

static bool same_launch(const nt_judge *j, nt_check_result *result) {
    const nt_shader *before = j->programs[0].shader, *after = j->programs[1].shader;
    nt_launch other = nt_default_launch(after);
    if (before->stage != after->stage && before->stage != NT_STAGE_UNKNOWN &&
        after->stage != NT_STAGE_UNKNOWN)
        return refuse(result, NT_CAUSE_INTERFACE, "the two are of different stages");
    if (memcmp(other.size, j->whole.size, sizeof other.size) != 0)
        return refuse(result, NT_CAUSE_INTERFACE,
                      "the interface changed: the workgroup has another size");
    return true;
}

static void count_trial(const nt_judge *j, nt_check_cause cause, nt_check_result *result) {
    result->trials++;
    result->undefined += j->met_undefined;
    result->undefined_outputs += j->let_undefined_out;
    if (cause && !nt_cause_differs(cause))
        return;
    result->compared++;
    for (uint32_t i = 0; i < j->trial.launch.count; i++)
        result->inputs += !nt_trial_skips(&j->trial, j->trial.launch.first + i);
}

static bool has_seen_enough(const nt_judge *j, const nt_check_result *result) {
    if (j->options.trials)
        return result->trials >= j->options.trials;
    return (result->trials >= USUAL_TRIALS && result->inputs >= USUAL_INPUTS) ||
           result->trials >= MAX_TRIALS || j->spent > MAX_WORK ||
           (j->spent > USUAL_WORK && result->compared >= MIN_COMPARED);
}

/* The first difference; else none if anything was compared; else why the last input was dropped. */
static nt_check_cause try_inputs(nt_judge *j, nt_check_result *result) {
    nt_rng rng = {j->options.seed};
    nt_check_cause cause = NT_CAUSE_NONE;
    for (bool promising = false; !nt_cause_differs(cause) && !has_seen_enough(j, result);) {
        uint32_t number = result->trials, covered = j->machines[0].num_covered;
        bool steer = number >= 8 && !cause && (promising || number % 4 == 3);
        nt_choose_input(j, number, &rng, steer);
        cause = nt_judge_trial(j);
        count_trial(j, cause, result);
        promising = j->machines[0].num_covered > covered;
        /* A shader that is long on every input gets more room. */
        if (cause == NT_CAUSE_BUDGET && number % 2 && 2 * result->compared <= number)
            j->budget = NT_MIN(4 * j->budget, result->compared ? 4 * FIRST_BUDGET : LAST_BUDGET);
    }
    return nt_cause_differs(cause) || !result->compared ? cause : NT_CAUSE_NONE;
}

static nt_check_cause try_given(nt_judge *j, nt_check_result *result) {
    j->trial = (nt_trial){j->whole};
    j->budget = 4 * FIRST_BUDGET;
    for (nt_span text = j->options.input; text.length;)
        nt_trial_read_line(&j->trial, &j->world, nt_span_cut(&text, '\n'));
    nt_launch *launch = &j->trial.launch;
    launch->count = NT_MIN(launch->count, j->whole.count);
    nt_check_cause cause = nt_judge_trial(j);
    count_trial(j, cause, result);
    return cause;
}

static const char *why_dropped(nt_check_cause cause) {
    switch (cause) {
    case NT_CAUSE_BEFORE_UNDEFINED:
        return "the first shader has undefined behaviour on every input tried";
    case NT_CAUSE_UNSTABLE: return "rounding or a race decides what happens on every input tried";
    case NT_CAUSE_BUDGET: return "no run ended within the step budget";
    default: return "";
    }
}

static void note_coverage(const nt_judge *j, nt_check_result *result) {
    for (unsigned side = 0; side < 2; side++) {
        result->blocks[side] = j->programs[side].num_covers;
        result->blocks_reached[side] = j->machines[side].num_covered;
    }
}

static void judge(nt_judge *j, nt_check_result *result) {
    nt_match_interfaces(j);
    nt_check_cause cause = j->options.input.length ? try_given(j, result) : try_inputs(j, result);
    if (!cause && nt_find_lost_mark(j))
        cause = NT_CAUSE_EXACT;
    note_coverage(j, result);
    if (!nt_cause_differs(cause)) {
        conclude(result, cause, why_dropped(cause));
    } else if (j->excuse && cause != NT_CAUSE_EXACT) {
        nt_buf reason = {0};
        nt_describe_excuse(j, &reason);
        conclude(result, NT_CAUSE_INTERFACE, nt_keep_text(result, &reason));
    } else {
        if (!j->options.verdict_only && cause != NT_CAUSE_EXACT)
            nt_shrink_input(j);
        conclude(result, cause, "");
        nt_write_finding(j, result);
    }
}

nt_verdict nt_check(nt_shader *before, nt_shader *after, const nt_check_options *options,
                    nt_check_result *result) {
    nt_judge j = {options ? *options : (nt_check_options){0}};
    if (set_up(&j, (nt_shader *[]){before, after}, 2, 0, result) && same_launch(&j, result))
        judge(&j, result);
    nt_world_free(&j.world);
    return result->verdict;
}

static void watch_marks(nt_judge *j, nt_check_result *result) {
    nt_rng rng = {j->options.seed};
    nt_machine *m = &j->machines[0];
    uint32_t trials = j->options.trials ? j->options.trials : DIVERGENCE_TRIALS;
    m->keeps_company = true;
    while (result->trials < trials && !m->diverged.instr &&
           (j->options.trials || j->spent < MAX_WORK)) {
        nt_choose_input(j, result->trials, &rng, false);
        j->trial.launch.serial = true;
        /* What a run has shown holds even if it does not end. */
        nt_run_side(j, 0, true, j->budget);
        count_trial(j, NT_CAUSE_NONE, result);
    }
    note_coverage(j, result);
    if (!m->diverged.instr)
        return;
    j->finding = (nt_finding){NT_CAUSE_DIVERGENCE, {NULL, m->diverged.instr}};
    conclude(result, NT_CAUSE_DIVERGENCE, "");
    nt_write_finding(j, result);
}

nt_verdict nt_check_divergence(nt_shader *shader, const nt_check_options *options,
                               nt_check_result *result) {
    nt_judge j = {options ? *options : (nt_check_options){0}};
    bool marked = false;
    nt_foreach_body(fn, shader)
        marked |= fn->marks != NT_MARKS_NONE;
    if (set_up(&j, &shader, marked, NT_WATCH_DIVERGENCE, result) && marked)
        watch_marks(&j, result);
    nt_world_free(&j.world);
    return result->verdict;
}

void nt_check_result_free(nt_check_result *result) {
    nt_arena_free(&result->arena);
}
