/* All of asking a solver that is not a process or a file: batches, and answers from earlier runs.
 *
 * The kept answers are a line each, with the hash of all that the answer depends on. `unsat`
 * depends on the solver's version and the problem; giving up depends on the effort too. Models are
 * not kept. */
#pragma once

#include "prove/smt/solver.h"
#include "utils/map.h"

typedef struct nt_answer_cache {
    uint64_t version; /* the hash of what the solver prints for `--version` */
    int fd;           /* for the caller: where new lines go, or -1 */
    nt_arena arena;
    nt_map keys;
} nt_answer_cache;

/* Skips any line that is damaged. */
void nt_smt_load_answers(nt_answer_cache *cache, nt_span lines);

/* Runs the solver on `script` for at most `seconds`, and appends all that it prints to `output`.
 * Returns what a question without an answer then counts as, and says in `ending` how it ended. */
typedef nt_smt_answer nt_smt_runner(const nt_smt_solver *s, nt_span script, double seconds,
                                    nt_buf *output, nt_buf *ending);

/* Does what nt_smt_solver.ask promises, and appends to `lines` the answers that are worth keeping.
 */
void nt_smt_answer_all(const nt_smt_solver *s, nt_smt_runner *run, nt_smt_question *questions,
                       unsigned count, nt_buf *lines);
