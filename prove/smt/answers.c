/* See answers.h. */
#include "prove/smt/answers.h"

#include <inttypes.h>

#include "utils/span.h"

void nt_smt_load_answers(nt_answer_cache *cache, nt_span lines) {
    for (int64_t key; lines.length;) {
        if (nt_span_to_int(nt_span_cut(&lines, '\n'), &key))
            *nt_map_slot(&cache->arena, &cache->keys, (uint64_t)key) = cache;
    }
}

static uint64_t key_of(const nt_smt_solver *s, const nt_smt_question *q, nt_smt_answer answer) {
    return nt_hash_combine(
        nt_hash_combine(s->cache->version, nt_hash_bytes(q->problem.data, q->problem.length)),
        answer == NT_SMT_UNSAT ? UINT64_MAX : (uint64_t)s->effort);
}

static void recall(const nt_smt_solver *s, nt_smt_question *q, nt_smt_answer answer) {
    if (!q->answer && nt_map_get(&s->cache->keys, key_of(s, q, answer)))
        q->answer = answer;
}

/* Asks the first question, and of z3 the other open ones too. Only the first is sure to get an
 * answer: if the solver dies or runs out of time, those after the culprit stay open. */
static void ask_from(const nt_smt_solver *s, nt_smt_runner *run, nt_smt_question *first,
                     nt_smt_question *end, nt_buf *lines) {
    nt_buf script = {0}, output = {0}, ending = {0};
    bool is_z3 = s->dialect == NT_SMT_Z3;
    end = is_z3 ? end : first + 1;
    for (nt_smt_question *q = first; q != end; q++) {
        if (!q->answer)
            nt_smt_write_commands(s, q, &script);
    }
    double seconds = (double)s->seconds;
    if (!is_z3 && s->effort)
        seconds = NT_MIN(seconds, 1 + (double)s->effort / NT_SMT_EFFORT_PER_SECOND);
    nt_smt_answer otherwise = run(s, nt_buf_span(&script), seconds, &output, &ending);
    nt_span rest = nt_buf_span(&output);
    for (nt_smt_question *q = first; q != end; q++) {
        if (q->answer)
            continue;
        if (!nt_smt_take_answer(&rest, q))
            break;
        if (q->answer == NT_SMT_UNSAT || q->answer == NT_SMT_GAVE_UP)
            nt_buf_printf(lines, "0x%016" PRIx64 "\n", key_of(s, q, q->answer));
    }
    if (!first->answer) {
        first->answer = otherwise;
        nt_buf_puts(&first->reply, nt_buf_text(&ending));
    }
    nt_buf_free(&script);
    nt_buf_free(&output);
    nt_buf_free(&ending);
}

void nt_smt_answer_all(const nt_smt_solver *s, nt_smt_runner *run, nt_smt_question *questions,
                       unsigned count, nt_buf *lines) {
    for (unsigned i = 0; i < count; i++) {
        recall(s, &questions[i], NT_SMT_UNSAT);
        recall(s, &questions[i], NT_SMT_GAVE_UP);
    }
    for (unsigned i = 0; i < count; i++) {
        if (!questions[i].answer)
            ask_from(s, run, &questions[i], &questions[count], lines);
    }
}
