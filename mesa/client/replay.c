/* Runs a log's guilty pass again, with guessed arguments, and makes sure that it has the log's
 * fault. */
#include <stdlib.h>

#include "mesa/client/guess.h"
#include "utils/span.h"

enum { MAX_CHECKS = 40 }; /* of guesses that only come near the log's dump */

static int by_distance(const void *left, const void *right) {
    const nt_guess *a = left, *b = right;
    return (a->distance > b->distance) - (a->distance < b->distance);
}

static nt_pipeline *confirm(nt_guessing *s, const nt_guess *g, nt_failure *failure) {
    nt_pipeline *pipeline = nt_pipeline_of_guess(s, g);
    *failure = (nt_failure){0};
    nt_pipeline_search check = {
        .pipeline = pipeline, .oracle = s->replay->oracle, .failure = failure};
    nt_outcome wanted = s->replay->after ? NT_OUTCOME_DIFFERS : NT_OUTCOME_INVALID;
    if (nt_search_diagnose(&check, s->replay->before, false) && failure->outcome == wanted)
        return pipeline;
    nt_pipeline_free(pipeline);
    return NULL;
}

/* Whether a guess that does not give the log's dump has its fault all the same. Wrong arguments
 * make a right lowering change results, as a wrong subgroup size does, so a lowering must give the
 * log's wrong value for the log's input. An optimisation need only go wrong in the same way. */
static bool has_same_fault(nt_guessing *s, const nt_guess *g, const nt_check_result *logged) {
    nt_pipeline *pipeline = nt_pipeline_of_guess(s, g);
    nt_shader *result = nt_shader_clone(s->replay->before);
    nt_diags diags = {0};
    nt_run run = nt_run_defaults(&diags);
    bool is_same = nt_run_pipeline(&run, pipeline, result) == NT_OK;
    if (is_same) {
        bool optimises = strstr(s->replay->pass, "_opt_");
        nt_check_options options = s->replay->oracle.options;
        options.input = optimises ? (nt_span){0} : nt_span_of(logged->script);
        nt_check_result check;
        nt_check(s->replay->before, result, &options, &check);
        is_same = check.cause == logged->cause &&
                  (optimises || strcmp(check.values[NT_AFTER], logged->values[NT_AFTER]) == 0);
        nt_check_result_free(&check);
    }
    nt_run_free(&run);
    nt_diags_clear(&diags);
    nt_shader_free(result);
    nt_pipeline_free(pipeline);
    return is_same;
}

/* The driver may have had a callback that no stand-in is like, and the fault still show. */
static nt_pipeline *confirm_nearest(nt_guessing *s, nt_failure *failure) {
    const nt_replay *replay = s->replay;
    if (!replay->after || !s->tried.count)
        return NULL;
    qsort(s->tried.items, s->tried.count, sizeof(nt_guess), by_distance);
    nt_check_result logged;
    nt_pipeline *pipeline = NULL;
    nt_verdict verdict = nt_check(replay->before, replay->after, &replay->oracle.options, &logged);
    for (uint32_t i = 0;
         verdict == NT_VERDICT_DIFFERS && !pipeline && i < NT_MIN(s->tried.count, MAX_CHECKS);
         i++) {
        if (has_same_fault(s, &s->tried.items[i], &logged))
            pipeline = confirm(s, &s->tried.items[i], failure);
    }
    nt_check_result_free(&logged);
    return pipeline;
}

static void explain_miss(const nt_guessing *s, bool is_exact, nt_buf *out) {
    const char *pass = s->replay->pass;
    if (is_exact) {
        nt_buf_printf(out, "no test: %s makes this dump again, but on its own that is not wrong\n",
                      pass);
    } else if (s->obstacle && !s->tried.count) {
        nt_buf_printf(out, "no test: %s\n", s->obstacle);
    } else {
        nt_buf_printf(out,
                      "no test: this Mesa's %s does not go wrong on before.nir%s. It may be fixed "
                      "there, or a step that the log does not name may be to blame\n",
                      pass, s->arguments->count ? " with any simple arguments" : "");
    }
    if (is_exact || !s->arguments->count)
        return;
    nt_buf_printf(out, "to replay it, fill in the driver's arguments: nir-reduce -mesa -pass='%s",
                  pass);
    nt_foreach_item(argument, s->arguments)
        nt_buf_printf(out, "%c%s=", argument == s->arguments->items ? '<' : ';', argument->name);
    nt_buf_puts(out, ">' before.nir\n");
}

nt_pipeline *nt_replay_step(const nt_replay *replay, nt_failure *failure, nt_buf *account) {
    const nt_pass *pass = nt_registry_find(replay->registry, nt_span_of(replay->pass));
    if (!pass || !nt_is_mesa_pass(pass)) {
        nt_buf_printf(account,
                      "no test: %s is no pass of libnir; -mesa-extend adds a driver's own\n",
                      replay->pass);
        return NULL;
    }
    nt_guessing s = {.replay = replay, .arguments = nt_mesa_arguments_of(pass)};
    nt_guess best = nt_guess_arguments(&s);
    bool is_exact = !best.distance;
    nt_pipeline *pipeline = is_exact ? confirm(&s, &best, failure) : confirm_nearest(&s, failure);
    if (pipeline) {
        nt_buf_puts(account, "replayed ");
        nt_step_print(pipeline->first, account);
        nt_buf_puts(account,
                    is_exact ? ", which goes wrong as in the log\n"
                             : ", which goes wrong too, but gives another shader than the log's\n");
    } else {
        explain_miss(&s, is_exact, account);
    }
    nt_arena_free(&s.arena);
    return pipeline;
}
