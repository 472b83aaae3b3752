/* New answers are appended by one write, so processes and threads can share the file. */
#include "tools/common/solver.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "prove/smt/answers.h"
#include "tools/common/files.h"
#include "tools/common/process.h"

/* A larger cache is emptied. Mesa's main script adds about half a megabyte. */
enum { MAX_CACHE_SIZE = 16 << 20 };

static nt_smt_answer run(const nt_smt_solver *s, nt_span script, double seconds, nt_buf *output,
                         nt_buf *ending) {
    const char *argv[][4] = {
        [NT_SMT_STANDARD] = {s->program},
        [NT_SMT_Z3] = {s->program, "-in", "-memory:2048"},
        [NT_SMT_CVC5] = {s->program, "--lang=smt2", "--fp-exp"},
    };
    nt_process_io io = {.input = script, .output = output, .errors = output, .seconds = seconds};
    nt_process_result result = nt_process_program(argv[s->dialect], &io);
    nt_describe_ending(result, ending);
    return result.ending == NT_TIMED_OUT ? NT_SMT_TIMED_OUT : NT_SMT_FAILED;
}

static void ask(const nt_smt_solver *s, nt_smt_question *questions, unsigned count) {
    nt_buf lines = {0};
    nt_smt_answer_all(s, run, questions, count, &lines);
    if (s->cache->fd >= 0)
        nt_write_all(s->cache->fd, nt_buf_span(&lines));
    nt_buf_free(&lines);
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
    nt_smt_load_answers(cache, nt_buf_span(&text));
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

/* The effort is what ends a question. This is only for a solver that stops counting its steps. */
enum { MOST_PROOF_SECONDS = 120 };

nt_status nt_start_prover(nt_tool *tool) {
    nt_smt_solver *solver = &tool->prover.solver;
    if (solver->program || (tool->solver && strcmp(tool->solver, "none") == 0))
        return NT_OK;
    solver->effort = tool->prover.is_demanded ? NT_DEMANDED_PROOF_EFFORT : NT_USUAL_PROOF_EFFORT;
    solver->seconds = MOST_PROOF_SECONDS;
    nt_buf why = {0};
    bool is_missing = !nt_open_solver(solver, tool->solver ?: "z3", &why) && tool->solver;
    if (is_missing)
        nt_tool_error(tool, "the solver '%s' %s", tool->solver, nt_buf_text(&why));
    nt_buf_free(&why);
    return is_missing ? NT_BAD_INPUT : NT_OK;
}
