/* Makes an input that shows a difference smaller: fewer invocations, more zeros, plainer values. */
#include "check/checker.h"
#include "utils/floats.h"

#define SHRINKING_BUDGET UINT64_C(150000000)

typedef struct shrinker {
    nt_checker *c;
    nt_scenario best;
    nt_check_cause cause;
    uint64_t limit; /* of c->spent */
} shrinker;

/* On the kept cells as they stand. */
static bool still_differs(shrinker *s, nt_scenario trial) {
    nt_checker *c = s->c;
    if (c->spent > s->limit)
        return false;
    c->spent += 64 * (uint64_t)c->givens.count + 1000;
    nt_give_kept(c, NT_PROFILE_ZERO);
    c->trial = trial;
    if ((s->cause == NT_CAUSE_BARRIER ? nt_compare_tracked(c) : nt_compare_runs(c)) != s->cause)
        return false;
    s->best = c->trial;
    return true;
}

static bool differs_within(shrinker *s, uint32_t first, uint32_t count) {
    nt_scenario trial = s->best;
    trial.launch.first = first;
    trial.launch.count = count;
    return still_differs(s, trial);
}

static void drop_invocations(shrinker *s) {
    const nt_checker *c = s->c;
    const nt_launch *launch = &s->best.launch;
    uint32_t unit = c->machines->whole_subgroups ? launch->subgroup_size
                    : c->machines->whole_quads   ? 4
                                                 : 1;
    if (c->programs[NT_BEFORE].has_barrier || c->programs[NT_AFTER].has_barrier)
        return;
    for (uint32_t at = 0; launch->count > unit && at < launch->count; at += unit) {
        if (differs_within(s, launch->first + at, NT_MIN(unit, launch->count - at)))
            return;
    }
    while (launch->count > unit && differs_within(s, launch->first, launch->count - unit))
        continue;
}

/* Takes `count` cells out, and puts them back if the difference goes with them. */
static bool drop_cells(shrinker *s, uint32_t first, uint32_t count, nt_given *saved) {
    nt_givens *givens = &s->c->givens;
    nt_given *gap = givens->items + first;
    size_t tail = (givens->count - first - count) * sizeof *gap;
    memcpy(saved, gap, count * sizeof *gap);
    memmove(gap, gap + count, tail);
    givens->count -= count;
    if (still_differs(s, s->best))
        return true;
    memmove(gap + count, gap, tail);
    memcpy(gap, saved, count * sizeof *gap);
    givens->count += count;
    return false;
}

static void zero_cells(shrinker *s) {
    nt_givens *givens = &s->c->givens;
    nt_given *saved = nt_raw_array(&s->c->env.arena, nt_given, givens->count);
    for (uint32_t size = givens->count; size && s->c->spent <= s->limit; size /= 2) {
        for (uint32_t at = 0; at < givens->count && s->c->spent <= s->limit;) {
            if (!drop_cells(s, at, NT_MIN(size, givens->count - at), saved))
                at += size;
        }
    }
}

static void simplify_cell(shrinker *s, nt_given *given) {
    uint32_t original = given->bits;
    bool is_float = given->hint.uses & NT_USE_FLOAT && given->hint.bits == 32;
    const uint32_t floats[] = {(uint32_t)nt_float_bits(1, 32), (uint32_t)nt_float_bits(2, 32),
                               original & 0xfff00000};
    const uint32_t integers[] = {1, 2, original & 0xff};
    for (unsigned i = 0; i < NT_COUNT(floats); i++) {
        given->bits = is_float ? floats[i] : integers[i];
        if (given->bits == original || still_differs(s, s->best))
            return;
    }
    given->bits = original;
}

void nt_shrink_input(nt_checker *c) {
    shrinker s = {c, c->trial, c->finding.cause, c->spent + SHRINKING_BUDGET};
    c->env.profile = NT_PROFILE_ZERO;
    nt_keep_generated(c);
    drop_invocations(&s);
    zero_cells(&s);
    nt_foreach_item(given, &c->givens)
        simplify_cell(&s, given);
    s.limit = UINT64_MAX;
    still_differs(&s, s.best);
}
