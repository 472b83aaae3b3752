/* Tries inputs until one shows a difference, the evidence is in, or the work runs out. */
#include "check/checker.h"
#include "utils/span.h"

/* Once the evidence is in, a check still looks for a rare input, until it has made so many trials
 * or spent so much work. How many depends on what is known. */
typedef struct effort {
    uint32_t trials;
    uint64_t work;
    uint32_t least; /* trials that it makes past that work, as far as most.work */
} effort;

/* Samples have shown each changed value to equal one of the other shader. */
static const effort little = {128, 600000};
/* Only accesses changed, and nothing branches, so one input is as good as another. */
static const effort some = {32, 3000000};
static const effort usual = {256, 8000000, 64};
/* A changed value has not been seen yet. */
static const effort most = {512, 32000000};

/* A costly check compares MIN_CLEAN trials whatever they cost, up to MAX_WORK. */
enum { MIN_CLEAN = 8, FIRST_STEERED = 6 };
/* These many go on looking for a difference that is not excused, after one that is. */
enum { TRIALS_AFTER_EXCUSE = 12 };
#define MAX_WORK UINT64_C(200000000)
#define LAST_BUDGET UINT64_C(32000000)

typedef struct search {
    nt_checker *c;
    nt_check_result *result;
    nt_rng rng;
    effort effort;
    uint64_t forced_work; /* it finds no difference, so it does not shorten the search */
    uint32_t clean;       /* trials in which nothing was left out or unknown */
    uint32_t excused_at;  /* the count of trials when the first excused difference was met */
} search;

void nt_count_trial(const nt_checker *c, nt_check_cause cause, nt_check_result *result) {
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

/* What an access does is the same on any input, once its operands are. */
static bool is_access(const nt_graph_node *node) {
    const nt_instr *instr = node->instr;
    if (node->kind == NT_NODE_STORED || !instr)
        return node->kind == NT_NODE_STORED;
    return nt_is_deref(instr) || instr->kind == NT_KIND_TEX ||
           (instr->kind == NT_KIND_INTRINSIC && node->kind != NT_NODE_LANES &&
            !nt_find_index(instr, NT_IDX_atomic_op));
}

static bool changes_arithmetic(const nt_checker *c) {
    for (unsigned side = NT_BEFORE; side <= NT_AFTER; side++) {
        nt_foreach_item(node, &c->graphs[side].nodes) {
            if (node->changed && !is_access(node))
                return true;
        }
    }
    return c->graphs[NT_BEFORE].is_flat || c->graphs[NT_AFTER].is_flat;
}

static bool lacks_evidence(const nt_checker *c) {
    return !c->is_settled &&
           (nt_evidence_lacking(c, NT_BEFORE) || nt_evidence_lacking(c, NT_AFTER));
}

static bool has_seen_enough(const search *s) {
    const nt_checker *c = s->c;
    const nt_check_result *result = s->result;
    if (c->options.max_work && c->spent >= c->options.max_work)
        return true;
    if (s->excused_at) {
        const nt_excused *after = &c->excused[NT_AFTER];
        return (after->outputs && after->memory) || c->spent > some.work ||
               result->trials >= s->excused_at + TRIALS_AFTER_EXCUSE;
    }
    /* A count that the user gives is the least: evidence may take more. */
    if (c->options.trials && (result->trials < c->options.trials || !lacks_evidence(c)))
        return result->trials >= c->options.trials;
    effort limit = lacks_evidence(c) ? most : nt_evidence_is_in(c) ? s->effort : usual;
    if (result->trials >= most.trials || c->spent > MAX_WORK)
        return true;
    /* Where each run has one invocation, it takes more of them. */
    if (result->trials >= limit.trials && result->inputs >= 2 * limit.trials &&
        s->clean >= MIN_CLEAN)
        return true;
    if (c->spent > most.work)
        return result->compared >= MIN_CLEAN;
    return c->spent - s->forced_work > limit.work && s->clean >= MIN_CLEAN &&
           result->trials >= limit.least;
}

/* Tracking is dear, so after it has often been in vain it is tried less and less. */
static bool is_worth_tracking(const search *s) {
    return s->result->trials % (1 + s->c->evidence.fruitless / 4) == 0;
}

static nt_check_cause compare_and_note(search *s) {
    nt_checker *c = s->c;
    static const uint64_t none[NT_COUNT(c->trial.skipped)];
    nt_check_cause cause = nt_compare_runs(c);
    bool is_forced = c->machines[NT_BEFORE].forced;
    if (c->machines[NT_BEFORE].tracking && !is_forced &&
        (cause || c->compared_undefined || memcmp(c->trial.skipped, none, sizeof none) != 0))
        nt_evidence_forgive(c);
    else
        s->clean += !is_forced && !cause;
    if (cause || c->met_excused || !nt_evidence_note(c) || !is_worth_tracking(s))
        return cause;
    bool has_written = c->compared_defined;
    if (!(cause = nt_compare_tracked(c)))
        nt_evidence_note(c);
    else
        c->evidence.fruitless++;
    if ((!cause || cause == NT_CAUSE_UNSTABLE) && !c->met_undefined && !c->let_undefined_out &&
        !is_forced && has_written)
        nt_evidence_note_exact(c);
    return cause;
}

/* If the two agree even where their branches are forced, the code behind those has had its test.
 * If they do not, that proves nothing, for no input need lead there. */
static void try_forced(search *s) {
    nt_checker *c = s->c;
    if (!nt_force_branches(c, &s->rng))
        return;
    uint64_t spent = c->spent;
    bool met_excused = c->met_excused;
    const nt_instr *weakened = c->weakened_barrier;
    nt_choose_input(c, nt_rng_below(&s->rng, most.trials), &s->rng, false);
    nt_check_cause cause = compare_and_note(s);
    if (nt_cause_differs(cause) || c->met_excused != met_excused)
        nt_evidence_distrust(c);
    s->forced_work += c->spent - spent;
    c->met_excused = met_excused;
    c->weakened_barrier = weakened;
    c->machines[NT_BEFORE].forced = c->machines[NT_AFTER].forced = NULL;
}

nt_check_cause nt_try_inputs(nt_checker *c, nt_check_result *result) {
    search s = {.c = c, .result = result, .rng = {c->options.seed}};
    s.effort = changes_arithmetic(c) || c->programs[NT_BEFORE].branches ? usual : some;
    c->met_excused = false;
    nt_evidence_start(c);
    uint32_t first_steered = NT_MIN(c->options.trials ?: FIRST_STEERED, FIRST_STEERED);
    nt_check_cause cause = NT_CAUSE_NONE;
    for (bool promising = false; !nt_cause_differs(cause) && !has_seen_enough(&s);) {
        if ((c->was_cut_short = c->stops_at_trust && (c->on_trust || c->env.has_paired)))
            break;
        uint32_t number = result->trials, covered = c->machines[NT_BEFORE].num_covered;
        if (number == first_steered && !c->met_excused && nt_evidence_sample(c))
            s.effort = little;
        bool is_wanting = !nt_evidence_is_in(c) && !c->met_excused;
        /* The pairing of a bridge would learn addresses from a forced run. */
        bool may_force = is_wanting && !c->machines->bridge, is_late = number >= first_steered;
        bool steer =
            is_late && !cause && (promising || number % 4 == 3 || (is_wanting && number % 2));
        if (may_force && is_late && !steer)
            try_forced(&s);
        nt_choose_input(c, number, &s.rng, steer);
        cause = compare_and_note(&s);
        nt_count_trial(c, cause, result);
        promising = c->machines[NT_BEFORE].num_covered > covered;
        s.excused_at = s.excused_at || !c->met_excused ? s.excused_at : result->trials;
        c->overruns += cause == NT_CAUSE_BUDGET;
        /* A shader that is long on every input gets more room. */
        if (cause == NT_CAUSE_BUDGET && number % 2 && 2 * result->compared <= number)
            c->budget = NT_MIN(4 * c->budget, result->compared ? 4 * NT_FIRST_BUDGET : LAST_BUDGET);
    }
    return nt_cause_differs(cause) || !result->compared ? cause : NT_CAUSE_NONE;
}

nt_check_cause nt_try_given(nt_checker *c, nt_check_result *result) {
    c->trial = (nt_scenario){c->whole};
    c->budget = 4 * NT_FIRST_BUDGET;
    nt_evidence_start(c);
    for (nt_span text = c->options.input; text.length;)
        nt_scenario_read_line(&c->trial, &c->env, nt_span_cut(&text, '\n'));
    nt_launch *launch = &c->trial.launch;
    launch->count = NT_MIN(launch->count, c->whole.count);
    nt_check_cause cause = nt_compare_runs(c);
    /* A store that has crossed a release shows only in a tracked run. */
    const uint64_t *fences = c->machines[NT_BEFORE].fences;
    if (!cause && (fences[NT_RELEASE_BUFFERS] || fences[NT_RELEASE_IMAGES]))
        cause = nt_compare_tracked(c);
    nt_count_trial(c, cause, result);
    return cause;
}
