/* nir-report's command line, and the running of both pipelines on each shader. */
#include <inttypes.h>
#include <stdlib.h>

#include "tools/common/files.h"
#include "tools/common/guard.h"
#include "tools/common/jobs.h"
#include "tools/common/mesa.h"
#include "tools/common/progress.h"
#include "triage/harness/checked_step.h"
#include "triage/report/report.h"
#include "utils/json.h"
#include "verifier/verifier.h"

typedef struct {
    const char *base, *base_mesa, *output;
    int listed;
    bool json, check;
} flags;

static const nt_command command = {
    .name = "nir-report",
    .summary = "Compare what two pipelines make of many shaders, as shader-db's report does",
    .usage = "[-base=PIPELINE] -pass=PIPELINE [FLAG]... [FILE]...\n"
             "-base-mesa=DIR -mesa=DIR -pass=PIPELINE [-check] [FILE]...",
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
                "nir-report -base=licm -pass='licm<speculate=safe>' -list=loop_work shaders/*.nir\n"
                "What does my patch to Mesa change, and does it break a shader?\n"
                "nir-report -base-mesa=main -mesa=patched -pass=nir_opt_if -check shaders/*.nir",
    .outputs = "o",
    .takes = NT_TAKES_NIR | NT_TAKES_PASSES | NT_TAKES_JOBS,
    .options = NT_OPTIONS(
        flags,
        NT_TEXT(flags, base, "base", "PIPELINE", "What to compare with; by default no pass at all"),
        NT_TEXT(flags, base_mesa, "base-mesa", "DIR",
                "The Mesa that runs the base, which is then -pass unless -base is given"),
        NT_FLAG(flags, check, "check", false, "List the shaders whose behaviour -pass changes"),
        NT_CHOICE(flags, listed, "list", MEASURE_NAMES, INSTRS,
                  "The count by which shaders are listed as helped or hurt"),
        NT_FLAG(flags, json, "json", false, "Print every count of every shader as JSON"),
        NT_TEXT(flags, output, "o", "FILE", "Write the report here, whole or not at all")),
};

typedef struct reporter {
    nt_tool *tool;
    nt_pipeline *base;
    bool checks;
    nt_progress progress;
    nt_report_rows rows;
    nt_status status;
} reporter;

typedef struct job {
    nt_chunk chunk;
    nt_diags diags;
    nt_status status;
    nt_report_row row;
    nt_check_result check;
} job;

static nt_status run_and_count(const reporter *r, const nt_pipeline *pipeline, nt_shader *shader,
                               job *j, counts *result) {
    nt_run run = nt_run_defaults(&j->diags);
    nt_guard guard = nt_guard_for(r->tool, &j->chunk, shader->pool->text.length);
    run.strict = r->tool->parse.strict;
    nt_status status = nt_run_verified(&run, pipeline, shader, nt_guard_pass, &guard);
    if (status == NT_OK)
        *result = nt_count_shader(shader);
    nt_run_free(&run);
    return status;
}

/* Each result is held against the input. Two right results may differ where that is undefined. */
static void check_shader(job *j, nt_shader *input, nt_shader *base, nt_shader *result) {
    const nt_check_options options = {.verdict_only = true};
    j->row.check = "unchanged";
    if (nt_print_alike(base, result))
        return;
    j->row.check = nt_verdict_name(nt_check(input, result, &options, &j->check));
    j->status = j->check.verdict == NT_VERDICT_INCONCLUSIVE ? NT_INCONCLUSIVE : NT_OK;
    if (j->check.verdict != NT_VERDICT_DIFFERS)
        return;
    nt_check_result of_base;
    if (nt_check(input, base, &options, &of_base) == NT_VERDICT_DIFFERS)
        j->row.check = "differs in the base too";
    j->status = NT_DIFFERS;
    nt_check_result_free(&of_base);
}

static void measure_shader(void *data, void *item) {
    const reporter *r = data;
    job *j = item;
    nt_shader *input = nt_parse_chunk(&j->chunk, &r->tool->parse, &j->diags);
    j->status = NT_BAD_INPUT;
    if (input && nt_verify(input, &j->diags)) {
        nt_shader *base = nt_shader_clone(input),
                  *result = r->checks ? nt_shader_clone(input) : input;
        j->status = run_and_count(r, r->base, base, j, &j->row.before)
                        ?: run_and_count(r, r->tool->pipeline, result, j, &j->row.after);
        if (j->status == NT_OK && r->checks)
            check_shader(j, input, base, result);
        nt_shader_free(base);
        nt_shader_free(r->checks ? result : NULL);
    }
    nt_shader_free(input);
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
    if (j->check.reason && *j->check.reason)
        j->row.reason = nt_arena_text(&r->tool->arena, nt_span_of(j->check.reason));
    nt_check_result_free(&j->check);
    if (j->status == NT_OK || j->row.check)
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

static nt_pipeline *read_base(nt_tool *tool, const flags *f) {
    nt_registry registry = tool->registry;
    nt_mesa *mesa = f->base_mesa ? nt_open_mesa(tool, f->base_mesa) : NULL;
    if (f->base_mesa && !mesa)
        return NULL;
    if (mesa) {
        registry = (nt_registry){0};
        nt_foreach_item(pass, &tool->registry.extra) {
            if (!nt_is_mesa_pass(*pass))
                nt_push(&registry.arena, &registry.extra, *pass);
        }
        nt_mesa_register(mesa, &registry);
    }
    nt_pipeline *base = nt_pipeline_parse(&registry,
                                          f->base
                                              ?: mesa ? tool->pipeline_text
                                                      : "",
                                          &tool->diags);
    if (mesa)
        nt_arena_free(&registry.arena);
    if (!base || nt_mesa_check_pipeline(base, &tool->diags))
        return base;
    nt_pipeline_free(base);
    return NULL;
}

static nt_status work(nt_tool *tool, const flags *f) {
    if (!tool->pipeline_text && !f->base)
        return nt_tool_error(tool, "there is nothing to compare: give -pass=PIPELINE");
    if (f->base_mesa && !tool->mesa)
        return nt_tool_error(tool, "-base-mesa needs -mesa, the Mesa to compare with it");
    reporter r = {.tool = tool,
                  .base = read_base(tool, f),
                  .checks = f->check,
                  .progress = nt_progress_start()};
    if (!r.base)
        return NT_BAD_INPUT;
    measure_all(&r);
    nt_pipeline_free(r.base);
    nt_buf text = {0};
    if (f->json) {
        nt_json_begin_object(&text, NULL);
        nt_tool_json_status(tool, r.status, &text);
        nt_write_json_report(&r.rows, &text);
        nt_buf_puts(&text, "}\n");
    } else {
        nt_write_report(&r.rows, (measure)f->listed, &text);
    }
    if (!r.rows.count || !nt_write_file(f->output, nt_buf_span(&text), &tool->diags))
        tool->json_has_status = false;
    nt_buf_free(&text);
    return r.status;
}

int main(int argc, char **argv) {
    flags f = {0};
    nt_tool tool;
    nt_tool_start(&tool, &command, &f, argc, argv);
    return nt_tool_finish(&tool, work(&tool, &f));
}
