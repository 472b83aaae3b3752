/* Runs both shaders on one input, on as many schedules as it takes to judge it. */
#include "check/checker.h"

enum {
    /* Of a unit of work, against a plain run's. */
    TRACKING_COST = 12,
    OVERLAPPED_COST = 9,
    MAX_ROUNDS = 5,
    /* "After" may do this many times the work of "before" without suspicion, and is called endless
     * only past that many. */
    USUAL_GROWTH = 16,
    ENDLESS_GROWTH = 1000,
    LONE_RUNS = 4,
};
#define MIN_ALLOWANCE UINT64_C(50000)
#define MAX_ALLOWANCE UINT64_C(200000000)

static bool run_machine(nt_checker *c, nt_machine *m, bool tracking, bool overlaps) {
    nt_env_forget_accesses(&c->env, m->side);
    nt_scenario_prepare(&c->trial, m, tracking);
    m->overlaps = overlaps;
    if (c->subgroup_sizes[m->side])
        m->launch.subgroup_size = c->subgroup_sizes[m->side];
    if (m->bridge)
        nt_bridge_start(m);
    return nt_machine_run(m);
}

bool nt_check_run_side(nt_checker *c, unsigned side, bool tracking, uint64_t budget) {
    nt_machine *m = &c->machines[side];
    m->budget = budget;
    bool overlaps =
        tracking && c->overlap_credit > 0 && c->trial.launch.serial && !m->program->has_barrier;
    bool ended = run_machine(c, m, tracking, overlaps);
    c->overlap_credit += m->collided ? -1 : overlaps;
    if (m->collided)
        ended = run_machine(c, m, tracking, false);
    c->spent += m->work * (m->overlaps ? OVERLAPPED_COST : tracking ? TRACKING_COST : 1);
    return ended;
}

/* Leaves the invocations that were excluded out of the trial; NT_NOT_EXCLUDED if there were none.
 */
static nt_exclusion skip_excluded(nt_checker *c, unsigned side) {
    const nt_machine *m = &c->machines[side];
    nt_exclusion exclusion = NT_NOT_EXCLUDED;
    for (uint32_t i = 0; i < m->invocations.count; i++) {
        if (!m->invocations.items[i].exclusion)
            continue;
        exclusion = m->invocations.items[i].exclusion;
        c->met_undefined |= exclusion == NT_EXCLUDED_UNDEFINED;
        uint32_t first = i - i % m->strand_size;
        for (uint32_t k = first; k < NT_MIN(first + m->strand_size, m->invocations.count); k++)
            nt_scenario_skip(&c->trial, m->launch.first + k);
    }
    return exclusion;
}

static bool skips_all(const nt_scenario *trial) {
    for (uint32_t i = 0; i < trial->launch.count; i++) {
        if (!nt_scenario_skips(trial, trial->launch.first + i))
            return false;
    }
    return true;
}

static uint64_t allowance(const nt_checker *c, uint64_t growth) {
    return growth * (c->machines[NT_BEFORE].work + MIN_ALLOWANCE / USUAL_GROWTH);
}

/* "After" has overrun its usual allowance. */
static nt_check_cause wait_for_after(nt_checker *c) {
    /* A forced branch may well keep a loop from ending. */
    if (c->machines[NT_AFTER].forced)
        return NT_CAUSE_BUDGET;
    uint64_t patience = allowance(c, ENDLESS_GROWTH);
    uint64_t most = NT_MIN(c->options.max_work ?: UINT64_MAX, MAX_ALLOWANCE);
    if (nt_check_run_side(c, NT_AFTER, false, NT_MIN(patience, most)))
        return nt_check_run_side(c, NT_AFTER, true, 2 * c->machines[NT_AFTER].work)
                   ? NT_CAUSE_NONE
                   : NT_CAUSE_BUDGET;
    bool is_excused = c->excused[NT_BEFORE].loops || c->excused[NT_AFTER].loops;
    c->met_excused |= is_excused;
    if (patience > most || is_excused)
        return NT_CAUSE_BUDGET;
    c->finding = (nt_difference){NT_CAUSE_ENDLESS};
    return NT_CAUSE_ENDLESS;
}

/* Whatever an excluded invocation did is unknown, so both shaders run again without it. */
static nt_check_cause compare_on_schedule(nt_checker *c) {
    nt_exclusion exclusion = NT_NOT_EXCLUDED, latest;
    for (unsigned round = 0; round < MAX_ROUNDS && !skips_all(&c->trial);
         round++, exclusion = latest) {
        bool ended = nt_check_run_side(c, NT_BEFORE, true, 8 * c->budget);
        if ((latest = skip_excluded(c, NT_BEFORE)))
            continue;
        if (!ended)
            return NT_CAUSE_BUDGET;
        ended = nt_check_run_side(c, NT_AFTER, true, allowance(c, USUAL_GROWTH));
        if ((latest = skip_excluded(c, NT_AFTER)))
            continue;
        nt_check_cause cause = ended ? NT_CAUSE_NONE : wait_for_after(c);
        if (cause)
            return cause;
        if (!(latest = skip_excluded(c, NT_AFTER)))
            return nt_runs_differ(c) ? c->finding.cause : NT_CAUSE_NONE;
    }
    return exclusion == NT_EXCLUDED_UNDEFINED ? NT_CAUSE_BEFORE_UNDEFINED : NT_CAUSE_UNSTABLE;
}

nt_check_cause nt_compare_tracked(nt_checker *c) {
    c->trial.launch.serial = true;
    return compare_on_schedule(c);
}

/* The two differed in lock-step, and agree bit for bit on the serial schedule. If that is no race
 * of "before", then "after" has a new one. */
static bool has_new_race(nt_checker *c) {
    const nt_machine *before = &c->machines[NT_BEFORE];
    /* A fence in one arm of an if would hide a race with the other. */
    if (before->forced || (before->fences[NT_ANY_FENCE] && before->program->branches))
        return false;
    nt_scenario serial = c->trial;
    c->trial.launch.serial = false;
    if (nt_cause_differs(compare_on_schedule(c)))
        return true;
    c->trial = serial;
    return false;
}

/* Or else the invocations race and both are right, or later ones have covered up what an earlier
 * one did wrong. One that runs alone races with nobody. */
static nt_check_cause compare_alone(nt_checker *c) {
    nt_scenario whole = c->trial;
    for (uint32_t i = 0; c->may_run_alone && i < NT_MIN(whole.launch.count, LONE_RUNS); i++) {
        c->trial = whole;
        c->trial.launch.first += i * (whole.launch.count / NT_MIN(whole.launch.count, LONE_RUNS));
        c->trial.launch.count = 1;
        nt_check_cause cause = nt_compare_runs(c);
        if (nt_cause_differs(cause) || c->machines[NT_BEFORE].whole_subgroups)
            return cause;
    }
    c->schedule_conflicts += !c->may_run_alone;
    return c->may_run_alone && !c->machines[NT_BEFORE].forced ? nt_compare_runs(c)
                                                              : NT_CAUSE_UNSTABLE;
}

nt_check_cause nt_compare_runs(nt_checker *c) {
    c->met_undefined = c->let_undefined_out = false;
    bool was_serial = c->trial.launch.serial, differed = false;
    if (!nt_check_run_side(c, NT_BEFORE, false, was_serial ? 4 * c->budget : c->budget))
        return NT_CAUSE_BUDGET;
    if (!c->options.always_track &&
        nt_check_run_side(c, NT_AFTER, false, allowance(c, USUAL_GROWTH)) &&
        !(differed = nt_runs_differ(c)))
        return NT_CAUSE_NONE;
    bool by_value = differed && c->finding.expects && !c->skipped_excused;
    nt_scenario plain = c->trial;
    nt_check_cause cause = nt_compare_tracked(c);
    bool is_explained = c->was_tolerant || c->let_undefined_out || c->skipped_excused ||
                        memcmp(plain.skipped, c->trial.skipped, sizeof plain.skipped) != 0;
    if (cause || was_serial || !by_value || is_explained || plain.launch.count == 1)
        return cause;
    return has_new_race(c) ? c->finding.cause : compare_alone(c);
}
