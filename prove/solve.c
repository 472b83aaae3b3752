/* Puts the instances that testing left open to the solver.
 *
 * Nearly all questions are easy once float arithmetic is abstracted, and starting the solver costs
 * more than answering them. So all go to one process first, with little effort for each. The rest
 * are asked one by one, in full, until one has no answer: after that, the rule has no proof. */
#include <stdio.h>

#include "prove/prover.h"
#include "prove/query.h"
#include "utils/span.h"

/* The share of the effort that a question gets the first time. */
enum { FIRST_TRY_DIVISOR = 8 };

/* Each is slower to answer than the one before, and has fewer false models. */
typedef enum detail { KEYS, LAWS, EXACT } detail;

typedef struct posed {
    nt_smt_question question;
    const char *opaque;
    bool has_abstracted;
} posed;

static posed pose(const instance *in, query_kind kind, detail least) {
    bool over_reals = kind != FIRES && (in->reading->inexact || kind == FAR_APART);
    for (;;) {
        nt_smt_formula f = {.over_reals = over_reals,
                            .abstracts = least != EXACT,
                            .over_keys = least == KEYS && !over_reals};
        posed made = {.question = write_query(&f, in, kind)};
        made.opaque = f.opaque;
        made.has_abstracted = f.has_abstracted;
        nt_smt_free_formula(&f);
        if (!f.failed)
            return made;
        nt_smt_free_question(&made.question);
        /* A real has no bits to look at; but what holds bit for bit is good enough. */
        least = over_reals ? least : LAWS;
        over_reals = false;
    }
}

static void ask(const prover *p, nt_smt_question *questions, unsigned count, int64_t divisor) {
    nt_smt_solver solver = p->settings->solver;
    if (divisor > 1)
        solver.effort = NT_MAX((solver.effort ? solver.effort : DEFAULT_EFFORT) / divisor, 1);
    solver.ask(&solver, questions, count);
}

/* Runs the solver's model through the evaluator. */
static outcome replay(prover *p, const instance *in, nt_smt_question *question) {
    inputs values = {0};
    for (unsigned var = 0; question->answer == NT_SMT_SAT && var < in->rule->num_vars; var++) {
        for (unsigned i = 0; i < var_channels(in, var); i++) {
            char name[32];
            snprintf(name, sizeof name, VARIABLE_FORMAT, var, i);
            if (!nt_smt_model_value(nt_buf_span(&question->reply), name, var_size(in, var),
                                    &values.of[var][i]))
                return NOT_COMPARED;
        }
    }
    return question->answer == NT_SMT_SAT ? try_input(p, in, &values) : NOT_COMPARED;
}

static unsigned largest_size(const instance *in) {
    unsigned largest = 0;
    for (unsigned var = 0; var < in->rule->num_vars; var++)
        largest = NT_MAX(largest, var_size(in, var));
    return largest;
}

static void explain(prover *p, const instance *in, posed *asked) {
    nt_buf *why = &p->why_open;
    nt_smt_answer answer = asked->question.answer;
    if (answer == NT_SMT_FAILED) {
        nt_buf_printf(why, "the solver %s", nt_buf_text(&asked->question.reply));
    } else if (asked->opaque) {
        nt_buf_printf(why, "the solver does not know %s", asked->opaque);
    } else if (answer == NT_SMT_SAT) {
        nt_buf_puts(why, "the solver found a difference that the evaluator does not confirm");
    } else {
        nt_buf_printf(why, "no proof within the %s at %u bits",
                      answer == NT_SMT_TIMED_OUT ? "time limit" : "effort", largest_size(in));
        describe_mode(in->controls, why);
    }
}

static uint64_t hash_of(const nt_smt_question *question) {
    return nt_hash_bytes(question->problem.data, question->problem.length);
}

/* The questions about one rule, each once: many modes make no difference to it. */
typedef struct batch {
    NT_VEC(nt_smt_question) questions;
    nt_map numbers; /* from 1, by the hash of the problem */
} batch;

static nt_smt_question *add_question(prover *p, batch *b, nt_smt_question question) {
    void **number = nt_map_slot(&p->claim->arena, &b->numbers, hash_of(&question));
    if (*number) {
        nt_smt_free_question(&question);
    } else {
        nt_push(&p->claim->arena, &b->questions, question);
        *number = (void *)(uintptr_t)b->questions.count;
    }
    return &b->questions.items[(uintptr_t)*number - 1];
}

/* Asks with all the effort, unless that has been done. Returns whether the instance is settled. */
static bool insist(prover *p, batch *b, const instance *in, detail least) {
    posed asked = pose(in, BREAKS, least);
    nt_smt_question *question = add_question(p, b, asked.question);
    if (question->answer == NT_SMT_GAVE_UP || question->answer == NT_SMT_TIMED_OUT)
        question->answer = NT_SMT_UNASKED;
    question->reply.length *= question->answer != NT_SMT_UNASKED;
    ask(p, question, 1, 1);
    if (question->answer == NT_SMT_UNSAT || replay(p, in, question) >= EXCUSED)
        return true;
    if (asked.has_abstracted && question->answer == NT_SMT_SAT)
        return insist(p, b, in, EXACT);
    asked.question = *question;
    explain(p, in, &asked);
    return false;
}

void solve(prover *p) {
    batch b = {0};
    nt_foreach_item(in, &p->open) {
        nt_smt_question *question = add_question(p, &b, pose(in, BREAKS, KEYS).question);
        /* The bits of floats take longer than a process does. */
        if (!question->answer && nt_span_find(nt_buf_span(&question->problem), "to_fp"))
            question->answer = NT_SMT_GAVE_UP;
    }
    ask(p, b.questions.items, b.questions.count, FIRST_TRY_DIVISOR);
    uint32_t settled = 0;
    while (settled < p->open.count && !p->refuted.found && !p->excused.found &&
           insist(p, &b, &p->open.items[settled], KEYS))
        settled++;
    p->open.items += settled;
    p->open.count -= settled;
    nt_foreach_item(question, &b.questions)
        nt_smt_free_question(question);
}

void seek_large_error(prover *p) {
    instance in = p->excused.example.in;
    posed asked = pose(&in, FAR_APART, EXACT);
    ask(p, &asked.question, 1, FIRST_TRY_DIVISOR);
    replay(p, &in, &asked.question);
    nt_smt_free_question(&asked.question);
}

nt_truth can_fire(prover *p, const instance_list *all) {
    nt_truth found = NT_NO;
    for (uint32_t i = 0; found == NT_NO && i < all->count; i++) {
        posed asked = pose(&all->items[i], FIRES, EXACT);
        ask(p, &asked.question, 1, 1);
        if (asked.question.answer != NT_SMT_UNSAT)
            found = replay(p, &all->items[i], &asked.question) == NOT_COMPARED ? NT_MAYBE : NT_YES;
        nt_smt_free_question(&asked.question);
    }
    return found;
}
