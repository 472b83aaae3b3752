/* nir-bisect: finds the pass that broke a shader. */
#include "tools/bisect/bisect.h"

#include <stdio.h>
#include <unistd.h>

#include "printer/printer.h"
#include "tools/common/files.h"
#include "tools/common/testcase.h"
#include "triage/reduce/pair.h"

typedef nt_bisect_flags flags;

static const nt_command command = {
    .name = "nir-bisect",
    .summary = "Find the pass that broke a shader",
    .usage = "[-o DIR] [-html FILE] LOG\n"
             "-pass=PIPELINE [-o DIR] [-html FILE] FILE",
    .description =
        "Given the log of a driver run with NIR_DEBUG=print, or of opt-run -print-after-all, it "
        "follows each shader through the log, verifies each dump, and runs it beside the one "
        "before. It prints the first bad dump, a short diff, an input that shows the fault and "
        "both results. Steps that cannot be checked are listed with the reason.\n\n"
        "Given a pipeline, it runs our own passes and names the pass run, the single change, its "
        "rule and its source line, even if a later pass would hide the fault.\n\n"
        "The status is 0 if nothing is bad, 2 for invalid IR or a pass that crashes or hangs, 3 "
        "if behaviour differs, and 4 if no step could be checked.",
    .examples = "Find the guilty pass in a driver's log\n"
                "nir-bisect driver.log.xz\n"
                "Keep the two dumps, the failing input and a page to browse\n"
                "nir-bisect driver.log -o culprit -html culprit.html\n"
                "List the shaders of a game's log, and judge one of them\n"
                "nir-bisect -list game.log && nir-bisect -select=af1d4e66 game.log\n"
                "Find the single bad change of a pipeline, and write a test for it\n"
                "nir-bisect -pass='algebraic<rules=mine.rules>,dce' shader.nir -o culprit\n"
                "Find the pass after which the last barrier is gone\n"
                "nir-bisect --test='grep -q @barrier' driver.log",
    .options = NT_OPTIONS(
        flags,
        NT_TEXT(flags, folder, "o", "DIR",
                "Save before.nir, after.nir, input.test, the three reduced and, for a pipeline, "
                "test.nir here; with -mesa, test.nir and test.cpp for a log too"),
        NT_TEXT(flags, html, "html", "FILE", "Write a page with every step and its diff"),
        NT_FLAG(flags, json, "json", false, "Print the result as JSON"),
        NT_FLAG(flags, keep_going, "keep-going", false, "Read on after the first bad dump"),
        NT_INT(flags, dump, "dump", 0, "Judge, and save, only the step that ends in this dump"),
        NT_FLAG(flags, list, "list", false,
                "List the log's shaders: number, stage, name, hash and dumps"),
        NT_TEXT(flags, stages, "stage", "STAGES", "Judge only shaders of these stages: vs,fs"),
        NT_LIST(flags, select, "select", "HASH-OR-NAME",
                "Judge only shaders with this name, or whose hash starts so"),
        NT_LIST(flags, ignored_passes, "ignore-pass", "NAME",
                "Never blame this pass, which is meant to change results; NAME may hold *"),
        NT_ORACLE_FLAGS(flags,
                        "In place of the checker: a step is bad if it changes whether SCRIPT "
                        "FILE succeeds")),
    .outputs = "o|html",
    .folder_files = "before.nir|after.nir|input.test|test.nir|test.cpp|reduced-before.nir|"
                    "reduced-after.nir|reduced-input.test",
    .takes = NT_TAKES_NIR | NT_TAKES_PASSES | NT_TAKES_PROOFS | NT_TAKES_JOBS,
};

void nt_bisect_save(nt_bisect *b, const char *name, nt_span text) {
    if (!b->flags->folder || b->report.cannot_save)
        return;
    nt_buf path = {0};
    if (nt_save_in(b->tool, b->flags->folder, name, text, &path))
        nt_buf_printf(&b->saved, "wrote %s\n", nt_buf_text(&path));
    else
        b->report.cannot_save = true;
    nt_buf_free(&path);
}

/* A dump is saved as the driver printed it. */
static void save_shader(nt_bisect *b, const char *name, nt_shader *shader) {
    if (!shader)
        return;
    nt_buf text = {0};
    if (!b->report.of_log)
        nt_print_reproducer(shader, &text);
    nt_bisect_save(b, name, b->report.of_log ? shader->pool->source.text : nt_buf_span(&text));
    nt_buf_free(&text);
}

void nt_bisect_save_step(nt_bisect *b, const nt_transition *step) {
    save_shader(b, "before.nir", step->before);
    save_shader(b, "after.nir", step->after);
    if (step->check.verdict != NT_VERDICT_DIFFERS || !b->flags->folder)
        return;
    nt_bisect_save(b, "input.test", nt_span_of(step->check.script));
    nt_reduced_pair pair;
    nt_pair_options options = {.check = step->checked_with};
    if (nt_reduce_pair(step->before, step->after, &options, &pair) == NT_VERDICT_DIFFERS) {
        nt_bisect_save(b, "reduced-before.nir", nt_buf_span(&pair.texts[NT_BEFORE]));
        nt_bisect_save(b, "reduced-after.nir", nt_buf_span(&pair.texts[NT_AFTER]));
        nt_bisect_save(b, "reduced-input.test", nt_buf_span(&pair.input));
    }
    nt_reduced_pair_free(&pair);
}

static void write_page(nt_bisect *b) {
    nt_buf page = {0};
    nt_bisect_report_html(&b->report, &page);
    if (nt_write_file(b->flags->html, nt_buf_span(&page), &b->tool->diags))
        nt_buf_printf(&b->saved, "wrote %s\n", b->flags->html);
    else
        b->report.cannot_save = true;
    nt_buf_free(&page);
}

nt_status nt_bisect_conclude(nt_bisect *b, nt_buf *out) {
    nt_progress_clear(&b->progress);
    if (b->flags->folder)
        nt_clear_folder(b->tool, b->flags->folder);
    if (b->flags->html)
        write_page(b);
    nt_tool_report(b->tool);
    b->report.error = b->tool->first_error;
    if (b->flags->json)
        nt_bisect_report_json(&b->report, out);
    else
        nt_bisect_report_text(&b->report, nt_buf_span(&b->saved), out);
    return nt_bisect_report_status(&b->report);
}

static nt_status check_usage(nt_tool *tool, const flags *given) {
    if (tool->operands.count > 1)
        return nt_tool_error(tool, "it takes one file, and was given %u", tool->operands.count);
    if (given->dump && tool->pipeline_text)
        return nt_tool_error(tool, "-dump is for logs, not for -pass");
    if (tool->pipeline_text &&
        (given->list || given->stages || given->select.count || given->ignored_passes.count))
        return nt_tool_error(tool,
                             "-list, -stage, -select and -ignore-pass are for logs, not for -pass");
    return NT_OK;
}

static nt_status bisect(nt_tool *tool, const flags *given) {
    nt_bisect b = {tool, given, tool->operands.count ? tool->operands.items[0] : "-"};
    if (check_usage(tool, given) || nt_oracle_start(tool, &given->oracle, &b.script, &b.box))
        return NT_BAD_INPUT;
    b.progress = nt_progress_start();
    b.report = (nt_bisect_report){nt_input_name(b.path),
                                  .of_log = !tool->pipeline_text,
                                  .colour = nt_use_colour(STDOUT_FILENO),
                                  .wants_json = given->json,
                                  .wants_html = given->html,
                                  .one_step = given->dump};
    nt_buf out = {0};
    nt_status status = b.report.of_log ? nt_bisect_log(&b, &out) : nt_bisect_pipeline(&b, &out);
    tool->json_has_status = out.length;
    fwrite(nt_buf_text(&out), 1, out.length, stdout);
    nt_buf_free(&out);
    nt_buf_free(&b.saved);
    nt_bisect_report_free(&b.report);
    return status;
}

int main(int argc, char **argv) {
    flags given = {0};
    nt_tool tool;
    nt_tool_start(&tool, &command, &given, argc, argv);
    return nt_tool_finish(&tool, bisect(&tool, &given));
}
