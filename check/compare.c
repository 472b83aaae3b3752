/* Runs both shaders on one input and compares what they leave behind. */
#include "check/checker.h"

enum {
    TRACKING_COST = 12, /* of a unit of work, against a plain run's */
    MAX_ROUNDS = 5,
    /* "After" may do this many times the work of "before" without suspicion, and is called endless
     * only past that many. */
    USUAL_GROWTH = 16,
    ENDLESS_GROWTH = 1000,
    /* Loads are widened and merged within an aligned block of this many words. */
    WIDENING_WORDS = 16,
};
#define MIN_ALLOWANCE UINT64_C(50000)
#define MAX_ALLOWANCE UINT64_C(200000000)

bool nt_check_run_side(nt_checker *c, unsigned side, bool tracking, uint64_t budget) {
    nt_machine *m = &c->machines[side];
    nt_env_forget_accesses(&c->env, side);
    m->budget = budget;
    nt_scenario_prepare(&c->trial, m, tracking);
    if (c->subgroup_sizes[side])
        m->launch.subgroup_size = c->subgroup_sizes[side];
    if (m->bridge)
        nt_bridge_start(m);
    bool ended = nt_machine_run(m);
    c->spent += m->work * (tracking ? TRACKING_COST : 1);
    return ended;
}

static bool find(nt_checker *c, nt_check_cause cause, const nt_instr *before,
                 const nt_instr *after) {
    c->finding = (nt_difference){cause, {before, after}};
    return true;
}

static bool fates_differ(nt_checker *c) {
    const nt_machine *m = c->machines;
    for (uint32_t i = 0; i < m->invocations.count; i++) {
        const nt_invocation *before = &m[0].invocations.items[i],
                            *after = &m[1].invocations.items[i];
        if (before->killed == after->killed)
            continue;
        find(c, NT_CAUSE_VALUE, before->killer, after->killer);
        c->finding.expects = true;
        c->finding.expectation =
            (nt_expectation){before->killed ? NT_EXPECT_DISCARDED : NT_EXPECT_KEPT,
                             {.owner = m->launch.first + i + 1}};
        return true;
    }
    return false;
}

static bool cell_differs(nt_checker *c, nt_cell *cell) {
    const nt_word_access *accesses = cell->accesses;
    if ((!accesses[0].written && !accesses[1].written) || !nt_is_observed(&c->machines[0], cell))
        return false;
    unsigned space = nt_place_at(&c->env, cell->at.place)->space;
    nt_exec_value before = nt_final_word(&c->machines[0], cell),
                  after = nt_final_word(&c->machines[1], cell);
    uint32_t sure = ~(uint32_t)nt_error_to_bits(before).unknown;
    c->let_undefined_out |=
        before.unknown & accesses[0].written && before.flags & NT_SHADOW_UNDEFINED;
    bool lost = nt_space_starts_empty(space) && accesses[0].written & ~accesses[1].written & sure;
    bool added = space == NT_SPACE_EFFECT && !accesses[0].written;
    if (!lost && !added && nt_words_agree(before, after))
        return false;
    bool undefined = after.flags & NT_SHADOW_UNDEFINED && accesses[1].written;
    find(c, undefined ? NT_CAUSE_UNDEFINED : NT_CAUSE_VALUE,
         accesses[0].written ? accesses[0].by : NULL, accesses[1].written ? accesses[1].by : NULL);
    nt_difference *finding = &c->finding;
    finding->expects = true;
    finding->expectation = (nt_expectation){NT_EXPECT_WORD, cell->at, (uint32_t)before.bits,
                                            ~(uint32_t)before.unknown};
    finding->is_float = accesses[0].is_float || accesses[1].is_float;
    for (unsigned side = 0; side < 2; side++) {
        finding->words[side] = side ? after : before;
        finding->written[side] = accesses[side].written;
    }
    return true;
}

/* Releases before 26.2 have no mark for a load that may be speculated, and drivers do it anyway. */
static bool minds_new_reads(const nt_checker *c) {
    return !c->options.from_driver && !c->machines[0].unsure_addresses &&
           !c->machines[1].unsure_addresses;
}

/* A buffer need be no longer than the last word that "before" touches, but is at least as long. */
static bool is_past_the_end(const nt_environment *env, const nt_cell *read) {
    const nt_mem_place *place = nt_place_at(env, read->at.place);
    nt_foreach_item(cell, &env->cells) {
        if (!cell->accesses[0].read && !cell->accesses[0].written)
            continue;
        uint64_t block = cell->at.word / WIDENING_WORDS, wanted = read->at.word / WIDENING_WORDS;
        bool in_flat_memory = place->space == NT_SPACE_GLOBAL && block - wanted > 1U << 20;
        if (cell->at.place == read->at.place && block >= wanted && !in_flat_memory)
            return false;
    }
    return true;
}

/* Hardware runs a demoted invocation on, loads and all, where the machine may have stopped it. */
static bool has_demoted(const nt_machine *m) {
    nt_foreach_item(invocation, &m->invocations) {
        nt_op op = invocation->killed ? invocation->killer->op : NT_INTR_terminate;
        if (op != NT_INTR_terminate && op != NT_INTR_terminate_if)
            return true;
    }
    return false;
}

static bool reaches_further(nt_checker *c) {
    const nt_machine *m = c->machines;
    if (has_demoted(&m[0]))
        return false;
    if (m[1].out_of_bounds.instr && !m[0].out_of_bounds.instr)
        return find(c, NT_CAUSE_OUT_OF_BOUNDS, NULL, m[1].out_of_bounds.instr);
    unsigned tried = 0;
    nt_foreach_item(cell, &c->env.cells) {
        const nt_word_access *accesses = cell->accesses;
        if (!accesses[1].risky || accesses[0].read || accesses[0].written)
            continue;
        if (!minds_new_reads(c) || ++tried > 64)
            break;
        if (is_past_the_end(&c->env, cell)) {
            find(c, NT_CAUSE_OUT_OF_BOUNDS, NULL, accesses[1].by);
            c->finding.expectation.at = cell->at;
            return true;
        }
    }
    return false;
}

/* A driver may know that a barrier is not needed, so there only its effect on values counts. */
static bool lost_barrier(const nt_checker *c) {
    return c->machines[1].barriers < c->machines[0].useful_barriers && c->whole.count > 1;
}

static bool runs_differ(nt_checker *c) {
    if (c->bridge.broken)
        return find(c, NT_CAUSE_VALUE, NULL, NULL);
    bool differ = fates_differ(c);
    for (uint32_t i = 0; !differ && i < c->env.cells.count; i++)
        differ = cell_differs(c, &c->env.cells.items[i]);
    differ = differ || reaches_further(c);
    if (!lost_barrier(c) || (!differ && c->options.from_driver))
        return differ;
    if (!differ)
        find(c, NT_CAUSE_BARRIER, c->machines[0].first_barrier, NULL);
    else if (c->programs[0].has_barrier)
        c->finding.cause = NT_CAUSE_BARRIER;
    return true;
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
    return growth * (c->machines[0].work + MIN_ALLOWANCE / USUAL_GROWTH);
}

/* "After" has overrun its usual allowance. */
static nt_check_cause wait_for_after(nt_checker *c) {
    uint64_t patience = allowance(c, ENDLESS_GROWTH);
    uint64_t most = NT_MIN(c->options.max_work ?: UINT64_MAX, MAX_ALLOWANCE);
    if (nt_check_run_side(c, 1, false, NT_MIN(patience, most)))
        return nt_check_run_side(c, 1, true, 2 * c->machines[1].work) ? NT_CAUSE_NONE
                                                                      : NT_CAUSE_BUDGET;
    if (patience > most)
        return NT_CAUSE_BUDGET;
    find(c, NT_CAUSE_ENDLESS, NULL, NULL);
    return NT_CAUSE_ENDLESS;
}

/* Whatever an excluded invocation did is unknown, so both shaders run again without it. */
static nt_check_cause compare_tracked(nt_checker *c) {
    nt_exclusion exclusion = NT_NOT_EXCLUDED, latest;
    c->trial.launch.serial = true;
    for (unsigned round = 0; round < MAX_ROUNDS && !skips_all(&c->trial);
         round++, exclusion = latest) {
        bool ended = nt_check_run_side(c, 0, true, 8 * c->budget);
        if ((latest = skip_excluded(c, 0)))
            continue;
        if (!ended)
            return NT_CAUSE_BUDGET;
        ended = nt_check_run_side(c, 1, true, allowance(c, USUAL_GROWTH));
        if ((latest = skip_excluded(c, 1)))
            continue;
        nt_check_cause cause = ended ? NT_CAUSE_NONE : wait_for_after(c);
        if (cause)
            return cause;
        if (!(latest = skip_excluded(c, 1)))
            return runs_differ(c) ? c->finding.cause : NT_CAUSE_NONE;
    }
    return exclusion == NT_EXCLUDED_UNDEFINED ? NT_CAUSE_BEFORE_UNDEFINED : NT_CAUSE_UNSTABLE;
}

nt_check_cause nt_compare_runs(nt_checker *c) {
    c->met_undefined = c->let_undefined_out = false;
    if (!nt_check_run_side(c, 0, false, c->trial.launch.serial ? 4 * c->budget : c->budget))
        return NT_CAUSE_BUDGET;
    if (!c->options.always_track && nt_check_run_side(c, 1, false, allowance(c, USUAL_GROWTH)) &&
        !lost_barrier(c) && !runs_differ(c))
        return NT_CAUSE_NONE;
    return compare_tracked(c);
}
