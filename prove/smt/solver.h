/* Questions for an SMT solver, and its answers. Starting its process is left to the caller:
 * tools/common/solver.c does that.
 *
 *     nt_smt_question q = nt_smt_pose(&formula, goal, "x y");
 *     solver.ask(&solver, &q, 1);
 *     if (q.answer == NT_SMT_SAT && nt_smt_model_value(nt_buf_span(&q.reply), "x", 32, &x)) ...
 *     nt_smt_free_question(&q);
 */
#pragma once

#include "utils/buf.h"

typedef enum nt_smt_answer {
    NT_SMT_UNASKED,
    NT_SMT_UNSAT,
    NT_SMT_SAT,
    NT_SMT_GAVE_UP,   /* within its effort, so it would again */
    NT_SMT_TIMED_OUT, /* by the clock */
    NT_SMT_FAILED,
} nt_smt_answer;

typedef struct nt_smt_question {
    nt_buf problem; /* declarations and one assertion, in standard SMT-LIB */
    nt_buf wanted;  /* the names whose values a model is to give, separated by spaces */
    bool has_keys;
    bool has_reals;     /* these three choose z3's strategy */
    bool has_functions; /* declared ones that take arguments */

    nt_smt_answer answer;
    nt_buf reply; /* the model, or how the solver failed */
} nt_smt_question;

typedef enum nt_smt_dialect { NT_SMT_STANDARD, NT_SMT_Z3, NT_SMT_CVC5 } nt_smt_dialect;

/* About the steps that z3 takes in a second. */
enum { NT_SMT_EFFORT_PER_SECOND = 4000000 };

/* Copy it to ask with other limits. */
typedef struct nt_smt_solver {
    const char *program; /* NULL for none */
    nt_smt_dialect dialect;
    /* The limits for each question. Effort is z3's count of its own steps (`rlimit`), which is the
     * same on every run and under any load; 0 is no limit. Other solvers get the time that it
     * stands for. `seconds` is by the clock. */
    int64_t effort, seconds;
    /* Answers those that are NT_SMT_UNASKED. Starting z3 costs as much as five easy questions, so
     * ask many at once. Safe on any thread. */
    void (*ask)(const struct nt_smt_solver *s, nt_smt_question *questions, unsigned count);
    struct nt_answer_cache *cache; /* for `ask`; may be NULL */
} nt_smt_solver;

void nt_smt_free_question(nt_smt_question *question);

/* ---- dialect.c */

/* From what the program prints for `--version`. */
nt_smt_dialect nt_smt_dialect_of(nt_span version);
/* Appends the commands that ask the question. Only z3 takes several in one script. */
void nt_smt_write_commands(const nt_smt_solver *s, const nt_smt_question *question, nt_buf *script);
/* Takes the answer to those commands off the solver's output. False if it is not there. */
bool nt_smt_take_answer(nt_span *output, nt_smt_question *question);

/* ---- model.c */

/* The value that a model gives to a name: a bit vector, a boolean (0 or 1), a float, or a real,
 * which is rounded to a float of that size. False if it gives none. */
bool nt_smt_model_value(nt_span model, const char *name, unsigned size, uint64_t *bits);
