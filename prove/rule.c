/* The verdict on one rule. Every instance is tested before any goes to the solver, so a wrong rule
 * costs little time; and the solver is given no more of a rule once it has failed at one. */
#include <inttypes.h>
#include <stdio.h>

#include "prove/prove.h"
#include "prove/query.h"

typedef struct prover {
    const settings *settings;
    claim *claim;
    nt_arena arena, scratch;
    instance_list open; /* those that the tests did not settle */
    uint64_t compared;
    nt_map proved; /* the hashes of scripts: many modes make no difference to a rule */
} prover;

static machine machine_for(prover *p, const instance *in) {
    machine m;
    nt_arena_reset(&p->scratch);
    start_machine(&m, in, &p->scratch);
    return m;
}

static bool is_usual(const instance *in) {
    for (unsigned i = 0; i < in->rule->num_classes; i++) {
        if ((in->rule->class_sizes[i] & 32) && in->sizes.of_class[i] != 32)
            return false;
    }
    return !in->controls;
}

/* The usual size goes first, for a counterexample there is the easiest to believe. */
static verdict test_all(prover *p, const instance_list *all) {
    for (uint32_t i = 0; i < 2 * all->count; i++) {
        const instance *in = &all->items[i % all->count];
        if (is_usual(in) != (i < all->count))
            continue;
        machine m = machine_for(p, in);
        uint64_t seed = nt_hash_combine((uint64_t)p->settings->seed, i);
        search_result found = search(&m, (uint64_t)p->settings->tests, seed, &p->claim->example);
        if (found.refuted)
            return REFUTED;
        p->compared += found.compared;
        if (!found.exhaustive)
            nt_push(&p->arena, &p->open, *in);
    }
    return p->open.count ? TESTED : PROVED;
}

static bool replay(prover *p, const instance *in, nt_span model) {
    inputs values = {0};
    for (unsigned var = 0; var < in->rule->num_vars; var++) {
        for (unsigned i = 0; i < var_channels(in, var); i++) {
            char name[32];
            snprintf(name, sizeof name, "v%u.%u", var, i);
            if (!nt_smt_model_value(model, name, var_size(in, var), &values.of[var][i]))
                return false;
        }
    }
    machine m = machine_for(p, in);
    return test_rule(&m, &values, &p->claim->example) >= DIFFERS;
}

static unsigned largest_size(const instance *in) {
    unsigned largest = 0;
    for (unsigned var = 0; var < in->rule->num_vars; var++)
        largest = NT_MAX(largest, var_size(in, var));
    return largest;
}

static void explain(prover *p, const instance *in, nt_smt_answer given, const char *opaque,
                    nt_buf *reply) {
    nt_buf *why = &p->claim->detail;
    if (given == NT_SMT_FAILED) {
        nt_buf_printf(why, "the solver %s", nt_buf_text(reply));
    } else if (opaque) {
        nt_buf_printf(why, "the solver does not know %s", opaque);
    } else if (given == NT_SMT_SAT) {
        nt_buf_puts(why, "the solver found a difference that the evaluator does not confirm");
    } else {
        nt_buf_printf(why, "no proof in %" PRId64 " s at %u bits", p->settings->solver.seconds,
                      largest_size(in));
        describe_mode(in->controls, why);
    }
}

static verdict ask_solver(prover *p, const instance *in) {
    nt_smt_formula f = {.over_reals = in->rule->inexact};
    nt_smt_question q = write_query(&f, in);
    /* A real has no bits to look at; but what holds bit for bit is good enough. */
    if (f.failed) {
        nt_smt_free_formula(&f);
        nt_smt_free_question(&q);
        f = (nt_smt_formula){0};
        q = write_query(&f, in);
    }
    void **known =
        nt_map_slot(&p->arena, &p->proved, nt_hash_bytes(q.problem.data, q.problem.length));
    q.answer = *known ? NT_SMT_UNSAT : NT_SMT_UNASKED;
    *known = p;
    p->settings->solver.ask(&p->settings->solver, &q, 1);
    verdict found = q.answer == NT_SMT_UNSAT                                         ? PROVED
                    : q.answer == NT_SMT_SAT && replay(p, in, nt_buf_span(&q.reply)) ? REFUTED
                                                                                     : TESTED;
    if (found == TESTED)
        explain(p, in, q.answer, f.opaque, &q.reply);
    nt_smt_free_formula(&f);
    nt_smt_free_question(&q);
    return found;
}

static bool takes_derivative(const claim *c) {
    for (uint32_t i = c->rule->pattern; i < terms_end(c->rule); i++) {
        const nt_node *node = &c->set->nodes[i];
        if (node->kind == NT_NODE_OP && (nt_op_infos[node->op].flags & NT_DERIVATIVE))
            return true;
    }
    return false;
}

static verdict decide(prover *p) {
    claim *c = p->claim;
    instance_list all = {0};
    if (c->rule->unknown) {
        nt_buf_puts(&c->detail, nt_rule_string(c->set, c->rule->unknown));
        return UNKNOWN;
    }
    if (!list_instances(c->set, c->rule, p->settings->float_modes, &p->arena, &all)) {
        nt_buf_printf(&c->detail, "more than %d combinations of sizes and float modes",
                      MAX_INSTANCES);
        return UNKNOWN;
    }
    verdict found = test_all(p, &all);
    if (found != REFUTED && takes_derivative(c)) {
        nt_buf_puts(&c->detail, "a derivative depends on other lanes, and the tests have only one");
        return UNKNOWN;
    }
    for (uint32_t i = 0; found != REFUTED && p->settings->solver.program && i < p->open.count;
         i++) {
        if ((found = ask_solver(p, &p->open.items[i])) != PROVED)
            break;
    }
    if (found == REFUTED) {
        describe_inputs(&c->example, &c->detail);
    } else if (!p->compared) {
        nt_buf_printf(&c->detail, "%sno test met the rule's conditions with a defined result",
                      c->detail.length ? ", and " : "");
        return found == PROVED ? PROVED : UNKNOWN;
    }
    return found;
}

void prove_rule(const settings *s, claim *c) {
    prover p = {s, c};
    c->verdict = decide(&p);
    nt_arena_free(&p.arena);
    nt_arena_free(&p.scratch);
}
