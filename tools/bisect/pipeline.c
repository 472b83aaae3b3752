/* nir-bisect -pass. All the work is done in a child process. If a pass kills it, a second child
 * does the same up to that pass, and reports the death. */
#include <inttypes.h>

#include "printer/printer.h"
#include "tools/bisect/bisect.h"
#include "tools/common/files.h"
#include "tools/common/testcase.h"

typedef struct job {
    nt_bisect *bisect;
    nt_shader *shader;
    nt_status status;
} job;

static void on_step(void *data, const nt_transition *step) {
    nt_bisect *b = data;
    nt_bisect_report_add(&b->report, step, NULL, NULL);
    nt_progress_show(&b->progress, -1, "step %" PRIu64 ": %s", step->number, step->pass);
}

static void save_test(nt_bisect *b, const nt_pipeline_search *search, const nt_transition *bad) {
    nt_buf text = {0};
    nt_test_heading(b->tool, bad->pass, &b->box, search->failure, &text);
    nt_print_reproducer(bad->before, &text);
    nt_bisect_save(b, "test.nir", nt_buf_span(&text));
    nt_buf_free(&text);
}

static void search(void *state, nt_pipeline_search *search, nt_buf *out) {
    job *j = state;
    nt_bisect *b = j->bisect;
    nt_transition bad, change;
    if (!search->oracle.compare)
        b->report.input = nt_probe_definedness(j->shader, 0);
    if (nt_search_find_step(search, j->shader, &bad)) {
        bool narrowed = nt_search_find_change(search, j->shader, &bad, &change);
        nt_bisect_report_add(&b->report, &bad, search->failure, narrowed ? &change : NULL);
        nt_bisect_save_step(b, &bad);
        save_test(b, search, &bad);
        nt_transition_free(&change);
        nt_transition_free(&bad);
    }
    j->status = nt_bisect_conclude(b, out);
}

nt_status nt_bisect_pipeline(nt_bisect *b, nt_buf *out) {
    nt_shader *shader = nt_load_shader(b->tool, b->path);
    nt_tool_report(b->tool);
    if (!shader)
        return NT_BAD_INPUT;
    job j = {b, shader};
    nt_sandbox box = b->box;
    box.search.data = b;
    box.search.on_step = on_step;
    box.quiet = false;
    box.output = out;
    bool finished = nt_sandbox_run(&box, search, &j, sizeof j);
    nt_failure death = box.failure;
    if (!finished && death.in_pass) {
        box.search.fatal = &death;
        finished = nt_sandbox_run(&box, search, &j, sizeof j);
    }
    nt_shader_free(shader);
    return finished ? j.status
                    : nt_tool_error(b->tool, "the search failed at step %" PRIu64 ": %s",
                                    box.failure.step, box.failure.reason);
}
