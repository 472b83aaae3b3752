/* What is said to a solver around a problem, and what it says back. Problems are standard SMT-LIB;
 * only the limits and the strategy are particular to a solver. */
#include <inttypes.h>

#include "prove/smt/solver.h"
#include "utils/span.h"

/* Printed after each of z3's answers. */
#define END_OF_ANSWER "end-of-answer"

nt_smt_dialect nt_smt_dialect_of(nt_span version) {
    return nt_span_starts(version, "Z3 ")  ? NT_SMT_Z3
           : nt_span_find(version, "cvc5") ? NT_SMT_CVC5
                                           : NT_SMT_STANDARD;
}

/* After a `push`, a plain check-sat would use z3's incremental core, which is far weaker at bit
 * vectors. Its `default` strategy takes longer to set up than most problems take to solve. */
static const char *z3_strategy(const nt_smt_question *question) {
    if (question->has_keys)
        return "(then simplify smt)";
    if (question->has_reals || question->has_functions)
        return "default";
    return "(then simplify fpa2bv propagate-values qfbv)";
}

void nt_smt_write_commands(const nt_smt_solver *s, const nt_smt_question *question,
                           nt_buf *script) {
    bool is_z3 = s->dialect == NT_SMT_Z3;
    if (is_z3)
        nt_buf_puts(script, "(set-option :pp.decimal true)\n"
                            "(set-option :pp.decimal_precision 40)\n(push)\n");
    else
        nt_buf_puts(script, "(set-option :produce-models true)\n(set-logic ALL)\n");
    nt_buf_add(script, question->problem.data, question->problem.length);
    /* The limit is lifted again, because z3 would also hold the commands that follow to it. */
    if (is_z3)
        nt_buf_printf(script,
                      "(set-option :rlimit %" PRId64 ")\n(check-sat-using %s)\n"
                      "(set-option :rlimit 0)\n",
                      NT_MIN(s->effort, UINT32_MAX), z3_strategy(question));
    else
        nt_buf_puts(script, "(check-sat)\n");
    if (question->wanted.length)
        nt_buf_printf(script, "(get-value (%.*s))\n", (int)question->wanted.length,
                      question->wanted.data);
    if (is_z3)
        nt_buf_puts(script, "(pop)\n(echo \"" END_OF_ANSWER "\")\n");
}

/* The answer must come first: after an error, z3 goes on without the command that caused it. */
bool nt_smt_take_answer(nt_span *output, nt_smt_question *question) {
    const char *end = nt_span_find(*output, END_OF_ANSWER "\n");
    nt_span rest = nt_span_between(output->text, end ? end : nt_span_end(*output));
    *output = nt_span_after(*output, rest.length + (end ? strlen(END_OF_ANSWER "\n") : 0));
    nt_span first = nt_span_cut(&rest, '\n');
    if (!first.length)
        return false;
    bool gave_up = nt_span_is(first, "unknown") || nt_span_find(first, "resource limit") ||
                   nt_span_find(first, "out of memory");
    question->answer = nt_span_is(first, "unsat")     ? NT_SMT_UNSAT
                       : nt_span_is(first, "sat")     ? NT_SMT_SAT
                       : nt_span_is(first, "timeout") ? NT_SMT_TIMED_OUT
                       : gave_up                      ? NT_SMT_GAVE_UP
                                                      : NT_SMT_FAILED;
    if (question->answer == NT_SMT_SAT)
        nt_buf_add(&question->reply, rest.text, rest.length);
    if (question->answer == NT_SMT_FAILED)
        nt_buf_printf(&question->reply, "said: %.*s", (int)NT_MIN(first.length, 200), first.text);
    return true;
}

void nt_smt_free_question(nt_smt_question *question) {
    nt_buf_free(&question->problem);
    nt_buf_free(&question->wanted);
    nt_buf_free(&question->reply);
}
