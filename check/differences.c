/* Compares what the last runs of the two shaders left behind. */
#include "check/checker.h"

/* Loads are widened and merged within an aligned block of this many words. */
enum { WIDENING_WORDS = 16 };

static bool find(nt_checker *c, nt_check_cause cause, const nt_instr *before,
                 const nt_instr *after) {
    c->finding = (nt_difference){cause, {before, after}};
    return true;
}

/* Notes a difference that an interface change explains. Only a tracked run can vouch for one, so
 * the first that a plain run meets is treated like any other. */
static bool is_passed_over(nt_checker *c, bool is_excused) {
    c->skipped_excused |= is_excused;
    return is_excused && (c->met_excused || c->machines[NT_BEFORE].tracking);
}

static bool fates_differ(nt_checker *c) {
    const nt_machine *m = c->machines;
    for (uint32_t i = 0; i < m->invocations.count; i++) {
        const nt_invocation *before = &m[NT_BEFORE].invocations.items[i],
                            *after = &m[NT_AFTER].invocations.items[i];
        c->compared_defined |= before->killed;
        if (before->killed == after->killed ||
            is_passed_over(c, c->excused[NT_BEFORE].fates || c->excused[NT_AFTER].fates))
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

/* The high word of a 64-bit NaN may look like an infinity's, so its low word has a say, unless that
 * has been overwritten. */
static nt_exec_value with_low_word(nt_checker *c, nt_exec_value high, const nt_cell *cell) {
    nt_address at = cell->at;
    at.word--;
    nt_cell *low = nt_cell_find(&c->env, at);
    high.bits |= !low || !(nt_final_word(&c->machines[NT_BEFORE], low).flags & NT_SHADOW_LOW) ||
                 nt_final_word(&c->machines[NT_AFTER], low).bits;
    return high;
}

static void weigh_cell(nt_checker *c, const nt_cell *cell, nt_exec_value before,
                       nt_exec_value after) {
    const nt_word_access *accesses = cell->accesses;
    uint32_t written = accesses[NT_BEFORE].written | accesses[NT_AFTER].written;
    bool is_defined = written & ~(before.unknown | after.unknown) || before.flags & NT_SHADOW_NAN;
    *(is_defined ? &c->compared_defined : &c->compared_undefined) |=
        accesses[NT_BEFORE].written != 0;
    /* What is left of a word that was partly undefined may be no more than a shift's zeros. */
    bool is_spoilt =
        before.flags & NT_SHADOW_UNDEFINED && before.unknown & accesses[NT_BEFORE].written;
    if ((!is_defined || is_spoilt) && accesses[NT_BEFORE].written)
        nt_evidence_doubt(c, cell, before.flags & NT_SHADOW_UNDEFINED);
}

/* Only another workgroup could see that a store has sunk below a release. A pass that adds releases
 * numbers the stores higher without moving any. */
static bool crosses_release(nt_checker *c, const nt_cell *cell) {
    nt_machine *m = c->machines;
    bool is_image = nt_place_at(&c->env, cell->at.place)->space == NT_SPACE_IMAGE;
    nt_fence release = is_image ? NT_RELEASE_IMAGES : NT_RELEASE_BUFFERS;
    if (!m->tracking || !m[NT_AFTER].fences[release] || cell->at.owner ||
        m[NT_AFTER].fences[release] > m[NT_BEFORE].fences[release])
        return false;
    nt_history before = *nt_cell_history(&m[NT_BEFORE], cell);
    const nt_history *after = nt_cell_history(&m[NT_AFTER], cell);
    return before.writer && after->writer == before.writer && after->epoch > before.epoch;
}

/* A fragment whose depth is not written has that of its position. */
static bool is_own_depth(nt_checker *c, const nt_cell *cell) {
    const nt_machine *m = &c->machines[NT_BEFORE];
    if (m->program->shader->info.stage != NT_STAGE_FRAGMENT || cell->at.place != m->slots[1] ||
        cell->at.word != 4 * (uint64_t)NT_FRAG_RESULT_DEPTH)
        return false;
    const nt_cell *z = nt_cell_find(
        &c->env, (nt_address){4 * (uint64_t)NT_VARYING_SLOT_POS + 2, m->slots[0], cell->at.owner});
    return z && z->generated && z->initial == cell->accesses[NT_BEFORE].bits;
}

static bool cell_differs(nt_checker *c, nt_cell *cell) {
    const nt_word_access *accesses = cell->accesses;
    if ((!accesses[NT_BEFORE].written && !accesses[NT_AFTER].written) ||
        !nt_is_observed(&c->machines[NT_BEFORE], cell))
        return false;
    if (!c->machines[NT_BEFORE].tracking && accesses[NT_BEFORE].bits == accesses[NT_AFTER].bits &&
        (accesses[NT_BEFORE].written & accesses[NT_AFTER].written) == UINT32_MAX) {
        c->compared_defined = true;
        return false;
    }
    unsigned space = nt_place_at(&c->env, cell->at.place)->space;
    if (space == NT_SPACE_OUTPUT && c->options.may_drop_outputs && !accesses[NT_AFTER].written)
        return false;
    if (!accesses[NT_AFTER].written && is_own_depth(c, cell)) {
        c->compared_defined = true;
        return false;
    }
    nt_exec_value before = nt_final_word(&c->machines[NT_BEFORE], cell),
                  after = nt_final_word(&c->machines[NT_AFTER], cell);
    if (before.flags & NT_SHADOW_NAN && before.flags & NT_SHADOW_HIGH)
        after = with_low_word(c, after, cell);
    uint32_t sure = ~(uint32_t)nt_error_to_bits(before).unknown;
    c->let_undefined_out |=
        before.unknown & accesses[NT_BEFORE].written && before.flags & NT_SHADOW_UNDEFINED;
    if (c->machines[NT_BEFORE].tracking)
        weigh_cell(c, cell, before, after);
    else
        c->compared_defined = true;
    bool lost = nt_space_starts_empty(space) &&
                accesses[NT_BEFORE].written & ~accesses[NT_AFTER].written & sure;
    bool added = space == NT_SPACE_EFFECT && !accesses[NT_BEFORE].written;
    if (!lost && !added && nt_words_agree(before, after)) {
        c->was_tolerant |= before.bits != after.bits || before.unknown || after.unknown;
        return crosses_release(c, cell) && !c->excused[NT_AFTER].memory &&
               find(c, NT_CAUSE_BARRIER, accesses[NT_BEFORE].by, accesses[NT_AFTER].by);
    }
    if (is_passed_over(c, nt_is_excused(c, cell)))
        return false;
    bool undefined = after.flags & NT_SHADOW_UNDEFINED && accesses[NT_AFTER].written;
    find(c, undefined ? NT_CAUSE_UNDEFINED : NT_CAUSE_VALUE,
         accesses[NT_BEFORE].written ? accesses[NT_BEFORE].by : NULL,
         accesses[NT_AFTER].written ? accesses[NT_AFTER].by : NULL);
    nt_difference *finding = &c->finding;
    finding->expects = true;
    finding->expectation = (nt_expectation){NT_EXPECT_WORD, cell->at, (uint32_t)before.bits,
                                            ~(uint32_t)before.unknown};
    finding->is_float = accesses[NT_BEFORE].is_float || accesses[NT_AFTER].is_float;
    for (unsigned side = 0; side < 2; side++) {
        finding->words[side] = side ? after : before;
        finding->written[side] = accesses[side].written;
    }
    return true;
}

/* Releases before 26.2 have no mark for a load that may be speculated, and drivers do it anyway. */
static bool minds_new_reads(const nt_checker *c) {
    return !c->options.from_driver && !c->machines[NT_BEFORE].unsure_addresses &&
           !c->machines[NT_AFTER].unsure_addresses;
}

/* A buffer need be no longer than the last word that "before" touches, but is at least as long. */
static bool is_past_the_end(const nt_environment *env, const nt_cell *read) {
    const nt_mem_place *place = nt_place_at(env, read->at.place);
    nt_foreach_item(cell, &env->cells) {
        if (!cell->accesses[NT_BEFORE].read && !cell->accesses[NT_BEFORE].written)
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
    if (has_demoted(&m[NT_BEFORE]))
        return false;
    if (m[NT_AFTER].out_of_bounds.instr && !m[NT_BEFORE].out_of_bounds.instr)
        return find(c, NT_CAUSE_OUT_OF_BOUNDS, NULL, m[NT_AFTER].out_of_bounds.instr);
    unsigned tried = 0;
    nt_foreach_item(cell, &c->env.cells) {
        const nt_word_access *accesses = cell->accesses;
        if (!accesses[NT_AFTER].risky || accesses[NT_BEFORE].read || accesses[NT_BEFORE].written)
            continue;
        if (!minds_new_reads(c) || ++tried > 64)
            break;
        if (is_past_the_end(&c->env, cell)) {
            find(c, NT_CAUSE_OUT_OF_BOUNDS, NULL, accesses[NT_AFTER].by);
            c->finding.expectation.at = cell->at;
            return true;
        }
    }
    return false;
}

/* A barrier of "before" that ordered a write, if "after" passes fewer of its kind. */
static const nt_instr *lost_barrier(const nt_checker *c) {
    const nt_machine *m = c->machines;
    for (unsigned fence = 0; fence < NT_NUM_FENCES; fence++) {
        if (m[NT_AFTER].fences[fence] < m[NT_BEFORE].useful_fences[fence] &&
            (c->whole.count > 1 || NT_DEVICE_FENCES >> fence & 1))
            return m[NT_BEFORE].first_fences[fence];
    }
    return NULL;
}

bool nt_runs_differ(nt_checker *c) {
    c->was_tolerant = c->skipped_excused = c->compared_defined = c->compared_undefined = false;
    if (c->machines[NT_BEFORE].tracking)
        c->evidence.unsure = (nt_map){0};
    if (c->bridge.broken)
        return find(c, NT_CAUSE_VALUE, NULL, NULL);
    bool differ = fates_differ(c);
    for (uint32_t i = 0; !differ && i < c->env.cells.count; i++)
        differ = cell_differs(c, &c->env.cells.items[i]);
    /* Which words a changed interface reaches, or which barriers, cannot be told. */
    bool has_excuses = c->interface_change && !c->machines[NT_BEFORE].bridge;
    differ = differ || (reaches_further(c) && !is_passed_over(c, has_excuses));
    const nt_instr *barrier = lost_barrier(c);
    bool is_tracked = c->machines[NT_BEFORE].tracking;
    c->met_excused |= is_tracked && c->skipped_excused;
    if (differ && barrier && c->programs[NT_BEFORE].has_barrier)
        c->finding.cause = NT_CAUSE_BARRIER;
    if (differ || !barrier || c->weakened_barrier)
        return differ;
    /* A driver may know that a barrier is not needed, so there only its effect on values counts. */
    if (is_tracked && (c->options.from_driver || c->met_excused)) {
        c->weakened_barrier = barrier;
        return false;
    }
    return find(c, NT_CAUSE_BARRIER, barrier, NULL);
}
