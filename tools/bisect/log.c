/* nir-bisect LOG: hands the log's dumps to triage/bisect/log.h, and its batches to the threads. */
#include "triage/bisect/log.h"

#include <inttypes.h>
#include <malloc.h>

#include "tools/bisect/bisect.h"
#include "tools/common/files.h"
#include "tools/common/jobs.h"

static bool record(void *data, const nt_transition *step) {
    nt_bisect *b = data;
    bool first_bad = nt_is_failure(step->outcome) && !b->report.num_bad;
    nt_bisect_report_add(&b->report, step, NULL, NULL);
    if (first_bad || b->flags->dump)
        nt_bisect_save_step(b, step);
    if (first_bad)
        nt_bisect_keep_guilty(b, step);
    return !b->flags->dump && (!first_bad || b->flags->keep_going || b->flags->html);
}

/* Returns the number of dumps. */
static uint64_t read_log(nt_bisect *b, nt_log *log) {
    nt_inputs inputs = nt_inputs_of(b->tool, &b->tool->operands);
    nt_jobs *jobs = nt_jobs_new(b->tool->jobs, nt_log_judge, nt_log_finish, log);
    nt_chunk dump = {0};
    for (bool more = true, wanted = true; more;) {
        more = wanted && nt_inputs_next(&inputs, &dump);
        nt_log_batch *batch = nt_log_add(log, more ? &dump : NULL);
        wanted = !batch || nt_jobs_add(jobs, batch);
        nt_progress_show(&b->progress, nt_inputs_fraction(&inputs), "dump %" PRIu64, dump.ordinal);
    }
    nt_jobs_end(jobs);
    nt_log_end(log);
    nt_inputs_close(&inputs);
    nt_log_drop_unread(log, &b->tool->diags);
    nt_progress_clear(&b->progress);
    return dump.ordinal;
}

static nt_status conclude(nt_bisect *b, const nt_shader_list *shaders, uint64_t dumps,
                          nt_buf *out) {
    if (!dumps)
        return NT_BAD_INPUT;
    if (!nt_any_is_selected(shaders))
        return nt_tool_error(b->tool, "no shader of the log is selected; -list shows them");
    if (b->flags->list) {
        (b->flags->json ? nt_shader_list_json : nt_shader_list_text)(shaders, out);
        return b->tool->diags.errors ? NT_BAD_INPUT : NT_OK;
    }
    if (!b->report.num_steps && (uint64_t)b->flags->dump <= dumps)
        return nt_tool_error(b->tool, "dump %" PRId64 " is of no selected shader", b->flags->dump);
    if (!b->report.num_steps)
        return nt_tool_error(b->tool, "there is no dump %" PRId64 ": the last is %" PRIu64,
                             b->flags->dump, dumps);
    nt_bisect_replay(b);
    return nt_bisect_conclude(b, out);
}

nt_status nt_bisect_log(nt_bisect *b, nt_buf *out) {
    const nt_bisect_flags *flags = b->flags;
    nt_log_options options = {
        .rules = {.oracle = &b->box.search.oracle,
                  .parse = &b->tool->parse,
                  .ignored_passes = &flags->ignored_passes},
        .selection = {.words = flags->select, .number = (uint64_t)b->tool->shader},
        .only_dump = (uint64_t)flags->dump,
        .only_list = flags->list,
        .keep_shaders = flags->html || flags->dump,
        .on_step = record,
        .data = b};
    /* In a log, -shader counts shaders and not their dumps. */
    b->tool->shader = 0;
    if (flags->stages && !(options.selection.stages = nt_read_stages(nt_span_of(flags->stages))))
        return nt_tool_error(b->tool,
                             "-stage takes vs, tcs, tes, gs, fs, cs, task, mesh or kernel, "
                             "not '%s'",
                             flags->stages);
    /* Left to itself, glibc has each thread hold on to the memory of the largest dump it has met.
     */
    mallopt(M_MMAP_THRESHOLD, 512 << 10);
    mallopt(M_TRIM_THRESHOLD, 2 << 20);
    nt_log *log = nt_log_new(&options);
    nt_status status = conclude(b, nt_log_shaders(log), read_log(b, log), out);
    nt_log_free(log);
    return status;
}
