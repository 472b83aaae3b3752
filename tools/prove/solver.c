/* Each question gets a process of its own, which is killed when its time is up. */
#include "tools/prove/solver.h"

#include <inttypes.h>
#include <stdio.h>

#include "tools/common/process.h"
#include "utils/span.h"

answer ask_z3(const solver *s, nt_span script, nt_buf *reply) {
    /* Its own limit ends it even if we are interrupted. */
    char limit[32];
    snprintf(limit, sizeof limit, "-T:%" PRId64, s->seconds + 1);
    nt_buf output = {0};
    nt_process_io io = {script, &output, &output, (double)s->seconds};
    nt_process_result ending =
        nt_process_program((const char *[]){s->program, "-in", "-memory:2048", limit, NULL}, &io);
    nt_span rest = nt_buf_span(&output), first = nt_span_cut(&rest, '\n');
    answer found = nt_span_is(first, "unsat")                                     ? UNSATISFIABLE
                   : ending.ending == NT_TIMED_OUT                                ? NO_ANSWER
                   : nt_span_is(first, "sat")                                     ? SATISFIABLE
                   : nt_span_is(first, "unknown") || nt_span_is(first, "timeout") ? NO_ANSWER
                                                                                  : SOLVER_FAILED;
    if (found == SATISFIABLE)
        nt_buf_add(reply, rest.text, rest.length);
    else if (found == SOLVER_FAILED && first.length)
        nt_buf_printf(reply, "said: %.*s", (int)NT_MIN(first.length, 200), first.text);
    else if (found == SOLVER_FAILED)
        nt_describe_ending(ending, reply);
    nt_buf_free(&output);
    return found;
}
