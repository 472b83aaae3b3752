/* The cache is a line for each answer, the hash of all that the answer depends on. `unsat` depends
 * on the solver's version and the problem; giving up depends on the effort too. Models are not
 * kept. Each line is appended by one write, so processes and threads can share the file. */
#include "tools/common/solver.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tools/common/files.h"
#include "tools/common/process.h"
#include "utils/span.h"

/* A larger cache is emptied. Mesa's main script adds about half a megabyte. */
enum { MAX_CACHE_SIZE = 16 << 20 };

typedef struct nt_answer_cache {
    uint64_t version;
    int fd; /* or -1 */
    nt_arena arena;
    nt_map keys; /* as they were at the start */
} nt_answer_cache;

static uint64_t key_of(const nt_smt_solver *s, const nt_smt_question *q, nt_smt_answer answer) {
    return nt_hash_combine(
        nt_hash_combine(s->cache->version, nt_hash_bytes(q->problem.data, q->problem.length)),
        answer == NT_SMT_UNSAT ? UINT64_MAX : (uint64_t)s->effort);
}

static void recall(const nt_smt_solver *s, nt_smt_question *q, nt_smt_answer answer) {
    if (!q->answer && nt_map_get(&s->cache->keys, key_of(s, q, answer)))
        q->answer = answer;
}

static void remember(const nt_smt_solver *s, const nt_smt_question *q) {
    if (s->cache->fd >= 0 && (q->answer == NT_SMT_UNSAT || q->answer == NT_SMT_GAVE_UP))
        dprintf(s->cache->fd, "0x%016" PRIx64 "\n", key_of(s, q, q->answer));
}

/* Asks the first question, and of z3 the other open ones too. Only the first is sure to get an
 * answer: if the solver dies or runs out of time, those after the culprit stay open. */
static void run_solver(const nt_smt_solver *s, nt_smt_question *first, nt_smt_question *end) {
    nt_buf script = {0}, output = {0};
    bool is_z3 = s->dialect == NT_SMT_Z3;
    end = is_z3 ? end : first + 1;
    for (nt_smt_question *q = first; q != end; q++) {
        if (!q->answer)
            nt_smt_write_commands(s, q, &script);
    }
    double seconds = (double)s->seconds;
    if (!is_z3 && s->effort)
        seconds = NT_MIN(seconds, 1 + (double)s->effort / NT_SMT_EFFORT_PER_SECOND);
    const char *argv[][4] = {
        [NT_SMT_STANDARD] = {s->program},
        [NT_SMT_Z3] = {s->program, "-in", "-memory:2048"},
        [NT_SMT_CVC5] = {s->program, "--lang=smt2", "--fp-exp"},
    };
    nt_process_io io = {
        .input = nt_buf_span(&script), .output = &output, .errors = &output, .seconds = seconds};
    nt_process_result ending = nt_process_program(argv[s->dialect], &io);
    nt_span rest = nt_buf_span(&output);
    for (nt_smt_question *q = first; q != end; q++) {
        if (q->answer)
            continue;
        if (nt_smt_take_answer(&rest, q)) {
            remember(s, q);
            continue;
        }
        if (q == first) {
            q->answer = ending.ending == NT_TIMED_OUT ? NT_SMT_TIMED_OUT : NT_SMT_FAILED;
            nt_describe_ending(ending, &q->reply);
        }
        break;
    }
    nt_buf_free(&script);
    nt_buf_free(&output);
}

static void ask(const nt_smt_solver *s, nt_smt_question *questions, unsigned count) {
    for (unsigned i = 0; i < count; i++) {
        recall(s, &questions[i], NT_SMT_UNSAT);
        recall(s, &questions[i], NT_SMT_GAVE_UP);
    }
    for (unsigned i = 0; i < count; i++) {
        if (!questions[i].answer)
            run_solver(s, &questions[i], &questions[count]);
    }
}

bool nt_open_solver(nt_smt_solver *solver, const char *program, nt_buf *why) {
    nt_buf version = {0};
    nt_process_io io = {.output = &version, .errors = &version, .seconds = 30};
    nt_process_result ending =
        nt_process_program((const char *[]){program, "--version", NULL}, &io);
    bool runs = ending.ending == NT_EXITED && ending.code == 0;
    if (runs) {
        solver->program = program;
        solver->dialect = nt_smt_dialect_of(nt_buf_span(&version));
        solver->ask = ask;
        solver->cache = nt_realloc(NULL, sizeof *solver->cache);
        *solver->cache = (nt_answer_cache){nt_hash_bytes(version.data, version.length), -1};
    } else {
        nt_describe_ending(ending, why);
    }
    nt_buf_free(&version);
    return runs;
}

void nt_cache_answers(nt_smt_solver *solver, const char *path) {
    nt_answer_cache *cache = solver->cache;
    nt_buf place = {0}, text = {0};
    nt_diags ignored = {0};
    const char *folder = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (!path && ((folder && *folder) || home)) {
        nt_buf_printf(&place, folder && *folder ? "%s/nirtext" : "%s/.cache/nirtext",
                      folder && *folder ? folder : home);
        nt_make_directory(nt_buf_text(&place), &ignored);
        nt_buf_puts(&place, "/answers");
        path = nt_buf_text(&place);
    }
    cache->fd = path ? open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666) : -1;
    if (cache->fd >= 0 && nt_read_file(path, &text, &ignored) && place.length &&
        text.length > MAX_CACHE_SIZE && ftruncate(cache->fd, 0) == 0)
        text.length = 0;
    int64_t key;
    for (nt_span rest = nt_buf_span(&text); rest.length;) {
        if (nt_span_to_int(nt_span_cut(&rest, '\n'), &key))
            *nt_map_slot(&cache->arena, &cache->keys, (uint64_t)key) = cache;
    }
    nt_diags_clear(&ignored);
    nt_buf_free(&place);
    nt_buf_free(&text);
}

void nt_close_solver(nt_smt_solver *solver) {
    if (!solver->cache)
        return;
    if (solver->cache->fd >= 0)
        close(solver->cache->fd);
    nt_arena_free(&solver->cache->arena);
    free(solver->cache);
}
