/* nir-reduce: makes a failing shader small. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "printer/printer.h"
#include "tools/common/files.h"
#include "tools/common/progress.h"
#include "tools/common/shrink.h"
#include "tools/common/testcase.h"
#include "tools/reduce/pair.h"
#include "verifier/verifier.h"

enum { MOST_OUTPUT_SHOWN = 4096 }; /* of a test that refuses the input: its last bytes */

typedef struct flags {
    nt_oracle_flags oracle;
    const char *output;
    bool allow_undefined;
} flags;

static bool always(const void *given) {
    (void)given;
    return true;
}

static const nt_command command = {
    .name = "nir-reduce",
    .summary = "Make a shader smaller while it still shows a failure",
    .usage = "-pass=PIPELINE FILE [-o OUT]\n"
             "--test=SCRIPT FILE [-o OUT]\n"
             "INVALID-FILE [-o OUT]\n"
             "BEFORE AFTER -o DIR",
    .description =
        "Removes and simplifies functions, control flow, instructions, operands, components, "
        "variables and header lines. Every candidate is valid, and adds no undefined behaviour.\n\n"
        "With -pass, a candidate must fail as the input does: in the same pass, by the same crash, "
        "hang, verifier code or kind of difference. The result is a lit test. With --test, SCRIPT "
        "FILE must exit with 0. With both, a pass must change whether the script succeeds.\n\n"
        "An invalid shader is reduced to the verifier's first error, with or without --test. Two "
        "shaders that differ are reduced together, keeping the first wrong value; DIR gets "
        "before.nir, after.nir and input.test.\n\n"
        "Ctrl-C ends the search with the best result so far, and status 4.",
    .examples = "Reduce a shader that a pipeline miscompiles, or crashes on\n"
                "nir-reduce -pass=licm,dce shader.nir -o small.nir\n"
                "Reduce with your own test, four runs at a time\n"
                "nir-reduce --test=./still-crashes.sh -j 4 shader.nir -o small.nir\n"
                "Reduce the two dumps that nir-bisect saved\n"
                "nir-reduce culprit/before.nir culprit/after.nir -o small\n"
                "Keep one kind of instruction\n"
                "nir-reduce --test='grep -q ssbo_atomic' shader.nir",
    .options = NT_OPTIONS(
        flags, NT_TEXT(flags, output, "o", "OUT", "Write here, not to standard output"),
        NT_FLAG(flags, allow_undefined, "allow-undefined", false,
                "Also accept candidates that add undefined behaviour"),
        NT_ORACLE_FLAGS(flags, "A command that exits with 0 if FILE is still interesting")),
    .outputs = "o",
    .folder_files = "before.nir|after.nir|input.test",
    .rewrites_input = always,
    .takes = NT_TAKES_NIR | NT_TAKES_PASSES | NT_TAKES_PROOFS | NT_TAKES_JOBS,
};

typedef struct reduction {
    nt_tool *tool;
    nt_shrink shrink;
    nt_progress progress;
    nt_buf best;
    nt_temporary temporary;
    const char *on_disk; /* where the best is kept */
    uint32_t num_instrs;
} reduction;

static void keep(void *data, nt_span text, uint32_t num_instrs) {
    reduction *r = data;
    r->num_instrs = num_instrs;
    r->best.length = 0;
    if (r->tool->pipeline_text)
        nt_test_heading(r->tool, r->tool->pipeline_text, &r->shrink.box, &r->shrink.failure,
                        &r->best);
    nt_buf_add(&r->best, text.text, text.length);
    r->shrink.stop =
        r->shrink.stop || !nt_write_file(r->on_disk, nt_buf_span(&r->best), &r->tool->diags);
}

static void show_progress(void *data) {
    reduction *r = data;
    nt_progress_show(&r->progress, -1, "%" PRIu32 " instructions in %s; %" PRIu64 " tried",
                     r->num_instrs, r->on_disk, r->shrink.num_tried);
}

/* A stream cannot be written anew, so until the end a temporary file stands in for it. */
static nt_status choose_place(reduction *r, const char *output) {
    r->on_disk = output;
    if (!nt_is_stream(output))
        return NT_OK;
    if (!nt_temporary_make(&r->temporary, nt_span_of("")))
        return nt_tool_error(r->tool, "cannot make a temporary file: %s", strerror(errno));
    r->on_disk = nt_buf_text(&r->temporary.name);
    return NT_OK;
}

static nt_status refuse_script(reduction *r, nt_span text) {
    nt_buf output = {0}, ending = {0};
    nt_describe_ending(nt_script_run(r->shrink.script, text, (nt_span){0}, &output), &ending);
    size_t shown = NT_MIN(output.length, MOST_OUTPUT_SHOWN);
    fwrite(nt_buf_text(&output) + output.length - shown, 1, shown, stderr);
    nt_tool_error(r->tool, "the input, as opt-run prints it, is not interesting: the test %s",
                  nt_buf_text(&ending));
    nt_buf_free(&output);
    nt_buf_free(&ending);
    return NT_BAD_INPUT;
}

static nt_status learn_failure(reduction *r, const nt_shader *shader, nt_span text) {
    if (r->shrink.script)
        return nt_script_accepts(r->shrink.script, text) ? NT_OK : refuse_script(r, text);
    if (r->shrink.only_invalid)
        return NT_OK;
    r->shrink.failure = nt_sandbox_diagnose(&r->shrink.box, shader, false);
    r->shrink.failure.change = 0;
    if (!nt_is_failure(r->shrink.failure.outcome))
        return nt_tool_error(r->tool, "the input is not interesting: no pass fails on it");
    /* A shader that Mesa cannot take is no fault of a pass. */
    const nt_failure *failure = &r->shrink.failure;
    if (failure->outcome == NT_OUTCOME_ERROR && nt_span_starts(nt_span_of(failure->code), "mesa-"))
        return nt_tool_error(r->tool, "%s", failure->reason);
    return NT_OK;
}

/* The heading of the result tells of the result, not of the input. */
static void keep_result(reduction *r, nt_shader *result) {
    if (r->tool->pipeline_text && !nt_interrupted()) {
        nt_failure failure = nt_sandbox_diagnose(&r->shrink.box, result, true);
        if (nt_failures_match(&failure, &r->shrink.failure))
            r->shrink.failure = failure;
    }
    nt_buf text = {0};
    nt_print_reproducer(result, &text);
    keep(r, nt_buf_span(&text), nt_count_instrs(result));
    nt_buf_free(&text);
}

static nt_status search(reduction *r, const nt_shader *shader, nt_span text, const char *output) {
    uint32_t num_instrs = nt_count_instrs(shader);
    keep(r, text, num_instrs);
    nt_survive_interrupt();
    nt_shader *result = nt_shrink_shader(&r->shrink, shader);
    nt_progress_clear(&r->progress);
    keep_result(r, result);
    nt_shader_free(result);
    if (r->shrink.stop || (r->temporary.name.length &&
                           !nt_write_file(output, nt_buf_span(&r->best), &r->tool->diags)))
        return NT_BAD_INPUT;
    fprintf(
        stderr, "nir-reduce: %sfrom %" PRIu32 " to %" PRIu32 " instructions; %" PRIu64 " tried\n",
        nt_interrupted() ? "interrupted; " : "", num_instrs, r->num_instrs, r->shrink.num_tried);
    return nt_interrupted() ? NT_INCONCLUSIVE : NT_OK;
}

static nt_status reduce_shader(reduction *r, nt_shader *shader, const char *output) {
    nt_buf text = {0};
    nt_print_reproducer(shader, &text);
    nt_status status = learn_failure(r, shader, nt_buf_span(&text)) ?: choose_place(r, output);
    if (status == NT_OK)
        status = search(r, shader, nt_buf_span(&text), output);
    nt_temporary_remove(&r->temporary);
    nt_buf_free(&r->best);
    nt_buf_free(&text);
    return status;
}

static nt_status reduce(nt_tool *tool, const flags *given) {
    bool has_test = tool->pipeline_text || given->oracle.test;
    if (tool->operands.count == 2 && !has_test)
        return nt_reduce_files(tool, given->output, (uint64_t)given->oracle.seed);
    if (tool->operands.count > 1)
        return nt_tool_error(tool, "it takes one file, or two with no test, and was given %u",
                             tool->operands.count);
    nt_script script;
    reduction r = {tool, .progress = nt_progress_start()};
    r.shrink = (nt_shrink){tool,
                           tool->pipeline_text || !has_test ? NULL : &script,
                           .only_invalid = !has_test,
                           .allow_undefined = given->allow_undefined,
                           .on_better = keep,
                           .on_try = show_progress,
                           .data = &r};
    if (nt_oracle_start(tool, &given->oracle, &script, &r.shrink.box) != NT_OK)
        return NT_BAD_INPUT;
    nt_shader *shader = nt_read_shader(tool, tool->operands.count ? tool->operands.items[0] : "-");
    bool valid = shader && nt_verify(shader, &tool->diags);
    nt_tool_report(tool);
    nt_status status = NT_BAD_INPUT;
    if (valid && !has_test)
        nt_tool_error(tool, "say what must still fail: -pass=PIPELINE or --test=SCRIPT");
    else if (valid || (shader && !tool->pipeline_text))
        status = reduce_shader(&r, shader, given->output);
    nt_shader_free(shader);
    return status;
}

int main(int argc, char **argv) {
    flags given = {0};
    nt_tool tool;
    nt_tool_start(&tool, &command, &given, argc, argv);
    return nt_tool_finish(&tool, reduce(&tool, &given));
}
