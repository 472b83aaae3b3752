/* nir-report's command line, and the running of both pipelines on each shader. */
#include <inttypes.h>
#include <stdlib.h>

#include "tools/common/files.h"
#include "tools/common/guard.h"
#include "tools/common/jobs.h"
#include "tools/common/progress.h"
#include "tools/report/report.h"
#include "triage/harness/checked_step.h"
#include "verifier/verifier.h"

typedef struct {
    const char *base, *output;
    int listed;
    bool json;
} flags;

static const nt_command command = {
    .name = "nir-report",
    .summary = "Compare what two pipelines make of many shaders, as shader-db's report does",
    .usage = "[-base=PIPELINE] -pass=PIPELINE [FLAG]... [FILE]...",
    .description =
        "Runs each pipeline on its own copy of each shader and counts the results. It lists the "
        "shaders that -pass helps and hurts, and gives the totals of every count that moved. A "
        "shader that cannot be read, or that a pass breaks, is reported and left out.\n\n"
        "The counts: instrs is all instructions, jumps included; alu, mov, bcsel, const, phi, tex, "
        "decl_reg, load_reg and store_reg are those of that kind; alu_work is alu without mov, "
        "vecN, fneg, fabs and ineg, and with ffma_weak as two; reg_copy is stores to a register of "
        "what a load_reg gave; blocks, ifs and loops are as in the text; in_loop is instructions "
        "inside a loop; loop_work sums the loop depths of all but phis, constants, undefs and "
        "jumps. The instructions of a preamble count only as preamble.",
    .examples = "What does the clean-up loop gain?\n"
                "nir-report -pass=opt-loop shaders/*.nir\n"
                "Which shaders does speculation help inside their loops?\n"
                "nir-report -base=licm -pass='licm<speculate=safe>' -list=loop_work shaders/*.nir",
    .outputs = "o",
    .takes = NT_TAKES_NIR | NT_TAKES_PASSES | NT_TAKES_JOBS,
    .options = NT_OPTIONS(
        flags,
        NT_TEXT(flags, base, "base", "PIPELINE", "What to compare with; by default no pass at all"),
        NT_CHOICE(flags, listed, "list", MEASURE_NAMES, INSTRS,
                  "The count by which shaders are listed as helped or hurt"),
        NT_FLAG(flags, json, "json", false, "Print every count of every shader as JSON"),
        NT_TEXT(flags, output, "o", "FILE", "Write the report here, whole or not at all")),
};

typedef struct reporter {
    nt_tool *tool;
    nt_pipeline *base;
    nt_progress progress;
    report_rows rows;
    nt_status status;
} reporter;

typedef struct job {
    nt_chunk chunk;
    nt_diags diags;
    nt_status status;
    report_row row;
} job;

/* Frees the shader. */
static nt_status run_and_count(const reporter *r, const nt_pipeline *pipeline, nt_shader *shader,
                               job *j, counts *result) {
    nt_run run = nt_run_defaults(&j->diags);
    nt_guard guard = nt_guard_for(r->tool, &j->chunk, shader);
    run.strict = r->tool->parse.strict;
    nt_status status = nt_run_verified(&run, pipeline, shader, nt_guard_pass, &guard);
    if (status == NT_OK)
        *result = count_shader(shader);
    nt_run_free(&run);
    nt_shader_free(shader);
    return status;
}

static void measure_shader(void *data, void *item) {
    const reporter *r = data;
    job *j = item;
    nt_shader *shader = nt_parse_chunk(&j->chunk, &r->tool->parse, &j->diags);
    j->status = NT_BAD_INPUT;
    if (shader && nt_verify(shader, &j->diags))
        j->status = run_and_count(r, r->base, nt_shader_clone(shader), j, &j->row.before);
    if (j->status == NT_OK)
        j->status = run_and_count(r, r->tool->pipeline, shader, j, &j->row.after);
    else
        nt_shader_free(shader);
}

static const char *name_of(const nt_chunk *chunk, nt_arena *arena) {
    nt_buf text = {0};
    nt_buf_puts(&text, chunk->file);
    if (chunk->in_log || chunk->ordinal > 1)
        nt_buf_printf(&text, ":%" PRIu64, chunk->first_line);
    const char *name = nt_arena_text(arena, nt_buf_span(&text));
    nt_buf_free(&text);
    return name;
}

static bool take_row(void *data, void *item) {
    reporter *r = data;
    job *j = item;
    if (j->diags.list.count)
        nt_progress_clear(&r->progress);
    nt_tool_report_new(r->tool, &j->diags);
    j->row.name = name_of(&j->chunk, &r->tool->arena);
    if (j->status == NT_OK)
        nt_push(&r->tool->arena, &r->rows, j->row);
    r->status = nt_worse_status(r->status, j->status);
    free(j);
    return true;
}

static void measure_all(reporter *r) {
    nt_jobs *jobs = nt_jobs_new(r->tool->jobs, measure_shader, take_row, r);
    nt_inputs inputs = nt_inputs_of(r->tool, &r->tool->operands);
    for (nt_chunk chunk; nt_inputs_next(&inputs, &chunk);) {
        job *j = nt_realloc(NULL, sizeof *j);
        *j = (job){chunk};
        nt_jobs_add(jobs, j);
        nt_progress_show(&r->progress, nt_inputs_fraction(&inputs), "%u shaders", r->rows.count);
    }
    nt_jobs_end(jobs);
    nt_progress_clear(&r->progress);
    if (r->tool->diags.errors)
        r->status = nt_worse_status(r->status, NT_BAD_INPUT);
    nt_tool_report_new(r->tool, &r->tool->diags);
}

static nt_status work(nt_tool *tool, const flags *f) {
    if (!tool->pipeline_text && !f->base)
        return nt_tool_error(tool, "there is nothing to compare: give -pass=PIPELINE");
    reporter r = {tool, nt_pipeline_parse(&tool->registry, f->base ? f->base : "", &tool->diags),
                  nt_progress_start()};
    if (!r.base)
        return NT_BAD_INPUT;
    measure_all(&r);
    nt_pipeline_free(r.base);
    nt_buf text = {0};
    if (f->json)
        write_json_report(&r.rows, tool, r.status, &text);
    else
        write_report(&r.rows, (measure)f->listed, &text);
    if (!r.rows.count || !nt_write_file(f->output, nt_buf_span(&text), &tool->diags))
        tool->json_has_status = false;
    nt_buf_free(&text);
    return r.status;
}

int main(int argc, char **argv) {
    flags f;
    nt_tool tool;
    nt_tool_start(&tool, &command, &f, argc, argv);
    return nt_tool_finish(&tool, work(&tool, &f));
}
