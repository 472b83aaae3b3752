/* Tells the work of a linker from a fault.
 *
 * nir_opt_varyings and its kin print no name and no dump. They drop and renumber varyings, and move
 * arithmetic from one stage to the other, so the next dump of each stage differs from its last,
 * under the name of whatever pass came next. What gives them away is the other stage: it changes at
 * the same point of the log, or it never used what was dropped. */
#include "triage/bisect/blame.h"

#include "triage/bisect/known_passes.h"
#include "utils/span.h"

/* What the log shows of the stage on one side of a step's. */
typedef struct neighbour {
    nt_dump *nearest; /* its dump from just after the step, or else its last before; or NULL */
    bool changes;     /* in a step that overlaps this one, as a linker would change it */
} neighbour;

static const nt_varying_set *varyings_of(const nt_dump *dump, nt_direction direction) {
    return &dump->varyings.sets[direction];
}

static uint64_t number_of(const nt_dump *dump) {
    return dump->chunk.ordinal;
}

static unsigned rank_of(const nt_dump *dump) {
    return nt_stage_rank(dump->identity.stage);
}

static bool faces(const nt_dump *dump, nt_direction direction, const nt_dump *other) {
    return rank_of(other) && (direction == NT_INPUTS ? rank_of(other) < rank_of(dump)
                                                     : rank_of(other) > rank_of(dump));
}

/* A linker is followed by Mesa's common passes. The last two only run a driver's callback. */
static bool is_common_pass(const nt_dump *dump) {
    nt_span name = nt_span_of(dump->chunk.pass);
    return nt_span_starts(name, "nir_") && !nt_span_starts(name, "nir_shader_");
}

/* Moving arithmetic between stages leaves the varyings as they were, but the loop of optimisations
 * is run at once, or else nir_opt_vectorize_io. */
static bool is_clean_up(const nt_dump *dump) {
    nt_span name = nt_span_of(dump->chunk.pass);
    return nt_span_starts(name, "nir_opt_") || nt_span_starts(name, "nir_lower_alu") ||
           nt_span_ends(name, "_to_scalar") ||
           nt_look_up_pass(dump->chunk.pass, NULL).kind == NT_PASS_TIDIES;
}

static bool changes_varyings(const nt_log_step *step, nt_direction direction) {
    return step->moves_varyings || nt_varyings_differ(varyings_of(step->before, direction),
                                                      varyings_of(step->dump, direction));
}

/* Whether a linker's work on that side could show in this step. */
static bool is_exposed(const nt_log_step *step, nt_direction direction) {
    if (!nt_has_varyings(varyings_of(step->before, direction)))
        return false;
    /* A driver's pass that turns varyings into something else has not dropped them. */
    if (step->moves_varyings || !is_common_pass(step->dump))
        return step->moves_varyings;
    return changes_varyings(step, direction) || is_clean_up(step->dump);
}

bool nt_may_be_linking(const nt_log_step *step) {
    return step->before && step->holds_shaders && nt_log_step_is_at_odds(step) &&
           !step->explained && !step->dump->history->marked &&
           (is_exposed(step, NT_INPUTS) || is_exposed(step, NT_OUTPUTS));
}

bool nt_linking_must_wait(const nt_log_step *step, const nt_recent_dumps *recent) {
    unsigned seen_before = 0, seen_after = 0;
    uint64_t age = 0, number = step->transition.number;
    for (const nt_dump *other;
         (other = nt_recent_at(recent, age)) && number_of(other) + NT_BLAME_WINDOW > number;
         age++) {
        if (rank_of(other) && rank_of(other) != rank_of(step->dump))
            *(number_of(other) < number ? &seen_before : &seen_after) |= 1U << rank_of(other);
    }
    return seen_before & ~seen_after;
}

static bool has_been_read(nt_dump *dump, const nt_log_rules *rules) {
    nt_dump_use(dump);
    nt_dumps_lock(NULL, dump);
    if (dump->state == NT_DUMP_UNREAD && !dump->forgotten)
        nt_dump_read(dump, rules->parse);
    bool valid = dump->state == NT_DUMP_VALID;
    nt_dumps_unlock(NULL, dump);
    nt_dump_leave(dump);
    return valid;
}

/* `side` is the one on which `other` faces the step in question. */
static bool shows_linking(nt_dump *other, nt_direction side, const nt_log_rules *rules) {
    if (!is_common_pass(other) || !has_been_read(other->parent, rules) ||
        !has_been_read(other, rules) || !nt_has_varyings(varyings_of(other->parent, side)))
        return false;
    nt_judge_unwanted(other, rules);
    if (!other->judged || other->plainly_same || other->explained)
        return false;
    return nt_varyings_differ(varyings_of(other->parent, side), varyings_of(other, side)) ||
           (other->at_odds && is_clean_up(other));
}

static bool is_nearer_stage(const nt_dump *a, const nt_dump *b, nt_direction direction) {
    return direction == NT_INPUTS ? rank_of(a) > rank_of(b) : rank_of(a) < rank_of(b);
}

static neighbour find_neighbour(const nt_log_step *step, nt_direction direction,
                                const nt_recent_dumps *recent, const nt_log_rules *rules) {
    neighbour found = {0};
    uint64_t age = 0, start = number_of(step->before), end = number_of(step->dump);
    unsigned stages_seen = 0;
    /* Of each stage, the latest dump that is not the child of a later one than the step's. */
    for (nt_dump *other; (other = nt_recent_at(recent, age)); age++) {
        uint64_t from = other->parent ? number_of(other->parent) : number_of(other);
        if (!faces(step->dump, direction, other) || from > end || other->match == NT_MATCH_FORK)
            continue;
        if (other->parent && number_of(other) > start && !found.changes)
            found.changes = shows_linking(other, !direction, rules);
        /* A stage that was last seen before this shader began belongs to another pipeline. */
        bool is_stale = number_of(other) < number_of(step->dump->history->dumps.items[0]);
        if (!(stages_seen >> rank_of(other) & 1) &&
            (!found.nearest || (!is_stale && is_nearer_stage(other, found.nearest, direction))))
            found.nearest = other;
        stages_seen |= 1U << rank_of(other);
    }
    if (found.nearest && !has_been_read(found.nearest, rules))
        found.nearest = NULL;
    return found;
}

/* Whether the step drops varyings, and only such as the neighbour has no use or no value for. */
static bool drops_only_unused(const nt_log_step *step, nt_direction direction,
                              const nt_dump *other) {
    const nt_varying_set *before = varyings_of(step->before, direction),
                         *after = varyings_of(step->dump, direction);
    nt_varying_set dropped = nt_varyings_minus(before, after),
                   used = *varyings_of(other, !direction);
    if (direction == NT_OUTPUTS)
        nt_add_fixed_function_varyings(&used, step->dump->identity.stage, other->identity.stage);
    nt_varying_set unused = nt_varyings_minus(&dropped, &used);
    /* Arrays, blocks and variables without a slot are not among the components. */
    if (nt_varyings_are_empty(&dropped))
        return !after->lowered && before->variables & ~after->variables;
    return memcmp(unused.components, dropped.components, sizeof dropped.components) == 0;
}

/* With NIR_DEBUG=print_fs, the other stage is linked but never printed. nir_opt_varyings runs
 * between nir_lower_io_to_scalar and nir_opt_vectorize_io, once the passes that tidy up after the
 * first have all run without progress. */
static bool may_link_unseen(const nt_log_step *step, nt_direction direction) {
    enum { PASSES_IN_A_LOOP = 12, PASSES_IN_A_DRIVER_LOG = 2 };
    const nt_dump *dump = step->dump;
    bool named = dump->varyings.names_stage[direction];
    if (named && !step->before->varyings.names_stage[direction])
        return true;
    if (changes_varyings(step, direction))
        return dump->chunk.context.passes_run >= PASSES_IN_A_DRIVER_LOG;
    if (!named || dump->chunk.context.passes_run < PASSES_IN_A_LOOP)
        return false;
    for (dump = dump->parent; dump && is_common_pass(dump); dump = dump->parent) {
        if (strcmp(dump->chunk.pass, "nir_opt_vectorize_io") == 0)
            return false;
        if (strcmp(dump->chunk.pass, "nir_lower_io_to_scalar") == 0)
            return true;
    }
    return false;
}

static const char *why_linked(const nt_log_step *step, nt_direction direction, neighbour other) {
    if (other.changes)
        return direction == NT_INPUTS ? "the stage before changes at the same point"
                                      : "the next stage changes at the same point";
    if (step->moves_varyings)
        return "varyings have new slots";
    if (!other.nearest && may_link_unseen(step, direction))
        return "the other stage is not in the log";
    if (other.nearest && drops_only_unused(step, direction, other.nearest))
        return direction == NT_INPUTS ? "inputs that the stage before does not write are gone"
                                      : "outputs that the next stage does not read are gone";
    return NULL;
}

void nt_excuse_linking(nt_log_step *step, const nt_recent_dumps *recent,
                       const nt_log_rules *rules) {
    const char *why = NULL;
    for (nt_direction direction = NT_INPUTS; direction <= NT_OUTPUTS && !why; direction++) {
        if (is_exposed(step, direction))
            why = why_linked(step, direction, find_neighbour(step, direction, recent, rules));
    }
    if (!why)
        return;
    nt_log_step_judge_linked(step, rules);
    if (nt_log_step_is_at_odds(step))
        nt_log_step_excuse(step, "linking", "the stages were linked here, without a dump: %s", why);
}
