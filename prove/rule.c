/* The verdict on one rule. Every instance is tested before any goes to the solver, so a wrong rule
 * costs little time. A failure that has an excuse, or is at one bit, does not end the search: it
 * must not hide a worse one. */
#include "prove/prover.h"

/* With a solver, this share of the tests comes first, and the rest only if there is no proof. A
 * mode other than the default changes little, and gets a share too. */
enum { QUICK_DIVISOR = 8, MODE_DIVISOR = 4 };

static machine machine_for(prover *p, const instance *in) {
    machine m;
    nt_arena_reset(&p->scratch);
    start_machine(&m, in, &p->scratch);
    return m;
}

static void keep(prover *p, outcome what, const counterexample *example) {
    finding *kind = is_one_bit(&example->in) ? &p->one_bit
                    : what == EXCUSED        ? &p->excused
                                             : &p->refuted;
    if (!kind->found)
        *kind = (finding){true, *example};
}

outcome try_input(prover *p, const instance *in, const inputs *values) {
    counterexample example;
    machine m = machine_for(p, in);
    outcome what = test_rule(&m, values, &example);
    p->compared += what != NOT_COMPARED;
    if (what >= EXCUSED)
        keep(p, what, &example);
    return what;
}

/* What Mesa knows to fail needs no second look. */
static bool is_decided(const prover *p) {
    return p->refuted.found || (p->excused.found && p->claim->rule->xfail);
}

/* Takes from `open` the instances that fail, and those that hold for every input. */
static void test_open(prover *p, uint64_t count) {
    uint32_t left = 0;
    for (uint32_t i = 0; i < p->open.count && !is_decided(p); i++) {
        instance in = p->open.items[i];
        counterexample example;
        machine m = machine_for(p, &in);
        uint64_t seed = nt_hash_combine((uint64_t)p->settings->seed + count, i);
        search_result found = search(&m, count, in.controls ? MODE_DIVISOR : 1, seed, &example);
        p->compared += found.compared;
        if (found.worst >= EXCUSED)
            keep(p, found.worst, &example);
        if (found.worst != DIFFERS && !found.exhaustive)
            p->open.items[left++] = in;
    }
    p->open.count = left;
}

static void test_and_solve(prover *p) {
    uint64_t tests = (uint64_t)p->settings->tests;
    if (!p->settings->solver.program) {
        test_open(p, tests);
        return;
    }
    test_open(p, NT_MAX(tests / QUICK_DIVISOR, 1));
    if (!p->refuted.found && !p->excused.found)
        solve(p);
    test_open(p, tests);
    if (p->excused.found && !is_decided(p))
        seek_large_error(p);
}

/* ---- Verdicts */

static verdict say(prover *p, verdict given, const char *why) {
    nt_buf_puts(&p->claim->detail, why);
    return given;
}

/* With a condition that we cannot read, a failure counts only if no float mode avoids it. */
static bool may_be_ruled_out(prover *p, const counterexample *example) {
    if (p->claim->rule->partial != NT_RULE_LACKS_CONDITION)
        return p->claim->rule->partial;
    counterexample unused;
    instance in = example->in;
    for (unsigned mode = 0; mode < 4; mode++) {
        in.controls = flush_controls(mode & 1 ? 16 | 32 | 64 : 0) |
                      truncating_controls(mode & 2 ? 16 | 32 | 64 : 0);
        machine m = machine_for(p, &in);
        if (test_rule(&m, &example->values, &unused) < EXCUSED)
            return true;
    }
    return false;
}

static verdict report_failure(prover *p) {
    claim *c = p->claim;
    const finding *worst = p->refuted.found   ? &p->refuted
                           : p->excused.found ? &p->excused
                                              : &p->one_bit;
    if (worst == &p->refuted && !c->rule->xfail && may_be_ruled_out(p, &worst->example))
        return say(p, UNKNOWN,
                   c->rule->unknown ? nt_rule_string(c->set, c->rule->unknown)
                                    : "only Python could evaluate the condition");
    c->has_example = true;
    c->example = worst->example;
    describe_inputs(&c->example, &c->detail);
    return c->rule->xfail         ? KNOWN
           : worst == &p->excused ? LOOSE
           : worst == &p->one_bit ? ONE_BIT
           : c->is_accepted       ? ACCEPTED
                                  : REFUTED;
}

static bool takes_derivative(const claim *c) {
    for (uint32_t i = c->rule->pattern; i < terms_end(c->rule); i++) {
        const nt_node *node = &c->set->nodes[i];
        if (node->kind == NT_NODE_OP && (nt_op_infos[node->op].flags & NT_DERIVATIVE))
            return true;
    }
    return false;
}

/* No test failed. */
static verdict report_success(prover *p, const instance_list *all, const reading *meaning) {
    const nt_rule *rule = p->claim->rule;
    if (takes_derivative(p->claim))
        return say(p, UNKNOWN, "a derivative depends on other lanes, and the tests have only one");
    nt_truth fires = p->compared                   ? NT_YES
                     : p->settings->solver.program ? can_fire(p, all)
                                                   : NT_MAYBE;
    if (fires == NT_NO)
        return say(p, UNKNOWN,
                   "it can never fire: no input meets its conditions with a defined result");
    if (fires == NT_MAYBE)
        return say(p, UNKNOWN, "no test met the rule's conditions with a defined result");
    if (p->open.count)
        return say(p, TESTED, nt_buf_text(&p->why_open));
    if (meaning->must_be_closer && !meaning->is_closer)
        return say(p, TESTED,
                   "it holds over the reals, but rounds more than once, so it may not be "
                   "the closer result that 'contract' allows");
    if (meaning->exposed)
        return say(p, TESTED,
                   "it holds over the reals, but also changes what has no mark, where NaN, "
                   "infinity and the sign of zero count");
    if (rule->unfit_sizes) {
        nt_buf_printf(&p->claim->detail,
                      "Mesa also matches it at %u bits, where the replacement "
                      "is not valid NIR",
                      1U << (31 - __builtin_clz(rule->unfit_sizes)));
        return TESTED;
    }
    if (rule->gives_scalar)
        return say(p, TESTED,
                   "it holds for scalars, but Mesa also matches vectors, for which the "
                   "replacement has too few components");
    return PROVED;
}

static verdict decide(prover *p) {
    claim *c = p->claim;
    if (c->rule->unknown && !c->rule->partial)
        return say(p, c->rule->refused ? REFUSED : UNKNOWN,
                   nt_rule_string(c->set, c->rule->unknown));
    reading *meaning = nt_new(&c->arena, reading);
    read_rule(c->set, c->rule, meaning);
    instance_list all = {0};
    instance first = {.set = c->set, .rule = c->rule, .reading = meaning};
    if (!list_instances(&first, p->settings->float_modes, &c->arena, &all)) {
        nt_buf_printf(&c->detail, "more than %d combinations of sizes and float modes",
                      MAX_INSTANCES);
        return UNKNOWN;
    }
    if (!all.count)
        return say(p, UNKNOWN, "it can never fire: its conditions contradict each other");
    nt_foreach_item(in, &all)
        nt_push(&c->arena, &p->open, *in);
    test_and_solve(p);
    if (p->refuted.found || p->excused.found || p->one_bit.found)
        return report_failure(p);
    return report_success(p, &all, meaning);
}

void prove_rule(const settings *s, claim *c) {
    prover p = {.settings = s, .claim = c};
    c->verdict = decide(&p);
    nt_arena_free(&p.scratch);
    nt_buf_free(&p.why_open);
}
