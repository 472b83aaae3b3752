/* Each question gets a process of its own, which is killed when its time is up. */
#include "tools/prove/solver.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "tools/common/process.h"
#include "utils/floats.h"
#include "utils/span.h"

answer solve(const solver *s, nt_span script, nt_buf *reply) {
    /* Its own limit ends it even if we are interrupted. */
    char limit[32];
    snprintf(limit, sizeof limit, "-T:%" PRId64, s->seconds + 1);
    nt_buf output = {0};
    nt_process_io io = {script, &output, &output, (double)s->seconds};
    nt_process_result ending =
        nt_run_program((const char *[]){s->program, "-in", "-memory:2048", limit, NULL}, &io);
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

/* A model is a list of `(v0.0 #x1f)`, `(v1.0 #b1)` or `(v2.0 (- 0.33?))`. */
bool take_model_value(const char **model, unsigned size, uint64_t *bits) {
    const char *at = strstr(*model, "(v");
    if (!at)
        return false;
    at += strcspn(at, " \n");
    at += strspn(at, " \n");
    bool is_bits = at[0] == '#' && at[1], negative = at[0] == '(' && at[1] == '-';
    const char *digits = is_bits || negative ? at + 2 : at;
    char *end;
    if (is_bits)
        *bits = strtoull(digits, &end, at[1] == 'x' ? 16 : 2) & nt_bit_mask(size);
    else
        *bits = nt_float_bits(strtod(digits, &end) * (negative ? -1 : 1), NT_MAX(size, 16));
    *model = end;
    return end != digits;
}
