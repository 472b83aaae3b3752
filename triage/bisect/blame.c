#include "triage/bisect/blame.h"

#include "triage/bisect/known_passes.h"

static void note_verdict(const nt_log_step *step) {
    nt_dump *dump = step->dump;
    dump->judged = true;
    dump->at_odds = nt_log_step_is_at_odds(step);
    dump->explained = step->explained;
    dump->plainly_same = nt_log_step_is_plainly_same(step);
}

void nt_recent_add(nt_recent_dumps *recent, const nt_log_step *step) {
    if (step->repeats)
        return;
    if (step->wanted)
        note_verdict(step);
    nt_dump **slot = &recent->ring[recent->count++ % NT_COUNT(recent->ring)];
    step->dump->history->references++;
    if (*slot)
        nt_history_release((*slot)->history);
    *slot = step->dump;
}

void nt_recent_free(nt_recent_dumps *recent) {
    for (uint64_t age = 0; nt_recent_at(recent, age); age++)
        nt_history_release(nt_recent_at(recent, age)->history);
}

void nt_judge_unwanted(nt_dump *dump, const nt_log_rules *rules) {
    if (dump->judged || dump->forgotten)
        return;
    nt_log_step step;
    nt_log_step_start(&step, dump->parent, dump);
    nt_log_step_judge(&step, rules);
    note_verdict(&step);
    nt_log_step_end(&step);
}

/* ---- Nested passes. The dump after an inner pass also shows what the outer one has done so far,
 * which need not make sense yet. Only the outer pass as a whole must keep the shader's meaning. */

static nt_pass_nesting nesting_of(const nt_dump *dump) {
    return dump->chunk.context.nesting;
}

static bool is_nested(const nt_log_step *step) {
    return nt_is_failure(step->transition.outcome) && nesting_of(step->dump) != NT_PASS_PLAIN &&
           !step->dump->chunk.context.rejected;
}

/* The first dump, from `inner` on, that is not of an inner pass; NULL if none has come. */
static nt_dump *find_end_of_nest(nt_dump *inner, const nt_recent_dumps *recent) {
    uint64_t age = 0;
    while (nt_recent_at(recent, age) && nt_recent_at(recent, age) != inner)
        age++;
    while (nesting_of(inner) == NT_PASS_INNER && age--) {
        if (nt_recent_at(recent, age)->parent == inner)
            inner = nt_recent_at(recent, age);
    }
    return nesting_of(inner) == NT_PASS_INNER ? NULL : inner;
}

static void set_hint(nt_transition *found, nt_buf *hint) {
    if (hint->length)
        found->hint = nt_arena_text(&found->arena, nt_buf_span(hint));
    nt_buf_free(hint);
}

static void excuse_unfinished_work(nt_log_step *step, const nt_recent_dumps *recent,
                                   const nt_log_rules *rules) {
    nt_dump *outer = find_end_of_nest(step->dump, recent), *start = step->dump->parent;
    while (start && nesting_of(start) == NT_PASS_INNER)
        start = start->parent;
    if (outer && nesting_of(outer) != NT_PASS_OUTER)
        outer = NULL;
    if (outer == step->dump && start == outer->parent)
        return;
    if (outer && start && !outer->forgotten) {
        nt_log_step whole;
        nt_log_step_start(&whole, start, outer);
        nt_log_step_judge(&whole, rules);
        if (!nt_is_failure(whole.transition.outcome))
            nt_log_step_excuse(step, "nested", "it shows the unfinished work of %s, %s",
                               nt_dump_pass(outer),
                               whole.transition.outcome == NT_OUTCOME_UNCHECKED
                                   ? "which cannot be checked as a whole"
                                   : "which is right as a whole");
        nt_log_step_end(&whole);
    }
    if (nt_is_failure(step->transition.outcome) && outer != step->dump) {
        nt_buf hint = {0};
        nt_buf_printf(&hint, "the change may belong to %s, which ran %s",
                      outer ? nt_dump_pass(outer) : "an outer pass", nt_dump_pass(step->dump));
        set_hint(&step->transition, &hint);
    }
}

/* ---- */

/* A far nearer rival would be the true parent if this were a variant. That makes no odds, unless a
 * step since the rival changed the shader's meaning. */
static void excuse_possible_variant(nt_log_step *step, const nt_log_rules *rules) {
    const nt_dump *dump = step->dump;
    if (!dump->may_fork || step->transition.outcome != NT_OUTCOME_DIFFERS)
        return;
    for (nt_dump *between = dump->parent; between != dump->rival; between = between->parent) {
        nt_judge_unwanted(between, rules);
        if (!between->plainly_same) {
            nt_log_step_excuse(step, "variant",
                               "it differs from the dump before, but looks like a variant of an "
                               "earlier one");
            return;
        }
    }
}

static void warn_of_silent_step(nt_log_step *step) {
    nt_transition *found = &step->transition;
    if (!nt_is_failure(found->outcome) || !found->before || !found->after || found->hint)
        return;
    nt_buf hint = {0};
    nt_dumps_lock(step->before, step->dump);
    if (step->before == step->dump->parent && *step->dump->chunk.pass)
        nt_find_silent_step(found->pass, found->before, found->after, &hint);
    nt_dumps_unlock(step->before, step->dump);
    set_hint(found, &hint);
}

bool nt_is_open_to_doubt(const nt_log_step *step) {
    return nt_is_failure(step->transition.outcome) || nt_may_be_linking(step);
}

bool nt_blame_must_wait(const nt_log_step *step, const nt_recent_dumps *recent) {
    if (nt_recent_at(recent, 0)->chunk.ordinal > step->transition.number + NT_BLAME_WINDOW)
        return false;
    return (is_nested(step) && !find_end_of_nest(step->dump, recent)) ||
           (nt_may_be_linking(step) && nt_linking_must_wait(step, recent));
}

void nt_blame_step(nt_log_step *step, const nt_recent_dumps *recent, const nt_log_rules *rules) {
    if (step->repeats || step->dump->history->marked || rules->oracle->compare)
        return;
    if (nt_may_be_linking(step))
        nt_excuse_linking(step, recent, rules);
    excuse_possible_variant(step, rules);
    if (is_nested(step))
        excuse_unfinished_work(step, recent, rules);
    warn_of_silent_step(step);
}
