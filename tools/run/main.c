/* nir-run's command line. */
#include "exec/run.h"

#include <inttypes.h>

#include "tools/common/files.h"

typedef struct {
    int64_t seed, steps, invocation;
    bool trace, check_divergence, stats;
} flags;

static const nt_command command = {
    .name = "nir-run",
    .summary = "Run a shader, and check the probes of a script",
    .usage = "[FLAG]... FILE [SCRIPT]",
    .description =
        "Interprets the shader, of any stage. A script sets inputs, runs it and probes the "
        "results; "
        "the commands are those of VkRunner and piglit, and those that nir-check prints. Without a "
        "script, or without probes, it runs on seeded inputs and prints the outputs.\n\n"
        "The status is 0 if every probe holds, 1 for a bad shader or script, 3 for a failed probe "
        "or divergence mark, and 4 if the shader cannot be run or does not end, or a probe reads a "
        "made-up value.",
    .examples = "Check a test\n"
                "nir-run shader.nir run.test\n"
                "Follow the invocation that fails in a counterexample\n"
                "nir-run -trace after.nir input.test",
    .takes = NT_TAKES_NIR,
    .options = NT_OPTIONS(
        flags, NT_INT(flags, seed, "seed", 0, "Picks the inputs that the script does not give"),
        NT_FLAG(flags, trace, "trace", false,
                "Print the values, stores and branches of one invocation"),
        NT_INT(flags, invocation, "invocation", -1,
               "The one to trace, in the first workgroup; by default, the one that fails"),
        NT_FLAG(flags, check_divergence, "check-divergence", false,
                "Fail if a value marked con differs between the lanes of a subgroup"),
        NT_INT(flags, steps, "steps", 0,
               "Give up on a dispatch after about this many instructions; 0 for the default"),
        NT_FLAG(flags, stats, "stats", false, "Print how many instructions were executed")),
};

static nt_status run(nt_tool *tool, const flags *f, nt_shader *shader, const nt_source *script) {
    nt_exec_options options = {.seed = (uint64_t)f->seed,
                               .steps = (uint64_t)f->steps,
                               .trace = f->trace,
                               .names_traced = f->invocation >= 0,
                               .traced = (uint32_t)NT_MIN(f->invocation, UINT32_MAX),
                               .check_divergence = f->check_divergence};
    nt_exec_result result;
    nt_buf out = {0};
    nt_status status = nt_exec_script(shader, script, &options, &result, &out, &tool->diags);
    nt_tool_report(tool);
    if (f->stats)
        nt_buf_printf(&out, "%" PRIu64 " instructions\n", result.instructions);
    if (result.probes && (status == NT_OK || status == NT_DIFFERS || result.unjudged_probes))
        nt_buf_printf(&out, "%" PRIu32 " of %" PRIu32 " probes passed\n",
                      result.probes - result.failed_probes - result.unjudged_probes, result.probes);
    if (!nt_write_file(NULL, nt_buf_span(&out), &tool->diags))
        status = nt_worse_status(status, NT_BAD_INPUT);
    nt_buf_free(&out);
    return status;
}

static nt_status work(nt_tool *tool, const flags *f) {
    const nt_texts *paths = &tool->operands;
    if (paths->count < 1 || paths->count > 2)
        return nt_tool_error(tool, "give one shader and at most one script; see -help");
    nt_shader *shader = nt_load_shader(tool, paths->items[0]);
    if (!shader)
        return NT_BAD_INPUT;
    nt_buf text = {0};
    nt_status status = NT_BAD_INPUT;
    if (paths->count == 1)
        status = run(tool, f, shader, NULL);
    else if (nt_read_file(paths->items[1], &text, &tool->diags))
        status = run(tool, f, shader,
                     &(nt_source){nt_input_name(paths->items[1]), nt_buf_span(&text), 1});
    nt_buf_free(&text);
    nt_shader_free(shader);
    return status;
}

int main(int argc, char **argv) {
    flags f = {0};
    nt_tool tool;
    nt_tool_start(&tool, &command, &f, argc, argv);
    return nt_tool_finish(&tool, work(&tool, &f));
}
